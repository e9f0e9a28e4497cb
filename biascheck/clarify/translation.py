"""A config and its data, as the settings of one audit."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import NamedTuple

from biascheck.clarify.config import Values
from biascheck.clarify.dataset import Dataset
from biascheck.clarify.methods import POST_TRAINING
from biascheck.clarify.outcomes import Layer, Output, outcome_settings
from biascheck.clarify.renamed import Renamed
from biascheck.clarify.selection import Reading, select, selects_nothing
from biascheck.clarify.survey import Survey, survey
from biascheck.errors import InputError, quoted
from biascheck.settings.values import Bins, Pool, Reference
from biascheck.spelling import canonical


class Compared(NamedTuple):
    """An entry of the config's facets. The audit knows it as `facet`, and the selected rows as `group`.

    With no `group`, each value is compared in turn, and `order` gives their canonical forms.
    """

    column: str
    facet: str
    group: str | None = None
    text: str = ""
    order: Sequence[str] = ()


class Translation:
    """`layer` holds the settings, less the metrics. `source` offers only the columns that they use."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self.config, self.options = dataset, dataset.config, dataset.options
        config, options = self.config, self.options
        self.notes: list[str] = []
        self.label = dataset.column(config.label, "label")
        facets = [(dataset.facet(facet.column), facet.values) for facet in config.facet]
        self.stages = dict(config.stages)
        outputs = self._outputs()
        grouping = list(dict.fromkeys(column for column, _ in facets))
        self._surveys = self._survey([self.label, *grouping, *outputs[:1]])
        self._forced = self._forced_readings()
        self._originals = {column: column for column in self._surveys}

        positive = select(self._surveys[self.label], config.label_values_or_threshold, self._forced.get(self.label))
        self.positive = positive.text
        self.notes += positive.notes
        output = None
        if outputs:
            is_score = bool(options.score and not options.prediction)
            column = outputs[0]
            output = Output(
                self._surveys[column], is_score, bool(options.prediction_positive), self._forced.get(column)
            )
        self.layer: Layer = outcome_settings(config, self._surveys[self.label], positive, output)

        self._bins: list[Bins] = []
        self._pools: list[Pool] = []
        self._references: list[Reference] = []
        self.compared: list[Compared] = []
        for column, values in dict.fromkeys(facets):
            self.compared.append(self._compare(self._surveys[column], values))
        self.layer |= {
            "facets": tuple(entry.facet for entry in self.compared),
            "bins": tuple(self._bins),
            "pool": tuple(self._pools),
            "reference": tuple(self._references),
            **self._strata_and_features(grouping, outputs),
        }
        self.source = Renamed(dataset.source, self._originals)

    @property
    def metrics(self) -> set[str]:
        return {id for ids in self.stages.values() for id in ids}

    def _outputs(self) -> list[str]:
        """The columns that come from the model, with the one that decides first."""
        if POST_TRAINING not in self.stages:
            return []
        given = {"--prediction": self.options.prediction, "--score": self.options.score}
        outputs = [self.dataset.output(column, option) for option, column in given.items() if column]
        if outputs := outputs or list(filter(None, [self.dataset.configured_prediction()])):
            return outputs
        remedy = "Name their column with --prediction or --score, and add --join FILE if it is in another file."
        if self.config.has_predictor:
            raise InputError(f"The config gets its predictions from an endpoint, and biascheck calls none. {remedy}")
        if self.config.methods:
            raise InputError(f"{POST_TRAINING} needs predictions, and the config has no predicted_label. {remedy}")
        del self.stages[POST_TRAINING]
        self.notes.append(f"Not run: {POST_TRAINING}, for lack of predictions. {remedy}")
        return []

    def _survey(self, columns: Sequence[str]) -> dict[str, Survey]:
        config = self.config
        listed = [*config.label_values_or_threshold, *(value for facet in config.facet for value in facet.values)]
        missing = set(map(canonical, self.options.missing))
        surveys = survey(self.dataset.source, dict.fromkeys(columns), listed, missing)
        for column, found in surveys.items():
            if not len(found.numbers) and not found.words:
                raise InputError(
                    f"{quoted(column)} is blank in every row of {self.dataset.source.name}. "
                    "Check the name, index or JMESPath expression that the config has for it."
                    + (" Or give --label." if column == self.label else "")
                )
        return surveys

    def _forced_readings(self) -> Mapping[str, Reading]:
        forced: dict[str, Reading] = {}
        given: dict[Reading, Sequence[str]] = {"value": self.options.as_value, "threshold": self.options.as_threshold}
        for reading, names in given.items():
            for name in names:
                column = self.dataset.column(name, f"--as-{reading}")
                if column not in self._surveys:
                    raise InputError(f"--as-{reading} names {quoted(column)}, which is neither a facet nor the label.")
                if forced.setdefault(column, reading) != reading:
                    raise InputError(f"Give --as-value or --as-threshold for {quoted(column)}, not both.")
        return forced

    def _alias(self, column: str) -> str:
        """A further name for a column, since an audit groups each name in one way only."""
        names = (f"{column} ({number})" for number in count(2))
        alias = next(name for name in names if name not in self._originals and not self.dataset.source.find(name))
        self._originals[alias] = column
        return alias

    def _compare(self, found: Survey, values: Values) -> Compared:
        column = found.column
        facet = self._alias(column) if any(entry.column == column for entry in self.compared) else column
        if not values:
            return Compared(column, facet, order=list(found.words))
        selection = select(found, values, self._forced.get(column))
        self.notes += selection.notes
        if selection.threshold is not None and found.numbers[-1] > selection.threshold:
            self._bins.append(Bins(facet, (selection.threshold,), exclusive=True))
            below, group = self._bins[-1].names()
            others = [below] if found.numbers[0] <= selection.threshold else []
        elif selection.spellings:
            self._pools.append(Pool(facet, selection.spellings))
            group, selected = ",".join(selection.spellings), set(map(canonical, selection.spellings))
            others = [spelling for value, spelling in found.words.items() if value not in selected]
        else:
            raise selects_nothing("facet", found, values, selection)
        if len(others) == 1:
            # A named reference is not measured itself, which halves the work of the flip test.
            self._references.append(Reference(facet, others[0]))
        return Compared(column, facet, group, selection.text)

    def _strata_and_features(self, grouping: Sequence[str], outputs: Sequence[str]) -> Layer:
        layer: Layer = {}
        named = self.config.group_variable
        strata = [] if named is None else [self.dataset.column(named, "group_variable")]
        if strata and self.metrics & {"CDDL", "CDDPL"}:
            self._originals[strata[0]] = strata[0]
            is_pooled = any(pool.column == strata[0] for pool in self._pools)
            layer["strata"] = self._alias(strata[0]) if is_pooled else strata[0]
        if "FT" in self.metrics:
            # One facet is a feature for the others.
            left_out = [self.label, *(grouping if len(grouping) == 1 else ())]
            features = [name for name in self.dataset.features(outputs, [*grouping, *strata]) if name not in left_out]
            self._originals |= {name: name for name in features}
            layer["features"] = tuple(features)
        return layer
