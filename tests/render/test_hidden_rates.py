import re

import numpy as np
import pandas as pd
import pytest

from biascheck import audit, compare
from biascheck.render.blanks import HIDDEN_CHANGE, is_hidden
from biascheck.render.publishing import for_page
from tests.render.test_html import words

ORDINARY = [(1, 1)] * 60 + [(1, 0)] * 20 + [(0, 1)] * 15 + [(0, 0)] * 105


def frame(**groups):
    """Each row is a label, a prediction and, if it shares one with others, an id."""
    rows = [(name, *row) for name, of_group in groups.items() for row in of_group]
    rows = [(*row, number)[:4] for number, row in enumerate(rows)]
    return pd.DataFrame(rows, columns=["g", "label", "prediction", "person"]).astype({"person": str})


def pages(report):
    return report.to_markdown() + words(report.to_html())


@pytest.mark.parametrize("few", ["label", "prediction"])
@pytest.mark.parametrize("options", [{}, {"full": True, "fail_if": ["fpr>0.9", "precision<0.001"]}])
def test_no_figure_of_a_group_tells_which_outcome_its_one_positive_had(few, options):
    def page(other_outcome):
        # Both versions have the same base rate and the same selection rate.
        rows = [(1, other_outcome)] + [(0, 1)] * (70 - other_outcome) + [(0, 0)] * (129 + other_outcome)
        data = frame(A=ORDINARY, B=ORDINARY, Xy=[row if few == "label" else row[::-1] for row in rows])
        return for_page(audit(data, "g", no_id=True, metrics="all", **options)).facets[0].group("Xy")

    first, second = page(0), page(1)
    assert first.counts is None and not is_hidden(first.metrics["selection_rate"])
    assert repr(dict(first.metrics)) == repr(dict(second.metrics))


def test_a_gap_whose_figures_are_hidden_is_still_told_and_still_fails():
    data = frame(A=[(1, 1)] * 100 + [(0, 0)] * 100, B=[(1, 0)] + [(0, 1)] * 100 + [(0, 0)] * 99)
    report = audit(data, "g", no_id=True, fail_if=["fpr>0.2", "fnr>0.2"])
    assert "B is wrongly selected more often than the group A (the figures would" in report.summary.conclusion
    assert "50.3%" in str(report) and "50.3%" not in pages(report) and "0.503" not in pages(report)
    listed = {(check.metric, check.verdict) for check in for_page(report).gate.checks if check.group == "B"}
    assert listed == {("fpr", "fail")}


def test_an_ordinary_report_and_a_group_that_is_never_selected_hide_nothing():
    report = audit(frame(A=ORDINARY, B=[(1, 0)] * 80 + [(0, 0)] * 120), "g", no_id=True)
    assert "hidden" not in report.to_markdown()


def test_a_rate_counts_people_and_not_rows():
    data = frame(A=ORDINARY, B=[(1, 1, "ann")] * 37 + [(1, 0, "ann")] * 13 + [(0, 0), (0, 1)] * 50)
    assert "74.0%" in pages(audit(data, "g", no_id=True))
    assert "74.0%" not in pages(audit(data, "g", id="person"))


@pytest.mark.parametrize("options", [{"strata": "site"}, {"by": "site"}, {"by": "site", "fail_if": "GE>0.001"}])
def test_strata_and_segments_count_people(options):
    data = frame(A=ORDINARY, B=ORDINARY + [(1, 1, "ann")] * 7 + [(1, 0, "ann")] * 193)
    data["site"] = np.where(data.person == "ann", "lone", "big")
    data.loc[:39:2, "site"] = "lone" if "strata" in options else "big"
    report = audit(data, "g", id="person", **options)
    assert "3.5%" in str(report) and not re.search(r"\b3\.5%", pages(report))
    page = for_page(report)
    for segment in page.segments:
        assert all(map(is_hidden, segment.overall.values())) == (segment.name == "lone")
    assert not page.gate or {check.segment for check in page.gate.checks} <= {None, "big"}


def test_one_persons_rows_are_no_clear_gap_in_a_stratum():
    data = frame(A=ORDINARY * 5, B=ORDINARY * 5 + [(0, 0, "ann")] * 60)
    data["site"] = np.where((data.person == "ann") | ((data.g == "A") & (data.index % 5 == 0)), "lone", "big")
    assert "where site is lone" not in audit(data, "g", id="person", strata="site").summary.conclusion.lower()


def test_the_total_is_hidden_where_it_rests_on_few():
    data = frame(A=[(1, 1, "ann")] * 37 + [(1, 0, "ann")] * 13 + [(0, 0), (0, 1)] * 50, B=[(0, 0), (0, 1)] * 50)
    overall = for_page(audit(data, "g", id="person")).overall
    assert is_hidden(overall["recall"]) and is_hidden(overall["fpr"]) and not is_hidden(overall["selection_rate"])


def test_the_rows_of_unknown_facet_count_people():
    data = frame(A=ORDINARY, B=ORDINARY, unknown=[(1, 0, "ann")] * 50).replace({"g": {"unknown": None}})
    assert "at worst" in pages(audit(data, "g", no_id=True)) and "at worst" not in pages(audit(data, "g", id="person"))


def test_a_subgroup_counts_people():
    data = frame(
        A=[(1, 1)] * 950 + [(1, 0)] * 50, B=[(1, 1)] * 950 + [(1, 0, -10 - number % 8) for number in range(80)]
    )
    data["site"] = np.where(data.person.str.startswith("-"), "lone", "big")
    report = audit(data, "g", id="person", no_label=True, search="site", hide_under=10)
    assert report.search.subgroups[0].individuals == 8 and "is lone" not in pages(report)


def test_the_other_models_figures_are_hidden_where_it_selected_few():
    data = frame(A=ORDINARY, B=ORDINARY)
    data["old"] = np.where(data.g == "A", data.prediction, data.index == 200)
    metrics = for_page(audit(data, "g", no_id=True, versus="old")).facets[0].group("B").metrics
    assert metrics["fnr"].value == 0.25 and metrics["fnr"].change is HIDDEN_CHANGE
    assert metrics["selection_rate"].change.before == 0.005


@pytest.mark.parametrize("options", [{}, {"no_prediction": True}, {"no_prediction": True, "no_label": True}])
@pytest.mark.parametrize(("rows", "ids"), [(1, {"no_id": True}), (20, {"id": "person"})])
def test_one_persons_score_is_hidden(options, rows, ids):
    data = frame(A=ORDINARY, B=ORDINARY, C=[(1, 1, "ann")] * rows + ORDINARY)
    data["score"] = np.where(data.g == "C", np.nan, np.random.default_rng(0).uniform(0.1, 0.3, len(data)))
    data.loc[400 : 399 + rows, "score"] = 0.9371
    report = audit(data, "g", score="score", **options, **ids)
    assert "0.937" in str(report) and "0.937" not in pages(report)
    group = for_page(report).facets[0].group("C")
    assert group.scores is None
    assert options or not is_hidden(group.metrics["fnr"])


def test_score_plots_do_not_single_out_a_label():
    data = frame(A=ORDINARY, B=[(1, 0)] + [(0, 0)] * 99)
    data["score"] = np.random.default_rng(0).uniform(0.1, 0.3, len(data))
    first, second = for_page(audit(data, "g", score="score", no_prediction=True, no_id=True)).facets[0].groups
    assert first.scores.calibration and not second.scores.calibration
    assert is_hidden(second.metrics["auc"]) and np.isnan([point.fnr for point in second.scores.thresholds]).all()


def test_a_calibration_curve_has_no_dot_for_one_person():
    data = frame(A=ORDINARY, B=ORDINARY)
    data["score"] = np.where(data.index == 0, 0.937, 0.25)
    shown, hidden = (audit(data, "g", score="score", no_id=True, hide_under=limit).to_html() for limit in (0, 3))
    assert 'cx="93.7%"' in shown and 'cx="93.7%"' not in hidden and 'cx="25.0%"' in hidden


def test_the_map_of_classes_hides_a_class_of_few():
    usual = [(label, prediction) for label in "ab" for prediction in "ab"] * 50
    data = frame(A=usual + [("c", "c")] * 50, B=usual + [("c", "a")] * 7 + [("c", "b")])
    assert "87.5%" in pages(audit(data, "g", no_id=True, hide_under=0))
    assert "87.5%" not in pages(audit(data, "g", no_id=True, hide_under=10))


@pytest.mark.parametrize(("positives", "ids"), [([(1, 0)], {"no_id": True}), ([(1, 0, "ann")] * 4, {"id": "person"})])
def test_a_comparison_of_models_hides_a_rate_of_few(positives, ids):
    data = frame(A=ORDINARY, B=positives + [(0, 0), (0, 1)] * 100)
    data["new"] = data.prediction
    options = {"facets": "g", "models": ["prediction", "new"], **ids}
    by_misses = compare(data, gap="fnr_gap", **options)
    assert "0.750" in str(by_misses) and "0.750" not in pages(by_misses)
    assert "hidden" not in compare(data, gap="impact_ratio", **options).to_markdown()
