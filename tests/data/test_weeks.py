"""Weeks and months that are written with their year, as text or as one number."""

import numpy as np
import pandas as pd
import pytest

MONDAYS = pd.date_range("2019-11-04", periods=120, freq="W-MON")
MONTHS = pd.date_range("2010-01-01", periods=120, freq="MS")


def table(**columns):
    rng = np.random.default_rng(0)
    columns = {name: np.asarray(values) for name, values in columns.items()}
    return pd.DataFrame({**columns, "x": rng.normal(size=120), "y": rng.normal(size=120)}).to_csv(index=False)


@pytest.mark.parametrize("form", ["%G-W%V", "%GW%V", "%G%V", "%G-%V", "KW %V/%G", "Week %V, %G", "%G-wk%V"])
@pytest.mark.many_cases
def test_a_week_is_read_as_its_monday_whatever_the_column_is_called(load, form):
    content = table(t=MONDAYS.strftime(form))
    np.testing.assert_array_equal(load(content).features["t"], MONDAYS)
    np.testing.assert_array_equal(load(content, time="t").times, MONDAYS)


def test_a_week_may_name_its_day(load):
    days = pd.date_range("2020-12-01", periods=120)
    np.testing.assert_array_equal(load(table(t=days.strftime("%G-W%V-%u")), time="t").times, days)


def test_the_name_tells_early_weeks_from_months(load):
    weeks, months = MONDAYS[9:19].repeat(12), MONTHS[:10].repeat(12)
    features = load(table(yearweek=weeks.strftime("%G%V"), yearmonth=months.strftime("%Y%m"))).features
    np.testing.assert_array_equal(features["yearweek"], weeks)
    np.testing.assert_array_equal(features["yearmonth"], months)


@pytest.mark.parametrize(
    "values",
    [
        np.random.default_rng(0).integers(191_000, 209_000, 120),
        np.random.default_rng(0).integers(191, 209, 120) * 1_000,
        np.arange(120) % 40 + 200_001,
        np.arange(120) % 13 + np.arange(120) // 13 * 100 + 201_001,
        [f"{year}-{year % 100 + 1}" for year in range(2012, 2024)] * 10,
    ],
)
def test_amounts_serial_numbers_and_seasons_are_no_weeks(load, values):
    assert load(table(t=values), include=["t"]).summary.features["t"] != "date"


def test_a_week_53_that_its_year_lacks_is_named_and_never_put_a_year_later(load, notice):
    days = pd.date_range("2020-11-01", periods=120)
    dataset = load(table(year=days.year, week=days.isocalendar().week), time="year+week")
    assert dataset.summary.dropped == {"missing time": 3}
    assert '"2021 53"' in notice(dataset, "values_unreadable").message
    kept = days[dataset.source_rows]
    np.testing.assert_array_equal(dataset.times, kept - pd.to_timedelta(kept.day_of_week, "D"))
