"""Finds a column of people's ids that no option names. Twenty people with thirty rows each are not 600 witnesses."""

from dataclasses import replace

import numpy as np

from biascheck.arrays import Ints
from biascheck.columns.cells import Coded, combine, concatenated
from biascheck.columns.groups import grouping
from biascheck.columns.ids import BLANK, Hashes, hashed_ids
from biascheck.columns.numbers import is_numeric
from biascheck.columns.roles import Columns
from biascheck.columns.rows import Rows
from biascheck.errors import InputError
from biascheck.settings.names import names_an_id
from biascheck.sources.buffers import view
from biascheck.sources.source import Source
from biascheck.spelling import canonical, tidy

ROWS_EXAMINED = 100_000
FEWEST_IDS = 20


def with_person_id(source: Source, columns: Columns, join_key: str | None) -> Columns:
    """With the first column that repeats within groups as the id. One that also crosses groups is only mentioned."""
    # The key of a join is known not to repeat.
    keyed = {canonical(name) for name in (join_key, *(key.column for key in columns.keys.values())) if name}
    for name in map(tidy, source.columns):
        if not names_an_id(name) or canonical(name) in keyed:
            continue
        try:
            if not (source.is_in_every_part(name) and _repeats(source, columns, name)):
                continue
            if _stays_within_groups(source, columns, name):
                return replace(columns, id=name, found_by_name=columns.found_by_name | {"id"}, unused_id=None)
        except InputError:
            # Such as a column of lists. No option names it, so it must not stop the audit.
            continue
        columns = replace(columns, unused_id=name)
    return columns


def _repeats(source: Source, columns: Columns, name: str) -> bool:
    # Most such columns only number the rows. As numbers they show that quickly, and a plain report waits for it.
    return not _are_different_numbers(source, name) and _have_repeats(_first_ids(source, columns, name))


def _are_different_numbers(source: Source, name: str) -> bool:
    parts = []
    for batch in source.first_rows({name: "number"}, ROWS_EXAMINED):
        if not is_numeric(batch[name]) or batch[name].null_count:
            return False
        parts.append(view(batch[name]))
    numbers = np.sort(np.concatenate([np.zeros(0), *parts]))
    return bool((numbers[1:] > numbers[:-1]).all())


def _first_ids(source: Source, columns: Columns, name: str) -> Hashes:
    batches = source.first_rows({name: "text"}, ROWS_EXAMINED)
    parts = [hashed_ids(batch[name], columns.missing_in(name)) for batch in batches]
    ids = np.concatenate([np.zeros(0, np.uint64), *parts])
    return np.asarray(ids[ids != BLANK])


def _have_repeats(ids: Hashes) -> bool:
    ids = np.sort(ids)
    return FEWEST_IDS <= 1 + int(np.count_nonzero(ids[1:] != ids[:-1])) < len(ids)


def _stays_within_groups(source: Source, columns: Columns, name: str) -> bool:
    """One facet is enough: a person's age or region may well change."""
    every_row = replace(columns, filters=(), people=None, weight=None)
    roles = list(dict.fromkeys(role for facet in columns.facets.values() for role in facet))
    batches = list(source.first_rows({name: "text", **every_row.wanted(roles)}, ROWS_EXAMINED))
    ids = np.concatenate([hashed_ids(batch[name], columns.missing_in(name)) for batch in batches])
    values = {
        role: _settled(columns, role, [Rows(every_row, batch).key(columns.keys[role]) for batch in batches])
        for role in roles
    }
    for facet in columns.facets.values():
        parts = [values[role] for role in facet]
        is_known = np.all([ids != BLANK, *(part.codes < len(part.values) - 1 for part in parts)], axis=0)
        if _has_one_group_each(ids[is_known], combine(parts, len(ids))[0][is_known]):
            return True
    return False


def _settled(columns: Columns, role: str, parts: list[Coded]) -> Coded:
    """With the spellings of one value merged. The last value stands for "not known"."""
    spelled = concatenated(parts)
    vocabulary = grouping(columns, columns.keys[role], dict.fromkeys(spelled.values, 1))
    return Coded(vocabulary.of(spelled), [*vocabulary.names, ""])


def _has_one_group_each(ids: Hashes, groups: Ints) -> bool:
    order = np.argsort(ids)
    ids, groups = ids[order], groups[order]
    return not ((ids[1:] == ids[:-1]) & (groups[1:] != groups[:-1])).any()
