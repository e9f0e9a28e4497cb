"""Fairlearn's 100-resample intervals for eight rates, on each of two facets."""

import sys
import time

import pandas as pd
from fairlearn import metrics as fair
from sklearn.metrics import accuracy_score, precision_score

RATES = {
    "base_rate": lambda label, _: label.mean(),
    "selection_rate": fair.selection_rate,
    "accuracy": accuracy_score,
    "recall": fair.true_positive_rate,
    "specificity": fair.true_negative_rate,
    "precision": precision_score,
    "fpr": fair.false_positive_rate,
    "fnr": fair.false_negative_rate,
}

rows = pd.read_csv(sys.argv[1])
started = time.perf_counter()
for facet in ("sex", "race"):
    frame = fair.MetricFrame(
        metrics=RATES,
        y_true=rows["label"],
        y_pred=rows["prediction"],
        sensitive_features=rows[facet],
        n_boot=100,
        ci_quantiles=[0.025, 0.975],
        random_state=0,
    )
    assert frame.by_group_ci and frame.difference_ci()
print(time.perf_counter() - started)
