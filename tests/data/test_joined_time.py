"""A time that is spread over columns."""

import numpy as np
import pandas as pd
import pytest

from splitsize_core import SplitsizeError
from splitsize_core.api.data import prepare, read_table
from splitsize_core.settings import Settings

HOURS = pd.date_range("2019-12-20", periods=400, freq="7h")
MONTHS = pd.date_range("1990-01-01", periods=400, freq="MS")
MONDAYS = pd.date_range("2014-12-01", periods=400, freq="W-MON")
DAY = HOURS.strftime("%Y-%m-%d")


def prepared(columns, **options):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({name: np.asarray(values) for name, values in columns.items()})
    settings = Settings(target="y", **options)
    content = frame.assign(x=rng.normal(size=400), y=rng.normal(size=400)).to_csv(index=False).encode()
    return prepare(read_table(content, settings, name="rows.csv"), settings)


def remedies(dataset):
    return [each.changes for notice in dataset.notices if notice.code == "possible_time" for each in notice.remedies]


@pytest.mark.parametrize(
    ("columns", "true"),
    [
        ({"hour": HOURS.hour, "day": HOURS.day, "month": HOURS.month, "year": HOURS.year}, HOURS),
        ({"Date": HOURS.strftime("%d/%m/%Y"), "Time": HOURS.strftime("%H.%M.%S")}, HOURS),
        ({"order_date": DAY, "order_time": HOURS.strftime("%H:%M")}, HOURS),
        ({"date": DAY, "time": HOURS.strftime("%I:%M %p")}, HOURS),
        ({"dteday": DAY, "hr": HOURS.hour}, HOURS),
        ({"YrSold": MONTHS.year, "MoSold": MONTHS.strftime("%m")}, MONTHS),
        ({"arrival_year": MONTHS.year, "arrival_month": MONTHS.month_name(), "day_of_week": HOURS.day}, MONTHS),
        ({"year": MONDAYS.isocalendar().year, "week": MONDAYS.isocalendar().week}, MONDAYS),
    ],
)
@pytest.mark.many_cases
def test_the_first_remedy_joins_the_parts(columns, true):
    dataset = prepared(columns, **remedies(prepared(columns))[0])
    assert (dataset.times == true.to_numpy()).all()
    assert len(dataset.summary.features) == len(columns)


@pytest.mark.parametrize(
    "columns",
    [
        {"birth_year": MONTHS.year, "birth_month": MONTHS.month},
        {"year_built": MONTHS.year, "month": MONTHS.month},
        {"month": HOURS.month, "day": HOURS.day},
        # Nine rows in ten are on the last day, so no period could be held out.
        {"date": np.r_[DAY[:40], [DAY[-1]] * 360]},
    ],
)
def test_no_time_is_offered_that_is_none_or_would_be_refused(columns):
    assert not remedies(prepared(columns))


def test_a_count_of_months_is_not_joined_to_a_year():
    assert [each["time"] for each in remedies(prepared({"year": MONTHS.year[::-1], "month": np.arange(400) % 60}))] == [
        "year"
    ]


def test_a_duration_beside_a_date_is_not_joined():
    assert [each["time"] for each in remedies(prepared({"date": DAY, "wait_time": HOURS.strftime("%H:%M")}))] == [
        "date"
    ]


def test_parts_that_give_no_date_are_dropped_and_named():
    day = np.r_[30, 30, np.ones(398, dtype=int)]
    dataset = prepared({"year": MONTHS.year, "month": MONTHS.month, "day": day}, time="Year + month + day")
    assert (dataset.summary.time, dataset.summary.dropped) == ("year+month+day", {"missing time": 1})
    assert any('"1990 2 30"' in notice.message for notice in dataset.notices)


def test_parts_in_the_wrong_order_get_a_message():
    with pytest.raises(SplitsizeError, match="from the largest to the smallest"):
        prepared({"year": MONTHS.year, "month": MONTHS.month}, time="month+year")
