"""A dataset as the numbers that models take, encoded once for all fits.

Nothing here depends on the target or changes what a model can learn. Imputing, scaling, merging rare
levels and weighting words do learn from data, so they happen inside each fit.
"""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from splitsize_core.arrays import Rows, Values
from splitsize_core.datasets.dataset import Dataset
from splitsize_core.models.n_grams import CountedTexts
from splitsize_core.models.own_data import OwnData, own_data
from splitsize_core.tasks import Outcome

_LARGEST = 1e30
# Single precision keeps seven digits. So a column is centred if its median is this many median absolute deviations from
# 0, and rescaled if its values are very small or very large.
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
    outcome: Outcome
    own: OwnData | None
    """Kept only for users' own estimators."""
    sources: tuple[str, ...] = ()
    """For each column of the matrix, the name of the feature that it came from."""
    texts: dict[int, CountedTexts] = field(default_factory=dict)
    """For each column of the matrix that stands for free text, the texts that its codes point to."""

    def texts_of(self, rows: Rows) -> list[tuple[CountedTexts, Rows]]:
        """For each column of free text: its texts, and the place of each of these rows among them."""
        return [(texts, self.matrix[rows, column].astype(np.intp)) for column, texts in self.texts.items()]

    def rearranged(self, rows: Rows, donors: Rows, features: Sequence[Collection[str]]) -> "Problem":
        """A copy of `rows` for each entry of `features`, one below the other.

        In each copy, the features that the entry names take their values from the rows `donors` instead.
        """
        stacked = np.tile(rows, len(features))
        matrix = self.matrix[stacked]
        for copy, names in zip(np.split(matrix, len(features)), map(set, features), strict=True):
            columns = np.flatnonzero([name in names for name in self.sources])
            copy[:, columns] = self.matrix[np.ix_(donors, columns)]

        def rearrange(frame: pd.DataFrame) -> pd.DataFrame:
            kept, given = (frame.iloc[some].reset_index(drop=True) for some in (rows, donors))
            copies = [kept.drop(columns=names).join(given[names])[frame.columns] for names in map(list, features)]
            return pd.concat(copies, ignore_index=True)

        own = self.own and replace(self.own, frame=rearrange(self.own.frame), parsed=rearrange(self.own.parsed))
        return replace(self, matrix=matrix, outcome=self.outcome[stacked], own=own)

    def sorted_by_features(self, rows: Rows) -> Rows:
        """The same rows, with similar ones as neighbours. They take the same branches, so trees grow sooner."""
        return rows[np.argsort(self._sort_rank[rows], kind="stable")]

    @cached_property
    def _sort_rank(self) -> Rows:
        """Each row's place when sorted by the columns with the fewest levels."""
        sample = self.matrix[:: max(1, len(self.matrix) // 2_000)]
        levels = np.array([len(np.unique(column)) for column in sample.T])
        columns = [column for column in np.argsort(levels, kind="stable") if levels[column] <= _FEW_LEVELS]
        keys = [self.matrix[:, column] for column in reversed(columns[:_SORTED_BY_AT_MOST])]
        return np.argsort(np.lexsort(keys)) if keys else np.zeros(len(self.matrix), dtype=int)

    @cached_property
    def sha256(self) -> str:
        digest = hashlib.sha256(repr((self.matrix.shape, self.outcome.task)).encode())
        targets = [array for array in (self.outcome.y, self.outcome.weights) if array is not None]
        for array in (self.matrix, self.is_category, *targets, *(texts.hashes for texts in self.texts.values())):
            digest.update(np.ascontiguousarray(array).data)
        if self.own is not None:
            for frame in (self.own.frame, self.own.parsed):
                kinds = [(name, str(dtype), _levels(dtype)) for name, dtype in frame.dtypes.items()]
                digest.update(repr((kinds, self.own.types.labels.tolist())).encode())
                # A cell that is no number can be a list, which has no hash.
                hashable = frame.astype({name: "str" for name, dtype in frame.dtypes.items() if dtype.kind == "O"})
                digest.update(pd.util.hash_pandas_object(hashable, index=False).to_numpy().tobytes())
        return digest.hexdigest()


class Encoder:
    """Turns a table into the matrix of a `Problem`, and any later table with those columns in the same way."""

    def __init__(self, features: pd.DataFrame, texts: Collection[str] = ()) -> None:
        """`features` holds numbers, categories and dates. The categories named in `texts` are free text."""
        self._texts = set(texts)
        self._names = sorted(features.columns, key=lambda name: (name.casefold(), name))
        categories = features.select_dtypes("category").items()
        self._levels = {name: column.cat.categories for name, column in categories if name not in self._texts}
        self._first_dates = {name: column.min() for name, column in features.select_dtypes("datetime").items()}
        numbers = features.select_dtypes("number")
        self._scales = {name: _float32_scale(column.to_numpy(dtype=float)) for name, column in numbers.items()}
        widths = [1 + _CALENDAR_PARTS if name in self._first_dates else 1 for name in self._names]
        self.is_category = np.repeat([name in self._levels for name in self._names], widths)
        self.sources = tuple(name for name, width in zip(self._names, widths, strict=True) for _ in range(width))

    def problem(self, features: pd.DataFrame, outcome: Outcome, own: OwnData | None) -> Problem:
        matrix = np.empty((len(features), len(self.is_category)), dtype=np.float32)
        parts = (part for name in self._names for part in self._parts(name, features[name]))
        for place, part in enumerate(parts):
            matrix[:, place] = part
        texts = {
            place: CountedTexts.of(features[name].cat.categories)
            for place, name in enumerate(self.sources)
            if name in self._texts
        }
        return Problem(matrix, self.is_category, outcome, own, self.sources, texts)

    def _parts(self, name: str, column: pd.Series) -> list[Values]:
        if name in self._texts:
            return [column.cat.codes.to_numpy()]
        if name in self._levels:
            # A level that the first table did not have counts as missing.
            codes = column.cat.set_categories(self._levels[name]).cat.codes.to_numpy()
            return [np.where(codes < 0, np.nan, codes)]
        if name in self._first_dates:
            days = (column - self._first_dates[name]) / pd.Timedelta(days=1)
            calendar = (column.dt.month, column.dt.day_of_week, column.dt.hour)
            return [part.to_numpy(dtype=float, na_value=np.nan) for part in (days, *calendar)]
        centre, scale = self._scales[name]
        return [np.clip((column.to_numpy(dtype=float) - centre) / scale, -_LARGEST, _LARGEST)]


def encode(dataset: Dataset, *, keep_frame: bool) -> Problem:
    encoder = Encoder(dataset.features, dataset.summary.of_kind("text"))
    own = own_data(dataset) if keep_frame else None
    return encoder.problem(dataset.features, dataset.outcome, own)


def _float32_scale(values: Values) -> tuple[float, float]:
    """A centre and a scale for a column whose differences float32 would lose, such as timestamps in nanoseconds."""
    sample = values[:: max(1, len(values) // 2_000)]
    sample = sample[np.isfinite(sample) & (sample != 0)]
    if not len(sample):
        return 0.0, 1.0
    median = float(np.median(sample))
    centre = median if abs(median) > _FAR_FROM_ZERO * np.median(np.abs(sample - median)) > 0 else 0.0
    size = float(np.median(np.abs(sample - centre)))
    return centre, size if size > 0 and not _SMALLEST_USUAL < size < _LARGEST_USUAL else 1.0


def _levels(dtype: object) -> object:
    return (dtype.categories.tolist(), dtype.ordered) if isinstance(dtype, pd.CategoricalDtype) else None
