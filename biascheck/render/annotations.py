"""GitHub Actions' workflow commands for the checks that did not pass."""

from collections.abc import Iterator

from biascheck.display import inert, printable
from biascheck.render.choosing import urgent_checks
from biascheck.render.folders import without_folders
from biascheck.results import Gate
from biascheck.results.batch import BatchResults

# GitHub shows ten of each level for a step.
MOST_ANNOTATIONS = 20
LEVELS = {"fail": "error", "error": "error", "inconclusive": "warning"}


def annotations(gate: Gate) -> Iterator[str]:
    for check in urgent_checks(gate)[:MOST_ANNOTATIONS]:
        message = f"{check.subject}: {without_folders(check.message)}"
        yield _annotation(verdict=check.verdict, title=check.rule, message=message)
    if gate.caveat:
        yield _annotation(verdict=gate.verdict, title="gaps remain", message=without_folders(gate.caveat))


def batch_annotations(batch: BatchResults) -> Iterator[str]:
    troubled = [entry for entry in batch.for_publishing().entries if entry.exit_code]
    # Errors and failures must not lose their places to files that are only inconclusive.
    troubled.sort(key=lambda entry: entry.verdict == "inconclusive")
    for entry in troubled[:MOST_ANNOTATIONS]:
        message = without_folders(entry.error or entry.breach or "")
        yield _annotation(verdict=entry.verdict or "error", title=entry.source, message=message)


def _annotation(verdict: str, title: str, message: str) -> str:
    level = LEVELS.get(verdict, "notice")
    return f"::{level} title={_escaped_property(f'biascheck {verdict}: {title}')}::{_escaped_message(message)}\n"


def _escaped_message(text: str) -> str:
    return inert(printable(text)).replace("%", "%25")


def _escaped_property(text: str) -> str:
    """A colon or a comma would end the property."""
    return _escaped_message(text).replace(":", "%3A").replace(",", "%2C")
