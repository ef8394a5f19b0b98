"""The checks that look across columns for whatever would make a score untrue."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from splitsize_core.arrays import Rows
from splitsize_core.data.checks.coordinates import find_places, place_notices
from splitsize_core.data.checks.follow_up import follow_up_notices
from splitsize_core.data.checks.hidden_subjects import find_hidden_key, may_hide_a_subject
from splitsize_core.data.checks.leaks import find_leaks, find_marks, leak_notices
from splitsize_core.data.checks.order import find_times, is_a_timestamp, series_key, time_notices
from splitsize_core.data.checks.subjects import MOST_DISTINCT, NOTABLE_CORRELATION, find_keys, key_notices
from splitsize_core.data.checks.suspected_codes import far_date_notices, missing_code_notices
from splitsize_core.data.checks.suspicions import Key, Suspicions
from splitsize_core.data.checks.target_means import find_target_means
from splitsize_core.data.checks.wild_values import wild_value_notices
from splitsize_core.data.columns import ColumnReader
from splitsize_core.data.derived import source_column
from splitsize_core.data.outcome import Outcome
from splitsize_core.data.roles import read_time
from splitsize_core.data.selection import Selection
from splitsize_core.errors import Notice


@dataclass(frozen=True, eq=False)
class ExaminedRows:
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


def find_suspicions(data: ExaminedRows) -> Suspicions:
    """The keys, times and leaks among the columns."""
    outcome, features = data.outcome, data.features
    keys, suspected = _find_subjects(data)
    labels = outcome.y if outcome and outcome.classes else None
    has_time = data.reader.settings.time is not None
    times = {} if has_time else find_times(data.reader, data.selection.used, data.columns, labels)
    places = find_places(data.columns)
    if outcome is None:
        return Suspicions(tuple(keys), tuple(times), series=_find_series(data, keys, times), places=places)
    # A key predicts the target only for subjects that were already seen. It has its own notice, and is not called a
    # leak.
    suspects = features.drop(columns=[key.name for key in keys if key.named], errors="ignore")
    leaks = find_leaks(suspects, outcome, data.groups, data.originals, suspected)
    # Likewise, a timestamp matches the target only within the period already seen.
    dates = {name: source_column(data.reader.table, name) for name in times}
    slow_in = tuple(name for name in times if (dates[name],) in leaks and is_a_timestamp(times[name], outcome.y))
    leaks = [leak for leak in leaks if leak[0] not in map(dates.get, slow_in)]
    subjects = next(codes for codes in (suspected, data.groups, np.arange(len(features))) if codes is not None)
    keys = [key for key in keys if (key.name,) not in leaks]
    return Suspicions(
        keys=tuple(keys),
        times=tuple(times),
        places=places,
        slow_in=slow_in,
        series=_find_series(data, keys, times),
        leaks=tuple(leaks),
        marks=find_marks(suspects, outcome, subjects, data.originals),
        target_means=find_target_means(features, outcome),
    )


def trap_notices(data: ExaminedRows, found: Suspicions) -> list[Notice]:
    settings, outcome, features = data.reader.settings, data.outcome, data.features
    numbers = {name: column.to_numpy() for name, column in features.items() if column.dtype.kind == "f"}
    if outcome and outcome.task == "regression":
        numbers[settings.target] = outcome.y
    codes = missing_code_notices(numbers, settings.target, settings)
    uncoded = {name: values for name, values in numbers.items() if not any(name in code.columns for code in codes)}
    dates = {name: column.to_numpy() for name, column in features.items() if column.dtype.kind == "M"}
    return [
        *leak_notices(found, settings),
        *(follow_up_notices(data.columns, features.columns, outcome, settings) if outcome else []),
        *key_notices(found.keys, settings.target),
        *codes,
        *wild_value_notices(uncoded, data.selection.source_rows, settings.target, settings),
        *far_date_notices(dates, settings),
        *time_notices(found, settings),
        *place_notices(found, settings),
    ]


def _find_series(data: ExaminedRows, keys: list[Key], times: dict[str, pd.Series]) -> Key | None:
    settings = data.reader.settings
    if settings.time is None:
        return series_key(keys, data.columns, next(iter(times.values()))) if times else None
    moments = pd.Series(read_time(data.reader, settings.time).values[data.selection.used])
    # With one row at each time there is one series, whatever else repeats.
    if settings.series is not None or settings.group is not None or moments.is_unique:
        return None
    keys = find_keys(data.columns, data.outcome.y if data.outcome else None, data.originals)
    return series_key(keys, data.columns, moments)


def _find_subjects(data: ExaminedRows) -> tuple[list[Key], Rows | None]:
    """Likely keys, and each row's subject by the likeliest, if that one bears on the target."""
    settings, y = data.reader.settings, data.outcome.y if data.outcome else None
    keys: list[Key] = []
    if settings.group is None and settings.time is None and settings.place is None:
        keys = find_keys(data.columns, y, data.originals)
        hiding = [name for name in sorted(data.columns) if may_hide_a_subject(name, data.columns[name])]
    else:
        # A split by an ID that differs in nearly every row is a split by row.
        by_id = data.groups is not None and data.groups.max() >= MOST_DISTINCT * len(data.groups)
        hiding = [name for name in data.reader.table.cells if by_id and name == settings.group]
    if keys and keys[0].named and keys[0].correlation >= NOTABLE_CORRELATION:
        return keys, pd.factorize(data.columns[keys[0].name], use_na_sentinel=False)[0]
    if y is None:
        return keys, None
    used = np.flatnonzero(data.selection.used)
    found = [find_hidden_key(name, data.reader.cells(name), used, y, data.columns, data.originals) for name in hiding]
    if not any(found):
        return keys, None
    key, subjects = max(filter(None, found), key=lambda hidden: hidden[0].correlation)
    return [key, *keys], subjects
