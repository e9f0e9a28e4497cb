"""Writes outputs whole or not at all, and never over an input."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from biascheck.errors import InputError


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Finds a bad output path before any work is done."""
    existing = {}
    for path in outputs:
        folder = _target(path).parent
        if not folder.is_dir():
            raise InputError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")
        if not os.access(folder, os.W_OK):
            raise InputError(f"Cannot write {path}: the folder {path.parent} is read-only. Choose another.")
        if path.exists():
            if not path.is_file():
                raise InputError(f"Cannot write {path}: it is a folder or a device. Name a file.")
            if not os.access(path, os.W_OK):
                raise InputError(f"Cannot write {path}: it is read-only. Choose another name.")
            existing[_identity(path)] = path
    for path in inputs if existing else ():
        # A shell may have opened an output's file as standard input.
        with suppress(OSError):
            if (identity := _identity(0 if path.name == "-" else path)) in existing:
                raise InputError(f"Cannot write {existing[identity]}: it is an input. Choose another name.")


def _target(path: Path) -> Path:
    """A link is written through, not replaced."""
    return Path(os.path.realpath(path))


def _identity(file: Path | int) -> tuple[int, int]:
    found = os.fstat(file) if isinstance(file, int) else file.stat()
    return found.st_dev, found.st_ino


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot use {folder} as the output folder: {error.strerror}.") from None


def write_whole(contents: Mapping[Path, Iterable[str]]) -> None:
    """No file is replaced until every one is complete."""
    drafts: dict[Path, Path] = {}
    try:
        for path, pieces in contents.items():
            if (target := _target(path)) in drafts:
                continue
            drafts[target] = target.with_name(f".biascheck-{os.urandom(6).hex()}.tmp")
            with drafts[target].open("x", encoding="utf-8", errors="backslashreplace", newline="") as file:
                if target.exists():
                    drafts[target].chmod(target.stat().st_mode)
                file.writelines(pieces)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place, or make room.") from None
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
