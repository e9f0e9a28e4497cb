"""An entry of the config's facets, as the audit's settings: a column, its bins or its pool, and its reference."""

from collections.abc import Collection, Sequence
from itertools import count
from typing import NamedTuple

from biascheck.clarify.config import ListedValues
from biascheck.clarify.selection import ValueOrThreshold, select, selects_nothing
from biascheck.clarify.survey import Survey
from biascheck.settings.values import Bins, Pool, Reference
from biascheck.sources.source import Source
from biascheck.spelling import canonical


class ComparedFacet(NamedTuple):
    column: str
    # The audit's name for the column: the column's own, or an alias if an earlier entry has that.
    facet: str
    # The audit's name for the selected rows. With none, each value is compared in turn.
    group: str | None = None
    # The name of the selected rows in analysis.json.
    text: str = ""
    # With no group: the canonical values, in the order that analysis.json lists them.
    order: Sequence[str] = ()
    bins: Bins | None = None
    pool: Pool | None = None
    reference: Reference | None = None
    notes: tuple[str, ...] = ()


def alias(column: str, source: Source, taken: Collection[str]) -> str:
    """A further name for a column, since an audit groups each name in one way only."""
    names = (f"{column} ({number})" for number in count(2))
    return next(name for name in names if name not in taken and not source.find(name))


def compare(survey: Survey, facet: str, values: ListedValues, forced: ValueOrThreshold | None) -> ComparedFacet:
    if not values:
        return ComparedFacet(column=survey.column, facet=facet, order=list(survey.words))
    selection = select(survey, values, forced)
    bins, pool = None, None
    if selection.threshold is not None and survey.numbers[-1] > selection.threshold:
        bins = Bins(facet, (selection.threshold,), exclusive=True)
        below, group = bins.names()
        others = [below] if survey.numbers[0] <= selection.threshold else []
    elif selection.spellings:
        pool = Pool(facet, selection.spellings)
        group = ",".join(selection.spellings)
        selected = set(map(canonical, selection.spellings))
        others = [spelling for value, spelling in survey.words.items() if value not in selected]
    else:
        raise selects_nothing("facet", survey, values, selection)
    return ComparedFacet(
        column=survey.column,
        facet=facet,
        group=group,
        text=selection.text,
        bins=bins,
        pool=pool,
        # A named reference is not measured itself, which halves the work of the flip test.
        reference=Reference(facet, others[0]) if len(others) == 1 else None,
        notes=selection.notes,
    )
