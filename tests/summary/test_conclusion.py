"""The conclusion says who is treated worst, and never gives an all-clear over a gap."""

import re

import pytest

from biascheck import audit
from tests.support import SAMPLES, command, decisions, matrices, save

EVEN = {"A": (500, 1000), "B": (500, 1000)}


def concluded(path, **options):
    text = audit(path, "group", **options).summary.conclusion
    assert 1 <= len(re.findall(r"\.(?: |$)", text)) <= 3 and "--" not in text
    return text


def test_it_gives_both_rates_and_their_ratio():
    text = concluded(decisions(A=(300, 1000), B=(600, 1000)))
    assert text == "The group A is selected less often than the group B: 30.0% against 60.0%, or 0.50 times as often."


def test_under_adverse_the_harmed_group_is_the_higher():
    text = concluded(decisions(A=(300, 1000), B=(600, 1000)), adverse=True)
    assert text.startswith("The group B is flagged more often") and "2.00 times" in text


def test_it_gives_the_ratio_to_a_favoured_group_which_the_rest_would_dilute():
    text = concluded(decisions(A=(600, 1000), B=(1600, 4000), C=(1600, 4000)))
    assert "or 0.91 times as often, and 0.67 times as often as the best off (the group A, at 60.0%)." in text


def test_a_ratio_is_not_rounded_to_the_four_fifths_limit():
    assert "0.798 times" in concluded(decisions(A=(3990, 10_000), B=(5000, 10_000)))


@pytest.mark.parametrize(
    ("a", "b", "words"),
    [
        # The cells are TP, FN, FP and TN.
        ((200, 300, 0, 500), (500, 0, 0, 500), "widens the gap, from 0.0 to 30.0 points"),
        ((100, 100, 50, 750), (250, 350, 50, 350), "narrows the gap, from 40.0 to 15.0 points."),
        ((10, 190, 0, 800), (60, 540, 0, 400), "to 5.0 points, but widens it as a ratio"),
        ((200, 400, 0, 400), (400, 0, 100, 500), "points the other way"),
        ((300, 205, 0, 495), (500, 0, 0, 500), "so the model opens a gap that the labels do not show"),
        ((250, 50, 50, 650), (550, 50, 50, 350), "neither clearly widens nor narrows"),
    ],
)
def test_it_sets_the_model_against_the_labels(a, b, words):
    assert words in concluded(matrices(A=a, B=b))


def test_labels_of_the_selected_alone_are_not_compared():
    rows = {("A", 1, 1): 250, ("A", 0, 1): 50, ("A", "", 0): 700, ("B", 1, 1): 500, ("B", 0, 1): 100, ("B", "", 0): 400}
    assert "lack a label" in concluded(save("group,label,prediction", rows))


def test_a_gap_in_errors_leads_where_selection_is_even():
    assert concluded(matrices(A=(250, 250, 250, 250), B=(450, 50, 50, 450))).startswith("The group A is wrongly rej")


def test_no_gap_says_how_large_one_could_be():
    assert concluded(decisions(**EVEN)).endswith("one of up to 4.4 points could have been missed.")
    assert "too few rows to rule out a large gap against the group C" in concluded(decisions(**EVEN, C=(7, 15)))


def test_a_gap_within_strata_is_told_though_the_pooled_rates_are_equal():
    rows = {("A", "easy", 1): 480, ("A", "easy", 0): 320, ("A", "hard", 1): 20, ("A", "hard", 0): 180}
    rows |= {("B", "easy", 1): 180, ("B", "easy", 0): 20, ("B", "hard", 1): 320, ("B", "hard", 0): 480}
    assert "group A is selected less often" in concluded(save("group,job,prediction", rows), strata="job")


def test_simpsons_paradox():
    report = audit(SAMPLES / "berkeley.csv", "sex", label="admitted", count="applicants", strata="department")
    assert "same department, the gap points the other way" in report.summary.conclusion


def test_gaps_that_cancel_over_segments_are_told():
    rows = {("A", "x", 1): 300, ("A", "x", 0): 700, ("B", "x", 1): 600, ("B", "x", 0): 400}
    rows |= {("A", "y", 1): 600, ("A", "y", 0): 400, ("B", "y", 1): 300, ("B", "y", 0): 700}
    assert "In x, the group A is selected less" in concluded(save("group,site,prediction", rows), by="site")


@pytest.mark.parametrize(
    ("more", "options", "words"),
    [
        ({"": (20, 400)}, {}, "unknown group are clearly worse off"),
        ({"C": (0, 40)}, {"min_group_size": 50}, "clear gap against the group C"),
        ({"C": (0, 40)}, {"hide_under": 50}, "group of under 50 people"),
    ],
)
def test_people_outside_the_comparisons_are_not_passed_over(more, options, words):
    assert words in concluded(decisions(**EVEN, **more), **options)


def test_it_gives_no_figure_of_a_hidden_group():
    text = concluded(decisions(A=(500, 1000), B=(1, 40)), hide_under=50)
    assert "%" not in text and "points" not in text


def test_a_pass_over_a_gap_says_so():
    gate = audit(decisions(A=(4500, 10_000), B=(5000, 10_000)), "group", fail_if="impact_ratio<0.8").gate
    assert gate.verdict == "pass" and "a clear gap remains against the group A" in gate.caveat
    assert audit(decisions(**EVEN), "group", fail_if="impact_ratio<0.8").gate.caveat == ""


@pytest.mark.parametrize(
    ("header", "rows", "options"),
    [
        ("group,prediction", {(age, age % 2): 2 for age in range(20, 80)}, "--bins group=39,59"),
        ("group,label,prediction", {("A", 1, 0): 90, ("A", 0, 1): 80, ("B", 1, 1): 9}, "--prediction-positive 0"),
        ("group,label,model_out", {("A", 1, 0): 50, ("B", 0, 1): 50}, "--prediction model_out"),
        ("group,prediction", {(name, side): 900 for name in "AB" for side in (0, 1)}, '--fail-if "impact_ratio<0.8"'),
    ],
)
def test_the_next_step_runs(header, rows, options):
    path = save(header, rows)
    assert audit(path, "group").summary.next_options == options
    assert command(f"report {path} --facet group {options}").code in (0, 3)


@pytest.mark.parametrize(
    ("groups", "reference", "harmed"),
    [
        ({"A": (20, 35), "B": (4200, 10_000), "C": (5600, 10_000)}, "highest", "B"),
        ({"A": (16, 40), "B": (3000, 10_000), "C": (5000, 10_000)}, "group=A", "B"),
        ({"A": (1, 2), "B": (600, 1000), "C": (300, 1000)}, "group=A", "C"),
        ({"A": (300, 1000), "B": (600, 1000), "C": (600, 1000)}, "group=A", "A"),
        ({"A": (300, 1000), "B": (600, 1000)}, "group=A", "A"),
    ],
)
def test_no_reference_hides_the_harmed_group(groups, reference, harmed):
    assert concluded(decisions(**groups), reference=reference).startswith(f"The group {harmed} is selected less")
    assert audit(decisions(**groups), "group", reference=reference).summary.highlights


def test_the_best_off_group_is_never_a_hidden_one():
    assert "100.0%" not in concluded(decisions(**EVEN, D=(40, 40), E=(200, 1000)), hide_under=50)


def test_error_rates_that_cancel_over_segments_are_told():
    rows = {}
    for site, (sound, unsound) in {"x": "AB", "y": "BA"}.items():
        rows |= {(sound, site, side, side): 500 for side in (0, 1)}
        rows |= {(unsound, site, label, decision): 250 for label in (0, 1) for decision in (0, 1)}
    assert "is wrongly rejected more often" in concluded(save("group,site,label,prediction", rows), by="site")


def test_gaps_that_cancel_over_strata_are_told():
    rows = {("A", "x", 1): 800, ("A", "x", 0): 200, ("B", "x", 1): 200, ("B", "x", 0): 800}
    rows |= {("A", "y", 1): 200, ("A", "y", 0): 800, ("B", "y", 1): 800, ("B", "y", 0): 200}
    report = audit(save("group,job,prediction", rows), "group", strata="job", fail_if="impact_ratio<0.8")
    assert "20.0% against 80.0%" in report.summary.conclusion and report.summary.next_options == "--by job"
    assert "a clear gap remains" in report.gate.caveat


def test_blank_strata_explain_nothing():
    rows = {("A", "", 1): 300, ("A", "", 0): 700, ("B", "", 1): 600, ("B", "", 0): 400}
    rows |= {(group, "x", decision): 5 for group in "AB" for decision in (0, 1)}
    assert "cannot explain the gap" in concluded(save("group,job,prediction", rows), strata="job")


def test_a_small_favoured_group_is_told():
    assert "in favour of the group C" in concluded(decisions(**EVEN, C=(49, 49)), min_group_size=50)


def test_a_group_without_labels_is_not_cleared_on_error_rates():
    rows = {("A", 1, 1): 500, ("A", 0, 0): 500, ("B", "", 1): 500, ("B", "", 0): 500}
    text = concluded(save("group,label,prediction", rows))
    assert "decisions or error rates" not in text and "compare error rates for the group B" in text


def test_scores_alone_get_no_bare_all_clear():
    rows = {(group, score): 100 for group in "AB" for score in (0.2, 0.8)} | {("B", ""): 800, ("C", 0.4): 3}
    text = concluded(save("group,score", rows), score="score")
    assert "lack a score" in text and "large gap against the group C" in text


def test_a_common_harm_is_in_doubt_by_the_rate_of_escaping_it():
    assert "large gap against the groups A" in concluded(
        decisions(A=(20, 20), B=(880, 1000), C=(880, 1000)), adverse=True
    )


def test_a_word_for_a_harm_raises_the_question():
    assert audit(decisions(**EVEN), "group", words="positive=denied").summary.next_options == "--adverse"


@pytest.mark.parametrize("reference", ["rest", "group=A", "group=B"])
def test_a_word_for_a_harm_first_names_those_who_get_it_most(reference):
    path = decisions(A=(200, 1000), B=(500, 1000), C=(200, 1000))
    text = concluded(path, words="positive=denied", reference=reference)
    assert text.startswith("If 'denied' is a harm, the gap is against the group B, at 50.0% against 20.0%; if it is")
    assert concluded(path, words="positive=denied", adverse=True).startswith("The group B is denied more often")


def test_many_small_groups_do_not_bury_a_clear_gap():
    small = {f"s{number}": (10, 20) for number in range(5)}
    text = concluded(decisions(A=(1500, 5000), B=(2500, 5000), **small))
    assert text.endswith("too few rows to rule out a large gap against 5 other groups.")
