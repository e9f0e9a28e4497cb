"""What a batch of audits found."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from biascheck.exit_codes import DONE, GRAVEST_FIRST, INTERRUPTED
from biascheck.results import Summary, Verdict


class BatchEntry(NamedTuple):
    """One file of a batch."""

    source: str
    # The stem of its reports. A file with an error has no reports.
    name: str
    exit_code: int
    rows: int = 0
    verdict: Verdict | None = None
    summary: Summary | None = None
    # The gravest check that did not pass.
    breach: str | None = None
    # The whole message, which may quote cells and folders.
    error: str | None = None
    # The error in words that are safe to publish.
    reason: str | None = None
    # The known or waived gaps that remain though the gate let the file through.
    caveat: str = ""

    @property
    def conclusion(self) -> str:
        return self.summary.conclusion if self.summary else ""


class BatchResults(NamedTuple):
    title: str
    version: str
    entries: tuple[BatchEntry, ...]

    @property
    def exit_code(self) -> int:
        gravest_first = (INTERRUPTED, *GRAVEST_FIRST)
        return min((entry.exit_code for entry in self.entries), key=gravest_first.index, default=DONE)

    def for_publishing(self) -> "BatchResults":
        """Without the cells that errors quote, and without the folders of this machine."""
        names = _public_names(entry.source for entry in self.entries)
        entries = (entry._replace(source=names[entry.source], error=entry.reason) for entry in self.entries)
        return self._replace(entries=tuple(entries))


def _public_names(sources: Iterable[str]) -> dict[str, str]:
    """An absolute path keeps only what tells it from the others: its name, led by the fewest folders."""
    names = {source: source for source in sources}
    absolute = {source: Path(source).parts for source in names if Path(source).is_absolute()}
    for depth in range(1, max(map(len, absolute.values()), default=0) + 1):
        names |= {source: "/".join(parts[1:][-depth:]) for source, parts in absolute.items()}
        if len({names[source] for source in absolute}) == len(absolute):
            break
    return names
