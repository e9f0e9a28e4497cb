"""Where no candidate is best, the conclusion still tells of the one that would close the gap."""

import biascheck
from tests.support import save


def test_a_slight_gain_by_chance_does_not_hide_a_large_one_at_a_price():
    # The columns are the model in use, one that is almost the same, and one that closes the gap.
    rows = {("A", 1, 1, 1, 1): 500, ("A", 0, 0, 0, 0): 500, ("B", 1, 1, 1, 1): 300, ("B", 0, 0, 0, 0): 499}
    rows |= {("B", 0, 0, 0, 1): 200, ("B", 0, 0, 1, 0): 1}
    path = save("group,label,old,near,bold", rows)
    text = biascheck.compare(path, facets="group", models=["old", "near", "bold"]).conclusion
    assert "bold would reach 1.000, for 10.0 points of accuracy" in text


def test_labels_of_the_approved_alone_cannot_settle_accuracy():
    rows = {("A", 1, 1, 1): 400, ("A", 1, 1, 0): 100, ("A", "", 0, 0): 500}
    rows |= {("B", 1, 1, 1): 300, ("B", "", 0, 1): 100, ("B", "", 0, 0): 600}
    text = biascheck.compare(save("group,label,old,new", rows), facets="group", models=["old", "new"]).conclusion
    assert "new would reach 1.000" in text and "nobody who is rejected by the model in use has a label" in text
