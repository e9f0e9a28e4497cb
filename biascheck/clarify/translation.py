"""A config and its data, as the settings of one audit."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from biascheck.clarify.config import ListedValues
from biascheck.clarify.dataset import Dataset
from biascheck.clarify.facets import ComparedFacet, alias, compare
from biascheck.clarify.methods import POST_TRAINING, Stages, metric_ids
from biascheck.clarify.outcomes import Layer, ModelOutput, outcome_settings
from biascheck.clarify.selection import ValueOrThreshold, select
from biascheck.clarify.survey import Survey, survey
from biascheck.errors import InputError
from biascheck.messages import quoted
from biascheck.sources.renamed import Renamed
from biascheck.sources.source import Source

NAME_THE_PREDICTIONS = "Name their column with --prediction or --score, and add --join FILE if it is in another file."


class Translation(NamedTuple):
    # It offers only the columns that the settings use.
    source: Source
    # The settings for outcomes and groups.
    layer: Layer
    # The next two are set only if a metric needs them.
    strata: str | None
    features: tuple[str, ...]
    stages: Stages
    label: str
    # The positive labels, as analysis.json names them.
    positive: str
    compared: tuple[ComparedFacet, ...]
    notes: tuple[str, ...]


def translate(dataset: Dataset, must_know_threshold: bool) -> Translation:
    """With `must_know_threshold`, scores are refused unless their threshold is given."""
    config = dataset.reader.config
    label = dataset.column(config.label, "label")
    facets = list(dict.fromkeys((dataset.facet(facet.column), facet.values) for facet in config.facet))
    facet_columns = list(dict.fromkeys(column for column, _ in facets))
    outputs = _model_outputs(dataset)
    stages = {stage: ids for stage, ids in config.stages.items() if outputs or stage != POST_TRAINING}
    surveys = _survey(dataset, label, others=[*facet_columns, *outputs[:1]])
    forced = _forced_readings(dataset, surveys)

    positive = select(surveys[label], config.label_values_or_threshold, forced.get(label))
    output = _described_output(dataset, surveys[outputs[0]], forced, must_know_threshold) if outputs else None
    outcomes = outcome_settings(config, surveys[label], positive, output)
    compared = _compare_all(dataset.source, facets, surveys, forced)

    metrics = metric_ids(stages)
    group_variable = None if config.group_variable is None else dataset.column(config.group_variable, "group_variable")
    features = _features(dataset, label, facet_columns, outputs, group_variable) if "FT" in metrics else ()
    columns_by_name = {column: column for column in surveys} | {entry.facet: entry.column for entry in compared}
    strata = None
    if group_variable and metrics & {"CDDL", "CDDPL"}:
        # Strata keep each value, even of a column that is pooled as a facet.
        is_pooled = any(entry.pool and entry.facet == group_variable for entry in compared)
        strata = alias(group_variable, dataset.source, taken=columns_by_name) if is_pooled else group_variable
        columns_by_name[strata] = group_variable
    columns_by_name |= {feature: feature for feature in features}

    notes = [*positive.notes, *(note for entry in compared for note in entry.notes)]
    if stages != config.stages:
        notes.insert(0, f"Not run: {POST_TRAINING}, for lack of predictions. {NAME_THE_PREDICTIONS}")
    return Translation(
        source=Renamed(dataset.source, columns_by_name),
        layer=outcomes | _group_settings(compared),
        strata=strata,
        features=features,
        stages=stages,
        label=label,
        positive=positive.text,
        compared=compared,
        notes=tuple(notes),
    )


def _model_outputs(dataset: Dataset) -> list[str]:
    """The columns that come from the model, with the one that decides first."""
    config, options = dataset.reader.config, dataset.reader.options
    if POST_TRAINING not in config.stages:
        return []
    named = {"--prediction": options.prediction, "--score": options.score}
    if outputs := [dataset.output(column, option) for option, column in named.items() if column]:
        return outputs
    if prediction := dataset.configured_prediction():
        return [prediction]
    if config.has_predictor:
        raise InputError(
            f"The config gets its predictions from an endpoint, and biascheck calls none. {NAME_THE_PREDICTIONS}"
        )
    if config.methods:
        raise InputError(
            f"{POST_TRAINING} needs predictions, and the config has no predicted_label. {NAME_THE_PREDICTIONS}"
        )
    return []


def _described_output(
    dataset: Dataset, column: Survey, forced: Mapping[str, ValueOrThreshold], must_know_threshold: bool
) -> ModelOutput:
    options = dataset.reader.options
    return ModelOutput(
        column=column,
        is_score=bool(options.score and not options.prediction),
        is_worded=bool(options.prediction_positive),
        forced=forced.get(column.column),
        threshold_option=options.probability_threshold,
        must_know_threshold=must_know_threshold,
    )


def _survey(dataset: Dataset, label: str, others: Sequence[str]) -> dict[str, Survey]:
    config = dataset.reader.config
    listed = [*config.label_values_or_threshold, *(value for facet in config.facet for value in facet.values)]
    surveys = survey(dataset.source, dict.fromkeys([label, *others]), listed, dataset.reader.options.missing)
    for column, contents in surveys.items():
        if not len(contents.numbers) and not contents.words:
            raise InputError(
                f"{quoted(column)} is blank in every row of {dataset.source.name}. "
                "Check the name, index or JMESPath expression that the config has for it."
                + (" Or give --label." if column == label else "")
            )
    return surveys


def _forced_readings(dataset: Dataset, surveyed: Collection[str]) -> dict[str, ValueOrThreshold]:
    """What --as-value and --as-threshold say, by column."""
    options = dataset.reader.options
    forced: dict[str, ValueOrThreshold] = {}
    given: dict[ValueOrThreshold, Sequence[str]] = {"value": options.as_value, "threshold": options.as_threshold}
    for reading, names in given.items():
        for name in names:
            column = dataset.column(name, f"--as-{reading}")
            if column not in surveyed:
                raise InputError(f"--as-{reading} names {quoted(column)}, which is neither a facet nor the label.")
            if forced.setdefault(column, reading) != reading:
                raise InputError(f"Give --as-value or --as-threshold for {quoted(column)}, not both.")
    return forced


def _compare_all(
    source: Source,
    facets: Sequence[tuple[str, ListedValues]],
    surveys: Mapping[str, Survey],
    forced: Mapping[str, ValueOrThreshold],
) -> tuple[ComparedFacet, ...]:
    by_facet: dict[str, ComparedFacet] = {}
    for column, values in facets:
        facet = alias(column, source, taken=by_facet) if column in by_facet else column
        by_facet[facet] = compare(surveys[column], facet, values, forced.get(column))
    return tuple(by_facet.values())


def _group_settings(compared: Sequence[ComparedFacet]) -> Layer:
    return {
        "facets": tuple(entry.facet for entry in compared),
        "bins": tuple(entry.bins for entry in compared if entry.bins),
        "pool": tuple(entry.pool for entry in compared if entry.pool),
        "reference": tuple(entry.reference for entry in compared if entry.reference),
    }


def _features(
    dataset: Dataset, label: str, facet_columns: list[str], outputs: list[str], group_variable: str | None
) -> tuple[str, ...]:
    grouping = [*facet_columns, group_variable] if group_variable else facet_columns
    # Of several facets, each is a feature for the others.
    left_out = [label, *facet_columns] if len(facet_columns) == 1 else [label]
    return tuple(name for name in dataset.features(outputs, grouping) if name not in left_out)
