"""The choices that hold for every metric of an audit."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from biascheck.inference.design import Design
from biascheck.inference.significance import z_of
from biascheck.messages import quoted
from biascheck.results.voice import Voice
from biascheck.settings.values import GroupSize


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Method:
    """`inputs` are the keys of `SUPPLIES` that the data has. `as_clarify` picks the service's own definitions."""

    inputs: frozenset[str]
    design: Design
    voice: Voice
    confidence: float = 0.95
    min_group_size: GroupSize | None = None
    as_clarify: bool = False
    low_scores_are_positive: bool = False
    has_second_model: bool = False
    task: str = "binary"
    # With several classes: the one that is taken against the others. None for the metrics over all of them.
    class_name: str | None = None
    # Where several classes are measured at once, each scope has the words of its own class.
    voices_by_scope: tuple[Voice, ...] = ()
    # The rows are no sample, so the gate asks for no test.
    is_whole_population: bool = False
    # The flip test may take a while, so it calls this with the number of rows that it has just matched.
    on_matched: Callable[[int], None] | None = None

    @property
    def is_over_classes(self) -> bool:
        return self.task == "multiclass" and self.class_name is None

    def for_class(self, name: str) -> "Method":
        return replace(self, class_name=name, voice=replace(self.voice, class_words=f"as {quoted(name)}"))

    def over_classes(self) -> "Method":
        """No decision is positive over all classes, so nothing counts decisions there."""
        return replace(self, inputs=self.inputs - {"decision", "strata", "controls"})

    @property
    def adverse(self) -> bool:
        return "adverse" in self.inputs

    @property
    def decision(self) -> str:
        """What favourable rates are counted on: the predictions or, without them, the labels."""
        return "prediction" if "prediction" in self.inputs else "label"

    @property
    def alpha(self) -> float:
        """A test is significant below this p-value."""
        return 1 - self.confidence

    @cached_property
    def level(self) -> float:
        """The confidence as a normal quantile."""
        return z_of(self.alpha)
