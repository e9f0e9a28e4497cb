"""What the readers need to know of an audit's settings."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from biascheck.settings import Settings
from biascheck.settings.names import LABEL_NAMES, PREDICTION_NAMES
from biascheck.spelling import canonical

CONVENTIONAL_NAMES = frozenset({*LABEL_NAMES, *PREDICTION_NAMES})


class NameMatches(NamedTuple):
    """How many cells of a row are expected names. As tuples compare, the user's names weigh more."""

    named: int
    conventional: int


@dataclass(frozen=True, eq=False, repr=False)
class ExpectedNames:
    """The names by which a header, a sheet or a JSON key is recognised.

    `given` are the columns that the user named. `seeks_label` and `seeks_prediction` say whether the audit will
    look for one under a conventional name.
    """

    given: tuple[str, ...] = ()
    seeks_label: bool = True
    seeks_prediction: bool = True

    @cached_property
    def named(self) -> frozenset[str]:
        return frozenset(map(canonical, self.given))

    def matches(self, cells: Iterable[str]) -> NameMatches:
        names = set(map(canonical, cells))
        return NameMatches(named=len(names & self.named), conventional=len(names & CONVENTIONAL_NAMES))

    def may_be_in(self, line: str) -> bool:
        """A quick test that spares splitting most lines. A name's first word is the same however it is quoted."""
        folded = canonical(line)
        return any(name.split(" ")[0].split('"')[0] in folded for name in self.named | CONVENTIONAL_NAMES)


@dataclass(frozen=True, eq=False, repr=False)
class ReadOptions:
    """Fields are the options of the same name. `filter_values` are the values of `--where`, in canonical form."""

    expected: ExpectedNames
    delimiter: str | None = None
    encoding: str | None = None
    columns: tuple[str, ...] = ()
    skip_lines: int = 0
    escape: str | None = None
    sheet: str | None = None
    decimal: str | None = None
    filter_values: frozenset[str] = frozenset()
    join: Path | str | None = None
    key: str | None = None
    spark: str | None = None


def read_options(settings: Settings) -> ReadOptions:
    return ReadOptions(
        expected=ExpectedNames(
            given=tuple(settings.named_columns()),
            seeks_label=not (settings.label or settings.no_label),
            seeks_prediction=not (settings.prediction or settings.threshold or settings.no_prediction),
        ),
        delimiter=settings.delimiter,
        encoding=settings.encoding,
        columns=settings.columns,
        skip_lines=settings.skip_lines or 0,
        escape=settings.escape,
        sheet=settings.sheet,
        decimal=settings.decimal,
        filter_values=frozenset(canonical(condition.value) for condition in settings.where),
        join=settings.join,
        key=settings.key,
        spark=settings.spark,
    )
