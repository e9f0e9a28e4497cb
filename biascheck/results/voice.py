"""The words that sentences use for people, decisions and groups: the user's own, or plain defaults."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

UNKNOWN_GROUP = "(unknown)"
HIDDEN_GROUP = "a hidden group"
SMALL_GROUPS = "(small groups)"
# As a group's name, these mean nothing without their column.
VAGUE_NAMES = frozenset({"true", "false", "yes", "no", "y", "n", "other", "none", "unknown", "all", "rest", "na"})

LOWER, EQUAL, HIGHER = -1, 0, 1
# By how the group's side compares with the reference's.
COMPARATIVES = {
    LOWER: {"more": "less", "less": "more", "than": "than", "higher": "lower", "better": "worse"}
    | {"more_far": "less", "a_larger": "a smaller"},
    EQUAL: {"more": "as", "less": "as", "than": "as", "higher": "the same", "better": "as well"}
    | {"more_far": "as far", "a_larger": "the same"},
    HIGHER: {"more": "more", "less": "less", "than": "than", "higher": "higher", "better": "better"}
    | {"more_far": "more", "a_larger": "a larger"},
}
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


class Words(NamedTuple):
    """What to call people, what they are by each decision, and a positive label."""

    people: str = "people"
    positive: str = "selected"
    negative: str = "rejected"
    label: str = "positive"


class Subject(NamedTuple):
    """Some people, as a sentence names them. A name of the user's own keeps its case at a sentence's start."""

    text: str
    is_plural: bool = False
    starts_with_name: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class Voice:
    """`chosen` holds `--words`. Without a prediction, the labels are the decisions."""

    adverse: bool = False
    has_prediction: bool = True
    chosen: Mapping[str, str] = field(default_factory=dict)
    # What to call a label that is an amount.
    amount: str = "label"
    # With several classes: what follows "predicted" or "labelled", such as "as 'urgent'".
    class_words: str = ""

    @cached_property
    def words(self) -> Words:
        chosen = dict(self.chosen)
        for word, opposite in (("positive", "negative"), ("negative", "positive")):
            if word in self.chosen:
                chosen.setdefault(opposite, f"not {self.chosen[word]}")
        usual = Words(positive="flagged", negative="cleared", label="adverse") if self.adverse else Words()
        if predicted := self.class_words and f"predicted {self.class_words}":
            usual = Words(positive=predicted, negative=f"not {predicted}", label=self.class_words)
        return usual._replace(**chosen)

    @cached_property
    def phrases(self) -> Mapping[str, str]:
        """What each placeholder of a template stands for, apart from the groups and the comparison."""
        words, names_label = self.words, "label" in self.chosen or bool(self.class_words)
        negative_label = "favourable" if self.adverse else "negative"
        labelled = f"labelled {words.label}"
        not_labelled = f"not {labelled}" if names_label else f"labelled {negative_label}"
        if not self.has_prediction and not names_label and self.chosen.keys() & {"positive", "negative"}:
            labelled, not_labelled = words.positive, words.negative
        positive, negative = (words.positive, words.negative) if self.has_prediction else (labelled, not_labelled)
        return {
            "people": words.people,
            "amount": self.amount,
            "selected": words.positive,
            "rejected": words.negative,
            "labelled": labelled,
            "not_labelled": not_labelled,
            "decided": positive,
            "favoured": negative if self.adverse else positive,
            "harmed": positive if self.adverse else negative,
            "decisions": "decisions" if self.has_prediction else "labels",
        }

    def subject(self, columns: tuple[str, ...], parts: tuple[str, ...]) -> Subject:
        """The group that has these values in these columns."""
        people = self.chosen.get("people")
        if not parts:
            return Subject(f"all {people or 'rows'}", is_plural=True)
        if parts == (SMALL_GROUPS,):
            return Subject("the small groups together", is_plural=True)
        if parts == (UNKNOWN_GROUP,):
            columns, parts = (" or ".join(columns),), ("unknown",)
        if all(part[0].isalpha() and part.lower() not in VAGUE_NAMES for part in parts):
            name = " + ".join(parts)
            return (
                Subject(f"{name} {people}", is_plural=True, starts_with_name=True)
                if people
                else Subject(f"the group {name}")
            )
        conditions = " and ".join(f"{column} is {part}" for column, part in zip(columns, parts, strict=False))
        return Subject(f"{people} whose {conditions}" if people else f"rows where {conditions}", is_plural=True)

    @cached_property
    def rest(self) -> Subject:
        people = self.chosen.get("people")
        return Subject(f"the other {people}" if people else "the rest", is_plural=True)

    def clause(
        self, template: str, group: Subject, reference: Subject, direction: int = EQUAL, more: Mapping[str, str] = {}
    ) -> str:
        """A template, filled in. `direction` is how the group's side compares with the reference's.

        `more` has the template's other words, such as its figures.
        """
        worded = _worded(self, template, direction, group.is_plural, reference.is_plural)
        return worded.format_map({"group": group.text, "reference": reference.text, **more})

    def sentence(
        self, template: str, group: Subject, reference: Subject, direction: int = EQUAL, more: Mapping[str, str] = {}
    ) -> str:
        """As `clause`, starting with a capital."""
        text = self.clause(template, group, reference, direction, more)
        return text if group.starts_with_name and template.startswith("{group") else capitalised(text)


# Thousands of groups share a few of these, and filling in few placeholders is much quicker than filling in many.
@lru_cache(1024)
def _worded(voice: Voice, template: str, direction: int, group_is_plural: bool, reference_is_plural: bool) -> str:
    """The template with all words filled in, and placeholders left only for the two sides' names and figures."""
    words = {name: text.replace("{", "{{").replace("}", "}}") for name, text in voice.phrases.items()}
    words |= COMPARATIVES[direction]
    words |= {
        "is": "are" if group_is_plural else "is",
        "group_has": "{group} have" if group_is_plural else "{group} has",
        "reference_has": "{reference} have" if reference_is_plural else "{reference} has",
    }
    return _PLACEHOLDER.sub(lambda placeholder: words.get(placeholder[1], placeholder[0]), template)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
