"""The checks that look across columns for whatever would make a score untrue."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from splitsize_core.arrays import Rows
from splitsize_core.data.checks.hidden_subjects import find_hidden_key, may_hide_a_subject
from splitsize_core.data.checks.leaks import find_leaks, find_marks, leak_notices
from splitsize_core.data.checks.missing_codes import far_date_notices, missing_code_notices
from splitsize_core.data.checks.order import series_key, series_notices, time_notices
from splitsize_core.data.checks.subjects import MATTERS, MOST_DISTINCT, Key, find_keys, key_notices
from splitsize_core.data.checks.wild_values import wild_value_notices
from splitsize_core.data.columns import ColumnReader
from splitsize_core.data.outcome import Outcome
from splitsize_core.data.selection import Selection
from splitsize_core.errors import Notice


@dataclass(frozen=True, eq=False)
class Examined:
    """The rows in use."""

    reader: ColumnReader
    selection: Selection
    columns: dict[str, pd.Series]
    """All but the target, group and time columns, whether features or left out."""
    features: pd.DataFrame
    outcome: Outcome | None
    groups: Rows | None
    originals: Rows
    """The rows that are no copy of an earlier one."""


def trap_notices(data: Examined) -> list[Notice]:
    settings, outcome, features = data.reader.settings, data.outcome, data.features
    keys, suspected = _find_subjects(data)
    notices = []
    numbers = {name: column.to_numpy() for name, column in features.items() if column.dtype.kind == "f"}
    if outcome and settings.target is not None:
        # A key matches the target only for subjects already seen, which its own notice says better.
        suspects = features.drop(columns=[key.name for key in keys if key.named], errors="ignore")
        leaks = find_leaks(suspects, outcome, data.groups, data.originals, suspected)
        subjects = next(codes for codes in (suspected, data.groups, np.arange(len(features))) if codes is not None)
        marks = find_marks(suspects, outcome, subjects, data.originals)
        keys = [key for key in keys if (key.name,) not in leaks]
        notices += leak_notices(leaks, settings.target, set(settings.include), settings, marks)
        if outcome.task == "regression":
            numbers[settings.target] = outcome.y
    notices += key_notices(keys, settings.target)
    codes = missing_code_notices(numbers, settings.target, settings)
    uncoded = {name: values for name, values in numbers.items() if not any(name in code.columns for code in codes)}
    dates = {name: column.to_numpy() for name, column in features.items() if column.dtype.kind == "M"}
    return [
        *notices,
        *codes,
        *wild_value_notices(uncoded, data.selection.source_rows, settings.target, settings),
        *far_date_notices(dates, settings),
        *time_notices(data.columns, keys, settings),
        *_unnamed_series(data),
    ]


def _unnamed_series(data: Examined) -> list[Notice]:
    settings = data.reader.settings
    if settings.time is None or settings.series is not None:
        return []
    times = pd.Series(data.reader.read(settings.time).values[data.selection.used])
    # With one row at each time there is one series, whatever else repeats.
    if times.is_unique:
        return []
    keys = find_keys(data.columns, data.outcome.y if data.outcome else None, data.originals)
    return series_notices(series_key(keys, data.columns, times))


def _find_subjects(data: Examined) -> tuple[list[Key], Rows | None]:
    """Likely keys, and each row's subject by the likeliest, if that one bears on the target."""
    settings, y = data.reader.settings, data.outcome.y if data.outcome else None
    keys: list[Key] = []
    if settings.group is None and settings.time is None:
        keys = find_keys(data.columns, y, data.originals)
        hiding = [name for name in sorted(data.columns) if may_hide_a_subject(name, data.columns[name])]
    else:
        # A split by an ID that differs in nearly every row is a split by row.
        by_id = data.groups is not None and data.groups.max() >= MOST_DISTINCT * len(data.groups)
        hiding = [name for name in data.reader.table.cells if by_id and name == settings.group]
    if keys and keys[0].named and keys[0].correlation >= MATTERS:
        return keys, pd.factorize(data.columns[keys[0].name], use_na_sentinel=False)[0]
    if y is None:
        return keys, None
    used = np.flatnonzero(data.selection.used)
    found = [find_hidden_key(name, data.reader.cells(name), used, y, data.columns, data.originals) for name in hiding]
    if not any(found):
        return keys, None
    key, subjects = max(filter(None, found), key=lambda hidden: hidden[0].correlation)
    return [key, *keys], subjects
