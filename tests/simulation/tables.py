"""Shares with their targets, as Markdown."""

from typing import NamedTuple


class Share(NamedTuple):
    value: float
    least: float = 0
    most: float = 1

    @property
    def is_missed(self):
        return not self.least <= self.value <= self.most

    def __str__(self):
        return f"**{self.value:.1%} (missed)**" if self.is_missed else f"{self.value:.1%}"


class Table(NamedTuple):
    title: str
    header: list
    rows: list

    @property
    def misses(self):
        return sum(isinstance(cell, Share) and cell.is_missed for row in self.rows for cell in row)

    def __str__(self):
        lines = [f"| {' | '.join(map(str, row))} |" for row in (self.header, ["---"] * len(self.header), *self.rows)]
        return "\n".join([f"### {self.title}", "", *lines, ""])
