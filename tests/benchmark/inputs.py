"""Writes one synthetic input. It runs as a process of its own, so that its memory is not counted as the tools'."""

import gzip
import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

SIZES = {"10k": 10**4, "100k": 10**5, "200k": 2 * 10**5, "1m": 10**6, "10m": 10**7, "100m": 10**8}
ROWS_AT_ONCE = 10**6
FEATURES, CONTROLS, MODELS = 20, 10, 20


def table(rows, seed, kind):
    """Ten columns; a kind adds to them or changes them."""
    draw = np.random.default_rng(seed)

    def pick(values, shares=None):
        return pa.array(values).take(draw.choice(len(values), rows, p=shares))

    score = draw.beta(2, 2, rows)
    label, prediction = (draw.random(rows) < score).astype(np.int8), (score > 0.5).astype(np.int8)
    if kind == "flip":
        features = {"income": draw.lognormal(11, 0.5, rows).round(2), "score": score.round(6)}
        codes = {"band": draw.integers(0, 5, rows), "sex": draw.integers(0, 2, rows)}
        return pa.table({**features, **codes, "label": label, "prediction": prediction})
    if kind == "features":
        features = {f"x{number}": draw.normal(size=rows).round(4) for number in range(FEATURES)}
        return pa.table({**features, "sex": pick(["Female", "Male"]), "label": label, "prediction": prediction})
    if kind == "controls":
        controls = {f"x{number}": draw.normal(size=rows).round(4) for number in range(CONTROLS)}
        merit = sum(controls.values()) / 4 + draw.logistic(size=rows)
        outcomes = {"prediction": (merit > 0).astype(np.int8), "pay": (50_000 + 4_000 * merit).round()}
        person = draw.integers(0, rows // 5, rows)
        return pa.table(
            {**controls, "person": person, "sex": pa.array(["Female", "Male"]).take(person % 2), **outcomes}
        )
    columns = {
        "id": seed * ROWS_AT_ONCE + np.arange(rows),
        "sex": pick(["Female", "Male"]),
        "race": pick(["White", "Black", "Hispanic", "Asian", "Other"], [0.55, 0.15, 0.18, 0.08, 0.04]),
        "age": draw.integers(18, 80, rows),
        "income": draw.integers(10_000, 200_000, rows),
        "region": pick(["north", "east", "south", "west"]),
        "weight": draw.uniform(0.5, 1.5, rows).round(3),
        "score": score if kind == "distinct" else score.round(6),
        "label": label,
        "prediction": prediction,
    }
    if kind == "groups":
        columns |= {f"g{count}": pick([f"shop {at:05}" for at in range(count)]) for count in (10, 1000, 10_000)}
    if kind == "rich":
        columns |= {name: pick([f"{name} {at}" for at in range(5)]) for name in ("job", "plan", "channel")}
        columns["day"] = np.datetime64("2026-01-01") + draw.integers(0, 365, rows)
        columns["old"] = (score + draw.normal(0, 0.05, rows) > 0.5).astype(np.int8)
    if kind == "segments":
        columns |= {f"s{count}": pick([f"site {at:04}" for at in range(count)]) for count in (200, 1000, 2000)}
        columns["old"] = (score + draw.normal(0, 0.05, rows) > 0.5).astype(np.int8)
    if kind == "amounts":
        columns["price"] = draw.lognormal(6, 0.5, rows).round(2)
        columns["estimate"] = (columns["price"] * draw.lognormal(0, 0.2, rows)).round(2)
    if kind == "models":
        columns |= {f"m{at}": (score + draw.normal(0, 0.05, rows) > 0.5).astype(np.int8) for at in range(MODELS)}
    if kind == "estimates":
        columns["label"] = price = draw.lognormal(6, 0.5, rows).round(2)
        estimates = [(price * draw.lognormal(0, 0.2, rows)).round(2) for _ in range(MODELS)]
        columns |= {"prediction": estimates[0]} | {f"m{at}": estimate for at, estimate in enumerate(estimates)}
    if kind == "persons":
        columns["person"] = person = draw.integers(0, rows // 5, rows)
        columns["shop"], columns["job"] = (
            pick([f"shop {at:03}" for at in range(1000)]),
            pick([f"job {at}" for at in range(40)]),
        )
        # A person stays in one group.
        columns |= {facet: columns[facet].take(person) for facet in ("sex", "race", "shop")}
        columns["old"] = (score + draw.normal(0, 0.05, rows) > 0.5).astype(np.int8)
    if kind == "wide":
        columns |= {f"x{at}": draw.integers(0, 1000, rows) for at in range(490)}
    if kind == "quoted":
        columns["remark"] = pick(["fine", 'said "no", twice', "line one\nline two", "a, b, c"])
    return pa.table(columns)


def write(path, name):
    """`name` is SIZE[-KIND].ENDING."""
    stem, _, ending = name.partition(".")
    size, _, kind = stem.partition("-")
    rows, step = SIZES[size], {"parts": 1000, "batch": 10_000}.get(ending, ROWS_AT_ONCE)
    total = 200 * rows if ending == "batch" else rows
    tables = (table(min(step, total), seed, kind) for seed in range(max(total // step, 1)))
    # Arrow's "needed" puts all text in quotes, as R does.
    quoting = "needed" if kind in ("quoted", "strings") else "none"
    if ending in ("parts", "batch"):
        path.mkdir()
        for at, part in enumerate(tables):
            if ending == "parts":
                pyarrow.parquet.write_table(part, path / f"{at}.parquet")
            else:
                part.to_pandas().to_csv(path / f"{at}.csv", index=False)
    elif ending == "parquet":
        pyarrow.parquet.write_table(pa.concat_tables(tables), path)
    elif ending == "xlsx":
        with path.open("wb") as file:
            next(tables).to_pandas().to_excel(file, index=False, engine="openpyxl")
    elif ending == "jsonl":
        next(tables).to_pandas().to_json(path, orient="records", lines=True)
    elif ending == "json":
        methods = {stage: {"methods": "all"} for stage in ("pre_training_bias", "post_training_bias")}
        outcomes = {"label": "label", "predicted_label": "prediction", "label_values_or_threshold": [1]}
        facet = {"facet": [{"name_or_index": "sex", "value_or_threshold": [0]}], "group_variable": "band"}
        path.write_text(json.dumps({"dataset_type": "text/csv", **outcomes, **facet, "methods": methods}))
    else:
        with gzip.open(path, "wb", 6) if ending == "csv.gz" else path.open("wb") as file:
            for at, part in enumerate(tables):
                options = pyarrow.csv.WriteOptions(
                    include_header=at == 0, quoting_style=quoting, quoting_header=quoting
                )
                pyarrow.csv.write_csv(part, file, options)


if __name__ == "__main__":
    target = Path(sys.argv[1])
    draft = target.with_name("draft")
    shutil.rmtree(draft, ignore_errors=True)
    write(draft, target.name)
    draft.rename(target)
