"""JUnit XML: a case for each check, named by what it checks and never by its value."""

from collections import Counter
from collections.abc import Iterator
from xml.etree import ElementTree

from biascheck.display import figure, printable, span
from biascheck.results import Check, Results


def _outcome(check: Check, exit_code: int) -> str | None:
    if check.verdict == "inconclusive":
        return "error" if exit_code else "skipped"
    return {"fail": "failure", "skipped": "skipped", "waived": "skipped"}.get(check.verdict)


def render(results: Results) -> Iterator[str]:
    checks = results.gate.checks if results.gate else ()
    outcomes = [_outcome(check, results.exit_code) for check in checks]
    totals = {
        "tests": str(len(checks)),
        "failures": str(outcomes.count("failure")),
        "errors": str(outcomes.count("error")),
        "skipped": str(outcomes.count("skipped")),
    }
    root = ElementTree.Element("testsuites", totals, name="biascheck")
    suite = ElementTree.SubElement(root, "testsuite", totals, name="biascheck")
    uses: Counter[str] = Counter()
    for check, outcome in zip(checks, outcomes, strict=True):
        name = printable(f"{check.rule}: {check.subject}")
        uses[name] += 1
        if uses[name] > 1:
            name += f" ({uses[name]})"
        case = ElementTree.SubElement(
            suite, "testcase", classname=printable(f"biascheck.{check.facet or 'overall'}"), name=name
        )
        if outcome:
            message = printable(check.message)
            ElementTree.SubElement(case, outcome, message=message, type=check.verdict).text = message
        else:
            interval = f" ({span(check.interval)})" if check.interval else ""
            ElementTree.SubElement(case, "system-out").text = f"{figure(check.value)}{interval}"
    found = [highlight.reading for highlight in results.summary.highlights]
    found += [subgroup.reading for subgroup in results.search.subgroups] if results.search else []
    ElementTree.SubElement(suite, "system-out").text = "\n".join(map(printable, [*found, *results.notes]))
    ElementTree.indent(root)
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'
