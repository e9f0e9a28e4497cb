import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from biascheck.errors import InputError
from biascheck.files import write_whole
from tests.sources.samples import TEXT, put, refused

COMMAND = [sys.executable, "-m", "biascheck", "report", "--facet", "sex"]


def folder():
    return {path.name: path.read_text() for path in Path().iterdir()}


@pytest.mark.parametrize(
    "cause, raised", [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space"), InputError)]
)
def test_interrupted_write_changes_nothing(cause, raised):
    def pieces():
        yield "half"
        raise cause

    put("old", "a.json"), put("old", "b.json")
    with pytest.raises(raised):
        write_whole({Path("a.json"): ["new"], Path("b.json"): pieces()})
    assert folder() == {"a.json": "old", "b.json": "old"}


def test_link_and_permissions_are_kept():
    Path(put("old", "a.json")).chmod(0o600)
    Path("link.json").symlink_to("a.json")
    write_whole({Path("link.json"): ["new"], Path("a.json"): ["new"]})
    assert folder() == {"a.json": "new", "link.json": "new"}
    assert Path("link.json").is_symlink() and Path("a.json").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_never_over_an_input(link):
    link(put(TEXT), "other.csv")
    assert "is an input" in refused("data.csv -o other.csv")
    assert "is an input" in refused(f"{put(TEXT, 'main.csv')} --join other.csv -o data.csv")
    assert Path("data.csv").read_text() == TEXT


def test_never_over_standard_input():
    with Path(put(TEXT)).open() as file:
        run = subprocess.run([*COMMAND, "-", "-o", "data.csv"], stdin=file, capture_output=True)
    assert (run.returncode, Path("data.csv").read_text()) == (2, TEXT)


@pytest.mark.parametrize("output", ["nowhere/a.json", "folder.json"])
def test_bad_output_is_reported_before_the_scan(output):
    Path("folder.json").mkdir()
    assert output in refused(f"{put(TEXT + 'damaged')} -o {output}")


def test_closed_pipe_ends_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    run = subprocess.run([*COMMAND, put(TEXT)], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (run.returncode, run.stderr) == (0, b"")


def test_clean_file_loads_nothing_heavy():
    run = subprocess.run([sys.executable, "-X", "importtime", *COMMAND[1:], put(TEXT)], capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert run.returncode == 0 and loaded.isdisjoint({"pandas", "scipy", "pyarrow.compute"})
