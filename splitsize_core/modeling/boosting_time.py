"""How long XGBoost takes on this data and this machine. For display only: no choice of fits may rest on it."""

import time
from functools import cache

import numpy as np

from splitsize_core.data import DataSummary
from splitsize_core.data.dataset import MOST_VALUES
from splitsize_core.modeling.models import Params

# A tree's cost, set on the public files of benchmarks/speed.py. It searches each value of each column at each
# branch, on top of a fixed cost that equals so many values, and then passes over the cells.
_VALUE_SECONDS, _FIXED_VALUES, _CELL_SECONDS = 7.5e-7, 600, 8e-9
# Trees for classes branch less than those for values, and less still with few rows or a rare class.
_BRANCHING_OF_CLASSES, _FULL_TREE_ROWS, _FULL_TREE_SHARE = 0.85, 2_500, 0.2
_USUAL_VALUES = 100
_PROBE_ROWS, _PROBE_COLUMNS, _PROBE_TREES = 2_000, 10, 25


def boosting_seconds(data: DataSummary, rows: float, params: Params) -> float:
    """One fit on one core, on a machine whose `slowness` is 1."""
    classes, trees, branching = len(data.classes), params["n_estimators"], 1.0
    if classes:
        filled = 1 / classes if classes > 2 else min(min(data.classes.values()) / data.rows / _FULL_TREE_SHARE, 1)
        branching = _BRANCHING_OF_CLASSES * (filled * min(rows / _FULL_TREE_ROWS, 1)) ** 0.5
    if classes > 2:
        trees *= classes
    return float(trees * _tree_seconds(rows, len(data.features), data.mean_values or _USUAL_VALUES, branching))


def _tree_seconds(rows: float, columns: int, values: float, branching: float) -> float:
    return branching * _VALUE_SECONDS * (columns * values + _FIXED_VALUES) + _CELL_SECONDS * rows * columns


@cache
def slowness() -> float:
    """The time of a few trees here, under a tenth of a second, over what the formula gives for them."""
    import xgboost

    X = np.random.default_rng(0).normal(size=(_PROBE_ROWS, _PROBE_COLUMNS))
    rows = xgboost.DMatrix(X, X.sum(axis=1), nthread=1)
    booster = xgboost.Booster({"eta": 0.03, "nthread": 1}, [rows])
    booster.update(rows, 0)  # The first tree also sorts the values.
    # This thread's own time, as the result is kept for longer than a busy moment lasts.
    started = time.thread_time()
    for tree in range(_PROBE_TREES):
        booster.update(rows, 1 + tree)
    expected = _PROBE_TREES * _tree_seconds(_PROBE_ROWS, _PROBE_COLUMNS, MOST_VALUES, 1.0)
    # A coarse clock may not have moved.
    return (time.thread_time() - started) / expected or 1.0
