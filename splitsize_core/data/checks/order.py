"""Date columns, which hint that the model will be used on the future."""

import pandas as pd

from splitsize_core.data.checks.subjects import Key
from splitsize_core.data.names import name_words, named_like_birth
from splitsize_core.data.wording import listed, quoted
from splitsize_core.errors import Notice, Remedy
from splitsize_core.settings import Settings

TIME_WORDS = {"date", "datetime", "timestamp", "year", "epoch"}
# Years, spreadsheet day counts, 202401, 20240131, and Unix times in seconds and milliseconds.
DATE_RANGES = ((1900, 2100), (2e4, 6e4), (1900e2, 2100e2), (1900e4, 2100e4), (3e8, 4e9), (3e11, 4e12))
LEAST_MOMENTS = 5


def time_notices(columns: dict[str, pd.Series], keys: list[Key], settings: Settings) -> list[Notice]:
    names = [name for name in sorted(columns) if _tells_time(name, columns[name])]
    if not names or settings.time is not None:
        return []
    by_time = {"group": None, "method": "rotating", "replace": False}
    if key := series_key(keys, columns, columns[names[0]]):
        message = (
            f"The rows follow {key.subjects:,} values of {quoted(key.name)} through {quoted(names[0])}. What will the "
            "model predict: new rows like these (as it is split now), new subjects, or the future of these same "
            "subjects? A split by row flatters both of the others."
        )
        questions = (
            Remedy("The future of these same subjects", {"time": names[0], "series": key.name, **by_time}),
            Remedy("New subjects", {**by_time, "group": key.name}),
        )
        return [Notice("possible_time", message, (*names, key.name), "warning", questions)]
    message = (
        f"{listed(names)} {'holds' if len(names) == 1 else 'hold'} dates. "
        "If the model will predict the future, split by time: "
        "a random split lets it learn from later rows, and flatters it."
    )
    remedies = tuple(Remedy(f"Split by time, using {quoted(name)}", {"time": name, **by_time}) for name in names[:3])
    return [Notice("possible_time", message, tuple(names), "info" if settings.group else "warning", remedies)]


def series_key(keys: list[Key], columns: dict[str, pd.Series], times: pd.Series) -> Key | None:
    """The first key whose subjects come back at later times. One with a single date each is no series."""
    for key in keys:
        if key.name in columns and times.groupby(columns[key.name], observed=True).nunique().median() >= LEAST_MOMENTS:
            return key
    return None


def series_notices(key: Key | None) -> list[Notice]:
    if key is None:
        return []
    message = (
        f"{quoted(key.name)} names {key.subjects:,} series that run through time. Until it is the series column, "
        "the model is not held against each one's own last value, which may do better."
    )
    remedy = Remedy(f"Predict the future of each {quoted(key.name)}", {"series": key.name})
    return [Notice("possible_series", message, (key.name,), "warning", (remedy,))]


def _tells_time(name: str, column: pd.Series) -> bool:
    words = set(name_words(name))
    if named_like_birth(name):
        return False
    # "day" alone may be a spreadsheet's day count; in "sales_per_day" it is a unit.
    named = bool(words & TIME_WORDS) or words == {"day"}
    if column.dtype.kind == "f" and named and (words != {"year"} or column.is_monotonic_increasing):
        dated = any(low <= column.min() and column.max() <= high for low, high in DATE_RANGES)
        dated = dated and ("year" not in words or words == {"year"})
    else:
        dated = column.dtype.kind == "M"
    return dated and column.count() >= len(column) / 2 and column.nunique() >= LEAST_MOMENTS
