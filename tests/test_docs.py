"""The manual's examples run, and its generated pages and samples are current."""

import doctest
import json
import re
import runpy
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import biascheck.api
import biascheck.comparing
from biascheck.settings import parse_layer
from tests.support import ROOT, SAMPLES, command

ARCHITECTURE = ROOT / "docs/architecture.md"
PAGES = [*ROOT.glob("*.md"), SAMPLES / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language) and page != ARCHITECTURE]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture
def samples():
    shutil.copytree(SAMPLES, "sample_data")


@pages_with("sh")
def test_commands_exit_as_the_page_says(page, samples):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    for line in (line for line in lines if line.startswith("biascheck ")):
        arguments, _, comment = line.removeprefix("biascheck ").partition("  # ")
        run = command(arguments)
        assert run.code == int(comment.split()[1] if comment.startswith("exits") else 0), f"{line}\n{run.err}"


@pages_with("console")
def test_transcripts_show_real_output(page, samples, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    for transcript in blocks(page, "console"):
        line, _, shown = transcript.replace("\\\n", " ").partition("\n")
        run = command(line.removeprefix("$ biascheck "))
        pattern = "".join("(?:.*\n)*" if text == "..." else f"{re.escape(text)}\n" for text in shown.splitlines())
        assert re.fullmatch(pattern, run.out or run.err), f"{line}\n{run.out or run.err}"


@pages_with("python")
def test_python_examples_run(page, samples):
    for code in blocks(page, "python"):
        names = {"__name__": "__main__"}
        exec(code, names)
        assert "biascheck" in names
        for name in [name for name in names if name.startswith("test_")]:
            names[name]()


@pytest.mark.parametrize("module", [biascheck.api, biascheck.comparing], ids=lambda module: module.__name__)
def test_docstring_examples_are_true(module, samples):
    outcome = doctest.testmod(module)
    assert outcome.attempted and not outcome.failed


def test_the_worked_example_adds_a_metric_in_two_files():
    package = Path(shutil.copytree(ROOT / "biascheck", "biascheck"))
    statistic, metric = blocks(ARCHITECTURE, "python")
    (package / "tallies/zero_scores.py").write_text(statistic, "utf-8")
    with (package / "metrics/scores.py").open("a", encoding="utf-8") as family:
        family.write(f"{metric}METRICS += (ZERO_RATE.level, ZERO_RATE.gap)\n")
    Path("scores.csv").write_text("g,score\n" + "a,0\na,1\na,\nb,0\nb,2\nb,3\nb,4\n" * 50)
    line = "-m biascheck report scores.csv --facet g --score score --metrics zero_rate_gap --format json"
    report = json.loads(subprocess.run([sys.executable, *line.split()], capture_output=True, check=True).stdout)
    gaps = {group["name"]: group["metrics"]["zero_rate_gap"]["value"] for group in report["facets"][0]["groups"]}
    assert gaps == {"a": 0.25, "b": -0.25}


@pages_with("toml")
def test_config_examples_are_valid(page):
    assert all(parse_layer(tomllib.loads(text)) for text in blocks(page, "toml"))


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([^):#]+)[#)]", page.read_text("utf-8"))]
    assert links and [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_generated_pages_are_current():
    pages = runpy.run_path(str(ROOT / "docs/reference.py"))["pages"]()
    assert [path.name for path, text in pages.items() if path.read_text("utf-8") != text] == [], "run `make docs`"


def test_samples_are_what_their_script_makes():
    runpy.run_path(str(SAMPLES / "make_samples.py"))["write_samples"](Path())
    made = {path.name: path.read_text() for path in Path().glob("*.csv")}
    assert [path.name for path in SAMPLES.glob("*.csv") if path.read_text() != made[path.name]] == []
