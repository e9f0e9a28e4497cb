import numpy as np
import pandas as pd
import pytest

from biascheck import audit, compare
from biascheck.render.blanks import is_hidden
from biascheck.render.publishing import for_page
from tests.render.test_html import words


def pay(others, rows_with_pay=1):
    rng = np.random.default_rng(0)
    groups = [name for name in others for _ in range(100)] + ["Small"] * 24
    labels = [*rng.normal(100, 5, 100 * len(others)), *[7431.0] * rows_with_pay, *[np.nan] * (24 - rows_with_pay)]
    people = np.arange(len(groups))
    people[-24:][:rows_with_pay] = 9999
    return pd.DataFrame({"g": groups, "label": labels, "person": people})


@pytest.mark.parametrize("others", ["F", "FM"])
@pytest.mark.parametrize(("rows_with_pay", "options"), [(1, {}), (12, {"id": "person"})])
def test_one_persons_pay_is_hidden_in_a_larger_group(others, rows_with_pay, options):
    report = audit(pay(others, rows_with_pay), "g", hide_under=10, **options)
    assert "7,431" in str(report)
    assert "7,431" not in report.to_markdown() + words(report.to_html())


def test_a_group_without_any_outcome_is_not_hidden():
    report = audit(pay("FM", rows_with_pay=0), "g", hide_under=10)
    assert not is_hidden(for_page(report).facets[0].group("Small").metrics["mean_label"])


def test_a_rate_of_few_is_hidden_and_the_groups_selection_rate_stays():
    rows = [("A", 1, 1)] * 50 + [("A", 0, 0)] * 50 + [("B", 1, 0)] * 4 + [("B", 0, 0), ("B", 0, 1)] * 40
    report = audit(pd.DataFrame(rows, columns=["g", "label", "prediction"]), "g", hide_under=10)
    first, second = (for_page(report).facets[0].group(name).metrics for name in "AB")
    assert is_hidden(second["recall"]) and is_hidden(second["RD"]) and is_hidden(first["RD"])
    assert first["recall"].value == 1 and second["selection_rate"].value == 40 / 84


def test_few_labels_do_not_hide_a_gap_in_selection():
    rows = [("A", 1, 1)] * 200 + [("A", 0, 0)] * 50 + [("B", None, 0)] * 200 + [("B", 1, 1)]
    conclusion = for_page(audit(pd.DataFrame(rows, columns=["g", "label", "prediction"]), "g")).summary.conclusion
    assert "B is selected less often" in conclusion and "100.0%" not in conclusion


def test_a_main_gap_does_not_quote_a_recall_of_few_in_one_class():
    rows = [(group, name, name) for group, names in (("A", "abc"), ("B", "ab")) for name in names] * 200
    rows += [("B", "c", "a")] * 7 + [("B", "c", "c")]
    report = audit(pd.DataFrame(rows, columns=["g", "label", "prediction"]), "g", hide_under=10)
    assert "12.5%" in report.to_json()
    assert "12.5%" not in report.to_markdown() and "mistakes" not in report.summary.conclusion


def test_a_comparison_of_models_hides_the_errors_of_few():
    data = pay("FM", rows_with_pay=4)
    data["old"], data["new"] = np.random.default_rng(1).normal(100, 5, (2, len(data)))
    data = pd.concat([data, data[data.label.isna()]])
    comparison = compare(data, facets="g", models=["old", "new"], hide_under=10)
    assert all(one.worst.fewest_people == 4 for one in comparison.candidates)
    assert "hidden" in comparison.to_markdown()
