"""Takes this machine's folders out of text that gets published. An absolute path keeps only its last name."""

import re
import shlex
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from biascheck.results import Frozen, Inputs, Results

# Not in the middle of a relative path, a glob or an address such as s3://bucket/key.
_PATH_START = r"(?<![\w./\\*?~)\]}-])(?!//)(?:file://)?"
_ROOT = r"~?/|[A-Za-z]:[\\/]|\\\\"
_WORD = r"""(?:[^\s/\\'"]|(?<=\w)'(?=\w))+"""
# A folder's name may hold spaces, but "a.csv with b/" is a file's name and then another path.
_FOLDER = rf"(?![^\s/\\]*\.\w+[,:;]? ){_WORD}(?: {_WORD})*(?<![ ][A-Za-z]:)[\\/]+"
# Notes shorten a long quoted path, which may then end in the middle of a folder's name.
_CUT_OFF_NAME = r"[^/\\']*(?=\.\.\.')"
_LAST_NAME_FOLLOWS = r"(?=[^\s/\\'\"])"


def without_folders(text: str, paths: Iterable[str] = ()) -> str:
    """`paths` are those known to be in the text: their folders are found whatever characters they hold."""
    if "/" not in text and "\\" not in text:
        return text
    known = sorted({spelling for path in paths for spelling in _folder_spellings(path)}, key=len, reverse=True)
    starts = "|".join([*map(re.escape, known), _ROOT])
    folders = re.compile(f"{_PATH_START}(?P<start>{starts})(?:{_FOLDER})*(?:{_CUT_OFF_NAME}|{_LAST_NAME_FOLLOWS})")

    def shortened(match: re.Match[str]) -> str:
        is_data = match["start"] == "/" and not _starts_on_this_machine(text[match.start("start") :])
        return match[0] if is_data else ""

    return folders.sub(shortened, text)


def cleaner(paths: Iterable[str]) -> Callable[[Any], Any]:
    """A function that takes the folders out of a text, or out of each text in a list or a mapping."""

    def clean(value: Any) -> Any:
        if isinstance(value, str):
            return without_folders(value, paths)
        if isinstance(value, Mapping):
            return {key: clean(entry) for key, entry in value.items()}
        if type(value) in (list, tuple):
            return type(value)(map(clean, value))
        return value

    return clean


def results_without_folders(results: Results) -> Results:
    """The same results, with no absolute path in any text that can name a file."""
    clean = cleaner([*named_paths(results.settings, results.command), results.inputs.config or ""])
    gate, summary, versus = results.gate, results.summary, results.inputs.versus
    if versus:
        # Its column may be named with its file.
        versus = versus._replace(column=clean(versus.column))
        summary = summary._replace(changes=clean(summary.changes), conclusion=clean(summary.conclusion))
    if gate:
        checks = tuple(check._replace(message=clean(check.message)) for check in gate.checks)
        gate = gate._replace(headline=clean(gate.headline), caveat=clean(gate.caveat), checks=checks)
    return replace(
        results,
        title=clean(results.title),
        about=Frozen(clean(results.about)),
        inputs=Inputs(*map(clean, results.inputs))._replace(versus=versus),
        settings=Frozen(clean(results.settings)),
        command=clean(results.command),
        short_command=clean(results.short_command),
        notes=clean(results.notes),
        summary=summary._replace(next_step=clean(summary.next_step), next_options=clean(summary.next_options)),
        gate=gate,
    )


def named_paths(settings: Mapping[str, Any], command: str) -> list[str]:
    """The data, and the files that options name. Other options' values, such as a group `/a/b`, are no paths."""
    paths = [str(settings[option]) for option in ("join", "baseline", "versus", "sweep") if option in settings]
    paths += settings.get("model", [])
    # A command that is quoted for Windows may not split. Its paths are still found by their look.
    with suppress(ValueError):
        for word in shlex.split(command):
            if word.startswith("--"):
                break
            paths.append(word)
    # One path for each folder is enough, and a data set may have thousands of parts.
    return list({Path(path).parent: path for path in paths}.values())


def _folder_spellings(path: str) -> list[str]:
    """The folder of an absolute path, as it is and as it looks between a shell's quotes."""
    if not (PurePosixPath(path).is_absolute() or PureWindowsPath(path).is_absolute()):
        return []
    folder = re.sub(r"[^/\\]+[/\\]*$", "", path)
    return [folder, folder.replace("'", "'\"'\"'")]


def _starts_on_this_machine(text: str) -> bool:
    """Tells /home/data.csv from a value in the data, such as /checkout/pay."""
    top_folder, separator, _ = text[1:].partition("/")
    # A long value in the data may be too long for a file's name.
    with suppress(OSError):
        return bool(separator) and Path("/", top_folder).is_dir()
    return False
