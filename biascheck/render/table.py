"""The terminal. Columns that do not fit move to a further table, so that no number is ever cut."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from textwrap import wrap

from rich.cells import cell_len, chop_cells

from biascheck.display import inert, printable
from biascheck.render.blocks import Block, Cell, Heading, Items, Paragraph, Table
from biascheck.render.outline import outline, recap
from biascheck.results import Results

# A line is a list of (text, rich style).
Line = list[tuple[str, str]]
WIDEST_TEXT = 100
GAP = "  "
VERDICT_STYLES = {"pass": "bold green", "fail": "bold red", "inconclusive": "bold yellow"}


def render(results: Results) -> Iterator[str]:
    return (plain(line) for line in report_lines(results, 80))


def plain(line: Line) -> str:
    return inert("".join(text for text, _ in line).rstrip()) + "\n"


def report_lines(results: Results, width: int) -> Iterator[Line]:
    return lines(chain(outline(results), recap(results)), width)


def lines(blocks: Iterable[Block], width: int) -> Iterator[Line]:
    text_width, previous = min(width, WIDEST_TEXT), None
    for block in blocks:
        if isinstance(block, Heading):
            style = VERDICT_STYLES.get(block.verdict or "", "bold" if block.level == 3 else "bold cyan")
            if block.level > 1:
                yield []
            yield from ([(text, style)] for text in _wrapped(block.text, text_width))
            if block.level == 2:
                yield [("-" * min(cell_len(printable(block.text)), text_width), "dim")]
        elif isinstance(block, Paragraph):
            yield from ([(text, "dim" if block.is_minor else "")] for text in _wrapped(block.text, text_width))
        elif isinstance(block, Items):
            yield from _items(block, text_width)
        else:
            if not isinstance(previous, Heading):
                yield []
            yield from _table(block, width)
        previous = block


def _wrapped(text: str, width: int) -> list[str]:
    text = printable(text)
    if cell_len(text) <= width:
        return [text]
    found = wrap(text, width, break_on_hyphens=False)
    # Wide characters take two cells each, which `wrap` does not know.
    return found if text.isascii() else [part for line in found for part in chop_cells(line, width)]


def _padded(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))


def _items(block: Items, width: int) -> Iterator[Line]:
    markers = [printable(item.marker) for item in block.items]
    indent = min(max(map(cell_len, markers), default=0), width // 3) + 1
    if indent > 4:
        # Words as markers need a wider gap than bullets and numbers do.
        indent += 1
    for marker, item in zip(markers, block.items, strict=True):
        if cell_len(marker) >= indent:
            yield from ([(text, "dim")] for text in _wrapped(marker, width))
            marker = ""
        for text, style in ((item.text, "dim" if block.is_minor else ""), (item.detail, "dim")):
            for part in _wrapped(text, width - indent) if text else ():
                yield [(_padded(marker, indent), "dim"), (part, style)]
                marker = ""


def _column(header: str, cells: Sequence[Cell]) -> list[Line]:
    """The header, then each cell, all of one width, with the values aligned at their ends."""
    values, marks, intervals = (max(map(len, parts), default=0) for parts in zip(*cells, Cell(""), strict=True))
    tail = marks + (intervals + 1 if intervals else 0)
    width = max(len(header), values + tail)
    end = values if tail else width
    return [
        [((header.ljust if tail else header.rjust)(width), "underline")],
        *(
            [(value.rjust(end) + mark.ljust(marks), ""), (f" {interval}".rstrip().ljust(width - end - marks), "dim")]
            for value, mark, interval in cells
        ),
    ]


def _pages(columns: Sequence[list[Line]], sizes: Sequence[int], width: int) -> list[list[list[Line]]]:
    """The columns in runs that each fit the width."""
    pages: list[list[list[Line]]] = []
    room = 0
    for column, size in zip(columns, sizes, strict=True):
        if size > room:
            pages.append([])
            room = width
        pages[-1].append(column)
        room -= size
    return pages


def _table(table: Table, width: int) -> Iterator[Line]:
    columns = [_column(header, cells) for header, cells in table.columns.items()]
    sizes = [len(GAP) + len(column[0][0][0]) for column in columns]
    names = [printable(name) for name in (table.corner, *table.names)]
    name_width = max(min(max(map(cell_len, names)), width * 2 // 5, width - max(sizes)), 4)
    for number, page in enumerate(_pages(columns, sizes, width - name_width)):
        if number > 0:
            yield []
        for name, *cells in zip(names, *page, strict=True):
            first, *more = _wrapped(name, name_width)
            yield [(_padded(first, name_width), ""), *(part for cell in cells for part in [(GAP, ""), *cell])]
            yield from ([(text, "")] for text in more)
