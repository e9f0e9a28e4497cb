import gzip
import json
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest
from deltalake import write_deltalake
from pytest import approx

from biascheck import InputError, clarify_job
from tests.clarify.jobs import THREE_GROUPS, Outcome, expanded, facet, post, refused, three_groups, write_rows

ROWS = expanded(THREE_GROUPS)
DPL, DPPL = approx(80 / 150 - 0.2), approx(0.7 - 0.1)
RECORDS = [{"x": [g, at], "truth": y, "out": {"p": p}} for at, (g, y, p) in enumerate(ROWS)]
LINES = {"features": "x", "label": "truth", "headers": ["g", "n", "y"]}
DOCUMENT = {"features": "rows[*].x", "label": "rows[*].truth", "headers": ["g", "n", "y"]}


def json_lines(records=RECORDS, path="data.jsonl"):
    Path(path).write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def json_document(records=RECORDS, indent=None):
    Path("data.json").write_text(json.dumps({"rows": records}, indent=indent))
    return "data.json"


@pytest.mark.parametrize("header", [[], [["g", "y", "p"]], [["group", "outcome", "2024"]]])
@pytest.mark.parametrize("headers", [None, ["g", "y", "p"]])
def test_a_header_row_is_optional(header, headers):
    job = Outcome(write_rows("data.csv", header + ROWS), headers=headers, label=1, facet=[facet(0, "a")])
    assert job.value("DPL") == DPL and "200 rows" in job.said
    assert job.analysis["pre_training_bias_metrics"]["label"] == (headers or [*header, ["", "column_1"]][0])[1]


def test_a_first_row_of_words_is_data_if_they_come_again():
    rows = [[g, "approved" if y else "denied"] for g, y, _ in ROWS]
    job = Outcome(
        write_rows("data.csv", rows), headers=["g", "approved"], label=1, label_values_or_threshold="approved"
    )
    assert job.value("DPL") == DPL


@pytest.mark.parametrize("headers", [["y", "g", "p"], ["g", "y"]])
def test_the_files_own_header_places_the_columns(headers):
    assert Outcome(three_groups(), headers=headers).value("DPL") == DPL


def test_headers_must_fit_a_file_without_its_own():
    assert "2 headers" in refused(write_rows("data.csv", ROWS), headers=["g", "y"])


def test_a_folder_of_parts_some_compressed():
    Path("parts").mkdir()
    write_rows("parts/1.csv", [["g", "y", "p"], *ROWS[:70]])
    Path("parts/2.csv.gz").write_bytes(gzip.compress(Path(write_rows("rest", ROWS[70:])).read_bytes()))
    assert Outcome("parts", headers=["g", "y", "p"]).value("DPL") == DPL


@pytest.mark.parametrize(("text", "words"), [("", "empty"), ("g,y\n", "no rows"), ("g,y\na,1\nb,0,7\n", "Line 3")])
def test_unusable_data(text, words):
    Path("data.csv").write_text(text)
    assert words in refused("data.csv")


def test_remote_data_is_not_fetched():
    assert "is not a local file" in refused("hdfs://cluster/data.csv")


@pytest.mark.parametrize("declared", [None, "application/x-parquet"])
def test_parquet(declared):
    pd.DataFrame(ROWS, columns=["g", "y", "p"]).astype({"y": float}).to_parquet("data.parquet")
    assert Outcome("data.parquet", dataset_type=declared).value("DPL") == DPL


@pytest.mark.parametrize("make", [pd.DataFrame, pa.table])
def test_frames_and_a_dict_in_python(make):
    data = make(dict(zip("gyp", map(list, zip(*ROWS, strict=True)), strict=True)))
    config = {"label": "y", "label_values_or_threshold": [1], "facet": [facet("g", "a")]}
    job = clarify_job(data, config=config, prediction="p")
    assert job.report.facets[0].group("a").metrics["DPPL"].value == DPPL
    assert (job.files, job.exit_code, list(Path().iterdir())) == ((), 0, [])
    with pytest.raises(InputError, match="Did you mean 'prediction'"):
        clarify_job(data, config=config, predictions="p")


@pytest.mark.parametrize("declared", [None, "application/jsonlines"])
def test_json_lines(declared):
    fields = LINES | {"headers": ["g", "n", "y", "guess"], "predicted_label": "out.p", "methods": None}
    job = Outcome(json_lines(), dataset_type=declared, **fields)
    assert (job.value("DPL"), job.value("DPPL")) == (DPL, DPPL)
    assert job.analysis["post_training_bias_metrics"]["label"] == "y"


@pytest.mark.parametrize("indent", [None, 2])
def test_json_with_the_prediction_named_on_the_command_line(indent):
    job = Outcome(f"{json_document(indent=indent)} --prediction rows[*].out.p", methods=post("DPPL"), **DOCUMENT)
    assert job.value("DPPL") == DPPL


def test_json_without_headers():
    assert Outcome(json_lines(), features="x", label="truth", facet=[facet(0, "a")]).value("DPL") == DPL


def test_sagemakers_own_layout_needs_no_features():
    path = json_lines([{"features": [g], "label": y} for g, y, _ in ROWS])
    assert Outcome(f"{path} --label label", headers=["g", "y"]).value("DPL") == DPL


def test_flat_json_lines_need_no_features():
    assert Outcome(json_lines([{"g": g, "y": y} for g, y, _ in ROWS])).value("DPL") == DPL


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"features": "x["}, "JMESPath"),
        ({"features": "nothing"}, "finds no list"),
        ({"label": "nothing"}, "blank in every row"),
        ({"label": "out"}, "a list or an object"),
        ({"label": "abs(x)"}, "does not fit"),
        ({"headers": ["g", "y"]}, "2 features"),
        ({"dataset_type": "application/json"}, "application/jsonlines"),
    ],
)
def test_expressions_that_do_not_fit(fields, words):
    assert words in refused(json_lines(), **LINES | fields)


def test_a_null_label_in_json_cannot_shift_the_others():
    path = json_document([{"x": ["b", 0], "truth": None}, *RECORDS])
    assert "map(&label" in refused(path, **DOCUMENT)
    assert Outcome(path, **DOCUMENT | {"label": "map(&truth, rows)"}).value("DPL") == DPL


def separate_files(keyed):
    order = slice(None, None, -1 if keyed else 1)
    for name, at in (("groups.csv", 0), ("main.csv", 1), ("guesses.csv", 2)):
        rows = [[f"r{number}"] * keyed + [row[at]] for number, row in enumerate(ROWS)]
        write_rows(name, rows if at == 1 else rows[order])
    key = ["id"] * keyed
    return {
        "headers": [*key, "y"],
        "facet_headers": [*key, "g"],
        # The predictions have the label's own name.
        "predicted_label_headers": [*key, "y"],
        "joinsource_name_or_index": 0 if keyed else None,
        "facet": [facet(int(keyed), "a")],
        "methods": post("DPPL", "AD"),
    }


@pytest.mark.parametrize("keyed", [False, True])
def test_separate_facet_and_prediction_files(keyed):
    fields = separate_files(keyed) | {"facet_dataset_uri": "groups.csv", "predicted_label_dataset_uri": "guesses.csv"}
    job = Outcome("main.csv", predicted_label=int(keyed), **fields)
    assert (job.value("DPPL"), job.value("AD")) == (DPPL, approx(125 / 150 - 0.9))


def test_join_stands_in_for_remote_files():
    remote = {"facet_dataset_uri": "s3://b/f.csv", "predicted_label_dataset_uri": "s3://b/guesses.csv"}
    fields = separate_files(True) | remote
    assert "--join" in refused("main.csv", **fields)
    assert "predicted_label_dataset_uri" in refused("main.csv --join groups.csv", **fields)
    assert Outcome("main.csv --join guesses.csv --join groups.csv", **fields).value("DPPL") == DPPL


def test_unmatched_rows_are_told():
    write_rows("main.csv", [["id", "g", "y"], *([at, g, y] for at, (g, y, _) in enumerate(ROWS))])
    write_rows("p.csv", [["id", "p"], *([at, row[2]] for at, row in list(enumerate(ROWS))[1:])])
    assert "Unmatched by id: 1 row" in Outcome("main.csv --join p.csv --key id --prediction p", methods=post("DI")).said


def test_files_matched_by_position_must_be_equally_long():
    write_rows("p.csv", [["q"], [1], [0]])
    assert "200 rows" in refused(f"{three_groups()} --join p.csv --prediction q", methods=post("DI"))


@pytest.mark.parametrize("above", ["", "sep=;\n", "Hires, by g\n\n"])
@pytest.mark.parametrize("headers", [None, ["g", "income, EUR", "y"]])
def test_a_header_is_split_as_report_splits_it(above, headers):
    Path("data.csv").write_text(above + "g;income, EUR;y\n" + "".join(f"{g};1,5;{y}\n" for g, y, _ in ROWS))
    assert Outcome("data.csv", headers=headers).value("DPL") == DPL


@pytest.mark.parametrize("headers", [None, ["g", "income", "y"]])
def test_decimal_commas_in_a_file_with_no_header(headers):
    Path("data.csv").write_text("".join(f"{g};1,5;{y}\n" for g, y, _ in ROWS))
    assert Outcome("data.csv", headers=headers, label=2, facet=[facet(0, "a")]).value("DPL") == DPL


def test_captured_data_is_named():
    path = json_lines([{"captureData": {"endpointInput": {"data": "a,1", "encoding": "CSV"}}, "eventVersion": "0"}] * 2)
    assert "captured data" in refused(path, dataset_type="text/csv")


def test_a_delta_table_is_not_matched_by_position():
    people = pd.DataFrame(ROWS, columns=["g", "y", "p"]).reset_index(names="id")
    people[["g", "y"]].to_csv("main.csv", index=False)
    people[["id", "g"]].to_csv("facets.csv", index=False)
    people[["p"]].to_csv("predictions.csv", index=False)
    write_deltalake("predictions", people[["p"]])
    write_deltalake("labels", people[["id", "y"]])
    fields = {"predicted_label": "p", "methods": post("DPPL")}
    assert "no fixed order" in refused("main.csv", predicted_label_dataset_uri="predictions", **fields)
    keyed = {"facet_dataset_uri": "facets.csv", "joinsource_name_or_index": "id"}
    assert "no fixed order" in refused("labels", predicted_label_dataset_uri="predictions.csv", **keyed, **fields)
