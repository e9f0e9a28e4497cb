"""Comparing models of amounts, and of several classes."""

import numpy as np
import pandas as pd
import pytest

import biascheck

ROWS = 2000


@pytest.fixture
def pay():
    """`old` predicts 3,000 too little for B. `noisy` has no such lean, but larger errors."""
    rng = np.random.default_rng(0)
    group, label = rng.choice(["A", "B"], ROWS), rng.normal(50_000, 9000, ROWS)
    new = label + rng.normal(0, 2000, ROWS)
    models = {"old": new - 3000 * (group == "B"), "new": new, "noisy": label + rng.normal(0, 6000, ROWS)}
    return pd.DataFrame({"group": group, "label": label, **models})


@pytest.fixture
def triage():
    """`old` is right for 90% of A and 60% of B, and `new` for 75% of each."""
    rng = np.random.default_rng(0)
    group, label, luck = rng.choice(["A", "B"], ROWS), rng.integers(0, 3, ROWS), rng.random(ROWS)
    wrong = {"label": 0, "old": luck > np.where(group == "A", 0.9, 0.6), "new": luck > 0.75}
    names = np.array(["low", "mid", "high"])
    return pd.DataFrame({"group": group, **{model: names[(label + errs) % 3] for model, errs in wrong.items()}})


def test_amounts_are_compared_by_their_errors(pay):
    comparison = biascheck.compare(pay, "group", models=["old", "new", "noisy"])
    old, new, noisy = comparison.candidates
    assert (comparison.best, noisy.obstacle) == ("new", "accuracy")
    assert (old.worst.group, old.worst.metric) == ("B", "mean_error_gap")
    assert new.mae == pytest.approx((pay.new - pay.label).abs().mean())
    report = biascheck.audit(pay, "group", prediction="new", versus="old")
    assert new.changes["mae"].interval == pytest.approx(report.overall["mae"].change.interval)
    assert all("mean absolute error" in text for text in (comparison.to_html(), comparison.to_markdown()))


def test_a_model_of_amounts_gains_nothing_by_leaving_people_out(pay):
    pay.loc[(pay.group == "B") & (pay.label < 45_000), "new"] = np.nan
    comparison = biascheck.compare(pay, "group", models=["old", "new"])
    assert (comparison.best, comparison.candidates[1].obstacle) == (None, "missing")


@pytest.mark.parametrize("blank_share", [0, 0.1])
@pytest.mark.parametrize("groups", [2, 40])
@pytest.mark.parametrize("weight", [None, "weight"])
def test_each_candidate_has_the_figures_of_a_report_on_it(pay, weight, groups, blank_share):
    rng = np.random.default_rng(1)
    pay = pay.assign(site=rng.integers(groups, size=ROWS), weight=rng.uniform(0.5, 3, ROWS))
    for column in ("label", "old", "new", "noisy"):
        pay.loc[rng.random(ROWS) < blank_share, column] = np.nan
    comparison = biascheck.compare(pay, ["group", "site"], models=["old", "new", "noisy"], weight=weight)
    shared = pay.dropna(subset=["old", "new", "noisy"])
    for candidate in comparison.candidates[1:]:
        report = biascheck.audit(shared, "group", prediction=candidate.name, versus="old", weight=weight)
        assert candidate.mae == pytest.approx(report.overall["mae"].value)
        assert candidate.changes["mae"].interval == pytest.approx(report.overall["mae"].change.interval)


def test_a_lean_against_people_of_unknown_group_is_told(pay):
    pay.loc[:300, "group"] = None
    pay.loc[:300, "old"] -= 20_000
    comparison = biascheck.compare(pay, "group", models=["old", "new"])
    assert any(caveat.startswith("Under the model in use") for caveat in comparison.caveats)


def test_adding_a_constant_changes_no_gap(pay):
    for constant in range(1, 6):
        shifted = pay.assign(old=pay.old.round(), new=pay.old.round() + constant)
        report = biascheck.audit(shifted, "group", prediction="new", versus="old")
        change = report.facets[0].group("B").metrics["mean_error_gap"].change
        assert (change.value, change.significant) == (0, False)


@pytest.mark.parametrize("gap", [None, "balanced_accuracy_gap"])
def test_classes_are_compared_by_accuracy(triage, gap):
    comparison = biascheck.compare(triage, "group", models=["old", "new"], tolerance=0.03, gap=gap)
    assert (comparison.best, comparison.in_use.worst.group) == ("new", "B")
    assert comparison.candidate("new").accuracy == pytest.approx((triage.new == triage.label).mean())
    assert "the group A (" in comparison.conclusion and "selected" not in str(comparison).lower()


def test_what_has_no_meaning_for_the_task_is_refused(pay, triage):
    for data, options, words in (
        (pay, {"models": "old", "sweep": "new"}, "cut-off"),
        (pay, {"models": ["old", "new"], "no_label": True, "task": "numeric"}, "needs a label"),
        (triage, {"models": ["old", "new"], "gap": "impact_ratio"}, "accuracy_gap"),
    ):
        with pytest.raises(biascheck.InputError, match=words):
            biascheck.compare(data, "group", **options)
