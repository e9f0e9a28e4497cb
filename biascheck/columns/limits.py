"""Refuses a column with too many different values, while the rows are still being counted."""

from biascheck.arrays import distinct
from biascheck.columns.cells import SEPARATOR, Cells, combine
from biascheck.columns.groups import ADVICE_ON_GROUPS, MOST_GROUPS, too_many_groups
from biascheck.columns.roles import OUTCOMES, Columns
from biascheck.errors import InputError, NotYesOrNo
from biascheck.messages import listing, quoted
from biascheck.spelling import canonical

MOST_CLASSES = 1_000
# Spellings are not merged yet, so there may be this many for each value. The exact check comes when they are.
SPELLINGS_PER_VALUE = 4
_AS_MODELS = 'If these are scores, add a cut-off, as in --model "COL>=0.5". If they are amounts, add --task numeric.'
_AS_SCORES = "If these are scores, use --score with --threshold. If they are amounts, add --task numeric."


def check_limits(columns: Columns, facet: str, cells: Cells) -> None:
    for role in (role for role in columns.keys if role in cells.keys):
        limit, advice = _limit_for(columns, role)
        spellings = cells.keys[role].values
        if len(spellings) > limit and len(set(map(canonical, spellings[: SPELLINGS_PER_VALUE * limit])) - {""}) > limit:
            column = (role == "stratum" and columns.strata_name) or columns.keys[role].column
            examples = [spelling.replace(SEPARATOR, " + ") for spelling in spellings[:3]]
            raise (NotYesOrNo if role in OUTCOMES else InputError)(
                f"Column {quoted(column)} has more than the limit of {limit:,} different values, "
                f"such as {listing(examples)}. {advice}"
            )
    parts = [cells.keys[role] for role in columns.facets[facet]]
    if len(parts) > 1 and len(distinct(combine(parts, cells.rows)[0])) > SPELLINGS_PER_VALUE * MOST_GROUPS:
        raise too_many_groups(facet)


def _limit_for(columns: Columns, role: str) -> tuple[int, str]:
    if role == "label":
        return MOST_CLASSES, "If it is numeric, say what is positive with --label-threshold, or add --task numeric."
    if role in ("prediction", "versus"):
        return MOST_CLASSES, _AS_MODELS if columns.compares_models else _AS_SCORES
    if role == "segment":
        return MOST_GROUPS, "If these are dates, add a period, as in --by COL:month."
    return MOST_GROUPS, ADVICE_ON_GROUPS
