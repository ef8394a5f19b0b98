"""Keys of several columns, the series that a study finds, and the forecasts that need no model."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_absolute_error

from splitsize_core import SplitsizeError, audit_split
from splitsize_core.cli import main

QUARTERS, REGIONS, PURPOSES = 40, 12, ("business", "holiday", "visit")


def trips(season=30.0, wander=0.0):
    rng = np.random.default_rng(0)
    index = pd.MultiIndex.from_product(
        [pd.date_range("2010-01-01", periods=QUARTERS, freq="QS"), np.arange(REGIONS) + 1, PURPOSES],
        names=["quarter", "region_id", "purpose"],
    )
    shape = QUARTERS, REGIONS * len(PURPOSES)
    level = np.repeat(rng.normal(300, 80, REGIONS), len(PURPOSES)) + rng.normal(0, 40, shape[1])
    seasons = np.tile(rng.normal(0, season, (4, shape[1])), (QUARTERS // 4, 1))
    outcome = level + seasons + rng.normal(0, wander, shape).cumsum(axis=0) + rng.normal(0, 5, shape)
    return index.to_frame(index=False).assign(price=rng.normal(size=len(index)), outcome=outcome.ravel())


def notice(study, code="possible_series"):
    return next((each for each in study.notices if each.code == code), None)


FORECASTS = {
    "last season": ({}, lambda past, steps: np.tile(past[-4:], (2, 1))[:steps]),
    "series mean": ({"season": 0}, lambda past, steps: np.tile(past.mean(axis=0), (steps, 1))),
    "last value": ({"season": 0, "wander": 20}, lambda past, steps: np.tile(past[-1], (steps, 1))),
}


@pytest.mark.parametrize("name", FORECASTS)
@pytest.mark.many_cases
def test_the_baseline_is_the_best_forecast_from_earlier_rows(name, quick):
    kind, forecast = FORECASTS[name]
    frame = trips(**kind)
    study = quick(
        frame.sample(frac=1, random_state=0), time="quarter", series="Region_ID + purpose", horizon=6, metric="mae"
    )
    document, table = study.to_dict(), frame.pivot(index="quarter", columns=["region_id", "purpose"], values="outcome")
    starts = [table.index.get_loc(period["from"]) for period in document["periods"]]
    actual = np.vstack([table.to_numpy()[start : start + 6] for start in starts])
    expected = np.vstack([forecast(table.to_numpy()[:start], 6) for start in starts])
    assert (document["baseline"]["name"], document["data"]["series"]) == (name, "region_id+purpose")
    assert document["baseline"]["mean"] == pytest.approx(mean_absolute_error(actual, expected))
    assert not notice(study)


@pytest.mark.parametrize(("freq", "lag"), [("h", 24), ("D", 7), ("B", 5), ("W", 52), ("ME", 12)])
@pytest.mark.many_cases
def test_a_season_follows_the_calendar(freq, lag, quick):
    rng, rows = np.random.default_rng(0), 312
    frame = pd.DataFrame({"date": pd.date_range("2000-01-03", periods=rows, freq=freq), "x": rng.normal(size=rows)})
    frame = frame.assign(outcome=np.arange(rows) / 100 + np.resize(rng.normal(0, 10, lag), rows))
    baseline = quick(frame, time="date", horizon=lag, metric="mae").to_dict()["baseline"]
    assert (baseline["name"], baseline["mean"]) == ("last season", pytest.approx(lag / 100))


@pytest.mark.parametrize("asked", [{"time": "quarter"}, {"time": "quarter", "series": "region_id"}])
@pytest.mark.many_cases
def test_a_key_is_found_or_completed_and_that_can_be_undone(asked, quick):
    study = quick(trips(), **asked)
    assert notice(study).applied == {"series": "region_id+purpose"}
    assert study.to_dict()["data"]["features"]["region_id"] == "category"
    undone = quick(trips(), **asked | notice(study).undo)
    assert undone.to_dict()["data"]["series"] == asked.get("series")
    assert undone.to_dict()["baseline"]["mean"] < study.to_dict()["baseline"]["mean"] - 0.1


def test_with_only_the_target_the_study_finds_the_whole_key(quick):
    data = quick(trips(), by="auto").to_dict()["data"]
    assert (data["time"], data["series"], data["features"]["region_id"]) == ("quarter", "region_id+purpose", "category")


def test_a_key_that_nothing_completes_is_questioned(quick):
    found = notice(quick(trips().drop(columns="purpose"), time="quarter", series="region_id"))
    assert (found.severity, found.applied) == ("warning", None)
    assert "67% of the rows" in found.message


def test_categories_that_merely_repeat_are_no_series(quick):
    frame = trips().assign(purpose=np.random.default_rng(1).choice(PURPOSES, QUARTERS * REGIONS * 3))
    assert quick(frame.drop(columns="region_id"), time="quarter").to_dict()["data"]["series"] is None


@pytest.mark.slow
def test_a_group_of_two_columns_equals_one_column_that_joins_them(quick):
    frame = trips()
    frame.loc[:4, "purpose"] = None
    whole = frame.assign(key=frame["region_id"].astype(str) + frame["purpose"]).drop(columns=["region_id", "purpose"])
    joined, single = quick(frame, group="region_id+purpose").to_dict(), quick(whole, group="key").to_dict()
    assert joined["data"]["dropped"] == {"missing group": 5}
    assert joined["training_curve"] == single["training_curve"]
    with pytest.raises(SplitsizeError, match="both the target and the group"):
        quick(frame, group="region_id+outcome")


@pytest.mark.slow
def test_an_audit_keeps_whole_keys_apart():
    frame = trips()
    held_out = (frame["region_id"] + frame["purpose"].factorize()[0]) % 3 == 0

    def shares(group):
        audit = audit_split(
            frame[~held_out], frame[held_out], target="outcome", group=group, model="linear", cache=False
        )
        return notice(audit, "shared_groups") is not None

    assert (shares("region_id"), shares("region_id+purpose")) == (True, False)


def test_predictions_are_resampled_by_whole_keys(tmp_path, capsys):
    frame = trips()[["region_id", "purpose", "outcome"]]
    frame = frame.assign(guess=frame["outcome"].round(-2), key=frame["region_id"].astype(str) + frame["purpose"])
    frame.to_csv(path := tmp_path / "predictions.csv", index=False)
    found = []
    for group in ("region_id+purpose", "key"):
        main(["holdout", str(path), "--target", "outcome", "--prediction", "guess", "--group", group, "--json"])
        found.append(json.loads(capsys.readouterr().out)["holdout_curve"])
    assert found[0] == found[1]


def test_a_model_that_loses_to_the_baseline_gets_no_window_and_no_enough(quick):
    """The series drift apart, so recent rows train a better model, which the last value still beats."""
    study = quick(trips(season=0, wander=20), time="quarter", horizon=1, grid=(0.1, 0.5, 1))
    document = study.to_dict()
    recent, *_, everything = (line["mean"] for line in document["training_curve"])
    assert everything + 0.05 < recent < document["baseline"]["mean"]
    assert (document["window"], document["enough"]) == (None, None)
    assert "Use that baseline instead, or give the model features from the past" in study.verdict


def prices(rows=800):
    rng = np.random.default_rng(0)
    close = 100 + rng.normal(0.2, 1, rows + 1).cumsum()
    return pd.DataFrame({"date": pd.date_range("2020-01-01", periods=rows), "before": close[:-1], "outcome": close[1:]})


def test_calm_periods_do_not_stretch_the_band_of_a_nearly_perfect_model(quick):
    document = quick(prices(), time="date").to_dict()
    assert document["training_curve"][-1]["low"] > 0.8
    assert document["baseline"]["model_lead"]["low"] > 0


def test_a_range_that_decides_nothing_is_said_in_words(quick):
    study = quick(prices(), time="date", horizon=5)
    assert study.outlook.low < -1 < 0 < study.outlook.high
    assert "differ too much to promise any R² in the next period" in study.verdict
