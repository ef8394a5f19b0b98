"""How long XGBoost takes on this data and this machine. For display only: no choice of fits may rest on it."""

import timeit
from functools import cache

import numpy as np

from splitsize_core.data import DataSummary
from splitsize_core.modeling.models import Params

# A tree's cost, by least squares on the fits of the public files of benchmarks/speed.py. It searches each value of
# each column at each branch, on top of a fixed cost that equals so many values, and then passes over the cells.
_VALUE_SECONDS, _FIXED_VALUES, _CELL_SECONDS = 5e-7, 200, 6e-9
# A tree branches less with fewer rows than this, and where its class is rarer than this, by these powers.
_FULL_TREE_ROWS, _ROWS_POWER = 2_500, 1 / 3
_FULL_TREE_SHARE, _SHARE_POWER = 0.2, 0.7
_USUAL_VALUES = 100
_PROBE_ROWS, _PROBE_COLUMNS, _PROBE_TREES = 2_000, 10, 25
# The probe's quickest tree on a machine where the costs above hold. Set so that the estimates in benchmarks/speed.py
# centre on the times of the runs.
_PROBE_SECONDS = 1.9e-3


def boosting_seconds(data: DataSummary, rows: float, params: Params) -> float:
    """One fit on one core, on a machine whose `slowness` is 1."""
    classes, columns = len(data.classes), len(data.features)
    trees, class_fill = params["n_estimators"], 1.0
    if classes > 2:
        trees, class_fill = trees * classes, 1 / classes
    elif classes:
        class_fill = min(min(data.classes.values()) / data.rows / _FULL_TREE_SHARE, 1)
    branching = class_fill**_SHARE_POWER * min(rows / _FULL_TREE_ROWS, 1) ** _ROWS_POWER
    values = columns * (data.mean_values or _USUAL_VALUES) + _FIXED_VALUES
    return float(trees * (branching * _VALUE_SECONDS * values + _CELL_SECONDS * rows * columns))


@cache
def slowness() -> float:
    """From the quickest of a few trees, as the result is kept for longer than a busy moment lasts."""
    import xgboost

    X = np.random.default_rng(0).normal(size=(_PROBE_ROWS, _PROBE_COLUMNS))
    rows = xgboost.DMatrix(X, X.sum(axis=1), nthread=1)
    booster = xgboost.Booster({"eta": 0.03, "nthread": 1}, [rows])
    seconds = timeit.repeat(lambda: booster.update(rows, booster.num_boosted_rounds()), repeat=_PROBE_TREES, number=1)
    return min(seconds) / _PROBE_SECONDS
