"""A dataset as the numbers that models take, encoded once for all fits.

Nothing here depends on the target or changes what a model can learn. Imputing, scaling and merging rare
levels do learn from data, so they happen inside each fit.
"""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from splitsize_core.arrays import Rows, Values
from splitsize_core.data import Dataset
from splitsize_core.modeling.own_data import OwnData, own_data

_LARGEST = 1e30
# Single precision has seven digits. A column this many spreads from 0 is centred, and one of an odd size is rescaled.
_FAR_FROM_ZERO = 1e4
_SMALLEST_USUAL, _LARGEST_USUAL = 1e-5, 1e15
_FEW_LEVELS = 256
_CALENDAR_PARTS = 3
_SORTED_BY_AT_MOST = 12


@dataclass(frozen=True, eq=False)
class Problem:
    matrix: Values
    """float32, with columns in the order of their names. Categories are codes, and NaN is missing."""
    is_category: Values
    y: Values
    classes: int
    """0 for regression."""
    own: OwnData | None
    """Kept only for users' own estimators."""

    def sorted_by_features(self, rows: Rows) -> Rows:
        """The same rows, with similar ones as neighbours. They take the same branches, so trees grow sooner."""
        return rows[np.argsort(self._sort_rank[rows], kind="stable")]

    @cached_property
    def _sort_rank(self) -> Rows:
        """Each row's place when sorted by the columns with the fewest levels."""
        sample = self.matrix[:: max(1, len(self.y) // 2_000)]
        levels = np.array([len(np.unique(column)) for column in sample.T])
        columns = [column for column in np.argsort(levels, kind="stable") if levels[column] <= _FEW_LEVELS]
        keys = [self.matrix[:, column] for column in reversed(columns[:_SORTED_BY_AT_MOST])]
        return np.argsort(np.lexsort(keys)) if keys else np.zeros(len(self.y), dtype=int)

    @cached_property
    def sha256(self) -> str:
        digest = hashlib.sha256(repr((self.matrix.shape, self.classes)).encode())
        for array in (self.matrix, self.is_category, self.y):
            digest.update(np.ascontiguousarray(array).data)
        if self.own is not None:
            for frame in (self.own.frame, self.own.parsed):
                kinds = [(name, str(dtype), _levels(dtype)) for name, dtype in frame.dtypes.items()]
                digest.update(repr((kinds, self.own.labels.tolist())).encode())
                # A cell that is no number can be a list, which has no hash.
                hashable = frame.astype({name: "str" for name, dtype in frame.dtypes.items() if dtype.kind == "O"})
                digest.update(pd.util.hash_pandas_object(hashable, index=False).to_numpy().tobytes())
        return digest.hexdigest()


def encode(dataset: Dataset, *, keep_frame: bool) -> Problem:
    features = dataset.features
    width = sum(1 + _CALENDAR_PARTS if dtype.kind == "M" else 1 for dtype in features.dtypes)
    matrix, is_category = np.empty((len(features), width), dtype=np.float32), list[bool]()
    for name in sorted(features.columns, key=lambda name: (name.casefold(), name)):
        column = features[name]
        categorical = isinstance(column.dtype, pd.CategoricalDtype)
        if categorical:
            codes = column.cat.codes.to_numpy()
            parts = [np.where(codes < 0, np.nan, codes)]
        elif column.dtype.kind == "M":
            days = (column - column.min()) / pd.Timedelta(days=1)
            calendar = (column.dt.month, column.dt.day_of_week, column.dt.hour)
            parts = [part.to_numpy(dtype=float, na_value=np.nan) for part in (days, *calendar)]
        else:
            parts = [_within_float32(column.to_numpy(dtype=float))]
        for part in parts:
            matrix[:, len(is_category)] = part
            is_category.append(categorical)
    return Problem(
        matrix=matrix,
        is_category=np.array(is_category),
        y=dataset.y,
        classes=len(dataset.summary.classes),
        own=own_data(dataset) if keep_frame else None,
    )


def _within_float32(values: Values) -> Values:
    """Shift and scale a column whose differences float32 would lose, such as timestamps in nanoseconds."""
    sample = values[:: max(1, len(values) // 2_000)]
    sample = sample[np.isfinite(sample) & (sample != 0)]
    if len(sample):
        middle = np.median(sample)
        if abs(middle) > _FAR_FROM_ZERO * np.median(np.abs(sample - middle)) > 0:
            values, sample = values - middle, sample - middle
        size = np.median(np.abs(sample))
        if size > 0 and not _SMALLEST_USUAL < size < _LARGEST_USUAL:
            values = values / size
    return np.asarray(np.clip(values, -_LARGEST, _LARGEST))


def _levels(dtype: object) -> object:
    return (dtype.categories.tolist(), dtype.ordered) if isinstance(dtype, pd.CategoricalDtype) else None
