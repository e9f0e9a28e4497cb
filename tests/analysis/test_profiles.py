import pytest

from tests.metrics.rows import audited, close, random_rows


@pytest.mark.parametrize("operator, adverse", [(">=", False), (">=", True), ("<", False)])
def test_a_point_of_the_curves_equals_an_audit_at_that_threshold(operator, adverse):
    rows = random_rows(0, size=200, missing=0.05, weights=(0.5, 1, 3))
    options = {"adverse": adverse, "metrics": "selection_rate,fpr,fnr,impact_ratio", "features": None}
    points = audited(rows, threshold=f"{operator}0.5", **options).facets[0].group("g0").scores.thresholds
    for point in points[3::4]:
        found = audited(rows, threshold=f"{operator}{point.threshold}", **options).facets[0].group("g0").metrics
        assert point[1:] == close(tuple(found[id].value for id in point._fields[1:]))
