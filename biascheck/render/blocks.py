"""Headings, lists and tables of plain text, which the terminal and Markdown each lay out."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Heading(NamedTuple):
    level: int
    text: str
    verdict: str | None = None


class Paragraph(NamedTuple):
    text: str
    is_minor: bool = False


class Item(NamedTuple):
    marker: str
    text: str
    detail: str = ""


class Items(NamedTuple):
    items: Sequence[Item]
    is_minor: bool = False


class Cell(NamedTuple):
    value: str
    marks: str = ""
    interval: str = ""


class Table(NamedTuple):
    corner: str
    names: Sequence[str]
    columns: Mapping[str, Sequence[Cell]]


Block = Heading | Paragraph | Items | Table
