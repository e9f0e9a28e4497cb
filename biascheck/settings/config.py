"""Finds and reads the config file: `biascheck.toml`, or `[tool.biascheck]` in `pyproject.toml`.

A rule that is not read would let every build pass, so whatever looks like a misplaced one is refused.
"""

import os
import re
from collections.abc import Iterator, Mapping, Set
from pathlib import Path
from typing import Any

from biascheck.errors import InputError
from biascheck.settings import OPTIONS, Settings, parse_layer
from biascheck.settings.options.candidates import CandidateOptions
from biascheck.settings.values.models import ModelName

OWN_FILE, PROJECT_FILE = "biascheck.toml", "pyproject.toml"
OWN_TABLE = ("tool", "biascheck")
Table = Mapping[str, Any]

# Where the caller gives an option, these keys of the config file give way.
OVERRIDDEN = {
    "prediction": ("threshold", "no_prediction"),
    "threshold": ("prediction", "no_prediction"),
    "no_prediction": ("prediction", "threshold", "versus", "prediction_positive"),
    "label": ("no_label",),
    "no_label": ("label", "label_threshold"),
    "id": ("no_id",),
    "no_id": ("id",),
    "allow_inconclusive": ("strict",),
    "brief": ("full",),
    "full": ("brief",),
}
TAKEN_BY_AUDITS = frozenset(name for name, option in OPTIONS.items() if option.section != CandidateOptions.heading)
_KEYS = {key for name, option in OPTIONS.items() for key in (name, option.name, option.name.replace("-", "_"))}
_RULE_KEYS = {"fail-if", "fail_if"}
_MAY_BE_OURS = rb"(?i)bias|fail[-_]if"


def find_config() -> Path | None:
    """The nearest config file, from the working folder up to its repository's root."""
    configs = [path for folder in _folders_upward() for path in configs_in(folder)]
    if not configs:
        return None
    nearest, *farther = configs
    rules = _read(nearest).get("fail_if")
    for other in farther:
        # A subproject may have rules of its own. Having none, it would only switch the others off.
        is_replaced = rules and other.parent != nearest.parent
        if not is_replaced and _read(other).get("fail_if", rules) != rules:
            raise InputError(
                f"{other} has rules, but {nearest} is read in its place. Move them there, or choose with --config."
            )
    return nearest


def load_settings(given: Mapping[str, object], config: Path | None, taken: Set[str] = TAKEN_BY_AUDITS) -> Settings:
    """One config file serves every command, so each reads only the options that it has `taken`."""
    stored, chosen = _read(config) if config else {}, parse_layer(given)
    if refused := sorted(chosen.keys() - taken):
        raise InputError(f"--{OPTIONS[refused[0]].name} is for `biascheck compare`, or in Python `biascheck.compare`.")
    if {"models", "sweep"} & stored.keys() and not {"join", "versus", "models", "sweep"} & taken & {*stored, *chosen}:
        # The key is for the files of the models that `compare` reads.
        stored.pop("key", None)
    overridden = {other for name, others in OVERRIDDEN.items() if chosen.get(name) for other in others}
    kept = {name: value for name, value in stored.items() if name in taken and name not in overridden}
    return Settings(kept, chosen, {"config": config, "from_config": kept})


def python_settings(facets: object, config: str | os.PathLike[str] | None, options: Mapping[str, object]) -> Settings:
    """From the arguments of `audit` and `batch`."""
    return load_settings({"facets": facets, **options}, Path(config) if config else None)


def repository_root() -> Path:
    """As a relative path. Outside a repository, it is the working folder."""
    return _folders_upward()[-1]


def _folders_upward() -> list[Path]:
    """As relative paths. Outside a repository, the working folder is the only one."""
    here = Path.cwd()
    levels = next((level for level, folder in enumerate([here, *here.parents]) if (folder / ".git").exists()), 0)
    return [Path(*[os.pardir] * level) for level in range(levels + 1)]


def configs_in(folder: Path) -> Iterator[Path]:
    if (folder / OWN_FILE).is_file():
        yield folder / OWN_FILE
    project = folder / PROJECT_FILE
    # A project file that has nothing to do with biascheck is not ours to find fault with.
    if project.is_file() and re.search(_MAY_BE_OURS, project.read_bytes()) and _own_table(project) is not None:
        yield project


def _read(path: Path) -> dict[str, object]:
    table = _own_table(path)
    if table is None:
        raise InputError(f"{path} has no [tool.biascheck] table. Add one, or name another config file.")
    _refuse_misplaced_keys(path, table)
    return {name: _beside(path, value) for name, value in parse_layer(table, str(path)).items()}


def _own_table(path: Path) -> Table | None:
    """The settings: all of a file of our own, or one table of a file that tools share."""
    import tomllib

    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read the config file {path}: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML in UTF-8: {error}.") from None
    if path.name != PROJECT_FILE and list(document) != ["tool"]:
        return document
    tables = dict(_tables(document))
    for name, table in tables.items():
        if name[: len(OWN_TABLE)] != OWN_TABLE and _is_meant_for_us(name, table):
            place = f"[{'.'.join(name)}]" if name else "the top of the file"
            raise InputError(f"{path} has biascheck's settings under {place}. Put them under [tool.biascheck].")
    return tables.get(OWN_TABLE)


def _tables(table: Table, name: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Table]]:
    yield name, table
    for key, value in table.items():
        for inner in value if isinstance(value, list) else [value]:
            if isinstance(inner, Mapping):
                yield from _tables(inner, (*name, key))


def _is_meant_for_us(name: tuple[str, ...], table: Table) -> bool:
    from difflib import get_close_matches

    if any(re.search("[<>]", str(table.get(key, ""))) for key in _RULE_KEYS):
        return True
    return bool(_KEYS & table.keys() and get_close_matches("biascheck", [part.lower() for part in name], cutoff=0.8))


def _refuse_misplaced_keys(path: Path, table: Table) -> None:
    """In TOML, a key below `[about]` belongs to that table, though it may have been meant as an option."""
    # The keys of the other tables are column names, and a column may well be named `score`.
    for heading, suspects in (("about", _KEYS - {"title"}), ("missing", _RULE_KEYS)):
        entries = table.get(heading)
        if isinstance(entries, Mapping) and (misplaced := [key for key in entries if key in suspects]):
            raise InputError(
                f"{path} has the option '{misplaced[0]}' under [{heading}], where it has no effect. Move it above "
                "that heading. If it is meant as a statement, start it with a capital letter."
            )


def _beside(config: Path, value: object) -> object:
    """A path in a config file starts from that file's folder."""
    if isinstance(value, Path):
        return config.parent / value
    if isinstance(value, ModelName):
        return value.beside(config.parent)
    return tuple(_beside(config, item) for item in value) if type(value) is tuple else value
