"""Settles which column plays which part, against the data's own column names."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from biascheck.columns.first_rows import first_values, survey_decimal
from biascheck.columns.missing import resolve_missing, values_in
from biascheck.columns.person_ids import with_person_id
from biascheck.columns.roles import Columns, Key, control_role, facet_role, filter_kind
from biascheck.errors import InputError
from biascheck.messages import listing, quoted, suggestion
from biascheck.settings import Settings
from biascheck.settings.names import LABEL_TIERS, PREDICTION_TIERS
from biascheck.settings.values import PERIODS, Bins, Split, two_readings
from biascheck.sources.source import Source
from biascheck.spelling import MISSING, as_number, canonical, doubtful_mark, is_yes_no, tidy


def choose_columns(source: Source, settings: Settings) -> Columns:
    """First what the options and the names say, and then what takes a look at the first rows."""
    columns = _by_options_and_names(source, settings)
    if columns.controls or columns.proxies:
        from biascheck.columns.controls import with_control_keys

        columns = with_control_keys(source, columns, _bins_by_column(source, settings))
    _check_pools(columns)
    columns = _with_decimal_marks(source, columns)
    if columns.counted_positives:
        from biascheck.columns.out_of import refuse_rates

        refuse_rates(source, columns)
    return columns if columns.id or columns.no_id else with_person_id(source, columns, settings.key)


def column_named(source: Source, name: str) -> str:
    """As the source spells it."""
    spellings = {tidy(source.columns[place]) for place in source.require(name)}
    return spellings.pop() if len(spellings) == 1 else name


def with_keys(source: Source, columns: Columns, keys: Mapping[str, Key]) -> Columns:
    """With these roles added."""
    return _with_decimal_marks(source, replace(columns, keys={**columns.keys, **keys}))


def _by_options_and_names(source: Source, settings: Settings) -> Columns:
    facets = [_columns_of_facet(source, facet) for facet in settings.facets]
    bins = _bins_by_column(source, settings)
    grouping = _grouping_keys(source, settings, [column for facet in facets for column in facet], bins)
    controls, proxies = _listed(source, settings.controls), _listed(source, settings.proxies)
    search = tuple(Key(column, bins.get(column)) for column in _each_once(source, settings.search))
    _check_uses(settings, {key.column for key in (*grouping.values(), *search)} | {*controls, *proxies})

    outcomes = _outcome_keys(source, settings)
    named = {"label": settings.label, "prediction": settings.prediction or settings.threshold}
    return Columns(
        facets={"+".join(facet): tuple(map(facet_role, facet)) for facet in facets},
        keys=grouping | outcomes,
        score=_optional(source, settings.score),
        people=_optional(source, settings.out_of or settings.count),
        counted_positives=(outcomes.get("label") or outcomes["prediction"]).column if settings.out_of else None,
        weight=_optional(source, settings.weight),
        id=_optional(source, settings.id),
        no_id=settings.no_id,
        filters=tuple(rule._replace(column=column_named(source, rule.column)) for rule in settings.where),
        features=_each_once(source, settings.features),
        search=search,
        decimals={},
        missing_values=resolve_missing(source, settings.missing),
        aliases=source.aliases,
        found_by_name=frozenset(role for role, name in named.items() if role in outcomes and not name),
        positive=settings.positive,
        prediction_positive=settings.prediction_positive,
        threshold=settings.threshold,
        label_threshold=settings.label_threshold,
        pools=settings.pool,
        renamings=tuple(codes._replace(column=column_named(source, codes.column)) for codes in settings.rename),
        by=settings.by,
        decimal=settings.decimal,
        date_format=settings.date_format,
        as_clarify=settings.definitions == "clarify",
        controls=controls,
        proxies=proxies,
    )


def _optional(source: Source, name: str | None) -> str | None:
    return None if name is None else column_named(source, name)


def _each_once(source: Source, names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(column_named(source, name) for name in names))


def _listed(source: Source, texts: Iterable[str]) -> tuple[str, ...]:
    """Each text is a column's name or, failing that, several with commas between them."""
    names = [name for text in texts for name in ([text] if source.find(text) else text.split(","))]
    return _each_once(source, map(str.strip, names))


def _columns_of_facet(source: Source, facet: str) -> list[str]:
    names = [facet] if source.find(facet) else list(dict.fromkeys(facet.split("+")))
    return [column_named(source, name) for name in names]


def _bins_by_column(source: Source, settings: Settings) -> dict[str, Bins]:
    return {column_named(source, bins.column): bins for bins in settings.bins}


def _grouping_keys(
    source: Source, settings: Settings, facet_columns: list[str], bins: Mapping[str, Bins]
) -> dict[str, Key]:
    """By role: the columns of the facets, the strata and the segments."""
    keys = {facet_role(column): Key(column, bins.get(column)) for column in facet_columns}
    for place, column in enumerate(_listed(source, settings.strata)):
        role = f"stratum {place + 1}" if place else "stratum"
        keys[role] = Key(column, None if column in facet_columns else bins.get(column))
    if settings.by:
        column = _segment_column(source, settings.by)
        keys["segment"] = Key(column, bins.get(column), is_date=bool(settings.by.period))
    return keys


def _segment_column(source: Source, by: Split) -> str:
    column, _, period = by.column.rpartition(":")
    if column and source.find(column) and not source.find(by.column):
        raise InputError(f"--by has no period {quoted(period)}. The periods are {listing(PERIODS)}.")
    return column_named(source, by.column)


def _outcome_keys(source: Source, settings: Settings) -> dict[str, Key]:
    """By role: the label, the prediction and the second model, where there are such."""
    keys = {}
    label_tiers = () if settings.no_label else LABEL_TIERS
    if label := _optional(source, settings.label) or _by_name(source, settings, label_tiers, "--label"):
        keys["label"] = Key(label, settings.label_threshold)
    if prediction := _prediction_key(source, settings):
        keys["prediction"] = prediction
    if versus := _optional(source, settings.versus):
        keys["versus"] = Key(versus, settings.threshold if _holds_scores(source, versus, settings) else None)

    for option, role in (("label_threshold", "label"), ("versus", "prediction"), ("prediction_positive", "prediction")):
        if getattr(settings, option) and role not in keys:
            raise InputError(f"--{option.replace('_', '-')} needs a {role} column. Name it with --{role}.")
    if settings.out_of:
        from biascheck.columns.out_of import with_counted_outcome

        return with_counted_outcome(keys, people=column_named(source, settings.out_of))
    return keys


def _prediction_key(source: Source, settings: Settings) -> Key | None:
    if (score := _optional(source, settings.score)) and settings.threshold:
        return Key(score, settings.threshold)
    tiers = () if settings.no_prediction else PREDICTION_TIERS
    column = _optional(source, settings.prediction) or _by_name(source, settings, tiers, "--prediction")
    return Key(column) if column else None


def _check_pools(columns: Columns) -> None:
    pooled = {canonical(pool.column) for pool in columns.pools}
    by_value = {
        canonical(key.column) for key in (*columns.keys.values(), *columns.search) if not (key.cut or key.is_date)
    }
    if unused := pooled - by_value:
        raise InputError(f"--pool cannot join ranges or periods of {listing(sorted(unused))}. Make them wider instead.")


def _check_marks_in_limits(source: Source, columns: Columns) -> None:
    """50,000 is fifty thousand and 1.250 is under two, unless the column comes from where the marks are swapped."""
    for option, column, number in columns.limits():
        if not doubtful_mark(number.text) or columns.decimals[column] == ".":
            continue
        if columns.decimals[column] or any(file.points_may_group for file in source.files_holding(column)):
            raise InputError(f"In {option} for {quoted(column)}, {two_readings(number.text)}.")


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
    usual = {canonical(column): tidy(column) for column in source.columns if canonical(column) in set(names) - taken}
    if not usual:
        return None
    if len(usual) > 1:
        raise InputError(f"The {option[2:]} could be any of {listing(usual.values())}. Choose with {option}.")
    (name,) = usual.values()
    copies = list(dict.fromkeys(tidy(column) for column in source.columns if canonical(column) == canonical(name)))
    if len(copies) > 1:
        _check_copies_agree(source, copies, option)
    return name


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
    unknown = MISSING | values_in(column, resolve_missing(source, settings.missing))
    values = first_values(source, column, unknown, until=lambda values: not is_yes_no(values))
    return not is_yes_no(values) and any(as_number(value) is not None for value in values)


def _with_decimal_marks(source: Source, columns: Columns) -> Columns:
    numeric = [
        *(key.column for key in (*columns.keys.values(), *columns.search) if key.cut),
        *(rule.column for rule in columns.filters if filter_kind(rule) == "number"),
        *filter(None, (columns.score, columns.people, columns.weight, *columns.features)),
        *(column for column in (*columns.controls, *columns.proxies) if control_role(column) not in columns.keys),
    ]
    columns = replace(
        columns, decimals={column: survey_decimal(source, columns, column) for column in dict.fromkeys(numeric)}
    )
    _check_marks_in_limits(source, columns)
    return columns
