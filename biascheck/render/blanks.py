"""What stands on a page in place of a hidden figure, and how a layout recognises it."""

import math

from biascheck.display import figure
from biascheck.results import Change, Finding

HIDDEN_WORD = "hidden"
# Both have no value, so a layout that knows nothing of hiding still draws nothing.
TOO_FEW_PEOPLE = Finding(value=math.nan, reading="Hidden: too few people.")
AGAINST_HIDDEN = Finding(value=math.nan, reading="Hidden: it is set against too few people.")
HIDDEN_CHANGE = Change(before=math.nan, value=math.nan, interval=None, p_value=None, significant=False)
# Told from a rate that is undefined by `is`.
HIDDEN_RATE = float("nan")


def is_hidden(finding: Finding) -> bool:
    return finding.reading in (TOO_FEW_PEOPLE.reading, AGAINST_HIDDEN.reading)


def blanked(finding: Finding, blank: Finding) -> Finding:
    """It keeps a blank change, so that a table has the same columns whoever is hidden."""
    return blank._replace(change=HIDDEN_CHANGE if finding.change else None)


def stratum_rate_text(rate: float) -> str:
    return HIDDEN_WORD if rate is HIDDEN_RATE else figure(rate, "share")
