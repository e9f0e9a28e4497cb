"""Settles which column plays which part, against the data's own column names."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice

from biascheck.columns.cells import encode
from biascheck.columns.decimal_marks import BATCHES_SURVEYED, survey_decimal
from biascheck.columns.missing import resolve_missing, values_in
from biascheck.columns.out_of import refuse_rates, with_counted_outcome
from biascheck.columns.person_ids import with_person_id
from biascheck.columns.roles import Columns, Key, control_role, facet_role, filter_kind
from biascheck.errors import InputError
from biascheck.messages import listing, quoted, suggestion
from biascheck.settings import Settings
from biascheck.settings.names import LABEL_TIERS, PREDICTION_TIERS
from biascheck.settings.values import PERIODS, two_readings
from biascheck.sources.source import Source
from biascheck.spelling import MISSING, as_number, canonical, doubtful_mark, is_yes_no, tidy


def choose_columns(source: Source, settings: Settings) -> Columns:
    own = partial(column_named, source)

    def optional(name: str | None) -> str | None:
        return None if name is None else own(name)

    def listed(texts: Iterable[str]) -> tuple[str, ...]:
        """Each text is a column's name or, failing that, several with commas between them."""
        names = [name for text in texts for name in ([text] if source.find(text) else text.split(","))]
        return tuple(dict.fromkeys(own(name.strip()) for name in names))

    facets = [[own(part) for part in _parts(source, facet)] for facet in settings.facets]
    facet_columns = {column for columns in facets for column in columns}
    bins = {own(cut.column): cut for cut in settings.bins}
    keys = {facet_role(column): Key(column, bins.get(column)) for columns in facets for column in columns}
    for place, column in enumerate(listed(settings.strata)):
        role = f"stratum {place + 1}" if place else "stratum"
        keys[role] = Key(column, None if column in facet_columns else bins.get(column))
    controls, proxies = listed(settings.controls), listed(settings.proxies)
    if settings.by:
        column, _, period = settings.by.column.rpartition(":")
        if column and source.find(column) and not source.find(settings.by.column):
            raise InputError(f"--by has no period {quoted(period)}. The periods are {listing(PERIODS)}.")
        keys["segment"] = Key(own(settings.by.column), bins.get(own(settings.by.column)), bool(settings.by.period))
    search = tuple(Key(column, bins.get(column)) for column in dict.fromkeys(map(own, settings.search)))
    _check_uses(settings, {key.column for key in (*keys.values(), *search)} | {*controls, *proxies})

    label_tiers = () if settings.no_label else LABEL_TIERS
    prediction_tiers = () if settings.no_prediction else PREDICTION_TIERS
    if label := optional(settings.label) or _by_name(source, settings, label_tiers, "--label"):
        keys["label"] = Key(label, settings.label_threshold)
    score = optional(settings.score)
    if score and settings.threshold:
        keys["prediction"] = Key(score, settings.threshold)
    elif found := optional(settings.prediction) or _by_name(source, settings, prediction_tiers, "--prediction"):
        keys["prediction"] = Key(found)
    if versus := optional(settings.versus):
        keys["versus"] = Key(versus, settings.threshold if _holds_scores(source, versus, settings) else None)
    for option, role in (("label_threshold", "label"), ("versus", "prediction"), ("prediction_positive", "prediction")):
        if getattr(settings, option) and role not in keys:
            raise InputError(f"--{option.replace('_', '-')} needs a {role} column. Name it with --{role}.")

    if out_of := optional(settings.out_of):
        keys = with_counted_outcome(keys, out_of)

    named = {"label": settings.label, "prediction": settings.prediction or settings.threshold}
    plan = Columns(
        facets={"+".join(columns): tuple(map(facet_role, columns)) for columns in facets},
        keys=keys,
        score=score,
        people=out_of or optional(settings.count),
        counted_positives=(keys.get("label") or keys["prediction"]).column if out_of else None,
        weight=optional(settings.weight),
        id=optional(settings.id),
        no_id=settings.no_id,
        filters=tuple(rule._replace(column=own(rule.column)) for rule in settings.where),
        features=tuple(dict.fromkeys(map(own, settings.features))),
        search=search,
        decimals={},
        missing_values=resolve_missing(source, settings.missing),
        aliases=source.aliases,
        found_by_name=frozenset(role for role, name in named.items() if role in keys and not name),
        positive=settings.positive,
        prediction_positive=settings.prediction_positive,
        threshold=settings.threshold,
        label_threshold=settings.label_threshold,
        pools=settings.pool,
        renamings=tuple(renaming._replace(column=own(renaming.column)) for renaming in settings.rename),
        by=settings.by,
        decimal=settings.decimal,
        date_format=settings.date_format,
        as_clarify=settings.definitions == "clarify",
        controls=controls,
        proxies=proxies,
    )
    if controls or proxies:
        from biascheck.columns.controls import with_control_keys

        plan = with_control_keys(source, plan, bins)
    _check_pools(plan)
    plan = with_keys(source, plan, {})
    if out_of:
        refuse_rates(source, plan)
    return plan if plan.id or plan.no_id else with_person_id(source, plan, settings.key)


def column_named(source: Source, name: str) -> str:
    """As the source spells it."""
    spellings = {tidy(source.columns[place]) for place in source.require(name)}
    return spellings.pop() if len(spellings) == 1 else name


def with_keys(source: Source, columns: Columns, keys: Mapping[str, Key]) -> Columns:
    """With these roles added, and the decimal mark of every column of numbers settled."""
    columns = replace(columns, keys={**columns.keys, **keys})
    columns = replace(columns, decimals=_decimals(source, columns))
    _check_marks_in_limits(source, columns)
    return columns


def _check_pools(plan: Columns) -> None:
    pooled = {canonical(pool.column) for pool in plan.pools}
    by_value = {canonical(key.column) for key in (*plan.keys.values(), *plan.search) if not (key.cut or key.is_date)}
    if unused := pooled - by_value:
        raise InputError(f"--pool cannot join ranges or periods of {listing(sorted(unused))}. Make them wider instead.")


def _check_marks_in_limits(source: Source, plan: Columns) -> None:
    """50,000 is fifty thousand and 1.250 is under two, unless the column comes from where the marks are swapped."""
    for option, column, number in plan.limits():
        if not doubtful_mark(number.text) or plan.decimals[column] == ".":
            continue
        if plan.decimals[column] or any(file.points_may_group for file in source.files_holding(column)):
            raise InputError(f"In {option} for {quoted(column)}, {two_readings(number.text)}.")


def _parts(source: Source, facet: str) -> list[str]:
    return [facet] if source.find(facet) else list(dict.fromkeys(facet.split("+")))


def _check_uses(settings: Settings, grouping: set[str]) -> None:
    for option, items in (("--bins", settings.bins), ("--pool", settings.pool)):
        for item in items:
            if canonical(item.column) not in map(canonical, grouping):
                raise InputError(
                    f"{option} names {quoted(item.column)}, by which no rows are grouped."
                    f"{suggestion(item.column, grouping)} Add it with --facet."
                )


def _by_name(source: Source, settings: Settings, tiers: Iterable[tuple[str, ...]], option: str) -> str | None:
    return next(filter(None, (_conventional(source, settings, names, option) for names in tiers)), None)


def _conventional(source: Source, settings: Settings, names: tuple[str, ...], option: str) -> str | None:
    others = (settings.label, settings.prediction, settings.score, settings.versus, settings.count, settings.weight)
    taken = {canonical(name) for name in (*others, *settings.models, *settings.facets, *settings.controls) if name}
    found = {canonical(column): tidy(column) for column in source.columns if canonical(column) in set(names) - taken}
    if len(found) > 1:
        raise InputError(f"The {option[2:]} could be any of {listing(found.values())}. Choose with {option}.")
    for name in found.values():
        copies = [tidy(column) for column in source.columns if canonical(column) == canonical(name)]
        if len(set(copies)) > 1:
            _check_copies_agree(source, list(dict.fromkeys(copies)), option)
        return name
    return None


def _check_copies_agree(source: Source, copies: list[str], option: str) -> None:
    """Columns named `label` and `Label` are one column only if they hold the same."""
    for batch in source.batches(dict.fromkeys(copies, "category")):
        try:
            source.only_copy(copies[0], list(batch.values()))
        except InputError:
            raise InputError(f"The columns {listing(copies)} differ. Choose one with {option}.") from None


def _holds_scores(source: Source, column: str, settings: Settings) -> bool:
    """Beside a thresholded score, the second model may have scores too, or decisions."""
    if not settings.threshold:
        return False
    values: set[str] = set()
    unknown = MISSING | values_in(column, resolve_missing(source, settings.missing))
    for batch in islice(source.batches({column: "category"}), BATCHES_SURVEYED):
        values |= set(map(canonical, encode(batch[column]).used().values[:100])) - unknown
        if not is_yes_no(values):
            return any(as_number(value) is not None for value in values)
    return False


def _decimals(source: Source, plan: Columns) -> dict[str, str | None]:
    numeric = [
        *(key.column for key in (*plan.keys.values(), *plan.search) if key.cut),
        *(rule.column for rule in plan.filters if filter_kind(rule) == "number"),
        *filter(None, (plan.score, plan.people, plan.weight, *plan.features)),
        *(column for column in (*plan.controls, *plan.proxies) if control_role(column) not in plan.keys),
    ]
    return {column: survey_decimal(source, plan, column) for column in dict.fromkeys(numeric)}
