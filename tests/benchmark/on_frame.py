"""Prints the seconds that `audit(...).to_json()` takes on a DataFrame that is already in memory."""

import json
import sys
import time

import pandas as pd

from biascheck import audit

path, options = sys.argv[1], json.loads(sys.argv[2])
rows = pd.read_parquet(path) if path.endswith(".parquet") else pd.read_csv(path)
started = time.perf_counter()
audit(rows, **options).to_json()
print(time.perf_counter() - started)
