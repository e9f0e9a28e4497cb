import pytest

from biascheck import audit
from tests.metrics.rows import close
from tests.support import decisions, findings


def test_of_two_groups_it_is_the_plain_ratio():
    found = findings(audit(decisions(a=(12, 40), b=(48, 80)), "group"), "a")
    assert found["impact_ratio"].interval == close(found["DI"].interval)
    assert found["impact_ratio"].p_value == close(found["DI"].p_value)


def test_a_lucky_tiny_group_does_not_make_the_others_seem_surely_behind():
    found = findings(audit(decisions(a=(4, 20), b=(900, 3000), lucky=(3, 5)), "group"), "a")["impact_ratio"]
    assert (found.value, found.interval[1], found.significant) == (close(1 / 3), 1, False)


def test_a_lucky_tiny_group_does_not_hide_a_clear_gap():
    found = findings(audit(decisions(a=(300, 1000), b=(500, 1000), lucky=(2, 2)), "group"), "a")["impact_ratio"]
    assert found.interval[0] < 0.3 < 0.6 < found.interval[1] < 0.7 and found.significant


def test_many_small_groups_together_are_evidence():
    others = {f"g{at}": (3, 10) for at in range(200)}
    report = audit(decisions(a=(60, 400), **others), "group", fail_if="impact_ratio<0.8", metrics="impact_ratio")
    (check,) = report.gate.needing_attention()
    assert (check.group, check.verdict) == ("a", "fail") and check.interval[1] < 0.8


@pytest.mark.parametrize("id", ["impact_ratio", "shortfall"])
def test_a_clear_lead_is_neither_chance_nor_a_finding_against_the_leader(id):
    found = findings(audit(decisions(a=(900, 1000), b=(100, 1000)), "group", metrics=id), "a")[id]
    assert "90.0%" in found.reading and "chance" not in found.reading and not found.significant


def test_the_leader_is_not_said_to_lead_a_group_that_was_left_out():
    report = audit(decisions(a=(60, 100), b=(50, 100), tiny=(3, 3)), "group", min_group_size=30)
    assert findings(report, "a")["impact_ratio"].reading.startswith("No group that meets --min-group-size gets")
