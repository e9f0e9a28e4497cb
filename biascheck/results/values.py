"""A facet's results as arrays, with an entry for each group. They hold numbers and text, and no function.

A group becomes findings and sentences only when it is read, so showing 50 of 50,000 costs only those.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from biascheck.arrays import Floats, Ints, Mask
from biascheck.display import Unit
from biascheck.results.controls import Drivers, Overlap, Proxy
from biascheck.results.findings import Definition, Party
from biascheck.results.voice import Subject, Voice

# In place of the group that another is set against.
NO_REFERENCE, THE_REST = -1, -2

# An array with named fields. `item(i)` gives all fields of one entry at once.
Records = NDArray[Any]


def records(size: int, **fields: Any) -> Records:
    """Each field is an array of this size, or one value for all."""
    table = np.empty(size, [(name, np.asarray(values).dtype) for name, values in fields.items()])
    for name, values in fields.items():
        table[name] = values
    return table


class Choice(NamedTuple):
    """One of a few texts for each group. None leaves the usual text."""

    options: Sequence[str | None]
    chosen: Ints | Mask

    def of(self, group: int) -> str | None:
        return self.options[int(self.chosen[group])]


@dataclass(frozen=True, eq=False, repr=False)
class GroupNames:
    """`parts` holds each group's values of the facet's `columns`."""

    columns: tuple[str, ...]
    names: Sequence[str]
    parts: Sequence[tuple[str, ...]]
    people: Floats
    # They differ only in the words for a class.
    voices: Sequence[Voice]

    # All of a group's sentences are made one after another, and each asks for the same two.
    @lru_cache(8)  # noqa: B019
    def subject(self, group: int) -> Subject:
        if group == THE_REST:
            return self.voices[0].rest
        if group == NO_REFERENCE:
            return Subject("the reference")
        return self.voices[0].subject(self.columns, self.parts[group])


class Phrasing(NamedTuple):
    """A reading is `claim`, a colon and `figures`. In those, {a} and {b} are the two sides, in `side_unit`."""

    claim: str
    figures: str
    side_unit: Unit
    # Whom it favours if the group's side is the higher.
    when_higher: Party | None
    # The metric has a direction, but whom that favours depends on what each error costs.
    depends_on_costs: bool


@dataclass(frozen=True, eq=False, repr=False)
class MetricValues:
    """One metric. A number that does not apply is NaN."""

    definition: Definition
    phrasing: Phrasing
    names: GroupNames
    alpha: float
    # The fields are value, group_side, reference_side, against, low, high, p_value, people, few_rows and is_neutral.
    # `against` is a group's number, NO_REFERENCE or THE_REST.
    figures: Records
    # A template that says why a value is not finite. None if all are.
    reasons: Choice | None
    words: Mapping[str, Choice]
    # The fields are before, value, low, high and p_value.
    changes: Records | None = None
    # The fields are best, worst, and whether they apply.
    unknown_ranges: Records | None = None


class StrataValues(NamedTuple):
    """`rows` has the fields of a `Stratum`, with a number for its name. Those of group i start at `starts[i]`."""

    names: Sequence[str]
    starts: Ints
    rows: Records


class ScoreValues(NamedTuple):
    """`curves` is by group, bin, and (share, selection rate, fpr, fnr, impact ratio), with the bin's lower edge as
    the threshold. `calibration` is by group, tenth of the scale, and (mean score, base rate, people)."""

    edges: tuple[float, ...]
    curves: Floats
    calibration: Floats | None


class ControlValues(NamedTuple):
    """`drivers` and `overlaps` have an entry for each group."""

    drivers: Sequence[Drivers | None]
    overlaps: Sequence[Overlap | None]
    proxies: tuple[Proxy, ...]


class AmountValues(NamedTuple):
    """The fields of an `AmountProfile`, by group and bin."""

    edges: tuple[float, ...]
    shares: Floats
    mean_errors: Floats | None


class ClassCounts(NamedTuple):
    """Cells of people with one label and one prediction. Those of group i start at `starts[i]`."""

    classes: int
    starts: Ints
    labels: Ints
    predictions: Ints
    people: Floats


@dataclass(frozen=True, eq=False, repr=False)
class FacetValues:
    """`confusion` has the fields of a `Confusion`, and `decisions` those of `Decisions`."""

    names: GroupNames
    is_reference: Mask
    is_small: Mask
    metrics: Mapping[str, MetricValues]
    confusion: Records | None
    decisions: Records | None
    strata: StrataValues | None
    scores: ScoreValues | None
    amounts: AmountValues | None
    quarters: Floats | None
    class_counts: ClassCounts | None
    controls: ControlValues | None
