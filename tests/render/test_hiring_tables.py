"""The hiring summary says truly what was counted, also for a table of applicants and selected."""

from biascheck import audit
from tests.support import save


def summary(**options):
    path = save("sex,applicants,hired", {("F", 400, 80): 1, ("M", 500, 150): 1, ("Unknown", 70, 14): 1})
    return audit(path, "sex", prediction="hired", out_of="applicants", layout="hiring", **options).to_markdown()


def test_the_number_selected_is_no_value_of_a_column():
    assert "hired, out of applicants" in summary() and "hired is 1" not in summary()


def test_a_category_named_unknown_is_counted_as_unknown():
    assert "stands for unknown sex: 70." in summary() and "not in this table: 0" not in summary()
    assert "not in this table: 70." in summary(missing="Unknown")
