"""Audits a batch's files side by side, and saves each one's reports."""

from collections.abc import Callable, Mapping
from concurrent.futures import as_completed
from typing import NamedTuple

from biascheck.api import run_audit
from biascheck.batches.folder import REPORT_FORMATS, ReportFolder
from biascheck.batches.reasons import SEE_THE_LOG, public_reason
from biascheck.batches.workers import WorkerLost, worker_processes
from biascheck.errors import InputError
from biascheck.exit_codes import BAD_INPUT, FAULT
from biascheck.files import write_whole
from biascheck.render import render
from biascheck.render.choosing import urgent_checks
from biascheck.render.publishing import for_page
from biascheck.results import Gate
from biascheck.results.batch import BatchEntry
from biascheck.settings import Settings
from biascheck.sources.locations import Location
from biascheck.sources.threads import cores

# The most that Python allows a pool of processes on Windows. Each worker also takes memory, so it holds everywhere.
MOST_WORKERS = 61


class Audited(NamedTuple):
    """A file's entry, and the text of its reports by format. A file with an error has none."""

    entry: BatchEntry
    reports: Mapping[str, str]


def audit_all(
    files_by_name: Mapping[str, Location],
    settings: Settings,
    folder: ReportFolder,
    on_finished: Callable[[BatchEntry], None],
) -> None:
    """Wording a report holds the interpreter, so the audits run in processes, each tended by a thread.

    Only this process writes to the folder. A worker can therefore be killed at any moment, and leaves nothing there.
    """
    # The outputs named by -o are for the batch as a whole.
    file_settings = settings.changed(output=())
    if len(files_by_name) == 1:
        for name, file in files_by_name.items():
            on_finished(_save(_audit_file(file, name, file_settings), folder, settings))
        return

    with worker_processes(most=min(cores(), MOST_WORKERS)) as workers:

        def audit_in_worker(file: Location, name: str) -> BatchEntry:
            try:
                return _save(workers.call(_audit_file, file, name, file_settings), folder, settings)
            except WorkerLost as lost:
                return BatchEntry(source=str(file), name=name, exit_code=FAULT, error=str(lost), reason=str(lost))

        audits = [workers.threads.submit(audit_in_worker, file, name) for name, file in files_by_name.items()]
        for audit in as_completed(audits):
            on_finished(audit.result())


def _audit_file(file: Location, name: str, settings: Settings) -> Audited:
    try:
        report = run_audit(file, settings, formats=REPORT_FORMATS)
        reports = {format: "".join(render(report, format)) for format in REPORT_FORMATS}
    except Exception as error:
        return Audited(entry=_failure(str(file), name, error, settings), reports={})
    # The index is published like the page, so it may say no more.
    page = for_page(report)
    entry = BatchEntry(
        source=str(file),
        name=name,
        exit_code=report.exit_code,
        rows=report.rows,
        verdict=report.gate.verdict if report.gate else None,
        summary=page.summary,
        breach=_gravest_check(page.gate) if page.gate and report.exit_code else None,
        caveat=page.gate.caveat if page.gate else "",
    )
    return Audited(entry=entry, reports=reports)


def _gravest_check(gate: Gate) -> str:
    """If the checks that decided are all hidden, only the headline tells of them."""
    deciding = (check for check in urgent_checks(gate) if check.verdict == gate.verdict)
    return next((f"{check.rule} for {check.subject}: {check.message}" for check in deciding), gate.headline)


def _save(audited: Audited, folder: ReportFolder, settings: Settings) -> BatchEntry:
    entry = audited.entry
    try:
        write_whole({folder.report_path(entry.name, format): [text] for format, text in audited.reports.items()})
    except InputError as error:
        return _failure(entry.source, entry.name, error, settings)
    return entry


def _failure(source: str, name: str, error: Exception, settings: Settings) -> BatchEntry:
    if isinstance(error, InputError | OSError):
        reason = public_reason(error, settings)
        return BatchEntry(source=source, name=name, exit_code=BAD_INPUT, error=str(error), reason=reason)
    return BatchEntry(
        source=source,
        name=name,
        exit_code=FAULT,
        error=f"This is a fault in biascheck: {error!r}",
        reason=f"This is a fault in biascheck. {SEE_THE_LOG}",
    )
