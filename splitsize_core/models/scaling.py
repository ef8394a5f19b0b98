"""Features as linear models and networks take them: imputed, scaled and one-hot encoded, all learned in the fit."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from splitsize_core.arrays import Rows, Values
from splitsize_core.models.encoding import Problem

MOST_LEVELS = 50
# In standard deviations. One wild value then cannot decide a linear model's prediction.
CLIP = 5.0
_CELLS_AT_ONCE = 100_000
# With more of its cells filled, a sparse matrix is multiplied no sooner than a dense one.
_MOST_FILLED = 0.3


class Scaler:
    """Learns from the training rows, and is then called with any rows.

    Gaps get their column's median, and each column with gaps gets a flag. It takes a few columns at a time,
    because scikit-learn's imputer and scaler would hold four copies of a huge file at once. On a small file, they and
    its encoder take over ten times as long, which is longer than the linear model's fit.
    """

    def __init__(
        self,
        problem: Problem,
        train: Rows,
        *,
        standardise: bool = True,
        clip: float = np.inf,
        sparse_from: float = np.inf,
        dtype: DTypeLike = np.float64,
    ) -> None:
        """Standardised numbers are held within ±`clip`.

        The result is sparse if that pays and the training rows have at least `sparse_from` cells.
        """
        self._dtype, self._clip, self._columns = dtype, clip, np.flatnonzero(~problem.is_category)
        self._medians, has_gaps = np.zeros(len(self._columns)), np.zeros(len(self._columns), dtype=bool)
        moments, flag_moments = np.zeros((2, 2, len(self._columns)))
        for block, values in column_blocks(problem, train, self._columns):
            gaps = np.isnan(values)
            self._medians[block], has_gaps[block] = _medians(values, gaps), gaps.any(axis=1)
            moments[:, block] = _moments(np.where(gaps, self._medians[block, None], values), standardise)
            if gaps.any():
                flag_moments[:, block] = _moments(gaps.astype(float), standardise)
        self._flagged = self._columns[has_gaps]
        self._moments, self._flag_moments = moments, flag_moments[:, has_gaps]
        numbers = len(self._columns) + len(self._flagged)
        self._levels = [_Levels(problem, train, column) for column in np.flatnonzero(problem.is_category)]
        self._width = numbers + sum(levels.width for levels in self._levels)
        filled = numbers + len(self._levels)
        self._is_sparse = len(train) * self._width >= sparse_from and filled < _MOST_FILLED * self._width

    def __call__(self, problem: Problem, rows: Rows) -> Any:
        numbers = np.empty((len(rows), len(self._columns) + len(self._flagged)), self._dtype)
        scaled, flags = np.split(numbers, [len(self._columns)], axis=1)
        for block, values in column_blocks(problem, rows, self._columns):
            means, sds = self._moments[:, block]
            scaled[:, block] = (np.where(np.isnan(values.T), self._medians[block], values.T) - means) / sds
        for block, values in column_blocks(problem, rows, self._flagged):
            means, sds = self._flag_moments[:, block]
            flags[:, block] = (np.isnan(values.T) - means) / sds
        numbers.clip(-self._clip, self._clip, out=numbers)
        if not self._levels:
            return numbers
        # Each row has one cell for each number and for each category. That of an unknown level holds 0.
        places = np.empty((len(rows), numbers.shape[1] + len(self._levels)), dtype=np.int32)
        cells, first = np.empty(places.shape, self._dtype), numbers.shape[1]
        places[:, :first], cells[:, :first] = np.arange(first), numbers
        for column, levels in enumerate(self._levels, start=first):
            place, cells[:, column] = levels.find(problem, rows)
            places[:, column] = first + place
            first += levels.width
        starts = np.arange(len(rows) + 1) * places.shape[1]
        table = sparse.csr_array((cells.ravel(), places.ravel(), starts), shape=(len(rows), self._width))
        return table if self._is_sparse else table.toarray()


class _Levels:
    """One-hot columns as scikit-learn's `OneHotEncoder` makes them with `max_categories`.

    That encoder took longer than a linear model's fit, and held the interpreter lock that other fits wait for.
    """

    def __init__(self, problem: Problem, train: Rows, column: np.intp) -> None:
        self._column = column
        self._codes, counts = np.unique(self._codes_of(problem, train), return_counts=True)
        has_own_column = np.zeros(len(counts), dtype=bool)
        has_own_column[np.argsort(counts, kind="stable")[-(MOST_LEVELS - 1) :]] = True
        self.width = min(len(counts), MOST_LEVELS)
        # The rarer levels share the last column.
        self._places = np.where(has_own_column, has_own_column.cumsum() - 1, self.width - 1)

    def _codes_of(self, problem: Problem, rows: Rows) -> Values:
        """A gap is a level of its own, which comes last."""
        return np.asarray(np.fmin(problem.matrix[rows, self._column], np.inf))

    def find(self, problem: Problem, rows: Rows) -> tuple[Rows, Values]:
        """Each row's column, and whether the training rows had its level."""
        codes = self._codes_of(problem, rows)
        nearest = np.searchsorted(self._codes, codes).clip(max=len(self._codes) - 1)
        return self._places[nearest], self._codes[nearest] == codes


def column_blocks(problem: Problem, rows: Rows, columns: Rows) -> Iterator[tuple[slice, Values]]:
    """Slices of `columns`, each with its values in double precision and a line for each column."""
    step = max(_CELLS_AT_ONCE // max(len(rows), 1), 1)
    for start in range(0, len(columns), step):
        block = slice(start, start + step)
        yield block, problem.matrix[np.ix_(rows, columns[block])].T.astype(float, order="C")


def _medians(lines: Values, gaps: Values) -> Values:
    """0 for a line that has only gaps. NumPy's nanmedian would loop over the lines in Python."""
    known = (~gaps).sum(axis=1)
    middle = np.take_along_axis(np.sort(lines, axis=1), np.column_stack([(known - 1) // 2, known // 2]), axis=1)
    return np.where(known > 0, middle.mean(axis=1), 0.0)


def _moments(lines: Values, standardise: bool) -> tuple[Values, Values]:
    if not standardise:
        return np.zeros(len(lines)), np.ones(len(lines))
    return lines.mean(axis=1), np.where(np.ptp(lines, axis=1) > 0, lines.std(axis=1), 1.0)
