"""A few extreme amounts in one group neither make a gap against the others nor hide one."""

import pytest

from biascheck import audit
from tests.support import save

PAYS = range(400, 600, 2)


def pay(**factors):
    return {(group, pay * factors.get(group, 1), site): 3 for group in "ABCD" for pay in PAYS for site in "xy"}


def summary_of(rows, **options):
    return audit(save("group,label,site", rows), "group", **options).summary


@pytest.mark.parametrize("options", [{}, {"controls": "site"}])
def test_outliers_make_no_gap_against_the_others(options):
    summary = summary_of(pay() | {("D", 30_000, site): 10 for site in "xy"}, **options)
    assert {highlight.group for highlight in summary.highlights} == {"D"}
    assert "few extreme values make most of the gap for the group D" in summary.conclusion
    assert "gap against" not in summary.conclusion


@pytest.mark.parametrize("options", [{}, {"controls": "site"}])
def test_a_real_gap_stands_beside_outliers(options):
    summary = summary_of(pay(B=0.8) | {("D", 30_000, site): 10 for site in "xy"}, **options)
    assert {highlight.group for highlight in summary.highlights} == {"B"}


def test_a_group_that_is_paid_more_throughout_leaves_the_others_behind():
    assert {highlight.group for highlight in summary_of(pay(D=3)).highlights} == {"A", "B", "C"}


def test_huge_errors_in_one_group_do_not_hide_anothers():
    errors = {"A": 10, "B": 30, "C": 10, "D": 10}
    rows = {
        (group, pay, pay + sign * error + pay % 7): 2
        for group, error in errors.items()
        for pay in PAYS
        for sign in (-1, 1)
    }
    path = save("group,label,prediction", rows | {("D", 500, 30_000): 2})
    report = audit(path, "group", fail_if="mae_ratio>1.25", allow_inconclusive=True)
    (check,) = (check for check in report.gate.checks if check.added_for)
    assert (report.exit_code, check.group, check.value) == (3, "B", pytest.approx(3))
    assert "xtreme values in the group D hide a clear gap against the group B" in report.summary.conclusion
