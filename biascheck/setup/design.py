"""Designs a gate that today's data passes, and tries it on that data."""

from collections.abc import Callable, Sequence
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from biascheck.errors import InputError
from biascheck.report import Report
from biascheck.results import Results
from biascheck.settings import Settings
from biascheck.settings.rules import Rule
from biascheck.settings.values import GroupSize, Reference
from biascheck.setup import rules
from biascheck.setup.acceptance import Accepted, accept, checks_to_accept
from biascheck.setup.baseline import baseline_text

Audit = Callable[[Settings], Report]

WAIVER_DAYS = 180
MOST_CHECKS_IN_ERROR = 5


class GateDraft(NamedTuple):
    """`baseline` is the text of the file that the settings name."""

    settings: Settings
    baseline: str
    accepted: Sequence[Accepted]


def design_gate(audit: Audit, settings: Settings) -> GateDraft:
    limits = rules.limits_of(settings, without_rules=lambda: measure(audit, settings))
    twins = rules.twins_on_harms(limits, settings)
    settings, today = _audit_with_a_minimum_size(audit, settings, [*limits, *twins])
    if (references := _fixed_references(settings, today)) != settings.reference:
        settings = settings.changed(reference=references)
        today = measure(audit, settings, [*limits, *twins])
    checks = checks_to_accept(today, limits)
    accepted = accept(checks, twins, today, expires=date.today() + timedelta(days=WAIVER_DAYS))
    all_rules = tuple(dict.fromkeys([*limits, *rules.guards_for(limits, checks, today, settings)]))
    waivers = (*settings.waive, *(entry.waiver for entry in accepted))
    # Without this, any value that chance takes past a limit would stop the build.
    designed = settings.changed(fail_if=all_rules, waive=waivers, allow_inconclusive=True)
    return GateDraft(designed, baseline_text(today, all_rules), accepted)


def measure(audit: Audit, settings: Settings, limits: Sequence[Rule] = ()) -> Report:
    """An audit with these rules alone, which also has every metric that the settings' own rules compare."""
    metrics = ("default", *rules.usual_metrics(settings), *(rule.metric for rule in settings.fail_if))
    return audit(
        settings.changed(
            fail_if=tuple(limits), metrics=metrics, baseline=None, output=(), search=(), search_metric=None
        )
    )


def try_out(audit: Audit, settings: Settings, baseline: str) -> Report:
    with TemporaryDirectory() as folder:
        draft = Path(folder, "baseline.json")
        draft.write_text(baseline, encoding="utf-8")
        return audit(settings.changed(baseline=draft, output=()))


def blocking_checks(results: Results) -> list[str]:
    checks = results.gate.needing_attention() if results.gate and results.exit_code else []
    blocking = [check for check in checks if check.verdict != "waived" and not check.forgivable]
    return [f"{check.rule}, {check.subject}: {check.message}" for check in blocking[:MOST_CHECKS_IN_ERROR]]


def require_a_pass(results: Results) -> None:
    if results.exit_code:
        start = "This data leaves too little to check, so the gate would never pass. Nothing was written."
        remedy = "Use more rows, or fewer groups and segments."
        raise InputError("\n".join([start, *blocking_checks(results), remedy]))


def _fixed_references(settings: Settings, today: Results) -> tuple[Reference, ...]:
    """The largest or highest group can change by chance, and a baseline with another reference is refused."""
    if all(reference.facet or reference.value == "rest" for reference in settings.reference):
        return settings.reference
    return tuple(Reference(facet.name, facet.reference) for facet in today.facets if facet.reference in facet.names)


def _audit_with_a_minimum_size(audit: Audit, settings: Settings, limits: Sequence[Rule]) -> tuple[Settings, Report]:
    """The usual minimum is proposed unless it would leave a facet with no two groups to compare."""
    if settings.min_group_size is None:
        sized = settings.changed(min_group_size=GroupSize(rules.USUAL_MIN_GROUP_SIZE, is_share=False))
        today = measure(audit, sized, limits)
        if all(sum(not group.small for group in facet.groups) >= 2 for facet in today.facets):
            return sized, today
    return settings, measure(audit, settings, limits)
