"""The only work done per row: filters, weights, thresholds and bins."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa

from biascheck.arrays import Floats, Mask
from biascheck.columns.cells import Cells, Coded, encode, joined
from biascheck.columns.numbers import missing_option, to_numbers
from biascheck.columns.roles import Columns, Key, filter_kind
from biascheck.display import plain_number
from biascheck.errors import InputError
from biascheck.messages import quoted
from biascheck.settings.values import COMPARE, Bins, Filter, Threshold
from biascheck.sources.buffers import flags
from biascheck.sources.source import Batch, length
from biascheck.spelling import as_number, canonical

# How an outcome is coded everywhere from here on.
NEGATIVE, POSITIVE, UNKNOWN = range(3)


class Rows:
    """A batch, less the rows that do not count. `events` counts those, and each filter's matches."""

    def __init__(self, columns: Columns, batch: Batch) -> None:
        self.columns, self.batch = columns, batch
        self.events: Counter[object] = Counter()
        self._numbers: dict[str, Floats] = {}
        self._coded: dict[str, Coded] = {}
        if columns.filters:
            self._keep(self._passes_filters(), "filtered")
        if columns.people:
            self._keep(~np.isnan(self._counts_or_weights(columns.people)), "no count")
            if not columns.counted_positives:
                self._keep(self.numbers(columns.people) > 0, "nobody")
        # The gate must know whose rows these were. Those of weight 0 also stay, to be counted as people.
        self.weightless: Rows | None = None
        if columns.weight and not (has_weight := self._counts_or_weights(columns.weight) > 0).all():
            self.weightless = Rows(replace(columns, weight=None), self._part(~has_weight))
            self._keep(~np.isnan(self.numbers(columns.weight)), "no weight")
        if columns.people and columns.counted_positives:
            self._split_by_outcome(columns.people, columns.counted_positives)

    def __len__(self) -> int:
        return length(self.batch)

    def _part(self, kept: Mask) -> Batch:
        return {name: array.filter(flags(kept)) for name, array in self.batch.items()}

    def _keep(self, kept: Mask, event: str) -> None:
        if not kept.all():
            self.events[event] += int(np.count_nonzero(~kept))
            self.batch = self._part(kept)
            self._numbers = {name: numbers[kept] for name, numbers in self._numbers.items()}

    def _split_by_outcome(self, people: str, positives: str) -> None:
        from biascheck.columns.out_of import split

        counts, outcomes = split(self.columns, self.numbers(people), self._counts_or_weights(positives))
        self.batch = {name: pa.concat_arrays([array, array]) for name, array in self.batch.items()}
        self._numbers = {people: counts, positives: outcomes}
        self._keep(counts > 0, "nobody")

    def numbers(self, column: str) -> Floats:
        if column not in self._numbers:
            decimal = self.columns.decimals.get(column)
            self._numbers[column] = to_numbers(self.batch[column], column, decimal, self.columns.missing_in(column))
        return self._numbers[column]

    def _counts_or_weights(self, column: str) -> Floats:
        numbers = self.numbers(column)
        if (negative := numbers < 0).any():
            example = plain_number(numbers[negative.argmax()])
            raise InputError(
                f"Column {quoted(column)} has the negative value {example}. Counts and weights start at 0. "
                f"If it means 'not known', add {missing_option(column, example)}."
            )
        must_be_whole = column == self.columns.people and not self.columns.counted_positives
        if must_be_whole and (fraction := numbers > np.floor(numbers)).any():
            example = plain_number(numbers[fraction.argmax()])
            raise InputError(f"--count needs whole numbers, but column {quoted(column)} has {example}. Use --weight.")
        return numbers

    def key(self, key: Key) -> Coded:
        if key.is_date:
            from biascheck.columns.dates import without_time

            return encode(without_time(self.batch[key.column]))
        if key.cut is None:
            return encode(self.batch[key.column])
        return cut(self.numbers(key.column), key.cut)

    def cells(self, roles: Iterable[str]) -> Cells:
        """The sums are people and, with weights, the sum of the weights and of their squares."""
        people = self.numbers(self.columns.people) if self.columns.people else None
        sums = {"people": people}
        if self.columns.weight:
            weights = self.numbers(self.columns.weight)
            sums["weight"] = total = weights if people is None else weights * people
            sums["squared_weight"] = total * weights
        return Cells({role: self._coded_role(role) for role in roles}, sums, len(self))

    def _coded_role(self, role: str) -> Coded:
        """Coded once, however many statistics ask."""
        if role not in self._coded:
            roles = self.columns.stratum_roles if role == "stratum" else [role]
            parts = [self.key(self.columns.keys[part]) for part in roles]
            self._coded[role] = joined(parts) if len(parts) > 1 else parts[0]
        return self._coded[role]

    def _passes_filters(self) -> Mask:
        passes: dict[object, Mask] = {}
        for rule in self.columns.filters:
            matches = self._matches(rule)
            self.events[rule] += int(np.count_nonzero(matches))
            passes[rule.family] = passes.get(rule.family, False) | (~matches if rule.operator == "!=" else matches)
        return np.asarray(np.logical_and.reduce(list(passes.values())))

    def _matches(self, rule: Filter) -> Mask:
        if filter_kind(rule) == "number":
            return np.asarray(COMPARE[rule.operator](self.numbers(rule.column), as_number(rule.value)))
        if rule.operator in ("=", "!="):
            coded, sought = encode(self.batch[rule.column]), self.columns.code_names(rule.column).codes(rule.value)
            if sought == {""}:
                # To ask for blanks is to ask for what is not known.
                sought |= self.columns.missing_in(rule.column)
            return np.array([canonical(value) in sought for value in coded.values])[coded.codes]
        from biascheck.columns.date_filters import day_of

        coded = self.key(Key(rule.column, is_date=True))
        days, limit = self.columns.days[rule.column], day_of(rule)
        compare = COMPARE[rule.operator]
        return np.array([value in days and compare(days[value], limit) for value in coded.values])[coded.codes]


def cut(numbers: Floats, rule: Threshold | Bins) -> Coded:
    if isinstance(rule, Threshold):
        codes, names = COMPARE[rule.operator](numbers, rule.cutoff).view(np.int8), ["0", "1"]
    else:
        codes, names = np.searchsorted(rule.edges, numbers, "left" if rule.exclusive else "right"), rule.names()
    codes[np.isnan(numbers)] = len(names)
    return Coded(codes, [*names, ""])
