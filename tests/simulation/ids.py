"""Rows that belong together: how often intervals hold the truth, and how often an unbiased model is accused."""

import numpy as np
from scipy.special import ndtr, ndtri

from biascheck.analysis.gaps import main_quantities
from biascheck.metrics import CATALOGUE
from biascheck.summary.clear import find_clear_gaps
from tests.simulation.coverage import FROM_COUNTS, Coverage, add_change, add_value, padded, values_in
from tests.simulation.populations import counted, seeded
from tests.simulation.tables import Share, Table
from tests.simulation.trials import Trials

GROUPS = (2, 3, 5, 10)
FEWEST_IDS, MOST_IDS = 10, 500
STRATA = 3
OPTIONS = {"strata": "stratum", "score": "score"}
RULES = ("impact_ratio<0.8", "equalized_odds>0.1", "worse(impact_ratio)>0.05")
# A population is known from a sample of this many ids.
IDS_FOR_THE_TRUTH = 60_000


def _repeated_people(rng, sizes):
    """Each person is in one group, and has from 1 to about 30 rows."""
    group = np.repeat(np.arange(len(sizes)), sizes)
    id = np.repeat(np.arange(len(group)), rng.geometric(0.2, len(group)))
    return id, group[id]


def _pairs(rng, sizes):
    """Each CV is sent once under each group's name."""
    return np.divmod(np.arange(sizes[0] * len(sizes)), len(sizes))


def _lists(rng, sizes):
    """Each list has four candidates from any groups, and the best two are selected."""
    id = np.repeat(np.arange(sizes.sum() // 2), 4)
    return id, rng.choice(len(sizes), len(id), p=sizes / sizes.sum())


DESIGNS = {"Repeated people": _repeated_people, "Pairs": _pairs, "Ranked lists": _lists}


def _population(rng, run, design, has_gap):
    """Each group's ids, and a function that draws a sample with so many."""
    sizes = np.exp(rng.uniform(np.log(FEWEST_IDS), np.log(MOST_IDS), GROUPS[run % len(GROUPS)])).round().astype(int)
    if design is _pairs:
        sizes[:] = sizes[0]
    # How much of a row's luck is its id's, and where the cut-offs lie.
    shared, (label_cut, cut) = rng.uniform(0.1, 0.95), ndtri(rng.uniform(0.2, 0.8, 2))
    label_shift, shift, old_shift = rng.normal(0, 0.3 * has_gap, (3, len(sizes)))

    def sample(sizes):
        id, group = design(rng, sizes)
        merit, for_label, for_model, for_old = (
            np.sqrt(shared) * rng.normal(size=id.max() + 1)[id] + np.sqrt(1 - shared) * rng.normal(size=len(id))
            for _ in range(4)
        )
        score = 0.7 * merit + 0.7 * for_model + shift[group]
        old_score = 0.7 * merit + 0.5 * for_model + 0.49 * for_old + old_shift[group]
        decide = _best_two if design is _lists else lambda scores: scores > cut
        return {
            "id": id,
            "group": group,
            "stratum": rng.integers(STRATA, size=id.max() + 1)[id],
            "label": 0.7 * merit + 0.7 * for_label + label_shift[group] > label_cut,
            "prediction": decide(score),
            "old": decide(old_score),
            "score": ndtr(score),
        }

    return sizes, sample


def _best_two(scores):
    by_list = scores.reshape(-1, 4)
    return (by_list > np.median(by_list, axis=1, keepdims=True)).ravel()


def _stacked(samples, **options):
    samples = [sample | {"id": sample["id"] * len(samples) + trial} for trial, sample in enumerate(samples)]
    return Trials(samples, id="id", **options)


def _summed(rows):
    """A large sample as a table of counts, with each cell's mean score."""
    axes = ("group", "stratum", "label", "prediction", "old")
    shape = (rows["group"].max() + 1, STRATA, 2, 2, 2)
    cell = np.ravel_multi_index([rows[axis] for axis in axes], shape)
    people, scores = (np.bincount(cell, amounts, np.prod(shape)).reshape(shape) for amounts in (None, rows["score"]))
    return counted(people, axes=axes) | {"score": scores[people > 0] / people[people > 0]}


def coverage_of_intervals(runs=360):
    coverage = Coverage()
    for name, design in DESIGNS.items():
        rng = seeded("ids", name)
        populations = [_population(rng, run, design, has_gap=True) for run in range(runs)]
        large = [_summed(draw(sizes * IDS_FOR_THE_TRUTH // sizes.sum())) for sizes, draw in populations]
        new, old = (Trials(large, count="n", prediction=model, **OPTIONS) for model in ("prediction", "old"))
        sample = _stacked([draw(sizes) for sizes, draw in populations], versus="old", **OPTIONS)
        sizes = padded([sizes for sizes, _ in populations])
        for id in [*(id for id in FROM_COUNTS if CATALOGUE[id].has_test), "mean_score"]:
            add_value(coverage, id, name, sample, sizes, values_in(new, id), id)
        for id in ("selection_rate_gap", "DI", "mh_odds_ratio"):
            add_change(coverage, f"Change in {id}", name, sample, sizes, values_in(new, id) - values_in(old, id), id)
    return coverage.table(f"Coverage of 95% intervals under --id, {runs:,} runs a column", unit="ids")


def false_alarms(runs=1000):
    rows = []
    for name, design in DESIGNS.items():
        rng = seeded("ids and the gate", name)
        populations = (_population(rng, run, design, has_gap=False) for run in range(runs))
        samples = [draw(sizes) for sizes, draw in populations]
        trials, ignoring_ids = _stacked(samples, versus="old"), Trials(samples, no_id=True)
        analyses = trials.each()
        fails = [
            np.mean([gate.verdict == "fail" for gate in map(trials.judge(fail_if=rule), analyses)]) for rule in RULES
        ]
        named, named_without = (
            np.mean([bool(find_clear_gaps(trial, main_quantities(trials.plan.method)).clear) for trial in each])
            for each in (analyses, ignoring_ids.each())
        )
        rows.append([name, *(Share(share, most=0.05) for share in (*fails, named)), Share(named_without)])
    header = ["Rows", *(f"`{rule}` fails" for rule in RULES), "The summary names a gap", "With `--no-id` it would"]
    return Table(f"An unbiased model under --id, {runs:,} runs a row", header, rows)
