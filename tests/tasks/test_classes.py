"""Several classes: each against the others, all together, and what the gate and the conclusion make of them."""

import json

import jsonschema
import numpy as np
import pandas as pd
import pytest

from biascheck import audit
from tests.metrics.rows import close, numbers
from tests.support import ROOT

CLASSES = ("low", "routine", "urgent")


def triage(size=900, seed=0, groups="FMX", missed=0.0, missing=0.0):
    """`missed` of women's urgent cases are taken for routine."""
    random = np.random.default_rng(seed)
    sex, label = random.choice(list(groups), size), random.choice(CLASSES, size)
    prediction, old = (np.where(random.random(size) < 0.8, label, random.choice(CLASSES, size)) for _ in range(2))
    prediction = np.where((sex == "F") & (label == "urgent") & (random.random(size) < missed), "routine", prediction)
    site = random.choice(["p", "q"], size)
    data = pd.DataFrame({"sex": sex, "label": label, "prediction": prediction, "old": old, "site": site})
    return data.mask(random.random(data.shape) < missing).assign(weight=random.choice([0.5, 1, 3], size))


def rounded(report):
    return json.loads(report.to_json(), parse_float=lambda text: round(float(text), 9))


def failures(report):
    return [(check.group, check.class_name) for check in report.gate.checks if check.verdict == "fail"]


@pytest.mark.parametrize("options", [{}, {"weight": "weight", "reference": "sex=M", "strata": "site"}])
def test_each_class_is_as_positive_gives_it(options):
    data = triage(missing=0.05)
    for of_class in audit(data, "sex", metrics="all", **options).classes:
        found, alone = numbers(of_class), numbers(audit(data, "sex", metrics="all", positive=of_class.name, **options))
        assert found == close({key: alone[key] for key in found})
        assert of_class.facets[0].group("F").metrics["selection_rate"].favours is None


@pytest.mark.parametrize("options", [{}, {"reference": "largest"}, {"by": "site", "versus": "old"}])
def test_classes_that_are_measured_together_read_as_if_alone(options, monkeypatch):
    data = triage(missing=0.05)
    together = audit(data, "sex", metrics="all", **options)
    for of_class in together.classes:
        assert f"as '{of_class.name}'" in of_class.facets[0].group("F").metrics["selection_rate"].reading
    monkeypatch.setattr("biascheck.analysis.classes.MOST_GROUPS_AT_ONCE", 1)
    alone = audit(data, "sex", metrics="all", **options)
    assert rounded(together) == rounded(alone)


def test_accuracy_is_over_all_classes_that_a_group_has():
    data = triage(missing=0.05).query("not (sex == 'X' and label == 'low')")
    report = audit(data, "sex", metrics="all")
    for name, rows in data.dropna(subset=["label", "prediction"]).groupby("sex"):
        metrics, is_right = report.facets[0].group(name).metrics, rows.label == rows.prediction
        assert metrics["accuracy"].value == close(is_right.mean())
        assert metrics["balanced_accuracy"].value == close(is_right.groupby(rows.label).mean().mean())
        assert "recall" not in metrics
    assert report.classes[0].facets[0].group("X").metrics["recall"].status == "undefined"


def test_a_change_in_balanced_accuracy_is_as_unsure_as_one_in_accuracy():
    metrics = audit(triage(), "sex", versus="old", metrics="all").facets[0].group("F").metrics
    for ending in ("", "_gap", "_ratio"):
        balanced, plain = (np.ptp(metrics[id + ending].change.interval) for id in ("balanced_accuracy", "accuracy"))
        assert balanced == pytest.approx(plain, rel=0.15)


def test_the_conclusion_names_the_class_and_what_it_is_taken_for():
    report = audit(triage(missed=0.5), "sex", fail_if=["recall_ratio<0.8"], by="site")
    assert "mistakes 'urgent' for 'routine'" in report.summary.conclusion
    assert set(failures(report)) == {("F", "urgent")}
    assert "What each class is taken for" in report.to_html()
    assert set(report.to_pandas()["class"].dropna()) == set(CLASSES)
    jsonschema.validate(report.to_dict(), json.loads((ROOT / "biascheck/report.schema.json").read_text()))


def test_equal_accuracy_does_not_hide_unequal_classes():
    data = triage(size=3000, groups="FM").assign(prediction=lambda data: data.label)
    is_hard = data.label == np.where(data.sex == "F", "urgent", "low")
    data.loc[is_hard & (data.index % 5 < 2), "prediction"] = "routine"
    report = audit(data, "sex")
    assert not report.facets[0].group("F").metrics["accuracy"].significant
    assert "is rightly predicted as" in report.summary.conclusion


@pytest.mark.parametrize("absent", ["label", "prediction"])
def test_one_column_of_classes_shows_who_gets_which(absent):
    data = triage(size=3000, missed=0.6).assign(label=lambda data: data.prediction).drop(columns=absent)
    report = audit(data, "sex", task="multiclass")
    assert (
        "the group F" in report.summary.conclusion.replace("The", "the") and "No gap" not in report.summary.conclusion
    )
    assert "urgent" in report.to_html() and "urgent" in str(report)


def test_a_baseline_and_a_waiver_go_by_class():
    audit(triage(size=3000), "sex", metrics="recall_ratio").save("old.json")
    gate = {"baseline": "old.json", "fail_if": ["worse(recall_ratio)>0.2"]}
    assert audit(triage(size=3000, seed=1), "sex", **gate).exit_code == 0
    worse = triage(size=3000, seed=1, missed=0.4)
    assert ("F", "urgent") in failures(audit(worse, "sex", **gate))
    for class_name, exit_code in (("low", 1), ("urgent", 0)):
        waiver = {"facet": "sex", "class": class_name, "reason": "Known", "expires": "2999-01-01"}
        assert audit(worse, "sex", waive=[waiver], **gate).exit_code == exit_code


def test_the_gate_looks_at_unknown_rows_and_missing_predictions():
    data = triage(size=3000, missed=0.6)
    is_missed = (data.sex == "F") & (data.label == "urgent") & (data.prediction == "routine")
    for hidden in (
        data.assign(sex=data.sex.mask(data.sex == "F")),
        data.assign(prediction=data.prediction.mask(is_missed)),
    ):
        assert audit(hidden, "sex", fail_if=["recall_ratio<0.8"]).exit_code == 3


def test_pages_hide_a_tiny_group_in_every_class():
    tiny = pd.DataFrame({"sex": "Z", "label": ["low", "low"], "prediction": ["low", "urgent"]})
    report = audit(pd.concat([triage(), tiny]), "sex", fail_if=["impact_ratio<0.8"], by="site")
    lines = [line for line in report.to_markdown().splitlines() if ": Z" in line]
    assert lines and all("hidden" in line and "%" not in line for line in lines)
    assert "<caption><bdi>Z" not in report.to_html()


def test_the_terminal_shows_the_class_that_stands_out_among_many():
    random = np.random.default_rng(0)
    sex, label = random.choice(["F", "M"], 9000), random.integers(0, 30, 9000)
    data = pd.DataFrame({"sex": sex, "label": label, "prediction": np.where((sex == "F") & (label == 27), 3, label)})
    text = str(audit(data, "sex", task="multiclass"))
    assert "27: F" in text and len(text.splitlines()) < 70
