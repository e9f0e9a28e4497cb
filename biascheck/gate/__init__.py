"""The gate: rules are checked on every group, waivers applied, and one verdict drawn."""

from collections.abc import Sequence

from biascheck.analysis.facets import Scope
from biascheck.gate.baseline import Baseline
from biascheck.gate.checks import all_checks
from biascheck.gate.conclusion import conclude
from biascheck.gate.rules import backwards, checked_rules
from biascheck.gate.waivers import apply_waivers
from biascheck.metrics import CATALOGUE
from biascheck.results import Gate, Inputs
from biascheck.settings import Settings


class Gatekeeper:
    """Made before the rows are counted, so that a bad rule or baseline is refused at once."""

    def __init__(self, settings: Settings, facets: Sequence[str], inputs: frozenset[str]) -> None:
        self.settings = settings
        self.rules = checked_rules(settings, facets, inputs)
        self.baseline = Baseline(settings.baseline) if settings.baseline else None

    def judge(self, scopes: Sequence[Scope], inputs: Inputs) -> tuple[Gate | None, list[str]]:
        """The gate, and notes on its baseline and waivers."""
        notes = [note for rule in self.rules if (note := backwards(rule))]
        if self.baseline:
            compared = [CATALOGUE[rule.metric] for rule in self.rules if rule.wrapper == "worse"]
            self.baseline.check_comparable(inputs, scopes[0], compared)
            notes += list(self.baseline.notes(scopes[0]))
            if not compared:
                notes.append("No worse() rule uses the baseline.")
        if not self.rules:
            return None, notes
        checks, waiver_notes = apply_waivers(all_checks(self.rules, scopes, self.baseline), self.settings.waive)
        return conclude(checks, self.rules, self.settings), notes + waiver_notes
