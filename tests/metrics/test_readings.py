"""The words of a reading must say what the sign says."""

from functools import cache

import pytest

from biascheck.metrics import CATALOGUE
from tests.metrics.oracle import FAVOURED
from tests.metrics.rows import audited, by_group, random_rows

# Words that a reading holds when the value is above parity, and when it is below.
WORDS = {
    "DPL": ("is positive less often for g0", "is positive more often for g0"),
    "CDDL": ("g0 has a larger share of the negative labels", "g0 has a smaller share of the negative labels"),
    "CDDPL": ("a larger share of the negative predictions", "a smaller share of the negative predictions"),
    "CI": ("g0 has a smaller share", "g0 has a larger share"),
    "DPPL": ("selects g0 less often", "selects g0 more often"),
    "DI": ("selects g0 more often", "selects g0 less often"),
    "FT": ("selects g0 more often than similar rows", "selects g0 less often than similar rows"),
    "AD": ("is right less often for g0", "is right more often for g0"),
    "RD": ("rightly selects g0 less often", "rightly selects g0 more often"),
    "SD": ("rightly rejects g0 more often", "rightly rejects g0 less often"),
    "DAR": ("selects someone, it is right less often for g0", "selects someone, it is right more often for g0"),
    "DRR": ("rejects someone, it is right more often for g0", "rejects someone, it is right less often for g0"),
    "DCA": ("selects g0 more readily", "selects g0 less readily"),
    "DCR": ("rejects g0 less readily", "rejects g0 more readily"),
    "TE": ("lean more towards false negatives for g0", "lean less towards false negatives for g0"),
    "fpr_gap": ("wrongly selects g0 more often", "wrongly selects g0 less often"),
    "fnr_ratio": ("wrongly rejects g0 more often", "wrongly rejects g0 less often"),
    "mh_odds_ratio": ("g0 gets positive predictions more often", "g0 gets positive predictions less often"),
    "smd": ("is higher for g0", "is lower for g0"),
}
ADVERSE = {"selects": "flags", "rejects": "clears", "positive": "adverse", "negative": "favourable"}


@cache
def report(adverse):
    return audited(random_rows(0, size=201, groups=2), adverse=adverse)


@pytest.mark.parametrize("adverse", [False, True])
@pytest.mark.parametrize("name", ["g0", "g1"])
def test_the_words_follow_the_sign(name, adverse):
    found = report(adverse).facets[0].group(name).metrics
    for id, (above, below) in WORDS.items():
        words = (above if found[id].value > CATALOGUE[id].parity else below).replace("g0", name).split()
        assert " ".join(ADVERSE.get(word, word) if adverse else word for word in words) in found[id].reading


@pytest.mark.parametrize("adverse", [False, True])
def test_a_reading_agrees_with_the_catalogues_text_for_its_sign(adverse):
    for (name, id), found in by_group(report(adverse)).items():
        metric, definition = CATALOGUE[id], report(adverse).definitions[id]
        if metric.parity is None or metric.signs or found.value == metric.parity:
            continue
        meaning = definition.above if found.value > metric.parity else definition.below
        stated = found.reading.split(":")[0].replace(name, "the group").replace(f"g{name == 'g0':d}", "the reference")
        # In general, a decision may be a label or a prediction.
        stated = stated.replace("predictions", "decisions") if "decision" in metric.needs else stated
        assert meaning.lower() == f"{stated}{f', which favours the {found.favours}' * bool(found.favours)}.".lower()
        assert ("depends on what each error costs" in found.reading) == (not FAVOURED.get(id, (None, None))[adverse])
        assert ("could be chance" in found.reading) == (metric.has_test and not found.significant)
