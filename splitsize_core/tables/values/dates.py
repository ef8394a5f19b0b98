"""Dates, times and ISO 8601 weeks in their usual spellings.

pandas does the parsing, with explicit formats. The patterns here decide what is a date at all, which its
`format="mixed"` cannot: that takes "1.2.10" and "March" for dates, and picks day or month first cell by cell.
"""

import datetime
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from splitsize_core.arrays import Values
from splitsize_core.tables.cells import matches
from splitsize_core.tables.names import named_like_birth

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


Moments = NDArray[np.datetime64]

MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
YEAR = r"(?:1[6-9]|2[0-2])\d\d"
NTH = r"\d\d?(?:st|nd|rd|th|\.)?"
QUARTER = r"(?:(?:q|qtr\.? ?|quarter )[1-4]|[1-4]q|(?:1st|2nd|3rd|4th) (?:quarter|qtr\.?))"
# A financial year counts as the calendar year of that number, which keeps its quarters in order.
NAMED_YEAR = rf"(?:fy ?)?{YEAR}|(?:fy ?|['’])\d\d"
# A bare year of two digits needs a mark before it or a digit before the Q, since Q112 is the code of a question.
QUARTERS = rf"(?:{NAMED_YEAR})[-/._ ]?{QUARTER}|{QUARTER},?[-/._ ]?(?:{NAMED_YEAR})|q[1-4][-/ ]\d\d|[1-4]q ?\d\d"
# With points and a short year, only padded parts count: 1.2.10 is a version.
# Databases write "never" and "always" as far dates, such as 9999-12-31 and 0001-01-01. Those are always padded.
YEAR_LAST = rf"\d\d?[-/.] ?\d\d?[-/.] ?{YEAR}|\d\d[-/.]\d\d[-/.]\d{{4}}|\d\d?[-/]\d\d?[-/]\d\d|\d\d\.\d\d\.\d\d"
DAY = (
    rf"{YEAR}[-/.]\d\d?[-/.]\d\d?|\d{{4}}[-/]\d\d[-/]\d\d|{YEAR_LAST}|{YEAR}[-/ ]{MONTH}(?:[-/ ]\d\d?)?"
    rf"|{NTH}[-/ ]?{MONTH},?[-/ ]?(?:{YEAR}|\d\d)|{MONTH}[-/ ]{NTH},?[-/ ](?:{YEAR}|\d\d)"
    rf"|{YEAR}[-/]\d\d?|\d\d?[-/]{YEAR}|{MONTH},?[-/ ]{YEAR}|{MONTH}-\d\d|{QUARTERS}|{WEEKS}"
)
CLOCK = r"(?P<hour>\d\d?)[:.](?P<minute>[0-5]\d)(?:[:.](?P<second>[0-5]\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
ZONE = r" ?(?:z|utc|gmt)?(?:(?P<ahead>[-+]\d\d):?(?P<ahead_minutes>\d\d)?)?"
MOMENT = rf"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?P<day>{DAY})(?:(?:t|,? +|:){CLOCK}{ZONE})?$"
LOOKS_DATED = re.compile(MOMENT)

FIRST_YEAR, END_YEAR = 1600, 2300
SPREADSHEET_DAY_OF_1970, SECONDS_A_DAY = 25_569, 86_400
# The years 2173 and 5138. Larger counts are of a smaller unit.
MOST_SPREADSHEET_DAYS, MOST_UNIX_SECONDS = 100_000, 1e11

ORDERS = {"day-first": ("%d-%m-%Y", "%d-%m-%y"), "month-first": ("%m-%d-%Y", "%m-%d-%y")}
UNMISTAKABLE = (
    *("%Y-%m-%d", "%d-%b-%Y", "%d-%b-%y", "%b-%d-%Y", "%b-%d-%y", "%Y-%b-%d"),
    *("%Y-%m", "%m-%Y", "%b-%Y", "%Y-%b", "%b-%y"),
)
# Due dates and expiries lie some years ahead. A column that would end later than this is from the last century.
MOST_YEARS_AHEAD = 20
LEAST_GAP_YEARS = 5
# The fewest dates of each kind that can show swapped days and months. By chance, three dates all fall on the 12th or
# earlier 6% of the time, and three all fall after the 12th 22% of the time.
LEAST_OF_EACH_HALF = 3
_WEEKS_NAME = re.compile(r"(?i)week|wk|ww|kw(?!h)|woche|semana|semaine")
_MONTHS_NAME = re.compile(r"(?i)month|mth|yymm|monat|period|date")
# About half of all numbers end in 00 to 53. So this many different ones all do by chance in 1 of 5,000 columns.
_LEAST_UNNAMED_PERIODS = 14


@dataclass(frozen=True, eq=False)
class Dates:
    values: Moments
    """In UTC where the text has a zone; NaT where it is no date."""
    either_way: str | None
    """An example such as 01/02/2024, where nothing in the text says whether the day comes first."""
    short_years: tuple[int, int] | None = None
    """The first and last year given to dates whose year has two digits."""
    half_swapped: str | None = None
    """The order of the dates that a spreadsheet left as text, where it read the others the other way round."""


def read_dates(text: pa.Array, order: str, *, forced: bool = False, name: str = "") -> Dates:
    """Parse trimmed text. Its own evidence of the order outranks `order`, unless that is forced.

    The column's `name` may say that 2020-07 is a week, or that no date can lie ahead, as with births.
    """
    values = np.full(len(text), np.datetime64("NaT", "us"))
    dated = matches(text, MOMENT)
    if not dated.any():
        return Dates(values, None)
    parts = pc.extract_regex(text.filter(dated), MOMENT)
    days = parts.field("day").dictionary_encode()
    dashed = _dashed(days.dictionary)
    either = {each: _parsed(dashed, formats) for each, formats in ORDERS.items()}
    shown = None if forced else _better_order(either)
    chosen = either[shown or order]
    midnights = np.where(np.isnat(chosen), _parsed(dashed, UNMISTAKABLE), chosen)
    weekly = matches(dashed, "w")
    if matches(dashed, r"^\d{4}-\d\d?$").all():
        years, periods = np.array(pc.split_pattern(dashed, "-").flatten().cast(pa.float64())).reshape(-1, 2).T
        # 2020-37 is a week, but 2019-20 and 2020-21 are seasons.
        weekly[:] = _are_weeks(periods, name) and np.mean(periods == (years + 1) % 100) < 0.5
    if weekly.any():
        midnights[weekly] = read_weeks(dashed.filter(weekly))
    half_swapped = _half_swapped(dashed, either)
    if forced and half_swapped == order:
        midnights = np.where(np.isnat(chosen), _parsed(dashed, ("%Y-%d-%m", *UNMISTAKABLE)), chosen)
    short_years = None
    if (short := ~matches(dashed, r"\d{4}") & ~np.isnat(midnights)).any():
        midnights[short], short_years = _in_their_century(midnights[short], named_like_birth(name))
    values[dated] = midnights[days.indices.to_numpy()] + _since_midnight(parts)
    differ = np.flatnonzero(~np.isnat(chosen) & (either["day-first"] != either["month-first"]))
    doubtful = len(differ) and not forced and not shown
    return Dates(values, days.dictionary[differ[0]].as_py() if doubtful else None, short_years, half_swapped)


def order_shown(text: pa.Array) -> str | None:
    """Return the order of day and month in which more of these dates are valid, or None for a tie."""
    days = pc.extract_regex(text, rf"^(?P<day>{YEAR_LAST})\b").drop_null().field("day").unique()
    if not len(days):
        return None
    return _better_order({name: _parsed(_dashed(days), formats) for name, formats in ORDERS.items()})


def are_periods(numbers: NDArray[np.float64], name: str) -> bool:
    """Whether numbers such as 202002 are a year and its week or month.

    The name may say so. Otherwise they must run through several years, and skip the numbers that no week has.
    """
    if not 1900e2 < np.fmin.reduce(numbers, initial=np.inf) <= np.fmax.reduce(numbers, initial=0) < 2100e2:
        return False
    years, periods = np.divmod(np.unique(numbers[~np.isnan(numbers)]), 100)
    # Some calendars call a year's first days week 0. Round amounts end in 00 far more often.
    if (periods % 1).any() or periods.max() > 53 or np.mean(periods == 0) > 0.05:
        return False
    if periods.max() > 12 and not _are_weeks(periods, name):
        return False
    is_named = _WEEKS_NAME.search(name) or _MONTHS_NAME.search(name)
    return bool(is_named or (len(years) >= _LEAST_UNNAMED_PERIODS and np.ptp(years) and 1 in np.diff(periods)))


def dates_from_numbers(numbers: NDArray[np.float64], name: str = "") -> Moments:
    """Years, 202437, 20240131, spreadsheet day counts or Unix times, told apart by their size."""
    known = numbers[np.isfinite(numbers)]
    typical = float(np.median(known)) if len(known) else 0.0
    if FIRST_YEAR <= typical / 100 < END_YEAR and _are_weeks(known % 100, name):
        in_range = (numbers >= FIRST_YEAR * 100) & (numbers < END_YEAR * 100)
        return mondays(*np.divmod(np.where(in_range, numbers, np.nan), 100)).astype("datetime64[us]")
    for form, scale in {"%Y": 1, "%Y%m": 100, "%Y%m%d": 10_000}.items():
        if FIRST_YEAR <= typical / scale < END_YEAR:
            return _parsed(pa.array(numbers).cast(pa.string()), (form,))
    if typical < MOST_SPREADSHEET_DAYS:
        seconds = (numbers - SPREADSHEET_DAY_OF_1970) * SECONDS_A_DAY
    elif typical < MOST_UNIX_SECONDS:
        seconds = numbers
    else:
        seconds = numbers / 1000
    microseconds = np.where(np.abs(seconds) < MOST_UNIX_SECONDS, np.round(seconds * 1000) * 1000, np.nan)
    return microseconds.astype("timedelta64[us]").astype("datetime64[us]")


def _are_weeks(periods: NDArray[np.float64], name: str) -> bool:
    """Whether the numbers that follow the years are weeks, and not months."""
    beyond_months = np.unique(periods[periods > 12])
    return bool(periods.max() <= 53 and (_WEEKS_NAME.search(name) or len(beyond_months) >= LEAST_OF_EACH_HALF))


def _better_order(either: dict[str, Moments]) -> str | None:
    lead = int(np.isnat(either["month-first"]).sum()) - int(np.isnat(either["day-first"]).sum())
    if lead == 0:
        return None
    return "day-first" if lead > 0 else "month-first"


def _half_swapped(dashed: pa.Array, either: dict[str, Moments]) -> str | None:
    """Given 03/01 and 13/01, a spreadsheet set to months first stores 1 March, and leaves the second as text."""
    stored = pd.DatetimeIndex(_parsed(dashed, ("%Y-%m-%d",))).dropna()
    day_first, month_first = (int((~np.isnat(either[order])).sum()) for order in ("day-first", "month-first"))
    if min(len(stored), day_first + month_first) < LEAST_OF_EACH_HALF or (day_first and month_first):
        return None
    if (stored.day > 12).any() or (stored.day == stored.month).all():
        return None
    return "day-first" if day_first else "month-first"


def _in_their_century(dates: Moments, past: bool) -> tuple[Moments, tuple[int, int]]:
    """Give two-digit years their century, and return the dates with their first and last year.

    The years form one span, which ends where their widest gap begins and less than MOST_YEARS_AHEAD years from now.
    """
    years = pd.DatetimeIndex(dates).year.to_numpy()
    this_year = datetime.date.today().year
    used = np.unique(years % 100)
    gaps = np.diff(used, append=used[0] + 100)
    if past or gaps.max() < LEAST_GAP_YEARS:
        last = this_year
    else:
        limit = this_year + MOST_YEARS_AHEAD - 1
        last = limit - (limit - int(used[gaps.argmax()])) % 100
    wanted = last - (last - years) % 100
    months = dates.astype("datetime64[M]")
    moved = months + (12 * (wanted - years)).astype("timedelta64[M]") + (dates - months)
    return moved, (int(wanted.min()), int(wanted.max()))


def _dashed(days: pa.Array) -> pa.Array:
    """Each day as its parts with dashes between, so that a few formats cover every spelling."""
    days = pc.utf8_lower(days)
    if matches(days, "q").any():
        days = pa.array([_first_month(day) if "q" in day else day for day in days.to_pylist()], days.type)
    for pattern, replacement in ((r"(\d)(st|nd|rd|th)", r"\1"), (r"([a-z]{3})[a-z]*", r"-\1-"), (r"[-/., ]+", "-")):
        days = pc.replace_substring_regex(days, pattern, replacement)
    return pc.utf8_trim(days, "-")


def _first_month(quarter: str) -> str:
    """A quarter as the month in which it begins.

    >>> _first_month("q2 2013"), _first_month("2013q4"), _first_month("3q13")
    ('apr 2013', 'oct 2013', 'jul 13')
    """
    digits = re.findall(r"\d+", re.sub(r"q([1-4])(?=\d{4}$)", r"q\1 ", quarter))
    number, year = sorted(digits, key=len)
    return f"{('jan', 'apr', 'jul', 'oct')[int(number) - 1]} {year}"


def _parsed(days: pa.Array, formats: tuple[str, ...]) -> Moments:
    text = days.to_numpy(zero_copy_only=False)
    values = np.full(len(text), np.datetime64("NaT", "us"))
    for form in formats:
        if (left := np.isnat(values)).any():
            values[left] = pd.to_datetime(text[left], format=form, errors="coerce").to_numpy()
    return values


def _since_midnight(parts: pa.StructArray) -> NDArray[np.timedelta64]:
    def part(name: str) -> NDArray[np.float64]:
        text = parts.field(name)
        return np.array(pc.if_else(pc.equal(text, ""), "0", text).cast(pa.float64()))

    half = parts.field("half")
    hour = np.where(matches(half, "."), part("hour") % 12, part("hour"))
    hour[matches(half, "[pP]")] += 12
    ahead = part("ahead") * 60 + np.copysign(part("ahead_minutes"), part("ahead"))
    seconds = np.where(hour <= 24, (hour * 60 + part("minute") - ahead) * 60 + part("second"), np.nan)
    return np.round(seconds * 1e6).astype("timedelta64[us]")
