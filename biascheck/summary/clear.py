"""Which gaps in the main rates stand out from chance, once the number of comparisons is allowed for."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from biascheck.analysis.facets import Analysis, FacetAnalysis
from biascheck.analysis.gaps import Gaps, gaps_in, main_quantities
from biascheck.inference.corrections import count_tests, holm_together
from biascheck.metrics.quantity import Quantity
from biascheck.metrics.rates import SELECTION_RATE
from biascheck.results.headcounts import Telling
from biascheck.summary.naming import Named

# A second look is one that the user did not ask for. Together they get this part of the level, so that they add few
# false alarms.
LEVEL_FOR_SECOND_LOOKS = 0.2
# A second look takes the place of a gap that is already clear only if it shows one this many times as large.
MUCH_LARGER = 2


class ClearGap(NamedTuple):
    """A gap that stands. `strength` is its least size, and `rank` its place among its facet's gaps in that rate."""

    gaps: Gaps
    group: int
    p_value: float
    strength: float
    rank: int
    is_second_look: bool = False

    @property
    def facet(self) -> FacetAnalysis:
        return self.gaps.facet

    @property
    def quantity(self) -> Quantity:
        return self.gaps.quantity

    @property
    def name(self) -> str:
        return self.facet.counts.names[self.group]

    @property
    def subject(self) -> tuple[str, str | None]:
        """What the gap is in: a quantity and, with several classes, the class."""
        return self.quantity.id, self.facet.method.class_name

    @property
    def segment(self) -> str | None:
        return self.named.segment

    @property
    def is_harm(self) -> bool:
        """Whether the group is the worse off for it."""
        return bool(self.gaps.harm[self.group] > 0) and not self.gaps.is_lenient

    @property
    def named(self) -> Named:
        return Named(self.facet, self.group)

    def statement(self) -> str:
        return self.gaps.measured.statement(self.group)

    def is_hidden(self, hide_under: int) -> bool:
        """Whether it would tell of too few people even to say that there is this gap."""
        # Those who are turned down often get no label, and that must not hide that they were turned down.
        if self.quantity is not SELECTION_RATE and self.named.is_hidden(hide_under):
            return True
        return self.named.tells_of_few(self.quantity.id, hide_under, Telling.VERDICT)

    def has_hidden_figures(self, hide_under: int) -> bool:
        return self.named.tells_of_few(self.quantity.id, hide_under)

    def statement_to_publish(self, hide_under: int) -> str:
        """The gap is still told where its figures would give away another rate, which rests on too few."""
        if not self.has_hidden_figures(hide_under):
            return self.statement()
        claim, _, _ = self.statement().rpartition(": ")
        return f"{claim} (the figures would reveal the results of under {hide_under:,} people)"


class GapTests(NamedTuple):
    """All gaps that were tested together, and those of them that are clear, the strongest first."""

    tested: list[Gaps]
    clear: list[ClearGap]

    @property
    def tests(self) -> int:
        return sum(count_tests(gaps.p_values) for gaps in self.tested)


def find_clear_gaps(
    analysis: Analysis | None, quantities: Sequence[Quantity], also: Sequence[Quantity] = ()
) -> GapTests:
    """Second looks go to the quantities in `also`, and to each group against the rest.

    One reference can hide a gap: it may be small, or be the harmed group itself.
    """
    facets = analysis.all_facets if analysis else []
    tested = [gaps for facet in facets for quantity in _suited(quantities, facet) for gaps in gaps_in(facet, quantity)]
    second_looks = [
        gaps
        for facet in facets
        for quantity in _suited((*also, *(quantities if facet.comparison.partner is not None else ())), facet)
        for gaps in gaps_in(facet.against_rest, quantity)
    ]
    stricter = [gaps._replace(p_values=gaps.p_values / LEVEL_FOR_SECOND_LOOKS) for gaps in second_looks]
    by_subject = {_group_and_subject(clear): clear for clear in _clear(tested)}
    for clear in _clear(stricter):
        first_look = by_subject.get(_group_and_subject(clear))
        if first_look is None or (clear.is_harm and clear.strength > MUCH_LARGER * first_look.strength):
            by_subject[_group_and_subject(clear)] = clear._replace(is_second_look=True)
    return GapTests(tested, sorted(by_subject.values(), key=lambda clear: -clear.strength))


def _suited(quantities: Sequence[Quantity], facet: FacetAnalysis) -> list[Quantity]:
    """With several classes, some are for each class and some for all together."""
    return [quantity for quantity in quantities if quantity in main_quantities(facet.method)]


def _group_and_subject(clear: ClearGap) -> tuple[object, ...]:
    return clear.named.key, clear.subject


def _clear(tested: Sequence[Gaps]) -> Iterator[ClearGap]:
    for gaps, p_values in zip(tested, holm_together([gaps.p_values for gaps in tested]), strict=True):
        is_clear = p_values < gaps.facet.method.alpha
        # A favoured group is named only where no harmed one stands out.
        has_harmed_group = gaps.facet.counts.scopes.total(is_clear & (gaps.harm > 0)) > 0
        strength = np.where(has_harmed_group, gaps.harm, gaps.advantage)
        groups = np.flatnonzero(is_clear & (strength > 0))
        for rank, group in enumerate(groups[np.argsort(-strength[groups], kind="stable")].tolist()):
            yield ClearGap(gaps, group, float(p_values[group]), float(strength[group]), rank)
