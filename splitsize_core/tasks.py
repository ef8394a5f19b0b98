"""The kinds of target, and the target of some rows as one value that fits, metrics and resamples all take.

Predictions are the positive class's probability (binary), a column of probabilities for each class (multiclass), or
values (regression).
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from splitsize_core.arrays import Floats, Rows, Values

# With a log link, no prediction is below this share of the mean.
_LEAST_SHARE_OF_MEAN = 1e-3


@dataclass(frozen=True)
class Scaling:
    """The form in which a built-in model learns a quantity, and the range that its predictions are then held in."""

    centre: float = 0.0
    scale: float = 1.0
    logarithms: bool = False
    low: float = -np.inf
    high: float = np.inf

    def apply(self, y: Values) -> Values:
        return ((np.log1p(y) if self.logarithms else y) - self.centre) / self.scale

    def undo(self, learned: Values) -> Values:
        values = np.clip(learned.astype(float) * self.scale + self.centre, self.low, self.high)
        return np.asarray(np.expm1(values) if self.logarithms else values)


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

    def scaling(self, train: "Outcome") -> Scaling | None:
        """The form in which a built-in model learns the target, if that is not the target itself."""
        return None

    def emphasis(self, y: Values) -> Floats | None:
        """How much each row counts in a built-in model's loss, if not all alike."""
        return None

    @abstractmethod
    def objective(self) -> dict[str, Any]:
        """The loss that boosted trees minimise, as XGBoost's settings."""


class Classification(Task):
    has_classes = True
    metrics: ClassVar[tuple[str, ...]] = ("roc_auc", "accuracy", "balanced_accuracy", "f1", "mcc", "log_loss")

    def strata(self, y: Values) -> Rows:
        return y

    def baseline(self, pool: "Outcome") -> Values:
        return pool.class_shares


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
    """A quantity that is fitted by least squares. Each subclass has the loss that suits its `default_metric`."""

    name, title = "regression", "A number"
    has_classes = False
    default_metric = "r2"
    metrics = ("r2", "rmse", "mae", "mape", "rmsle", "poisson_d2", "tweedie_d2")

    def strata(self, y: Values) -> None:
        return None

    def baseline(self, pool: "Outcome") -> Values:
        return np.asarray(pool.mean)

    def scaling(self, train: "Outcome") -> Scaling:
        """Built-in models work in float32, or assume a target near unit size."""
        return Scaling(train.mean, float(np.sqrt(train.variance)) or 1.0)

    def objective(self) -> dict[str, Any]:
        return {"objective": "reg:squarederror"}


class Logarithms(Regression):
    default_metric = "rmsle"

    def scaling(self, train: "Outcome") -> Scaling:
        logs = replace(train, y=np.log1p(train.y))
        # A far row may get the square of the largest value, but cannot overflow.
        return replace(super().scaling(logs), logarithms=True, low=0.0, high=2 * float(logs.y.max()))


class AbsoluteError(Regression):
    default_metric = "mae"

    def scaling(self, train: "Outcome") -> Scaling:
        """By the median and the mean distance from it, which a long tail does not inflate."""
        median = float(np.quantile(train.y, 0.5, weights=train.weights, method="inverted_cdf"))
        return Scaling(median, replace(train, y=np.abs(train.y - median)).mean or 1.0)

    def objective(self) -> dict[str, Any]:
        return {"objective": "reg:absoluteerror"}


class RelativeError(AbsoluteError):
    default_metric = "mape"

    def emphasis(self, y: Values) -> Floats:
        return np.asarray(1 / np.abs(y))


class LogLink(Regression):
    """A quantity of 0 or more, whose variance grows with this `power` of its mean."""

    power: ClassVar[float]

    def scaling(self, train: "Outcome") -> Scaling:
        """Predictions stay above 0 and below the largest values seen, as one far row could wreck a deviance.

        A rate from a short exposure is high by chance, so it counts only in proportion to its weight.
        """
        if not train.y.any():
            # Without an event there is nothing to learn. The model is given a constant, and predicts 0.
            return Scaling(centre=-1.0, low=0.0, high=0.0)
        largest = (train.y if train.weights is None else train.y * np.minimum(train.weights, 1)).max()
        usual_top = np.quantile(train.y, 0.99, weights=train.weights, method="inverted_cdf")
        mean = train.mean
        return Scaling(0.0, mean, low=_LEAST_SHARE_OF_MEAN * mean, high=float(max(largest, usual_top, mean)))


class Poisson(LogLink):
    default_metric, power = "poisson_d2", 1.0

    def objective(self) -> dict[str, Any]:
        return {"objective": "count:poisson", "base_score": 1.0}


class Tweedie(LogLink):
    default_metric, power = "tweedie_d2", 1.5

    def objective(self) -> dict[str, Any]:
        return {"objective": "reg:tweedie", "tweedie_variance_power": self.power, "base_score": 1.0}


TASKS: dict[str, type[Task]] = {task.name: task for task in (Binary, Multiclass, Regression)}

# Each pattern finds a built-in metric, and scikit-learn's scorers and functions with the same loss.
_LOSSES: dict[str, type[Regression]] = {
    "^rmsle$|squared_log_error": Logarithms,
    "^mae$|absolute_error": AbsoluteError,
    "^mape$|absolute_percentage_error": RelativeError,
    "^poisson_d2$|poisson_deviance": Poisson,
    "^tweedie_d2$|gamma_deviance": Tweedie,
}


def task_for(labels: Iterable[object], metric: object = None) -> Task:
    """The task of a target with these classes. A quantity has none, and gets the loss that suits the metric."""
    classes = tuple(map(str, labels))
    if not classes:
        return next((loss for names, loss in _LOSSES.items() if re.search(names, str(metric))), Regression)()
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

    @cached_property
    def counted_classes(self) -> Rows | None:
        """Each row's class, as the hold-outs' floors count them. A quantity has none, unless it is mostly 0.

        Then its rows above 0 are the rare class, as they are the events that a score rests on.
        """
        if self.task.has_classes:
            return self.y
        is_mostly_zero = 0 < 2 * np.count_nonzero(self.y) < len(self.y) and self.y.min() == 0
        return (self.y > 0).astype(np.intp) if is_mostly_zero else None

    @property
    def rarest_rows(self) -> float:
        """The rows of the rarest of the `counted_classes`. Infinite where there are none."""
        if self.task.has_classes:
            return min(self.classes.values())
        return np.inf if self.counted_classes is None else int(self.counted_classes.sum())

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
