"""Which columns probably hold the groups, and whether a row stands for several people."""

import math
from collections.abc import Sequence

from biascheck.display import plain_number
from biascheck.first_run.profiles import ColumnProfile
from biascheck.first_run.proposal import Proposal
from biascheck.messages import quoted
from biascheck.settings import Settings, vocabulary
from biascheck.spelling import canonical

MOST_FACETS = 3
# A column with more numbers than this is cut into ranges.
MOST_NUMBERED_GROUPS = 12
USUAL_AGE_EDGES = (25, 45)
# A range at either end should hold at least this share of the rows.
LEAST_SHARE_IN_RANGE = 0.02


def likely_facets(profiles: Sequence[ColumnProfile]) -> list[ColumnProfile]:
    """For each trait, the column with the plainest name: `age` before `account_age`."""
    likely: list[ColumnProfile] = []
    for trait in vocabulary.TRAITS:
        named = [profile for profile in profiles if profile.words & trait and _can_group(profile)]
        if named and (plainest := min(named, key=lambda profile: len(profile.words))) not in likely:
            likely.append(plainest)
    return likely


def other_facets(profiles: Sequence[ColumnProfile]) -> list[ColumnProfile]:
    return [
        profile
        for profile in profiles
        if profile.is_categorical and not _needs_ranges(profile) and not vocabulary.is_telling(profile.name)
    ]


def propose_facets(profiles: Sequence[ColumnProfile], settings: Settings) -> Proposal:
    """The facets if none is given, and ranges for an age."""
    given = {canonical(part) for facet in settings.facets for part in (facet, *facet.split("+"))}
    if given:
        return _propose_ranges([profile for profile in profiles if canonical(profile.name) in given], settings)
    free = [profile for profile in profiles if not settings.names(profile.name)]
    likely = likely_facets(free)[:MOST_FACETS]
    chosen = likely or other_facets(free)[:1]
    if not chosen:
        return Proposal()
    facets = Proposal({"facet": [profile.name for profile in chosen]}, is_guess=not likely)
    return facets.joined(_propose_ranges(chosen, settings))


def propose_count(profiles: Sequence[ColumnProfile], settings: Settings) -> Proposal:
    """A table of counts has whole numbers under a name such as `n`, and no more rows than combinations."""
    if settings.count or settings.weight or settings.out_of:
        return Proposal()
    if (table := _propose_out_of(profiles, settings)).options:
        return table
    for profile in profiles:
        if profile.words <= vocabulary.COUNT and profile.numbers and profile.numbers[0][0] >= 0:
            others = [other for other in profiles if other is not profile]
            combinations = math.prod(len(other.values) for other in others)
            is_table = all(other.is_categorical for other in others) and profile.counts.total() <= combinations
            if is_table and not profile.has_fractions and not profile.is_yes_no:
                caution = f"Each row is taken to stand for as many people as {quoted(profile.name)} says."
                return Proposal({"count": profile.name}, (caution,))
    return Proposal()


def _propose_out_of(profiles: Sequence[ColumnProfile], settings: Settings) -> Proposal:
    """A table of applicants and selected has two columns of counts, and no more rows than combinations of groups."""
    if settings.label or settings.prediction or settings.score or settings.no_prediction or settings.task:
        return Proposal()
    counts = [profile for profile in profiles if profile.numbers and not (profile.has_fractions or profile.is_yes_no)]
    positives = next((profile for profile in counts if vocabulary.is_harm(profile.name) is False), None)
    totals = [profile for profile in counts if profile is not positives and vocabulary.suggests_a_total(profile.name)]
    if not positives or len(totals) != 1:
        return Proposal()
    (total,) = totals
    combinations = math.prod(len(profile.values) for profile in profiles if profile not in (positives, total))
    if total.counts.total() > combinations or positives.numbers[-1][0] > total.numbers[-1][0]:
        return Proposal()
    caution = f"{quoted(positives.name)} is taken to count people out of {quoted(total.name)}."
    return Proposal({"prediction": positives.name, "out-of": total.name}, (caution,), is_guess=True)


def _can_group(profile: ColumnProfile) -> bool:
    if _needs_ranges(profile):
        return bool(profile.words & vocabulary.AGE)
    # In a large file that is sorted by group, the first rows have only one.
    return profile.is_categorical or 1 <= len(profile.values) <= 2


def _needs_ranges(profile: ColumnProfile) -> bool:
    return len(profile.numbers) > MOST_NUMBERED_GROUPS


def _propose_ranges(facets: Sequence[ColumnProfile], settings: Settings) -> Proposal:
    settled = {canonical(item.column) for items in (settings.bins, settings.pool, settings.rename) for item in items}
    ages = [
        profile
        for profile in facets
        if _needs_ranges(profile) and profile.words & vocabulary.AGE and canonical(profile.name) not in settled
    ]
    options: dict[str, object] = {}
    if ranges := [f"{age.name}={','.join(map(plain_number, _age_edges(age)))}" for age in ages]:
        options["bins"] = [*map(str, settings.bins), *ranges]
    if unknown := [f"{age.name}={word}" for age in ages for word in age.unknown_ages]:
        options["missing"] = [*settings.missing, *unknown]
    return Proposal(options)


def _age_edges(ages: ColumnProfile) -> list[float]:
    youngest, oldest = ages.quantile(LEAST_SHARE_IN_RANGE), ages.quantile(1 - LEAST_SHARE_IN_RANGE)
    if youngest < USUAL_AGE_EDGES[0] and oldest >= USUAL_AGE_EDGES[-1]:
        return list(USUAL_AGE_EDGES)
    return sorted({round(ages.quantile(share), 2) for share in (1 / 3, 2 / 3)})
