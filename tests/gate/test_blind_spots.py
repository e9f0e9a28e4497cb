"""The checks that the gate adds, so that exit 0 means that the people in the file were looked at."""

import json
from datetime import date, timedelta
from pathlib import Path

import pytest

from biascheck import audit
from tests.support import decisions, matrices, refusal, save

RULE = "impact_ratio<0.8"
EVEN = {"F": (600, 1000), "M": (600, 1000)}
RELEASED = Path(__file__).with_name("adverse_v1.json")


def attention(path, rule=RULE, **options):
    """The exit code, and (rule, group, verdict) of each check that chance does not excuse."""
    gate = audit(path, "group", fail_if=rule, allow_inconclusive=True, **options).gate
    urgent = [check for check in gate.needing_attention() if not check.forgivable]
    return gate.exit_code, [(check.rule, check.group, check.verdict) for check in urgent]


def baseline(path, **options):
    audit(path, "group", output="old.json", **options)
    return "old.json"


def test_a_rare_harm_fails_on_its_own_ratio():
    report = audit(decisions(F=(400, 2000), M=(20, 2000)), "group", adverse=True, fail_if=RULE)
    (check,) = report.gate.needing_attention()
    assert (check.rule, check.group, check.verdict, check.added_for) == ("adverse_ratio<0.8", "F", "fail", RULE)
    assert check.value == pytest.approx(0.05)


@pytest.mark.parametrize("groups", [{"F": (8, 500), "M": (5, 500)}, {"F": (90, 900), "M": (90, 900), "X": (0, 3)}])
def test_an_added_check_that_could_be_chance_is_not_listed(groups):
    gate = audit(decisions(**groups), "group", adverse=True, fail_if=RULE).gate
    assert (gate.exit_code, {check.rule for check in gate.checks}) == (0, {RULE})


def test_the_reference_that_was_chosen_by_size_is_checked():
    path = decisions(F=(200, 2000), M=(600, 1000))
    assert attention(path, "DI<0.8", reference="largest") == (1, [("DI<0.8", "F", "fail")])
    assert attention(path, "DI<0.8", reference="group=F") == (0, [])


def test_a_tiny_highest_reference_does_not_make_every_gap_chance():
    path = decisions(F=(300, 1000), M=(600, 1000), X=(2, 2))
    assert attention(path, "DI<0.8", reference="highest") == (1, [("DI<0.8", "F", "fail")])


@pytest.mark.parametrize(("blank", "code"), [((50, 1000), 3), ((590, 1000), 0), ((1, 4), 0), ((1000, 1000), 0)])
@pytest.mark.parametrize("rule", [RULE, "DI<0.8", "selection_rate<0.4"])
def test_unknown_rows_are_one_more_group_but_never_the_highest(rule, blank, code):
    assert attention(decisions(**EVEN, **{"": blank}), rule) == (code, [(rule, "(unknown)", "inconclusive")][:code])


def test_a_rare_harm_among_unknown_rows():
    path = decisions(F=(10, 1000), M=(10, 1000), **{"": (150, 1000)})
    assert attention(path, adverse=True) == (3, [("adverse_ratio<0.8", "(unknown)", "inconclusive")])


def test_a_group_under_the_minimum_size_that_is_clearly_harmed():
    assert attention(decisions(**EVEN, X=(0, 25)), min_group_size=30) == (3, [(RULE, "X", "inconclusive")])
    assert attention(decisions(**EVEN, X=(2, 6)), min_group_size=30) == (0, [])


def test_harm_spread_over_many_small_groups():
    path = decisions(**EVEN, **{f"g{number}": (0, 3) for number in range(100)})
    assert attention(path, min_group_size=30) == (3, [(RULE, "(small groups)", "inconclusive")])


def lacking(column, women, men, cells=("1", "1", "1")):
    """Both groups are selected at 60%, and more of their rows lack one column."""
    blanked = tuple(
        "" if name == column else cell for name, cell in zip(("prediction", "old", "w"), cells, strict=True)
    )
    rows = {(group, yes, yes, 1): 60 if yes else 40 for group in "FM" for yes in (0, 1)}
    return save("group,prediction,old,w", rows | {("F", *blanked): women, ("M", *blanked): men})


@pytest.mark.parametrize(("women", "men", "code"), [(900, 0, 3), (5, 0, 0), (900, 900, 0), (5000, 4900, 0)])
@pytest.mark.parametrize(
    ("column", "rule", "options"),
    [("prediction", RULE, {}), ("w", RULE, {"weight": "w"}), ("prediction", "worse(DI)>0.05", {"versus": "old"})],
)
def test_an_excess_of_missing_rows_counts_against_its_group(column, rule, options, women, men, code):
    assert attention(lacking(column, women, men), rule, **options) == (code, [(rule, "F", "inconclusive")][:code])


def test_rejections_that_the_second_model_did_not_see():
    path = lacking("old", 900, 0, cells=("0", "0", "1"))
    assert attention(path, "worse(DI)>0.05", versus="old") == (3, [("worse(DI)>0.05", "F", "inconclusive")])


def test_a_group_that_has_no_weight_at_all():
    rows = {(group, yes, 1): 50 for group in "AB" for yes in (0, 1)} | {("F", 0, ""): 200}
    assert attention(save("group,prediction,w", rows), weight="w") == (3, [(RULE, "F", "inconclusive")])


def test_missing_predictions_count_against_an_error_rate_too():
    rows = {(group, label, label): 100 for group in "FM" for label in (0, 1)} | {("F", 0, ""): 500}
    assert attention(save("group,label,prediction", rows), "fpr_gap>0.1")[0] == 3


def test_labels_that_only_the_approved_have_are_no_missing_decisions():
    rows = {(group, label, 1): 100 for group in "FM" for label in (0, 1)} | {("F", "", 0): 500, ("M", "", 0): 50}
    assert attention(save("group,label,prediction", rows), "abs(DPL)>0.1") == (0, [])


@pytest.mark.parametrize(
    ("rule", "options"),
    [("mh_odds_ratio<0.5", {"strata": "x"}), ("FT<-0.2", {"features": "x"}), ("smd<-0.5", {"score": "x"})],
)
def test_rows_that_the_metric_cannot_use(rule, options):
    rows = {(group, yes, x): 50 for group in "FM" for yes in (0, 1) for x in (1, 2)} | {("F", 0, ""): 900}
    assert attention(save("group,prediction,x", rows), rule, **options) == (3, [(rule, "F", "inconclusive")])


def test_against_a_baseline_only_the_rise_in_missing_rows_counts():
    stored = baseline(lacking("prediction", 300, 0))
    assert attention(lacking("prediction", 300, 0), "worse(DI)>0.05", baseline=stored)[0] == 0
    assert attention(lacking("prediction", 3000, 0), "worse(DI)>0.05", baseline=stored)[0] == 3


@pytest.mark.parametrize(
    ("now", "lost"),
    [
        ({"F": (30, 50), "M": (30, 50), "X": (30, 50), "": (1140, 1900)}, ["(unknown)"]),
        (EVEN, ["X"]),
        ({**EVEN, "X": (2, 3)}, ["X"]),
        ({**EVEN, "X": (60, 100), "": (90, 150)}, []),
    ],
)
def test_people_lost_since_the_baseline(now, lost):
    stored = baseline(decisions("old.csv", **EVEN, X=(600, 1000)))
    _, checks = attention(decisions(**now), "worse(DI)>0.05", baseline=stored)
    assert [group for _, group, _ in checks] == lost


@pytest.mark.parametrize("options", [{}, {"min_group_size": 200}], ids=["unknown", "small"])
def test_people_outside_the_checked_groups_can_get_worse(options):
    name = "X" if options else ""
    stored = baseline(decisions("old.csv", **EVEN, **{name: (45, 150)}), **options)
    rule = "worse(impact_ratio)>0.05"
    assert attention(decisions(**EVEN, **{name: (45, 150)}), rule, baseline=stored, **options)[0] == 0
    assert attention(decisions(**EVEN, **{name: (5, 150)}), rule, baseline=stored, **options)[0] == 3


@pytest.mark.parametrize("released", [False, True])
def test_a_tiny_unharmed_group_does_not_hide_a_rise_in_harm(released):
    before = {"F": (100, 10000), "M": (100, 10000), "X": (0, 3)}
    stored = RELEASED if released else baseline(decisions("old.csv", **before), adverse=True, metrics="impact_ratio")
    options = {"rule": "worse(impact_ratio)>0.05", "baseline": stored, "adverse": True}
    assert attention(decisions(**before), **options) == (0, [])
    failed = [("worse(adverse_ratio)>0.05", "F", "fail")]
    assert attention(decisions(**before | {"F": (400, 10000)}), **options) == (1, failed)


def test_a_rise_in_harm_since_the_second_model():
    rows = {("F", 1, 1): 100, ("F", 1, 0): 100, ("F", 0, 0): 9800, ("M", 1, 1): 100, ("M", 0, 0): 9900, ("X", 0, 0): 3}
    code, checks = attention(save("group,prediction,old", rows), "worse(impact_ratio)>0.05", versus="old", adverse=True)
    assert (code, checks) == (1, [("worse(adverse_ratio)>0.05", "F", "fail")])


def test_a_released_baseline_with_no_rates_cannot_vouch_for_a_harm():
    stored = json.loads(RELEASED.read_text())
    for group in stored["facets"][0]["groups"]:
        del group["metrics"]["selection_rate"]
    Path("old.json").write_text(json.dumps(stored))
    path = decisions(F=(100, 10000), M=(100, 10000), X=(0, 3))
    assert attention(path, "worse(impact_ratio)>0.05", baseline="old.json", adverse=True)[0] == 3


def test_a_tiny_perfect_group_does_not_hide_a_fall():
    stored = baseline(decisions("old.csv", F=(1000, 10000), M=(1000, 10000), X=(3, 3)))
    path = decisions(F=(600, 10000), M=(1000, 10000), X=(3, 3))
    assert attention(path, "worse(impact_ratio)>0.05", baseline=stored)[0] == 1


def test_mending_one_group_does_not_fail_another():
    stored = baseline(decisions("old.csv", A=(6000, 10000), B=(4000, 10000), C=(4000, 10000)))
    path = decisions(A=(6000, 10000), B=(6000, 10000), C=(4000, 10000))
    assert attention(path, "worse(impact_ratio)>0.05", baseline=stored) == (0, [])


def test_a_size_of_gap_that_changes_sides():
    missed, found = (400, 600, 100, 900), (800, 200, 100, 900)
    stored = baseline(matrices("old.csv", F=missed, M=found), metrics="default,equalized_odds")
    assert attention(matrices(F=missed, M=found), "worse(equalized_odds)>0.05", baseline=stored)[0] == 0
    assert attention(matrices(F=found, M=missed), "worse(equalized_odds)>0.05", baseline=stored)[0] == 1


@pytest.mark.parametrize("waived", [{"group": "(unknown)"}, {"rule": RULE}, {"rule": "adverse_ratio<0.8"}])
def test_a_waiver_covers_an_added_check(waived):
    path = decisions(F=(10, 1000), M=(10, 1000), **{"": (150, 1000)})
    assert attention(path, adverse=True, waive={"reason": "known", "expires": "2999-01-01", **waived})[0] == 0


@pytest.mark.parametrize(("days_left", "code"), [(0, 0), (-1, 1)])
def test_a_waiver_holds_through_its_last_day(days_left, code):
    waiver = {"reason": "known", "group": "F", "expires": date.today() + timedelta(days_left)}
    assert attention(decisions(F=(100, 1000), M=(600, 1000)), waive=waiver)[0] == code


@pytest.mark.parametrize(("threshold", "lowest"), [(">=median", 0), (">=median", 10), (">=0.05", 0), ("<=0.95", 0)])
def test_a_threshold_that_does_not_divide_the_rows(threshold, lowest):
    rows = {("M", 0.9): 600, ("M", 0.1): 400, ("F", 0.9): 100, ("F", 0.1): 900, ("F", 0.01): lowest}
    assert attention(save("group,score", rows), score="score", threshold=threshold) == (
        3,
        [(RULE, None, "inconclusive")],
    )


def overlooked(column, yes, no, label="label"):
    rows = {("M", 1, yes): 600, ("M", 0, no): 400, ("F", 1, yes): 100, ("F", 1, no): 500, ("F", 0, no): 400}
    return save(f"group,{label},{column}", rows)


@pytest.mark.parametrize("column", ["predictions", "y_hat", "Preds", "predicted_labels"])
def test_more_names_for_the_prediction(column):
    gate = audit(overlooked(column, 1, 0), "group", fail_if=RULE).gate
    assert gate.exit_code == 1 and f"the predictions in '{column}'" in gate.headline


@pytest.mark.parametrize(
    ("column", "yes", "no"),
    [("approved", 1, 0), ("modelOutput", "yes", "no"), ("risk score", 0.9, 0.1), ("p", "90%", "5%")],
)
def test_labels_do_not_stand_in_for_an_overlooked_model(column, yes, no):
    path = overlooked(column, yes, no)
    assert f"'{column}' looks like" in refusal(f"report {path} --facet group --fail-if '{RULE}'")
    assert column in audit(path, "group").summary.verdict
    for choice in ({"no_prediction": True}, {"label": "label"}):
        gate = audit(path, "group", fail_if=RULE, **choice).gate
        assert gate.exit_code == 0 and "the labels in 'label'" in gate.headline


@pytest.mark.parametrize(("column", "yes", "no"), [("credit_score", 710, 620), ("has_car", 1, 0)])
def test_an_ordinary_feature_is_no_model(column, yes, no):
    assert attention(overlooked(column, yes, no)) == (0, [])


def test_a_score_without_its_threshold():
    line = f"report {overlooked('s', 0.9, 0.1, label='y')} --facet group --label y --score s --fail-if '{RULE}'"
    assert "--threshold" in refusal(line)


def test_missing_decisions_of_the_reference_itself():
    rows = {(group, yes): 50 for group in "FM" for yes in (0, 1)} | {("F", ""): 900}
    assert attention(save("group,prediction", rows), "DI<0.8", reference="largest") == (
        3,
        [("DI<0.8", "F", "inconclusive")],
    )
