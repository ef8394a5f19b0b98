"""The linear model that minimises each task's loss."""

from typing import Any, Self

import numpy as np

from splitsize_core.arrays import Floats, Values
from splitsize_core.models.built_in.entry import stop_if_asked
from splitsize_core.models.fitted import FitInput
from splitsize_core.settings import WIDE_FROM
from splitsize_core.tasks import AbsoluteError, LogLink

# In each round, a smaller residual counts as this large. The target is scaled to a mean absolute deviation of 1.
_LEAST_RESIDUALS = np.geomspace(0.5, 0.001, 12)


def linear_model(given: FitInput, penalty: float, looser: float) -> Any:
    """Unfitted. The penalty is set against the loss summed over all rows."""
    from sklearn.linear_model import LogisticRegression, Ridge, TweedieRegressor

    task = given.task
    if task.has_classes:
        estimator = LogisticRegression(max_iter=1_000, tol=looser * 1e-4)
        # Before scikit-learn 1.10, LogisticRegression takes only C. From 1.10 on, C is deprecated.
        return estimator.set_params(**{"alpha": penalty} if "alpha" in estimator.get_params() else {"C": 1 / penalty})
    if isinstance(task, LogLink):
        solver = "lbfgs" if len(given.problem.is_category) > WIDE_FROM else "newton-cholesky"
        alpha = penalty / len(given.train)
        return TweedieRegressor(power=task.power, link="log", alpha=alpha, solver=solver, max_iter=300)
    if isinstance(task, AbsoluteError):
        return _MedianRegression(Ridge(penalty, tol=1e-6))
    return Ridge(penalty, copy_X=False, tol=1e-6)


class _MedianRegression:
    """Least absolute errors, by iteratively reweighted ridge regressions (Schlossmacher 1973).

    scikit-learn's QuantileRegressor solves a linear program, which takes seconds on a few thousand rows.
    """

    def __init__(self, ridge: Any) -> None:
        self._ridge = ridge

    def fit(self, X: Any, y: Values, sample_weight: Floats | None = None) -> Self:
        weights, residuals = 1.0 if sample_weight is None else sample_weight, y
        for least in _LEAST_RESIDUALS:
            stop_if_asked()
            residuals = y - self._ridge.fit(X, y, weights / np.maximum(np.abs(residuals), least)).predict(X)
        return self

    def predict(self, X: Any) -> Values:
        return np.asarray(self._ridge.predict(X))
