"""The classes of an outcome that has several, in one list for the label and the predictions."""

from collections import Counter
from collections.abc import Mapping

from biascheck.columns.groups import Vocabulary, vocabulary
from biascheck.columns.positives import OutcomeValues
from biascheck.errors import InputError
from biascheck.spelling import canonical

MOST_AUDITED_CLASSES = 200


def shared_classes(outcomes: Mapping[str, OutcomeValues]) -> dict[str, Vocabulary]:
    """For each role, its spellings among the classes of all roles."""
    people: Counter[str] = Counter()
    for outcome in outcomes.values():
        people.update(dict(zip(outcome.vocabulary.names, outcome.vocabulary.people, strict=True)))
    classes = vocabulary(people, unknown=())
    holdings = " ".join(f"{outcome.description()}." for outcome in outcomes.values())
    if not 2 <= len(classes.names) <= MOST_AUDITED_CLASSES:
        raise InputError(
            f"{holdings} An audit of several classes takes 2 to {MOST_AUDITED_CLASSES} of them. For one class against "
            "the others, use --positive. For amounts, use --task numeric."
        )
    first, *others = (set(map(canonical, outcome.vocabulary.names)) for outcome in outcomes.values())
    if any(first and other and first.isdisjoint(other) for other in others):
        raise InputError(f"{holdings} They have no class in common. Give each class one name in all columns.")
    return {
        role: classes._replace(
            places={
                spelling: classes.places[outcome.vocabulary.names[place]]
                for spelling, place in outcome.vocabulary.places.items()
            }
        )
        for role, outcome in outcomes.items()
    }
