"""`init`: sets up a gate that accepts today's gaps, and blocks a model that is worse."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from biascheck.api import run_audit
from biascheck.errors import InputError
from biascheck.first_run.proposal import Proposal
from biascheck.messages import command_line, suggestion
from biascheck.report import Report
from biascheck.settings import Settings
from biascheck.settings.config import OWN_FILE, configs_in, find_config, load_settings
from biascheck.setup import rules
from biascheck.setup.acceptance import Accepted
from biascheck.setup.baseline import baseline_text
from biascheck.setup.choosing import Ask, complete
from biascheck.setup.ci import SERVICES, job_for
from biascheck.setup.config_text import config_text
from biascheck.setup.design import design_gate, measure, require_a_pass, try_out
from biascheck.setup.new_files import create_all, refuse_existing
from biascheck.setup.sensitivity import Sensitivity, sensitivities
from biascheck.sources import as_paths, open_source
from biascheck.sources.source import Source

CONFIG_FILE = Path(OWN_FILE)
BASELINE_FILE = Path("biascheck-baseline.json")


@dataclass(frozen=True)
class Setup:
    """What `init` did. `report` is the new gate's run on the same data, and `steps` are left for the user to do."""

    files: tuple[Path, ...]
    report: Report
    proposed: Proposal
    accepted: tuple[Accepted, ...]
    sensitivities: tuple[Sensitivity, ...]
    steps: tuple[str, ...]


def init(
    data: Any,
    facets: str | Iterable[str] | None = None,
    *,
    ci: str | None = None,
    baseline_only: bool = False,
    config: str | os.PathLike[str] | None = None,
    **options: Any,
) -> Setup:
    """Writes `biascheck.toml` and a baseline to the working folder. It asks nothing, and replaces no file.

    Args:
        data: The decisions of the model that is in use today, as `audit` takes them.
        facets: The column, or columns, that hold the groups. By default they are proposed.
        ci: "github" or "gitlab", to write a job too.
        baseline_only: Keep the config, and write only the baseline that it names.
        config: A config file to start from.
        **options: The options of `audit`. `baseline` says where to write the baseline.

    Returns:
        The `files` written, what was `accepted`, and the `sensitivities`: the smallest regression that the gate
        would catch in each group.

    Raises:
        InputError: A file exists, an option is wrong, or the data does not show what to check. Nothing is written.

    Example:
        setup = biascheck.init("loans.csv", "sex", prediction="approved", ci="github")
        biascheck.audit("next_month.csv", config="biascheck.toml").assert_gate()
    """
    given = {"facets": facets, **options}
    return run_init(data, given, Path(config) if config else None, ci=ci, baseline_only=baseline_only)


def run_init(
    data: Any,
    given: dict[str, object],
    config: Path | None,
    ci: str | None = None,
    baseline_only: bool = False,
    ask: Ask | None = None,
) -> Setup:
    """`given` holds options that are not yet parsed."""
    if baseline_only:
        if ci or any(value is not None for value in given.values()):
            raise InputError("--baseline-only takes its options from the config file. Give only the data.")
        return _renew_baseline(data, config or next(configs_in(Path()), CONFIG_FILE))
    if ci is not None and ci not in SERVICES:
        raise InputError(f"--ci takes {' or '.join(SERVICES)}.{suggestion(ci, SERVICES)}")
    settings = load_settings(given | {"baseline": given.get("baseline") or BASELINE_FILE}, config)
    assert settings.baseline
    rules.refuse_what_cannot_pass(settings)
    paths = as_paths(data) or []
    jobs = [job_for(ci, paths, CONFIG_FILE)] if ci else []
    # A new config would hide the settings in pyproject.toml.
    in_the_way = dict.fromkeys([*configs_in(Path()), CONFIG_FILE, settings.baseline, *(job.path for job in jobs)])
    refuse_existing(in_the_way, "To start again, move that away. To accept a new baseline, see --baseline-only.")
    farther_config = find_config()

    with _opened(data, settings) as source:
        with open_source(source, settings) as joined:
            completed, proposal = complete(joined, settings, paths, ask)
        audit = partial(run_audit, source)
        draft = design_gate(audit, completed)
        report = try_out(audit, draft.settings, draft.baseline)
    require_a_pass(report)

    texts = {
        CONFIG_FILE: config_text(draft.settings, proposal.cautions, _renewal(settings.baseline.name, ["DATA"])),
        settings.baseline: draft.baseline,
        **{job.path: job.text for job in jobs},
    }
    create_all(texts)
    job_steps = [step for job in jobs for step in job.steps]
    return Setup(
        files=tuple(texts),
        report=report,
        proposed=proposal,
        accepted=tuple(draft.accepted),
        sensitivities=_sensitivities(report, draft.settings),
        steps=(*job_steps, *_usual_steps(settings.baseline, paths, farther_config)),
    )


def _renew_baseline(data: Any, config: Path) -> Setup:
    settings = load_settings({}, config)
    if settings.baseline is None:
        raise InputError(f'{config} names no baseline. Add one, as in baseline = "{BASELINE_FILE}".')
    refuse_existing([settings.baseline], "To accept this data as the new baseline, delete that file first.")
    with _opened(data, settings) as source:
        audit = partial(run_audit, source)
        baseline = baseline_text(measure(audit, settings), settings.fail_if)
        report = try_out(audit, settings, baseline)
    create_all({settings.baseline: baseline})
    return Setup(
        files=(settings.baseline,),
        report=report,
        proposed=Proposal(),
        accepted=(),
        sensitivities=(),
        steps=(f"Commit {settings.baseline}. Its diff shows what you are accepting.",),
    )


def _opened(data: Any, settings: Settings) -> AbstractContextManager[Source]:
    """Opened once for all the audits, since a pipe can be read only once. Each audit makes the joins itself."""
    return open_source(data, settings, with_joins=False)


def _sensitivities(report: Report, settings: Settings) -> tuple[Sensitivity, ...]:
    if not rules.is_yes_or_no(settings):
        return ()
    tolerance = max(rule.limit for rule in settings.fail_if if rule.wrapper == "worse" and rule.metric == rules.RATIO)
    return tuple(sensitivities(report, tolerance))


def _renewal(baseline: str, data: Sequence[str]) -> str:
    command = command_line(["biascheck", "init", *data, "--baseline-only"])
    return f"To accept a new baseline, delete {baseline} and run: {command}"


def _usual_steps(baseline: Path, paths: Sequence[str], farther_config: Path | None) -> Iterator[str]:
    if farther_config:
        yield f"In this folder, {CONFIG_FILE} is now read in place of {farther_config}. Copy over what you need."
    data = paths or ["DATA"]
    yield f"Read {CONFIG_FILE}, and commit it with the other files."
    yield f"Run the gate on each new model's decisions: {command_line(['biascheck', 'report', *data])}"
    yield _renewal(str(baseline), data)
