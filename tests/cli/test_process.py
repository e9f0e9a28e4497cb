"""The program as a process: signals, lost workers, and streams that are closed or full."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event
from types import SimpleNamespace

import numpy as np
import pytest

from biascheck.cli import progress
from biascheck.metrics import neighbours
from tests.clarify.jobs import line
from tests.support import SAMPLES, decisions

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and /dev/full")
PROGRAM = f"{sys.executable} -m biascheck"
COLLEGE = f"{SAMPLES}/college.csv --facet state"


@contextmanager
def running(arguments):
    Path("tmp").mkdir()
    with subprocess.Popen(
        f"{PROGRAM} {arguments}".split(),
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(Path("tmp").absolute())},
        # A shell starts background jobs, such as this suite may be, with Ctrl-C ignored.
        preexec_fn=lambda: [signal.signal(number, signal.SIG_DFL) for number in (signal.SIGINT, signal.SIGHUP)],
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def children(process):
    parents = {}
    for status in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            parents[int(status.parent.name)] = int(status.read_text().rpartition(")")[2].split()[1])
    return [child for child, parent in parents.items() if parent == process.pid]


@contextmanager
def endless_file(name):
    """A pipe that stays open, so that whoever reads it waits."""
    os.mkfifo(name)
    descriptor = os.open(name, os.O_RDWR)
    yield name
    os.close(descriptor)


def is_spooling():
    return any(path.is_file() for path in Path("tmp").rglob("data*"))


@pytest.mark.parametrize(
    ("command", "stop"), [("report", signal.SIGTERM), ("report", signal.SIGHUP), ("clarify", signal.SIGINT)]
)
def test_a_signal_leaves_no_temporary_file(command, stop):
    with running("report - --facet g" if command == "report" else line("-")) as process:
        wait_until(is_spooling)
        process.send_signal(stop)
        assert process.wait(60) == 128 + stop and not process.stderr.read()
    assert not list(Path("tmp").iterdir())


def test_a_terminated_batch_leaves_no_worker_and_an_honest_index():
    with endless_file("a.csv"), endless_file("b.csv"), running("batch a.csv b.csv --facet g --out site") as process:
        wait_until(is_spooling)
        workers = children(process)
        process.terminate()
        assert process.wait(60) == 143
    assert workers and not any(Path(f"/proc/{worker}").exists() for worker in workers)
    assert not list(Path("tmp").iterdir()) and "Not audited" in Path("site/index.html").read_text()


def test_a_killed_worker_costs_one_file():
    files = " ".join(decisions(f"{name}.csv", F=(5, 10), M=(5, 10)) for name in "bcd")
    with endless_file("a.csv"), running(f"batch a.csv {files} --facet group --out site -o all.json") as process:
        wait_until(is_spooling)
        for worker in children(process):
            with suppress(OSError):
                if Path("a.csv").resolve() in [link.resolve() for link in Path(f"/proc/{worker}/fd").iterdir()]:
                    os.kill(worker, signal.SIGKILL)
        assert process.wait(60) == 4
    assert [file["exit_code"] for file in json.loads(Path("all.json").read_text())["files"]] == [4, 0, 0, 0]
    assert not list(Path("tmp").iterdir()) and "b.html" in Path("site/index.html").read_text()


def test_the_flip_tests_search_stops_between_short_calls(monkeypatch):
    points = np.random.default_rng(0).random((100, 2))
    search, calls, abandoned = neighbours.NeighbourSearch(points, np.arange(100)), [], Event()
    tree = search._index

    def query_then_abandon(queries, width):
        calls.append(len(queries))
        abandoned.set()
        return tree.query(queries, width)

    monkeypatch.setattr(neighbours, "COMPARISONS_PER_CALL", 10 * points.size)
    monkeypatch.setattr(neighbours, "Event", lambda: abandoned)
    search._index = SimpleNamespace(query=query_then_abandon)
    with pytest.raises(CancelledError):
        list(search.nearest(np.arange(100), np.ones(100), 5))
    assert calls == [10]


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (f"report {COLLEGE} >&- 2>&-", 0),
        (f"report {COLLEGE} --fail-if 'CI<0.99' --format json >&- 2>/dev/full", 1),
        (f"report {COLLEGE} >/dev/full", 2),
        ("report absent.csv --facet g 2>&-", 2),
        ("report absent.csv --facet g 2>/dev/full", 2),
        ("report --wrong 2>/dev/full", 2),
        ("--help >/dev/full 2>/dev/full", 2),
    ],
)
def test_closed_and_full_streams_keep_the_exit_code(arguments, code):
    environment = os.environ | {"GITHUB_ACTIONS": "true", "PYTHONUNBUFFERED": ""}
    done = subprocess.run(f"{PROGRAM} {arguments}", shell=True, capture_output=True, env=environment)
    assert (done.returncode, done.stdout) == (code, b"")


def test_help_that_nobody_reads_is_no_breach():
    reading, writing = os.pipe()
    os.close(reading)
    assert subprocess.run(f"{PROGRAM} --help".split(), stdout=writing).returncode == 2
    os.close(writing)


@pytest.mark.parametrize(("quiet_seconds", "is_shown"), [(0, True), (1000, False)])
def test_a_terminal_gets_a_bar_only_in_a_long_run(monkeypatch, capsys, quiet_seconds, is_shown):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(progress, "QUIET_SECONDS", quiet_seconds)
    with progress.progress("files audited") as advance:
        advance(1, 3)
        advance(1, 3)
    assert ("2 of 3 files audited" in capsys.readouterr().err) == is_shown
