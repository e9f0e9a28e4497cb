"""JUnit XML: a case for each check, named by what it checks and never by its value."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from xml.etree import ElementTree

from biascheck.display import figure, printable, span
from biascheck.results import Check, Results


class Case(NamedTuple):
    """`outcome` is JUnit's word for a case that did not pass, and `verdict` is ours."""

    family: str
    name: str
    outcome: str | None
    verdict: str
    message: str


def _case(check: Check, exit_code: int) -> Case:
    outcomes = {"pass": None, "fail": "failure", "inconclusive": "error" if exit_code else "skipped"}
    value = figure(check.value) + (f" ({span(check.interval)})" if check.interval else "")
    name, outcome = f"{check.rule}: {check.subject}", outcomes.get(check.verdict, "skipped")
    return Case(check.facet or "overall", name, outcome, check.verdict, check.message or value)


def render(results: Results) -> Iterator[str]:
    found = [highlight.reading for highlight in results.summary.highlights]
    found += [subgroup.reading for subgroup in results.search.subgroups] if results.search else []
    cases = [_case(check, results.exit_code) for check in results.gate.checks] if results.gate else []
    return suite_of(cases, [*found, *results.summary.changes, *results.notes])


def suite_of(cases: Iterable[Case], remarks: Iterable[str] = ()) -> Iterator[str]:
    root = ElementTree.Element("testsuites", name="biascheck")
    suite = ElementTree.SubElement(root, "testsuite", name="biascheck")
    uses: Counter[str] = Counter()
    outcomes: Counter[str | None] = Counter()
    for case in cases:
        family, name, message = map(printable, (case.family, case.name, case.message))
        uses[name] += 1
        outcomes[case.outcome] += 1
        unique = name if uses[name] == 1 else f"{name} ({uses[name]})"
        element = ElementTree.SubElement(suite, "testcase", classname=f"biascheck.{family}", name=unique)
        details = {"message": message, "type": case.verdict} if case.outcome else {}
        ElementTree.SubElement(element, case.outcome or "system-out", details).text = message
    ElementTree.SubElement(suite, "system-out").text = "\n".join(map(printable, remarks))
    counts = {"failures": outcomes["failure"], "errors": outcomes["error"], "skipped": outcomes["skipped"]}
    for element in (root, suite):
        element.attrib |= {name: str(count) for name, count in {"tests": outcomes.total(), **counts}.items()}
    ElementTree.indent(root)
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'
