"""Which answers to "What will the model predict?" a file has the columns for."""

from dataclasses import dataclass

import pandas as pd

from splitsize_core.checks.dependence.order import named_like_date
from splitsize_core.datasets.dataset import Dataset
from splitsize_core.datasets.unusable import COUNTER
from splitsize_core.tables.joined_time import named_part

# A subject has at least this many rows, on average.
_LEAST_ROWS_EACH = 1.1


@dataclass(frozen=True)
class Purposes:
    """It errs towards offering an answer, since a check can miss a column that the user knows."""

    may_have_subjects: bool
    may_have_time: bool
    times: tuple[str, ...]
    series: str | None
    places: tuple[tuple[str, str], ...]


def find_purposes(dataset: Dataset) -> Purposes:
    """`dataset` must be prepared with no group, time or place."""
    found, columns = dataset.suspicions, dict(dataset.features.items())
    unread = [name for name, reason in dataset.summary.excluded.items() if reason != COUNTER]
    named = any(named_like_date(name) or named_part(name) for name in (*columns, *unread))
    return Purposes(
        may_have_subjects=bool(found.keys or dataset.choices.exclude or any(map(_may_name_subjects, columns.values()))),
        may_have_time=bool(found.times or named or any(map(_may_be_time, columns.values()))),
        times=found.times,
        series=found.series.name if found.series else None,
        places=found.places,
    )


def _may_name_subjects(column: pd.Series) -> bool:
    is_measurement = column.dtype.kind == "f" and (column.dropna() % 1 != 0).any()
    return not is_measurement and column.nunique() * _LEAST_ROWS_EACH <= len(column)


def _may_be_time(column: pd.Series) -> bool:
    """Dates, or numbers that rise through the file."""
    return bool(column.dtype.kind == "M" or (column.dtype.kind == "f" and column.dropna().is_monotonic_increasing))
