"""Names groups in running text. Pages show a summary whole, so it must say nothing of a group that they hide."""

from collections.abc import Sequence
from typing import NamedTuple

from biascheck.analysis.facets import FacetAnalysis
from biascheck.arrays import quietly
from biascheck.display import counted
from biascheck.metrics.headcounts import headcounts
from biascheck.metrics.quantity import Quantity
from biascheck.results.headcounts import Telling

MOST_NAMED = 3
ONE_GROUP = "the group "


class Named(NamedTuple):
    """One group of one facet."""

    facet: FacetAnalysis
    group: int

    @property
    def key(self) -> tuple[str, int]:
        """The same for one group, whatever its reference and its class."""
        return self.facet.counts.facet, self.group

    @property
    def segment(self) -> str | None:
        return self.facet.counts.scopes.name_of(self.group)

    @property
    def text(self) -> str:
        return self.facet.comparison.names.subject(self.group).text

    @property
    def reference_text(self) -> str:
        comparison = self.facet.comparison
        return comparison.names.subject(comparison.against[self.group]).text

    @quietly
    def sides(self, quantity: Quantity) -> tuple[float, float]:
        """The group's value, and its reference's."""
        group, reference = (float(side.value[self.group]) for side in self.facet.comparison.once(quantity.sides))
        return group, reference

    def smaller_side(self) -> "Named":
        """The group or, if it is set against one group that is smaller, that one."""
        comparison = self.facet.comparison
        other = int(comparison.against[self.group])
        return (
            Named(self.facet, other)
            if other >= 0 and comparison.people[other] < comparison.people[self.group]
            else self
        )

    def is_hidden(self, hide_under: int) -> bool:
        """Whether the group, or those whom it is set against, are too few for a page to give their figures."""
        comparison = self.facet.comparison
        others = comparison.fewest_in_reference[self.group]
        return bool(comparison.fewest_people[self.group] < hide_under or 0 < others < hide_under)

    def tells_of_few(self, metric: str, hide_under: int, telling: Telling = Telling.FIGURES) -> bool:
        """Whether the metric tells of too small a part of either side, such as its few positive labels."""
        return headcounts(self.facet.comparison).fewest_on_either_side(metric, telling, self.group) < hide_under

    def fewest_people(self, metric: str) -> int:
        """The fewest of whom a page would tell, if it gave this group's gap with its figures."""
        comparison = self.facet.comparison
        in_a_part = headcounts(comparison).fewest_on_either_side(metric, Telling.FIGURES, self.group)
        in_reference = comparison.fewest_in_reference[self.group] or in_a_part
        return round(min(comparison.fewest_people[self.group], in_reference, in_a_part))

    def in_running_text(self, statement: str) -> str:
        """A statement about the group, to go after some other words."""
        subject = self.facet.comparison.names.subject(self.group)
        is_name_first = subject.starts_with_name and statement.startswith(subject.text)
        return statement if is_name_first else statement[:1].lower() + statement[1:]


class StatedHarm(NamedTuple):
    """A group that is clearly worse off, and a clause that says how."""

    named: Named
    statement: str


def in_words(groups: Sequence[Named]) -> str:
    """As in "the groups Asian, Black and 4 others"."""
    texts, more = [group.text for group in groups[:MOST_NAMED]], len(groups) - MOST_NAMED
    if len(groups) > 1 and all(text.startswith(ONE_GROUP) for text in texts):
        names = [text.removeprefix(ONE_GROUP) for text in texts]
        return f"the groups {joined(names + [counted(more, 'other')] * (more > 0))}"
    return joined(texts + [counted(more, "other group")] * (more > 0))


def joined(texts: Sequence[str]) -> str:
    return texts[0] if len(texts) == 1 else f"{', '.join(texts[:-1])} and {texts[-1]}"
