"""`--out-of`: a table in which a row is some people, and the outcome column says how many of them are positive."""

import re
from collections.abc import Mapping

import numpy as np

from biascheck.arrays import Floats
from biascheck.columns.first_rows import first_rows, numbers_in
from biascheck.columns.numbers import to_numbers
from biascheck.columns.positives import COUNTS_FOR_COMPARE
from biascheck.columns.roles import Columns, Key
from biascheck.display import plain_number
from biascheck.errors import InputError
from biascheck.messages import command_line, quoted
from biascheck.settings.values import Threshold
from biascheck.settings.vocabulary import suggests_a_total
from biascheck.sources.source import Source
from biascheck.spelling import tidy

# Each row is split in two, with the outcomes 1 and 0.
IS_POSITIVE = Threshold(">", 0)
# Counts that never pass 1, out of so many people or more, are shares.
MANY_PEOPLE = 10
NAME_OF_A_RATE = re.compile(r"%|(?<![a-z])(rate|share|ratio|pct|percent|percentage|proportion)(?![a-z])", re.IGNORECASE)


def with_counted_outcome(keys: Mapping[str, Key], people: str) -> dict[str, Key]:
    roles = [role for role in ("label", "prediction") if role in keys]
    if not roles:
        raise InputError("--out-of needs the column that counts the positives. Name it with --prediction or --label.")
    if len(roles) > 1:
        label, prediction = (quoted(keys[role].column) for role in roles)
        raise InputError(
            f"--out-of takes one outcome, because the table cannot say who is in both {label} and {prediction}. "
            "Audit them one at a time, with --no-label or --no-prediction."
        )
    if keys[roles[0]].column == people:
        raise InputError(f"{quoted(people)} cannot count both the people (--out-of) and the positives among them.")
    return {**keys, roles[0]: Key(keys[roles[0]].column, IS_POSITIVE)}


def refuse_rates(source: Source, columns: Columns) -> None:
    """A share of 0.4 taken as 0.4 people would make every group look alike."""
    people, outcome = columns.people, columns.counted_positives
    assert people and outcome
    batch = source.first_batch({people: "number", outcome: "number"})
    if not batch:
        return
    totals, positives = (
        to_numbers(batch[column], column, columns.decimals[column], columns.missing_in(column))
        for column in (people, outcome)
    )
    has_fractions = bool((positives > np.floor(positives)).any())
    never_passes_one = not (positives > 1).any() and (totals >= MANY_PEOPLE).any()
    if (has_fractions and never_passes_one) or NAME_OF_A_RATE.search(outcome):
        raise InputError(
            f"Column {quoted(outcome)} seems to hold rates, but --out-of needs numbers of people. "
            f"Name a column of counts, or make one by multiplying it by {quoted(people)}."
        )


def refuse_counts_as_amounts(source: Source, columns: Columns, outcome: str, *, compares_models: bool) -> None:
    """Equal numbers selected would give an all-clear, though twice as many of one group applied."""
    named_as_totals = [tidy(name) for name in source.columns if suggests_a_total(name)]
    candidates = [name for name in dict.fromkeys([columns.people, *named_as_totals]) if name and name != outcome]
    positives = _first_whole_numbers(source, outcome) if candidates else None
    if positives is None:
        return
    for candidate in candidates:
        totals = _first_whole_numbers(source, candidate)
        if totals is None:
            continue
        # A large file's batches may differ in length with the columns that are read.
        rows = min(len(totals), len(positives))
        if not (positives[:rows] > totals[:rows]).any():
            option = command_line(["--out-of", candidate]) + (" in place of --count" if columns.people else "")
            advice = COUNTS_FOR_COMPARE if compares_models else f"To compare their shares, add {option}."
            raise InputError(
                f"{quoted(outcome)} seems to count people out of {quoted(candidate)}. {advice} "
                "If it is an amount, add --task numeric."
            )


def _first_whole_numbers(source: Source, column: str) -> Floats | None:
    """None unless the column's first rows hold counts. A cell that is no number, such as "<5", is passed over."""
    try:
        numbers = numbers_in(first_rows(source, [column])[column])
    except InputError:
        return None
    known = numbers[~np.isnan(numbers)]
    return numbers if len(known) > len(numbers) / 2 and (known >= 0).all() and not (known % 1).any() else None


def split(columns: Columns, totals: Floats, positives: Floats) -> tuple[Floats, Floats]:
    """The people and the outcomes of twice the rows: first the positives of each, then the others."""
    if (too_many := positives > totals).any():
        row = too_many.argmax()
        raise InputError(
            f"A row has {plain_number(positives[row])} in {quoted(columns.counted_positives or '')}, out of only "
            f"{plain_number(totals[row])} in {quoted(columns.people or '')}. --out-of names the larger number."
        )
    is_known, counted = ~np.isnan(positives), np.nan_to_num(positives)
    return np.append(counted, totals - counted), np.append(np.ones(len(totals)), np.where(is_known, 0, np.nan))
