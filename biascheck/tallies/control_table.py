"""The stored rows, once the scan has settled what each spelling means."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from biascheck.arrays import Floats, Ints, distinct
from biascheck.columns.cells import Coded
from biascheck.columns.groups import grouping
from biascheck.columns.ids import BLANK, Hashes
from biascheck.columns.resolved import ResolvedValues
from biascheck.columns.roles import OUTCOMES, control_role
from biascheck.columns.rows import UNKNOWN
from biascheck.errors import InputError
from biascheck.messages import quoted
from biascheck.tallies.group_table import GroupTable
from biascheck.tallies.spill import Records
from biascheck.tallies.stored_rows import (
    ADVICE_ON_TERMS,
    MOST_TERMS,
    NOTHING,
    THE_AMOUNT,
    StoredBatch,
    StoredRows,
    cell_field,
)
from biascheck.tallies.sums import HEAD_COUNTS, Sums

# So many rows of a few dozen terms stay in the processor's cache.
BLOCK_ROWS = 8_192
WITH_STRATUM = 0
NO_ID = -1
MOST_PENDING_IDS = 1_000_000


class Control(NamedTuple):
    """A stored column. For categories, `levels` maps a stored code to one of `size` values, or to `size` if unknown."""

    column: str
    field: str
    levels: Ints | None = None
    size: int = 0

    def of(self, records: Records) -> Any:
        return records[self.field] if self.levels is None else self.levels[records[self.field]]


class RowReader:
    """Reads the rows of one segment, or all rows, in the order of the data."""

    def __init__(self, stored: StoredRows, batches: Sequence[StoredBatch], values: ResolvedValues) -> None:
        self._stored, self._batches = stored, batches
        self.has_ids = bool(stored.columns.id)
        self._segment_of_stretch = [
            values.segments.of(Coded(np.arange(len(batch.segments)), batch.segments)) for batch in batches
        ]

    def blocks(self, segment: int | None = None) -> Iterator[Records]:
        pending: list[Records] = []
        for piece in self._pieces(segment):
            pending.append(piece)
            if sum(map(len, pending)) >= BLOCK_ROWS // 2:
                yield _joined(pending)
                pending = []
        if pending:
            yield _joined(pending)

    def _pieces(self, segment: int | None) -> Iterator[Records]:
        for batch, segments in zip(self._batches, self._segment_of_stretch, strict=True):
            stretches = [(0, batch.run.rows)]
            if segment is not None:
                stretches = [batch.starts[place : place + 2].tolist() for place in np.flatnonzero(segments == segment)]
            for first, last in stretches:
                for start in range(first, last, BLOCK_ROWS):
                    yield self._stored.spill.records(batch.run, start, min(start + BLOCK_ROWS, last))


class IdNumbers:
    """Numbers the ids of some rows from 0. A blank one gets NO_ID."""

    def __init__(self, blocks: Iterable[Records]) -> None:
        known, pending = np.zeros(0, np.uint64), []
        for records in blocks:
            pending.append(records["id"].copy())
            if len(pending) * BLOCK_ROWS > len(known) + MOST_PENDING_IDS:
                known, pending = distinct(np.concatenate([known, *pending])), []
        known = distinct(np.concatenate([known, *pending]))
        self._hashes = known[known != BLANK]

    def __len__(self) -> int:
        return len(self._hashes)

    def of(self, hashes: Hashes) -> Ints:
        # A search for rising numbers is several times as fast.
        order, numbers = np.argsort(hashes), np.empty(len(hashes), np.intp)
        numbers[order] = np.searchsorted(self._hashes, hashes[order])
        return np.where(hashes == BLANK, NO_ID, numbers)


def _joined(pieces: Sequence[Records]) -> Records:
    return pieces[0] if len(pieces) == 1 else np.frombuffer(b"".join(map(bytes, pieces)), pieces[0].dtype)


def head_counts(records: Records) -> tuple[Floats, Floats]:
    """Each row's people, and their whole weight."""
    fields = records.dtype.names or ()
    people = records["people"] if "people" in fields else np.ones(len(records))
    return people, records["weight"] if "weight" in fields else people


@dataclass(frozen=True, eq=False, repr=False)
class ControlTable(GroupTable):
    """The cells whose rows have every control and the outcome. A cell's code `cell` is what its rows store.

    `described` are the controls and the proxies. `group_of_cell` covers the cells that lack something too.
    `people_lacking` is by group, for all rows: those who have the outcome, but lack a control or a stratum.
    `finished` keeps the fits, as the gate asks for each segment's again.
    """

    reader: RowReader
    cell_field: str
    group_of_cell: Ints
    people_lacking: Floats
    controls: tuple[Control, ...]
    strata: Control | None
    described: tuple[Control, ...]
    finished: dict[object, Any] = field(default_factory=dict)


def control_tables(
    stored: StoredRows, batches: Sequence[StoredBatch], values: ResolvedValues
) -> Mapping[str, ControlTable]:
    columns, reader = stored.columns, RowReader(stored, batches, values)
    described = {column: _control(stored, column) for column in (*columns.controls, *columns.proxies)}
    strata = None
    if columns.strata_name:
        levels = values.strata.of(_every_value(stored.spill.values("stratum")))
        strata = Control(columns.strata_name, "stratum", levels, len(values.strata.names))
    tables = {}
    for facet, sums_by_stratum in _sums_by_cell(stored, reader, strata).items():
        *spellings, lacks = zip(*stored.spill.values(cell_field(facet)), strict=True)
        keys = dict(zip(stored.cell_roles(facet), map(_every_value, spellings), strict=True))
        codes, sizes = values.axes(facet, ("segment", *OUTCOMES), keys)
        has_outcome = np.array(lacks) != THE_AMOUNT
        if not columns.fitted_amount:
            has_outcome = codes["prediction" if "prediction" in keys else "label"] != UNKNOWN
        sums, is_complete = sums_by_stratum.at(..., WITH_STRATUM), np.array(lacks) == NOTHING
        lacking = (sums_by_stratum.total(-1).people - sums.people * is_complete) * has_outcome
        table = ControlTable(
            codes=codes,
            sizes=sizes,
            sums=sums,
            reader=reader,
            cell_field=cell_field(facet),
            group_of_cell=codes["group"],
            people_lacking=np.bincount(codes["group"], lacking, sizes["group"] + 1)[:-1].astype(float),
            controls=tuple(described[column] for column in columns.apart_from(facet, columns.controls)),
            strata=strata,
            described=tuple(described[column] for column in columns.apart_from(facet, described)),
        ).with_axis("cell", np.arange(len(is_complete)), len(is_complete))
        if columns.controls:
            _check_terms(facet, table, absorbs_strata=bool(columns.fitted_amount))
        tables[facet] = table.where(is_complete & has_outcome & (sums.people > 0))
    return tables


def _every_value(spellings: Sequence[Any]) -> Coded:
    return Coded(np.arange(len(spellings)), spellings)


def _control(stored: StoredRows, column: str) -> Control:
    role = control_role(column)
    if role not in stored.category_roles:
        return Control(column, role)
    spellings = stored.spill.values(role)
    # Sorted, so that the threads' order cannot show. Only a row of totals needs the people, and the facet tells that.
    vocabulary = grouping(stored.columns, stored.columns.keys[role], dict.fromkeys(sorted(spellings), np.nan))
    return Control(column, role, vocabulary.of(_every_value(spellings)), len(vocabulary.names))


def _sums_by_cell(stored: StoredRows, reader: RowReader, strata: Control | None) -> dict[str, Sums]:
    """By cell, and then by whether the rows lack a stratum."""
    fields = {facet: cell_field(facet) for facet in stored.columns.facets}
    totals = {facet: np.zeros((len(HEAD_COUNTS), 2 * stored.spill.distinct(name))) for facet, name in fields.items()}
    for records in reader.blocks():
        lacks_stratum = strata.of(records) == strata.size if strata else False
        people, weight = head_counts(records)
        for facet, name in fields.items():
            cells = 2 * records[name].astype(np.intp) + lacks_stratum
            for total, values in zip(totals[facet], (people, weight, weight**2 / people), strict=True):
                total += np.bincount(cells, values, len(total))
    return {facet: Sums(HEAD_COUNTS, total).reshaped(-1, 2) for facet, total in totals.items()}


def _check_terms(facet: str, table: ControlTable, absorbs_strata: bool) -> None:
    controls = [*table.controls, *([table.strata] if table.strata and not absorbs_strata else [])]
    terms = {facet: table.sizes["group"]} | {control.column: max(control.size - 1, 1) for control in controls}
    if sum(terms.values()) > MOST_TERMS:
        widest = max(terms, key=terms.__getitem__)
        raise InputError(
            f"The fit for {quoted(facet)} would have {sum(terms.values()):,} terms, more than the limit of "
            f"{MOST_TERMS}. {quoted(widest)} alone gives {terms[widest]:,}. {ADVICE_ON_TERMS}"
        )
