"""A row of weight 0 is in no rate, so it is looked into as one with no weight is."""

import pytest

from biascheck import audit
from tests.gate.test_blind_spots import RULE, attention, baseline
from tests.support import save


def survey(women_at_zero, men_at_zero=0):
    rows = {(group, yes, 2): 600 if yes else 400 for group in "FM" for yes in (0, 1)}
    return save("group,prediction,w", rows | {("F", 0, 0): women_at_zero, ("M", 0, 0): men_at_zero})


def test_rejections_of_weight_0():
    report = audit(survey(1000), "group", weight="w", fail_if=RULE)
    (check,) = report.gate.needing_attention()
    assert (report.exit_code, check.group, check.value) == (3, "F", pytest.approx(0.5))
    assert "50.0% of the rows where group is F lack a prediction or a weight above 0" in report.summary.conclusion
    assert report.facets[0].group("F").rows == 2000


@pytest.mark.parametrize(("women", "men"), [(1000, 1000), (20, 0)])
def test_weights_of_0_that_hide_nothing(women, men):
    assert attention(survey(women, men), weight="w") == (0, [])


def test_those_who_were_left_out_on_purpose():
    assert attention(survey(1000), weight="w", where="w>0") == (0, [])


def test_against_a_baseline_only_the_rise_counts():
    stored = baseline(survey(500), weight="w")
    assert attention(survey(500), "worse(DI)>0.05", weight="w", baseline=stored)[0] == 0
    assert attention(survey(2000), "worse(DI)>0.05", weight="w", baseline=stored)[0] == 3


def test_a_whole_group_of_weight_0():
    rows = {(group, yes, int(group != "X")): 100 for group in "FMX" for yes in (0, 1)}
    report = audit(save("group,prediction,w", rows), "group", weight="w", fail_if=RULE, allow_inconclusive=True)
    assert report.exit_code == 3 and "100.0% of the rows where group is X lack" in report.summary.conclusion


def test_low_pay_of_weight_0():
    rows = {(group, pay, 1): 5 for group in "FM" for pay in range(100, 140)} | {("F", 50, 0): 200}
    rule = "mean_label_ratio<0.95"
    assert attention(save("group,label,w", rows), rule, weight="w") == (3, [(rule, "F", "inconclusive")])
