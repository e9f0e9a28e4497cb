"""One Clarify job: read its config, audit its data, check its baseline, write its files."""

import os
import shlex
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from biascheck.clarify.analysis import Json, analysis
from biascheck.clarify.config import Config, read_config
from biascheck.clarify.dataset import open_dataset
from biascheck.clarify.documents import Document
from biascheck.clarify.folder import JobFolder
from biascheck.clarify.measuring import measure
from biascheck.clarify.methods import POST_TRAINING
from biascheck.clarify.monitor import Drift, EarlierAnalysis
from biascheck.clarify.options import JobOptions
from biascheck.clarify.reader import Reader
from biascheck.clarify.translation import translate
from biascheck.errors import InputError
from biascheck.exit_codes import BREACH, DONE, INCONCLUSIVE
from biascheck.report import Report
from biascheck.sources import as_paths
from biascheck.sources.locations import location_of
from biascheck.sources.scratch import new_scratch_file
from biascheck.sources.source import Progress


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
    """Runs a SageMaker Clarify bias job.

    Args:
        data: A path or an address such as s3://bucket/key, several of them, a pandas DataFrame or an Arrow stream.
        config: The job's analysis_config.json, as a path or a dict.
        out: The folder for analysis.json and the page. Without it, no file is written.
        baseline: An earlier analysis.json to check against, as a path or a dict.
        progress: Called with the number of rows just read.
        **options: Those of `biascheck clarify`, with underscores.

    Returns:
        The content of analysis.json, the `Report`, the violations of the baseline and the exit code.

    Raises:
        InputError: The config, an option or the data cannot be used, or `out` holds a file that may not be replaced.

    Example:
        job = biascheck.clarify_job("test.csv", "analysis_config.json", prediction="approved")
        print(job.analysis["post_training_bias_metrics"]["facets"])
    """
    job_options = JobOptions.parse(options)
    job_config = read_config(config, job_options.label)
    job_baseline = None if baseline is None else EarlierAnalysis(baseline)
    documents = {"--config": job_config.path, "--baseline": job_baseline.path if job_baseline else None}
    document_paths = [path.absolute() for path in documents.values() if path]
    command = _command(data, paths=documents | {"--out": None if out is None else Path(out)}, options=job_options)

    def run() -> Job:
        job = _run(data, job_config, job_options, job_baseline, progress)
        report = replace(job.report, command=command, input_paths=(*job.report.input_paths, *document_paths))
        return job._replace(report=report)

    if out is None:
        return run()
    folder = JobFolder(Path(out), job_config.report_name)
    locations = map(location_of, [*(as_paths(data) or ()), *job_options.join])
    data_paths = [path for path in locations if isinstance(path, Path)]
    with folder.claimed(inputs=[*document_paths, *data_paths]):
        job = run()
        files = folder.save(job.analysis, job.report, violations=job.drift.document() if job.drift else None)
    return job._replace(files=files)


def _run(
    data: Any, config: Config, options: JobOptions, baseline: EarlierAnalysis | None, progress: Progress | None
) -> Job:
    compares_predictions = baseline is not None and baseline.needs_predictions and POST_TRAINING in config.stages
    with ExitStack() as cleanup:
        dataset = open_dataset(data, Reader(config, options, scratch=partial(new_scratch_file, cleanup)))
        translation = translate(dataset, must_know_threshold=compares_predictions)
        if baseline and compares_predictions and POST_TRAINING not in translation.stages:
            raise InputError(f"{baseline.name} has {POST_TRAINING} metrics. Name the predictions with --prediction.")
        measurement = measure(translation, options, title=config.report_title, progress=progress)
    document = analysis(translation, measurement)
    drift = baseline.compare(document) if baseline else None
    notes = [
        *translation.notes,
        *measurement.notes,
        *(drift.notes if drift else ()),
        *config.notes,
        *dataset.notes,
        # Advice to use --bins is of no use to a config.
        *(note for note in measurement.report.notes if "use --bins" not in note),
    ]
    return Job(analysis=document, report=replace(measurement.report, notes=tuple(dict.fromkeys(notes))), drift=drift)


def _command(data: Any, paths: Mapping[str, Path | None], options: JobOptions) -> str:
    """The command line that repeats this job. `paths` is by option."""
    words = ["biascheck", "clarify", *(as_paths(data) or ["DATA"])]
    for flag, path in paths.items():
        if path:
            words += [flag, str(path)]
    return shlex.join([*words, *options.arguments()])
