"""All that one audit found."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from biascheck.exit_codes import DONE
from biascheck.results.findings import Definition, Finding
from biascheck.results.gate import Gate
from biascheck.results.groups import Facet, Segment
from biascheck.results.headcounts import Headcounts
from biascheck.results.summary import Search, Summary
from biascheck.results.voice import Words

SCHEMA_VERSION = 1
MOST_TRENDS = 4


class Outcome(NamedTuple):
    """How a column became positives and negatives: by `positive` values or by a `threshold`."""

    column: str
    positive: tuple[str, ...]
    threshold: str | None
    missing_rows: int


class Inputs(NamedTuple):
    """What was read, and how. `lines` says the same in words, as (heading, text)."""

    source: str
    label: Outcome | None
    prediction: Outcome | None
    versus: Outcome | None
    score: str | None
    cutoff: float | None
    adverse: bool
    definitions: str
    confidence: float
    strata: str | None
    by: str | None
    period: str | None
    lines: tuple[tuple[str, str], ...]
    config: str | None = None
    # The column that tells whose a row is, and how many different people, pairs or lists it has.
    id: str | None = None
    ids: int | None = None
    # Above 1 if the segments are so many copies of one set of people.
    copies: int = 1
    # The rows of a table of counts that do not say how many people they stand for.
    rows_without_count: int = 0
    task: str = "binary"
    # The controls that had an effect, and what they and the strata adjust: "prediction", "score" or "label".
    controls: tuple[str, ...] = ()
    adjusted: str | None = None

    @property
    def adjusts_rates(self) -> bool:
        return self.task != "numeric" and self.adjusted in ("prediction", "label")


@dataclass(frozen=True, repr=False)
class Results:
    title: str
    about: Mapping[str, str]
    version: str
    inputs: Inputs
    settings: Mapping[str, object]
    command: str
    notes: tuple[str, ...]
    definitions: Mapping[str, Definition]
    rows: int
    summary: Summary
    overall: Mapping[str, Finding]
    facets: tuple[Facet, ...]
    segments: tuple[Segment, ...] = ()
    # With several classes: each against the others, under its name.
    classes: tuple[Segment, ...] = ()
    search: Search | None = None
    gate: Gate | None = None
    # Pages give only the name and size of a group of fewer people.
    hide_under: int = 0
    # The people behind `overall`.
    headcounts: Headcounts = Headcounts()  # noqa: RUF009
    words: Words = Words()  # noqa: RUF009
    # How much the terminal and Markdown show.
    detail: Literal["brief", "usual", "full"] = "usual"
    # "report" or "hiring".
    layout: str = "report"
    # `command` with the config file named in place of its options. Empty without such a file.
    short_command: str = ""

    @property
    def exit_code(self) -> int:
        return self.gate.exit_code if self.gate else DONE

    def facet(self, name: str) -> Facet:
        return {facet.name: facet for facet in self.facets}[name]

    def scopes(self) -> Iterator[Segment]:
        """The whole data set, then each segment."""
        yield Segment(None, self.rows, self.overall, self.facets, self.classes, self.headcounts)
        yield from self.segments

    def trend_metrics(self) -> list[Definition]:
        """The few metrics to follow across segments: the main ones, and those that rules name."""
        ruled = {check.metric for check in self.gate.checks} if self.gate else set()
        by_group = [definition for id, definition in self.definitions.items() if id in self.facets[0].groups[0].metrics]
        if len(by_group) <= MOST_TRENDS:
            return by_group
        main = [definition for definition in by_group if definition.is_main or definition.id in ruled]
        return main or by_group[:MOST_TRENDS]

    def by_question(self, metrics: Mapping[str, Finding]) -> dict[str, list[Definition]]:
        questions: dict[str, list[Definition]] = {}
        for definition in self.definitions.values():
            if definition.id in metrics:
                questions.setdefault(definition.question, []).append(definition)
        return questions
