"""What the checks that the gate adds are made of: a rule on some groups, perhaps with other counts or references."""

from collections.abc import Callable

import numpy as np

from biascheck.analysis.facets import FacetAnalysis
from biascheck.arrays import Floats, Mask
from biascheck.gate.cases import Case, Suspicion
from biascheck.gate.verdicts import bare_check, breach_message
from biascheck.results import Check, Verdict

WAIVE = "or waive it in the config file."


def suspicion(
    case: Case,
    suspects: Mask,
    verdict: Verdict,
    cause: Callable[[int], str],
    remedy: str = "",
    least_p_values: Floats | float = 0,
) -> Suspicion:
    """The rule on some groups. `cause` says, for one of them, why the gate looked."""
    evidence = case.evidence(pair_by_pair=True)

    def check(group: int, p_value: float) -> Check:
        made = bare_check(case, evidence, group, p_value)
        message = " ".join(filter(None, [cause(group), breach_message(case, evidence, made, group), remedy]))
        return made._replace(verdict=verdict, message=message, added_for=str(case.added_for or case.rule))

    is_tested = suspects & case.is_named & ~np.isnan(evidence.value)
    p_values = np.where(is_tested, np.maximum(evidence.p_values, least_p_values), np.nan)
    # A doubt over a few unknown rows or a small group is raised only on evidence, even in a whole population.
    need_no_test = is_tested & (verdict == "fail" and not case.needs_a_test)
    return Suspicion(p_values, evidence.is_past, check, need_no_test)


def regrouped(case: Case, view: Callable[[FacetAnalysis], FacetAnalysis]) -> Case:
    return case._replace(facet=view(case.facet), earlier=case.earlier and case.earlier.regrouped(view))
