"""Features as linear models and networks take them: imputed, scaled and one-hot encoded, all learned in the fit."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from splitsize_core.arrays import Rows, Values
from splitsize_core.modeling.encoding import Problem

MOST_LEVELS = 50
# With more of its cells filled, a sparse matrix is multiplied no sooner than a dense one.
_MOST_FILLED = 0.3


def scaled(
    problem: Problem, train: Rows, held_out: Rows, *, sparse_from: float = np.inf, dtype: DTypeLike = np.float64
) -> list[Any]:
    """The training and the held-out rows. They are sparse if that pays and they have `sparse_from` cells."""
    from sklearn.preprocessing import OneHotEncoder

    parts = (train, held_out)
    numbers = _numbers(problem.matrix, np.flatnonzero(~problem.is_category), parts, dtype)
    if not problem.is_category.any():
        return numbers
    codes = [problem.matrix[np.ix_(rows, problem.is_category)] for rows in parts]
    encoder = OneHotEncoder(handle_unknown="ignore", max_categories=MOST_LEVELS, dtype=dtype)
    levels = [encoder.fit_transform(codes[0]), encoder.transform(codes[1])]
    cells = numbers[0].size + len(train) * levels[0].shape[1]
    if cells >= sparse_from and numbers[0].size + levels[0].nnz < _MOST_FILLED * cells:
        return [sparse.hstack([sparse.csr_array(a), b], format="csr") for a, b in zip(numbers, levels, strict=True)]
    return [np.hstack([a, b.toarray()]) for a, b in zip(numbers, levels, strict=True)]


def _numbers(matrix: Values, columns: Rows, parts: tuple[Rows, Rows], dtype: DTypeLike) -> list[Values]:
    """Medians in the gaps, then a flag for each column with gaps, all standardised.

    It goes column by column, as scikit-learn's imputer and scaler would hold four copies of a huge file at once.
    """
    gappy = [column for column in columns if np.isnan(matrix[parts[0], column]).any()]
    found = [np.empty((len(rows), len(columns) + len(gappy)), dtype) for rows in parts]
    for place, column in enumerate([*columns, *gappy]):
        values = [matrix[rows, column].astype(float) for rows in parts]
        gaps = [np.isnan(each) for each in values]
        if place >= len(columns):
            values = [each.astype(float) for each in gaps]
        elif any(each.any() for each in gaps):
            median = 0.0 if gaps[0].all() else np.median(values[0][~gaps[0]])
            values = [np.where(gap, median, each) for gap, each in zip(gaps, values, strict=True)]
        middle, spread = values[0].mean(), values[0].std() if np.ptp(values[0]) else 1.0
        for table, each in zip(found, values, strict=True):
            table[:, place] = (each - middle) / spread
    return found
