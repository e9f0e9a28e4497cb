"""Given labels, a gate from `init` also blocks a model that becomes less accurate for one group."""

import biascheck
from tests.support import matrices, save

GOOD, GUESSING = (450, 50, 50, 450), (250, 250, 250, 250)


def gate_on(path):
    return biascheck.audit(path, config="biascheck.toml")


def test_a_model_that_guesses_for_one_group_at_the_same_rate_fails():
    biascheck.init(matrices(A=GOOD, B=GOOD), "group", label="label")
    assert gate_on("data.csv").exit_code == 0
    report = gate_on(matrices(A=GOOD, B=GUESSING))
    assert report.exit_code == 1
    assert {check.rule for check in report.gate.needing_attention()} == {"worse(accuracy_gap)>0.05"}


def test_a_model_that_is_mended_passes():
    biascheck.init(matrices(A=GOOD, B=GUESSING), "group", label="label")
    assert gate_on(matrices(A=GOOD, B=GOOD)).exit_code == 0


def test_labels_of_the_approved_alone_get_no_guard():
    rows = {(group, *cell): n for group in "AB" for cell, n in (((1, 1), 450), ((0, 1), 50), (("", 0), 500))}
    biascheck.init(save("group,label,prediction", rows), "group", label="label")
    assert {check.metric for check in gate_on("data.csv").gate.checks} == {"impact_ratio"}
