"""A batch as a whole, with an entry for each file, in every format."""

from collections.abc import Iterable, Iterator

from biascheck.display import counted
from biascheck.exit_codes import BREACH, DONE
from biascheck.render import csv, html, junit, markdown, table
from biascheck.render.blocks import Block, Heading, Item, Items
from biascheck.render.json import json_text
from biascheck.render.sections import Place, Section
from biascheck.results import SCHEMA_VERSION
from biascheck.results.batch import BatchEntry, BatchResults

COLUMNS = ("source", "report", "exit_code", "verdict", "rows", "finding", "conclusion", "caveat")
# Any other exit code is an error to JUnit.
JUNIT_OUTCOMES = {DONE: None, BREACH: "failure"}
TEXT_WIDTH = 80


def render(batch: BatchResults, format: str) -> Iterable[str]:
    """Any of these may be published, so none holds a cell of the data or a folder of this machine."""
    batch = batch.for_publishing()
    match format:
        case "html":
            return html.render_index(batch)
        case "json":
            files = list(map(_row, batch.entries))
            document = {"schema_version": SCHEMA_VERSION, "exit_code": batch.exit_code, "files": files}
            return [json_text(document), "\n"]
        case "csv":
            return csv.lines(COLUMNS, map(_row, batch.entries))
        case "junit":
            return junit.suite_of(map(_junit_case, batch.entries))
        case "markdown":
            return markdown.laid_out(
                batch.title, [Section(kind="files", title="", blocks=[_files(batch)], place=Place.ANSWER)]
            )
    return map(table.plain, table.lines(outline(batch), TEXT_WIDTH))


def outline(batch: BatchResults) -> Iterator[Block]:
    yield Heading(level=1, text=batch.title)
    yield _files(batch)


def _files(batch: BatchResults) -> Items:
    return Items([_item(entry) for entry in batch.entries])


def _item(entry: BatchEntry) -> Item:
    size = "" if entry.error else f": {counted(entry.rows, 'row')}"
    marker = "gaps remain" if entry.verdict == "pass" and entry.caveat else _verdict(entry)
    return Item(marker=marker, text=f"{entry.source}{size}", detail=_in_full(entry))


def _row(entry: BatchEntry) -> dict[str, object]:
    return {
        "source": entry.source,
        "report": None if entry.error else f"{entry.name}.json",
        "exit_code": entry.exit_code,
        "verdict": _verdict(entry),
        "rows": entry.rows,
        "finding": _finding(entry),
        "conclusion": entry.conclusion,
        "caveat": entry.caveat,
    }


def _junit_case(entry: BatchEntry) -> junit.JunitCase:
    return junit.JunitCase(
        family="batch",
        name=entry.source,
        outcome=JUNIT_OUTCOMES.get(entry.exit_code, "error"),
        verdict=_verdict(entry),
        message=_in_full(entry),
    )


def _verdict(entry: BatchEntry) -> str:
    if entry.error:
        return "error"
    return entry.verdict or "done"


def _finding(entry: BatchEntry) -> str:
    """The error, else the gravest check, else the conclusion."""
    return entry.error or entry.breach or entry.conclusion


def _in_full(entry: BatchEntry) -> str:
    gate_text = entry.breach or entry.caveat
    return entry.error or " ".join(filter(None, [entry.conclusion, gate_text and f"Gate: {gate_text}"]))
