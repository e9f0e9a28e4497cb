"""Runs small Clarify jobs through the command line."""

import json
from pathlib import Path

from tests.support import command, refusal, save

PRE, POST = "pre_training_bias", "post_training_bias"
# Base rates of 20%, 40% and 60%; selection rates of 10%, 50% and 80%.
THREE_GROUPS = {
    ("a", 1, 1): 5, ("a", 1, 0): 5, ("a", 0, 0): 40,
    ("b", 1, 1): 20, ("b", 0, 1): 5, ("b", 0, 0): 25,
    ("c", 1, 1): 60, ("c", 0, 1): 20, ("c", 0, 0): 20,
}  # fmt: skip


def three_groups(path="data.csv"):
    return save("g,y,p", THREE_GROUPS, path)


def write_rows(path, rows):
    Path(path).write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return path


def expanded(counted):
    return [list(cells) for cells, times in counted.items() for _ in range(times)]


def facet(column, *values):
    return {"name_or_index": column, "value_or_threshold": list(values)}


def post(*ids):
    return {POST: {"methods": list(ids)}}


def line(arguments, **fields):
    """By default, DPL of the group `a` in the columns of `three_groups`."""
    config = {
        "label": "y",
        "label_values_or_threshold": [1],
        "facet": [facet("g", "a")],
        "methods": {PRE: {"methods": ["DPL"]}},
    }
    Path("config.json").write_text(json.dumps(config | fields))
    return f"clarify {arguments} --config config.json --out out"


class Outcome:
    def __init__(self, arguments, code=0, **fields):
        run = command(line(arguments, **fields))
        assert run.code == code, run.err + run.out
        self.said = " ".join(run.out.split())
        self.analysis = json.loads(Path("out/analysis.json").read_text())

    def metrics(self, id):
        """The metric's entries, by facet and group."""
        return {
            (column, entry["value_or_threshold"]): metric
            for stage in (PRE, POST)
            for column, entries in self.analysis.get(f"{stage}_metrics", {"facets": {}})["facets"].items()
            for entry in entries
            for metric in entry["metrics"]
            if metric["name"] == id
        }

    def values(self, id):
        return {group: metric["value"] for (_, group), metric in self.metrics(id).items()}

    def value(self, id):
        (metric,) = self.metrics(id).values()
        return metric["value"]


def refused(arguments, **fields):
    message = refusal(line(arguments, **fields))
    assert not Path("out/analysis.json").exists()
    return message
