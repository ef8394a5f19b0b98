"""Features as linear models and networks take them: imputed, scaled and one-hot encoded, all learned in the fit."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from splitsize_core.arrays import Rows, Values
from splitsize_core.modeling.encoding import Problem

MOST_LEVELS = 50
# With more of its cells filled, a sparse matrix is multiplied no sooner than a dense one.
_MOST_FILLED = 0.3


class Scaler:
    """Learns from the training rows, and is then called with any rows.

    Gaps get their column's median, and each column with gaps gets a flag. It works column by column, because
    scikit-learn's imputer and scaler would hold four copies of a huge file at once.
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
        from sklearn.preprocessing import OneHotEncoder

        self._dtype, self._clip, self._numbers, flags = dtype, clip, list[_Number](), list[_Number]()
        for column in np.flatnonzero(~problem.is_category):
            values = problem.matrix[train, column].astype(float)
            gaps = np.isnan(values)
            median = 0.0 if gaps.all() else float(np.median(values[~gaps]))
            self._numbers.append(_Number(column, median, *_moments(np.where(gaps, median, values), standardise)))
            if gaps.any():
                flags.append(_Number(column, None, *_moments(gaps.astype(float), standardise)))
        self._numbers += flags
        self._levels, self._is_sparse = None, False
        if problem.is_category.any():
            self._levels = OneHotEncoder(handle_unknown="ignore", max_categories=MOST_LEVELS, dtype=dtype)
            self._levels.fit(problem.matrix[np.ix_(train, problem.is_category)])
            width = len(self._numbers) + len(self._levels.get_feature_names_out())
            filled = len(self._numbers) + problem.is_category.sum()
            self._is_sparse = len(train) * width >= sparse_from and filled < _MOST_FILLED * width

    def __call__(self, problem: Problem, rows: Rows) -> Any:
        numbers = np.empty((len(rows), len(self._numbers)), self._dtype)
        for place, (column, median, mean, sd) in enumerate(self._numbers):
            values = problem.matrix[rows, column].astype(float)
            gaps = np.isnan(values)
            numbers[:, place] = ((gaps if median is None else np.where(gaps, median, values)) - mean) / sd
        numbers.clip(-self._clip, self._clip, out=numbers)
        if self._levels is None:
            return numbers
        levels = self._levels.transform(problem.matrix[np.ix_(rows, problem.is_category)])
        if self._is_sparse:
            return sparse.hstack([sparse.csr_array(numbers), levels], format="csr")
        return np.hstack([numbers, levels.toarray()])


class _Number(NamedTuple):
    column: np.intp
    median: float | None
    """None for the flag that says where the column has gaps."""
    mean: float
    sd: float


def _moments(values: Values, standardise: bool) -> tuple[float, float]:
    if not standardise:
        return 0.0, 1.0
    return float(values.mean()), float(values.std()) if np.ptp(values) else 1.0
