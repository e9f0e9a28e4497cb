"""A gate from `init` passes the data that it was made from, says what it accepts, and blocks a regression."""

import json
import shlex
import sys
import tomllib
from datetime import date
from pathlib import Path

import jsonschema
import pandas as pd
import pyarrow as pa
import pytest

import biascheck
from biascheck.setup import run_init
from tests.simulation.init import gates_from_init
from tests.support import ROOT, SAMPLES, command, decisions, document, matrices, refusal, save

BASELINE = Path("biascheck-baseline.json")
EVEN = {"A": (2000, 4000), "B": (1000, 2000)}
TINY = {f"t{number}": (0, 6) for number in range(12)}


def set_up(line):
    run = command(f"init {line}")
    assert run.code == 0, run.err
    return " ".join(run.out.split())


def exit_code(path):
    return command(f"report {path}").code


def config():
    return tomllib.loads(Path("biascheck.toml").read_text(encoding="utf-8"))


def files():
    return sorted(path.as_posix() for path in Path().rglob("*"))


@pytest.mark.parametrize(
    ("options", "today", "accepted", "change"),
    [
        ("", {**EVEN, "C": (300, 1000)}, "group = C", {"C": (180, 1000)}),
        ("", EVEN, "Nothing", {"B": (700, 2000)}),
        ("", EVEN, "Nothing", {"new": (20, 400)}),
        ("", {**EVEN, "few": (1, 3), "": (1, 3)}, "Nothing", {"few": (80, 400)}),
        ("", {**EVEN, "few": (1, 3), "": (1, 3)}, "Nothing", {"": (80, 400)}),
        ("--fail-if 'DI<0.8'", {"A": (500, 1000), "B": (0, 1000), "C": (0, 50)}, "group = B", {"new": (0, 400)}),
        ("", EVEN, "Nothing", {f"new{number}": (0, 6) for number in range(12)}),
        # B stays ahead of the rest, so its DI only moves towards parity.
        ("", {"A": (600, 1000), "B": (400, 1000), "C": (1600, 8000)}, "group = B", {"B": (250, 1000)}),
        ("--adverse", {"A": (40, 4000), "B": (100, 2000)}, "adverse_ratio", {"B": (400, 2000)}),
        ("--adverse", {"A": (40, 4000), "B": (90, 2000), "C": (0, 15)}, "group = B", {"B": (400, 2000)}),
        ("", {**EVEN, "": (150, 600)}, "unknown in 600 rows", {"": (30, 600)}),
        ("", {**EVEN, **TINY}, "(small groups)", {"B": (600, 2000)}),
        ("--min-group-size 500", {**EVEN, "C": (120, 400)}, "under the minimum", {"C": (20, 400)}),
        ("--reference largest", {"A": (1200, 4000), "B": (1000, 2000)}, "group = A", {"A": (600, 4000)}),
        ("--fail-if 'abs(DPPL)>0.1'", {**EVEN, "C": (300, 1000)}, "DPPL", {"C": (150, 1000)}),
        ("--fail-if 'selection_rate<0.6'", EVEN, "selection_rate", {"A": (1600, 4000), "B": (800, 2000)}),
    ],
)
def test_it_passes_today_and_blocks_a_regression(options, today, accepted, change):
    assert accepted in set_up(f"{decisions(**today)} --facet group {options}")
    assert exit_code("data.csv") == 0
    assert exit_code(decisions("later.csv", **today | change)) in (1, 3)
    assert not any("worse" in waiver["rule"] for waiver in config().get("waive", []))


def test_missing_decisions_are_accepted_but_may_not_grow():
    def with_missing(rows, path):
        counted = {("A", 1): 1000, ("A", 0): 1000, ("B", 1): 500, ("B", 0): 500, ("B", ""): rows}
        return save("group,prediction", counted, path)

    assert "lack a decision" in set_up(f"{with_missing(600, 'data.csv')} --facet group")
    assert (exit_code("data.csv"), exit_code(with_missing(2000, "later.csv"))) == (0, 3)


def test_another_group_may_become_the_highest_by_chance():
    set_up(f"{decisions(A=(1010, 2000), B=(1000, 2000))} --facet group --reference highest")
    assert exit_code(decisions(A=(1000, 2000), B=(1010, 2000))) == 0
    assert exit_code(decisions(A=(600, 2000), B=(1010, 2000))) == 1


def test_new_decisions_need_no_outcomes():
    set_up(f"{SAMPLES / 'lending.csv'} --facet sex")
    pd.read_csv(SAMPLES / "lending.csv").drop(columns="repaid").to_csv("new.csv", index=False)
    assert exit_code("new.csv") == 0


def test_a_metric_that_is_undefined_for_one_group():
    today = {"A": (400, 100, 100, 400), "B": (300, 200, 100, 400), "C": (0, 0, 20, 30)}
    printed = set_up(f"{matrices(**today)} --facet group --fail-if 'abs(recall_gap)>0.1'")
    assert "cannot be worked out from the rows. No rule can tell" in printed and printed.count("No rule can") == 1
    assert (exit_code("data.csv"), exit_code(matrices("later.csv", **today | {"B": (200, 300, 200, 300)}))) == (0, 1)


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--facet sex+race --score score --threshold 0.5 --label repaid --metrics DI",
        "--facet race --by applied:quarter --prediction approved_v2 --versus approved",
        "--facet race --fail-if 'equalized_odds>0.1' --fail-if 'GE>0.1' --fail-if 'worse(di)>0.1' -o gate.html",
        "--facet race --facet sex --by region",
        "--facet race --score score --fail-if 'auc<0.9' --fail-if 'abs(CI)>0.1' --fail-if 'accuracy<0.9'",
        "--facet race --weight income --where 'age>=25' --search region,purpose --baseline gate/first.json",
    ],
)
def test_with_the_options_of_report(options):
    set_up(f"{SAMPLES / 'lending.csv'} {options}")
    assert exit_code(SAMPLES / "lending.csv") == 0


def test_waivers_are_dated_and_the_printed_regression_is_caught():
    setup = biascheck.init(decisions(**EVEN, C=(300, 1000)), "group")
    assert [(entry.waiver.group, entry.is_breach) for entry in setup.accepted] == [("C", True)]
    assert (config()["waive"][0]["expires"] - date.today()).days == 180
    rate = next(entry.caught_at for entry in setup.sensitivities if entry.group == "C")
    assert exit_code(decisions(**EVEN, C=(round(rate * 1000), 1000))) == 1
    assert exit_code(decisions(**EVEN, C=(round((rate + 0.3) * 500), 1000))) == 0


def test_the_baseline_holds_only_what_the_rules_need():
    Path("more.csv").write_text("prediction\n" + "1\n0\n0\n" * 100)
    data = save("sex,label", {("F", 1): 100, ("F", 0): 50, ("M", 0): 150})
    set_up(f"{Path(data).absolute()} --facet sex --join {Path('more.csv').absolute()} --about Owner=Team --no-label")
    assert str(Path.cwd()) not in BASELINE.read_text() + Path("biascheck.toml").read_text()
    baseline = json.loads(BASELINE.read_text())
    jsonschema.validate(baseline, json.loads((ROOT / "biascheck/report.schema.json").read_text()))
    group = baseline["facets"][0]["groups"][0]
    assert (list(group["metrics"]), group["counts"], baseline["about"]) == (["impact_ratio"], None, {})
    assert exit_code(data) == 0


def test_the_printed_way_to_accept_a_new_baseline_works():
    printed = set_up(f"{decisions(**EVEN, C=(300, 1000))} --facet group")
    before = Path("biascheck.toml").read_text()
    assert exit_code(decisions(**EVEN, C=(150, 1000))) == 1
    renewal = printed.split("and run: biascheck ")[1]
    assert "delete" in refusal(renewal)
    BASELINE.unlink()
    assert command(renewal).code == 0
    assert exit_code("data.csv") == 0 and Path("biascheck.toml").read_text() == before


def test_a_new_baseline_does_not_accept_a_new_breach():
    set_up(f"{decisions(**EVEN)} --facet group")
    BASELINE.unlink()
    assert "still does not pass" in set_up(f"{decisions(A=(2000, 4000), B=(500, 2000))} --baseline-only")


@pytest.mark.parametrize("name", ["biascheck.toml", str(BASELINE), ".github/workflows/biascheck.yml", "pyproject.toml"])
def test_it_replaces_and_hides_no_file(name):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text("[tool.biascheck]\n")
    line, before = f"init {decisions(**EVEN)} --facet group --ci github", files()
    assert Path(name).name in refusal(line)
    assert files() == before and Path(name).read_text() == "[tool.biascheck]\n"


def test_it_writes_all_or_nothing():
    Path(".github").write_text("a file, where a folder is needed")
    line, before = f"init {decisions(**EVEN)} --facet group --ci github --baseline gate/first.json", files()
    assert "Nothing was written" in refusal(line) and files() == before


@pytest.mark.parametrize(
    ("header", "rows", "options", "words"),
    [
        ("sex,has_car", [("F", 1), ("M", 0)], "", "--label has_car"),
        ("colour,prediction", [("red", 1), ("blue", 0)], "", "--facet colour"),
        ("sex,prediction", [("F", 0), ("M", 0)], "", "too little to check"),
        ("sex,prediction", [("F", 1), ("M", 0)], "--strict", "--strict"),
        ("sex,town", [("F", "a"), ("M", "b"), ("M", "c")], "", "--prediction"),
    ],
)
def test_it_refuses_a_gate_that_would_check_nothing(header, rows, options, words):
    assert words in refusal(f"init {save(header, dict.fromkeys(rows, 50))} {options}")
    assert files() == ["data.csv"]


def test_names_stay_text_in_the_config():
    name = 'x"\\ \x7f\x1b[31m é\n[[waive]]'
    biascheck.init(pd.DataFrame({"g": ["A"] * 200 + [name] * 200, "prediction": [1, 0] * 100 + [0] * 200}), "g")
    (waiver,) = config()["waive"]
    assert waiver["group"] == " ".join(name.split())


def test_it_asks_when_it_can():
    path = save(
        "town,verdict,x", {("a", "red", 1): 60, ("a", "blue", 0): 40, ("b", "red", 0): 50, ("b", "blue", 1): 50}
    )
    answers = iter(["town", "verdict", "red", "perhaps", "yes"])
    run_init(path, {}, config=None, ask=lambda _question, _proposed: next(answers))
    assert {
        "facet": ["town"],
        "prediction": "verdict",
        "positive": ["red"],
        "adverse": True,
    }.items() <= config().items()


def test_a_stream_that_can_be_read_once():
    table = pa.table({"sex": ["F", "M"] * 200, "decision": [1, 1, 0, 0] * 100, "repaid": [1, 0] * 200})
    assert biascheck.init(table.to_reader(), "sex").report.inputs.prediction.column == "decision"
    assert "--prediction decision" in biascheck.audit(table.to_reader(), "sex").summary.next_options
    with pytest.raises(biascheck.InputError, match="--facet"):
        biascheck.audit(table.to_reader())


def test_a_pipe_is_read_once(monkeypatch):
    with Path(decisions(**EVEN)).open() as piped:
        monkeypatch.setattr(sys, "stdin", piped)
        set_up("- --facet group")
    assert exit_code("data.csv") == 0


@pytest.mark.parametrize(
    ("service", "path"), [("github", ".github/workflows/biascheck.yml"), ("gitlab", ".gitlab-ci.yml")]
)
def test_the_jobs_command_runs_from_the_repositorys_root(service, path, monkeypatch):
    Path(".git").mkdir()
    decisions("models/my: data.csv", **EVEN)
    monkeypatch.chdir("models")
    set_up(f"'my: data.csv' --facet group --ci {service}")
    monkeypatch.chdir("..")
    line = next(line for line in Path(path).read_text().splitlines() if '"biascheck report' in line)
    words = shlex.split(json.loads(line[line.index('"') :]))
    assert document(shlex.join(words[2:]))["gate"]["verdict"] == "pass" and Path("bias.html").exists()


def test_an_existing_gitlab_pipeline_gets_a_file_to_include():
    Path(".gitlab-ci.yml").write_text("mine")
    assert "local: .gitlab/biascheck.yml" in set_up(f"{decisions(**EVEN)} --facet group --ci gitlab")
    assert Path(".gitlab-ci.yml").read_text() == "mine" and Path(".gitlab/biascheck.yml").exists()


def test_the_simulation_runs():
    ((_, no_gaps, gaps, _, fall, _),) = gates_from_init(trials=4, group_counts=[2]).rows
    assert min(no_gaps.value, gaps.value, fall.value) >= 0.75


def test_a_waiver_for_one_class_is_written_with_its_class():
    right = {(sex, kind, kind): 400 for sex in "FM" for kind in ("low", "middle", "high")}
    save("sex,label,prediction", right | {("F", "low", "middle"): 600}, "today.csv")
    set_up('today.csv --facet sex --fail-if "recall_ratio<0.8"')
    (waiver,) = tomllib.loads(Path("biascheck.toml").read_text())["waive"]
    assert (waiver["group"], waiver["class"]) == ("F", "low")
    assert exit_code("today.csv") == 0


RACES = ["Black, not Hispanic", "Asian", "White", "Other", "Two: or more"]
PEOPLE = pd.DataFrame({"number": range(600), "the race": RACES * 120, "prediction": [0, 1] * 300})


@pytest.mark.parametrize(
    "options",
    [
        {"pool": [{"the race": RACES[:2]}, "the race=White,Other"]},
        {"rename": {"the race": {"Asian": "Asian, all", RACES[0]: "Black"}}},
        {"rename": {"the race": {"Two: or more": "Several"}}},
    ],
)
def test_the_config_keeps_values_that_hold_a_separator(options):
    setup = biascheck.init(PEOPLE, "the race", **options)
    later = biascheck.audit(PEOPLE, config="biascheck.toml")
    assert later.facets[0].names == setup.report.facets[0].names
    assert later.exit_code == 0


@pytest.mark.parametrize("options", [{"join": "old.csv", "prediction": "old"}, {"versus": "old.csv:old"}])
def test_the_key_matches_another_file_to_a_stream(options):
    PEOPLE[["number"]].assign(old=PEOPLE.prediction).iloc[::-1].to_csv("old.csv", index=False)
    setup = biascheck.init(pa.table(PEOPLE).to_reader(), "the race", key="number", **options)
    assert (setup.report.rows, setup.report.exit_code) == (600, 0)
    assert biascheck.audit(PEOPLE, config="biascheck.toml").exit_code == 0
