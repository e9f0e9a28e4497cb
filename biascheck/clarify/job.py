"""One Clarify job: read its config, audit its data, check its baseline, write its files."""

import json
import os
import shlex
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from biascheck.clarify.analysis import Json, analysis
from biascheck.clarify.config import Methods, read_config
from biascheck.clarify.dataset import Dataset
from biascheck.clarify.documents import Document
from biascheck.clarify.measuring import measure
from biascheck.clarify.methods import POST_TRAINING
from biascheck.clarify.monitor import Baseline, Drift
from biascheck.clarify.options import Options
from biascheck.clarify.reader import Reader
from biascheck.clarify.translation import Translation
from biascheck.errors import BREACH, DONE, INCONCLUSIVE, InputError
from biascheck.files import check_outputs, make_folder, write_whole
from biascheck.render import render
from biascheck.report import Report
from biascheck.sources import as_paths
from biascheck.sources.source import Progress

ANALYSIS, VIOLATIONS = "analysis.json", "constraint_violations.json"


class Job(NamedTuple):
    """`analysis` is the content of analysis.json. `drift` is None without a baseline. `files` were written."""

    analysis: Json
    report: Report
    drift: Drift | None
    files: tuple[Path, ...] = ()

    @property
    def violations(self) -> tuple[Json, ...]:
        return self.drift.violations if self.drift else ()

    @property
    def exit_code(self) -> int:
        if self.violations:
            return BREACH
        return INCONCLUSIVE if self.drift and self.drift.is_inconclusive else DONE


def clarify_job(
    data: Any,
    config: Document,
    *,
    out: str | os.PathLike[str] | None = None,
    baseline: Document | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Job:
    """Runs a SageMaker Clarify bias job on a path, several paths, a DataFrame or an Arrow stream.

    `config` and `baseline` are paths or dicts. The options are those of `biascheck clarify`, with underscores.
    Files are written only if `out` names a folder. Unusable input raises `InputError`.
    """
    chosen, folder = Options.parse(options), None if out is None else Path(out)
    asked = read_config(config, chosen.label)
    methods = asked.methods or Methods(asked.stages)
    earlier = None if baseline is None else Baseline(baseline)
    with TemporaryDirectory(prefix="biascheck-") as scratch:
        dataset = Dataset(data, Reader(asked, chosen, Path(scratch)))
        translation = Translation(dataset)
        if earlier and earlier.needs_predictions and POST_TRAINING in asked.stages.keys() - translation.stages.keys():
            raise InputError(f"{earlier.name} has {POST_TRAINING} metrics. Name the predictions with --prediction.")
        measurement = measure(translation, methods.report_title, progress)
    document = analysis(translation, measurement)
    drift = earlier.compare(document) if earlier else None

    documents = {"--config": asked.path, "--baseline": earlier.path if earlier else None}
    named = [word for flag, path in (documents | {"--out": folder}).items() if path for word in (flag, str(path))]
    # Advice to use --bins is of no use to a config.
    audited = [note for note in measurement.report.notes if "use --bins" not in note]
    notes = [*translation.notes, *measurement.notes, *(drift.notes if drift else ()), *asked.notes, *dataset.notes]
    report = replace(
        measurement.report,
        notes=tuple(dict.fromkeys([*notes, *audited])),
        command=shlex.join(["biascheck", "clarify", *(as_paths(data) or ["DATA"]), *named, *chosen.arguments()]),
        input_paths=(*measurement.report.input_paths, *(path.absolute() for path in documents.values() if path)),
    )
    job = Job(document, report, drift)
    return job if folder is None else _saved(job, folder, f"{methods.report_name}.html")


def _saved(job: Job, folder: Path, page: str) -> Job:
    contents: dict[Path, Iterable[str]] = {
        folder / ANALYSIS: _as_json(job.analysis, 4),
        folder / page: render(job.report, "html"),
    }
    if job.drift:
        contents[folder / VIOLATIONS] = _as_json(job.drift.document(), 2)
    make_folder(folder)
    check_outputs({*contents, folder / VIOLATIONS}, job.report.input_paths)
    write_whole(contents)
    if not job.drift:
        # An earlier run's violations would pass for this one's.
        (folder / VIOLATIONS).unlink(missing_ok=True)
    return job._replace(files=tuple(contents))


def _as_json(document: Json, indent: int) -> list[str]:
    return [json.dumps(document, indent=indent, allow_nan=False), "\n"]
