"""Weeks of a year, numbered as in ISO 8601: the first one holds 4 January, and each begins on a Monday."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from splitsize_core.arrays import Values

WEEK = np.timedelta64(7, "D")
_WORD = r"(?:w|wk|week|kw|cw)\.? ?"
WEEKS = rf"(?:19|20)\d\d[-/._ ]?{_WORD}\d\d?(?:-[1-7])?|{_WORD}\d\d?,?[-/._ ](?:19|20)\d\d"


def mondays(years: Values, weeks: Values) -> NDArray[np.datetime64]:
    """The day on which each week begins. NaT where the year has no such week.

    Week 53 of 2021 may mean the first days of that year or its last, so it gets no date.

    >>> mondays(np.array([2020, 2020, 2021]), np.array([1, 53, 53])).astype(str).tolist()
    ['2019-12-30', '2020-12-28', 'NaT']
    """
    begins = _first_monday(years) + (weeks - 1).astype("timedelta64[W]")
    return np.asarray(np.where(begins < _first_monday(years + 1), begins, np.datetime64("NaT", "D")))


def read_weeks(dashed: pa.Array) -> NDArray[np.datetime64]:
    """The dates of weeks that are written as 2020-w-02, w-02-2020 or, with the day of the week, 2020-w-02-3."""
    ordered = pc.replace_substring_regex(dashed, r"^\D+(\d+)-(\d{4})$", r"\2-\1")
    parts = pc.extract_regex(ordered, r"^(?P<year>\d{4})\D+(?P<week>\d+)-?(?P<day>\d?)$")
    year, week, day = (np.array(pc.utf8_lpad(part, 1, "1").cast(pa.int64())) for part in parts.flatten())
    return np.asarray(mondays(year, week) + (day - 1).astype("timedelta64[D]"))


def _first_monday(years: Values) -> NDArray[np.datetime64]:
    fourth = (np.datetime64("1970") + (years - 1970).astype("timedelta64[Y]")).astype("datetime64[D]") + WEEK // 2
    return np.asarray(fourth - (fourth - np.datetime64("1970-01-05")) % WEEK)
