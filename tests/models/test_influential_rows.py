"""The few rows that decide a score are named, in a study, in a file of predictions and in an audit."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_absolute_error, r2_score

from splitsize_core import analyze, audit_split, size_holdout

ROWS = 600


def named(result):
    return [notice for notice in result.notices if notice.code == "influential_rows"]


def hold_out(y, predictions, **choices):
    return named(size_holdout(y, predictions, sizes=[1], resamples=100, jobs=1, **choices))


@pytest.fixture
def amounts():
    rng = np.random.default_rng(0)
    predictions = rng.normal(50, 10, ROWS)
    return predictions + rng.normal(0, 5, ROWS), predictions


def test_a_study_names_the_row_and_its_far_cell_and_the_remedy_mends_it():
    rng = np.random.default_rng(0)
    km = rng.lognormal(10.5, 0.8, ROWS).round()
    frame = pd.DataFrame({"km": km, "price": 30 - km / 2e4 + rng.normal(0, 1, ROWS)})
    frame.loc[400, "km"], frame.loc[:9, "price"] = 3_000_000, np.nan
    choices = {"model": "linear", "grid": [0.5, 1], "repeats": 1, "cache": False, "jobs": 1}
    [notice] = named(analyze(frame, "price", **choices))
    assert re.search(r"of the 590 held-out rows .* R²: row 401 \(", notice.message)
    assert (notice.columns, notice.remedies[0].changes) == (("km",), {"missing_codes": ["km=3000000"]})
    assert not named(analyze(frame, "price", **choices, **notice.remedies[0].changes))


@pytest.mark.parametrize(("metric", "score"), [("r2", r2_score), ("mae", mean_absolute_error)])
@pytest.mark.parametrize("wild", [[7], [7, 300, 555], list(range(5, 600, 50))], ids=len)
def test_every_wild_row_is_named_with_the_score_of_the_others(wild, metric, score, amounts):
    y, predictions = amounts
    predictions[wild] += 400
    [notice] = hold_out(y, predictions, metric=metric)
    assert all(f"row {row + 1}" in notice.message for row in wild)
    assert notice.message.count("row ") == len(wild)
    assert f"is {score(np.delete(y, wild), np.delete(predictions, wild)):.3g}." in notice.message


def test_a_slip_in_the_actual_values_is_named(amounts):
    y, predictions = amounts
    y[20] *= 1_000
    assert "row 21 (" in hold_out(y, predictions)[0].message


def test_a_certain_and_wrong_probability_is_named_under_log_loss_only():
    rng = np.random.default_rng(0)
    chance = rng.uniform(0.1, 0.9, ROWS)
    y = (rng.random(ROWS) < chance).astype(int)
    y[3], chance[3] = 1, 0.0
    assert 'row 4 ("1", given a probability of 0)' in hold_out(y, chance, metric="log_loss")[0].message
    assert not hold_out(y, chance, metric="roc_auc")


def test_only_the_model_that_has_the_errors_is_named(amounts):
    y, predictions = amounts
    [notice] = hold_out(y, predictions, compare=np.where(np.arange(ROWS) == 9, 900, predictions))
    assert 'for "compare": row 10' in notice.message


@pytest.mark.parametrize("rows", [60, 600])
def test_ordinary_errors_name_nobody(rows):
    rng = np.random.default_rng(0)
    for errors in (rng.normal(size=rows), rng.laplace(size=rows), rng.uniform(-1, 1, rows)):
        predictions = rng.normal(50, 2, rows)
        assert not hold_out(predictions + errors, predictions)


def test_an_audit_counts_the_rows_in_the_file_that_holds_them(amounts):
    frame = pd.DataFrame({"x": amounts[1], "y": amounts[0]})
    frame.loc[[3, 510], "y"] = np.nan
    frame.loc[520, "x"] = 5_000
    choices = {"target": "y", "model": "linear", "cache": False, "jobs": 1}
    test = frame[500:].to_csv(index=False).replace("\n", "\n,\n", 2).encode()
    [in_two_files] = named(audit_split(frame[:400], test, validation=frame[400:500], **choices))
    parts = np.where(frame.index < 500, "train", "test")
    [in_one_file] = named(audit_split(frame.assign(part=parts), part_column="part", **choices))
    assert "row 23 (" in in_two_files.message
    assert "row 521 (" in in_one_file.message
