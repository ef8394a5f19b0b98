"""Date columns, which hint that the model will be used on the future."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from splitsize_core.arrays import Rows
from splitsize_core.checks.dependence.subjects import has_one_row_each
from splitsize_core.datasets.suspicions import ANOTHER_DIVISION, Key, Suspicions
from splitsize_core.errors import Notice, Remedy
from splitsize_core.settings import Settings
from splitsize_core.tables.cells import Flags
from splitsize_core.tables.columns import ColumnReader
from splitsize_core.tables.derived import JOIN
from splitsize_core.tables.joined_time import finer_parts, named_part, read_joined
from splitsize_core.tables.names import name_words, named_like_birth
from splitsize_core.tables.timeline import TIMESTAMP, default_horizon, edges_of, longest_horizon, periods_of
from splitsize_core.wording import listed, quoted

TIME_WORDS = {
    *("date", "dates", "datetime", "timestamp", "year", "epoch", "dt"),
    *("datum", "fecha", "dato", "tarih", "дата", "日期", "日付", "날짜"),
}
# Words that end in one of these are dates too: "orderdate", "Bestelldatum".
JOINED_DATE = re.compile(r"(?<!up)(?<!candi)(?<!man)(?<!vali)date$|datum$|日期$")
# A period names a date alone or after an event, as in "order_day". In "sales_per_day" and "pay_month" it is a unit.
PERIODS = {"day", "week", "month", "period", "time"}
EVENTS = {
    *("order", "sale", "purchase", "invoice", "ship", "delivery", "booking", "transaction", "visit", "admission"),
    *("signup", "start", "end", "event", "report", "sample", "calendar", "trading", "business", "posting", "excel"),
}
# As in "created_at" and "sold_on", and as in "week_ending" and "day_serial".
AFTER_AN_EVENT = {"at", "on", "since"}
AFTER_A_PERIOD = {"of", "ending", "starting", "sold", "serial", "stamp"}
# These name a date only when they stand alone.
WHOLE_NAMES = {"when", "data", "created", "updated", "opened", "closed", "joined", "start", "end", "signup"}
# Years, spreadsheet day counts, 202401, 20240131, and Unix times in seconds and milliseconds.
DATE_RANGES = ((1900, 2100), (2e4, 6e4), (1900e2, 2100e2), (1900e4, 2100e4), (3e8, 4e9), (3e11, 4e12))
LEAST_MOMENTS = 5
# Of all pairs of a subject and a time, a shared calendar has rows for at least this share.
_LEAST_FILLED = 0.4
# The target counts as sorted by a date from this rank correlation on. Classes count as sorted if this share of each
# class's rows lies where sorting by class would put them.
IN_ORDER = 0.95


def find_times(
    reader: ColumnReader, used: Flags, columns: dict[str, pd.Series], labels: Rows | None, subjects: list[pd.Series]
) -> dict[str, pd.Series]:
    """By name, the times that a study could be split by. One that is spread over columns is joined, and comes first.

    `columns` hold the rows that are `used`, `labels` are those rows' classes, and `subjects` their possible keys.
    """
    joined, single, joinable = {}, {}, [name for name in columns if JOIN not in name]
    for name in sorted(columns):
        if _may_begin_a_time(name, columns[name]) and (finer := finer_parts(reader, reader.read(name), joinable)):
            whole = JOIN.join([name, *finer])
            moments = pd.Series(read_joined(reader, whole, [name, *finer]).values[used])
            if _tells_time(whole, moments, subjects) and moments.nunique() > columns[name].nunique():
                joined[whole] = moments
                continue
        if _tells_time(name, columns[name], subjects):
            single[name] = columns[name]
    return {name: moments for name, moments in (joined | single).items() if _can_be_split(moments, labels)}


def _may_begin_a_time(name: str, column: pd.Series) -> bool:
    return JOIN not in name and not named_like_birth(name) and (column.dtype.kind == "M" or bool(named_part(name)))


def _can_be_split(moments: pd.Series, labels: Rows | None) -> bool:
    """Whether there are periods to hold out, and classes to tell apart both in them and before them."""
    known = moments.notna().to_numpy()
    times = moments.to_numpy()[known]
    edges = edges_of(times)
    if not longest_horizon(edges):
        return False
    if labels is None:
        return True
    start = periods_of(edges, default_horizon(edges, TIMESTAMP))[0][0]
    in_order = labels[known][np.argsort(times, kind="stable")]
    return all(len(np.unique(part)) > 1 for part in (in_order[start // 2 : start], in_order[start:]))


def is_a_timestamp(times: pd.Series, y: NDArray[Any]) -> bool:
    """For a date that all but fixes the target: whether that is only because the target changes slowly.

    A date that is a leak, such as the last visit of customers who left, puts the targets in order.
    """
    known = times.notna().to_numpy()
    order = np.argsort(times.to_numpy()[known], kind="stable")
    steps, y = np.diff(times.to_numpy()[known][order]), y[known][order]
    if y.dtype.kind != "f":
        # Number the classes by their median position in time. A target that is sorted by date then never decreases.
        y = pd.Series(np.arange(len(y))).groupby(y).transform("median").to_numpy()
        return bool(pd.Series(np.sort(y) == y).groupby(y).mean().mean() < IN_ORDER)
    regular = np.mean(steps == np.median(steps)) > 0.5 and np.mean(steps.astype(float) > 0) > 0.5
    return bool(regular or abs(pd.Series(y).rank().corr(pd.Series(np.arange(len(y))))) < IN_ORDER)


def time_notices(found: Suspicions, settings: Settings) -> list[Notice]:
    """For times whose effect was not measured: there is no target yet, or the user chose another division."""
    names, key = found.times, found.series
    if settings.time is not None:
        return [_series_notice(key)] if key else []
    if not names:
        return []
    columns = tuple(dict.fromkeys(column for name in names for column in name.split(JOIN)))
    message = (
        f"{listed(columns)} {'holds' if len(columns) == 1 else 'hold'} dates. If the model will predict the future, "
        "split by time: any other split lets it learn from later rows."
    )
    remedies = [Remedy(f"Split by time, using {quoted(name)}", ANOTHER_DIVISION | {"time": name}) for name in names[:3]]
    if key:
        future = ANOTHER_DIVISION | {"time": names[0], "series": key.name}
        remedies.insert(0, Remedy(f"Predict the future of each {quoted(key.name)}", future))
    return [Notice("possible_time", message, columns, remedies=tuple(remedies))]


def series_key(keys: dict[Key, pd.Series], times: pd.Series) -> Key | None:
    """The first key whose subjects come back at later times. One with a single date each is no series."""
    for key, subjects in keys.items():
        if (
            key.is_a_subject
            and key.is_a_column
            and times.groupby(subjects, observed=True).nunique().median() >= LEAST_MOMENTS
        ):
            return key
    return None


def is_calendar_of(times: pd.Series, subjects: pd.Series) -> bool:
    """Whether the subjects share these times, as stores share weeks: most have one row at most of them."""
    steps, codes = (pd.factorize(each, use_na_sentinel=False)[0] for each in (times, subjects))
    return bool(len(steps) >= _LEAST_FILLED * (steps.max() + 1) * (codes.max() + 1) and has_one_row_each(codes, steps))


def _series_notice(key: Key) -> Notice:
    message = (
        f"{quoted(key.name)} names {key.subjects:,} series that run through time. Until it is the series column, "
        "the model is not held against each one's own last value, which may do better."
    )
    remedy = Remedy(f"Predict the future of each {quoted(key.name)}", {"series": key.name})
    return Notice("possible_series", message, (key.name,), "warning", (remedy,))


def _tells_time(name: str, column: pd.Series, subjects: list[pd.Series]) -> bool:
    if named_like_birth(name):
        return False
    if column.dtype.kind == "f" and named_like_date(name):
        # A spreadsheet gives 0 for a formula that points at an empty date.
        values, words = np.where(column.to_numpy() == 0, np.nan, column.to_numpy()), set(name_words(name))
        least, most = np.fmin.reduce(values), np.fmax.reduce(values)
        column, dated = pd.Series(values), any(low <= least and most <= high for low, high in DATE_RANGES)
        if dated and "year" in words:
            # A year may describe a thing, such as a car. It is a time if it orders the rows or follows subjects.
            in_order = words == {"year"} and (column.is_monotonic_increasing or column.is_monotonic_decreasing)
            dated = in_order or any(is_calendar_of(column, each) for each in subjects)
    else:
        dated = column.dtype.kind == "M"
    return dated and column.count() >= len(column) / 2 and column.nunique() >= LEAST_MOMENTS


def named_like_date(name: str) -> bool:
    """
    >>> [named_like_date(name) for name in ("OrderDate", "sold_on", "order_day", "sales_per_day", "update")]
    [True, True, True, False, False]
    """
    *before, last = name_words(name) or [""]
    if any(word in TIME_WORDS or JOINED_DATE.search(word) for word in (*before, last)):
        return True
    if not before:
        return last in PERIODS or last in WHOLE_NAMES
    of_an_event = last in PERIODS and (before[-1] in EVENTS or before[-1].endswith("ed"))
    return (
        of_an_event or last in AFTER_AN_EVENT or (before[0] in PERIODS and (last in EVENTS or last in AFTER_A_PERIOD))
    )
