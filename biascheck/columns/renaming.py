"""The names that `--rename` gives to a column's codes. Other options may hold a code or a name."""

from collections.abc import Iterable, Sequence

from biascheck.settings.values import Renaming
from biascheck.spelling import canonical


class CodeNames:
    """`by_code` is keyed by a code's canonical spelling."""

    def __init__(self, column: str, renamings: Iterable[Renaming]) -> None:
        of_column = [renaming for renaming in renamings if canonical(renaming.column) == canonical(column)]
        self.by_code = {canonical(code): name for renaming in of_column for code, name in renaming.names}

    def is_name(self, value: str) -> bool:
        return canonical(value) in map(canonical, self.by_code.values())

    def name_in_data(self, value: str) -> str:
        return self.by_code.get(canonical(value), value)

    def name_in_option(self, value: str) -> str:
        """What is both a code and a name is taken as the name, since that is what a report shows."""
        return value if self.is_name(value) else self.name_in_data(value)

    def codes(self, value: str) -> set[str]:
        """The canonical values in the data that an option's value stands for."""
        typed = canonical(value)
        named = {code for code, name in self.by_code.items() if canonical(name) == typed}
        return named if named and typed in self.by_code else named | {typed}


def group_name(typed: str, columns: Sequence[str], renamings: Sequence[Renaming]) -> str:
    """The name in a report of the group that an option names. The facet has these `columns`."""
    parts = [part.strip() for part in typed.split("+")] if len(columns) > 1 else [typed]
    if len(parts) != len(columns):
        return typed
    names = [CodeNames(column, renamings).name_in_option(part) for column, part in zip(columns, parts, strict=True)]
    return typed if names == parts else " + ".join(names)
