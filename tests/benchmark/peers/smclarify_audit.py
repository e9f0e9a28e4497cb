"""smclarify's metrics before and after training, for one group."""

import sys

import pandas as pd
from smclarify.bias.report import FacetColumn, LabelColumn, StageType, bias_report

rows = pd.read_csv(sys.argv[1])
predicted, stratum = rows.pop("prediction"), rows["band"]
shared = {"df": rows, "facet_column": FacetColumn("sex", [0]), "label_column": LabelColumn("label", rows["label"], [1])}
bias_report(**shared, stage_type=StageType.PRE_TRAINING, group_variable=stratum)
(found,) = bias_report(
    **shared,
    stage_type=StageType.POST_TRAINING,
    predicted_label_column=LabelColumn("prediction", predicted, [1]),
    group_variable=stratum,
)
assert all(metric["value"] is not None for metric in found["metrics"]), found
