"""Ids, controls, a second model and `init` must not hide a gap that the plain gate would see."""

import random

import pytest

from biascheck import audit, compare, init
from tests.gate.test_blind_spots import RULE, attention
from tests.support import save


def with_one_id_for_many_women(shared_id):
    rows = {(f"m{number}", "M", int(number < 300)): 1 for number in range(500)}
    rows |= {(f"f{number}", "F", int(number < 30)): 1 for number in range(100)}
    return save("user_id,group,prediction", rows | {(shared_id, "F", 1): 120, (shared_id, "F", 0): 280})


@pytest.mark.parametrize("shared_id", ["-1", "anonymous", "Unknown", "GUEST"])
def test_an_id_that_means_nobody_does_not_make_one_witness(shared_id):
    assert attention(with_one_id_for_many_women(shared_id)) == (1, [(RULE, "F", "fail")])


def test_any_other_id_with_many_rows_is_told_of():
    path = with_one_id_for_many_women("0")
    assert "any rows where group is F have the same id" in audit(path, "group").summary.conclusion
    report = audit(path, "group", missing="user_id=0", fail_if=RULE)
    assert report.exit_code == 1 and not any("--missing" in note for note in report.notes)


@pytest.mark.parametrize(("name", "options"), [("X", {"min_group_size": 30}), ("", {})])
def test_people_who_were_all_turned_down_have_a_raw_gap(name, options):
    rows = {(group, yes, age): 100 for group in "FM" for yes in (0, 1) for age in (1, 2, 3)}
    path = save("group,prediction,age", rows | {(name, 0, age): 9 for age in (1, 2, 3)})
    expected = [("selection_rate_ratio<0.8", name or "(unknown)", "inconclusive")]
    assert attention(path, "adjusted_ratio<0.8", controls="age", **options) == (3, expected)


def test_large_errors_on_rows_that_the_second_model_lacks():
    rows = {(group, pay, pay + 1, pay - 1): 5 for group in "FM" for pay in range(100, 140)}
    path = save("group,label,prediction,old", rows | {("F", 120, 150, ""): 100})
    rule = "worse(mae_ratio)>0.05"
    assert attention(path, rule, versus="old") == (3, [(rule, "F", "inconclusive")])


@pytest.mark.parametrize(("column", "shift", "is_told"), [("predicted_pay", 1, True), ("risk_score", -99, False)])
def test_an_overlooked_model_of_amounts(column, shift, is_told):
    path = save(f"group,label,{column}", {(group, pay, pay + shift): 1 for group in "FM" for pay in range(100, 140)})
    assert ("looks like a model's output" in audit(path, "group").summary.conclusion) == is_told


def test_one_huge_error_is_no_all_clear():
    errors = {"F": 30, "M": 10}
    rows = {(g, pay, pay + sign * errors[g] + pay % 7): 1 for g in "FM" for pay in range(400, 600) for sign in (-1, 1)}
    conclusion = audit(save("group,label,prediction", rows | {("M", 500, 90_000): 1}), "group").summary.conclusion
    assert "extreme values in the group M" in conclusion


def test_init_guards_the_lean_of_predictions_that_can_be_negative():
    def model(spread_of_women, lean_of_women):
        rng, rows = random.Random(1), {}
        for group, spread, lean in [("F", spread_of_women, lean_of_women), ("M", 1, 0)] * 1000:
            label = rng.gauss(0, 1)
            rows[group, label, label + rng.gauss(lean, spread)] = 1
        return save("group,label,prediction", rows)

    init(model(1, 0), "group", label="label", prediction="prediction")
    gate = audit(model(0.5, -0.8), config="biascheck.toml").gate
    assert {check.rule for check in gate.checks if check.verdict == "fail"} == {"worse(mean_error_gap)>0.2"}


def test_init_on_a_table_of_applicants():
    header = "group,chosen,applied"
    init(save(header, {("F", 50, 1000): 1, ("M", 60, 1000): 1}), "group", label="chosen", out_of="applied")
    assert audit(save(header, {("F", 15, 1000): 1, ("M", 60, 1000): 1}), config="biascheck.toml").exit_code == 1


def test_compare_tells_of_rejections_whose_group_is_blank():
    rows = {(group, yes, yes): 200 for group in "FM" for yes in (0, 1)} | {("", 0, 0): 300}
    conclusion = compare(save("group,old,new", rows), "group", models=["old", "new"]).conclusion
    assert "300 rows of unknown group are clearly worse off" in conclusion


@pytest.mark.parametrize("blank", ["label", "age"])
def test_init_accepts_todays_unusable_rows_and_no_more(blank):
    def model(lacking):
        rows = {(group, pay, pay + 1 + pay % 3, pay % 5): 5 for group in "FM" for pay in range(100, 140)}
        incomplete = ("F", "", 122, 1) if blank == "label" else ("F", 120, 122, "")
        return save("group,label,prediction,age", rows | {incomplete: lacking})

    options = {"controls": "age", "fail_if": "adjusted_ratio<0.8"} if blank == "age" else {}
    init(model(100), "group", label="label", prediction="prediction", **options)
    assert audit(model(110), config="biascheck.toml").exit_code == 0
    assert audit(model(600), config="biascheck.toml").exit_code == 3
