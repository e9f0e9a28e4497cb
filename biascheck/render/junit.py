"""JUnit XML: a case for each check, named by what it checks and never by its value.

Elements and attributes keep to junit-10.xsd, the schema of Jenkins' xUnit plugin.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from xml.etree import ElementTree

from biascheck.display import digits_for, figure, printable, span
from biascheck.render.folders import results_without_folders
from biascheck.results import Check, Results


class JunitCase(NamedTuple):
    """`outcome` is JUnit's word for a case that did not pass, and `verdict` is ours."""

    family: str
    name: str
    outcome: str | None
    verdict: str
    message: str


def render(results: Results) -> Iterator[str]:
    results = results_without_folders(results)
    readings = [highlight.reading for highlight in results.summary.highlights]
    if results.search:
        readings += [subgroup.reading for subgroup in results.search.subgroups]
    checks = results.gate.checks if results.gate else ()
    caveat = results.gate.caveat if results.gate else ""
    cases = [_case(check, results.exit_code, caveat) for check in checks]
    answer = [caveat, results.summary.conclusion, results.summary.next_step]
    return suite_of(cases, remarks=filter(None, [*answer, *readings, *results.summary.changes, *results.notes]))


def _case(check: Check, exit_code: int, caveat: str) -> JunitCase:
    value = figure(check.value, extra=digits_for(check.interval))
    if check.interval:
        value += f" ({span(check.interval)})"
    if caveat:
        # Most viewers show a case's own text, and not the suite's.
        value += ". Gaps remain: see the suite's output."
    return JunitCase(
        family=check.facet or "overall",
        name=f"{check.rule}: {check.subject}",
        outcome=_outcome(check, exit_code),
        verdict=check.verdict,
        message=check.message or value,
    )


def _outcome(check: Check, exit_code: int) -> str | None:
    """A case is red only if the command's exit code is."""
    if check.verdict == "pass":
        return None
    if check.verdict == "fail":
        return "failure"
    if check.verdict == "inconclusive" and exit_code:
        return "error"
    return "skipped"


def suite_of(cases: Iterable[JunitCase], remarks: Iterable[str] = ()) -> Iterator[str]:
    root = ElementTree.Element("testsuites", name="biascheck")
    suite = ElementTree.SubElement(root, "testsuite", name="biascheck")
    name_uses: Counter[str] = Counter()
    outcomes: Counter[str | None] = Counter()
    for case in cases:
        name = printable(case.name)
        name_uses[name] += 1
        outcomes[case.outcome] += 1
        _add_case(suite, case, unique_name=name if name_uses[name] == 1 else f"{name} ({name_uses[name]})")
    ElementTree.SubElement(suite, "system-out").text = "\n".join(map(printable, remarks))
    totals = {"tests": str(outcomes.total()), "failures": str(outcomes["failure"]), "errors": str(outcomes["error"])}
    root.attrib |= totals
    # The schema allows `skipped` on a suite, but not on the root.
    suite.attrib |= {**totals, "skipped": str(outcomes["skipped"])}
    ElementTree.indent(root)
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def _add_case(suite: ElementTree.Element, case: JunitCase, unique_name: str) -> None:
    element = ElementTree.SubElement(
        suite, "testcase", classname=f"biascheck.{printable(case.family)}", name=unique_name
    )
    message = printable(case.message)
    if case.outcome:
        ElementTree.SubElement(element, case.outcome, message=message, type=case.verdict).text = message
    else:
        ElementTree.SubElement(element, "system-out").text = message
