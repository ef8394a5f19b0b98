"""Boosted trees, by XGBoost."""

import sys
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from typing import Any

import numpy as np

from splitsize_core.arrays import Values
from splitsize_core.models.built_in.entry import Params, stop_if_asked
from splitsize_core.models.fitted import FitInput, FittedModel, matrix_rows

# XGBoost's quantile form takes longer to build, but a fraction of the memory.
_QUANTILE_FORM_CELLS = 2_000_000
_INSTALL_OPENMP = {
    "darwin": "Run `brew install libomp`",
    "win32": "Install the Microsoft Visual C++ Redistributable",
    "linux": "Install your system's libgomp package (libgomp1 on Debian and Ubuntu)",
}


@cache
def xgboost_trouble() -> str | None:
    try:
        # Removing one of its two builds leaves an empty package behind.
        import_module("xgboost").Booster  # noqa: B018
    except (ImportError, AttributeError):
        return "XGBoost is not installed, or not whole. Run `pip install --force-reinstall --no-deps xgboost`"
    except (OSError, ValueError):  # XGBoostError is a ValueError.
        install = _INSTALL_OPENMP.get(sys.platform, _INSTALL_OPENMP["linux"])
        return f"XGBoost could not load, most likely because this machine lacks OpenMP. {install}"
    return None


@dataclass(frozen=True)
class _Boosted:
    """Wraps a booster. XGBoost's own estimators hold the interpreter lock between trees, and cannot be stopped."""

    booster: Any

    def predict(self, X: Values) -> Values:
        return np.asarray(self.booster.inplace_predict(X))

    def predict_proba(self, X: Values) -> Values:
        found = self.predict(X)
        return np.column_stack([1 - found, found]) if found.ndim == 1 else found


def boost(given: FitInput, trees: int, **options: float) -> FittedModel:
    """`options` are XGBoost's own."""
    import xgboost

    settings = {**given.task.objective(), "nthread": 1, "seed": given.seed, **options}
    form: Any = xgboost.DMatrix
    if given.problem.matrix.size > _QUANTILE_FORM_CELLS:
        form = partial(xgboost.QuantileDMatrix, max_bin=options.get("max_bin"))
    y, weights = given.outcome.y, given.outcome.weights
    rows = form(given.problem.matrix[given.train], y, weight=weights, nthread=1, enable_categorical=False)
    booster = xgboost.Booster(settings, [rows])
    for tree in range(trees):
        stop_if_asked()
        booster.update(rows, tree)
    return FittedModel(_Boosted(booster), matrix_rows)


def boosting_seconds(rows: float, columns: int, classes: int, params: Params) -> float:
    trees = params["n_estimators"] * {0: 2, 2: 1}.get(classes, classes)
    return float(trees * (columns + 4) * (min(rows, 2_500) ** 0.5 * 6e-7 + rows * 3e-9))
