import re

import pytest

from biascheck import GateError, InputError, audit
from tests.support import decisions, document, matrices, refusal, save

CLEAR = {"F": (300, 1000), "M": (500, 1000)}
NOISY = {"F": (3, 10), "M": (5, 10)}


def gate(path, *rules, **options):
    return audit(path, "group", fail_if=rules, **options).gate


def verdicts(found):
    return {check.group: check.verdict for check in found.checks}


@pytest.mark.parametrize(
    ("groups", "options", "verdict", "code"),
    [
        (CLEAR, {}, "fail", 1),
        (CLEAR, {"allow_inconclusive": True}, "fail", 1),
        (NOISY, {}, "inconclusive", 3),
        (NOISY, {"allow_inconclusive": True}, "inconclusive", 0),
        ({"F": (600, 1000), "M": (750, 1000)}, {}, "pass", 0),
        ({"F": (0, 50), "M": (0, 50)}, {"allow_inconclusive": True}, "inconclusive", 3),
        ({"F": (20, 50)}, {}, "inconclusive", 3),
        ({"F": (0, 5), "M": (50, 100), "X": (50, 100)}, {"min_group_size": 30}, "skipped", 0),
        (NOISY, {"min_group_size": 30, "allow_inconclusive": True}, "skipped", 3),
        ({"F": (5, 10), "M": (5, 10)}, {"strict": True, "allow_inconclusive": True}, "inconclusive", 3),
        ({"F": (500, 1000), "M": (500, 1000)}, {"strict": True}, "pass", 0),
    ],
)
@pytest.mark.parametrize("rule", ["DI<0.8", "impact_ratio<0.8"])
def test_verdict_and_exit_code(rule, groups, options, verdict, code):
    found = gate(decisions(**groups), rule, **options)
    assert (verdicts(found)["F"], found.exit_code) == (verdict, code)


def test_four_fifths_is_past_only_an_inclusive_limit():
    path = decisions(F=(600, 1000), M=(750, 1000))
    assert [verdicts(gate(path, rule))["F"] for rule in ("DI<0.8", "DI<=0.8", "di < 80%")] == ["pass", "fail", "pass"]


def test_shown_value_never_seems_to_contradict_the_verdict():
    path = save("group,prediction,n", {("F", 1, 79996): 1, ("F", 0, 120004): 1, ("M", 1, 10**5): 1, ("M", 0, 10**5): 1})
    (check,) = gate(path, "DI<0.8", count="n").needing_attention()
    assert "DI is 0.79996 " in check.message and "less often" in check.message


def test_the_rows_it_asks_for_would_decide():
    (check,) = gate(decisions(F=(12, 40), M=(20, 40)), "DI<0.8").needing_attention()
    times = -(-check.rows_to_decide // 40)
    assert gate(decisions(F=(12 * times, 40 * times), M=(20 * times, 40 * times)), "DI<0.8").verdict == "fail"
    assert gate(decisions(F=(12, 40), M=(20, 40)), "DI<0.8").verdict == "inconclusive" and times <= 3


def test_one_unlucky_group_fails_alone_but_not_among_many():
    assert gate(decisions(F=(38, 100), M=(2000, 4000)), "DI<0.8").verdict == "fail"
    many = {f"g{at}": (50, 100) for at in range(40)}
    assert verdicts(gate(decisions(F=(38, 100), **many), "DI<0.8"))["F"] == "inconclusive"


def test_impact_ratio_sees_a_gap_that_groups_share():
    path = decisions(A=(600, 1000), B=(1600, 4000), C=(1600, 4000))
    assert (gate(path, "DI<0.8").verdict, gate(path, "impact_ratio<0.8").verdict) == ("pass", "fail")


def test_a_tiny_highest_group_neither_disarms_nor_trips_the_gate():
    found = verdicts(gate(decisions(**CLEAR, X=(2, 2)), "impact_ratio<0.8"))
    assert found == {"F": "fail", "M": "inconclusive", "X": "pass"}


def test_a_rate_is_tested_against_its_limit():
    path = matrices(few=(6, 4, 5, 5), many=(600, 400, 5, 5), good=(8, 2, 5, 5))
    assert verdicts(gate(path, "recall<0.7")) == {"few": "inconclusive", "many": "fail", "good": "pass"}


def test_a_rule_that_forbids_parity_is_tested_against_its_limit():
    assert verdicts(gate(decisions(F=(500, 1000), M=(500, 1000)), "DI<1.5"))["F"] == "fail"


def test_class_imbalance_and_entropy_fail_on_their_value():
    found = gate(matrices(F=(1, 1, 0, 0), M=(2, 0, 1, 1)), "CI>0.2", "GE>0.01")
    assert verdicts(found) == {"F": "fail", "M": "pass", None: "fail"}


def test_infinite_values_are_compared():
    assert verdicts(gate(decisions(F=(50, 100), M=(0, 100)), "DI>1.25"))["F"] == "fail"
    assert verdicts(gate(matrices(F=(9, 40, 0, 9), M=(9, 9, 40, 9)), "abs(TE)>1")) == {"F": "fail", "M": "fail"}


def test_the_reference_itself_is_skipped():
    found = gate(decisions(F=(50, 100), M=(50, 100)), "DI<0.8", reference="group=M")
    assert (verdicts(found), found.exit_code) == ({"F": "pass", "M": "skipped"}, 0)


def test_rules_apply_to_each_segment():
    rows = {("a", "F", 1): 30, ("a", "F", 0): 70, ("b", "F", 1): 70, ("b", "F", 0): 30}
    path = save("shop,group,prediction", rows | {(shop, "M", yes): 50 for shop in "ab" for yes in (0, 1)})
    failed = [check.subject for check in gate(path, "DI<0.8", by="shop").checks if check.verdict == "fail"]
    assert failed == ["group = F in a", "group = M in b"]


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("DX<0.8", "no metric 'DX'"),
        ("DI 0.8", "expected a rule"),
        ("__import__('os').getcwd()>1", "expected a rule"),
        ("DI<nan", "expected a number"),
        ("RD>0.1", "needs a label"),
        ("abs(DPPL)>10", "0 to 1"),
        ("impact_ratio>1", "decides nothing"),
        ("abs(DI)>0.2", "parity is 1"),
        ("worse(DI)>0.1", "--baseline"),
    ],
)
def test_a_rule_that_cannot_work_is_refused(rule, words):
    assert words in refusal(f'report {decisions(**CLEAR)} --facet group --fail-if "{rule}"')


def test_adverse_outcome_needs_the_rule_that_catches_the_harmed():
    line = f"{decisions(**CLEAR)} --facet group --adverse --fail-if 'DI<0.8'"
    assert "DI>1.25" in refusal(f"report {line}")
    assert document(f"{line} --fail-if 'DI>1.25'", 1)["gate"]["verdict"] == "fail"
    assert verdicts(gate("data.csv", "impact_ratio<0.8", adverse=True)) == {"F": "pass", "M": "fail"}


def test_a_rule_can_be_limited_to_a_group():
    path = decisions(**CLEAR)
    assert verdicts(gate(path, {"rule": "DI<0.8", "facet": "Group", "group": "m"})) == {"M": "pass"}
    assert gate(path, {"rule": "DI<0.8", "group": "absent"}).exit_code == 3
    with pytest.raises(InputError, match="Did you mean 'group'"):
        gate(path, {"rule": "DI<0.8", "facet": "grup"})


@pytest.mark.parametrize(
    ("waiver", "verdict", "note"),
    [
        ({"group": "F", "expires": "2999-01-01"}, "waived", None),
        ({"rule": "di < 0.80", "expires": "2999-01-01"}, "waived", None),
        ({"group": "F", "expires": "2020-01-01"}, "fail", "expired on 2020-01-01"),
        ({"rule": "DI<0.7", "expires": "2999-01-01"}, "fail", "matches no breach"),
    ],
)
def test_waivers(waiver, verdict, note):
    report = audit(decisions(**CLEAR), "group", fail_if="DI<0.8", waive={"reason": "retraining", **waiver})
    assert (verdicts(report.gate)["F"], report.exit_code) == (verdict, int(verdict == "fail"))
    assert note is None or note in " ".join(report.notes)


def test_one_call_asserts_the_gate():
    audit(decisions(F=(50, 100), M=(50, 100)), "group", fail_if="DI<0.8").assert_gate()
    with pytest.raises(GateError, match=re.escape("DI<0.8, group = F: DI is 0.600")):
        audit(decisions(**CLEAR), "group", fail_if="DI<0.8").assert_gate()
    with pytest.raises(InputError, match="no gate"):
        audit("data.csv", "group").assert_gate()
