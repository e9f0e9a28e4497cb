"""Which values of the label and of the predictions are positive. Where that is unclear, it stops."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from biascheck.arrays import Ints
from biascheck.columns.cells import Coded
from biascheck.columns.groups import Vocabulary, vocabulary
from biascheck.columns.numbers import missing_option
from biascheck.columns.roles import Columns
from biascheck.columns.rows import NEGATIVE, POSITIVE, UNKNOWN
from biascheck.errors import InputError, NotYesOrNo
from biascheck.messages import command_line, listing, quoted, suggestion
from biascheck.spelling import MISSING, NO, YES, as_number, canonical, is_yes_no, with_synonyms

AS_AMOUNTS = " To compare them as amounts, add --task numeric."
AS_CLASSES = " If each value is a class of its own, add --task multiclass."
AS_COUNTS = " If it counts the positives among each row's people, name the column of people with --out-of."
# Totals for each model do not say on whom two models differ, which the paired test needs.
COUNTS_FOR_COMPARE = (
    "Totals of positives cannot be compared: give a row for each person, or for each combination of the models' "
    "decisions with its number of people in --count."
)
MOST_VALUES_SHOWN = 10
MOST_FRACTIONAL_LABELS = 10


class OutcomeValues(NamedTuple):
    """An outcome column's values, and which of them, in canonical form, are positive."""

    column: str
    vocabulary: Vocabulary
    positive: frozenset[str]
    missing_rows: int

    @property
    def values(self) -> set[str]:
        return set(map(canonical, self.vocabulary.names))

    def of(self, coded: Coded) -> Ints:
        sides = [POSITIVE if canonical(name) in self.positive else NEGATIVE for name in self.vocabulary.names]
        return np.array([*sides, UNKNOWN], np.int8)[self.vocabulary.of(coded)]

    def named(self, positive: bool) -> dict[str, float]:
        counts = zip(self.vocabulary.names, self.vocabulary.people, strict=True)
        return {name: people for name, people in counts if (canonical(name) in self.positive) == positive}

    def description(self) -> str:
        """The start of a message: the column, and its commonest values with their people."""
        counts = sorted(zip(self.vocabulary.names, self.vocabulary.people, strict=True), key=lambda pair: -pair[1])
        shown = ", ".join(f"{quoted(name)} ({people:,.0f})" for name, people in counts[:MOST_VALUES_SHOWN])
        more = f" and {len(counts) - MOST_VALUES_SHOWN:,} more" if len(counts) > MOST_VALUES_SHOWN else ""
        return f"Column {quoted(self.column)} holds {shown}{more}"


def find_positives(columns: Columns, spellings: Mapping[str, Mapping[str, float]]) -> dict[str, OutcomeValues]:
    """`spellings` has, for each outcome's role, the people with each spelling."""
    outcomes = {role: _unsettled(columns, role, people_by_spelling) for role, people_by_spelling in spellings.items()}
    if columns.task == "multiclass":
        return {role: outcome._replace(positive=frozenset()) for role, outcome in outcomes.items()}

    uncut = {role: outcome for role, outcome in outcomes.items() if not columns.keys[role].cut}
    named_apart = {role: outcome for role, outcome in uncut.items() if role != "label" and columns.prediction_positive}
    named_together = {role: outcome for role, outcome in uncut.items() if role not in named_apart}
    for role, outcome in uncut.items():
        _check_not_scores(columns, role, outcome, is_named=bool(columns.positive or named_apart))
    return (
        outcomes
        | _settle(columns, named_together, columns.positive, "--positive")
        | _settle(columns, named_apart, columns.prediction_positive, "--prediction-positive")
    )


def _unsettled(columns: Columns, role: str, people_by_spelling: Mapping[str, float]) -> OutcomeValues:
    """With 1 as the positive value, which is already right for a column that a threshold cuts."""
    known = vocabulary(people_by_spelling, unknown_words(columns, role))
    missing_rows = round(sum(people_by_spelling.values()) - sum(known.people))
    return OutcomeValues(
        column=columns.keys[role].column, vocabulary=known, positive=frozenset({"1"}), missing_rows=missing_rows
    )


def unknown_words(columns: Columns, role: str) -> set[str]:
    """The canonical spellings that mean "not known" in an outcome. One that is named as positive does not."""
    key, named = columns.keys[role], set(map(canonical, (*columns.positive, *columns.prediction_positive)))
    return set() if key.cut else set(MISSING - named) | columns.missing_in(key.column)


def _way_out(columns: Columns, role: str) -> str:
    """A column that was found by its name alone may be no outcome at all."""
    return f" To leave the column out, add --no-{role}." if role in columns.found_by_name else ""


def _as_counts(columns: Columns) -> str:
    return f" {COUNTS_FOR_COMPARE}" if columns.compares_models else AS_COUNTS


def _cutoff_options(columns: Columns, column: str) -> str:
    if columns.compares_models:
        return command_line(["--model", f"{column}>=CUTOFF"])
    return f"--score {quoted(column)} and --threshold"


def _check_not_scores(columns: Columns, role: str, outcome: OutcomeValues, is_named: bool) -> None:
    numbers = [number for number in (as_number(value) for value in outcome.values) if number is not None]
    # Labels such as 0, 0.5 and 1 can be classes, if the user says which is positive.
    may_be_classes = is_named and len(numbers) <= (MOST_FRACTIONAL_LABELS if role == "label" else 2)
    if not may_be_classes and not all(number.is_integer() for number in numbers):
        remedy = "--label-threshold" if role == "label" else _cutoff_options(columns, outcome.column)
        raise NotYesOrNo(
            f"{outcome.description()}: numbers, not decisions. Say where positive starts with {remedy}."
            f"{AS_AMOUNTS}{_as_counts(columns)}{_way_out(columns, role)}"
        )


def _settle(
    columns: Columns, outcomes: dict[str, OutcomeValues], named: tuple[str, ...], option: str
) -> dict[str, OutcomeValues]:
    if not named:
        return {role: _by_default(columns, role, outcome) for role, outcome in outcomes.items()}
    if not outcomes and columns.candidates:
        # The words may be those of the other candidates, which are settled once they have been counted.
        return {}
    if not outcomes:
        raise InputError(f"{option} needs a column of decisions or labels. Name it with --label or --prediction.")
    for value in named:
        if not any(canonical(value) in outcome.values for outcome in outcomes.values()):
            names = [name for outcome in outcomes.values() for name in outcome.vocabulary.names]
            raise InputError(
                f"{option} {quoted(value)} occurs nowhere.{suggestion(value, names)} "
                + " ".join(f"{outcome.description()}." for outcome in outcomes.values())
            )
    positive = frozenset(map(canonical, named))
    # In a yes/no column, naming one spelling of yes names them all.
    settled = {
        role: outcome._replace(positive=with_synonyms(positive) if is_yes_no(outcome.values) else positive)
        for role, outcome in outcomes.items()
    }
    first, *others = settled.values()
    for other in others:
        _check_same_words(columns, first, other)
    if others and option == "--positive":
        _check_same_words(columns, others[0], others[-1])
    return settled


def _by_default(columns: Columns, role: str, outcome: OutcomeValues) -> OutcomeValues:
    if is_yes_no(outcome.values):
        return outcome._replace(positive=YES)
    option = "--positive" if role == "label" else "--positive (or --prediction-positive, for the predictions alone)"
    strays = [name for name in outcome.vocabulary.names if canonical(name) not in YES | NO]
    advice = f"Say which is positive with {option}."
    if outcome.values & YES and outcome.values & NO and 0 < len(strays) <= 3:
        advice = (
            f"Beside yes and no, that has {listing(strays)}. Remove a totals row, name a value that means "
            f"'not known' as in {missing_option(outcome.column, strays[0])}, or say which is positive with {option}."
        )
    are_numbers = all(as_number(value) is not None for value in outcome.values)
    if len(outcome.values) > 2 and are_numbers:
        cutoff = _cutoff_options(columns, outcome.column) if columns.compares_models else "--score with --threshold"
        advice += f" For a scale, use {'--label-threshold' if role == 'label' else cutoff}."
    if len(outcome.values) > 2:
        advice += AS_CLASSES
    if are_numbers:
        advice += AS_AMOUNTS + _as_counts(columns)
    raise NotYesOrNo(f"{outcome.description()}. {advice}{_way_out(columns, role)}")


def _check_same_words(columns: Columns, first: OutcomeValues, second: OutcomeValues) -> None:
    """One list of positive values serves two columns only if it cannot mean different things in them."""
    one, other = first.values, second.values
    if is_yes_no(one) and len(other) > 4 and all(as_number(value) is not None for value in other):
        raise InputError(
            f"{second.description()}: a scale, not decisions. Say where positive starts with "
            f"{_cutoff_options(columns, second.column)}, or name the positive values with --prediction-positive."
        )
    nested = one <= other or other <= one
    each_has_other_positives = (one - other) & first.positive and (other - one) & second.positive
    if not (nested or each_has_other_positives or (is_yes_no(one) and is_yes_no(other))):
        raise InputError(
            f"{first.description()}. {second.description()}. As the words differ, name the positive predictions with "
            "--prediction-positive."
        )
