"""Several series through time, the gap, and the last-value baseline."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

from splitsize_core import SplitsizeError

WEEKS, STORES = 60, 12


@pytest.fixture(scope="module")
def sales():
    """Each store's level wanders, so its last value says more than any feature."""
    rng = np.random.default_rng(0)
    level = rng.normal(300, 80, STORES) + rng.normal(0, 8, (WEEKS, STORES)).cumsum(axis=0)
    week, store = np.divmod(np.arange(WEEKS * STORES), STORES)
    frame = pd.DataFrame({"store": store + 1, "week": pd.Timestamp("2023-01-02") + pd.to_timedelta(7 * week, "D")})
    frame = frame.assign(promotion=rng.integers(2, size=len(frame)), outcome=level.ravel().round(1))
    return frame.sample(frac=1, random_state=0).reset_index(drop=True)


def notice(study, code):
    return next((each for each in study.notices if each.code == code), None)


def test_a_date_and_a_repeating_key_make_series(sales, quick):
    decided = notice(quick(sales), "possible_time")
    assert decided.applied == {"time": "week", "series": "store"}
    assert decided.remedies[0].changes["group"] == "store"
    assert notice(quick(sales, time="week"), "possible_series").applied == {"series": "store"}


@pytest.mark.parametrize("gap", [0, 3])
def test_the_baseline_holds_each_series_last_known_value(gap, sales, quick):
    study = quick(sales, time="week", series="store", gap=gap)
    document, table = study.to_dict(), sales.pivot(index="week", columns="store", values="outcome")
    actual, repeated = [], []
    for period in document["periods"]:
        rows = table.loc[period["from"] : period["to"]]
        last = table.iloc[table.index.get_loc(rows.index[0]) - 1 - gap]
        actual += rows.to_numpy().ravel().tolist()
        repeated += np.tile(last, len(rows)).tolist()
    assert document["baseline"]["name"] == "last value"
    assert document["baseline"]["mean"] == pytest.approx(r2_score(actual, repeated))
    assert document["data"]["features"]["store"] == "category"
    assert "repeating the last value here" in study.verdict
    assert notice(study, "no_better_than_guessing")
    assert not notice(study, "possible_series")


def test_without_memory_the_baseline_is_no_model(made_up, quick):
    study = quick(made_up(task="regression").assign(day=np.arange(600)), time="day")
    assert study.to_dict()["baseline"]["name"] == "no model"


@pytest.mark.parametrize(
    "options", [{"strategy": "cv_test"}, {"parts": 3}, {"parts": 2}, {"split": "10/10/80"}], ids=str
)
@pytest.mark.many_cases
def test_the_gap_stands_before_every_held_out_part(options, sales, quick):
    study = quick(sales, time="week", series="store", gap=2, **options)
    week = sales["week"].rank(method="dense").to_numpy()
    parts, split = [part for part in study.parts() if len(part)], study._findings.chosen
    assert [len(part) for part in study.parts()] == [split.train, split.validation, split.test]
    assert len(study.dropped()) == 2 * STORES * (len(parts) - 1)
    assert split.dates["train"][1] == str(parts[0]["week"].max().date())
    pairs = pairwise(part.index for part in parts)
    for early, late in [*pairs, *study.cv.split(), (study.cv.rows, study.cv.test)]:
        assert week[late].min() - week[early].max() == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"series": "store"}, "Choose the time column too"),
        ({"gap": 1}, "Choose the time column too"),
        ({"time": "week", "gap": 30}, "gap of at most 12"),
        ({"time": "week", "series": "week"}, "cannot also be the series"),
        ({"time": "week", "group": "store", "series": "store"}, "or a series column"),
    ],
)
def test_bad_choices_name_their_cause(options, message, sales, quick):
    with pytest.raises(SplitsizeError, match=message):
        quick(sales, **options)
