"""Figures that others have published."""

import pytest

from biascheck import audit
from tests.support import findings, matrices, save

# Graduate admissions at Berkeley in 1973, in the six largest departments (Bickel, Hammel and O'Connell, 1975):
# women admitted and applying, then men.
BERKELEY = {
    "A": (89, 108, 512, 825),
    "B": (17, 25, 353, 560),
    "C": (202, 593, 120, 325),
    "D": (131, 375, 138, 417),
    "E": (94, 393, 53, 191),
    "F": (24, 341, 22, 373),
}


def test_the_college_example_of_googles_vertex_ai_guide():
    report = audit(matrices(California=(50, 10, 20, 120), Florida=(20, 0, 30, 50)), "group", metrics="vertex")
    assert {id.removeprefix("vertex."): own.value for id, own in findings(report, "Florida").items()} == pytest.approx(
        {
            "population_size_difference": 1 / 3,
            "DPPTL": 0.1,
            "accuracy_difference": 0.15,
            "DPPPL": -0.15,
            "recall_difference": -0.17,
            "specificity_difference": 0.23,
            "error_type_ratio_difference": 0.5,
        },
        abs=0.005,
    )


def test_berkeleys_gap_turns_round_within_departments():
    counted = {
        (department, sex, label): admitted if label else applied - admitted
        for department, table in BERKELEY.items()
        for sex, (admitted, applied) in (("women", table[:2]), ("men", table[2:]))
        for label in (0, 1)
    }
    report = audit(save("department,sex,label", counted), "sex", strata="department")
    women = report.facets[0].group("women")
    overall, within, odds = (women.metrics[id] for id in ("DPL", "CDDL", "mh_odds_ratio"))
    assert (overall.value, within.value, 1 / odds.value) == pytest.approx((0.1416, -0.0193, 0.9047), abs=5e-5)
    assert [(own.favours, own.significant) for own in (overall, within, odds)] == [
        ("reference", True),
        ("group", False),
        ("group", False),
    ]
    assert women.strata[0] == ("A", 108, 89 / 108, 825, 512 / 825)
    assert "Simpson" in report.notes[0]
