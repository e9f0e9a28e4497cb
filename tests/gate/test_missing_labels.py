"""Labels that one group lacks must not hide the model's errors, and a lender's missing labels must raise no alarm."""

import pytest

from biascheck import audit, init
from tests.gate.test_blind_spots import attention, baseline
from tests.support import refusal, save

ON_ERRORS = ["abs(RD)>0.1", "equalized_odds>0.1", "recall<0.7", "accuracy_ratio<0.9", "f1_gap<-0.1"]
EVEN = {(1, 1): 360, (1, 0): 40, (0, 1): 60, (0, 0): 540}


def model(women, men=(), path="data.csv"):
    """Both groups have the same errors. `women` and `men` add rows, by label and prediction."""
    rows = {(group, *cell): n for group, more in (("F", women), ("M", men)) for cell, n in (EVEN | dict(more)).items()}
    return save("group,label,prediction", rows, path)


@pytest.mark.parametrize("rule", ON_ERRORS)
@pytest.mark.parametrize("prediction", [0, ""])
def test_false_negatives_whose_labels_are_blank(rule, prediction):
    assert attention(model({("", prediction): 400}), rule) == (3, [(rule, "F", "inconclusive")])


def test_the_check_gives_the_value_with_the_excess_as_errors():
    report = audit(model({("", 0): 400}), "group", fail_if="recall<0.7")
    assert report.gate.needing_attention()[0].value == pytest.approx(360 / 800)
    assert "where group is F lack a label far more often" in report.summary.conclusion


def test_a_few_blank_labels_can_hide_the_misses_of_a_rare_outcome():
    rare = {(1, 1): 90, (1, 0): 10, (0, 1): 50, (0, 0): 2000}
    assert attention(model(rare | {("", 0): 100}, rare), "abs(RD)>0.1")[0] == 3


def lender():
    no_labels = {(1, 0): 0, (0, 0): 0}
    return model(no_labels | {("", 0): 2000}, no_labels | {("", 0): 300})


@pytest.mark.parametrize("rule", ["accuracy_ratio<0.9", "f1_gap<-0.1", "abs(DAR)>0.1", "abs(DPL)>0.1"])
def test_a_lender_that_declines_one_group_more_often(rule):
    report = audit(lender(), "group", fail_if=rule)
    assert report.exit_code == 0 and "may hide" not in report.summary.conclusion


@pytest.mark.parametrize(
    "rule",
    [
        *("abs(RD)>0.1", "equalized_odds>0.1", "recall<0.7", "abs(fnr_gap)>0.05", "fpr>0.3", "abs(TE)>0.1"),
        *(f"abs(vertex.{name}_difference)>0.1" for name in ("recall", "specificity", "error_type_ratio")),
    ],
)
def test_a_rule_that_a_lenders_labels_settle_in_advance_neither_passes_nor_fails(rule):
    report = audit(lender(), "group", fail_if=rule, allow_inconclusive=True)
    assert report.exit_code == 3 and len(report.gate.checks) == 1
    assert "nobody who is rejected has a label" in report.gate.needing_attention()[0].message
    assert any("0% or 100% for any model" in note for note in report.notes)


@pytest.mark.parametrize("rule", ON_ERRORS)
@pytest.mark.parametrize(("women", "men"), [((42, 58), (0, 0)), ((420, 580), (400, 560)), ((0, 5), (0, 0))])
def test_labels_that_are_missing_by_chance(rule, women, men):
    women, men = ({("", 1): selected, ("", 0): others} for selected, others in (women, men))
    assert attention(model(women, men), rule) == (0, [])


def test_labels_that_follow_the_earlier_models_decisions():
    rows = {(group, label, label, 1): 200 for group in "FM" for label in (0, 1)}
    rows |= {(group, "", new, 0): n for group, n in (("F", 900), ("M", 100)) for new in (0, 1)}
    assert attention(save("group,label,prediction,old", rows), "equalized_odds>0.1", versus="old") == (0, [])


@pytest.mark.parametrize("rule", ["accuracy_ratio<0.9", "balanced_accuracy_ratio<0.9", "recall_ratio<0.8"])
def test_mistaken_classes_whose_labels_are_blank(rule):
    rows = {(group, label, guess): 200 if label == guess else 5 for group in "FM" for label in "abc" for guess in "abc"}
    assert attention(save("group,label,prediction", rows), rule)[0] == 0
    assert attention(save("group,label,prediction", rows | {("F", "", "b"): 300}), rule)[0] == 3


@pytest.mark.parametrize("options", [{}, {"threshold": 0.5}])
@pytest.mark.parametrize(("lacking", "code"), [({("F", "", 0.6): 600}, 3), ({("F", "", 0.1): 600}, 0)])
def test_a_rule_on_scores_allows_for_labels_that_follow_the_score(options, lacking, code):
    rows = {(group, label, score): 200 for group in "FM" for label, score in ((0, 0.6), (1, 0.9))}
    path = save("group,label,s", rows | {("M", "", 0.1): 50, ("F", "", 0.1): 50} | lacking)
    assert attention(path, "auc<0.8", score="s", **options)[0] == code


def test_a_rule_on_the_labels_beside_a_model():
    assert attention(model({("", 0): 900}), "DPL>0.1") == (3, [("DPL>0.1", "F", "inconclusive")])


def test_against_a_baseline_only_the_rise_counts():
    stored = baseline(model({("", 0): 200}))
    assert attention(model({("", 0): 210}), "worse(RD)>0.05", baseline=stored)[0] == 0
    assert attention(model({("", 0): 600}), "worse(RD)>0.05", baseline=stored)[0] == 3


def test_init_accepts_todays_missing_labels_and_no_more():
    init(model({("", 0): 200}), "group", label="label", prediction="prediction", fail_if="abs(RD)>0.1")
    assert audit("data.csv", config="biascheck.toml").exit_code == 0
    checks = audit(model({("", 0): 600}), config="biascheck.toml").gate.checks
    assert ("worse(RD)>0.05", "F", "inconclusive") in [(check.rule, check.group, check.verdict) for check in checks]


def test_a_baseline_without_the_metric_says_how_to_make_one():
    line = f"report {model({})} --facet group --baseline {baseline('data.csv')} --fail-if 'worse(recall_ratio)>0.05'"
    assert "--metrics default,recall_ratio" in refusal(line)
    stored = baseline("data.csv", metrics="default,recall_ratio")
    assert attention("data.csv", "worse(recall_ratio)>0.05", baseline=stored) == (0, [])
