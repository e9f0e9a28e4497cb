import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from biascheck import InputError, audit
from biascheck.settings import Settings
from biascheck.sources import open_source
from biascheck.sources.source import length
from tests.sources.samples import MATRICES, TABLE, TEXT, put, read_frame

FRAME = TABLE.to_pandas()
# A filter and a median take every step that a column can meet, and a second pass.
TWO_PASSES = {"score": "prediction", "threshold": ">median", "where": ["sex=F"]}
FRAMES = {
    "nullable": FRAME.astype({"sex": "string", "label": "boolean", "prediction": "Int8"}),
    "categorical": FRAME.astype("category"),
    "objects": FRAME.astype(object),
    "mixed objects": FRAME.assign(label=[(n, str(n), bool(n), float(n))[at % 4] for at, n in enumerate(FRAME.label)]),
    "sparse": FRAME.astype({"label": "Sparse[int]", "prediction": "float16"}),
    "arrow": FRAME.convert_dtypes(dtype_backend="pyarrow"),
    "index": FRAME.set_index("sex"),
    "two indexes": FRAME.set_index(["sex", "label"]),
    "two levels of names": FRAME.set_axis(pd.MultiIndex.from_product([FRAME.columns, [""]]), axis=1),
    "strided": FRAME.iloc[::-1],
    "unused objects": FRAME.assign(extra=[[object()]] * len(FRAME)),
    "table in chunks": pa.concat_tables([TABLE.slice(0, 3), TABLE.slice(3, 0), TABLE.slice(3)]),
}


@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
def test_frames(frame):
    assert read_frame(frame) == MATRICES
    assert read_frame(frame, **TWO_PASSES) == {"F": MATRICES["F"]}


@pytest.mark.parametrize(
    "values, name",
    [
        (pd.cut([30, np.nan], [25, 45]), "(25, 45]"),
        (pd.array([7, pd.NA], "Int64"), "7"),
        (pd.Categorical([7.0, None], [7.0, 8.0]), "7"),
        (pd.Series(["F", np.nan], dtype=object), "F"),
        (pd.PeriodIndex(["2026-01", None], freq="M"), "2026-01"),
    ],
)
def test_pandas_values(values, name):
    (facet,) = audit(pd.DataFrame({"sex": values}), facets=["sex"]).to_dict()["facets"]
    assert ([group["name"] for group in facet["groups"]], facet["unknown_rows"]) == ([name], 1)


def test_stream_that_can_be_read_once():
    reader = pa.RecordBatchReader.from_batches(TABLE.schema, iter(TABLE.to_batches(7)))
    assert read_frame(reader, **TWO_PASSES) == {"F": MATRICES["F"]}


def test_polars():
    pl = pytest.importorskip("polars")
    frame = pl.from_arrow(TABLE)
    for sex in (pl.String, pl.Categorical, pl.Enum(["M", "X", "F"]), pl.Binary):
        assert read_frame(frame.cast({"sex": sex, "label": pl.Boolean}), **TWO_PASSES) == {"F": MATRICES["F"]}
    with pytest.raises(InputError):
        read_frame(frame["sex"])


def test_duckdb():
    duckdb = pytest.importorskip("duckdb")
    relation = duckdb.from_arrow(TABLE).select("sex::ENUM('F','M') sex, label::HUGEINT \"label\", prediction")
    assert read_frame(relation, **TWO_PASSES) == {"F": MATRICES["F"]}


@pytest.mark.parametrize("data", [FRAME.sex, FRAME.head(0), FRAME.to_numpy(), [], None], ids=type)
def test_what_is_not_a_table(data):
    with pytest.raises(InputError):
        read_frame(data)


def test_files_can_be_sent_to_other_processes():
    with open_source(put(TEXT), Settings({"facets": ("sex",)})) as source:
        for _ in range(2):
            assert sum(map(length, source.batches({"sex": "category"}))) == 40
            source = pickle.loads(pickle.dumps(source))


BROKEN = pd.Series(["F", "M\udce4"], dtype=object)


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"sex": BROKEN}),
        pd.DataFrame({"sex": pd.Series([1, "\ud800"], dtype=object)}),
        pd.DataFrame({"sex": pd.Categorical.from_codes([0, 1], pd.Index(BROKEN, dtype=object))}),
        pd.DataFrame(index=pd.Index(BROKEN, dtype=object, name="sex")),
        pd.DataFrame([["F", 1]], columns=pd.Index(["sex", "a\udce4"], dtype=object)),
    ],
    ids=["text", "mixed", "categories", "index", "name"],
)
def test_lone_surrogate(frame):
    with pytest.raises(InputError, match="lone surrogate"):
        read_frame(frame)


def test_a_stream_keeps_the_id_that_no_option_names():
    people = np.repeat(np.arange(40), 30)
    table = pa.table({"user_id": people, "sex": np.where(people % 2, "F", "M"), "prediction": people % 3 == 0})
    inputs = audit(table.to_reader(), "sex").inputs
    assert (inputs.id, inputs.ids) == ("user_id", 40)


def test_a_stream_keeps_the_totals_that_show_a_label_to_be_a_count():
    table = pa.table({"sex": ["F", "M"] * 30, "label": range(10, 70), "total": [400, 100] * 30})
    with pytest.raises(InputError, match="--out-of total"):
        audit(table.to_reader(), "sex")
