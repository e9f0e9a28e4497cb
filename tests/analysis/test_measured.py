"""The range that a gap could have, had the unknown facets been known."""

from itertools import product

import pytest

from biascheck import audit
from tests.support import findings, save

KNOWN = {("a", 1): 12, ("a", 0): 28, ("b", 1): 30, ("b", 0): 20, ("c", 1): 5, ("c", 0): 5}


@pytest.mark.parametrize("adverse", [False, True])
@pytest.mark.parametrize("reference, hits, size", [("rest", 35, 60), ("group=b", 30, 50)])
@pytest.mark.parametrize("column, gap, ratio", [("prediction", "DPPL", "DI"), ("label", "DPL", "base_rate_ratio")])
def test_the_range_spans_every_way_of_placing_the_unknown_rows(column, gap, ratio, reference, hits, size, adverse):
    path = save(f"group,{column}", KNOWN | {("", 1): 4, ("", 0): 7})
    found = findings(audit(path, "group", reference=reference, adverse=adverse, metrics=[gap, ratio]), "a")
    placings = [
        ((12 + yes) / (40 + yes + no), (hits + 4 - yes) / (size + 11 - yes - no))
        for yes, no in product(range(5), range(8))
    ]
    best_first = slice(None, None, -1 if adverse else 1)
    gaps, ratios = [other - own for own, other in placings], [own / other for own, other in placings]
    assert found[gap].unknown_range == pytest.approx((min(gaps), max(gaps))[best_first])
    assert found[ratio].unknown_range == pytest.approx((max(ratios), min(ratios))[best_first])


def test_without_unknown_rows_there_is_no_range():
    assert findings(audit(save("group,prediction", KNOWN), "group"), "a")["DPPL"].unknown_range is None
