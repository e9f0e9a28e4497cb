"""The text of a new `biascheck.toml`. It is written here since TOML libraries that write it drop or lack comments."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from textwrap import wrap

from biascheck.display import printable
from biascheck.settings import OPTIONS, Settings

COMMENT_WIDTH = 100
INTRODUCTION = (
    "The bias gate. `biascheck report DATA` reads this file, and exits 0 if the gate passes. "
    "`biascheck report --help` explains each key."
)
RULES = (
    "The build fails if one of these is true of any group. A worse() rule compares with the baseline, and so stops "
    "an accepted gap from growing: never waive one."
)
WAIVERS = (
    "Accepted when the gate was set up. Each waiver ends on its date, and its rule then applies to the group again. "
    "Replace each reason with your own."
)


def config_text(settings: Settings, cautions: Sequence[str], renewal: str) -> str:
    """`renewal` says how to accept a new baseline."""
    paths = {
        "join": _portable(settings.join) if isinstance(settings.join, Path) else settings.join,
        "baseline": settings.baseline and _portable(settings.baseline),
        "output": tuple(map(_portable, settings.output)),
    }
    stored = settings.changed(**paths).stored(with_destinations=True) | _as_tables(settings)
    comments = {option.name: option.help for option in OPTIONS.values()} | {"fail-if": RULES, "baseline": renewal}
    lines = list(_comment(INTRODUCTION))
    for caution in cautions:
        lines += _comment(f"To check: {caution}")
    for key, value in stored.items():
        if key != "waive":
            lines += ["", *_comment(comments[key]), f"{key} = {_toml(value, one_to_a_line=key == 'fail-if')}"]
    if settings.waive:
        lines += ["", *_comment(WAIVERS)]
    for waiver in settings.waive:
        scope = {key: name for key, name in waiver.stored().items() if key not in ("reason", "expires")}
        lines += ["", "[[waive]]", *(f"{key} = {_toml(name)}" for key, name in scope.items())]
        lines += [f"reason = {_toml(waiver.reason)}", f"expires = {waiver.expires.isoformat()}"]
    return "\n".join(lines) + "\n"


def _as_tables(settings: Settings) -> dict[str, object]:
    """The options whose usual text would be cut in the wrong place, as at the comma of `Black, not Hispanic`."""
    tables: dict[str, object] = {}
    if any("," in value for pool in settings.pool for value in pool.values):
        tables["pool"] = [{pool.column: list(pool.values)} for pool in settings.pool]
    if any("," in code + name or ":" in code for renaming in settings.rename for code, name in renaming.names):
        tables["rename"] = [{renaming.column: dict(renaming.names)} for renaming in settings.rename]
    return tables


def _portable(path: Path) -> str:
    """From the config's folder, which is the working one."""
    return Path(os.path.relpath(path)).as_posix()


def _comment(text: str) -> Iterator[str]:
    return (f"# {line}" for line in wrap(printable(text), COMMENT_WIDTH, break_on_hyphens=False))


def _toml(value: object, one_to_a_line: bool = False) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{_key(key)} = {_toml(entry)}" for key, entry in value.items()) + " }"
    if isinstance(value, list) and one_to_a_line:
        return "[\n" + "".join(f"    {_toml(item)},\n" for item in value) + "]"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    # TOML writes texts and numbers as JSON does, but also needs DEL escaped.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _key(name: str) -> str:
    return name if name.isascii() and name.isidentifier() else _toml(name)
