"""What the checks take a column for: a key or a measurement, a timestamp or a leak."""

import numpy as np
import pandas as pd
import pytest


def cars(name, sizes, effect, rows=1200):
    rng = np.random.default_rng(0)
    size = rng.choice(sizes, rows)
    price = effect * (size - size.mean()) / size.std() + rng.normal(size=rows)
    return pd.DataFrame({name: size, "km": rng.normal(size=rows), "price": price})


@pytest.mark.parametrize("effect", [0, 0.6, 3])
@pytest.mark.parametrize("sizes", [np.arange(900, 3000), np.arange(900, 3000, 100) - 2])
@pytest.mark.parametrize("name", ["engine", "session"])
def test_a_name_alone_never_makes_a_measurement_a_key(load, name, sizes, effect):
    assert load(cars(name, sizes, effect)).suspicions.keys == ()


def test_a_count_that_drives_the_target_is_no_key(load):
    assert load(cars("unit", np.arange(1, 41), 2)).suspicions.keys == ()


@pytest.mark.parametrize(("numbers", "by"), [(np.arange(1, 61), "subject"), (np.arange(1, 61) ** 2 + 5000, "row")])
def test_serial_numbers_of_engines_are_a_key_and_what_may_be_their_sizes_gets_a_note(load, notice, numbers, by):
    rng = np.random.default_rng(1)
    engine = rng.integers(0, 60, 900)
    wear = rng.normal(size=60)[engine] + rng.normal(size=900)
    rows = pd.DataFrame({"engine": numbers[engine], "x": rng.normal(size=900), "wear": wear})
    dataset = load(rows)
    assert (dataset.summary.by, notice(dataset, "possible_group").columns) == (by, ("engine",))


@pytest.mark.parametrize("target", ["in_use", "level"])
def test_a_timestamp_of_a_slow_target_is_a_time_and_no_leak(load, notice, target):
    rng = np.random.default_rng(2)
    date = pd.date_range("2022-03-01", periods=1500, freq="8min")
    y = {"in_use": (date.hour >= 9) & (date.hour < 17), "level": np.cumsum(rng.normal(0.1, 1, 1500))}[target]
    dataset = load(pd.DataFrame({"date": date, "x": rng.normal(size=1500), target: y}))
    assert notice(dataset, "possible_leak") is None
    assert notice(dataset, "possible_time").applied == {"time": "date"}


@pytest.mark.parametrize("target", ["churn", "days_away"])
def test_a_date_that_defines_the_target_is_a_leak(load, target):
    rng = np.random.default_rng(3)
    days = rng.integers(0, 700, 900)
    rows = pd.DataFrame({"last_seen": pd.Timestamp("2024-01-01") - pd.to_timedelta(days, "D"), "x": rng.random(900)})
    rows[target] = days > 500 if target == "churn" else days
    assert load(rows).suspicions.leaks.exact == (("last_seen",),)
