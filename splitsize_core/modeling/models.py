"""Every built-in model, one entry each. The study and `study.estimator` both fit through these entries.

The libraries are imported inside the fits, so that a command which fits nothing starts quickly.
"""

import sys
import threading
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from splitsize_core.arrays import Values
from splitsize_core.modeling.fitted import FitInput, FittedModel, matrix_rows
from splitsize_core.modeling.scaling import Scaler

Params = Mapping[str, Any]
# So many take 400 MB. From here memory comes first: Ridge gives up its exact solver for sparse rows, and logistic
# regression keeps the single precision that the features are stored in.
_HUGE_CELLS = 50_000_000
# XGBoost's quantile form takes longer to build, but a fraction of the memory.
_QUANTILE_FORM_CELLS = 2_000_000
_TREES_AT_ONCE = 25
"""How many a forest grows before it looks whether to stop. Each round checks the rows again."""
_INSTALL_OPENMP = {
    "darwin": "Run `brew install libomp`",
    "win32": "Install the Microsoft Visual C++ Redistributable",
    "linux": "Install your system's libgomp package (libgomp1 on Debian and Ubuntu)",
}

STOP: ContextVar[threading.Event] = ContextVar("STOP")
"""In a thread that fits: an event that is set once its fits are no longer wanted."""


class Stopped(BaseException):
    """A fit ended early because nobody waits for it. That is not a failure of the model."""


def _stop_if_asked() -> None:
    if (stop := STOP.get(None)) and stop.is_set():
        raise Stopped


@dataclass(frozen=True)
class Param:
    label: str
    default: float
    least: float
    most: float


@dataclass(frozen=True, kw_only=True)
class Model:
    label: str
    params: dict[str, Param]
    fit: Callable[[FitInput, Params], FittedModel]
    """It gets a standardised target for regression, and must use one thread and the input's seed."""
    seconds: Callable[[float, int, int, Params], float]
    """A rough time for one fit on one core, from its rows, columns, classes and settings."""
    grid: dict[str, list[float]]
    """An example of settings to tune, for the code that is handed out."""
    sorts_rows: bool = False
    """Whether it fits sooner, and no differently, with similar rows as neighbours."""
    trouble: Callable[[], str | None] = lambda: None
    """Why it cannot run on this machine, and what to do."""

    def with_defaults(self, chosen: Params) -> dict[str, Any]:
        return {name: chosen.get(name, param.default) for name, param in self.params.items()}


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
    """XGBoost's own estimators would hold the interpreter lock between trees, and could not be stopped."""

    booster: Any

    def predict(self, X: Values) -> Values:
        return np.asarray(self.booster.inplace_predict(X))

    def predict_proba(self, X: Values) -> Values:
        found = self.predict(X)
        return np.column_stack([1 - found, found]) if found.ndim == 1 else found


def _xgboost(given: FitInput, params: Params) -> FittedModel:
    import xgboost

    options = {
        "objective": {0: "reg:squarederror", 2: "binary:logistic"}.get(given.classes, "multi:softprob"),
        "eta": params["learning_rate"],
        "max_depth": params["max_depth"],
        "nthread": 1,
        "seed": given.seed,
    }
    if given.classes > 2:
        options["num_class"] = given.classes
    matrix = given.problem.matrix
    form = xgboost.QuantileDMatrix if matrix.size > _QUANTILE_FORM_CELLS else xgboost.DMatrix
    rows = form(matrix[given.train], given.y, nthread=1, enable_categorical=False)
    booster = xgboost.Booster(options, [rows])
    for tree in range(params["n_estimators"]):
        _stop_if_asked()
        booster.update(rows, tree)
    return FittedModel(_Boosted(booster), matrix_rows)


def _fit_scaled(given: FitInput, estimator: Any, **form: Any) -> FittedModel:
    scaler = Scaler(given.problem, given.train, **form)
    return FittedModel(estimator.fit(scaler(given.problem, given.train), given.y), scaler)


def _linear(given: FitInput, params: Params) -> FittedModel:
    from sklearn.linear_model import LogisticRegression, Ridge

    estimator = LogisticRegression(max_iter=1_000) if given.classes else Ridge(copy_X=False, tol=1e-6)
    # Before scikit-learn 1.10, LogisticRegression takes only C. From 1.10 on, C is deprecated.
    penalty = {"alpha": params["penalty"]} if "alpha" in estimator.get_params() else {"C": 1 / params["penalty"]}
    estimator.set_params(**penalty)
    if not given.classes:
        return _fit_scaled(given, estimator, sparse_from=_HUGE_CELLS)
    is_huge = len(given.train) * len(given.problem.is_category) > _HUGE_CELLS
    return _fit_scaled(given, estimator, sparse_from=0, dtype=np.float32 if is_huge else np.float64)


def _forest(given: FitInput, params: Params) -> FittedModel:
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    kind = RandomForestClassifier if given.classes else RandomForestRegressor
    forest, train = kind(**params, random_state=given.seed, warm_start=True), given.problem.matrix[given.train]
    for trees in (*range(_TREES_AT_ONCE, params["n_estimators"], _TREES_AT_ONCE), params["n_estimators"]):
        _stop_if_asked()
        forest.set_params(n_estimators=trees).fit(train, given.y)
    return FittedModel(forest, matrix_rows)


def _neural(given: FitInput, params: Params) -> FittedModel:
    from sklearn.neural_network import MLPClassifier, MLPRegressor

    kind = MLPClassifier if given.classes else MLPRegressor
    estimator = kind(
        hidden_layer_sizes=(params["hidden_units"],),
        alpha=params["penalty"],
        learning_rate_init=params["learning_rate"],
        max_iter=params["epochs"],
        # Small samples would otherwise get one step an epoch, and look worse than they are.
        batch_size=min(200, max(1, len(given.y) // 10)),
        tol=1e-3,
        n_iter_no_change=5,
        random_state=given.seed,
    )
    return _fit_scaled(given, estimator)


MODELS = {
    "xgboost": Model(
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
        seconds=lambda rows, columns, classes, params: (
            params["n_estimators"]
            * {0: 2, 2: 1}.get(classes, classes)
            * (min(rows, 2_500) ** 0.5 * (columns + 4) * 6e-7 + rows * (columns + 4) * 3e-9)
        ),
    ),
    "linear": Model(
        label="Linear model",
        params={"penalty": Param("Penalty on large weights", 1.0, 0.0001, 10_000.0)},
        fit=_linear,
        grid={"penalty": [0.1, 1, 10]},
        seconds=lambda rows, columns, classes, _: 0.03 + 3e-7 * rows * columns * max(classes, 1),
    ),
    "forest": Model(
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
    "neural": Model(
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
