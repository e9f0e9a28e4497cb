"""How often the intervals of amounts and of several classes hold the true value. Each trial is one segment."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from biascheck.analysis.facets import analyse
from biascheck.arrays import quietly
from biascheck.metrics import CATALOGUE
from biascheck.plan import Invocation
from biascheck.planning import make_plan
from biascheck.settings.config import python_settings
from biascheck.sources import open_source
from biascheck.tallies.scan import tally
from tests.simulation.tables import Share, Table

RUNS = 2_000
TARGET = 0.94
# The group's rows, and its reference's.
SIZES = ((15, 60), (30, 30), (30, 300), (100, 100), (200, 400))
# The true values come from a sample of so many rows for each trial.
POPULATION_PER_RUN = 1_000
CLASS_SHARES = (0.5, 0.3, 0.2)

SHAPES = {
    "normal": lambda random, size: random.normal(50, 8, size),
    "pay": lambda random, size: random.lognormal(4, 0.5, size),
    "very skewed": lambda random, size: random.lognormal(4, 0.9, size),
}
AMOUNTS = {
    "mean_label": lambda label, prediction: label.mean(),
    "median_label": lambda label, prediction: np.median(label),
    "mean_prediction": lambda label, prediction: prediction.mean(),
    "mean_error": lambda label, prediction: (prediction - label).mean(),
    "mae": lambda label, prediction: np.abs(prediction - label).mean(),
    "rmse": lambda label, prediction: np.sqrt(((prediction - label) ** 2).mean()),
}
CLASSES = {
    "accuracy": lambda label, prediction: (label == prediction).mean(),
    "balanced_accuracy": lambda label, prediction: np.mean(
        [(prediction[label == code] == code).mean() for code in range(len(CLASS_SHARES))]
    ),
}


class Kind(NamedTuple):
    """`draw` gives so many labels and predictions, for the group or for its reference."""

    name: str
    draw: Callable
    task: str = "numeric"
    is_weighted: bool = False


def _amounts(shape):
    def draw(random, size, is_group):
        """Errors grow with the amount, as those of a model of pay do."""
        label = shape(random, size) * (0.85 if is_group else 1)
        return label, np.abs(label + random.normal(-0.3 * is_group, 1, size) * np.sqrt(label) / 2)

    return draw


def _classes(random, size, is_group):
    label = random.choice(len(CLASS_SHARES), size, p=CLASS_SHARES)
    is_right = random.random(size) < np.array([0.85, 0.7, 0.5 if is_group else 0.7])[label]
    return label, np.where(is_right, label, (label + 1) % len(CLASS_SHARES))


def _truths(random, draw, formulas, size):
    group, reference = draw(random, size, True), draw(random, size, False)
    truths = {}
    for id, formula in formulas.items():
        own, other = formula(*group), formula(*reference)
        truths |= {id: own, f"{id}_gap": own - other} | ({} if id == "mean_error" else {f"{id}_ratio": own / other})
    return truths


def _by_trial(table, **options):
    """The facet's analysis in each trial, without the wording and the summary that a report would add."""
    settings = python_settings("sex", None, {"by": "trial", **options})
    with open_source(table, settings) as source:
        plan = make_plan(source, settings, Invocation())
        counted = tally(source, plan.columns, plan.statistics)
    return analyse(counted, plan.narrowed(counted))[1].facets[0]


@quietly
def _coverage(random, kind, truths, sizes, runs):
    """By metric: the share of trials whose interval holds the truth."""
    parts = []
    for name, size in zip(("g", "r"), sizes, strict=True):
        label, prediction = kind.draw(random, size * runs, name == "g")
        columns = {"label": label, "prediction": prediction, "weight": random.uniform(0.3, 3, len(label))}
        parts.append(pa.table({"sex": [name] * len(label), "trial": np.repeat(np.arange(runs), size), **columns}))
    weight = "weight" if kind.is_weighted else None
    facet = _by_trial(pa.concat_tables(parts), task=kind.task, metrics=list(truths), weight=weight)
    is_group, covered = np.array(facet.counts.names) == "g", {}
    for id, truth in truths.items():
        low, high = facet.measured(CATALOGUE[id]).estimate.interval(facet.method.level)
        covered[id] = np.mean(((low <= truth) & (truth <= high))[is_group])
    return covered


KINDS = [
    *(Kind(name, _amounts(shape)) for name, shape in SHAPES.items()),
    Kind("pay, weighted", _amounts(SHAPES["pay"]), is_weighted=True),
    Kind("three classes", _classes, task="multiclass"),
]


def of_amounts_and_classes(runs=RUNS):
    random, rows = np.random.default_rng(16), []
    for kind in KINDS:
        formulas = AMOUNTS if kind.task == "numeric" else CLASSES
        truths = _truths(random, kind.draw, formulas, size=POPULATION_PER_RUN * runs)
        by_size = [_coverage(random, kind, truths, sizes, runs) for sizes in SIZES]
        for quantity in formulas:
            ids = [id for id in truths if id.removesuffix("_gap").removesuffix("_ratio") == quantity]
            shares = np.array([[covered[id] for covered in by_size] for id in ids])
            rows.append([kind.name, quantity, Share(shares.mean(axis=1).min(), least=TARGET), Share(shares.min())])
    title = "Coverage of 95% intervals for amounts and classes: the lowest of a level, its gap and its ratio"
    return Table(title, ["Data", "Metric", "Mean over sizes", "Worst size"], rows)
