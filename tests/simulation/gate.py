"""How often a rule or the summary accuses an unbiased model, and how often a rule catches a biased one."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa

import biascheck
from biascheck.analysis.gaps import main_quantities
from biascheck.gate.evidence import is_past
from biascheck.settings.rules import Rule
from biascheck.summary.clear import find_clear_gaps
from tests.simulation.populations import GROUPS, chances, counted, drawn_by_group, either, group_sizes, seeded
from tests.simulation.tables import Share, Table
from tests.simulation.trials import Trials

RULES = ("impact_ratio<0.8", "DI<0.8", "equalized_odds>0.1")
WORSE_RULES = ("worse(impact_ratio)>0.05", "worse(DI)>0.05", "worse(DPPL)>0.02", "worse(equalized_odds)>0.02")
EVERYDAY_SIZES = np.geomspace(17, 412, 14).round().astype(int)


def _trials(samples, **options):
    return Trials([counted(people) for people in samples], count="n", **options)


def _gates(trials, rule):
    """Each trial's gate, with this rule as the only one."""
    return list(map(trials.judge(fail_if=rule), trials.each()))


def _selecting(rates):
    """Three in ten have a positive label, and the model is right about five in six."""
    selects = np.outer(rates / 0.3, [0.12, 0.72])
    return (either(np.array(0.3))[:, None] * either(selects))[:, None, :, :, None]


def _unbiased_designs():
    """Each gives group sizes, and the same chances for all groups."""

    def varied(groups):
        return lambda rng: (group_sizes(rng, groups), chances(rng, groups, has_gap=False))

    designs = {f"{groups} groups of 10 to 5,000": varied(groups) for groups in (2, 5, 14, 50)}
    return designs | {"14 groups of 17 to 412, at 30%": lambda _: (EVERYDAY_SIZES, _selecting(np.full(14, 0.3)))}


def false_highlights(runs=2000):
    rows = []
    for name, design in _unbiased_designs().items():
        rng = seeded("summary", name)
        trials = _trials(drawn_by_group(rng, *design(rng)) for _ in range(runs))
        share = np.mean(
            [bool(find_clear_gaps(trial, main_quantities(trials.plan.method)).clear) for trial in trials.each()]
        )
        rows.append([name, Share(share, most=0.05)])
    return Table(f"The summary of an unbiased model, {runs:,} runs a row", ["Groups", "Names a gap"], rows)


def false_failures(runs=2000):
    rows = {rule: [] for rule in RULES}
    for name, design in _unbiased_designs().items():
        rng = seeded("gate", name)
        trials = _trials(drawn_by_group(rng, *design(rng)) for _ in range(runs))
        for rule in RULES:
            gates = _gates(trials, rule)
            fails, undecided = (np.mean([gate.verdict == way for gate in gates]) for way in ("fail", "inconclusive"))
            values = [np.array([check.value for check in gate.checks]) for gate in gates]
            plain = np.mean([is_past(Rule.parse(rule), of_trial).any() for of_trial in values])
            rows[rule].append([f"`{rule}`", name, Share(fails, most=0.05), Share(undecided), Share(plain)])
    header = ["Rule", "Groups", "Fails", "Inconclusive", "The limit alone would fail"]
    return Table(f"An unbiased model, {runs:,} runs a row", header, [row for rule in RULES for row in rows[rule]])


def _verdict(gate, group):
    return next(check.verdict for check in gate.checks if check.group == group)


def detection(runs=1000):
    rows = []
    for groups in (2, 14, 50):
        rng, others = seeded("detection", groups), np.diff(np.linspace(0, 2000, groups).round()).astype(int)
        sizes, chance = np.append(400, others), _selecting(np.append(0.18, [0.3] * len(others)))
        trials = _trials(drawn_by_group(rng, sizes, chance) for _ in range(runs))
        for rule in RULES[:2]:
            verdicts = np.array([_verdict(gate, "0") for gate in _gates(trials, rule)])
            shares = Share(np.mean(verdicts == "fail"), least=0.8), Share(np.mean(verdicts == "inconclusive"))
            rows.append([f"`{rule}`", groups, *shares])
    title = f"A group of 400 at 18%, with 2,000 other rows at 30%, {runs:,} runs a row"
    return Table(title, ["Rule", "Groups", "That group fails", "Inconclusive"], rows)


def _verdicts_on_worsening(before, now, baseline):
    """Each rule's verdict against the second model, and then against a baseline made from `before`."""
    metrics = "impact_ratio,DI,DPPL,equalized_odds"
    biascheck.audit(pa.table(counted(before)), "group", count="n", metrics=metrics, output=baseline)
    verdicts = []
    for trials in (_trials([now], versus="old"), _trials([now], baseline=baseline)):
        verdicts += [_gates(trials, rule)[0].verdict for rule in WORSE_RULES]
    return verdicts


def false_worsening(runs=480):
    """The earlier model has the same true rates as the present one."""
    columns = []
    with TemporaryDirectory() as folder:
        for has_gap in (False, True):
            rng, verdicts = seeded("worse", has_gap), []
            for run in range(runs):
                sizes = group_sizes(rng, GROUPS[run % len(GROUPS)])
                chance = chances(rng, len(sizes), has_gap)
                before, now = (drawn_by_group(rng, sizes, chance) for _ in range(2))
                verdicts.append(_verdicts_on_worsening(before, now, Path(folder, "baseline.json")))
            columns += [[Share(share, most=0.05) for share in np.mean(np.equal(verdicts, "fail"), axis=0)]]
            columns += [[Share(share) for share in np.mean(np.equal(verdicts, "inconclusive"), axis=0)]]
    names = [(f"`{rule}`", f"`{option}`") for option in ("--versus", "--baseline") for rule in WORSE_RULES]
    header = ["Rule", "Against", "No gap: fails", "Inconclusive", "Unchanged gaps: fails", "Inconclusive"]
    rows = [[*name, *shares] for name, *shares in zip(names, *columns, strict=True)]
    return Table(f"A model that is no worse than before, {runs:,} runs a column", header, rows)
