"""Each column at a glance: its kind, a small histogram and its share of gaps."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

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


class Histogram(NamedTuple):
    counts: list[int]
    start: float
    width: float
    """Of each bin."""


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
        present = present.astype("datetime64[s]").astype(np.float64)
    else:
        first, last = _short(present.min()), _short(present.max())
    return Profile(kind, histogram(present, BARS).counts, gaps, f"{first} to {last}")


def histogram(numbers: NDArray[np.float64], bars: int) -> Histogram:
    """`np.histogram` takes several times as long on a short column, and a table may have 25,000 of them."""
    least = numbers.min()
    span = numbers.max() - least
    if not 0 < span < np.inf:
        return Histogram([len(numbers)], least - 0.5, 1.0)
    start, width = least, span / bars
    if (numbers == numbers.round()).all():
        # Bins that held unequally many whole numbers would show peaks that are not in the data.
        start, width = least - 0.5, np.ceil((span + 1) / bars)
    places = np.minimum((numbers - start) / width, bars - 1).astype(np.intp)
    return Histogram(np.bincount(places).tolist(), start, width)


def _short(number: float) -> str:
    """
    >>> _short(0.123456), _short(-2015.0), _short(1_234_567.8)
    ('0.1235', '−2015', '1,234,568')
    """
    return (f"{number:,.0f}" if 9_999 < abs(number) < 1e15 else f"{number:.4g}").replace("-", "−")
