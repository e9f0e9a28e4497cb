"""The pass for `--search`: hits and misses in every subgroup of up to three conditions."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import combinations, islice

import numpy as np

from biascheck.counting.cells import Coded, encode
from biascheck.counting.census import Census, stacked_sums
from biascheck.counting.meaning import grouping
from biascheck.counting.numbers import NotNumeric, to_numbers
from biascheck.counting.plan import Key, survey_decimal
from biascheck.counting.rows import Rows, cut
from biascheck.counting.spill import Spill
from biascheck.errors import InputError, quoted
from biascheck.settings.values import Bins
from biascheck.sources.arrays import Floats, Ints
from biascheck.sources.source import Batch, Source
from biascheck.spelling import MISSING, as_number, canonical

MOST_CONDITIONS = 3
MOST_COLUMNS = 30
MOST_CELLS = 3_000_000
MOST_VALUES = 50_000
# Of a column's values, the commonest are searched.
VALUES_SEARCHED = 60
# A numeric column with more values than this is cut into ranges.
FEW_NUMBERS = 10
RANGES = 4
DIGITS = 4

Columns = tuple[int, ...]
# A subgroup: for each of some columns, one of its levels.
Conditions = dict[int, int]


def _rounded(numbers: Floats) -> Coded:
    """Rounded down to a few digits, which bounds the distinct values and keeps any such cut exact."""
    with np.errstate(all="ignore"):
        scale = 10.0 ** (DIGITS - 1 - np.floor(np.log10(np.abs(numbers))))
        scaled = np.floor(np.round(numbers * scale, 9))
        rounded = np.where(numbers == 0, 0, np.where(scale >= 1, scaled / scale, scaled * np.round(1 / scale)))
    values, codes = np.unique(rounded, return_inverse=True)
    return Coded(codes, ["" if value != value else value for value in values.tolist()])


def _is_quantity(values: Sequence[str]) -> bool:
    """Numbers with leading zeros are codes."""
    known = [value.strip() for value in values if canonical(value) not in MISSING]
    return len(known) > FEW_NUMBERS and not any(value[:1] == "0" and value[1:2].isdigit() for value in known)


def _ranges(column: str, numbers: Floats, people: Floats) -> Bins:
    """Cuts near the quartiles, each with as few digits as keeps it within 3 points of its share."""
    order = np.argsort(numbers)[: np.count_nonzero(~np.isnan(numbers))]
    values, below = numbers[order], np.append(0, np.cumsum(people[order])) / people[order].sum()
    edges = set()
    for share in np.arange(1, RANGES) / RANGES:
        at = 1 + int(np.abs(below[1:-1] - share).argmin()) if len(values) > 1 else 0
        options = [float(f"{values[at]:.{digits}g}") for digits in range(1, DIGITS + 1)]
        near = (
            edge
            for edge in options
            if edge > values[0] and abs(below[np.searchsorted(values, edge)] - below[at]) <= 0.03
        )
        edges.add(next(near, options[-1]))
    return Bins(column, tuple(sorted(edges)))


class Subgroups:
    """`levels` names each column's searched values; one more, unnamed, holds its other rows."""

    def __init__(self, census: Census, spill: Spill) -> None:
        self.spill, self.keys = spill, census.plan.search
        self.is_plain = not (census.plan.people or census.plan.weight)
        people = [np.zeros(len(spill.values(str(at)))) for at in range(len(self.keys))]
        for run in spill.runs():
            for at, own in enumerate(people):
                own += np.bincount(run[str(at)], None if self.is_plain else run["people"], len(own))
        found = [self._levels(census, key, spill.values(str(at)), people[at]) for at, key in enumerate(self.keys)]
        self.levels = [names for names, _ in found]
        self._level_of = [places.astype(np.int32) for _, places in found]
        self.widest = list(combinations(range(len(found)), min(MOST_CONDITIONS, len(found))))
        if sum(math.prod(self._shape(columns)) for columns in self.widest) > MOST_CELLS:
            raise InputError(f"--search would try more than the limit of {MOST_CELLS:,} subgroups. Name fewer columns.")

    def _levels(self, census: Census, key: Key, values: list[str | float], people: Floats) -> tuple[list[str], Ints]:
        numbers = [value if isinstance(value, float) else as_number(value) for value in values]
        texts = [value for value in values if isinstance(value, str)]
        all_numeric = all(
            number is not None or canonical(str(value)) in MISSING
            for value, number in zip(values, numbers, strict=True)
        )
        coded = Coded(np.arange(len(values)), values)
        if not key.cut and all_numeric and (len(texts) < len(values) or _is_quantity(texts)):
            known = np.array(numbers, float)
            ranges = _ranges(key.column, known, people)
            key, coded = key._replace(cut=ranges), cut(known, ranges)
        totals = np.bincount(coded.codes, people, len(coded.values)).tolist()
        words = grouping(
            census.plan, key, {value: total for value, total in zip(coded.values, totals, strict=True) if total}
        )
        searched = np.sort(np.argsort(np.negative(words.people), kind="stable")[:VALUES_SEARCHED])
        places = np.full(len(words.names) + 1, len(searched))
        places[searched] = np.arange(len(searched))
        return [words.names[at] for at in searched], places[words.of(coded)]

    def _shape(self, columns: Columns) -> list[int]:
        return [len(self.levels[column]) + 1 for column in columns]

    def count(self, within: Conditions | None = None, outside: Sequence[Conditions] = ()) -> dict[Columns, Floats]:
        """For each set of columns, sums by their levels and then by miss or hit."""
        names = [None] if self.is_plain else ["people", "weight", "square"]
        tables = {columns: np.zeros((len(names), *self._shape(columns), 2)) for columns in self.widest}
        for run in self.spill.runs():
            levels = [places[run[str(at)]] for at, places in enumerate(self._level_of)]
            kept: slice | Ints = slice(None)
            if within:
                inside = [
                    np.logical_and.reduce([levels[at] == level for at, level in own.items()])
                    for own in (within, *outside)
                ]
                kept = np.flatnonzero(inside[0] & ~np.logical_or.reduce(inside[1:]))
            levels, hit = [own[kept].astype(np.intp) for own in levels], run["hit"][kept].astype(np.intp)
            weights = [name and run[name][kept].copy() for name in names]
            for columns, cell in self._cells(levels, hit):
                for sums, own in zip(tables[columns], weights, strict=True):
                    # The cell's code has the first column last.
                    counted = np.bincount(cell, own, sums.size).reshape(*sums.shape[-2::-1], 2)
                    sums += np.moveaxis(counted.T, 0, -1)
        return _with_margins(tables)

    def _cells(self, levels: list[Ints], hit: Ints) -> Iterator[tuple[Columns, Ints]]:
        """Sets of columns that start alike share that part of the arithmetic."""
        start: Columns | None = None
        for columns in self.widest:
            if columns[:-1] != start:
                start, partial, stride = columns[:-1], hit, 2
                for column in start:
                    partial, stride = partial + stride * levels[column], stride * (len(self.levels[column]) + 1)
            yield columns, partial + stride * levels[columns[-1]]


def _with_margins(widest: dict[Columns, Floats]) -> dict[Columns, Floats]:
    """Adds a table for each smaller set of columns, down to none."""
    tables = dict(widest)
    for columns, table in widest.items():
        for fewer in (found for size in range(len(columns)) for found in combinations(columns, size)):
            if fewer not in tables:
                tables[fewer] = table.sum(axis=tuple(1 + at for at, own in enumerate(columns) if own not in fewer))
    return tables


@contextmanager
def subgroups(source: Source, census: Census, hits: Callable[[Ints], Ints]) -> Iterator[Subgroups | None]:
    """`hits` takes each row's confusion cell to 1 or 0, or to -1 if the rate leaves it out. None if no row is left."""
    plan, roles = census.plan, census.plan.present("label", "prediction")
    if len(plan.search) > MOST_COLUMNS:
        raise InputError(f"--search takes at most {MOST_COLUMNS} columns.")
    quantities = _quantities(source, census)
    plan = plan._replace(decimals={**plan.decimals, **quantities})
    numeric = [key.column for key in plan.search if key.cut or key.column in quantities]
    wanted = plan.wanted(roles, numeric)
    wanted.update((key.column, "category") for key in plan.search if key.column not in numeric)

    def hold(batch: Batch) -> int:
        rows = Rows(plan, batch)
        cells = rows.cells(roles)
        hit = hits(3 * census.meaning("label", cells.keys) + census.meaning("prediction", cells.keys))
        kept = hit >= 0
        keys = [
            _rounded(rows.numbers(key.column)) if key.column in quantities else rows.key(key) for key in plan.search
        ]
        sums = (
            zip(("people", "weight", "square"), stacked_sums(cells)[:, kept], strict=True)
            if plan.people or plan.weight
            else ()
        )
        spill.append(
            {str(at): Coded(key.codes[kept], key.values) for at, key in enumerate(keys)},
            {"hit": hit[kept], **dict(sums)},
        )
        for at, key in enumerate(plan.search):
            if key.column not in quantities and spill.distinct(str(at)) > MOST_VALUES:
                raise InputError(
                    f"Column {quoted(key.column)} has more than the limit of {MOST_VALUES:,} values. Is it an id?"
                )
        return int(np.count_nonzero(kept))

    with Spill() as spill:
        yield Subgroups(census, spill) if source.fold(wanted, hold, int.__add__) else None


def _quantities(source: Source, census: Census) -> dict[str, str | None]:
    """The columns whose first rows show many numbers, with their decimal marks."""
    plan, found = census.plan, {}
    columns = [key.column for key in plan.search if not key.cut]
    for batch in islice(source.batches(dict.fromkeys(columns, "text")), 1 if columns else 0):
        for column in columns:
            sample = batch[column].slice(0, 2000)
            if _is_quantity(encode(sample).used().values):
                try:
                    to_numbers(batch[column], column, ".", plan.missing)
                except NotNumeric:
                    continue
                found[column] = survey_decimal(source, plan, column)
    return found
