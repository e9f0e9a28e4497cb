"""Rows of one person are one witness, so repeating them makes no gain clearer."""

import numpy as np
import pandas as pd
import pytest

import biascheck

PEOPLE, TIMES = 600, 10


def people_with(task):
    rng = np.random.default_rng(3)
    group, noise = rng.choice(["A", "B"], PEOPLE), rng.normal(size=(3, PEOPLE))
    scores = {"label": noise[0], "old": noise[0] + noise[1] - 0.5 * (group == "B")}
    scores["new"] = noise[0] + 0.8 * noise[1] + 0.4 * noise[2] - 0.4 * (group == "B")
    outcomes = {name: values + 20 if task == "numeric" else values > 0 for name, values in scores.items()}
    return pd.DataFrame({"person_id": range(PEOPLE), "group": group, **outcomes})


@pytest.mark.parametrize("task", ["binary", "numeric"])
def test_repeating_everyone_changes_no_test(task):
    people, options = people_with(task), {"models": ["old", "new"], "tolerance": 0.2}
    repeated = pd.concat([people] * TIMES)
    once, often = (biascheck.compare(data, "group", **options).candidates[1] for data in (people, repeated))
    assert often.gain.p_value == pytest.approx(once.gain.p_value, rel=0.1)
    for level, change in once.changes.items():
        assert often.changes[level].interval == pytest.approx(change.interval, abs=0.003)
    assert (
        biascheck.compare(repeated, "group", no_id=True, **options).candidates[1].gain.p_value < once.gain.p_value / 5
    )


def test_many_rows_of_two_people_are_a_small_group():
    people = people_with("binary")
    pair = pd.DataFrame({"person_id": [-2, -3] * 50, "group": "C", "label": True, "old": False, "new": True})
    comparison = biascheck.compare(pd.concat([people, pair]), "group", models=["old", "new"], id="person_id")
    assert comparison.in_use.worst.group == "B"
    swapped = biascheck.compare(pd.concat([people, pair]), "group", models=["new", "old"], id="person_id")
    assert "C" not in [harm.group for harm in swapped.candidates[1].worse_off]
