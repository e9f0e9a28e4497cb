"""How options name a model: by its column, perhaps in a file of its own, and perhaps with a cut-off."""

import re
from pathlib import Path

from biascheck.settings.values.plain import text

_COLUMN_AND_RULE = r"(.+?)\s*([<>].*|\s(?:top|bottom)\s.+)"


class ModelName(str):
    """`COL`, `COL>=0.5`, or either after `FILE:`. Only the data can settle which, as a column may have any name."""

    # Where a relative FILE starts.
    folder = Path()

    @classmethod
    def parse(cls, value: object) -> "ModelName":
        if not text(value).strip():
            raise ValueError("expected a column")
        return cls(text(value).strip())

    def beside(self, folder: Path) -> "ModelName":
        moved = ModelName(self)
        moved.folder = folder
        return moved

    @property
    def column_and_rule(self) -> tuple[str, str]:
        """The column keeps its `FILE:`. The rule is empty if there is none."""
        match = re.fullmatch(_COLUMN_AND_RULE, self, re.DOTALL)
        return (match[1], match[2].strip()) if match else (str(self), "")
