"""The checks that look across columns for whatever would make a score untrue."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from splitsize_core.arrays import Rows
from splitsize_core.checks.dependence.coordinates import find_places
from splitsize_core.checks.dependence.division import Candidates
from splitsize_core.checks.dependence.hidden_subjects import find_hidden_key, may_hide_a_subject
from splitsize_core.checks.dependence.order import find_times, is_a_timestamp, series_key
from splitsize_core.checks.dependence.subjects import MOST_DISTINCT, NOTABLE_CORRELATION, find_keys
from splitsize_core.checks.examination import Examined, in_use
from splitsize_core.checks.leaks.search import find_leaks, find_marks
from splitsize_core.checks.leaks.target_means import find_target_means
from splitsize_core.checks.leaks.twins import twins_of
from splitsize_core.checks.suspected_codes import far_date_notices, missing_code_notices
from splitsize_core.checks.wild_values import wild_value_notices
from splitsize_core.datasets.suspicions import Key, Leaks
from splitsize_core.errors import Notice
from splitsize_core.settings import Settings
from splitsize_core.tables.derived import key_columns, source_column


def find_candidates(data: Examined) -> Candidates:
    """The keys and the times that the rows could be divided by, other than those that the settings name."""
    settings, outcome = data.settings, data.outcome
    keys = _find_subjects(data)
    if settings.time is not None:
        return Candidates(keys, {})
    labels = outcome.strata if outcome else None
    subjects = [column for key, column in keys.items() if key.is_a_subject]
    subjects += [] if data.subjects is None else [pd.Series(data.subjects)]
    return Candidates(keys, find_times(data.reader, data.selection.used, data.columns, labels, subjects))


def find_series(data: Examined, candidates: Candidates) -> Key | None:
    """The key whose subjects come back at later times."""
    settings = data.settings
    if data.roles.time is None:
        return next((series_key(candidates.keys, times) for times in candidates.times.values()), None)
    moments = pd.Series(data.roles.time.values[data.selection.used])
    # With one row at each time there is one series, whatever else repeats.
    if settings.series is not None or settings.group is not None or moments.is_unique:
        return None
    keys = find_keys(data.columns, data.outcome.y if data.outcome else None, data.originals, moments)
    return series_key({key: data.columns[key.name] for key in keys}, moments)


def leaks_among(data: Examined, candidates: Candidates, groups: Rows | None, without: Collection[str]) -> Leaks:
    """One search among the features. `groups` are the rows that stay together."""
    outcome, features = data.outcome, data.features.drop(columns=list(without))
    if outcome is None:
        return Leaks()
    # A key predicts the target only for subjects that were already seen, so it is no leak.
    keys = {key: column for key, column in candidates.keys.items() if key.is_a_subject}
    series = key_columns(data.reader.table, data.settings.series)
    suspects = features.drop(columns=[*series, *(key.name for key in keys)], errors="ignore")
    likely = (
        pd.factorize(keys[key], use_na_sentinel=False)[0] for key in keys if key.correlation >= NOTABLE_CORRELATION
    )
    suspected = next(likely, None)
    times = data.roles.time.values[data.selection.used] if data.roles.time else None
    exact = find_leaks(suspects, outcome, groups, data.originals, suspected, times)
    # Likewise, a timestamp matches the target only within the period already seen.
    dates = {source_column(data.reader.table, name): moments for name, moments in candidates.times.items()}
    exact = [
        each for each in exact if len(each) > 1 or each[0] not in dates or not is_a_timestamp(dates[each[0]], outcome.y)
    ]
    subjects = next(codes for codes in (suspected, groups, np.arange(len(features))) if codes is not None)
    marks = find_marks(suspects, outcome, subjects, data.originals)
    found = Leaks(tuple(exact), marks, find_target_means(features, outcome))
    # Where only a column's gaps give the answer away, a twin of its values does not.
    by_value = [name for name in found.names if name not in marks or marks[name][0] != "empty"]
    twins = [name for name in twins_of(by_value, suspects) if name not in found.names] if by_value else []
    return found + Leaks(twins=tuple(twins))


def value_traps(data: Examined, asked: Settings) -> list[Notice]:
    """Codes for missing values, and wild values. A notice that has `applied` asks for the rows to be read again."""
    outcome, features, target = data.outcome, data.features, data.settings.target
    numbers = {name: column.to_numpy() for name, column in features.items() if column.dtype.kind == "f"}
    if outcome and not outcome.task.has_classes:
        numbers[target] = outcome.y
    codes = missing_code_notices(numbers, asked)
    uncoded = {name: values for name, values in numbers.items() if not any(name in code.columns for code in codes)}
    dates = {name: column.to_numpy() for name, column in features.items() if column.dtype.kind == "M"}
    wild = wild_value_notices(uncoded, data.selection.source_rows, target, asked)
    return [*codes, *wild, *far_date_notices(dates, asked)]


def _find_subjects(data: Examined) -> dict[Key, pd.Series]:
    """Likely keys, the likeliest first, each with every row's subject."""
    settings, y = data.settings, data.outcome.y if data.outcome else None
    keys: dict[Key, pd.Series] = {}
    if settings.division in ("row", "blocks"):
        coordinates = {name for pair in find_places(data.columns) for name in pair}
        columns = {name: column for name, column in data.columns.items() if name not in coordinates}
        # A key is read again as a study by it would read it: "207a" among numbers is a subject, and no gap.
        keys = {key: in_use(data.reader.key(key.name), data.selection) for key in find_keys(columns, y, data.originals)}
        hiding = [name for name in sorted(data.columns) if may_hide_a_subject(name, data.columns[name])]
    else:
        # A split by an ID that differs in nearly every row is a split by row.
        by_id = data.subjects is not None and data.subjects.max() >= MOST_DISTINCT * len(data.subjects)
        hiding = [name for name in data.reader.table.cells if by_id and name == settings.group]
    if y is None or any(key.is_a_subject and key.correlation >= NOTABLE_CORRELATION for key in keys):
        return keys
    used = np.flatnonzero(data.selection.used)
    found = [find_hidden_key(name, data.reader.cells(name), used, y, data.columns, data.originals) for name in hiding]
    if not any(found):
        return keys
    key, subjects = max(filter(None, found), key=lambda hidden: hidden[0].correlation)
    return {key: pd.Series(subjects), **keys}
