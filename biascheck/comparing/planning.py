"""Turns the settings into the plan of a comparison: the candidates' columns, and what they are judged by."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from biascheck.columns.choosing import column_named, with_keys
from biascheck.columns.first_rows import first_spellings, survey_decimal
from biascheck.columns.roles import SWEPT_SCORE, Columns, Key
from biascheck.errors import InputError
from biascheck.messages import command_line, quoted
from biascheck.metrics import lookup
from biascheck.metrics.amounts import MAE, MEAN_PREDICTION
from biascheck.metrics.catalogue import CATALOGUE, require_inputs
from biascheck.metrics.impact import ADVERSE_RATIO, IMPACT_RATIO
from biascheck.metrics.method import Method
from biascheck.metrics.metric import Metric
from biascheck.metrics.rates import ACCURACY_RATE, SELECTION_RATE
from biascheck.plan import Invocation, Plan
from biascheck.planning import make_plan
from biascheck.settings import Settings
from biascheck.settings.values import COMPARE, Threshold
from biascheck.settings.values.models import ModelName
from biascheck.sources.source import Source
from biascheck.spelling import as_number, canonical
from biascheck.tallies.amount_sums import AmountSums

# A column with more different numbers than yes, no and a code for "not known" holds scores.
MOST_DECISION_VALUES = 3
VALUES_EXAMINED = 50


class Criteria(NamedTuple):
    """The worst group is that by any of `gaps`. `selection` and `quality` are groups' own values, if there are such."""

    gaps: tuple[Metric, ...]
    selection: Metric | None
    quality: Metric | None
    tolerance: float = 0


class ComparisonPlan(NamedTuple):
    """`audit` is the plan of a report on the model in use, whose columns also have the other candidates."""

    audit: Plan
    names: tuple[str, ...]
    criteria: Criteria


def with_model_in_use(settings: Settings) -> Settings:
    """Checks the list of models. With none, a config file's prediction is the one in use."""
    models = settings.models
    if not models and (settings.prediction or settings.threshold):
        rule = str(settings.threshold)
        name = settings.prediction or f"{settings.score}{rule if rule[0] in '<>' else ' ' + rule}"
        models = (ModelName(name),)
    if not models or (len(models) == 1 and not settings.sweep):
        raise InputError(
            "Name the model in use and then its alternatives, as in --model old --model new. "
            "To try cut-offs of a score, add --sweep COL."
        )
    name, times = Counter(models).most_common(1)[0]
    if times > 1:
        raise InputError(f"--model {quoted(name)} is given twice.")
    return settings.changed(models=models, prediction=None, score=None, threshold=None)


def plan_comparison(source: Source, settings: Settings, invocation: Invocation) -> ComparisonPlan:
    in_use, *others = (_model_key(source, model) for model in settings.models)
    keys = {f"candidate {number}": key for number, key in enumerate(others, start=1)}
    swept = {SWEPT_SCORE: _swept_key(source, settings.sweep, [in_use, *others])} if settings.sweep else {}
    if in_use.cut:
        plan = make_plan(source, settings.changed(score=in_use.column, threshold=in_use.cut), invocation)
    else:
        plan = make_plan(source, settings.changed(prediction=in_use.column), invocation)
    columns = _with_candidates(source, replace(plan.columns, candidates=tuple(keys)), keys | swept)
    if not source.is_local and (swept or any(isinstance(key.cut, Threshold) and key.cut.position for key in others)):
        raise InputError("Spark cannot run --sweep or a percentile. Give each cut-off as a number, with --model.")
    plan = replace(
        plan,
        columns=columns,
        method=replace(plan.method, has_second_model=True),
        presentation=plan.presentation._replace(settings=settings.stored()),
    )
    return ComparisonPlan(plan, tuple(map(str, settings.models)), _criteria(settings, plan))


def _with_candidates(source: Source, columns: Columns, keys: dict[str, Key]) -> Columns:
    if columns.task == "binary":
        for key in (columns.keys["prediction"], *keys.values()):
            _refuse_scores_without_cutoff(source, key, columns)
        return with_keys(source, columns, keys)
    kind = "amounts" if columns.amounts else "classes"
    if any(key.cut for key in keys.values()):
        raise InputError(f"A cut-off makes a yes or a no, but the label and the model in use hold {kind}.")
    if "label" not in (columns.amounts or columns.keys):
        raise InputError(f"Comparing models of {kind} needs a label. Name it with --label.")
    if not columns.amounts:
        return with_keys(source, columns, keys)
    # All models are summed about the same origin.
    amounts = {role: columns.amounts["prediction"]._replace(column=key.column) for role, key in keys.items()}
    decimals = {key.column: survey_decimal(source, columns, key.column) for key in keys.values()}
    return replace(columns, amounts={**columns.amounts, **amounts}, decimals={**columns.decimals, **decimals})


def _model_key(source: Source, model: ModelName) -> Key:
    column, rule = model.column_and_rule
    if source.find(model) or not rule:
        return Key(column_named(source, model))
    try:
        return Key(column_named(source, column), Threshold.parse(rule))
    except ValueError as error:
        raise InputError(f"--model {quoted(model)}: after the column, {error}.") from None


def _swept_key(source: Source, sweep: ModelName, models: list[Key]) -> Key:
    """Its cut-off says only which end is positive: as given, or else as in a --model of the same score."""
    column, operator = (sweep, "") if source.find(sweep) else sweep.column_and_rule
    if operator and operator not in COMPARE:
        raise InputError(f"--sweep {quoted(sweep)} takes no cut-off. Give that with --model.")
    column = column_named(source, column)
    of_models = (key.cut.operator for key in models if key.column == column and isinstance(key.cut, Threshold))
    return Key(column, Threshold(operator or next(of_models, ">="), 0.0))


def _refuse_scores_without_cutoff(source: Source, key: Key, columns: Columns) -> None:
    """The scan would refuse them too, but with the advice that fits a report."""
    if key.cut or not source.is_local:
        return
    unknown = columns.missing_in(key.column)
    values = [value for value in first_spellings(source, key.column) if canonical(value) not in unknown]
    numbers = [number for value in values[:VALUES_EXAMINED] if (number := as_number(value)) is not None]
    are_named = bool(columns.positive or columns.prediction_positive)
    has_fractions = not all(number.is_integer() for number in numbers)
    if not are_named and (has_fractions or len(set(numbers)) > MOST_DECISION_VALUES):
        example = command_line(["--model", f"{key.column}>={'0.5' if max(numbers) <= 1 else 'CUTOFF'}"])
        raise InputError(f"Column {quoted(key.column)} holds scores, not decisions. Add a cut-off, as in {example}.")


def _criteria(settings: Settings, plan: Plan) -> Criteria:
    method = plan.method
    if method.task == "numeric":
        # Errors of one size can still lean in opposite directions.
        usual = Criteria((lookup("mean_error_gap"), lookup("mae_gap")), MEAN_PREDICTION.level, MAE.level)
    elif method.task == "multiclass":
        usual = Criteria((ACCURACY_RATE.gap,), selection=None, quality=ACCURACY_RATE.level)
    else:
        usual = Criteria(
            gaps=(IMPACT_RATIO, ADVERSE_RATIO) if method.adverse else (IMPACT_RATIO,),
            selection=SELECTION_RATE.level,
            quality=ACCURACY_RATE.level if "label" in method.inputs else None,
        )
    gaps = (_gap(settings.gap, method),) if settings.gap else usual.gaps
    return usual._replace(gaps=gaps, tolerance=settings.tolerance)


def _gap(name: str, method: Method) -> Metric:
    metric = lookup(name)
    if method.is_over_classes and not metric.is_over_classes:
        raise InputError(f"--gap {metric.id} is for one class. Use accuracy_gap, or name the class with --positive.")
    if f"{metric.id}_gap" in CATALOGUE and metric.parity is None and _is_usable(CATALOGUE[f"{metric.id}_gap"]):
        raise InputError(f"--gap {metric.id} is a group's own value. Use {metric.id}_gap or {metric.id}_ratio.")
    if not _is_usable(metric):
        raise InputError(
            f"--gap cannot be {metric.id}. It needs a gap or a ratio between groups that the decisions change, such "
            "as impact_ratio, fpr_gap or equalized_odds."
        )
    require_inputs(metric, method.inputs)
    return metric


def _is_usable(metric: Metric) -> bool:
    """A count of people is no measure of how unequal a model is, since it grows with the group."""
    is_gap = metric.parity is not None and metric.has_test and not metric.is_overall and metric.unit != "count"
    return is_gap and metric.uses_prediction and set(metric.statistics) <= {AmountSums} and "strata" not in metric.needs
