"""Everything that one audit will do, decided before the rows are counted. `planning.py` makes it from the settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple

from biascheck.columns.lookalikes import Lookalike
from biascheck.columns.roles import Columns
from biascheck.inference.design import Weighted
from biascheck.messages import command_line
from biascheck.metrics.amounts import UNSIGNED
from biascheck.metrics.catalogue import require_inputs
from biascheck.metrics.method import Method
from biascheck.metrics.metric import Metric
from biascheck.settings import Settings
from biascheck.settings.rules import Rule, Waiver
from biascheck.settings.values import Reference, Renaming
from biascheck.sources import as_paths
from biascheck.tallies.amount_histogram import AmountHistogram
from biascheck.tallies.amount_sums import AmountSums, AmountTable
from biascheck.tallies.control_rows import ControlRows
from biascheck.tallies.group_names import named_groups, named_reference
from biascheck.tallies.label_ranks import LabelRanks
from biascheck.tallies.scan import Tally
from biascheck.tallies.score_histogram import ScoreHistogram
from biascheck.tallies.statistic import StatisticType


class MetricChoice(NamedTuple):
    """`shown` is what the report will hold. Some were `named` one by one; `from_sets` is all that the sets hold."""

    shown: tuple[Metric, ...]
    named: tuple[Metric, ...]
    from_sets: tuple[Metric, ...]


class GatePolicy(NamedTuple):
    rules: tuple[Rule, ...]
    waivers: tuple[Waiver, ...]
    baseline: Path | None
    strict: bool
    allow_inconclusive: bool
    # The segments are periods, so a new one is set against the whole baseline.
    by_period: bool
    # A baseline may have codes where the groups now have names.
    renamings: tuple[Renaming, ...]


class Invocation(NamedTuple):
    """The command line that repeats a run. The short one, if any, names the config file in place of what that says."""

    command: str = ""
    short_command: str = ""

    @classmethod
    def of(cls, name: str, data: object, settings: Settings) -> "Invocation":
        start = command_line(["biascheck", name, *(as_paths(data) or ["DATA"])])
        return cls(
            f"{start} {settings.arguments()}", f"{start} {settings.short_arguments()}" if settings.config else ""
        )


class Presentation(NamedTuple):
    """What a report says of itself, and how much it shows. None leaves the choice to the data."""

    title: str | None
    about: Mapping[str, str]
    invocation: Invocation
    settings: Mapping[str, object]
    config: Path | None
    detail: Literal["brief", "usual", "full"]
    layout: str
    hide_under: int | None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Plan:
    columns: Columns
    method: Method
    metrics: MetricChoice
    # By facet.
    references: Mapping[str, Reference]
    gate: GatePolicy
    presentation: Presentation
    search_metric: str | None
    overlooked_model: Lookalike | None
    # False on Spark.
    is_local: bool = True
    # All columns of the data, used or not.
    header: Sequence[str] = ()

    @property
    def statistics(self) -> list[StatisticType]:
        """What the scan gathers. The charts and the summary need some of it, whichever metrics there are."""
        always: list[StatisticType] = [ScoreHistogram] if self.columns.score else []
        if amounts := self.columns.amounts:
            always += [AmountSums, AmountHistogram]
            always += [] if "prediction" in amounts else [LabelRanks]
        for_proxies = [ControlRows] if self.columns.proxies else []
        for_metrics = [kind for metric in self.metrics.shown for kind in metric.statistics_given(self.method.inputs)]
        return list(dict.fromkeys([*always, *for_proxies, *for_metrics]))

    @property
    def uses_strata(self) -> bool:
        return "strata" in self.method.inputs and not self.method.inputs.isdisjoint({"decision", "controls"})

    def narrowed(self, tally: Tally) -> "Plan":
        """Only the scan shows which groups exist, and what range the scores or the amounts have."""
        scores, inputs = tally.scores, self.method.inputs
        if scores is None:
            inputs -= {"score", "probability"}
        elif scores.low < 0 or scores.high > 1:
            inputs -= {"probability"}
        amounts = next(iter(tally.facets.values())).tables.get(AmountSums)
        if isinstance(amounts, AmountTable):
            inputs -= {need for need, measure in UNSIGNED.items() if amounts.has_negative(measure)}
        for metric in self.metrics.named:
            require_inputs(metric, inputs)
        shown = tuple(metric for metric in self.metrics.shown if inputs.issuperset(metric.needs))
        return replace(
            self,
            columns=tally.columns,
            method=replace(self.method, inputs=inputs, design=Weighted() if tally.has_repeats else self.method.design),
            metrics=self.metrics._replace(shown=shown),
            references={facet: named_reference(facet, chosen, tally) for facet, chosen in self.references.items()},
            gate=self.gate._replace(
                rules=named_groups(self.gate.rules, tally), waivers=named_groups(self.gate.waivers, tally)
            ),
        )
