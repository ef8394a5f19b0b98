"""Each column at a glance: its kind, a small histogram and its share of gaps."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from splitsize_core.settings import Settings
from splitsize_core.tables.columns import ColumnReader
from splitsize_core.tables.table import Table
from splitsize_core.wording import counted

BARS = 12


class Profile(NamedTuple):
    kind: str
    counts: list[int]
    """The rows in bins of equal width, from the least value to the greatest, or else in the commonest levels."""
    gaps: float
    """The share of rows that have no value."""
    span: str
    """What the bars cover, in words."""


def column_profiles(
    table: Table, settings: Settings, features: pd.DataFrame | None, kinds: Mapping[str, str]
) -> dict[str, Profile]:
    """Of every column of the table. Those in `features`, whose `kinds` are known, are not read a second time."""
    reader, profiles = ColumnReader(table, settings), {}
    known = {} if features is None else dict(features.items())
    for name in table.cells.columns:
        if name in known:
            profiles[name] = profile(kinds[name], known[name].values)
        else:
            column = reader.read(name, "category" if name == settings.series else None)
            profiles[name] = profile(column.feature_kind, column.values)
    return profiles


def profile(kind: str, values: Any) -> Profile:
    """`values` are as in a `Column`."""
    present = values[~pd.isna(values)]
    if not len(present):
        return Profile(kind, [], 1.0, "")
    gaps = 1 - len(present) / len(values)
    if isinstance(present, pd.Categorical):
        counts = np.bincount(present.codes)
        commonest = np.sort(counts[counts > 0])[::-1]
        return Profile(kind, commonest[:BARS].tolist(), gaps, counted(len(commonest), "value"))
    if present.dtype.kind == "M":
        first, last = np.datetime_as_string([present.min(), present.max()], unit="D")
        return Profile(kind, _binned(present.astype(np.int64).astype(np.float64)), gaps, f"{first} to {last}")
    return Profile(kind, _binned(present), gaps, f"{_short(present.min())} to {_short(present.max())}")


def _binned(numbers: Any) -> list[int]:
    """`np.histogram` takes several times as long on a short column, and a table may have 25,000 of them."""
    least = numbers.min()
    width = numbers.max() - least
    if not 0 < width < np.inf:
        return [len(numbers)]
    if width < BARS and (numbers % 1 == 0).all():
        # A bar for each whole number, so that no empty bins stand between neighbours.
        places = numbers - least
    else:
        places = np.minimum((numbers - least) / width * BARS, BARS - 1)
    counts: list[int] = np.bincount(places.astype(np.intp)).tolist()
    return counts


def _short(number: float) -> str:
    """
    >>> _short(0.123456), _short(-2015.0), _short(1_234_567.8)
    ('0.1235', '−2015', '1,234,568')
    """
    return (f"{number:,.0f}" if 9_999 < abs(number) < 1e15 else f"{number:.4g}").replace("-", "−")
