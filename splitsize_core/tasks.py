"""The kinds of target, and the target of some rows as one value that fits, metrics and resamples all take.

Predictions are the positive class's probability (binary), a column of probabilities for each class (multiclass), or
values (regression).
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from splitsize_core.arrays import Floats, Rows, Values


@dataclass(frozen=True)
class Task(ABC):
    """All that fitting, scoring and sampling need to know about a kind of target. Its repr is part of a fit's key."""

    labels: tuple[str, ...] = ()
    """The classes as typed, in the order of their codes."""

    name: ClassVar[str]
    title: ClassVar[str]
    """What the dashboard calls it."""
    has_classes: ClassVar[bool]
    has_threshold: ClassVar[bool] = False
    default_metric: ClassVar[str]
    metrics: ClassVar[tuple[str, ...]]
    """The names of the built-in metrics that suit it."""

    @property
    def class_count(self) -> int:
        return len(self.labels)

    @property
    def positive(self) -> str | None:
        return None

    @abstractmethod
    def strata(self, y: Values) -> Rows | None:
        """Each row's stratum, where folds and parts are to keep the strata in their shares."""

    @abstractmethod
    def baseline(self, pool: "Outcome") -> Values:
        """The prediction for any row that has the least squared error on `pool`."""

    def perfect(self, y: Values) -> Values:
        """The predictions of a model that makes no error."""
        return y.astype(float, copy=False)

    def scaling(self, train: "Outcome") -> tuple[float, float] | None:
        """The centre and the scale that a built-in model's target is standardised by, if it is."""
        return None

    @abstractmethod
    def objective(self) -> dict[str, Any]:
        """The loss that boosted trees minimise, as XGBoost's settings."""

    @abstractmethod
    def linear_model(self) -> Any:
        """An unfitted scikit-learn estimator that minimises the same loss."""


class Classification(Task):
    has_classes = True
    metrics: ClassVar[tuple[str, ...]] = ("roc_auc", "accuracy", "balanced_accuracy", "f1", "mcc", "log_loss")

    def strata(self, y: Values) -> Rows:
        return y

    def baseline(self, pool: "Outcome") -> Values:
        return pool.class_shares

    def linear_model(self) -> Any:
        from sklearn.linear_model import LogisticRegression

        return LogisticRegression(max_iter=1_000)


class Binary(Classification):
    name, title = "binary", "Two classes"
    has_threshold = True
    default_metric = "roc_auc"
    metrics = (
        *Classification.metrics,
        *("average_precision", "gini", "ks", "precision_at_top", "lift_at_top", "recall_at_specificity"),
        *("precision", "recall", "specificity", "brier", "profit"),
    )

    @property
    def positive(self) -> str:
        return self.labels[1]

    def baseline(self, pool: "Outcome") -> Values:
        return np.asarray(pool.class_shares[1])

    def objective(self) -> dict[str, Any]:
        return {"objective": "binary:logistic"}


class Multiclass(Classification):
    name, title = "multiclass", "Several classes"
    default_metric = "balanced_accuracy"
    metrics = (*Classification.metrics, "kappa", "quadratic_kappa")

    def perfect(self, y: Values) -> Values:
        return np.asarray(np.eye(self.class_count)[y])

    def objective(self) -> dict[str, Any]:
        return {"objective": "multi:softprob", "num_class": self.class_count}


class Regression(Task):
    name, title = "regression", "A number"
    has_classes = False
    default_metric = "r2"
    metrics = ("r2", "rmse", "mae", "mape", "rmsle")

    def strata(self, y: Values) -> None:
        return None

    def baseline(self, pool: "Outcome") -> Values:
        return np.asarray(pool.mean)

    def scaling(self, train: "Outcome") -> tuple[float, float]:
        """Built-in models work in float32, or assume a target near unit size."""
        return train.mean, float(np.sqrt(train.variance)) or 1.0

    def objective(self) -> dict[str, Any]:
        return {"objective": "reg:squarederror"}

    def linear_model(self) -> Any:
        from sklearn.linear_model import Ridge

        return Ridge(copy_X=False, tol=1e-6)


TASKS: dict[str, type[Task]] = {task.name: task for task in (Binary, Multiclass, Regression)}


def task_for(labels: Iterable[object]) -> Task:
    """The task of a target with these classes. A quantity has none."""
    classes = tuple(map(str, labels))
    if not classes:
        return Regression()
    return Binary(classes) if len(classes) == 2 else Multiclass(classes)


@dataclass(frozen=True, eq=False)
class Outcome:
    """The target of some rows. Index it as an array is indexed, so that the weights stay with their rows."""

    task: Task
    y: Values
    """Class codes from 0 (in a binary task 1 is the positive class), or float64 values."""
    weights: Floats | None = None
    """How much each row counts. None where all count equally."""

    @classmethod
    def of(cls, y: Values, weights: Floats | None = None) -> "Outcome":
        """For a target that has no labels: floats are a quantity, and flags or whole numbers are class codes."""
        if y.dtype.kind == "f":
            return cls(Regression(), y, weights)
        return cls(task_for(range(max(int(y.max()) + 1, 2))), y.astype(np.intp), weights)

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: Values | slice) -> "Outcome":
        return Outcome(self.task, self.y[rows], None if self.weights is None else self.weights[rows])

    @property
    def strata(self) -> Rows | None:
        return self.task.strata(self.y)

    @cached_property
    def classes(self) -> dict[str, int]:
        """Each label's number of rows. Empty for a quantity."""
        if not self.task.has_classes:
            return {}
        return dict(zip(self.task.labels, np.bincount(self.y, minlength=self.task.class_count).tolist(), strict=True))

    @property
    def rarest_rows(self) -> float:
        """The rows of the rarest class, which floors count. Infinite for a quantity, which has no such floor."""
        return min(self.classes.values(), default=np.inf)

    @property
    def class_shares(self) -> Floats:
        totals = np.bincount(self.y, self.weights, minlength=self.task.class_count)
        return np.asarray(totals / totals.sum())

    @property
    def mean(self) -> float:
        return float(np.average(self.y, weights=self.weights))

    @property
    def variance(self) -> float:
        return float(np.average((self.y - self.mean) ** 2, weights=self.weights))

    @property
    def effective_rows(self) -> float:
        """How many rows of equal weight would give a mean as precise (Kish, 1965)."""
        return len(self) if self.weights is None else float(self.weights.sum() ** 2 / (self.weights**2).sum())

    @property
    def effective_class_rows(self) -> Floats:
        """The effective rows of each class that these rows hold. Empty for a quantity."""
        codes = np.unique(self.y) if self.task.has_classes else ()
        return np.array([self[self.y == code].effective_rows for code in codes], dtype=float)

    def reweighted(self, weights: Floats | None) -> "Outcome":
        """With each row's weight multiplied by these, which are above 0. Weights that are all equal are none."""
        if weights is None:
            return self
        product = self.weighted(weights)
        return replace(self, weights=None if (product == product[:1]).all() else product)

    def weighted(self, values: Values) -> Values:
        """Each row's value times the row's weight."""
        return values if self.weights is None else values * self.weights

    def for_fitting(self) -> tuple["Outcome", Rows | None]:
        """These rows as libraries take them, and the former code of each of their classes.

        Classes that they lack leave no gap in the codes. The weights average 1, so that their unit does not change the
        strength of a penalty.
        """
        weights = None if self.weights is None else self.weights / self.weights.mean()
        if not self.task.has_classes:
            return replace(self, weights=weights), None
        codes, y = np.unique(self.y, return_inverse=True)
        if len(codes) < 2:
            raise ValueError("its training rows hold only one class")
        is_whole = len(codes) == self.task.class_count
        return Outcome(self.task if is_whole else task_for(self.task.labels[code] for code in codes), y, weights), codes
