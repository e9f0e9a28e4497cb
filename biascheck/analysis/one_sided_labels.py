"""Labels that only one decision ever gets, as a lender learns nothing of the loans that it declined."""

from biascheck.analysis.facets import FacetAnalysis
from biascheck.metrics.regions import FN, FP, NEGATIVE_PREDICTIONS, POSITIVE_PREDICTIONS, ROWS_WITH_BOTH, TN, TP

# With such labels, these come out the same for every group, whatever the model does.
FIXED_RATES = (
    *("recall", "fnr", "RD", "vertex.recall_difference"),
    *("specificity", "fpr", "SD", "vertex.specificity_difference"),
    *("TE", "vertex.error_type_ratio_difference"),
    *("balanced_accuracy", "equalized_odds"),
)


def decision_without_labels(facet: FacetAnalysis) -> str | None:
    """The word for that decision, such as "rejected". None if both decisions have labels, or neither."""
    method = facet.method
    if method.task != "binary" or not {"label", "prediction"} <= method.inputs:
        return None
    groups, words = facet.comparison.group, method.voice.words
    decisions = ((words.positive, POSITIVE_PREDICTIONS, TP + FP), (words.negative, NEGATIVE_PREDICTIONS, TN + FN))
    for word, decided, labelled in decisions:
        if groups.sums(decided).people.any() and not groups.sums(labelled).people.any():
            return word if groups.sums(ROWS_WITH_BOTH).people.any() else None
    return None
