"""Builds small inputs from counts, and runs the command in this process."""

import csv
import io
import json
import shlex
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

from biascheck.cli import main

ROOT = Path(__file__).resolve().parents[1]
SAMPLES = ROOT / "sample_data"


class Run(NamedTuple):
    code: int
    out: str
    err: str


def command(line):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        code = main(shlex.split(line))
    return Run(code, out.getvalue(), err.getvalue())


def document(line, code=0):
    """The JSON of `biascheck report LINE`."""
    run = command(f"report {line} --format json")
    assert run.code == code, run.err
    return json.loads(run.out)


def refusal(line):
    """The message of a command that must exit 2 and print no result."""
    run = command(line)
    assert (run.code, run.out) == (2, ""), run.err
    return run.err


def save(header, counted, path="data.csv"):
    """`counted` maps a row's cells to how often the row occurs."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        rows = [cells for cells, times in counted.items() for _ in range(times)]
        csv.writer(file, lineterminator="\n").writerows([header.split(","), *rows])
    return path


def matrices(path="data.csv", /, **groups):
    """A file of `group,label,prediction`, from each group's (TP, FN, FP, TN)."""
    cells = ((1, 1), (1, 0), (0, 1), (0, 0))
    counted = {(name, *cell): four[at] for name, four in groups.items() for at, cell in enumerate(cells)}
    return save("group,label,prediction", counted, path)


def decisions(path="data.csv", /, **groups):
    """A file of `group,prediction`, from each group's (selected, rows)."""
    counted = {(name, yes): k if yes else rows - k for name, (k, rows) in groups.items() for yes in (1, 0)}
    return save("group,prediction", counted, path)


def findings(report, group, facet=0):
    return report.facets[facet].group(group).metrics
