"""The design effect of all groups at once, against a plain pass over the rows for each group."""

import numpy as np
import pandas as pd
import pytest

import biascheck
from biascheck.inference import id_moves
from biascheck.inference.clusters import DesignEffects, Variances
from biascheck.inference.slopes import CellSlopes, SlopeRows
from biascheck.tallies.id_sums import IdTable
from biascheck.tallies.scopes import ABSENT, Scopes
from biascheck.tallies.sums import Sums

ROWS, IDS, STRATA, LEVEL = 600, 150, 3, 1.96
SCOPES = Scopes(("first", "second"), np.array([0, 0, 0, 1, 1, 1, 1]))
GROUPS = len(SCOPES.of_group)
PARTNERS = {
    "rest": None,
    "named": [np.array([1, 1, 1, ABSENT, ABSENT, ABSENT, ABSENT])],
    "one for each model": [np.array([1, 0, 0, 4, 3, 3, 3]), np.array([2, 2, 1, 6, 6, 6, 5])],
}


def rows_of_people(rng, share_elsewhere):
    """A cell for each row. Some rows have no known group, stratum or prediction."""
    person = rng.integers(IDS, size=ROWS)
    home = rng.integers(GROUPS + 1, size=IDS)[person]
    group = np.where(rng.random(ROWS) < share_elsewhere, rng.integers(GROUPS + 1, size=ROWS), home)
    weight = rng.choice([1.0, 1.0, 1.0, 3.0], ROWS)
    codes = {"id": person, "group": group, "scope": np.append(SCOPES.of_group, 0)[group]}
    codes |= {"stratum": rng.integers(STRATA + 1, size=ROWS), "prediction": rng.integers(3, size=ROWS)}
    sizes = {"id": IDS, "group": GROUPS, "scope": 2, "stratum": STRATA, "prediction": 2}
    sums = Sums.of({"people": np.ones(ROWS), "weight": weight, "squared_weight": weight**2})
    return IdTable(codes, sizes, sums, np.ones(IDS))


def slope_of_each_row(table, group, slopes, partners):
    """`slopes` is by side, group, stratum and prediction."""
    of_row, scope = table.codes["group"], table.codes["scope"]
    is_other = (of_row != group) & (of_row < GROUPS) & (scope == SCOPES.of_group[group])
    references = [is_other] if partners is None else [is_other & (of_row == each[group]) for each in partners]
    with_unknowns = np.pad(slopes[:, group], [(0, 0), (0, 1), (0, 1)])
    by_side = with_unknowns[:, table.codes["stratum"], table.codes["prediction"]]
    return (by_side * [of_row == group, *references]).sum(axis=0)


def corrections(table):
    place = table.codes["scope"] * (STRATA + 1) + table.codes["stratum"]
    ids = np.array([len(set(table.codes["id"][place == each])) for each in place])
    rows = np.bincount(place)[place]
    return ids / (ids - 1), rows / (rows - 1)


@pytest.mark.parametrize("at_once", [1, 10**6])
@pytest.mark.parametrize("reference", PARTNERS)
@pytest.mark.parametrize("share_elsewhere", [0, 0.2, 1])
def test_design_effects_match_a_pass_for_each_group(share_elsewhere, reference, at_once, monkeypatch):
    monkeypatch.setattr(id_moves, "MOST_MOVES_AT_ONCE", at_once)
    rng, partners = np.random.default_rng(0), PARTNERS[reference]
    table = rows_of_people(rng, share_elsewhere)
    slopes = rng.normal(size=(1 + len(partners or [None]), GROUPS, STRATA, 2))
    for_ids, for_rows = corrections(table)
    expected, if_independent = [], []
    for group in range(GROUPS):
        moves = slope_of_each_row(table, group, slopes, partners) * table.sums.weight
        by_id, unsigned = (np.bincount(table.codes["id"], each * for_ids**0.5) for each in (moves, abs(moves)))
        telling_ids = (by_id**2).sum() ** 2 / (by_id**4).sum()
        variances = Variances((by_id**2).sum(), (moves**2 * for_rows).sum(), (unsigned**2).sum())
        expected.append(variances.design_effect(telling_ids, telling_ids, LEVEL))
        if_independent += np.bincount(table.codes["stratum"], moves**2)[:STRATA].tolist()

    rows = SlopeRows(*np.divmod(np.arange(GROUPS * STRATA), STRATA), ("prediction",), (2,), partners)
    of_group, *of_references = slopes.reshape(len(slopes), -1, 2)
    effects = DesignEffects(table.condensed(within="scope", axes=("group", "stratum", "prediction")), SCOPES, rows)
    by_cell = CellSlopes(rows, of_group, of_references, np.array(if_independent))
    assert effects.of(by_cell, LEVEL) == pytest.approx(expected, rel=1e-9)


def triples_that_agree(seed):
    rng = np.random.default_rng(seed)
    person, group = np.divmod(np.arange(180), 3)
    columns = {"person": person, "group": np.array(list("abc"))[group], "band": person % 3}
    decisions = rng.integers(2, size=60)[person]
    return pd.DataFrame(columns | {"prediction": decisions, "w": rng.uniform(1, 3, 60)[person]})


@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize("seed", range(3))
def test_ids_whose_rows_cancel_out_are_not_certainty(seed, weight):
    frame = triples_that_agree(seed)
    report = biascheck.audit(frame, "group", id="person", strata="band", weight=weight)
    low, high = report.facets[0].group("a").metrics["mh_odds_ratio"].interval
    assert low < 0.9 < 1.1 < high
