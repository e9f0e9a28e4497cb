"""What every spelling turned out to mean. That is settled after counting, on the few distinct values."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from biascheck.arrays import Ints
from biascheck.columns.cells import Cells, Coded
from biascheck.columns.groups import Groups, Vocabulary, grouping, spellings_in
from biascheck.columns.positives import OutcomeValues, find_positives
from biascheck.columns.roles import OUTCOMES, Columns
from biascheck.columns.rows import NEGATIVE, POSITIVE, UNKNOWN
from biascheck.errors import InputError
from biascheck.messages import quoted
from biascheck.spelling import is_yes_no

MOST_SEGMENTS = 2_000
NO_VALUES = Vocabulary(names=[], people=[], places={}, merged={})
TWO_CLASSES = ("negative", "positive")


@dataclass(frozen=True, eq=False, repr=False)
class ResolvedValues:
    """`counted` holds each facet's cells, by raw spelling. `groups` is by facet, and `outcomes` by role.

    `label_values` is set if the label has more classes than positive and negative. `classes` is set, by role, if
    the task is one of several classes.
    """

    counted: Mapping[str, Cells]
    rows: int
    groups: Mapping[str, Groups]
    outcomes: Mapping[str, OutcomeValues]
    label_values: Vocabulary | None
    classes: Mapping[str, Vocabulary]
    strata: Vocabulary
    segments: Vocabulary

    @property
    def label_classes(self) -> tuple[str, ...]:
        values = next(iter(self.classes.values()), self.label_values)
        return tuple(values.names) if values else TWO_CLASSES

    def size(self, axis: str) -> int:
        """How many known values an axis has."""
        names = {"stratum": self.strata.names, "segment": self.segments.names}
        return len(self.label_classes if axis.endswith("_class") else names.get(axis, TWO_CLASSES))

    def codes(self, axis: str, keys: Mapping[str, Coded]) -> Ints:
        """Each row's code on an axis. Without that column, it is unknown in every row."""
        role = axis.removesuffix("_class")
        if role not in keys:
            return np.full(len(next(iter(keys.values())).codes), self.size(axis), np.int8)
        if role in self.classes:
            return self._right_or_wrong(role, keys) if axis == role else self.classes[role].of(keys[role])
        vocabularies = {"stratum": self.strata, "segment": self.segments, "label_class": self.label_values}
        return (vocabularies.get(axis) or self.outcomes[role]).of(keys[role])

    def _right_or_wrong(self, role: str, keys: Mapping[str, Coded]) -> Ints:
        """Over all classes, every label is positive and so is a right prediction. Accuracy then keeps its formula."""
        codes, labels = self.codes(f"{role}_class", keys), self.codes("label_class", keys)
        return np.where(codes == len(self.label_classes), UNKNOWN, np.where(codes == labels, POSITIVE, NEGATIVE))

    def axes(
        self, facet: str, axes: Iterable[str], keys: Mapping[str, Coded]
    ) -> tuple[dict[str, Ints], dict[str, int]]:
        """The codes and the sizes of the facet's groups and of these other axes."""
        groups = self.groups[facet]
        codes = {"group": groups.of(keys)} | {axis: self.codes(axis, keys) for axis in axes}
        return codes, {axis: len(groups.names) if axis == "group" else self.size(axis) for axis in codes}


def resolve(columns: Columns, counted: Mapping[str, Cells]) -> ResolvedValues:
    groups = {facet: Groups(columns, facet, cells) for facet, cells in counted.items()}
    # Every facet's cells hold all rows.
    cells = next(iter(counted.values()))
    outcomes = find_positives(columns, {role: spellings_in(cells, role) for role in columns.present(*OUTCOMES)})
    return ResolvedValues(
        counted=counted,
        rows=round(cells.sum("people").sum()),
        groups=groups,
        outcomes=outcomes,
        label_values=_label_values(columns, outcomes.get("label")),
        strata=_strata(columns, cells),
        segments=_segments(columns, cells),
        classes=_classes(columns, outcomes),
    )


def _label_values(columns: Columns, label: OutcomeValues | None) -> Vocabulary | None:
    if label is None or is_yes_no(label.values) or columns.as_clarify:
        return None
    return label.vocabulary


def _strata(columns: Columns, cells: Cells) -> Vocabulary:
    if "stratum" not in columns.keys:
        return NO_VALUES
    from biascheck.columns.strata import strata_of

    return strata_of(columns, spellings_in(cells, "stratum"))


def _segments(columns: Columns, cells: Cells) -> Vocabulary:
    if "segment" not in columns.keys:
        return NO_VALUES
    segments = grouping(columns, columns.keys["segment"], spellings_in(cells, "segment"))
    if len(segments.names) > MOST_SEGMENTS:
        raise InputError(
            f"--by {quoted(str(columns.by))} makes {len(segments.names):,} segments, more than the limit of "
            f"{MOST_SEGMENTS:,}. Use a longer period, as in --by COL:month, or --bins."
        )
    return segments


def _classes(columns: Columns, outcomes: Mapping[str, OutcomeValues]) -> dict[str, Vocabulary]:
    if columns.task != "multiclass":
        return {}
    from biascheck.columns.classes import shared_classes

    return shared_classes(outcomes)
