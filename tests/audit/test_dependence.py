"""Rows that belong together, although no column says so."""

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsRegressor

from splitsize_core import analyze
from splitsize_core.api.audit.split_audit import describe_audit
from splitsize_core.present.sentences.audit import next_step

NEAREST = {"model": KNeighborsRegressor(1)}


def windows(rng):
    """Means over windows that overlap, of signals that have nothing to do with each other."""
    return pd.DataFrame(rng.normal(size=(630, 5)), columns=[*"abcd", "outcome"]).rolling(30).mean()[30:]


def recipes(rng):
    """Each recipe is tested at eight ages in a row."""
    rows = pd.DataFrame(np.repeat(rng.normal(size=(75, 5)), 8, axis=0), columns=[*"abcd", "outcome"])
    age = rng.random(600)
    return rows.assign(age=age, outcome=rows["outcome"] + age + rng.normal(0, 0.2, 600))


def at_random(rows):
    held_out = np.random.default_rng(1).random(len(rows)) < 0.25
    return rows[~held_out], rows[held_out]


@pytest.mark.parametrize("make", [windows, recipes])
@pytest.mark.many_cases
def test_a_random_split_of_alike_neighbours_is_unsound_unless_the_user_wants_it_by_row(make, audit, notice):
    parts = at_random(make(np.random.default_rng(0)))
    found = audit(*parts, **NEAREST)
    assert not found.sound and found.fair_score.mean < 0.2 < 0.6 < found.score.mean
    assert "divides them in whole blocks" in describe_audit(found, next_step)
    [remedy] = notice(found, "dependent_rows").remedies
    assert audit(*parts, **NEAREST, **remedy.changes).sound


@pytest.mark.parametrize("make", [windows, recipes])
@pytest.mark.many_cases
def test_the_studys_own_split_of_them_is_sound(make, audit):
    rows = make(np.random.default_rng(0))
    study = analyze(rows, "outcome", model="linear", grid=(0.5, 1), repeats=1, cache=False, jobs=1)
    train, validation, test = study.parts()
    assert study.to_dict()["data"]["by"] == "blocks"
    assert audit(train, test, validation=validation if len(validation) else None, **NEAREST).sound


@pytest.mark.parametrize("order", ["outcome", "a", "colour"])
def test_a_random_split_of_sorted_independent_rows_is_sound(order, audit, made_up):
    assert audit(*at_random(made_up(600, "regression").sort_values(order))).sound
