"""What to audit, validated once for the command line, the config file and Python."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from biascheck.errors import InputError
from biascheck.messages import command_line, suggestion
from biascheck.settings.option import Option, options_of
from biascheck.settings.options.candidates import CandidateOptions
from biascheck.settings.options.diagnosis import DiagnosisOptions
from biascheck.settings.options.gate import GateOptions
from biascheck.settings.options.groups import GroupOptions
from biascheck.settings.options.metrics import MetricOptions
from biascheck.settings.options.outcomes import OutcomeOptions
from biascheck.settings.options.output import FORMATS, OutputOptions
from biascheck.settings.options.reading import ReadingOptions
from biascheck.settings.options.rows import RowOptions
from biascheck.settings.values.models import ModelName
from biascheck.spelling import canonical

__all__ = ["FORMATS", "NO_FACET", "OPTIONS", "Settings", "as_arguments", "parse_layer"]

NO_FACET = "Name the column that holds the groups, as in --facet sex."
# A later layer adds to these, so that no rule is dropped in silence.
ADDED_UP = ("fail_if", "waive")
# These say where a report goes, and change nothing in it.
DESTINATIONS = ("format", "output", "out")

AT_ODDS_WITH_OUT_OF = ("count", "score", "versus", "label_threshold", "positive", "prediction_positive")


class Settings(
    GroupOptions,
    OutcomeOptions,
    MetricOptions,
    RowOptions,
    DiagnosisOptions,
    GateOptions,
    CandidateOptions,
    ReadingOptions,
    OutputOptions,
):
    """Each option's parsed value, as an attribute. The options are declared in the base classes."""

    # The file that these settings were read from.
    config: Path | None = None
    # The parsed values that were taken from that file, by attribute.
    from_config: Mapping[str, Any] = {}

    def __init__(self, *layers: Mapping[str, object]) -> None:
        """Each layer maps attributes to parsed values and wins over those before it, except that rules add up."""
        chosen: dict[str, Any] = {name: option.unset for name, option in OPTIONS.items()}
        for layer in layers:
            for name, value in layer.items():
                chosen[name] = chosen[name] + value if name in ADDED_UP else value
        vars(self).update(chosen)
        if problems := list(self._conflicts()):
            raise InputError("\n".join(problems))

    def _conflicts(self) -> Iterator[str]:
        if self.threshold and not self.score:
            yield "--threshold needs --score, which takes the place of --prediction."
        if self.threshold and self.score and self.prediction:
            yield "Give --prediction or --threshold, not both."
        if self.no_label and (self.label or self.label_threshold):
            yield "Give a label or --no-label, not both."
        if self.no_prediction and (self.prediction or self.threshold or self.versus):
            yield "Give a prediction or --no-prediction, not both."
        if self.out_of:
            for name in AT_ODDS_WITH_OUT_OF:
                if getattr(self, name):
                    yield f"Give --out-of or --{OPTIONS[name].name}, not both: the outcome column counts positives."
        if self.id and self.no_id:
            yield "Give --id or --no-id, not both."
        if self.brief and self.full:
            yield "Give --brief or --full, not both."
        if self.key and not (self.join or any(":" in model for model in self.model_names)):
            yield "--key needs --join, the file to match, or a model in a file of its own, as in new.csv:approved."
        if self.search_metric and not self.search:
            yield "--search-metric needs --search, the columns to search."
        if any(rule.wrapper == "worse" for rule in self.fail_if) and not (self.baseline or self.versus):
            yield "A worse() rule needs --baseline or --versus."
        if sum(reference.facet is None for reference in self.reference) > 1:
            yield "Give only one of --reference rest, largest, highest."

    @property
    def model_names(self) -> list[ModelName]:
        """The columns that may be in files of their own."""
        return [name for name in (self.versus, self.sweep, *self.models) if name]

    def changed(self, **values: object) -> "Settings":
        """A copy with these parsed values in place of its own."""
        return Settings(vars(self) | values)

    def named_columns(self) -> list[str]:
        """Every name that may be a column's, including both readings of `sex+race`."""
        single = [self.label, self.prediction, self.score, self.count, self.weight, self.key, self.versus]
        single += [self.out_of, self.id]
        single += [name for model in self.model_names for name in (model, model.column_and_rule[0].rpartition(":")[2])]
        parts = [part for facet in self.facets for part in facet.split("+")]
        others = [item.column for item in (*self.where, self.by) if item]
        for text in (*self.strata, *self.controls, *self.proxies):
            others += [text, *map(str.strip, text.split(","))]
        return [name for name in (*self.facets, *parts, *self.features, *self.search, *single, *others) if name]

    def names(self, column: str) -> bool:
        """Whether an option names this column."""
        return canonical(column) in map(canonical, self.named_columns())

    def stored(self, with_destinations: bool = False) -> dict[str, object]:
        """The settings that shape the report, as a config file would hold them."""
        return {
            option.name: option.stored(getattr(self, name))
            for name, option in OPTIONS.items()
            if getattr(self, name) != option.unset and (with_destinations or name not in DESTINATIONS)
        }

    def arguments(self) -> str:
        """`stored()` as command-line options, less the tables that only a config file can hold."""
        return as_arguments(self.stored())

    def short_arguments(self, with_destinations: bool = False, more: Mapping[str, object] = {}) -> str:
        """As `arguments`, with the config file named in place of all that it says. `more` is as `stored()`."""
        typed = self.stored(with_destinations)
        for name, value in self.from_config.items():
            option, chosen = OPTIONS[name], getattr(self, name)
            if chosen == value:
                typed.pop(option.name, None)
            elif name in ADDED_UP:
                typed[option.name] = option.stored(chosen[len(value) :])
            elif chosen and name not in DESTINATIONS:
                # It may be back at its default, which `stored()` leaves out.
                typed[option.name] = option.stored(chosen)
        config = command_line(["--config", str(self.config)]) if self.config else ""
        return f"{config} {as_arguments({**typed, **more})}".strip()


# By the name of the attribute.
OPTIONS: dict[str, Option] = options_of(Settings)
_ATTRIBUTES = {key: name for name, option in OPTIONS.items() for key in (option.name, name.replace("_", "-"))}


def as_arguments(stored: Mapping[str, object]) -> str:
    """Config keys and their values, as they are typed on a command line."""
    return command_line(word for key, value in stored.items() for word in OPTIONS[_ATTRIBUTES[key]].words(value))


def parse_layer(given: Mapping[str, object], origin: str = "") -> dict[str, object]:
    """Parses values keyed by option or attribute name, and tells all problems at once."""
    layer: dict[str, object] = {}
    problems = []
    for key, value in given.items():
        name = _ATTRIBUTES.get(key.replace("_", "-"))
        try:
            if name is None:
                known = [option.name for option in OPTIONS.values()] if origin else OPTIONS
                raise ValueError(f"Unknown setting '{key}'.{suggestion(key, known)}")
            if name in layer:
                raise ValueError(f"'{key}' is given twice, in two spellings.")
            if value is not None:
                layer[name] = OPTIONS[name].read(value)
        except ValueError as error:
            problems.append(f"{origin}: {error}" if origin else str(error))
    if problems:
        raise InputError("\n".join(problems))
    return layer
