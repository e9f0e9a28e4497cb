"""The findings that stand out: the main gaps, the conclusion, and the subgroups that a search found."""

from collections.abc import Mapping
from typing import NamedTuple

from biascheck.display import Unit
from biascheck.results.findings import Interval, Party


class Highlight(NamedTuple):
    """One of the gaps with the most evidence. `gap` is the group's rate less its reference's.

    `evidence` gives the gap and its interval in words.
    """

    segment: str | None
    facet: str
    group: str
    metric: str
    reading: str
    gap: float
    interval: Interval
    p_value: float
    evidence: str
    favours: Party | None
    unit: Unit = "share"
    class_name: str | None = None
    # On either side, the fewest different people of whom it tells.
    individuals: int = 0


class Summary(NamedTuple):
    """`verdict` says how sure the highlights are, or why there are none. `changes` are since the `--versus` model."""

    highlights: tuple[Highlight, ...]
    verdict: str
    changes: tuple[str, ...] = ()
    # Two or three sentences, the same in every format. They name no group that pages hide.
    conclusion: str = ""
    next_step: str = ""
    # The options that, added to the same command, take that step. Empty if none does.
    next_options: str = ""


class Subgroup(NamedTuple):
    conditions: Mapping[str, str]
    rows: int
    metric: str
    value: float
    interval: Interval
    rest: float
    p_value: float
    reading: str
    # Under `--id`, the rows are of at least so many different people. Otherwise it is `rows`.
    individuals: int


class Search(NamedTuple):
    columns: tuple[str, ...]
    metric: str
    tried: int
    subgroups: tuple[Subgroup, ...]
    verdict: str
