"""A part of a report, and what its maker knows about the reader."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from enum import Enum, IntEnum
from functools import cached_property
from typing import Literal, NamedTuple

from biascheck.render.blocks import Block, Tone
from biascheck.results import Definition, Facet, Results

Medium = Literal["terminal", "markdown", "html"]


class Place(Enum):
    """A page starts with the answer. A terminal ends with it, since its top has scrolled away by then."""

    ANSWER = "answer"
    INPUTS = "inputs"
    TABLES = "tables"


class Importance(IntEnum):
    """Where space runs out, the lowest goes first."""

    DETAIL = 1
    EVIDENCE = 2
    FINDING = 3
    ESSENTIAL = 4


class Section(NamedTuple):
    """Every format can draw `blocks`. HTML draws charts instead if `templates/` has a file named for the `kind`.

    `blocks` is best a generator, so that it costs nothing where it is not drawn.
    """

    kind: str
    title: str
    blocks: Iterable[Block]
    place: Place = Place.TABLES
    importance: Importance = Importance.DETAIL
    tone: Tone | None = None
    facet_index: int | None = None
    # It continues the section before it.
    is_subsection: bool = False

    @property
    def anchor(self) -> str:
        return self.kind if self.facet_index is None else f"{self.kind}-{self.facet_index + 1}"


@dataclass(frozen=True, eq=False, repr=False)
class View:
    """Results, and the medium in which they will be read."""

    results: Results
    medium: Medium

    @property
    def is_brief(self) -> bool:
        return self.results.detail == "brief" and self.medium != "html"

    @property
    def is_full(self) -> bool:
        return self.results.detail == "full" or self.medium == "html"

    @property
    def has_room(self) -> bool:
        """Only the usual terminal report must fit a screen or two."""
        return self.is_full or self.medium != "terminal"

    @cached_property
    def main_metrics(self) -> list[Definition]:
        """The main rates, and the metrics that rules name."""
        return self.results.trend_metrics()

    @cached_property
    def main_rates(self) -> list[Definition]:
        """On a screen, the table of checks has the rules' metrics, and they would not fit here too."""
        return self.main_metrics if self.has_room else replace(self.results, gate=None).trend_metrics()

    def definitions_of(self, metrics: Container[str]) -> list[Definition]:
        """In the report's order."""
        return [definition for definition in self.results.definitions.values() if definition.id in metrics]

    def is_pair(self, facet: Facet) -> bool:
        """Whether the facet is shown as two groups with a line for each metric."""
        # Which of a pair comes first would tell a hidden group's outcome.
        has_hidden = self.medium != "terminal" and any(size < self.results.hide_under for size in facet.individuals)
        return len(facet.names) == 2 and not self.is_full and not has_hidden

    @cached_property
    def has_pair(self) -> bool:
        """A pair's lines name every metric, so the rest of the report can say less."""
        return any(map(self.is_pair, self.results.facets))
