"""A time that is spread over columns, under a name such as "year+month+day" or "date+time"."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from splitsize_core.arrays import Values
from splitsize_core.errors import SplitsizeError
from splitsize_core.tables.columns import Column, ColumnReader
from splitsize_core.tables.names import name_words
from splitsize_core.tables.values.dates import END_YEAR, FIRST_YEAR, SECONDS_A_DAY, mondays, read_dates
from splitsize_core.wording import quoted

_WORDS = {
    "year": "year yr yyyy jahr año ano année annee anno год 年",
    "quarter": "quarter qtr quartal trimestre",
    "month": "month mnth mth mon mo monat mes mois mese месяц 月",
    "week": "week wk woche kw semana semaine",
    "day": "day dd tag día dia jour giorno день 日",
    "hour": "hour hr hh stunde hora heure ora час 时",
    "minute": "minute min",
    "second": "second sec",
    "clock": "time clock uhrzeit zeit",
}
_PART_OF_WORD = {word: part for part, words in _WORDS.items() for word in words.split()}
_FILLERS = {"of", "the", "number", "no", "num", "nr", "date", "datum", "fecha"}
# As in "day_of_month". "day_of_week" is no part of a date.
_WITHIN = {"quarter": "year", "month": "year", "week": "year", "day": "month", "hour": "day", "clock": "day"}
_RANGES = {
    **{"year": (FIRST_YEAR, END_YEAR), "quarter": (1, 4), "month": (1, 12), "week": (0, 53), "day": (1, 31)},
    **{"hour": (0, 24), "minute": (0, 59), "second": (0, 60), "clock": (0, SECONDS_A_DAY)},
}
_SECONDS = {"day": SECONDS_A_DAY, "hour": 3_600, "minute": 60, "second": 1, "clock": 1}
# The parts that can refine each part, the likeliest first.
_NEXT = {
    "year": ("month", "week", "quarter"),
    "month": ("day",),
    "day": ("clock", "hour"),
    "hour": ("minute",),
    "minute": ("second",),
}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_LEAST_VALID = 0.9


def named_part(name: str) -> tuple[str, tuple[str, ...]] | None:
    """The part of a time that a name stands for, and the other words of the name.

    >>> named_part("arrival_date_day_of_month"), named_part("MoSold"), named_part("day_of_week")
    (('day', ('arrival',)), ('month', ('sold',)), None)
    """
    words = [word for word in name_words(name) if word not in _FILLERS]
    parts = [_PART_OF_WORD[word] for word in words if word in _PART_OF_WORD]
    if not parts or parts[1:] not in ([], [_WITHIN.get(parts[0])]):
        return None
    return parts[0], tuple(word for word in words if word not in _PART_OF_WORD)


def finer_parts(reader: ColumnReader, first: Column, names: Iterable[str]) -> list[str]:
    """The columns that refine a year, or a date that has no time of day, from the coarsest to the finest."""
    part, about = named_part(first.name) or (None, tuple(set(name_words(first.name)) - _FILLERS))
    if first.kind == "date":
        known = first.values[~first.missing]
        part = "day" if (known == known.astype("datetime64[D]")).all() else None
    elif part != "year" or not _holds(first, "year"):
        return []
    # "order_hour" goes with "order_date", and a plain "hour" with any date.
    named = {name: found[0] for name in names if (found := named_part(name)) and set(found[1]) in (set(), set(about))}
    chain = []
    while fitting := [
        (name, finer)
        for finer in _NEXT.get(f"{part}", ())
        for name in named
        if _part_held(column := reader.read(name), named[name]) == finer and _holds(column, finer)
    ]:
        name, part = fitting[0]
        chain.append(name)
    return chain


def read_joined(reader: ColumnReader, name: str, sources: Sequence[str]) -> Column:
    """A row has no time where a part is missing, or where its parts give no date, such as 30 February."""
    first, *finer = map(reader.read, sources)
    if first.kind == "date":
        moments, part = first.values, "day"
    else:
        moments, part = (_checked(first, "year", name) - 1970).astype("timedelta64[Y]") + np.datetime64("1970"), "year"
    for column in finer:
        if part not in _NEXT:
            raise SplitsizeError(f"{quoted(name)} has no use for {quoted(column.name)} after its {part}. Leave it out.")
        named = _part_held(column, (named_part(column.name) or [""])[0])
        part = named if named in _NEXT[part] else next(each for each in _NEXT[part] if each != "clock")
        moments = _refined(moments, part, _checked(column, part, name))
    impossible = np.isnat(moments) & ~np.any([column.missing for column in (first, *finer)], axis=0)
    stray = None
    if impossible.any():
        stray = " ".join(str(reader.cells(source).iloc[int(impossible.argmax())]) for source in sources)
    values = moments.astype("datetime64[us]")
    return Column(name, "date", values, unreadable=int(impossible.sum()), stray=stray, either_way=first.either_way)


def _refined(moments: Values, part: str, numbers: Values) -> Values:
    if part in ("month", "quarter"):
        return np.asarray(moments + ((numbers - 1) * (3 if part == "quarter" else 1)).astype("timedelta64[M]"))
    if part == "week":
        return mondays((moments - np.datetime64("1970")) / np.timedelta64(1, "Y") + 1970, numbers)
    steps = numbers - 1 if part == "day" else numbers
    refined = moments.astype("datetime64[us]") + (steps * _SECONDS[part] * 1e6).round().astype("timedelta64[us]")
    if part == "day":
        refined[refined.astype("datetime64[M]") != moments] = np.datetime64("NaT", "us")
    return np.asarray(refined)


def _part_held(column: Column, named: str) -> str:
    """Values such as 18:30 are a time of day, whether the column is called "time" or "hour"."""
    if named in ("clock", "hour", ""):
        is_clock = column.in_seconds or (column.kind == "category" and _holds(column, "clock"))
        return "clock" if is_clock else named.replace("clock", "")
    return named


def _numbers(column: Column, part: str) -> Values:
    """NaN for a value that this part cannot have."""
    if column.kind == "date":
        return np.full(len(column.values), np.nan)
    numbers = np.asarray(column.values)
    if column.kind == "category":
        numbers = np.r_[_spelled_numbers(column.values.categories.str.lower(), part), np.nan][column.values.codes]
    least, most = _RANGES[part]
    whole = (numbers == np.round(numbers)) | (part in ("clock", "second"))
    return np.where((numbers >= least) & (numbers <= most) & whole, numbers, np.nan)


def _spelled_numbers(labels: pd.Index, part: str) -> Values:
    """For labels such as "March", "Q3", "07", "18.00.00" and "6:30 pm"."""
    if part == "clock":
        moments = read_dates(pa.array("1970-01-01 " + labels, pa.large_string()), "month-first").values
        return np.asarray((moments - np.datetime64("1970-01-01")) / np.timedelta64(1, "s"))
    numbers = pd.to_numeric(labels.str.replace(r"^(q|w|kw)", "", regex=True), errors="coerce").to_numpy(float)
    months = pd.Index(_MONTHS).get_indexer(labels.str[:3]) + 1
    return np.asarray(np.where((months > 0) & (part == "month"), months, numbers))


def _holds(column: Column, part: str) -> bool:
    valid = ~np.isnan(_numbers(column, part))
    return bool(valid.any() and valid.sum() >= _LEAST_VALID * (~column.missing).sum())


def _checked(column: Column, part: str, name: str) -> Values:
    if not _holds(column, part):
        what = {"year": "dates, or years of four digits", "clock": "times of day"}.get(part)
        least, most = _RANGES[part]
        raise SplitsizeError(
            f"In the time {quoted(name)}, {quoted(column.name)} must hold {what or f'{part}s from {least} to {most}'}. "
            'Name the parts from the largest to the smallest, as in "year+month+day+hour" or "date+time".'
        )
    return _numbers(column, part)
