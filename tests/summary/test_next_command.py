from pathlib import Path

import pytest

from biascheck import audit
from tests.support import command, save

CONFIG = """facet = ["group"]
title = "A long title"
fail-if = ["DI<0.01"]
confidence = 0.9
"""


def with_a_gap(other_columns):
    counted = {("A", 1): 80, ("A", 0): 20, ("B", 1): 20, ("B", 0): 80}
    rows = {(*row, *[kind] * len(other_columns)): people for row, people in counted.items() for kind in "xy"}
    return save(",".join(["group", "prediction", *other_columns]), rows)


def printed_command(report):
    return report.to_markdown().split("```")[1].strip()


def test_the_command_names_the_config_file_and_only_what_was_typed():
    Path("rules.toml").write_text(CONFIG)
    report = audit(with_a_gap(["job level"]), config="rules.toml", fail_if="DI>99", confidence=0.95, no_id=True)
    line = printed_command(report)
    assert line.startswith("biascheck report data.csv --config rules.toml ") and line.endswith('--control "job level"')
    assert "DI>99" in line and not any(word in line for word in ("title", "DI<0.01", "--facet"))
    assert "--title" in report.command
    again = command(f"{line.removeprefix('biascheck ')} --format json").out
    assert '"A long title"' in again and "adjusted_gap" in again and "90% interval" not in again


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        (["name", "approved_v2", "risk_level", "race_category", "job_id", "department"], "--control department"),
        (["name", "approved_v2"], "--control COLUMN"),
    ],
)
def test_a_suggested_control_is_no_outcome_and_no_trait(columns, options):
    assert audit(with_a_gap(columns), "group").summary.next_options == options


@pytest.mark.parametrize(("scale", "options"), [(0.1, "--threshold 0.5"), (100, '--threshold ">median"')])
def test_a_suggested_threshold_runs(scale, options):
    path = save("group,score", {(group, step * scale): 90 for group in "AB" for step in range(1, 10)})
    assert audit(path, "group", score="score").summary.next_options == options
    assert command(f"report {path} --facet group --score score {options}").code == 0
