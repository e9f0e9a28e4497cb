"""Each side's exact median label, and each group's share of the quarters by label."""

import numpy as np

from biascheck.arrays import Floats, quietly
from biascheck.inference.estimate import Estimate, Level
from biascheck.metrics.comparison import Comparison, Side
from biascheck.results import FEW_ROWS
from biascheck.tallies.label_ranks import QUARTILES, LabelRanks
from biascheck.tallies.ranks import NOBODY, People, Ranking, RankTable, RunningSums
from biascheck.tallies.scopes import ABSENT


def _table(comparison: Comparison) -> RankTable:
    table = comparison.counts.tables[LabelRanks]
    assert isinstance(table, RankTable)
    return table


def _by_group(comparison: Comparison) -> RunningSums:
    return RunningSums(_table(comparison), _table(comparison).codes["group"])


def _ranking(comparison: Comparison, party: str) -> Ranking:
    table, by_group = _table(comparison), comparison.once(_by_group)
    groups = People(by_group, np.arange(len(comparison)))
    if party == "group":
        return Ranking(table, groups)
    if comparison.partner is not None:
        return Ranking(table, People(by_group, np.where(comparison.partner == ABSENT, NOBODY, comparison.partner)))
    return Ranking(table, _of_known_groups(comparison), without=groups)


def _everyone(comparison: Comparison) -> People:
    """For each group, the people of its scope."""
    table = _table(comparison)
    return People(RunningSums(table, table.codes["scope"]), comparison.scopes.of_group)


def _of_known_groups(comparison: Comparison) -> People:
    """As `_everyone`, less the people whose group is not known."""
    known = _table(comparison).where(_table(comparison).is_known("group"))
    if len(known) == len(_table(comparison)):
        return comparison.once(_everyone)
    return People(RunningSums(known, known.codes["scope"]), comparison.scopes.of_group)


def median_label(side: Side) -> Estimate:
    """The interval runs between the two amounts that a rate's interval around one half points to (Woodruff, 1952)."""
    ranking = side.comparison.once(_ranking, side.party)
    lower_half = ranking.up_to(ranking.rank_at(0.5))
    rows = side.design.effective_rows(ranking.total)
    size = np.fmin(side.design.rate_size(lower_half, ranking.total - lower_half, 1), rows)

    def interval_at(level: Level) -> tuple[Floats, Floats]:
        # Half a row more makes it hold at least as often as it claims. Five rows or fewer set no bound at 95%.
        reach = np.where(size > 0, level / 2 / np.sqrt(size) + 0.5 / size, 1)
        low, high = ranking.amount_at(0.5 - reach), ranking.amount_at(0.5 + reach, must_pass=True)
        return np.where(reach < 0.5, low, -np.inf), np.where(reach < 0.5, high, np.inf)

    return Estimate(
        ranking.median(),
        interval_at,
        causes=(side.lacks(ranking.is_empty, "labels"),),
        rests_on_few=rows < FEW_ROWS,
        people=ranking.total.people,
    )


@quietly
def quarters(comparison: Comparison) -> Floats | None:
    """By group and quarter, lowest first. People who tie across an edge are shared between the two in proportion."""
    if LabelRanks not in comparison.counts.tables:
        return None
    table, groups = _table(comparison), comparison.once(_ranking, "group")
    everyone = Ranking(table, comparison.once(_everyone))
    under_edges = [np.zeros(len(comparison))]
    for share in QUARTILES:
        edge = everyone.rank_at(share)
        all_under, all_up_to = everyone.up_to(edge - 1).weight, everyone.up_to(edge).weight
        part_of_tied = (share * everyone.total.weight - all_under) / (all_up_to - all_under)
        under, up_to = groups.up_to(edge - 1).weight, groups.up_to(edge).weight
        under_edges.append(under + part_of_tied * (up_to - under))
    in_quarters = np.diff([*under_edges, groups.total.weight], axis=0)
    return np.asarray(np.clip(in_quarters / (everyone.total.weight / len(in_quarters)), 0, 1).T)
