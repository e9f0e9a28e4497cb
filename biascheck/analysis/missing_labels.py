"""Labels that one group lacks more often than others who got the same decision, and its counts had those been errors.

A lender has no labels for the loans that it declined. A group that is declined more often then lacks more labels, but
the decision explains that.
"""

import numpy as np

from biascheck.analysis.facets import FacetAnalysis
from biascheck.analysis.missing import LARGE_SHARE, Excess
from biascheck.arrays import Floats, Ints, quietly
from biascheck.columns.rows import NEGATIVE, POSITIVE
from biascheck.inference.significance import p_of
from biascheck.metrics.scores import score_table
from biascheck.results import FEW_ROWS
from biascheck.tallies.group_table import GroupTable


class MissingLabels:
    """For one scope of an audit with predictions. The arrays of `excess` are by group and then by decision."""

    def __init__(self, facet: FacetAnalysis) -> None:
        self._facet, self._cells = facet, _with_decisions(facet.counts.outcomes)
        people, lacking = _people_and_lacking(self._cells, "decision")
        self.excess = Excess.of(people, lacking, facet.comparison.rows_per_witness[:, None])

    @property
    def p_values(self) -> Floats:
        """For each group: whether chance explains its excess under every decision."""
        p_values = self.excess.p_values
        decisions = np.count_nonzero(self.excess.people, axis=1)
        return np.asarray(np.minimum(np.fmin.reduce(p_values, axis=1) * decisions, 1))

    @property
    @quietly
    def margin(self) -> Floats:
        """The margin of error of each share of excess."""
        people, lacking = self.excess.people, self.excess.lacking
        pooled, others = lacking.sum(axis=0) / people.sum(axis=0), people.sum(axis=0) - people
        variance = pooled * (1 - pooled) * (1 / people + 1 / others) * self._facet.comparison.rows_per_witness[:, None]
        return np.asarray(np.nan_to_num(self._facet.method.level * np.sqrt(variance), nan=np.inf))

    @property
    def suspect_people(self) -> Floats:
        """The excess in people. A small one that all of a group's decisions may share is taken for poorer records."""
        people, share = self.excess.people, self.excess.share
        shared_by_all = np.min(
            share + self.margin, axis=1, where=people >= FEW_ROWS, initial=LARGE_SHARE, keepdims=True
        )
        return np.asarray(np.maximum(share - shared_by_all, 0) * people)

    @quietly
    def counted_as_errors(self, people: Floats) -> FacetAnalysis:
        """The facet, had the model been wrong about so many people, by group and decision, who lack a label."""
        cells, facet = self._cells, self._facet
        # The rows of unknown facet and those with no decision come last, and stay as they are.
        fraction = np.pad(np.nan_to_num(people / self.excess.lacking), (0, 1))
        moved = cells.sums * (fraction[cells.codes["group"], cells.codes["decision"]] * ~cells.is_known("label"))
        filled = cells.with_codes(**self._contradicting_labels()).with_sums(moved)
        outcomes = cells.with_sums(cells.sums - moved).followed_by(filled)
        return facet.recounted(facet.counts.with_outcomes(outcomes), facet.comparison.is_benchmark)

    def _contradicting_labels(self) -> dict[str, Ints]:
        codes, classes = self._cells.codes, len(self._facet.counts.classes)
        if not self._facet.method.is_over_classes:
            label = np.where(codes["prediction"] == POSITIVE, NEGATIVE, POSITIVE)
            return {"label": label, "label_class": label} if classes == 2 else {"label": label}
        # Over all classes, every label is positive, and so is a right prediction. Any other class will do.
        models_differ = self._cells.is_known("versus") & (codes["versus_class"] != codes["prediction_class"])
        return {
            "label": np.full(len(self._cells), POSITIVE),
            "label_class": np.where(models_differ, codes["versus_class"], (codes["prediction_class"] + 1) % classes),
            "versus": np.where(models_differ, POSITIVE, codes["versus"]),
        }


@quietly
def unexplained_lack_of_labels(facet: FacetAnalysis) -> Excess:
    """For each group, against others with the same decision or, without one, score. The test is Cochran's (1954)."""
    if "prediction" in facet.method.inputs:
        people, lacking = _people_and_lacking(_with_decisions(facet.counts.outcomes), "decision")
    else:
        people, lacking = _people_and_lacking(score_table(facet.comparison), "bin")
    others, other_lacking = people.sum(axis=0) - people, lacking.sum(axis=0) - lacking
    difference = np.nan_to_num(lacking / people - other_lacking / others)
    pooled, weight = lacking.sum(axis=0) / people.sum(axis=0), people * others / people.sum(axis=0)
    variance = np.nansum(weight * pooled * (1 - pooled), axis=1) * facet.comparison.rows_per_witness
    p_values = p_of(np.nansum(weight * difference, axis=1) / np.sqrt(variance))
    share = np.maximum(np.nan_to_num((difference * people).sum(axis=1) / people.sum(axis=1)), 0)
    return Excess(people.sum(axis=1), lacking.sum(axis=1), share, np.where(share > 0, p_values, np.nan))


def _with_decisions(cells: GroupTable) -> GroupTable:
    """With an axis for what both models decided, since either may be the one whose approvals got labels."""
    new, old = (f"{role}_class" if f"{role}_class" in cells.codes else role for role in ("prediction", "versus"))
    pairs = cells.codes[new].astype(np.int64) * (cells.sizes[old] + 1) + cells.codes[old]
    occurring, decision = np.unique(pairs, return_inverse=True)
    return cells.with_axis("decision", np.where(cells.is_known(new), decision, len(occurring)), len(occurring))


def _people_and_lacking(cells: GroupTable, axis: str) -> tuple[Floats, Floats]:
    """By group, and then by the known values of the axis."""
    by_label = cells.by_group(axis, "label").people[:, :-1]
    return by_label.sum(axis=-1), by_label[..., -1]
