"""Turns the settings into a plan, and refuses those that cannot work before any row is counted."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from biascheck.columns.choosing import choose_columns
from biascheck.columns.column_names import fitted_to
from biascheck.columns.lookalikes import overlooked_model
from biascheck.columns.roles import Columns
from biascheck.columns.tasks import with_task
from biascheck.errors import InputError
from biascheck.files import check_outputs
from biascheck.gate.rules import checked_rules, refuse_labels_for_a_model, rule_on_harms
from biascheck.inference.design import Design, Weighted
from biascheck.messages import listing, quoted, suggestion
from biascheck.metrics import CATALOGUE, SETS, SUPPLIES, choose, lookup
from biascheck.metrics.adjusted import ADJUSTED_GAP
from biascheck.metrics.amounts import UNSIGNED
from biascheck.metrics.method import Method
from biascheck.metrics.metric import Metric
from biascheck.plan import GatePolicy, Invocation, MetricChoice, Plan, Presentation
from biascheck.render import format_for
from biascheck.results.voice import Voice
from biascheck.settings import NO_FACET, Settings
from biascheck.settings.rules import Rule
from biascheck.settings.values import Reference
from biascheck.sources.source import Progress, Source
from biascheck.spelling import name_key


def check_settings(settings: Settings) -> None:
    """Finds what is wrong whatever the data holds, before any is read."""
    if not settings.facets:
        raise InputError(NO_FACET)
    if settings.whole_population and settings.strict:
        raise InputError("--strict judges intervals, and --whole-population values alone. Leave one of them out.")
    inputs = _possible_inputs(settings)
    choose(settings.metrics, inputs)
    # Until the data shows that the outcome is yes or no, a limit may be any amount.
    checked_rules(settings, settings.facets, inputs, is_final=False)
    if settings.search:
        from biascheck.diagnostics.target import check_search_metric

        check_search_metric(settings.search_metric, inputs)
    for path in settings.output:
        format_for(path)
    check_outputs(settings.output, [])


def protected_files(source: Source, settings: Settings) -> tuple[Path, ...]:
    """The files that no output may replace. Refuses an output that would."""
    protected = tuple(path.absolute() for path in (*source.paths, settings.baseline) if path)
    check_outputs(settings.output, protected)
    return protected


def make_plan(source: Source, settings: Settings, invocation: Invocation, on_matched: Progress | None = None) -> Plan:
    """`on_matched` hears of the rows that the flip test matches."""
    settings = fitted_to(source.columns, settings)
    if not source.is_local:
        _refuse_on_spark(settings)
    columns = with_task(source, choose_columns(source, settings), settings)
    _refuse_for_the_task(columns, settings)
    inputs = _inputs(columns, settings) | _inputs_for_adjusting(columns, source.is_local)
    overlooked = None if settings.no_prediction else overlooked_model(source, columns)
    rules = checked_rules(settings, list(columns.facets), inputs)
    if "prediction" not in inputs and not settings.no_prediction:
        refuse_labels_for_a_model(rules, columns.score, overlooked and overlooked.column)
    return Plan(
        columns=columns,
        method=_method(columns, settings, inputs, on_matched),
        metrics=_choose_metrics(settings, rules, inputs, source.is_local),
        references=_references(settings.reference, list(columns.facets), inputs),
        gate=GatePolicy(
            rules=tuple(rules),
            waivers=settings.waive,
            baseline=settings.baseline,
            strict=settings.strict,
            allow_inconclusive=settings.allow_inconclusive,
            renamings=settings.rename,
            by_period=bool(settings.by and settings.by.period),
        ),
        presentation=Presentation(
            title=settings.title,
            about=dict(settings.about),
            invocation=invocation,
            settings=settings.stored(),
            config=settings.config,
            detail="brief" if settings.brief else "full" if settings.full else "usual",
            layout=settings.layout,
            hide_under=settings.hide_under,
        ),
        search_metric=settings.search_metric,
        overlooked_model=overlooked,
        is_local=source.is_local,
        header=source.columns,
    )


def _possible_inputs(settings: Settings) -> frozenset[str]:
    """What metrics could draw on, before the data shows whether it has a label and a prediction."""
    named = {
        "strata": settings.strata,
        "controls": settings.controls or settings.strata,
        "features": settings.features,
        "score": settings.score,
        "adverse": settings.adverse,
    }
    return frozenset(need for need in SUPPLIES if named.get(need, True))


def _inputs(columns: Columns, settings: Settings) -> frozenset[str]:
    has = {
        "label": "label" in columns.keys,
        "prediction": "prediction" in columns.keys,
        "decision": columns.present("label", "prediction"),
        "amount": "label" in columns.amounts,
        "predicted amount": "prediction" in columns.amounts,
        **dict.fromkeys(UNSIGNED, columns.amounts),
        "adverse": settings.adverse,
        "strata": "stratum" in columns.keys,
        "features": columns.features,
        "score": columns.score,
        "probability": columns.score and not columns.low_scores_are_positive,
    }
    return frozenset(name for name, present in has.items() if present)


def _inputs_for_adjusting(columns: Columns, is_local: bool) -> frozenset[str]:
    """The input "fit" says that the adjusted metrics come from a regression, and not from the strata's counts."""
    has_strata, has_decision = "stratum" in columns.keys, bool(columns.present("label", "prediction"))
    needs_fit = bool(columns.controls or (has_strata and columns.fitted_amount))
    if needs_fit and not is_local and not has_decision:
        raise InputError("Spark cannot run --strata on scores or amounts. Leave that out, or audit a sample locally.")
    has = {
        "yes or no": has_decision and not columns.fitted_amount,
        "controls": is_local if needs_fit else has_strata and has_decision,
        "fit": needs_fit and is_local,
    }
    return frozenset(name for name, present in has.items() if present)


def _method(columns: Columns, settings: Settings, inputs: frozenset[str], on_matched: Progress | None) -> Method:
    return Method(
        inputs=inputs,
        design=Weighted() if columns.weight else Design(),
        voice=_voice(columns, settings, inputs),
        task=columns.task,
        confidence=settings.confidence,
        min_group_size=settings.min_group_size,
        as_clarify=columns.as_clarify,
        low_scores_are_positive=columns.low_scores_are_positive,
        is_whole_population=settings.whole_population,
        has_second_model="versus" in columns.keys or "versus" in columns.amounts,
        on_matched=on_matched,
    )


def _voice(columns: Columns, settings: Settings, inputs: frozenset[str]) -> Voice:
    chosen, label = dict(settings.words), columns.amounts.get("label")
    return Voice(
        adverse=settings.adverse,
        has_prediction="prediction" in inputs,
        chosen=chosen,
        amount=chosen.get("label", label.column) if label else "label",
        class_words="as the class" if columns.task == "multiclass" else "",
    )


def _refuse_for_the_task(columns: Columns, settings: Settings) -> None:
    if columns.task == "binary":
        return
    words = dict(settings.words)
    is_given = {
        "--layout hiring": settings.layout == "hiring",
        "--feature": settings.features,
        "--words positive": "positive" in words,
        "--words negative": "negative" in words,
    }
    if columns.task == "numeric":
        kind, remedy = "amounts", "make them yes or no with --label-threshold, and --score with --threshold"
        is_given["--versus together with --control or --strata"] = settings.versus and (
            settings.controls or settings.strata
        )
    else:
        kind, remedy = "several classes", "take one class against the others with --positive CLASS"
        is_given |= {
            "--adverse": settings.adverse,
            "--control": settings.controls,
            "--score": settings.score,
            "--versus without a label": settings.versus and "label" not in columns.keys,
            "--words label": "label" in words,
            "--reference highest": Reference(None, "highest") in settings.reference,
        }
    if option := next((option for option, given in is_given.items() if given), None):
        raise InputError(f"{option} cannot be used on {kind}, which the outcomes hold. Leave it out, or {remedy}.")


def _choose_metrics(settings: Settings, rules: Sequence[Rule], inputs: frozenset[str], is_local: bool) -> MetricChoice:
    # A median takes more passes, so it is given unasked only where the labels are all there is.
    names = settings.metrics or (
        ("default", "amounts") if "amount" in inputs and "predicted amount" not in inputs else ("default",)
    )
    named = [lookup(name) for name in names if name.lower() not in SETS] + list(_ruled(rules, settings.adverse))
    wanted = [*names, *(metric.id for metric in named)]
    if settings.score and not (settings.threshold or settings.metrics):
        # A score without a threshold can only be meant for the score metrics.
        wanted += [metric.id for metric in choose(["scores"], inputs) if is_local or _runs_on_spark(metric)]
    if "fit" in inputs:
        # Whichever metrics were named, the conclusion gives this one.
        wanted.append(ADJUSTED_GAP.id)
    from_sets = dict.fromkeys(
        CATALOGUE[id] for name in names for id in SETS.get(name.lower(), ()) if CATALOGUE[id].suits(inputs)
    )
    return MetricChoice(shown=tuple(choose(wanted, inputs)), named=tuple(named), from_sets=tuple(from_sets))


def _ruled(rules: Sequence[Rule], adverse: bool) -> Iterator[Metric]:
    """The metrics that the gate checks."""
    for rule in rules:
        yield lookup(rule.metric)
        if adverse and (twin := rule_on_harms(rule)):
            yield lookup(twin.metric)


def _runs_on_spark(metric: Metric) -> bool:
    return all(statistic.runs_on_spark for statistic in metric.statistics if not statistic.only_with)


def _refuse_on_spark(settings: Settings) -> None:
    """Only sums return from Spark, so what needs the rows themselves cannot run."""
    names = [*(settings.metrics or ["default"]), *(rule.metric for rule in settings.fail_if)]
    metrics = choose(names, _possible_inputs(settings))
    refused = [f"{metric.title} ({metric.id})" for metric in metrics if not _runs_on_spark(metric)]
    if any(rule and rule.position for rule in (settings.threshold, settings.label_threshold)):
        refused.append("a median, percentile or top threshold")
    if settings.search:
        refused.append("--search")
    refused += [option for option, given in (("--control", settings.controls), ("--proxy", settings.proxies)) if given]
    if refused:
        raise InputError(f"Spark cannot run {' or '.join(refused)}. Leave that out, or audit a sample locally.")


def _references(given: Sequence[Reference], facets: Sequence[str], inputs: frozenset[str]) -> dict[str, Reference]:
    general = next((reference for reference in given if reference.facet is None), Reference(None, "rest"))
    if general.value == "highest" and not {"decision", "amount", "predicted amount"} & inputs:
        raise InputError("--reference highest needs a prediction or a label.")
    facet_by_key = {name_key(facet): facet for facet in facets}
    named: dict[str, Reference] = {}
    for reference in given:
        if reference.facet is None:
            continue
        facet = facet_by_key.get(name_key(reference.facet))
        if facet is None:
            raise InputError(
                f"--reference names {quoted(reference.facet)}, which is not a facet."
                f"{suggestion(reference.facet, facets)} The facets are {listing(facets)}."
            )
        if name_key(named.setdefault(facet, reference).value) != name_key(reference.value):
            raise InputError(f"--reference names two groups of {quoted(facet)}. To join them, use --pool.")
    return {facet: named.get(facet, general) for facet in facets}
