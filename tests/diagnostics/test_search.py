import numpy as np
import pyarrow as pa
import pytest
from scipy import stats

from biascheck import InputError, audit
from tests.support import save

ROWS = 8000
COLUMNS = ["sex", "region", "job", "age"]


def people():
    rng = np.random.default_rng(0)
    choices = {"sex": list("FM"), "region": list("NESW"), "job": list("abc"), "age": range(20, 60), "label": (0, 1)}
    return {name: rng.choice(values, ROWS) for name, values in choices.items()}


def searched(data, error_rate, **options):
    data["prediction"] = data["label"] ^ (np.random.default_rng(1).random(ROWS) < error_rate)
    return audit(pa.table(data), "sex", metrics="DI", **{"search": COLUMNS} | options).search


def conditions(search):
    return [dict(found.conditions) for found in search.subgroups]


def test_noise_gives_nothing_and_says_how_many_were_tried():
    search = searched(people(), 0.15)
    # With 2, 4, 3 and 4 levels, there are 13 single conditions, 62 pairs and 128 triples.
    assert (search.subgroups, search.tried) == ((), 203) and "203 subgroups" in search.verdict


def test_a_planted_subgroup_is_found_without_its_parents_or_its_parts():
    data = people()
    hurt = (data["region"] == "E") & (data["job"] == "c")
    search = searched(data, np.where(hurt, 0.3, 0.15))
    assert conditions(search) == [{"region": "E", "job": "c"}]
    found, wrong = search.subgroups[0], data["label"] != data["prediction"]
    assert (found.rows, found.value, found.rest) == pytest.approx((hurt.sum(), wrong[hurt].mean(), wrong[~hurt].mean()))
    table = stats.contingency.crosstab(hurt, wrong).count
    expected = stats.chi2_contingency(table, correction=False, lambda_="log-likelihood").pvalue * search.tried
    assert found.p_value == pytest.approx(expected, rel=1e-6, abs=0)


def test_two_causes_rank_worst_first_and_their_overlaps_are_not_findings():
    data = people()
    rate = np.select([(data["age"] >= 50) & (data["sex"] == "F"), data["region"] == "N"], [0.6, 0.3], 0.1)
    assert conditions(searched(data, rate)) == [{"sex": "F", "age": ">=50"}, {"region": "N"}]


def test_another_rate_can_be_searched():
    data = people()
    rate = np.select(
        [(data["job"] == "a") & (data["label"] == 0), (data["job"] == "b") & (data["label"] == 1)], [0.4] * 2, 0.1
    )
    found = {metric: searched(data, rate, search_metric=metric) for metric in ("fpr", "recall")}
    assert [conditions(search) for search in found.values()] == [[{"job": "a"}], [{"job": "b"}]]
    assert found["recall"].subgroups[0].value == pytest.approx(0.6, abs=0.04)
    with pytest.raises(InputError, match="--search-metric cannot be 'f1'"):
        searched(data, rate, search_metric="f1")


@pytest.mark.parametrize("adverse, job, rate", [(False, "low", 0.2), (True, "high", 0.2)])
def test_without_labels_it_searches_the_favourable_rate(adverse, job, rate):
    selected = {"low": 40, "middle": 100, "high": 160}
    rows = {("F", name, yes): k if yes else 200 - k for name, k in selected.items() for yes in (0, 1)}
    first = audit(save("sex,job,prediction", rows), "sex", search="job", adverse=adverse).search.subgroups[0]
    assert (dict(first.conditions), first.metric, first.value) == ({"job": job}, "favourable_rate", pytest.approx(rate))


def test_with_weights_a_condition_that_excludes_nobody_is_never_added():
    data = people()
    data |= {"country": ["X"] * ROWS, "w": np.random.default_rng(2).random(ROWS) + 0.5}
    data["area"] = np.where(data["region"] < "O", "upper", "lower")
    search = searched(
        data, np.where(data["region"] == "E", 0.3, 0.15), weight="w", search=[*COLUMNS, "country", "area"]
    )
    assert conditions(search) == [{"region": "E"}]


def test_the_least_size_is_kept():
    data = people()
    rate = np.where((data["region"] == "E") & (data["job"] == "c"), 0.5, 0.1)
    found = searched(data, rate, min_group_size="20%").subgroups
    assert found and min(own.rows for own in found) >= ROWS / 5


@pytest.mark.parametrize("alike_at_the_start", [0, 3000])
def test_a_decimal_comma_does_not_reach_a_typed_float(alike_at_the_start):
    ratios = np.random.default_rng(2).uniform(0, 3, ROWS).round(3)
    ratios[:alike_at_the_start] = 1.125
    table = pa.table({"sex": people()["sex"], "ratio": ratios, "prediction": ratios < 2})
    plain, with_comma = (audit(table, "sex", search="ratio", **options).search for options in ({}, {"decimal": ","}))
    assert plain.subgroups and plain == with_comma


@pytest.mark.parametrize("options", [{}, {"decimal": ","}])
def test_a_quantity_with_a_decimal_comma_gives_what_a_point_does(options):
    data = people() | {"ratio": np.random.default_rng(2).integers(0, 3000, ROWS) / 1000}
    with_points = searched(data, np.where(data["ratio"] > 2.25, 0.5, 0.1), search="ratio")
    pa.table(data).to_pandas().to_csv("data.csv", sep=";", decimal=",", index=False)
    with_commas = audit("data.csv", "sex", search="ratio", **options).search
    assert with_points.subgroups and with_commas.subgroups == with_points.subgroups
