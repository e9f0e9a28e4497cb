"""Finds the subgroups that are served worst, with a correction for how many were tried."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from biascheck.arrays import Ints, quietly
from biascheck.diagnostics.evidence import evidence, people_in, rate_of_harm
from biascheck.diagnostics.levels import VALUES_SEARCHED
from biascheck.diagnostics.subgroups import ColumnSet, Conditions, Subgroups, Tables, subgroups
from biascheck.diagnostics.target import Target, search_target
from biascheck.display import counted, told_apart
from biascheck.inference.design import Design
from biascheck.inference.intervals import wilson
from biascheck.inference.significance import p_of, z_of
from biascheck.messages import listing
from biascheck.metrics.method import Method
from biascheck.plan import Plan
from biascheck.results import FEW_ROWS, Frozen, Search, Subgroup
from biascheck.sources.source import Source
from biascheck.tallies.scan import Tally
from biascheck.tallies.sums import Sums

MOST_SHOWN = 10


class SubgroupSet(NamedTuple):
    """Subgroups on the same columns. `levels` has a row for each, with its level of each column."""

    columns: ColumnSet
    levels: Ints

    def sums(self, tables: Tables) -> Sums:
        return tables[self.columns].at(*self.levels.T) if self.columns else tables[()].at(None)


class Standout(NamedTuple):
    """A subgroup that is clearly worse off, with its sums and those of all rows."""

    conditions: Conditions
    sums: Sums
    everyone: Sums


@quietly
def search(source: Source, plan: Plan, tally: Tally) -> Search:
    method, columns = plan.method, tuple(key.column for key in plan.columns.search)
    target = search_target(plan.search_metric, method)
    least_rows = max(method.min_group_size.rows(tally.values.rows), 1) if method.min_group_size else FEW_ROWS
    with subgroups(source, tally, target) as space:
        tried, standouts = _find(space, method, least_rows) if space else (0, [])
        levels = space.levels if space else []
    shown = []
    for standout in standouts:
        conditions = {columns[column]: levels[column][level] for column, level in standout.conditions.items()}
        shown.append(_described(standout, conditions, target, plan, tried))
    how_many = counted(len(shown), "stands", "stand") if shown else "none stands"
    verdict = (
        f"Of {counted(tried, 'subgroup')} tried, each of at least {least_rows:,.0f} rows, "
        f"{how_many} out from chance in the {target.noun}."
    )
    if crowded := [column for column, names in zip(columns, levels, strict=False) if len(names) == VALUES_SEARCHED]:
        verdict += f" Only the {VALUES_SEARCHED} commonest values of {listing(crowded)} were searched."
    return Search(columns, target.id, tried, tuple(shown), verdict)


def _find(space: Subgroups, method: Method, least_rows: float) -> tuple[int, list[Standout]]:
    """How many were tried, and those that stand out."""
    tables, design = space.count(), method.design
    all_candidates = [_large_enough(tables, columns, least_rows) for columns in tables if columns]
    tried = sum(len(candidates.levels) for candidates in all_candidates)
    needed, everyone = z_of(method.alpha / max(tried, 1)), tables[()].at(None)

    ranked: list[tuple[float, SubgroupSet]] = []
    for candidates in all_candidates:
        clear = _worse_than_broader(candidates, tables, needed, design)
        least_harm, _ = wilson(*rate_of_harm(clear.sums(tables), everyone, design), needed)
        each = (SubgroupSet(clear.columns, levels[None]) for levels in clear.levels)
        ranked += zip(least_harm.tolist(), each, strict=True)

    standouts: list[Standout] = []
    unexplained = tables
    for _, candidate in sorted(ranked, key=lambda entry: (-entry[0], len(entry[1].columns))):
        # The overlap of two causes is worse than either, but no longer once the first one's rows are set aside.
        if len(standouts) < MOST_SHOWN and len(_worse_than_broader(candidate, unexplained, needed, design).levels):
            conditions = dict(zip(candidate.columns, candidate.levels[0].tolist(), strict=True))
            set_aside = space.count(within=conditions, outside=[earlier.conditions for earlier in standouts])
            unexplained = {columns: table - set_aside[columns] for columns, table in unexplained.items()}
            standouts.append(Standout(conditions, candidate.sums(tables), everyone))
    return tried, standouts


def _large_enough(tables: Tables, columns: ColumnSet, least_rows: float) -> SubgroupSet:
    searched_levels = [slice(-1)] * len(columns)
    people = people_in(tables[columns].at(*searched_levels)).sum(axis=-1)
    return SubgroupSet(columns, np.argwhere(people >= least_rows))


def _worse_than_broader(candidates: SubgroupSet, tables: Tables, needed: float, design: Design) -> SubgroupSet:
    """Those that are worse than each subgroup with fewer of their conditions. All rows come first, which leaves few."""
    columns, levels = candidates
    for conditions_kept in range(len(columns)):
        for kept in map(list, combinations(range(len(columns)), conditions_kept)):
            broader = SubgroupSet(tuple(columns[place] for place in kept), levels[:, kept])
            if len(levels):
                levels = levels[
                    evidence(SubgroupSet(columns, levels).sums(tables), broader.sums(tables), design) > needed
                ]
    return SubgroupSet(columns, levels)


def _described(standout: Standout, conditions: dict[str, str], target: Target, plan: Plan, tried: int) -> Subgroup:
    sums, everyone, method, design = standout.sums, standout.everyone, plan.method, plan.method.design
    rows = round(people_in(sums).sum())
    rate, size = rate_of_harm(sums, everyone, design)
    rest_rate, _ = rate_of_harm(everyone - sums, everyone, design)
    if not target.is_rate_of_harm:
        rate, rest_rate = 1 - rate, 1 - rest_rate
    low, high = wilson(rate, size, method.level)
    where = " and ".join(f"{column} is {level}" for column, level in conditions.items())
    rate_text, rest_text = told_apart(rate.item(), rest_rate.item(), "share")
    return Subgroup(
        conditions=Frozen(conditions),
        rows=rows,
        metric=target.id,
        value=rate.item(),
        interval=(low.item(), high.item()),
        rest=rest_rate.item(),
        p_value=min(p_of(evidence(sums, everyone, design)).item() * tried, 1),
        reading=f"Where {where}, the {target.noun} is {rate_text}, against {rest_text} in the other rows.",
        # The squared weights count each id as one witness.
        individuals=round(sums.weight.sum() ** 2 / sums.squared_weight.sum()) if plan.columns.id else rows,
    )
