"""Standard output and standard error."""

import io
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from threading import Lock
from typing import TYPE_CHECKING

from biascheck.display import inert, printable

if TYPE_CHECKING:
    from biascheck.render.table import Line

QUIET_SECONDS = 1.0
SECONDS_BETWEEN_LOG_LINES = 5.0


def annotate(annotations: Iterable[str], format: str) -> None:
    if os.environ.get("GITHUB_ACTIONS") == "true":
        # The runner reads both streams, and a program may be reading standard output.
        (write if format == "table" else sys.stderr.writelines)(annotations)


def complain(message: str) -> None:
    print(inert("\n".join(map(printable, message.split("\n")))), file=sys.stderr)


def write(pieces: Iterable[str], encoding: str | None = "utf-8") -> None:
    """A reader that stops early, as `head` does, is no error and leaves the exit code alone."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace", write_through=False)
    try:
        sys.stdout.writelines(pieces)
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise


def show(lines: "Callable[[int], Iterable[Line]]") -> None:
    """`lines` lays itself out for a width."""
    from biascheck.render.table import plain

    laid_out = lines(max(shutil.get_terminal_size().columns, 40))
    if os.environ.get("NO_COLOR") or not (sys.stdout.isatty() or os.environ.get("FORCE_COLOR")):
        write(map(plain, laid_out), None)
        return
    from rich.console import Console
    from rich.segment import Segment, Segments
    from rich.style import Style

    console = Console()
    segments = [Segment(inert(text), Style.parse(style)) for line in laid_out for text, style in [*line, ("\n", "")]]
    with console.capture() as styled:
        console.print(Segments(segments), end="", crop=False)
    write([styled.get()], None)


@contextmanager
def progress(noun: str) -> Iterator[Callable[..., None]]:
    """Yields `advance(amount, total=None)`. A short run shows nothing, and a log gets a line now and then."""
    is_live, lock, started = sys.stderr.isatty(), Lock(), time.monotonic()
    done, due, shown = 0, started + (QUIET_SECONDS if is_live else SECONDS_BETWEEN_LOG_LINES), ""

    def advance(amount: int, total: int | None = None) -> None:
        nonlocal done, due, shown
        with lock:
            done += amount
            if (now := time.monotonic()) >= due:
                due = now + (0.1 if is_live else SECONDS_BETWEEN_LOG_LINES)
                shown = f"{done:,}{f' of {total:,}' if total else ''} {noun} in {now - started:.0f} s"
                print(shown, end="\r" if is_live else "\n", file=sys.stderr, flush=True)

    try:
        yield advance
    finally:
        if is_live and shown:
            print(" " * len(shown), end="\r", file=sys.stderr, flush=True)
