"""The four models that users choose by name."""

from typing import Any

import numpy as np

from splitsize_core.models.built_in.boosting import boost, boosting_seconds, xgboost_trouble
from splitsize_core.models.built_in.entry import ModelEntry, Param, Params, stop_if_asked
from splitsize_core.models.built_in.linear import linear_model
from splitsize_core.models.fitted import FitInput, FittedModel, matrix_rows
from splitsize_core.models.scaling import Scaler
from splitsize_core.tasks import AbsoluteError, LogLink, Task

# So many float64 cells take 400 MB. Above this, memory is saved: Ridge takes sparse input and so loses its exact
# solver, and logistic regression keeps the features in single precision.
_HUGE_CELLS = 50_000_000
_TREES_AT_ONCE = 25
"""A forest checks for a cancel after this many trees. Smaller batches are slower, as each validates the input again."""


def _xgboost(given: FitInput, params: Params) -> FittedModel:
    return boost(given, params["n_estimators"], eta=params["learning_rate"], max_depth=params["max_depth"])


def _fit_scaled(given: FitInput, estimator: Any, **form: Any) -> FittedModel:
    scaler = Scaler(given.problem, given.train, **form)
    return FittedModel(given.fit(estimator, scaler(given.problem, given.train)), scaler)


def fit_linear(given: FitInput, params: Params, *, looser: float = 1, **form: Any) -> FittedModel:
    """`looser` multiplies a classifier's tolerance, and `form` holds further options of the `Scaler`."""
    estimator = linear_model(given, params["penalty"], looser)
    if not given.task.has_classes:
        return _fit_scaled(given, estimator, sparse_from=_HUGE_CELLS, **form)
    is_huge = len(given.train) * len(given.problem.is_category) > _HUGE_CELLS
    return _fit_scaled(given, estimator, sparse_from=0, dtype=np.float32 if is_huge else np.float64, **form)


def _nearest_loss(task: Task, option: str, *, has_absolute_error: bool) -> dict[str, str]:
    """For scikit-learn's forest and network. They have no Tweedie loss, and Poisson's also predicts a positive mean."""
    if isinstance(task, LogLink):
        return {option: "poisson"}
    return {option: "absolute_error"} if isinstance(task, AbsoluteError) and has_absolute_error else {}


def _forest(given: FitInput, params: Params) -> FittedModel:
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    kind = RandomForestClassifier if given.task.has_classes else RandomForestRegressor
    return grow(kind(**params, **_nearest_loss(given.task, "criterion", has_absolute_error=True)), given)


def grow(forest: Any, given: FitInput) -> FittedModel:
    """Fit one of scikit-learn's forests a few trees at a time, so that it can be stopped."""
    train, wanted = given.problem.matrix[given.train], forest.n_estimators
    forest.set_params(random_state=given.seed, warm_start=True)
    for trees in (*range(_TREES_AT_ONCE, wanted, _TREES_AT_ONCE), wanted):
        stop_if_asked()
        given.fit(forest.set_params(n_estimators=trees), train)
    return FittedModel(forest, matrix_rows)


def _neural(given: FitInput, params: Params) -> FittedModel:
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    kind = MLPClassifier if given.task.has_classes else MLPRegressor
    estimator = kind(
        hidden_layer_sizes=(params["hidden_units"],),
        alpha=params["penalty"],
        learning_rate_init=params["learning_rate"],
        max_iter=params["epochs"],
        # Small samples would otherwise get one step an epoch, and look worse than they are.
        batch_size=min(200, max(1, len(given.train) // 10)),
        tol=1e-3,
        n_iter_no_change=5,
        random_state=given.seed,
        **_nearest_loss(given.task, "loss", has_absolute_error=False),
    )
    return _fit_scaled(given, estimator)


NAMED = {
    "xgboost": ModelEntry(
        label="XGBoost",
        params={
            "n_estimators": Param("Trees", 300, 1, 5_000),
            "learning_rate": Param("Learning rate", 0.03, 0.0001, 1.0),
            "max_depth": Param("Tree depth", 6, 1, 20),
        },
        fit=_xgboost,
        grid={"max_depth": [3, 6]},
        sorts_rows=True,
        trouble=xgboost_trouble,
        seconds=boosting_seconds,
    ),
    "linear": ModelEntry(
        label="Linear model",
        params={"penalty": Param("Penalty on large weights", 1.0, 0.0001, 10_000.0)},
        fit=fit_linear,
        grid={"penalty": [0.1, 1, 10]},
        seconds=lambda rows, columns, classes, _: 0.03 + 3e-7 * rows * columns * max(classes, 1),
    ),
    "forest": ModelEntry(
        label="Random forest",
        params={
            "n_estimators": Param("Trees", 100, 1, 5_000),
            "min_samples_leaf": Param("Least rows in a leaf", 1, 1, 1_000),
        },
        fit=_forest,
        grid={"min_samples_leaf": [1, 5]},
        seconds=lambda rows, columns, classes, params: (
            params["n_estimators"] * (2e-3 + 3e-7 * rows * (columns**0.5 if classes else columns))
        ),
    ),
    "neural": ModelEntry(
        label="Neural network",
        params={
            "hidden_units": Param("Hidden units", 64, 1, 2_048),
            "epochs": Param("Most passes over the rows", 50, 1, 2_000),
            "learning_rate": Param("Learning rate", 0.003, 0.00001, 1.0),
            "penalty": Param("Penalty on large weights", 0.1, 0.000001, 100.0),
        },
        fit=_neural,
        grid={"penalty": [0.1, 1]},
        seconds=lambda rows, _, __, params: params["epochs"] * (4e-3 + 2e-6 * rows),
    ),
}
