"""The facts from which the verdict, the conclusion and the next step are all drawn, so that they agree."""

from biascheck.analysis.facets import Analysis
from biascheck.plan import Plan
from biascheck.results import Gate, Search
from biascheck.summary.doubts import Doubts
from biascheck.summary.raw_gaps import RawGaps
from biascheck.summary.similar_people import SimilarPeople


class Situation:
    """`raw`, `similar` and `doubts` each work a fact out when it is first asked for."""

    def __init__(
        self,
        plan: Plan,
        whole: Analysis,
        segments: Analysis | None,
        gate: Gate | None,
        search: Search | None,
        hide_under: int,
        rows_without_count: int,
    ) -> None:
        self.plan, self.whole, self.gate, self.search, self.hide_under = plan, whole, gate, search, hide_under
        self.has_model = not plan.method.inputs.isdisjoint({"prediction", "score", "predicted amount"})
        self.raw = RawGaps(whole, segments, self.has_model, hide_under)
        self.similar = SimilarPeople(plan, whole, segments, self.raw, hide_under)
        self.doubts = Doubts(plan, whole, self.raw, hide_under, rows_without_count)
