"""Which columns probably hold the label and the model's output, and how to read their values."""

from collections.abc import Sequence
from typing import NamedTuple

from biascheck.first_run.profiles import ColumnProfile
from biascheck.first_run.proposal import Proposal
from biascheck.messages import quoted
from biascheck.settings import Settings, vocabulary
from biascheck.settings.names import LABEL_NAMES, PREDICTION_NAMES, suggests_a_model, words_of
from biascheck.spelling import YES, canonical

USUAL_CUTOFF = 0.5


class LikelyOutcomes(NamedTuple):
    """The columns that could play each part, the likeliest first. `others` have two values and a name with no hint."""

    labels: list[ColumnProfile]
    predictions: list[ColumnProfile]
    scores: list[ColumnProfile]
    others: list[ColumnProfile]


class YesValue(NamedTuple):
    """What a column's yes is. `positive` is None where that needs no option, and `is_harm` where nothing tells."""

    positive: str | None = None
    is_harm: bool | None = None


def likely_outcomes(profiles: Sequence[ColumnProfile], settings: Settings) -> LikelyOutcomes:
    free = [profile for profile in profiles if not settings.names(profile.name) and not profile.is_personal]
    decisions = [profile for profile in free if profile.is_decision or _has_one_good_value(profile)]
    predictions = [profile for profile in decisions if _sounds_like_a_model(profile)]
    rest = [profile for profile in decisions if profile not in predictions]
    labels = [profile for profile in rest if profile.words & (vocabulary.LABEL | vocabulary.LABEL_OR_MODEL)]
    scores = [profile for profile in free if _is_score(profile)]
    return LikelyOutcomes(
        labels=sorted(labels, key=lambda profile: canonical(profile.name) not in LABEL_NAMES),
        predictions=sorted(predictions, key=_doubt_about_a_model),
        scores=sorted(scores, key=lambda profile: (not profile.is_probability, _doubt_about_a_model(profile))),
        others=[profile for profile in rest if profile.is_decision and not vocabulary.is_telling(profile.name)],
    )


def propose_outcomes(profiles: Sequence[ColumnProfile], settings: Settings) -> Proposal:
    """What the settings leave open. A column that they name is kept, and only gets its positive value."""
    likely = likely_outcomes(profiles, settings)
    by_name = {canonical(profile.name): profile for profile in profiles}
    label = _choose(settings.label, likely.labels, by_name, is_ruled_out=settings.no_label)
    has_no_prediction = settings.no_prediction or bool(settings.score)
    prediction = _choose(settings.prediction, likely.predictions, by_name, is_ruled_out=has_no_prediction)
    score = None
    if not (prediction or settings.prediction or settings.threshold or settings.no_prediction):
        score = _choose(settings.score, likely.scores, by_name, is_ruled_out=False)

    proposal = Proposal()
    is_named = settings.label or settings.prediction or settings.score or settings.no_label
    if likely.others and not (label or prediction or score or is_named):
        # No name tells, and data sets mostly put their outcome last.
        label, proposal = likely.others[-1], Proposal(is_guess=True)
    model = prediction or score
    if label and not settings.label and _points_the_other_way(label, model, settings):
        caution = f"{quoted(label.name)} is left out, since a yes there seems to be the opposite of the model's yes."
        label, proposal = None, Proposal(cautions=(caution,))

    for part in (
        _columns(settings, label=label, prediction=prediction, score=score),
        _threshold(score),
        _positives(label, prediction, settings),
        _direction(model or label, settings),
        _leave_out_the_unusable(profiles, settings, label=label, has_model=bool(model)),
    ):
        proposal = proposal.joined(part)
    return proposal


def _choose(
    named: str | None, likely: Sequence[ColumnProfile], by_name: dict[str, ColumnProfile], is_ruled_out: bool
) -> ColumnProfile | None:
    if named:
        return by_name.get(canonical(named))
    return likely[0] if likely and not is_ruled_out else None


def _sounds_like_a_model(profile: ColumnProfile) -> bool:
    if profile.words & vocabulary.MODEL or canonical(profile.name) in PREDICTION_NAMES:
        return True
    return suggests_a_model(profile.name) and not profile.words & (vocabulary.LABEL_OR_MODEL | vocabulary.OBSERVED)


def _doubt_about_a_model(profile: ColumnProfile) -> tuple[bool, bool]:
    return canonical(profile.name) not in PREDICTION_NAMES, not profile.words & vocabulary.MODEL


def _is_score(profile: ColumnProfile) -> bool:
    if profile.is_decision or len(profile.numbers) < 2 or not _sounds_like_a_model(profile):
        return False
    # A `credit_score` is more likely an input of the model.
    is_plainly_a_score = set(words_of(profile.name)) <= vocabulary.SCORE or canonical(profile.name) in PREDICTION_NAMES
    return profile.is_probability or is_plainly_a_score


def _has_one_good_value(profile: ColumnProfile) -> bool:
    """Such as approved, denied and withdrawn."""
    return profile.is_categorical and [vocabulary.is_harm(value) for value in profile.counts].count(False) == 1


def _yes_of(profile: ColumnProfile) -> YesValue:
    harm_in_name = vocabulary.is_harm(profile.name)
    if profile.is_yes_no or not (profile.is_decision or _has_one_good_value(profile)):
        return YesValue(is_harm=harm_in_name)
    # A value such as `approved` is the best sign of a yes, and next one such as `denied`.
    for is_harm in (False, True):
        for value in profile.counts:
            if vocabulary.is_harm(value) is is_harm:
                return YesValue(value, is_harm)
    for value in profile.counts:
        if canonical(value) in YES | vocabulary.YES_IN_OTHER_WORDS:
            return YesValue(value, harm_in_name if not profile.numbers else None)
    # With no sign at all, the rarer value is the likelier event.
    return YesValue(positive=min(profile.counts, key=profile.counts.__getitem__))


def _points_the_other_way(label: ColumnProfile, model: ColumnProfile | None, settings: Settings) -> bool:
    """Setting `defaulted` against `approved` would count each right decision as an error."""
    model_harms = settings.adverse or (_yes_of(model).is_harm if model else None)
    label_harms = _yes_of(label).is_harm
    return label_harms is not None and model_harms is not None and label_harms != model_harms


def _columns(settings: Settings, **roles: ColumnProfile | None) -> Proposal:
    return Proposal({role: column.name for role, column in roles.items() if column and not getattr(settings, role)})


def _threshold(score: ColumnProfile | None) -> Proposal:
    if score is None or not score.numbers:
        return Proposal()
    lowest, highest = score.numbers[0][0], score.numbers[-1][0]
    if score.is_probability and lowest < USUAL_CUTOFF <= highest:
        threshold = str(USUAL_CUTOFF)
    else:
        threshold = ">median" if score.quantile(0.5) == lowest else ">=median"
    caution = f"The threshold {threshold} is a guess. Use the one at which the model's decisions are really made."
    return Proposal({"threshold": threshold}, (caution,))


def _positives(label: ColumnProfile | None, prediction: ColumnProfile | None, settings: Settings) -> Proposal:
    if settings.out_of:
        # The outcome column counts the positives.
        return Proposal()
    of_label = _yes_of(label).positive if label and not settings.label_threshold else None
    of_prediction = _yes_of(prediction).positive if prediction else None
    options: dict[str, object] = {}
    if settings.positive:
        # The user named the label's yes. A proposed prediction that lacks that word needs its own.
        has_a_named_value = prediction and prediction.values & set(map(canonical, settings.positive))
        if prediction and not has_a_named_value and not (settings.prediction or settings.prediction_positive):
            options["prediction-positive"] = [of_prediction or _plain_yes_in(prediction)]
    elif not prediction or settings.prediction_positive or (label and of_label and label.values == prediction.values):
        # One option will do: there is no prediction to settle, or it uses the label's words.
        options |= {"positive": [of_label]} if of_label else {}
    elif of_label:
        # The two columns use different words.
        options |= {"positive": [of_label], "prediction-positive": [of_prediction or _plain_yes_in(prediction)]}
    elif of_prediction:
        # Any label is plain yes/no, which --positive would upset.
        options["prediction-positive" if label else "positive"] = [of_prediction]
    cautions = [
        f"{quoted(yes.positive)} in {quoted(column.name)} is taken as a yes. Check that it is one."
        for column in (label, prediction)
        if column and options and (yes := _yes_of(column)).positive and yes.is_harm is None
    ]
    return Proposal(options, tuple(cautions), is_guess=bool(cautions))


def _plain_yes_in(profile: ColumnProfile) -> str:
    return next((value for value in profile.counts if canonical(value) in YES), "1")


def _direction(decision: ColumnProfile | None, settings: Settings) -> Proposal:
    """Whoever names a column or its positive value has looked at it, so --adverse is then left to them."""
    if decision is None or settings.adverse or not _yes_of(decision).is_harm:
        return Proposal()
    if settings.names(decision.name) or settings.positive:
        return Proposal(cautions=(f"If a yes in {quoted(decision.name)} harms the person, add --adverse.",))
    return Proposal({"adverse": True}, (f"A yes in {quoted(decision.name)} is taken to harm the person.",))


def _leave_out_the_unusable(
    profiles: Sequence[ColumnProfile], settings: Settings, label: ColumnProfile | None, has_model: bool
) -> Proposal:
    """The audit would pick up a column named `target` or `prediction` by itself, whatever it holds."""
    is_settled = {
        "label": label or settings.label or settings.no_label or settings.label_threshold,
        "prediction": has_model or settings.prediction or settings.score or settings.no_prediction or settings.versus,
    }
    proposal = Proposal()
    for role, names in (("label", LABEL_NAMES), ("prediction", PREDICTION_NAMES)):
        for profile in profiles:
            if is_settled[role] or canonical(profile.name) not in names or settings.names(profile.name):
                continue
            # The first rows of a sorted file may show only one of the label's two words.
            if label and label.is_decision and profile.values <= label.values:
                continue
            caution = f"{quoted(profile.name)} is left out, since it is not clear which of its values is a yes."
            proposal = proposal.joined(Proposal({f"no-{role}": True}, (caution,), is_guess=role == "prediction"))
    return proposal
