import json
from pathlib import Path

import pytest

import biascheck
from biascheck.batches import report_names
from tests.support import command, decisions, refusal

PASSES, FAILS, UNSURE = ({"F": own, "M": (500, 1000)} for own in ((500, 1000), (300, 1000), (3, 10)))
OPTIONS = "--facet group --fail-if 'DI<0.8' --out site"


@pytest.mark.parametrize(
    ("files", "code"), [("pass", 0), ("pass unsure", 3), ("unsure fail pass", 1), ("fail bad", 2), ("pass absent", 2)]
)
def test_the_exit_code_is_the_gravest(files, code):
    for name, groups in {"pass": PASSES, "fail": FAILS, "unsure": UNSURE}.items():
        decisions(f"{name}.csv", **groups)
    Path("bad.csv").write_text("x,y\n1,2\n")
    assert command(f"batch {' '.join(f'{name}.csv' for name in files.split())} {OPTIONS}").code == code
    index = Path("site/index.html").read_text()
    assert all(f"{name}.csv" in index for name in files.split())


def test_each_report_is_the_files_own_audit():
    paths = [decisions("in/a/preds.csv", **FAILS), decisions("in/b/preds.csv", **PASSES)]
    found = biascheck.batch("in", "group", fail_if="DI<0.8", out="site")
    assert [(entry.name, entry.verdict) for entry in found.entries] == [("a-preds", "fail"), ("b-preds", "pass")]
    for path, entry in zip(paths, found.entries, strict=True):
        own = biascheck.audit(path, "group", fail_if="DI<0.8").to_dict()
        assert json.loads(Path(f"site/{entry.name}.json").read_text()) == own


def test_names_never_collide():
    files = ["index.csv", "x.csv", "X.parquet", "x.csv.gz", "x-2.csv", "a b#?.csv", "a_b_.csv", "v1.2.csv"]
    names = report_names(list(map(Path, files)))
    assert len({name.lower() for name in [*names, "index"]}) == len(files) + 1 and names[-1] == "v1.2"


@pytest.mark.parametrize(("data", "out"), [("in", "in"), ("in", "in/site"), ("in/*", "in"), ("in/**/*", "in/site")])
def test_a_second_run_does_not_read_its_own_output(data, out):
    decisions("in/a.csv", **PASSES)
    runs = [biascheck.batch(data, "group", out=out) for _ in range(2)]
    assert runs[0] == runs[1] and len(runs[1].entries) == 1


def test_a_report_never_replaces_its_data():
    Path("rows.json").write_text('{"group": "F", "prediction": 1}\n')
    assert "is an input" in refusal("batch rows.json --facet group --out .")


def test_a_wrong_option_is_told_once():
    decisions("a.csv", **PASSES), decisions("b.csv", **PASSES)
    assert refusal("batch a.csv b.csv --facet group --metrics DPPX --out site").count("DPPX") == 1
    assert "--out" in refusal("batch a.csv --facet group")


def test_the_batch_as_a_whole_comes_in_every_format():
    decisions("fail.csv", **FAILS), decisions("=pass.csv", **PASSES)
    run = command(f"batch fail.csv =pass.csv absent.csv {OPTIONS} --format json -o site/all.xml -o all.csv -o all.md")
    files = {file["source"]: file for file in json.loads(run.out)["files"]}
    assert {name: file["exit_code"] for name, file in files.items()} == {"fail.csv": 1, "=pass.csv": 0, "absent.csv": 2}
    assert files["fail.csv"]["finding"].startswith("DI<0.8 for group = F: DI is 0.600")
    assert 'tests="3" failures="1" errors="1"' in Path("site/all.xml").read_text()
    assert '"\'=pass.csv"' in Path("all.csv").read_text() and "DI is 0.600" in Path("all.md").read_text()
    assert "DI is 0.600" in Path("site/index.html").read_text()
