"""A batch: one audit for each of many files, with a folder of reports and their index."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from biascheck.batches.auditing import audit_all
from biascheck.batches.folder import INDEX, ReportFolder, report_names
from biascheck.batches.reasons import public_reason
from biascheck.errors import InputError
from biascheck.exit_codes import BAD_INPUT, INTERRUPTED
from biascheck.files import make_folder, write_whole
from biascheck.planning import check_settings
from biascheck.render import format_for
from biascheck.render.batch import render
from biascheck.results.batch import BatchEntry, BatchResults
from biascheck.settings import Settings
from biascheck.settings.config import python_settings
from biascheck.sources import as_paths, open_source
from biascheck.sources.locations import Location, location_of
from biascheck.sources.paths import STANDARD_INPUT, find_files
from biascheck.version import VERSION

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
# Called with the number of files just finished, and the number in the batch.
BatchProgress = Callable[[int, int], None]

UNFINISHED = "Not audited: the batch is still running, or was stopped."
USUAL_FOLDER = Path("reports")


def batch(
    data: Paths,
    facets: str | Iterable[str] | None = None,
    *,
    config: str | os.PathLike[str] | None = None,
    **options: Any,
) -> BatchResults:
    """Audits each file on its own, and writes the reports and their index to the folder `out`.

    Args:
        data: A file, a folder or a glob, or a list of them.
        facets: The column, or columns, that hold the groups.
        config: A config file. None is read unless this names one.
        **options: `out`, and the options of `audit`.

    Returns:
        `entries`, one for each file, and the gravest `exit_code`. A file that cannot be audited stops no other:
        its entry has an `error`.

    Raises:
        InputError: An option is wrong, there is no data file, or `out` holds a file that may not be replaced.

    Example:
        results = biascheck.batch("exports", "sex", fail_if="impact_ratio<0.8", out="reports")
        failed = [entry.source for entry in results.entries if entry.verdict == "fail"]
    """
    return run_batch(data, python_settings(facets, config, options))


def run_batch(data: Paths, settings: Settings, progress: BatchProgress | None = None) -> BatchResults:
    arguments = as_paths(data)
    if arguments is None or str(STANDARD_INPUT) in arguments:
        raise InputError("A batch reads files, folders and globs.")
    # A wrong address may hold a credential, so it must not reach the index, as an argument that gave no data does.
    for argument in arguments:
        location_of(argument)
    if not settings.facets:
        _ask_for_a_facet(arguments, settings.changed(out=settings.out or USUAL_FOLDER))
    if settings.out is None:
        raise InputError("Name the folder for the reports with --out.")
    join = location_of(settings.join) if settings.join else None
    make_folder(settings.out)
    check_settings(settings)
    if settings.spark:
        raise InputError("A batch runs on this machine's cores. For Spark, use `biascheck report` on each data set.")

    folder = ReportFolder(settings.out)
    other_inputs = [path for path in (join, settings.baseline) if isinstance(path, Path)]
    files, not_found = _find_data(arguments, folder, other_inputs, settings)
    no_data = InputError("\n".join(entry.error or "" for entry in not_found) or "There are no data files to audit.")
    # An earlier run's index must still learn that its data has gone.
    if not files and not (not_found and folder.has_index()):
        raise no_data
    files_by_name = dict(zip(report_names(files), files, strict=True))
    local_files = [file for file in files if isinstance(file, Path)]
    folder.check_writable(files_by_name, other_outputs=settings.output, inputs=[*local_files, *other_inputs])
    results = _audit_into(folder, files_by_name, not_found, settings, other_inputs, progress)
    if not files:
        raise no_data
    return results


def _ask_for_a_facet(arguments: list[str], settings: Settings) -> None:
    """Raises `InputError`, with options that suit the first file that opens. It returns if there is no such file."""
    from biascheck.first_run import require_facet

    assert settings.out
    files, _ = _find_data(arguments, ReportFolder(settings.out), [], settings)
    for file in files:
        with ExitStack() as stack:
            try:
                source = stack.enter_context(open_source(str(file), settings))
            except (InputError, OSError):
                continue
            require_facet(source, settings, arguments, command="batch")


def _find_data(
    arguments: list[str], folder: ReportFolder, other_inputs: list[Path], settings: Settings
) -> tuple[list[Location], list[BatchEntry]]:
    """The data files, and an entry for each argument that gave none."""
    by_real_path: dict[Location, Location] = {}
    not_found = []
    for argument in arguments:
        try:
            by_real_path |= {file.resolve(): file for file in find_files([argument], avoid=folder.path).files}
        except (InputError, OSError) as error:
            reason = public_reason(error, settings)
            not_found.append(BatchEntry(source=argument, name="", exit_code=BAD_INPUT, error=str(error), reason=reason))
    not_data: set[Location] = {path.resolve() for path in other_inputs}
    if isinstance(settings.join, str):
        not_data.add(location_of(settings.join))
    # A shell's `*` also expands to the reports of an earlier run.
    files = [file for path, file in by_real_path.items() if path not in not_data and not folder.holds_report(path)]
    return files, not_found


def _audit_into(
    folder: ReportFolder,
    files_by_name: dict[str, Location],
    not_found: list[BatchEntry],
    settings: Settings,
    other_inputs: list[Path],
    progress: BatchProgress | None,
) -> BatchResults:
    """Withdraws the earlier run's verdicts first, so that none is left standing however this run ends."""
    entries = {
        name: BatchEntry(source=str(file), name=name, exit_code=INTERRUPTED, error=UNFINISHED, reason=UNFINISHED)
        for name, file in files_by_name.items()
    }

    def write_index() -> BatchResults:
        title = settings.title or "Bias reports"
        results = BatchResults(title=title, version=VERSION, entries=(*not_found, *entries.values()))
        write_whole({path: render(results, format_for(path)) for path in (folder.path / INDEX, *settings.output)})
        return results

    def record(entry: BatchEntry) -> None:
        entries[entry.name] = entry
        if progress:
            progress(1, len(entries))

    folder.set_aside_all_but(files_by_name, inputs=other_inputs)
    write_index()
    try:
        folder.empty_reports(files_by_name)
        audit_all(files_by_name, settings, folder, on_finished=record)
    finally:
        folder.remove_reports(name for name, entry in entries.items() if entry.error)
        results = write_index()
    return results
