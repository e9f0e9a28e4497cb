"""Random rows with every kind of column, and their audit."""

import math
import random
from typing import NamedTuple

import pyarrow as pa
import pytest

import biascheck
from tests.metrics.formulas import Case, favourable_rate, grouped


class Row(NamedTuple):
    group: str | None = None
    label: str | None = None
    prediction: int | None = None
    old: int | None = None
    stratum: str | None = None
    segment: str | None = None
    score: float | None = None
    x: float | None = None
    kind: str | None = None
    weight: float = 1
    people: int = 1

    @property
    def y(self):
        return None if self.label is None else int(self.label == "yes")


def random_rows(seed, size=90, groups=3, missing=0.0, labels=("yes", "no"), weights=(1,), people=(1,), **choices):
    """Any other field can be given the values to choose from. Few values of `x` and `score` make many ties."""
    rng = random.Random(seed)
    choices = {
        "group": [f"g{at}" for at in range(groups)],
        "label": labels,
        "prediction": (0, 1),
        "old": (0, 1),
        "stratum": "abc",
        "segment": "pq",
        "score": [at / 40 for at in range(41)],
        "x": (0, 1, 2, 3.5, 7, 10),
        "kind": ("red", "green", "blue"),
    } | choices
    return [
        Row(
            **{field: None if rng.random() < missing else rng.choice(values) for field, values in choices.items()},
            weight=rng.choice(weights),
            people=rng.choice(people),
        )
        for _ in range(size)
    ]


def table_of(rows):
    return pa.table(dict(zip(Row._fields, map(list, zip(*rows, strict=True)), strict=True)))


def audited(rows, data=None, **options):
    """Every metric. Weights and counts are named only where they are not all 1, as those are other paths."""
    usual = {"metrics": "all", "strata": "stratum", "score": "score", "features": ["x", "kind"]}
    if any(row.label not in ("yes", "no", None) for row in rows):
        usual |= {"positive": "yes", "prediction_positive": "1"}
    usual |= {"weight": "weight"} if any(row.weight != 1 for row in rows) else {}
    usual |= {"count": "people"} if any(row.people != 1 for row in rows) else {}
    return biascheck.audit(table_of(rows) if data is None else data, "group", **usual | options)


def one_by_one(rows):
    return [row._replace(people=1) for row in rows for _ in range(row.people)]


def cases(rows, reference="rest", min_group_size=0, adverse=False, definitions=None, has_predictions=True):
    """Each group's case, and the name of the reference group if there is one."""
    everyone = [row for row in one_by_one(rows) if row.group is not None]
    groups = dict(sorted(grouped(everyone, lambda row: row.group).items()))
    large = [name for name, own in groups.items() if len(own) >= min_group_size]
    shared = Case([], [], None, everyone, adverse, definitions == "clarify", has_predictions)
    if reference == "largest":
        named = max(groups, key=lambda name: len(groups[name]))
    elif reference == "highest":
        named = max(large, key=lambda name: favourable_rate(shared, groups[name]))
    else:
        named = reference.partition("=")[2]
    return {
        name: shared._replace(
            g=own,
            r=groups.get(named, []) if named else [row for row in everyone if row.group != name],
            rivals=[groups[other] for other in large if other != name] if name in large else None,
        )
        for name, own in groups.items()
    }, named


def by_group(scope):
    return {(group.name, id): found for group in scope.facets[0].groups for id, found in group.metrics.items()}


def numbers(scope):
    """Every figure of every finding, to compare with `close`."""
    found = by_group(scope) | {(None, id): own for id, own in scope.overall.items()}
    return {
        (*key, at): math.nan if number is None else float(number)
        for key, own in found.items()
        for at, number in enumerate((own.value, *(own.interval or (None, None)), own.p_value, own.few_rows))
    }


def close(expected, within=1e-7):
    return pytest.approx(expected, rel=within, abs=within, nan_ok=True)
