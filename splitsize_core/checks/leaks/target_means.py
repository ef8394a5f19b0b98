"""Columns made from the target: its mean over the rows of a street or a product, with each row's own value in it.

Rows that share a value of an honest column have a mean target that misses the value by sampling error. Where the
column was computed from these very rows, that error is absent. So the test is for a fit that is too good.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import chdtr

from splitsize_core.arrays import Values
from splitsize_core.datasets.target import label_values
from splitsize_core.tasks import Outcome

LEAST_VALUES = 3
MOST_CLASSES = 10
# In standard deviations of the target: how far the column's mean may lie from the target's, and what rounding may do.
SAME_MEAN, ROUNDING = 0.1, 0.01
# Regressing the target on its own group mean gives a slope of 1. Few other columns come close, so this is tested first.
LEAST_SLOPE = 0.8
# The chi-squared statistic must be below ERROR_LEFT times its expected value, with a lower-tail p-value below
# BY_CHANCE.
ERROR_LEFT, BY_CHANCE = 0.1, 1e-4
# The same must hold for this share of the values one by one, so that one large group of rows cannot decide.
MOST_VALUES = 0.75
# Means that were shrunk towards the overall mean give a slope above 1. Fitting that line needs this many values.
LEAST_VALUES_FOR_A_LINE = 10
# The share of the target's variance that a column must give away. Each group's mean takes in about one row's worth,
# so the means of a few large groups do no harm.
LEAST_HARM = 0.01


def find_target_means(features: pd.DataFrame, outcome: Outcome) -> tuple[str, ...]:
    """The columns that hold the target's mean over the rows that share their value, or that as a percentage."""
    numbers = features.select_dtypes("float")
    means, found = numbers.mean(), set()
    for y, scale in _averaged(outcome):
        for name in means.index[(means / scale - y.mean()).abs() <= SAME_MEAN * y.std()]:
            column = numbers[name].to_numpy() / scale
            known = ~np.isnan(column)
            if _is_mean_of(column[known], y[known].astype(float)):
                found.add(name)
    return tuple(sorted(found))


def _averaged(outcome: Outcome) -> list[tuple[NDArray[Any], int]]:
    """What could have been averaged, and the factor that the mean could have been multiplied by."""
    if not outcome.classes:
        return [(outcome.y, 1)]
    codes = range(len(outcome.classes)) if len(outcome.classes) <= MOST_CLASSES else ()
    shares = [(outcome.y == code, scale) for code in codes for scale in (1, 100)]
    labels = label_values(list(outcome.classes))
    return shares if np.isnan(labels).any() else [*shares, (labels[outcome.y], 1)]


def _is_mean_of(column: Values, y: Values) -> bool:
    centred = column - column.mean()
    if centred @ y < LEAST_SLOPE * (centred @ centred):
        return False
    group, values = pd.factorize(column)
    if not LEAST_VALUES <= len(values) < len(y):
        return False
    sizes, totals = np.bincount(group), np.bincount(group, y)
    means = totals / sizes
    squares = np.bincount(group, (y - means[group]) ** 2)
    mixed = squares > (ROUNDING * y.std()) ** 2
    explained = 1 - squares.sum() / (len(y) * y.var()) if mixed.any() else 0.0
    if min(_groups_behind(sizes, totals, y) / len(y), explained) < LEAST_HARM:
        return False
    expected, degrees_of_freedom = values, len(values)
    if len(values) >= LEAST_VALUES_FOR_A_LINE:
        line = np.polynomial.Polynomial.fit(values, means, 1, w=np.sqrt(sizes))
        if line.deriv()(0) > 1:
            expected, degrees_of_freedom = line(values), len(values) - 2
    misses = sizes * np.maximum(np.abs(means - expected) - ROUNDING * y.std(), 0) ** 2
    chi_squared = misses.sum() / (squares.sum() / (len(y) - len(values)))
    too_good = chi_squared < ERROR_LEFT * degrees_of_freedom and chdtr(degrees_of_freedom, chi_squared) < BY_CHANCE
    one_by_one = misses[mixed] < ERROR_LEFT * squares[mixed] / (sizes[mixed] - 1)
    return bool(too_good and one_by_one.mean() >= MOST_VALUES)


def _groups_behind(sizes: NDArray[Any], totals: Values, y: Values) -> int:
    """Estimate the number of groups. Small groups can have equal means: 21 of 84 rows may be 21 groups with 1 of 4."""
    if not np.isin(y, (0, 1)).all():
        return len(sizes)
    return int(np.gcd(sizes, totals.astype(np.intp)).sum())
