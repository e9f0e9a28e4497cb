"""The column names by which a label, a model's output or a person's id is recognised when no option names it."""

import re

from biascheck.spelling import canonical

# Where a file has a name of each tier, the first tier wins.
LABEL_TIERS = (
    ("label", "y_true", "target", "ground_truth", "actual"),
    ("labels", "targets", "actuals", "true_label", "true_labels", "ytrue"),
)
PREDICTION_TIERS = (
    ("prediction", "y_pred", "predicted", "predicted_label", "pred"),
    ("predictions", "preds", "predicted_labels", "predicted_class", "y_preds", "y_predicted", "ypred", "y_hat", "yhat"),
)
LABEL_NAMES = tuple(name for tier in LABEL_TIERS for name in tier)
PREDICTION_NAMES = tuple(name for tier in PREDICTION_TIERS for name in tier)

# Words that, anywhere in a column's name, suggest a decision or a score.
_MODEL_WORD = re.compile(
    r"y?preds?|y?predict.*|y?hat|models?|classifi(er|ed|cation)|outputs?|inferred|inference|forecast.*|estimated?"
    r"|decisions?|decided|verdict|recommend.*|results?|outcome"
    r"|approv.*|accept.*|reject.*|den(y|ied|ial)|declined?|select(ed|ion)?|flag(ged)?|alert(ed)?|granted"
    r"|hired?|shortlist.*|admit(ted)?|offer(ed)?|pass(ed)?|blocked"
    r"|scores?|probs?|probas?|probabilit.*|propensity|likelihood|confidence|risk|p|pd"
)
_NAME_OF_AN_ID = re.compile(r"((person|entity|user|customer|applicant|candidate|employee|patient)[ _-]?)?id")


def suggests_a_model(column: str) -> bool:
    """Whether a name such as `approved`, `riskScore` or `model_v2` sounds like a model's output."""
    return any(map(_MODEL_WORD.fullmatch, words_of(column)))


def names_an_id(column: str) -> bool:
    """Whether a name such as `id` or `user_id` may be that of a column of people's ids."""
    return bool(_NAME_OF_AN_ID.fullmatch(canonical(column)))


def words_of(name: str) -> list[str]:
    """The words of `riskScore`, `risk_score` or `Risk score`, in lower case."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
