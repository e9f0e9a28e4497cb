"""The floor: pyarrow reads the four columns, and nothing else happens."""

import sys

path, columns = sys.argv[1], ["sex", "race", "label", "prediction"]
if path.endswith(".parquet"):
    import pyarrow.parquet

    pyarrow.parquet.ParquetFile(path).read(columns)
else:
    import pyarrow.csv

    pyarrow.csv.read_csv(path, convert_options=pyarrow.csv.ConvertOptions(include_columns=columns))
