"""A rule that only a favoured group can breach must not pass over a harmed one."""

import pytest

from biascheck import audit
from tests.gate.test_blind_spots import EVEN, attention
from tests.support import decisions, matrices, save

AGAINST_MEN = {"reference": "group=M"}


def test_errors_three_times_as_large():
    rows = {(group, label, label + error): 5 for group, error in (("F", 3), ("M", 1)) for label in range(100, 140)}
    gate = audit(save("group,label,prediction", rows), "group", fail_if="mae_ratio<0.8", **AGAINST_MEN).gate
    (check,) = gate.needing_attention()
    assert (gate.exit_code, check.rule, check.added_for, check.value) == (3, "mae_ratio>1.25", "mae_ratio<0.8", 3)


@pytest.mark.parametrize(
    ("rule", "added"),
    [
        ("DI>1.25", "DI<0.8"),
        ("DI>0.8", "DI<0.8"),
        ("DPPL<-0.1", "DPPL>0.1"),
        ("abs(DPPL)<0.1", "abs(DPPL)>0.1"),
        ("recall_gap>0.1", "recall_gap<-0.1"),
        ("equalized_odds<0.1", "equalized_odds>0.1"),
    ],
)
def test_the_rule_is_turned_round(rule, added):
    path = matrices(F=(200, 300, 50, 450), M=(450, 50, 50, 450))
    assert attention(path, rule, **AGAINST_MEN) == (3, [(added, "F", "inconclusive")])


def test_the_side_of_harm_follows_adverse():
    path = decisions(F=(600, 1000), M=(300, 1000))
    assert attention(path, "DPPL>0.1", **AGAINST_MEN) == (0, [])
    assert attention(path, "DPPL>0.1", adverse=True, **AGAINST_MEN) == (3, [("DPPL<-0.1", "F", "inconclusive")])


def test_nothing_is_added_where_the_rules_see_the_gap():
    path = decisions(F=(300, 1000), M=(600, 1000))
    assert attention(path, "DI>1.25") == (1, [("DI>1.25", "M", "fail")])
    assert attention(path, ["DI>1.25", "DI<0.4"], **AGAINST_MEN) == (0, [])


def test_a_fair_model_passes():
    assert attention(decisions(**EVEN, X=(3, 10)), "DI>1.25", **AGAINST_MEN) == (0, [])


def test_one_harmed_group_among_several():
    assert attention(decisions(**EVEN, X=(30, 200)), "DI>1.25") == (3, [("DI<0.8", "X", "inconclusive")])
