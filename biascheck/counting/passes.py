"""The passes over the rows: the tally always, and the others only when they are asked for."""

from collections.abc import Collection

from biascheck.counting.census import Census
from biascheck.counting.plan import Plan
from biascheck.counting.tally import tally
from biascheck.errors import InputError
from biascheck.settings.values import Threshold
from biascheck.sources.source import Source


def count(source: Source, plan: Plan, metrics: Collection[str]) -> Census:
    has_median = any(isinstance(key.cut, Threshold) and key.cut.cutoff is None for key in plan.keys.values())
    needs_rows = {
        "A median threshold": has_median,
        "auc": "auc" in metrics,
        "The flip test (FT, --feature)": "FT" in metrics,
        "--search": bool(plan.search),
    }
    if not source.is_local and (refused := [name for name, asked in needs_rows.items() if asked]):
        raise InputError(
            f"{' and '.join(refused)} cannot run on Spark, where only counts return. Audit a sample locally."
        )
    if has_median:
        from biascheck.counting.ranking import with_medians

        plan = with_medians(source, plan)
    census = Census(tally(source, plan))
    if "auc" in metrics and plan.score:
        from biascheck.counting.ranking import count_wins

        count_wins(source, census, plan.score)
    if "FT" in metrics:
        from biascheck.counting.features import Features

        census.features = Features(source, census)
    return census
