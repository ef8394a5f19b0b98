"""Choosing a wide table's most promising columns for trees, from a fit's training rows alone.

Among thousands of columns and few rows, trees spend their time and most of their splits on noise. Ranking the columns
one by one and keeping the first is sure independence screening (Fan and Lv 2008).
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from splitsize_core.arrays import Rows, Values
from splitsize_core.modeling.encoding import Problem
from splitsize_core.modeling.fitted import FitInput, FittedModel
from splitsize_core.modeling.scaling import CLIP, column_blocks
from splitsize_core.settings import WIDE_FROM

# With more rows, trees can find columns that matter only together, which a ranking one by one would miss.
_KEPT_PER_ROW = 0.5


def features_kept(rows: float, features: int) -> int:
    return min(features, max(WIDE_FROM, int(_KEPT_PER_ROW * rows)))


def fit_screened(given: FitInput, fit: Callable[[FitInput], FittedModel]) -> FittedModel:
    """`fit` must take the matrix as it is. A table that is not wide reaches it unchanged."""
    problem, features = given.problem, len(set(given.problem.sources))
    dropped = features - features_kept(len(given.train), features)
    if not dropped:
        return fit(given)
    kept = np.sort(np.argsort(_associations(given), kind="stable")[dropped:])
    columns = partial(_kept_columns, kept)
    narrow = Problem(columns(problem, given.train), problem.is_category[kept], given.outcome, None)
    return replace(fit(replace(given, problem=narrow, train=np.arange(len(given.train)))), columns=columns)


def _kept_columns(kept: Rows, problem: Problem, rows: Rows) -> Values:
    return problem.matrix[np.ix_(rows, kept)]


def _associations(given: FitInput) -> Values:
    """Each column's largest correlation with the target or with a class: as it is, squared, or by its gaps."""
    targets = _standardised(np.atleast_2d(given.task.perfect(given.outcome.y).T))
    found = np.zeros(given.problem.matrix.shape[1])
    for block, values in column_blocks(given.problem, given.train, np.arange(len(found))):
        gaps = np.isnan(values)
        known = np.where(gaps, 0, values)
        means = known.sum(axis=1, keepdims=True) / np.maximum((~gaps).sum(axis=1, keepdims=True), 1)
        scaled = _standardised(np.where(gaps, means, known)).clip(-CLIP, CLIP)
        forms = [scaled, scaled**2, gaps.astype(float)] if gaps.any() else [scaled, scaled**2]
        found[block] = np.max([np.abs(_standardised(form) @ targets.T).max(axis=1) for form in forms], axis=0)
    return found


def _standardised(lines: Values) -> Values:
    spreads = lines.std(axis=1, keepdims=True)
    return np.asarray((lines - lines.mean(axis=1, keepdims=True)) / np.where(spreads > 0, spreads, 1))
