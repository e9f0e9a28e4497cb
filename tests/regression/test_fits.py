"""The fits against statsmodels, and against other ways to give the same rows."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

from tests.regression.applicants import applicants, audited, figures, on_pay
from tests.support import findings

TERMS = "0 + group + income + age + region"


def shares(frame, reference, weight):
    sizes = frame.assign(size=weight).groupby("group")["size"].sum() * [0, 1, reference == "rest"]
    return (sizes / sizes.sum()).to_numpy()


def contrast(fit, frame, reference, weight):
    return np.pad([1, 0, 0] - shares(frame, reference, weight), (0, len(fit.params) - 3))


def options_for(reference, is_weighted):
    return {"reference": reference, "weight": "weight" if is_weighted else None}


@pytest.fixture(params=["kept in memory", "read in passes", "summed by category"])
def either_way(request, monkeypatch):
    if request.param == "read in passes":
        monkeypatch.setattr("biascheck.regression.sample.MOST_PEOPLE_KEPT", 0)
        monkeypatch.setattr("biascheck.tallies.control_table.BLOCK_ROWS", 700)
    if request.param == "summed by category":
        monkeypatch.setattr("biascheck.regression.terms.MANY_CATEGORIES", 2)


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("reference", ["rest", "group=b"])
def test_a_logit_matches_statsmodels(reference, is_weighted, either_way):
    frame = applicants(1)
    weight = frame.weight if is_weighted else np.ones(len(frame))
    fit = smf.glm(f"prediction ~ {TERMS}", frame, family=sm.families.Binomial(), var_weights=weight).fit(cov_type="HC0")
    metrics = findings(audited(frame, **options_for(reference, is_weighted)), "a")

    odds = fit.t_test(contrast(fit, frame, reference, weight))
    assert metrics["adjusted_odds_ratio"].value == pytest.approx(np.exp(odds.effect[0]), rel=1e-7)
    assert metrics["adjusted_odds_ratio"].interval == pytest.approx(np.exp(odds.conf_int()[0]), rel=2e-3)

    def sides(coefficients):
        log_odds = fit.model.exog[:, 3:] @ coefficients[3:] + coefficients[:3, None]
        levels = np.average(1 / (1 + np.exp(-log_odds)), axis=1, weights=weight)
        return levels[0], levels @ shares(frame, reference, weight)

    for id, value_of in (("adjusted_gap", np.subtract), ("adjusted_ratio", np.divide)):
        value, steps = value_of(*sides(fit.params.values)), np.diag(fit.bse * 1e-4)
        slopes = np.array([value_of(*sides(fit.params.values + step)) - value for step in steps]) / steps.diagonal()
        margin = 1.96 * np.sqrt(slopes @ fit.cov_params() @ slopes)
        assert metrics[id].value == pytest.approx(value, rel=1e-7)
        assert metrics[id].interval == pytest.approx([value - margin, value + margin], abs=0.06 * margin)


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("reference", ["rest", "group=b"])
@pytest.mark.parametrize("region", [{}, {"controls": ["income", "age"], "strata": "region"}], ids=["term", "absorbed"])
def test_least_squares_matches_statsmodels(reference, is_weighted, region, either_way):
    frame = applicants(2)
    weight = frame.weight if is_weighted else np.ones(len(frame))
    report = on_pay(frame, **options_for(reference, is_weighted), **region)
    for id, outcome, back in (("adjusted_ratio", "np.log(pay)", np.exp), ("adjusted_gap", "pay", np.array)):
        fit = smf.wls(f"{outcome} ~ {TERMS}", frame, weights=weight).fit(cov_type="HC2")
        gap = fit.t_test(contrast(fit, frame, reference, weight))
        interval = back(gap.conf_int()[0]).tolist()
        assert findings(report, "a")[id].value == pytest.approx(back(gap.effect[0]), rel=1e-9)
        assert findings(report, "a")[id].interval == pytest.approx(interval, abs=0.002 * np.ptp(interval))

    def mean_gap(values):
        means = [np.average(values[frame.group == name], weights=weight[frame.group == name]) for name in "abc"]
        return means[0] - means @ shares(frame, reference, weight)

    drivers = report.facets[0].group("a").drivers
    parts = dict(drivers.columns)
    assert drivers.raw_gap == pytest.approx(mean_gap(frame.pay))
    assert parts["income"] == pytest.approx(fit.params["income"] * mean_gap(frame.income))
    assert sum(parts.values()) + drivers.unexplained == pytest.approx(drivers.raw_gap)


@pytest.mark.parametrize("audit", [audited, on_pay])
def test_controls_of_many_categories_fit_as_if_every_term_were_listed(audit, monkeypatch):
    frame, random = applicants(3), np.random.default_rng(3)
    frame["job"] = [f"job {number}" for number in random.integers(20, size=len(frame))]
    frame["site"] = [f"site {number}" for number in frame.age // 2]
    options = {"controls": ["job", "income", "region", "site"], "weight": "weight"}
    by_category = figures(audit(frame, **options))
    monkeypatch.setattr("biascheck.regression.terms.MANY_CATEGORIES", 1_000)
    assert by_category == pytest.approx(figures(audit(frame, **options)), rel=1e-9)


def test_the_gap_within_strata_is_mantel_and_haenszels():
    from statsmodels.stats.contingency_tables import StratifiedTable

    frame = applicants(3, groups="ab")
    tables = [pd.crosstab(rows.group, -rows.prediction).values for _, rows in frame.groupby(["region", "age"])]
    expected = StratifiedTable([table for table in tables if table.shape == (2, 2)])
    metrics = findings(audited(frame, controls=[], strata=["region", "age"]), "a")
    assert metrics["adjusted_odds_ratio"].value == pytest.approx(expected.oddsratio_pooled)
    assert metrics["adjusted_gap"].p_value == pytest.approx(expected.test_null_odds().pvalue, rel=1e-3, abs=1e-15)


@pytest.mark.parametrize("audit", [audited, on_pay])
def test_counts_are_repeated_rows(audit):
    frame = applicants(4, rows=400).assign(people=lambda rows: rows.age % 4)
    repeated = audit(frame.loc[frame.index.repeat(frame.people)], weight="weight")
    assert figures(audit(frame, count="people", weight="weight")) == pytest.approx(figures(repeated))


@pytest.mark.parametrize("audit", [audited, on_pay])
def test_a_segment_equals_a_run_on_its_rows(audit, either_way):
    frame = applicants(5).assign(site=lambda rows: np.where(rows.age % 3, "x", "y"))
    frame.loc[::9, "income"], frame.loc[::11, "region"], frame.loc[::13, "group"] = np.nan, None, None
    for segment in audit(frame, by="site").segments:
        assert figures(segment) == pytest.approx(figures(audit(frame[frame.site == segment.name].dropna())))


@pytest.mark.parametrize("audit", [audited, on_pay])
def test_units_repeats_and_constants_change_nothing(audit):
    frame = applicants(6)
    odd = frame.assign(income=frame.income * 1e6 + 1e15, months=frame.age * 12, one=1, weight=frame.weight * 1e-9)
    report = audit(odd, controls="income,age,region,months,one", weight="weight")
    assert figures(report) == pytest.approx(figures(audit(frame, weight="weight")), rel=1e-6)
    assert report.inputs.controls == ("income", "age", "region")
    assert any("'months', 'one'" in note for note in report.notes)
    assert "months" not in report.summary.conclusion


def test_a_category_with_one_outcome_leaves_the_odds_ratio_to_the_others(either_way):
    frame = applicants(7)
    certain = frame.head(40).assign(region="abroad", prediction=0)
    with_certain, without = (audited(rows, reference="group=b") for rows in (pd.concat([frame, certain]), frame))
    assert figures(with_certain)[-3:] == pytest.approx(figures(without)[-3:], rel=1e-5)


@pytest.mark.parametrize("design", [{}, {"controls": [], "strata": "region"}], ids=["fit", "strata"])
def test_the_change_from_another_model_is_paired(design):
    frame = applicants(8)
    frame["old"] = np.where((frame.group == "a") & (frame.age % 10 == 0), 0, frame.prediction)
    metrics = findings(audited(frame, versus="old", **design), "a")
    before = findings(audited(frame, prediction="old", **design), "a")
    for id in ("adjusted_gap", "adjusted_ratio", "adjusted_odds_ratio"):
        change = metrics[id].change
        assert change.before == pytest.approx(before[id].value) and change.significant
        assert np.ptp(change.interval) < np.ptp(metrics[id].interval) / 2
