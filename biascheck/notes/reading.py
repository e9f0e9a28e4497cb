"""Notes on how the rows were read: which were left out, what counted as missing, and what as positive."""

from collections.abc import Iterator

from biascheck.columns.groups import Vocabulary
from biascheck.columns.misreadings import is_plainly_unknown
from biascheck.columns.numbers import missing_option
from biascheck.display import counted, plain_number
from biascheck.messages import listing, quoted, suggestion
from biascheck.settings.names import names_an_id
from biascheck.spelling import MISSING, canonical, doubtful_mark, is_yes_no
from biascheck.tallies.scan import Tally

MOST_NAMED = 5
MOST_NEGATIVES_NAMED = 20


def on_merges(column: str, words: Vocabulary) -> Iterator[str]:
    if words.merged:
        merges = [
            f"{listing(others, 3)} as {quoted(name)}" for name, others in sorted(words.merged.items())[:MOST_NAMED]
        ]
        more = f"; and {len(words.merged) - MOST_NAMED:,} more" if len(words.merged) > MOST_NAMED else ""
        yield f"In {column}, spellings of one value were merged: {'; '.join(merges)}{more}."


def on_rows_left_out(tally: Tally) -> Iterator[str]:
    columns, events = tally.columns, tally.events
    causes = {
        "filtered": "by --where",
        "no count": f"for lack of {columns.people}",
        "no weight": f"for lack of {columns.weight}",
    }
    yield from (
        f"Left out {cause}: {counted(events[event], 'row')}." for event, cause in causes.items() if events[event]
    )
    yield from (
        f"No row has {rule.column} {quoted(rule.value)}, which --where names.{_advice_on_commas(rule.value)}"
        for rule in columns.filters
        if rule.operator in ("=", "!=") and not events[rule]
    )
    if columns.weight:
        yield "Rates are weighted, and their intervals use the effective sample size. Rows and counts are not weighted."


def _advice_on_commas(value: str) -> str:
    if doubtful_mark(value) == ",":
        return " Write a number as the data does, or repeat the option for several values."
    return " For several values, repeat the option." if "," in value else ""


def on_missing_values(tally: Tally) -> Iterator[str]:
    """A reader may turn the usual spellings, such as NA, into blanks, so those cannot be said to match nothing."""
    seen = tally.sightings.values
    for missing in tally.columns.missing_values:
        value = canonical(missing.text)
        searched = [column for column in seen if missing.holds_in(column)]
        matched = [column for column in searched if value in seen[column].matched]
        option = f"--missing {quoted('='.join([*missing.columns[:1], missing.text]))}"
        if not searched and any(map(names_an_id, missing.columns)):
            # It may be the very reason why no id repeats, and the column is not used.
            continue
        if not searched:
            yield f"{option} has no effect, as the audit does not use that column."
        elif not matched and value not in MISSING and not _is_new_name(tally, searched, value):
            advice = _advice_on_commas(value)
            if "=" in value and not missing.columns:
                name = missing.text.partition("=")[0]
                advice = f" The audit has no column {quoted(name)}.{suggestion(name, seen)}"
            yield f"{option} matches no value in {listing(searched)}.{advice}"
        elif len(matched) > 1 and not missing.columns and not is_plainly_unknown(value):
            example = missing_option(matched[0], missing.text)
            yield f"{option} matches values in {listing(matched)}. For one column alone, write {example}."


def _is_new_name(tally: Tally, columns: list[str], value: str) -> bool:
    """The data does not hold a name that --rename gives."""
    return any(tally.columns.code_names(column).is_name(value) for column in columns)


def on_pooled_values(tally: Tally) -> Iterator[str]:
    seen = {canonical(column): values for column, values in tally.sightings.values.items()}
    for pool in tally.columns.pools:
        values = seen.get(canonical(pool.column))
        for value in pool.values:
            if values and canonical(value) not in values.matched and not _is_new_name(tally, [pool.column], value):
                hint = suggestion(value, [*values.some, *_group_names(tally, pool.column)])
                yield f"No row has {pool.column} {quoted(value)}, which --pool names.{hint}"


def _group_names(tally: Tally, column: str) -> Iterator[str]:
    """As the data spells them, where the column is a facet. Pooled groups are left out."""
    for groups in tally.values.groups.values():
        for name, words in zip(groups.columns, groups.vocabularies, strict=True):
            if canonical(name) == canonical(column):
                yield from (group for group in words.names if group in words.places)


def on_outcomes(tally: Tally) -> Iterator[str]:
    outcomes = tally.values.outcomes
    for role, outcome in outcomes.items():
        column, negatives = outcome.column, outcome.named(positive=False)
        yield from on_merges(column, outcome.vocabulary)
        if outcome.missing_rows:
            rows = counted(outcome.missing_rows, "row")
            yield f"{column} is missing in {rows}. They count in every metric that does not need it."
        if tally.values.classes:
            continue
        if len(negatives) > 1 and not is_yes_no(outcome.values):
            first = list(negatives.items())[:MOST_NEGATIVES_NAMED]
            shown = ", ".join(f"{quoted(name)} ({people:,.0f})" for name, people in first)
            more = " and more" if len(negatives) > MOST_NEGATIVES_NAMED else ""
            yield f"In {column}, these all count as negative: {shown}{more}."
        if bool(negatives) != bool(outcome.named(positive=True)):
            scores = _range_of_scores(tally) if column == tally.columns.score else ""
            noun = role.replace("versus", "second prediction")
            yield f"{'No' if negatives else 'Every'} row's {noun} is positive.{scores}"
    if "versus" in outcomes and any(outcomes[role].missing_rows for role in ("prediction", "versus")):
        yield "Changes from the second model use only the rows that both models predict."


def _range_of_scores(tally: Tally) -> str:
    scores = tally.scores
    return f" Scores run from {plain_number(scores.low)} to {plain_number(scores.high)}." if scores is not None else ""
