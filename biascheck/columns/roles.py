"""Which column plays which part, and how the options say to read it."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from biascheck.columns.missing import MissingValue, values_in
from biascheck.columns.renaming import CodeNames
from biascheck.settings.values import Bins, Filter, Pool, Renaming, Split, Threshold, TypedNumber, typed_number
from biascheck.sources.source import Kind
from biascheck.spelling import as_number, canonical

OUTCOMES = ("label", "prediction", "versus")
# Amounts that are this many times as large as their spread would lose digits when squared.
FAR_FROM_ZERO = 100
# The role of the score whose cut-offs `compare --sweep` tries.
SWEPT_SCORE = "swept score"


class Key(NamedTuple):
    """A column by whose values rows are counted: as they are, cut at numbers, or as days."""

    column: str
    cut: Threshold | Bins | None = None
    is_date: bool = False


class Amount(NamedTuple):
    """An outcome column that holds amounts. `centre` and `spread` are rough, as its first rows show them.

    It `is_declared` if --task said so, and not its values.
    """

    column: str
    centre: float
    spread: float
    is_declared: bool

    @property
    def origin(self) -> float:
        """The amount about which to sum."""
        return self.centre if abs(self.centre) > FAR_FROM_ZERO * self.spread else 0


class TypedLimit(NamedTuple):
    """A number, as it was typed, with which an option compares a column."""

    option: str
    column: str
    number: TypedNumber


@dataclass(frozen=True, eq=False, repr=False)
class Columns:
    """`keys` is by role: an outcome, stratum, segment, or what `facet_role` gives. `facets` lists those roles."""

    facets: Mapping[str, tuple[str, ...]]
    keys: Mapping[str, Key]
    score: str | None
    people: str | None
    weight: str | None
    filters: tuple[Filter, ...]
    features: tuple[str, ...]
    search: tuple[Key, ...]
    decimals: Mapping[str, str | None]
    missing_values: tuple[MissingValue, ...] = ()
    # For each column that --where compares with a date: the ISO day of each of its spellings.
    days: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    # Columns that are a second name for another one.
    aliases: Mapping[str, str] = field(default_factory=dict)
    # "binary", "multiclass" or "numeric". The outcomes of a numeric task are not in `keys` but in `amounts`, by role.
    task: str = "binary"
    amounts: Mapping[str, Amount] = field(default_factory=dict)
    # The outcomes, and the id, that no option named.
    found_by_name: frozenset[str] = frozenset()
    # With --out-of: the outcome column, which says how many of a row's people are positive.
    counted_positives: str | None = None
    # For `compare`: the roles of the models that stand beside the prediction.
    candidates: tuple[str, ...] = ()
    # A column that may be a person's id, but that is not used unasked because its values cross groups.
    unused_id: str | None = None
    # These are the options of the same name.
    id: str | None = None
    no_id: bool = False
    positive: tuple[str, ...] = ()
    prediction_positive: tuple[str, ...] = ()
    threshold: Threshold | None = None
    label_threshold: Threshold | None = None
    pools: tuple[Pool, ...] = ()
    renamings: tuple[Renaming, ...] = ()
    by: Split | None = None
    decimal: str | None = None
    date_format: str | None = None
    as_clarify: bool = False
    # Those of these that are categories also have a key, under `control_role`.
    controls: tuple[str, ...] = ()
    proxies: tuple[str, ...] = ()

    @property
    def has_positions(self) -> bool:
        return any(isinstance(key.cut, Threshold) and key.cut.position for key in self.keys.values())

    @property
    def stratum_roles(self) -> list[str]:
        """The rows' "stratum" is the combination of these."""
        return [role for role in self.keys if role.split()[0] == "stratum"]

    @property
    def strata_name(self) -> str | None:
        return "+".join(self.keys[role].column for role in self.stratum_roles) or None

    @property
    def fitted_amount(self) -> str | None:
        """The column that controls adjust, if that is not a yes/no outcome."""
        if self.amounts:
            return self.amounts["prediction" if "prediction" in self.amounts else "label"].column
        return None if "prediction" in self.keys else self.score

    def apart_from(self, facet: str, columns: Iterable[str]) -> list[str]:
        """Those of the columns that are not the facet's."""
        of_facet = {self.keys[role].column for role in self.facets[facet]}
        return [column for column in columns if column not in of_facet]

    def in_use(self) -> set[str]:
        """The canonical names of all columns that play a part."""
        keyed = [key.column for key in (*self.keys.values(), *self.search)] + [rule.column for rule in self.filters]
        keyed += [*self.controls, *self.proxies, self.id or ""]
        keyed += [amount.column for amount in self.amounts.values()]
        return {canonical(name) for name in (*keyed, *self.features, self.score, self.people, self.weight) if name}

    @property
    def missing(self) -> set[str]:
        """The spellings of "not known" that hold in every column. `missing_in` adds those of one column."""
        return {canonical(value.text) for value in self.missing_values if not value.columns}

    def missing_in(self, column: str) -> set[str]:
        names = self.code_names(column)
        return {code for value in values_in(column, self.missing_values) for code in names.codes(value)}

    def code_names(self, column: str) -> CodeNames:
        return CodeNames(column, self.renamings)

    def limits(self) -> Iterator[TypedLimit]:
        option_for_scores = "--model" if self.candidates else "--threshold"
        for role, key in (*self.keys.items(), *(("search", key) for key in self.search)):
            if isinstance(key.cut, Bins):
                yield from _typed_limits("--bins", key.column, key.cut.edges)
            elif key.cut:
                option = "--label-threshold" if role == "label" else option_for_scores
                yield from _typed_limits(option, key.column, [key.cut.cutoff])
        for rule in self.filters:
            if filter_kind(rule) == "number":
                yield from _typed_limits("--where", rule.column, [typed_number(rule.value)])

    @property
    def low_scores_are_positive(self) -> bool:
        return self.threshold is not None and self.threshold.operator.startswith("<")

    @property
    def deciding_roles(self) -> list[str]:
        """The outcomes, and the other models of a comparison."""
        return self.present(*OUTCOMES, *self.candidates, SWEPT_SCORE)

    @property
    def compares_models(self) -> bool:
        """`compare` takes neither --out-of nor --score, so its advice differs from a report's."""
        return bool(self.candidates) or SWEPT_SCORE in self.keys

    def present(self, *roles: str) -> list[str]:
        return [role for role in roles if role in self.keys]

    def column(self, role: str) -> str | None:
        return self.keys[role].column if role in self.keys else None

    def wanted(self, roles: Iterable[str], numbers: Iterable[str | None] = ()) -> dict[str, Kind]:
        """The columns that a pass over these keys and numbers reads."""
        keys = [self.keys[role] for role in roles]
        filters = [(rule.column, filter_kind(rule)) for rule in self.filters]
        kinds: list[tuple[str | None, Kind]] = [
            *((column, "number") for column in (*numbers, self.people, self.counted_positives, self.weight)),
            *((key.column, "number" if key.cut else "category") for key in keys),
            *filters,
        ]
        # A column with two uses is read as text, from which numbers can still be had.
        wanted = {column: kind for column, kind in sorted(kinds, key=lambda use: use[1] != "number") if column}
        return wanted | {self.id: "text"} if self.id and wanted.get(self.id) != "category" else wanted


def _typed_limits(option: str, column: str, numbers: Iterable[float | None]) -> list[TypedLimit]:
    return [TypedLimit(option, column, number) for number in numbers if isinstance(number, TypedNumber)]


def compares_dates(rule: Filter) -> bool:
    number = as_number(rule.value)
    return rule.operator[0] in "<>" and (number is None or not math.isfinite(number))


def facet_role(column: str) -> str:
    return f"facet {column}"


def control_role(column: str) -> str:
    return f"control {column}"


def filter_kind(rule: Filter) -> Kind:
    return "number" if rule.operator[0] in "<>" and not compares_dates(rule) else "category"
