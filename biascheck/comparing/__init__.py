"""`compare()`: sets models and cut-offs beside the one in use, and names the least unequal at the same accuracy."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from biascheck.columns.roles import SWEPT_SCORE
from biascheck.comparing.assembly import assemble
from biascheck.comparing.model_comparison import ModelComparison
from biascheck.comparing.planning import plan_comparison, with_model_in_use
from biascheck.display import plain_number
from biascheck.errors import InputError
from biascheck.plan import Invocation
from biascheck.planning import check_settings, protected_files
from biascheck.render import format_for
from biascheck.render.candidates import FORMATS, NO_JUNIT
from biascheck.results.candidates import Candidate
from biascheck.settings import Settings
from biascheck.settings.comparing import comparison_settings
from biascheck.sources import open_source
from biascheck.sources.source import Progress
from biascheck.tallies.amount_sums import AmountSums
from biascheck.tallies.candidate_amounts import CandidateAmounts
from biascheck.tallies.candidate_counts import CandidateCounts, Sweep
from biascheck.tallies.scan import tally

__all__ = ["ModelComparison", "compare", "run_comparison"]


def compare(
    data: Any,
    facets: str | Iterable[str] | None = None,
    *,
    config: str | os.PathLike[str] | None = None,
    **options: Any,
) -> ModelComparison:
    """Shows which of several models, or which cut-off, is less unequal at about the same accuracy.

    Args:
        data: A path, several paths, a pandas or Spark DataFrame, or anything that exports an Arrow stream.
        facets: The column or columns that hold the groups, such as "sex" or ["sex", "race"].
        config: A config file. None is read unless this names one.
        **options: Those of `biascheck compare`, with underscores: `models=["old", "new"]`, `sweep="score"`.
            The first of `models` is the one in use.

    Returns:
        The comparison, with every candidate's figures, the name of the best or None, and the conclusion.

    Raises:
        InputError: If the data or an option cannot be used. The message says why, and what to do.

    Example:
        >>> models = ["approved", "approved_v2"]
        >>> compare("sample_data/lending.csv", facets="sex", label="repaid", models=models).in_use.worst.group
        'Female'
    """
    return run_comparison(data, comparison_settings({"facets": facets, **options}, Path(config) if config else None))


def run_comparison(data: Any, settings: Settings, progress: Progress | None = None) -> ModelComparison:
    settings = with_model_in_use(settings)
    check_settings(settings)
    if not {settings.format, *map(format_for, settings.output)} <= set(FORMATS):
        raise InputError(NO_JUNIT)
    with open_source(data, settings) as source:
        source.progress = progress
        protected = protected_files(source, settings)
        plan = plan_comparison(source, settings, Invocation.of("compare", data, settings))
        columns, sweep, swept = plan.audit.columns, None, []
        if settings.sweep:
            from biascheck.comparing.sweep import choose_cutoffs

            sweep, matching = choose_cutoffs(source, columns)
            swept = _swept_candidates(columns.keys[SWEPT_SCORE].column, sweep, matching)
        if columns.amounts:
            counted = tally(source, columns, [AmountSums, CandidateAmounts])
        else:
            counted = tally(source, columns, [partial(CandidateCounts, sweep=sweep)])
    results = assemble(plan, counted, swept, source.name, source.notes)
    comparison = ModelComparison(**vars(results), input_paths=protected)
    comparison.save(*settings.output)
    return comparison


def _swept_candidates(score: str, sweep: Sweep, matching: int | None) -> list[Candidate]:
    """Each is named as --model would take it."""
    operator = ">=" if sweep.sign > 0 else "<="
    return [
        Candidate(
            name=f"{score}{operator}{plain_number(cutoff * sweep.sign)}",
            worst=None,
            is_swept=True,
            is_matching=place == matching,
        )
        for place, cutoff in enumerate(sweep.cutoffs)
    ]
