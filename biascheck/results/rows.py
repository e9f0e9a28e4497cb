"""Reads a facet's arrays one group at a time."""

import math
from collections.abc import ItemsView, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import overload

import numpy as np

from biascheck.results.findings import Finding
from biascheck.results.groups import (
    AmountProfile,
    CalibrationPoint,
    Confusion,
    Decisions,
    Group,
    ScoreProfile,
    Stratum,
    ThresholdPoint,
)
from biascheck.results.readings import finding
from biascheck.results.values import AmountValues, ClassCounts, FacetValues, MetricValues, ScoreValues, StrataValues


@dataclass(frozen=True, eq=False, repr=False)
class Findings(Mapping[str, Finding]):
    """One group's findings, by metric id."""

    metrics: Mapping[str, MetricValues]
    group: int

    def __getitem__(self, id: str) -> Finding:
        return finding(self.metrics[id], self.group)

    def items(self) -> ItemsView[str, Finding]:
        return {id: finding(values, self.group) for id, values in self.metrics.items()}.items()

    def __contains__(self, id: object) -> bool:
        return id in self.metrics

    def __iter__(self) -> Iterator[str]:
        return iter(self.metrics)

    def __len__(self) -> int:
        return len(self.metrics)

    def __repr__(self) -> str:
        return repr(dict(self))


@dataclass(frozen=True, eq=False, repr=False)
class GroupRows(Sequence[Group]):
    """The groups at these `places` of the arrays, which all have one `reference`."""

    values: FacetValues
    places: range
    reference: str

    def __len__(self) -> int:
        return len(self.places)

    @overload
    def __getitem__(self, position: int) -> Group: ...

    @overload
    def __getitem__(self, position: slice) -> Sequence[Group]: ...

    def __getitem__(self, position: int | slice) -> Group | Sequence[Group]:
        if isinstance(position, slice):
            return tuple(map(self._group, self.places[position]))
        return self._group(self.places[position])

    def _group(self, place: int) -> Group:
        values = self.values
        return Group(
            name=values.names.names[place],
            parts=values.names.parts[place],
            rows=round(values.names.people[place]),
            reference=self.reference,
            is_reference=bool(values.is_reference[place]),
            small=bool(values.is_small[place]),
            counts=None if values.confusion is None else Confusion(*values.confusion.item(place)),
            metrics=Findings(values.metrics, place),
            strata=_strata(values.strata, place) if values.strata else (),
            scores=_score_profile(values.scores, place) if values.scores else None,
            decisions=None if values.decisions is None else Decisions(*values.decisions.item(place)),
            amounts=_amount_profile(values.amounts, place) if values.amounts else None,
            quarters=() if values.quarters is None else tuple(values.quarters[place].tolist()),
            class_counts=_class_counts(values.class_counts, place) if values.class_counts else (),
            drivers=values.controls.drivers[place] if values.controls else None,
            overlap=values.controls.overlaps[place] if values.controls else None,
        )


def _strata(strata: StrataValues, place: int) -> tuple[Stratum, ...]:
    rows = strata.rows[strata.starts[place] : strata.starts[place + 1]].tolist()
    return tuple(Stratum(strata.names[stratum], *figures) for stratum, *figures in rows)


def _score_profile(scores: ScoreValues, place: int) -> ScoreProfile | None:
    shares, *rates = scores.curves[place].T.tolist()
    if math.isnan(shares[0]):
        return None
    tenths = [] if scores.calibration is None else scores.calibration[place].tolist()
    return ScoreProfile(
        edges=scores.edges,
        shares=tuple(shares),
        thresholds=tuple(map(ThresholdPoint, scores.edges, *rates)),
        calibration=tuple(
            CalibrationPoint(mean, rate, round(people)) for mean, rate, people in tenths if not math.isnan(rate)
        ),
    )


def _amount_profile(amounts: AmountValues, place: int) -> AmountProfile | None:
    shares = tuple(amounts.shares[place].tolist())
    mean_errors = () if amounts.mean_errors is None else tuple(amounts.mean_errors[place].tolist())
    return None if math.isnan(shares[0]) else AmountProfile(amounts.edges, shares, mean_errors)


def _class_counts(counts: ClassCounts, place: int) -> tuple[tuple[int, ...], ...]:
    cells, matrix = slice(counts.starts[place], counts.starts[place + 1]), np.zeros((counts.classes, counts.classes))
    np.add.at(matrix, (counts.labels[cells], counts.predictions[cells]), counts.people[cells])
    return tuple(map(tuple, matrix.round().astype(int).tolist()))
