"""A facet's groups with their findings, in the whole data set or in one segment."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from biascheck.results.controls import Drivers, Overlap, Proxy
from biascheck.results.findings import Finding
from biascheck.results.headcounts import Headcounts


class Confusion(NamedTuple):
    tp: int
    fn: int
    fp: int
    tn: int


class Stratum(NamedTuple):
    """The positive rate of a group and of its reference within one stratum; NaN without rows."""

    name: str
    rows: int
    rate: float
    reference_rows: int
    reference_rate: float


class ThresholdPoint(NamedTuple):
    threshold: float
    selection_rate: float
    fpr: float
    fnr: float
    impact_ratio: float


class CalibrationPoint(NamedTuple):
    mean_score: float
    base_rate: float
    rows: int


class ScoreProfile(NamedTuple):
    """`shares[i]` of the group score from `edges[i]` up to, but not including, `edges[i + 1]`."""

    edges: tuple[float, ...]
    shares: tuple[float, ...]
    thresholds: tuple[ThresholdPoint, ...]
    calibration: tuple[CalibrationPoint, ...]


class AmountProfile(NamedTuple):
    """The predictions or, without those, the labels, in bins as in a `ScoreProfile`.

    `mean_errors` has each bin's, or NaN for a bin of few people. It is empty unless there are both.
    """

    edges: tuple[float, ...]
    shares: tuple[float, ...]
    mean_errors: tuple[float, ...]


class Decisions(NamedTuple):
    """Some people's predictions or, without those, their labels: what a later run needs of a baseline.

    `rows` have a decision and `missing_rows` lack it, or lack a weight. `rate` is the share that is positive.
    """

    rows: int
    missing_rows: int
    rate: float
    effective_rows: float


class Group(NamedTuple):
    name: str
    parts: tuple[str, ...]
    rows: int
    reference: str
    is_reference: bool
    small: bool
    counts: Confusion | None
    metrics: Mapping[str, Finding]
    strata: tuple[Stratum, ...] = ()
    scores: ScoreProfile | None = None
    decisions: Decisions | None = None
    amounts: AmountProfile | None = None
    # The group's share of the people in each quarter by label, lowest first.
    quarters: tuple[float, ...] = ()
    # With several classes: its people by label, and then by prediction.
    class_counts: tuple[tuple[int, ...], ...] = ()
    drivers: Drivers | None = None
    overlap: Overlap | None = None


class Facet(NamedTuple):
    """`worst_first` holds the positions of all groups, by the evidence that they are treated worse.

    A group is put into words only when it is read from `groups`, so showing 50 of 50,000 costs only those.
    """

    name: str
    columns: tuple[str, ...]
    rows: int
    unknown_rows: int
    reference: str
    names: tuple[str, ...]
    groups: Sequence[Group]
    worst_first: tuple[int, ...]
    unknown_decisions: Decisions | None = None
    # For each group, without putting it into words: its people, its columns' values, whether it is under the minimum
    # size, and the least that it is worse off by in a main rate (above 0 only where that is clear; -inf if untested).
    sizes: tuple[int, ...] = ()
    parts: tuple[tuple[str, ...], ...] = ()
    small: tuple[bool, ...] = ()
    harms: tuple[float, ...] = ()
    # For each group: the fewest different people behind any of its outcomes, and the same for the rest.
    # With ids or missing outcomes, that can be fewer than its size.
    individuals: tuple[int, ...] = ()
    individuals_in_rest: tuple[int, ...] = ()
    headcounts: Headcounts = Headcounts()
    # The strongest first. Segments have none.
    proxies: tuple[Proxy, ...] = ()

    def group(self, name: str) -> Group:
        if name not in self.names:
            raise KeyError(name)
        return self.groups[self.names.index(name)]


class Segment(NamedTuple):
    """Some rows' results. The whole data set is the segment named None.

    With several classes, `classes` has the same rows' results for each class against the others, under its name.
    """

    name: str | None
    rows: int
    overall: Mapping[str, Finding]
    facets: tuple[Facet, ...]
    classes: "tuple[Segment, ...]" = ()
    # The people behind `overall`.
    headcounts: Headcounts = Headcounts()
