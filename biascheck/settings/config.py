"""Reads `biascheck.toml`, or `[tool.biascheck]` in `pyproject.toml`."""

import os
from collections.abc import Mapping
from pathlib import Path

from biascheck.errors import InputError
from biascheck.settings import Settings, parse_layer

# Two ways to say one thing. Where the caller gives the first, the config file's second gives way.
RIVALS = (("prediction", "threshold"), ("threshold", "prediction"), ("allow_inconclusive", "strict"))


def find_config() -> Path | None:
    own, project = Path("biascheck.toml"), Path("pyproject.toml")
    if own.is_file():
        return own
    # A project file that never mentions biascheck is not ours to find fault with.
    return project if project.is_file() and b"biascheck" in project.read_bytes() else None


def load_settings(given: Mapping[str, object], config: Path | None) -> Settings:
    stored, chosen = _read(config) if config else {}, parse_layer(given)
    for name, other in RIVALS:
        if chosen.get(name):
            stored.pop(other, None)
    return Settings(stored, chosen)


def python_settings(facets: object, config: str | os.PathLike[str] | None, options: Mapping[str, object]) -> Settings:
    """From the arguments of `audit` and `batch`."""
    return load_settings({"facets": facets, **options}, Path(config) if config else None)


def _read(path: Path) -> dict[str, object]:
    import tomllib

    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read the config file {path}: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML in UTF-8: {error}.") from None
    if path.name == "pyproject.toml" or list(table) == ["tool"]:
        table = table.get("tool", {}).get("biascheck", {})
    return {name: _beside(path, value) for name, value in parse_layer(table, str(path)).items()}


def _beside(config: Path, value: object) -> object:
    """A path in a config file starts from that file's folder."""
    if isinstance(value, Path):
        return config.parent / value
    return tuple(_beside(config, item) for item in value) if type(value) is tuple else value
