"""The columns that tell several series apart: together, they have one row at each timestamp."""

from collections.abc import Collection, Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from splitsize_core.arrays import Rows
from splitsize_core.checks.dependence.order import LEAST_MOMENTS, is_calendar_of
from splitsize_core.checks.dependence.subjects import find_keys, names_a_subject
from splitsize_core.checks.examination import Examined
from splitsize_core.datasets.unusable import are_whole
from splitsize_core.errors import Notice, Remedy
from splitsize_core.settings import Settings
from splitsize_core.tables.derived import JOIN, key_columns
from splitsize_core.tables.joined_time import named_part
from splitsize_core.wording import quoted

_MOST_PARTS, _MOST_COLUMNS = 3, 15
# The share of rows that may repeat their series' timestamp, as slips do.
_MOST_REPEATS = 0.05


def series_columns(
    data: Examined, times: pd.Series, given: Sequence[str] = (), without: Collection[str] = ()
) -> list[str]:
    """The fewest columns that, with those `given`, name series that share these times. Empty where none do."""
    rows = data.originals[times.notna().to_numpy()[data.originals]]
    steps = pd.factorize(times.iloc[rows])[0]
    if not len(rows) or steps.max() + 1 < LEAST_MOMENTS or not (given or _repeats(steps) > _MOST_REPEATS):
        return []
    usable = [name for name, column in data.columns.items() if name not in without and _may_be_a_part(name, column)]
    codes = {name: _codes(data.columns[name].iloc[rows]) for name in (*usable, *given)}
    # There cannot be many more series than rows at one timestamp.
    busiest = np.flatnonzero(steps == np.bincount(steps).argmax())
    usable = [name for name in usable if name not in given and 0 < codes[name].max() < 3 * len(busiest)]
    naming = _naming(data, usable, times)
    usable = [*naming, *(name for name in usable if name not in naming)][:_MOST_COLUMNS]
    for count in range(1, _MOST_PARTS + 1):
        for added in combinations(usable, count):
            parts = [*given, *added]
            if (
                (given or added[0] in naming)
                and _repeats(*(codes[name][busiest] for name in parts)) <= _MOST_REPEATS
                and is_calendar_of(pd.Series(steps), pd.Series(_joined(*(codes[name] for name in parts))))
            ):
                return [*given, *(name for name in data.columns if name in added)]
    return []


def series_notices(data: Examined, asked: Settings) -> list[Notice]:
    """Where the user named a time: the key that the study finds or completes, or a question about one that repeats."""
    if data.roles.time is None or asked.group is not None:
        return []
    times = pd.Series(data.roles.time.values[data.selection.used])
    given = key_columns(data.reader.table, asked.series)
    if given:
        repeated = _repeats(
            *(_codes(each.iloc[data.originals]) for each in (times, *(data.columns[name] for name in given)))
        )
        if repeated <= _MOST_REPEATS:
            return []
    parts = series_columns(data, times, given, [*asked.include, *key_columns(data.reader.table, asked.time)])
    if parts:
        name = JOIN.join(parts)
        why = f"{quoted(asked.series)} has several rows at one time, so each" if given else "Each"
        message = f"{why} {quoted(name)} is taken as a series, and the model is held against that series' own past."
        undo = {"series": asked.series, "include": [*asked.include, *parts[len(given) :]]}
        return [Notice("possible_series", message, tuple(parts), applied={"series": name}, undo=undo)]
    if not given:
        return []
    message = (
        f"{quoted(asked.series)} has several rows at one time: {repeated:.0%} of the rows repeat their series' "
        "timestamp. The baseline averages them. If they are different series, it is too easy to beat, so name every "
        f"column that tells them apart, joined by {JOIN}."
    )
    whole = JOIN.join(series_columns(data, times, given))
    remedies = (Remedy(f"Predict the future of each {quoted(whole)}", {"series": whole}),) if whole else ()
    return [Notice("possible_series", message, tuple(given), "warning", remedies)]


def determines(columns: Mapping[str, pd.Series], parts: Sequence[str], subjects: pd.Series) -> bool:
    """Whether each series of these columns lies within one subject."""
    series = _joined(*(_codes(columns[name]) for name in parts))
    return bool(_joined(series, _codes(subjects)).max() == series.max())


def _may_be_a_part(name: str, column: pd.Series) -> bool:
    """An hour beside a date is a finer time, and no series."""
    is_a_label = column.dtype == "category" or (column.dtype.kind == "f" and are_whole(column.to_numpy()))
    return is_a_label and JOIN not in name and not named_part(name)


def _naming(data: Examined, names: list[str], times: pd.Series) -> list[str]:
    """Those that could name a series alone, the likeliest first. Other numbers may be ranks or measurements."""
    numbers = {name: data.columns[name] for name in names if data.columns[name].dtype.kind == "f"}
    keys = find_keys(numbers, data.outcome.y if data.outcome else None, data.originals, times)
    named, labels = filter(names_a_subject, names), (name for name in names if name not in numbers)
    return list(dict.fromkeys([*named, *labels, *(key.name for key in keys if key.is_a_subject)]))


def _codes(column: pd.Series) -> Rows:
    return np.asarray(pd.factorize(column, use_na_sentinel=False)[0])


def _joined(first: Rows, *others: Rows) -> Rows:
    for codes in others:
        first = pd.factorize(first.astype(np.int64) * (codes.max() + 1) + codes)[0]
    return first


def _repeats(*codes: Rows) -> float:
    """The share of the rows that equal an earlier one in all of these."""
    return 1 - len(pd.unique(_joined(*codes))) / len(codes[0])
