"""Every public call gives a Polars frame or series the result of its pandas twin."""

import pandas as pd
import polars as pl
import pytest

from splitsize_core import analyze, audit_split, estimate_impact_size, size_holdout
from splitsize_core.api.data import from_polars

QUICK = {"model": "linear", "grid": [0.5, 1], "repeats": 1, "cache": False, "jobs": 1}


@pytest.fixture
def twins(make_orders):
    frame = make_orders(rows=150).astype({"city": "category", "day": "datetime64[ms]"})
    frame.loc[::9, "items"] = None
    casts = {"items": pl.Int64, "day": pl.Date}
    return frame, pl.from_pandas(frame).cast(casts)


@pytest.mark.slow
def test_a_study_takes_a_frame_a_lazy_frame_or_x_and_y(twins):
    frame, polars = twins
    expected = analyze(frame, "paid", **QUICK)
    for given in ((polars, "paid"), (polars.lazy(), "paid"), (polars.drop("paid"), polars["paid"])):
        study = analyze(*given, **QUICK)
        pd.testing.assert_frame_equal(study.predictions(), expected.predictions())
        assert study.features_and_target()[1].name == "paid"
        assert list(study.parts().test.index) == list(expected.parts().test.index)


def test_a_hold_out_takes_series_and_pairs_columns_by_name(twins):
    frame, _ = twins
    scores = pd.get_dummies(frame["city"], dtype=float).iloc[:, ::-1] * 0.6 + 0.1
    expected = size_holdout(frame["city"].shift(1).bfill(), scores, groups=frame.index // 3, jobs=1)
    actual, groups = pl.from_pandas(frame["city"].shift(1).bfill()), pl.Series(frame.index // 3)
    assert size_holdout(actual, pl.from_pandas(scores), groups=groups, jobs=1).score == expected.score


def test_an_audit_takes_frames(twins):
    found = [audit_split(rows[:110], rows[90:], "paid", model="linear", cache=False, jobs=1) for rows in twins]
    assert (found[1].sound, found[1].score, found[1].verdict) == (False, found[0].score, found[0].verdict)


def test_the_impact_of_size_takes_x_and_y(twins):
    choices = {"grid": [0.5, 1.0], "reps": range(2), "verbose": False, "cache": False, "jobs": 1}
    found = [estimate_impact_size("train", rows[["city", "amount"]], rows["paid"], **choices)[0] for rows in twins]
    pd.testing.assert_frame_equal(*found)


def test_long_ids_beside_a_null_keep_every_digit():
    assert from_polars(pl.Series([2**60 + 1, None])).iloc[0] == 2**60 + 1
