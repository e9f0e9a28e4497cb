"""The groups' detail, as plain data: their decisions, their rates in each stratum, and how their scores are spread."""

import numpy as np

from biascheck.arrays import Floats, Ints, quietly
from biascheck.columns.rows import NEGATIVE, POSITIVE
from biascheck.inference.estimate import Estimate
from biascheck.metrics.calibration import by_tenth
from biascheck.metrics.comparison import Comparison, Side, heaviness
from biascheck.metrics.regions import ALL_ROWS, FN, FP, TN, TP
from biascheck.metrics.scores import score_table
from biascheck.metrics.strata import stratify
from biascheck.results.values import Records, ScoreValues, StrataValues, records
from biascheck.tallies.weightless_rows import NOBODY


def confusion_counts(comparison: Comparison) -> Records | None:
    if not {"label", "prediction"} <= comparison.method.inputs or comparison.method.is_over_classes:
        return None
    regions = {"tp": TP, "fn": FN, "fp": FP, "tn": TN}
    people = {name: _whole(comparison.group.sums(region).people) for name, region in regions.items()}
    return records(len(comparison), **people)


@quietly
def group_decisions(comparison: Comparison) -> Records | None:
    if "decision" not in comparison.method.inputs:
        return None
    counts, weightless = comparison.counts, np.zeros((2, len(comparison)))
    if counts.weightless:
        scope_names = [counts.scopes.names[scope] for scope in counts.scopes.of_group.tolist()]
        groups = zip(scope_names, counts.parts, strict=True)
        weightless += np.transpose([counts.weightless.get(scope, {}).get(parts, NOBODY) for scope, parts in groups])
    positive, negative = comparison.decisions
    rate = comparison.group.share(positive, positive + negative, "decisions")
    return _decisions(comparison.group, rate, comparison.rivalry(), *weightless)


@quietly
def unknown_decisions(comparison: Comparison) -> Records | None:
    """Of each scope's rows whose facet is unknown."""
    if "decision" not in comparison.method.inputs:
        return None
    of_first_groups = np.append(_heaviness(comparison), 1)[comparison.scopes.starts[:-1]]
    side = Side("group", comparison.unknown, comparison)
    positive, negative = map(side.sums, comparison.decisions)
    return _decisions(side, side.rate(positive, negative, "decisions", of_first_groups), rivalry=1)


def _heaviness(comparison: Comparison) -> Floats:
    return np.broadcast_to(comparison.once(heaviness, *comparison.decisions), len(comparison))


def _decisions(
    side: Side,
    rate: Estimate,
    rivalry: Floats | float,
    blank_weights: Floats | float = 0,
    zero_weights: Floats | float = 0,
) -> Records:
    positive, negative = map(side.sums, side.comparison.decisions)
    decided = np.maximum((positive + negative).people - zero_weights, 0)
    assert rate.trials
    return records(
        len(decided),
        rows=_whole(decided),
        missing_rows=_whole(side.sums(ALL_ROWS).people - decided + blank_weights),
        rate=rate.value,
        effective_rows=rate.trials.size / rivalry,
    )


@quietly
def stratum_rates(comparison: Comparison) -> StrataValues | None:
    if not {"strata", "decision"} <= comparison.method.inputs:
        return None
    strata = comparison.once(stratify, comparison.method.decision)
    rows = records(
        len(strata.group_of_row),
        stratum=strata.stratum_of_row,
        rows=_whole(strata.group.total(1).people),
        rate=strata.group.weight[:, POSITIVE] / strata.group.total(1).weight,
        reference_rows=_whole(strata.reference.total(1).people),
        reference_rate=strata.reference.weight[:, POSITIVE] / strata.reference.total(1).weight,
    )
    is_shown = ~comparison.is_reference[strata.group_of_row]
    starts = np.searchsorted(strata.group_of_row[is_shown], np.arange(len(comparison) + 1))
    return StrataValues(comparison.counts.strata, starts, rows[is_shown])


@quietly
def score_profiles(comparison: Comparison) -> ScoreValues | None:
    if "score" not in comparison.method.inputs:
        return None
    calibration = _calibration(comparison) if "probability" in comparison.method.inputs else None
    return ScoreValues(tuple(score_table(comparison).edges.tolist()), _curves(comparison), calibration)


def _curves(comparison: Comparison) -> Floats:
    """Each bin's share of the group, and the rates that its lower edge would give as the threshold."""
    method, scopes = comparison.method, comparison.scopes
    weights = score_table(comparison).by_group("bin", "label").weight[:, :-1]
    everyone = weights.sum(axis=1, keepdims=True)
    from_here_up = np.cumsum(weights[:, ::-1], axis=1)[:, ::-1]
    chosen = np.clip(everyone - from_here_up if method.low_scores_are_positive else from_here_up, 0, everyone)
    selected = chosen.sum(axis=2) / everyone.sum(axis=2)
    favourable = np.where(comparison.is_small[:, None], np.nan, 1 - selected if method.adverse else selected)
    has_rival = scopes.total(~np.isnan(favourable)) > 1
    impact = np.where(has_rival, favourable / scopes.highest(favourable), np.nan)
    fpr, recall = (chosen[:, :, label] / everyone[:, :, label] for label in (NEGATIVE, POSITIVE))
    return np.stack([weights.sum(axis=2) / everyone.sum(axis=2), selected, fpr, 1 - recall, impact], axis=-1)


def _calibration(comparison: Comparison) -> Floats:
    by_label = comparison.once(by_tenth)
    tenths = by_label.total(-1)
    mean_score, base_rate = tenths["score"] / tenths.weight, by_label.weight[..., POSITIVE] / tenths.weight
    return np.stack([mean_score, base_rate, tenths.people], axis=-1)


def _whole(people: Floats) -> Ints:
    return people.round().astype(np.int64)
