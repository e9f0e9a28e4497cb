"""One audit: read, tally, measure, judge."""

import os
import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from biascheck import metrics as catalogue
from biascheck.analysis.facets import Scope, analyse
from biascheck.analysis.inputs import available, describe
from biascheck.analysis.notes import notes
from biascheck.analysis.summary import summarise, worst_first
from biascheck.counting.census import Census
from biascheck.counting.passes import count
from biascheck.counting.plan import make_plan
from biascheck.files import check_outputs
from biascheck.metrics.metric import Metric
from biascheck.metrics.readings import definition
from biascheck.render import format_for
from biascheck.report import Report
from biascheck.results import Frozen, Search, Segment
from biascheck.settings import Settings
from biascheck.settings.config import load_settings
from biascheck.sources import as_paths, open_source
from biascheck.sources.source import Progress, Source
from biascheck.version import VERSION

if TYPE_CHECKING:
    from biascheck.gate import Gatekeeper


def audit(
    data: Any,
    facets: str | Iterable[str] | None = None,
    *,
    config: str | os.PathLike[str] | None = None,
    **options: Any,
) -> Report:
    """Audits a path, several paths, a pandas or Spark DataFrame, or anything that exports an Arrow stream.

    The options are those of `biascheck report`, with underscores: `label="repaid"`, `fail_if=["DI<0.8"]`.
    No config file is read unless `config` names one. Unusable input raises `InputError`.
    """
    return run_audit(data, load_settings({"facets": facets, **options}, Path(config) if config else None))


def run_audit(data: Any, settings: Settings, progress: Progress | None = None) -> Report:
    for path in settings.output:
        format_for(path)
    check_outputs(settings.output, [])
    with open_source(data, settings) as source:
        source.progress = progress
        protected = (*source.paths, *filter(None, [settings.baseline]))
        check_outputs(settings.output, protected)
        plan = make_plan(source, settings)
        gatekeeper = _gatekeeper(settings, plan.facets, available(plan))
        asked = [*(settings.metrics or _by_default(settings, source)), *(rule.metric for rule in settings.fail_if)]
        census = count(source, plan, {metric.id for metric in catalogue.choose(asked, available(plan))})
        search = _search(source, census)
    metrics = catalogue.choose(asked, available(plan, census))
    scopes, inputs = analyse(census, available(plan, census)), describe(census, source.name)
    gate, gate_notes = gatekeeper.judge(scopes, inputs) if gatekeeper else (None, [])
    whole, *segments = (_segment(scope, metrics) for scope in scopes)
    shown = {metric.id for metric in metrics} | whole.overall.keys()
    report = Report(
        title=settings.title or f"Bias report: {Path(source.name).name if len(source.paths) == 1 else source.name}",
        about=Frozen(dict(settings.about)),
        version=VERSION,
        inputs=inputs,
        settings=Frozen(settings.stored()),
        command=f"biascheck report {shlex.join(as_paths(data) or ['DATA'])} {settings.arguments()}",
        notes=tuple(dict.fromkeys([*notes(census, scopes[0], metrics), *source.notes, *gate_notes])),
        definitions=Frozen(
            {
                id: definition(found, settings.adverse, plan.low_scores_are_positive)
                for id, found in catalogue.CATALOGUE.items()
                if id in shown
            }
        ),
        rows=whole.rows,
        summary=summarise(scopes),
        overall=whole.overall,
        facets=whole.facets,
        segments=tuple(segments),
        search=search,
        gate=gate,
        input_paths=tuple(path.absolute() for path in protected),
    )
    report.save(*settings.output)
    return report


def _by_default(settings: Settings, source: Source) -> list[str]:
    """A score without a threshold can only be meant for the score metrics. Spark cannot sort for AUC."""
    if not settings.score or settings.threshold:
        return ["default"]
    return ["default", "scores" if source.is_local else "mean_score", "smd"]


def _gatekeeper(settings: Settings, facets: Iterable[str], inputs: frozenset[str]) -> "Gatekeeper | None":
    if not (settings.fail_if or settings.baseline):
        return None
    from biascheck.gate import Gatekeeper

    return Gatekeeper(settings, list(facets), inputs)


def _search(source: Source, census: Census) -> Search | None:
    if not census.plan.search:
        return None
    from biascheck.analysis.search import search, search_target

    return search(source, census, search_target(census.plan.settings, available(census.plan)))


def _segment(scope: Scope, metrics: Sequence[Metric]) -> Segment:
    facets = tuple(facet.result(metrics, worst_first(facet)) for facet in scope.facets)
    return Segment(scope.name, scope.rows, scope.overall_findings(metrics), facets)
