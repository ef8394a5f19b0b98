"""Made-up populations from which any number of fresh rows can be drawn, and cheap models to fit to them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.spatial import KDTree
from scipy.special import softmax
from sklearn.base import BaseEstimator
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from xgboost import XGBClassifier

from splitsize_core.arrays import Values

Rng = np.random.Generator
_WEIGHTS = np.array([1.0, -0.7, 0.5, 0.3, 0.0])


class Discriminant(BaseEstimator):  # type: ignore[misc]
    """Linear discriminant analysis, without the input checks that take most of scikit-learn's time here."""

    def fit(self, X: Any, y: Values) -> Self:
        X, counts = np.asarray(X), np.bincount(y)
        means = np.eye(len(counts))[y].T @ X / counts[:, None]
        within = X - means[y]
        self.weights_ = np.linalg.solve((within.T @ within + np.eye(X.shape[1])) / len(y), means.T)
        self.offsets_ = np.log(counts) - (means.T * self.weights_).sum(axis=0) / 2
        return self

    def predict_proba(self, X: Any) -> Values:
        return np.asarray(softmax(self.weights_.T @ np.asarray(X).T + self.offsets_[:, None], axis=0).T)

    def predict(self, X: Any) -> Values:
        return np.asarray(self.predict_proba(X).argmax(axis=1))


class LeastSquares(BaseEstimator):  # type: ignore[misc]
    def fit(self, X: Any, y: Values) -> Self:
        self.middle_, self.level_ = np.mean(np.asarray(X), axis=0), y.mean()
        X = np.asarray(X) - self.middle_
        self.weights_ = np.linalg.solve(X.T @ X + np.eye(X.shape[1]), X.T @ y)
        return self

    def predict(self, X: Any) -> Values:
        return np.asarray((np.asarray(X) - self.middle_) @ self.weights_ + self.level_)


class NearestRow(BaseEstimator):  # type: ignore[misc]
    def fit(self, X: Any, y: Values) -> Self:
        self.tree_, self.y_ = KDTree(np.asarray(X)), y
        return self

    def predict(self, X: Any) -> Values:
        return np.asarray(self.y_[self.tree_.query(np.asarray(X))[1]])


def _table(features: Values, y: Values, **others: Values) -> pd.DataFrame:
    return pd.DataFrame({f"x{index}": column for index, column in enumerate(features.T)} | {"y": y} | others)


def classes(
    rng: Rng, rows: int, *, shares: tuple[float, ...] = (0.5, 0.5), apart: float = 1.2, columns: int = 5
) -> pd.DataFrame:
    """Normal clouds whose centres are all this far from each other."""
    y = rng.choice(len(shares), rows, p=shares)
    return _table(rng.normal(size=(rows, columns)) + apart / 2**0.5 * np.eye(columns)[y], y)


def amounts(rng: Rng, rows: int, *, degrees_of_freedom: float = 1_000) -> pd.DataFrame:
    features = rng.normal(size=(rows, len(_WEIGHTS)))
    return _table(features, features @ _WEIGHTS + rng.standard_t(degrees_of_freedom, rows))


def prices(rng: Rng, rows: int) -> pd.DataFrame:
    features = rng.normal(size=(rows, len(_WEIGHTS)))
    return _table(features, 1e5 * np.exp(0.3 * features @ _WEIGHTS + 0.4 * rng.normal(size=rows)))


def subjects(rng: Rng, count: int, *, unevenness: float = 0.0, binary: bool = False) -> pd.DataFrame:
    """About ten rows for each subject, who has a level of their own in the features and in the target."""
    sizes = np.ceil(10 * rng.lognormal(-(unevenness**2) / 2, unevenness, count)).astype(int)
    subject = np.repeat(np.arange(count), sizes)
    shared, own = (rng.normal(size=(rows, len(_WEIGHTS) + 1)) for rows in (count, len(subject)))
    values = (shared[subject] + own) / 2**0.5
    y = values[:, 1:] @ _WEIGHTS + values[:, 0]
    return _table(values[:, 1:], (y > 0.5).astype(int) if binary else y, subject=subject)


def series(rng: Rng, rows: int, *, memory: float = 0.9) -> pd.DataFrame:
    """Features and noise that each follow a stationary first-order autoregression."""
    shocks = rng.normal(size=(rows, len(_WEIGHTS) + 1))
    shocks[1:] *= (1 - memory**2) ** 0.5
    values = lfilter([1], [1, -memory], shocks, axis=0)
    return _table(values[:, 1:], values[:, 1:] @ _WEIGHTS + values[:, 0], step=np.arange(rows))


def stores(rng: Rng, rows: int, *, count: int = 20, memory: float = 0.7) -> pd.DataFrame:
    """The same stores week after week. Each has its own level, and half of every shock is common to them all."""
    weeks, columns = max(round(rows / count), 1), len(_WEIGHTS) + 1
    shocks = (rng.normal(size=(weeks, 1, columns)) + rng.normal(size=(weeks, count, columns))) / 2**0.5
    shocks[1:] *= (1 - memory**2) ** 0.5
    values = lfilter([1], [1, -memory], shocks, axis=0)
    values[:, :, 1] += np.linspace(-1, 1, count)
    values = values.reshape(-1, columns)
    week, store = np.divmod(np.arange(len(values)), count)
    return _table(values[:, 1:], values[:, 1:] @ _WEIGHTS + values[:, 0], week=week, store=store)


@dataclass(frozen=True)
class Population:
    draw: Callable[[Rng, int], pd.DataFrame]
    units: int
    """Rows in one data set, or subjects if it has them."""
    model: Any
    metric: str
    options: dict[str, Any] = field(default_factory=dict)
    """For `analyze`."""
    least_coverage: float = 0.9
    most_width: float = 1.3
    may_err_wide: bool = False

    @property
    def by_row(self) -> bool:
        return not {"group", "time"} & set(self.options)


_LINE, _PLANE = LeastSquares(), Discriminant()
_FULL_TREE, _SMALL_TREE = DecisionTreeClassifier(), DecisionTreeClassifier(max_depth=3)
_BOOSTED = XGBClassifier(n_estimators=25, learning_rate=0.2, n_jobs=1)
_RARE, _UNEVEN = partial(classes, shares=(0.96, 0.04), apart=1.8), partial(classes, shares=(0.8, 0.2), apart=1.5)
_FOUR = partial(classes, shares=(0.4, 0.3, 0.2, 0.1), apart=2)
_BY_WEEK = {"time": "week", "series": "store", "exclude": "store"}
_BY_SUBJECT = {"group": "subject"}

STANDARD = {
    "balanced": Population(classes, 500, _PLANE, "roc_auc"),
    "large": Population(partial(classes, apart=2.6), 20_000, _PLANE, "roc_auc"),
    "rare": Population(_RARE, 2_000, _PLANE, "roc_auc"),
    "multiclass": Population(_FOUR, 1_000, _PLANE, "balanced_accuracy"),
    "regression": Population(amounts, 1_000, _LINE, "r2"),
    "full-tree": Population(partial(classes, columns=3), 600, _FULL_TREE, "roc_auc"),
    "near-perfect": Population(partial(classes, apart=5.6), 1_000, _PLANE, "accuracy", may_err_wide=True),
    "groups": Population(subjects, 80, _LINE, "r2", _BY_SUBJECT),
    "series": Population(series, 3_000, _LINE, "r2", {"time": "step"}, most_width=1.35),
    "stores": Population(stores, 4_000, _LINE, "r2", _BY_WEEK, most_width=1.35),
}
HARDER = {
    "rare-precision": Population(_RARE, 2_000, _PLANE, "average_precision"),
    "rare-f1": Population(_RARE, 2_000, _PLANE, "f1"),
    "log-loss": Population(_UNEVEN, 600, _PLANE, "log_loss"),
    "small-tree": Population(_UNEVEN, 1_500, _SMALL_TREE, "roc_auc"),
    "tree-precision": Population(_UNEVEN, 1_500, _SMALL_TREE, "average_precision"),
    "tree-regression": Population(amounts, 500, DecisionTreeRegressor(), "mae", {"repeats": 2, "grid": (0.2, 0.5, 1)}),
    "nearest-row": Population(partial(classes, columns=2), 600, NearestRow(), "accuracy", {"repeats": 1}),
    "boosting": Population(_UNEVEN, 800, _BOOSTED, "roc_auc", {"grid": (0.1, 0.3, 0.6, 1)}),
    "short-grid": Population(_UNEVEN, 1_000, _PLANE, "brier", {"grid": (0.05, 1)}),
    "heavy-tails": Population(partial(amounts, degrees_of_freedom=4), 1_000, _LINE, "rmse"),
    "prices": Population(prices, 1_000, _LINE, "r2"),
    "near-perfect-auc": Population(partial(classes, apart=4.4), 600, _PLANE, "roc_auc", may_err_wide=True),
    "unequal-groups": Population(partial(subjects, unevenness=1.0, binary=True), 60, _PLANE, "roc_auc", _BY_SUBJECT),
    "few-groups": Population(subjects, 25, _LINE, "rmse", _BY_SUBJECT | {"grid": "0.25,0.5,0.75,1"}),
}
_THREE_SIZES = {"grid": (0.25, 0.5, 1)}
MEASURES = {
    f"{kind}-{name}": Population(draw, rows, _PLANE, metric, _THREE_SIZES | options, least_coverage=0.92)
    for kind, draw, rows in (("uneven", _UNEVEN, 1_000), ("rare", _RARE, 2_000))
    for name, metric, options in (
        ("top", "precision_at_top", {}),
        ("lift", "lift_at_top", {}),
        ("specificity", "recall_at_specificity", {}),
        ("cut-recall", "recall", {"threshold": 0.2}),
        ("cut-precision", "precision", {"threshold": 0.2}),
        ("cut-mcc", "mcc", {"threshold": 0.2}),
    )
    if kind == "rare" or name in ("top", "specificity", "cut-mcc")
}
# Extreme cases, which benchmarks/ablation.py needs to put two parts of the intervals to work.
EXTREME = {
    "slow-series": Population(partial(series, memory=0.995), 2_000, _LINE, "mae", {"time": "step"}),
    "fifteen-groups": Population(subjects, 15, _LINE, "r2", _BY_SUBJECT | _THREE_SIZES),
}
POPULATIONS = STANDARD | HARDER | MEASURES | EXTREME
