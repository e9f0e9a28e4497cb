"""What each metric must give: its formula, and whom it favours. A new metric needs one entry in `EXPECTED`."""

import math

from tests.metrics.formulas import (
    RATES,
    auc,
    brier,
    calibration_error,
    class_imbalance,
    disparity,
    entropy,
    equalized_odds,
    flip_test,
    g_less_r,
    g_over_r,
    impact_ratio,
    js,
    kl,
    mean_score,
    odds_ratio,
    of_classes,
    of_matrix,
    over,
    own,
    r_less_g,
    shortfall,
    smd,
)

# Whom a value above parity, or above the reference's own, favours: if positive is good, and if it is adverse.
G, R = "group", "reference"
NEITHER = (None, None)
_BY_RATE = {
    **dict.fromkeys(("base_rate", "selection_rate"), (G, R)),
    **dict.fromkeys(("accuracy", "balanced_accuracy", "f1"), (G, G)),
    "error_rate": (R, R),
    "recall": (G, None),
    "fnr": (R, None),
    "specificity": (None, G),
    "fpr": (None, R),
}
ERROR_TYPES = of_matrix(lambda tp, fn, fp, tn: over(fn, fp))

EXPECTED = {
    **{
        id + ending: (compared(rate), _BY_RATE.get(id, NEITHER))
        for id, rate in RATES.items()
        for ending, compared in (("", own), ("_gap", g_less_r), ("_ratio", g_over_r))
    },
    "impact_ratio": (impact_ratio, (G, G)),
    "shortfall": (shortfall, (R, R)),
    "equalized_odds": (equalized_odds, NEITHER),
    "mh_odds_ratio": (odds_ratio, (G, R)),
    "CI": (class_imbalance, (R, R)),
    "DPL": (r_less_g(RATES["base_rate"]), (R, G)),
    "KL": (of_classes(kl), NEITHER),
    "JS": (of_classes(js), NEITHER),
    "LP": (of_classes(lambda pairs: math.hypot(*(p - q for p, q in pairs))), NEITHER),
    "TVD": (of_classes(lambda pairs: sum(abs(p - q) for p, q in pairs) / 2), NEITHER),
    "KS": (of_classes(lambda pairs: max(abs(p - q) for p, q in pairs)), NEITHER),
    "CDDL": (disparity("y"), (R, G)),
    "DPPL": (r_less_g(RATES["selection_rate"]), (R, G)),
    "DI": (g_over_r(RATES["selection_rate"]), (G, R)),
    "CDDPL": (disparity("prediction"), (R, G)),
    "FT": (flip_test, (G, R)),
    "AD": (r_less_g(RATES["accuracy"]), (R, R)),
    "RD": (r_less_g(RATES["recall"]), (R, None)),
    "SD": (g_less_r(RATES["specificity"]), (None, G)),
    "DAR": (r_less_g(RATES["precision"]), NEITHER),
    "DRR": (g_less_r(RATES["npv"]), NEITHER),
    "DCA": (r_less_g(of_matrix(lambda tp, fn, fp, tn: over(tp + fn, tp + fp))), (G, R)),
    "DCR": (g_less_r(of_matrix(lambda tp, fn, fp, tn: over(tn + fp, tn + fn))), (G, R)),
    "TE": (g_less_r(ERROR_TYPES), NEITHER),
    "GE": (entropy, NEITHER),
    "mean_score": (own(mean_score), (G, R)),
    "smd": (smd, (G, R)),
    "auc": (own(auc), (G, G)),
    "brier": (own(brier), (R, R)),
    "calibration_error": (own(calibration_error), (R, R)),
    "vertex.specificity_difference": (r_less_g(RATES["specificity"]), (None, R)),
    "vertex.error_type_ratio_difference": (r_less_g(ERROR_TYPES), NEITHER),
}
SAME_AS = {
    "vertex.population_size_difference": "CI",
    "vertex.DPPTL": "DPL",
    "vertex.accuracy_difference": "AD",
    "vertex.DPPPL": "DPPL",
    "vertex.recall_difference": "RD",
}
EXPECTED |= {id: EXPECTED[other] for id, other in SAME_AS.items()}

ORACLE = {id: formula for id, (formula, _) in EXPECTED.items()}
FAVOURED = {id: parties for id, (_, parties) in EXPECTED.items() if parties != NEITHER}
