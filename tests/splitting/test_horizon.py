"""One horizon and one training window, for the periods, the test, the folds and the code."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

from splitsize_core import SplitsizeError, load_study
from splitsize_core.present.charts.drawing import title_of
from splitsize_core.present.sentences.answers import three_answers
from splitsize_core.tables.timeline import default_horizon, edges_of, longest_horizon, periods_of, unit_of

WEEKS, STORES = 100, 6


def weekly(drift):
    """The effect of the price moves by `drift` over the file."""
    rng = np.random.default_rng(0)
    week, price = np.arange(WEEKS * STORES) // STORES, rng.normal(size=WEEKS * STORES)
    outcome = (1 + drift * week / WEEKS) * price + rng.normal(0, 0.4, len(week))
    frame = pd.DataFrame({"week": pd.Timestamp("2022-01-03") + pd.to_timedelta(7 * week, "D"), "price": price})
    return frame.assign(outcome=outcome).sample(frac=1, random_state=0).reset_index(drop=True)


@pytest.mark.parametrize(("horizon", "weeks", "periods"), [(None, 8, 5), (12, 12, 5), (30, 30, 2), (2, 2, 13)])
@pytest.mark.many_cases
def test_periods_test_and_folds_are_one_horizon_long(horizon, weeks, periods, quick):
    frame = weekly(0)
    study = quick(frame, time="week", horizon=horizon, grid=(0.5, 1))
    document, week = study.to_dict(), frame["week"].rank(method="dense").to_numpy()
    assert document["settings"]["horizon"] == weeks and f"The horizon is {weeks} weeks" in study.verdict
    assert [frame["week"].between(each["from"], each["to"]).sum() for each in document["periods"]] == [
        weeks * STORES
    ] * periods
    assert set(week[study.cv.test]) == set(range(WEEKS - weeks + 1, WEEKS + 1))
    assert study.strategy.test == study.recommendation.test == study.recommendation.validation == weeks * STORES
    assert study.strategy.folds == study.cv.get_n_splits()
    for train, held_out in study.cv.split():
        assert len(held_out) == weeks * STORES
        assert set(train) == set(np.flatnonzero(week < week[held_out].min()))
    assert study.window is None and document["window"] is None
    assert "fewer_folds" not in [notice.code for notice in study.notices]


@pytest.mark.parametrize("gap", [0, 3])
def test_the_scored_periods_are_the_folds_handed_over_and_then_the_test(gap, quick):
    frame = weekly(0)
    study = quick(frame, time="week", gap=gap, grid=(0.5, 1))
    (X, y), periods = study.features_and_target(), study.to_dict()["periods"]
    for period, (train, held_out) in zip(periods, [*study.cv.split(), (study.cv.rows, study.cv.test)], strict=True):
        rows = np.flatnonzero(frame["week"].between(period["from"], period["to"]))
        # No fold may use the gap before the test.
        assert set(held_out) == set(rows) & {*study.cv.rows, *study.cv.test}
        model = study.estimator.fit(X.iloc[train], y.iloc[train])
        assert r2_score(y.iloc[rows], model.predict(X.iloc[rows])) == pytest.approx(period["score"], abs=1e-4)
    assert len(study.figure("split").data[1].x) == study.strategy.folds == len(periods) - 1 == 4
    assert study.figure("outlook").layout.xaxis.ticktext[-1].startswith("Test")
    assert "four rolling periods" in study.verdict and "untouched" not in study.verdict


def test_a_split_that_the_user_asks_for_wins(quick):
    study = quick(weekly(0), time="week", grid=(0.5, 1))
    assert study.revise(split="70/30").strategy.test == 180
    assert study.revise(max_holdout=0.05).strategy.test == 30
    assert [len(part) for part in study.revise(parts=2).parts()] == [552, 0, 48]


def test_where_older_rows_hurt_everything_follows_the_window(quick, tmp_path):
    frame = weekly(4)
    study = quick(frame, time="week", grid=(0.1, 0.25, 0.5, 1))
    window, week = study.window, frame["week"].rank(method="dense").to_numpy()
    assert window.rows <= 150 and 0 < window.low < window.gain
    curve = study.training_curve.set_index("rows")["mean"]
    assert window.gain == pytest.approx(curve[window.rows] - curve.iloc[-1])
    assert study.strategy.train == len(study.cv.rows) == len(study.cv.refit_rows) == window.rows
    assert week[study.cv.refit_rows].max() == WEEKS
    for train, held_out in [*study.cv.split(), (study.cv.rows, study.cv.test)]:
        assert len(train) == window.rows and week[train].max() == week[held_out].min() - 1
    assert title_of(study.figure()).startswith(f"Older rows hurt: train on the latest {window.rows} rows")
    assert three_answers(study._findings)[2].sentence.startswith("Older rows hurt:")
    for grid in ("{}", "{'penalty': [0.1, 1]}"):
        exec(study.code.replace("grid = {}", f"grid = {grid}"), found := {"study": study})
        assert found["score"] == pytest.approx(study.strategy.expected_score, abs=study.strategy.margin)
    # A single split trains on all its rows, and is promised the worse score and the wider margin that this gives.
    single = study.revise(parts=2).strategy
    assert single.train == 552 and single.expected_score == pytest.approx(curve.iloc[-1])
    assert single.margin > study.strategy.margin
    study.save(tmp_path / "study.json")
    assert load_study(tmp_path / "study.json").window == window


@pytest.mark.parametrize("seed", range(20))
def test_periods_never_overlap_and_the_last_ends_with_the_rows(seed):
    rng = np.random.default_rng(seed)
    edges = edges_of(rng.geometric(rng.uniform(0.002, 0.1), rng.integers(100, 3_000)))
    for horizon in (1, default_horizon(edges, "day"), longest_horizon(edges)):
        periods = periods_of(edges, horizon)
        assert 2 <= len(periods) <= 20 and periods[-1][1] == edges[-1] and periods[0][0] >= 0.4 * edges[-1]
        assert all(early[1] <= late[0] for early, late in pairwise(periods))
        assert set(np.diff(np.searchsorted(edges, periods)).ravel()) == {horizon}


@pytest.mark.parametrize(
    ("step", "unit", "horizon"),
    [("h", "hour", 72), ("D", "day", 77), ("W", "week", 80), ("MS", "month", 80), ("B", "timestamp", 80)],
)
def test_the_unit_is_the_files_own_and_the_default_is_whole_days_or_weeks(step, unit, horizon):
    times = pd.date_range("2000-01-03", periods=1_000, freq=step).to_numpy()
    assert (unit_of(times, "when"), default_horizon(edges_of(times), unit)) == (unit, horizon)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"horizon": 4}, "Choose the time column too"),
        ({"time": "week", "horizon": 0}, "horizon must be a whole number"),
        ({"time": "week", "horizon": 31}, "31 weeks is too long.*at most 30"),
    ],
)
def test_a_bad_horizon_names_its_cause(options, message, quick):
    with pytest.raises(SplitsizeError, match=message):
        quick(weekly(0), **options)
