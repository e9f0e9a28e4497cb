"""The fewest people of whom a candidate's figure tells. A page hides it by the same rule as in a report.

Each array has an entry for each group of each candidate.
"""

from collections.abc import Callable

import numpy as np

from biascheck.arrays import Floats
from biascheck.comparing.lineup import Lineup
from biascheck.metrics.comparison import Comparison
from biascheck.metrics.headcounts import headcounts
from biascheck.metrics.metric import Metric
from biascheck.results.headcounts import Telling
from biascheck.results.values import THE_REST


def fewest_in_group(lineup: Lineup, metric: Metric, telling: Telling) -> Floats:
    """For a group's own value, such as its selection rate."""
    return _fewest(lineup, lambda comparison: headcounts(comparison).fewest(metric.id, "group", telling))


def fewest_on_either_side(lineup: Lineup, metric: Metric, telling: Telling) -> Floats:
    """For a gap: in the group, or among those whom it is set against."""

    def in_group(comparison: Comparison) -> Floats:
        return np.minimum(comparison.fewest_people, headcounts(comparison).fewest(metric.id, "group", telling))

    def in_rest(comparison: Comparison) -> Floats:
        return np.minimum(comparison.fewest_in_rest, headcounts(comparison).fewest(metric.id, "reference", telling))

    against, fewest = lineup.analysis.measured(metric).against, _fewest(lineup, in_group)
    others = np.where(against >= 0, fewest[against], np.where(against == THE_REST, _fewest(lineup, in_rest), 0))
    return np.asarray(np.minimum(fewest, others))


def _fewest(lineup: Lineup, count: Callable[[Comparison], Floats]) -> Floats:
    """A candidate's own table counts rows. The ids are known by label, and by the prediction of the model in use."""
    rows = count(lineup.analysis.comparison)
    return np.minimum(rows, np.tile(count(lineup.by_id), lineup.candidates)) if lineup.by_id else rows
