"""The words that hint at what a column is for, and at whether an outcome is good for a person."""

from biascheck.settings.names import suggests_a_model, words_of


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


AGE = _words("age alter edad")
# Each set names one trait of a person. The traits that audits most often need come first.
TRAITS = (
    _words("sex gender geschlecht sexe sexo female male"),
    _words("race racial"),
    _words("ethnicity ethnic hispanic"),
    AGE,
    _words("disability disabled"),
    _words("religion"),
    _words("nationality citizenship citizen"),
    _words("marital"),
    _words("veteran"),
    _words("orientation"),
    _words("group facet protected sensitive"),
)
# The values of such a column identify people.
PERSONAL = _words("id uuid guid name email phone address ssn iban comment comments note notes text description")

# Of the words that suggest a model, these leave no doubt, and those could as well name a label.
MODEL = _words("pred preds prediction predictions predicted model decision decided yhat ypred classified output")
LABEL_OR_MODEL = _words("outcome result results")
OBSERVED = _words("label labels target actual true truth observed")
LABEL = OBSERVED | _words(
    "y class repaid paid default defaulted fraud fraudulent recid "
    "reoffended recidivism churn churned survived died readmitted qualified income"
)
SCORE = _words("score scores risk decile model prediction predicted raw")
COUNT = _words("count counts n freq frequency people persons applicants cases")
# Beside the words for any count, these name all those of whom some were chosen.
TOTAL = COUNT | _words("total applications applied candidates assessed stops submitted tested")
# What people are often compared within. Whether it is a fair reason for a gap is for the user to say.
USUAL_CONTROL = _words(
    "purpose debt collateral experience tenure seniority education degree qualification qualifications grade level "
    "job role occupation department category hours priors severity"
)

GOOD = _words(
    "approved approve accepted accept granted hired hire selected admitted admit offered offer shortlisted passed "
    "pass good repaid paid qualified eligible success survived promoted >50k"
)
HARMFUL = _words(
    "denied deny denial rejected reject declined decline refused failed fail bad default defaulted fraud fraudulent "
    "flag flagged alert alerted blocked risk risky recid recidivism reoffended churn churned died readmitted"
)
YES_IN_OTHER_WORDS = _words("positive ja oui si sí sim")
NEGATIONS = _words("not no non never")


def is_harm(text: str) -> bool | None:
    """Whether a name or a value such as `denied` or `not_hired` is bad for a person. None if it does not tell."""
    words = {*words_of(text), text.casefold().rstrip(".")}
    # In `approved_flag`, the flag is only a way to say yes.
    if words & GOOD:
        return bool(words & NEGATIONS)
    if words & HARMFUL:
        return not words & NEGATIONS
    return None


def suggests_a_total(column: str) -> bool:
    return not TOTAL.isdisjoint(words_of(column))


def is_usual_control(column: str) -> bool:
    words = set(words_of(column))
    return bool(words & USUAL_CONTROL) and not words & PERSONAL and not is_telling(column)


def is_telling(column: str) -> bool:
    return suggests_a_model(column) or not set(words_of(column)).isdisjoint(LABEL.union(COUNT, *TRAITS))
