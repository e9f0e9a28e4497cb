"""Aequitas's group and disparity tables, reading only the columns that it needs."""

import sys
import time

import pandas as pd
from aequitas.bias import Bias
from aequitas.group import Group

path, columns = sys.argv[1], ["sex", "race", "label", "prediction"]
rows = pd.read_parquet(path, columns=columns) if path.endswith(".parquet") else pd.read_csv(path, usecols=columns)
started = time.perf_counter()
rows = rows.rename(columns={"label": "label_value", "prediction": "score"})
counts, _ = Group().get_crosstabs(rows)
Bias().get_disparity_major_group(counts, original_df=rows)
print(time.perf_counter() - started)
