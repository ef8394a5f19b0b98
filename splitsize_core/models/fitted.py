"""What goes into one fit of any model, and what comes out in the form that metrics take."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy.special import softmax

from splitsize_core.arrays import Rows, Values
from splitsize_core.errors import SplitsizeError
from splitsize_core.models.encoding import Problem
from splitsize_core.stats.metrics import Metric
from splitsize_core.tasks import Outcome, Scaling, Task

Response = Literal["labels", "probabilities", "ranks", "decisions"]
"""In this order: `predict`, `predict_proba`, `decision_function` mapped into 0 to 1, and raw `decision_function`."""

_LACKING = {"predict_proba": "gives no probabilities", "decision_function": "has no decision_function"}
# Enough to break a tie between two probabilities, and too little to change any score.
_TIE_BREAK = 1e-9
_AS_IT_IS = Scaling()


def response_for(estimator: Any, label: str, metric: Metric, *, at_threshold: bool) -> Response:
    """The response that scikit-learn would score. `at_threshold` says that the user gave a threshold to cut at."""
    methods = metric.methods
    if methods == ("predict",) and at_threshold:
        methods = ("predict_proba", "decision_function", "predict")
    if "predict_proba" in methods and hasattr(estimator, "predict_proba"):
        return "probabilities"
    if "decision_function" in methods and hasattr(estimator, "decision_function"):
        return "decisions" if metric.takes_only_decisions else "ranks"
    if "predict" in methods:
        return "labels"
    raise SplitsizeError(f"{label} {_LACKING[methods[0]]}, which {metric.label} needs. Choose another metric.")


def class_table(estimator: Any, X: Any, response: Response, codes: Rows, classes: int) -> Values:
    """A column for each of the study's classes. `codes` gives the study's number for each of `estimator.classes_`.

    A class that the estimator never saw is never predicted.
    """
    found = _RESPONSES[response](estimator, X)
    unseen = found.min() - 1 if response == "decisions" else 0
    table = np.full((len(found), classes), unseen, dtype=np.result_type(found, np.float32))
    table[:, codes] = found
    return table


def for_metrics(table: Values) -> Values:
    """Of two classes, metrics take the positive one's column alone."""
    return table[:, 1].copy() if table.shape[1:] == (2,) else table


def _probabilities(estimator: Any, X: Any) -> Values:
    return np.asarray(estimator.predict_proba(X))


def _decisions(estimator: Any, X: Any) -> Values:
    scores = np.asarray(estimator.decision_function(X))
    return scores if scores.ndim == 2 else np.column_stack([-scores, scores])


def _ranks(estimator: Any, X: Any) -> Values:
    scores = _decisions(estimator, X)
    if scores.shape[1] > 2:
        return np.asarray(softmax(scores, axis=1))
    # This keeps the order and the sign, and unlike a logistic curve it does not round large scores into ties.
    return np.asarray(0.5 + 0.5 * scores / (1 + np.abs(scores)))


def _labels(estimator: Any, X: Any) -> Values:
    """The probabilities where they name the same classes as `predict`, and otherwise 1 for the predicted class."""
    labels = np.asarray(estimator.classes_).tolist()
    named = np.eye(len(labels))[[labels.index(label) for label in np.ravel(estimator.predict(X)).tolist()]]
    if hasattr(estimator, "predict_proba") or hasattr(estimator, "decision_function"):
        scores = (_probabilities if hasattr(estimator, "predict_proba") else _ranks)(estimator, X).astype(float)
        tie_broken = scores + _TIE_BREAK * (named - scores)
        if (tie_broken[named == 1] > tie_broken.max(axis=1) - _TIE_BREAK / 2).all():
            return np.asarray(tie_broken)
    return np.asarray(named)


_RESPONSES = {"labels": _labels, "probabilities": _probabilities, "ranks": _ranks, "decisions": _decisions}


InputBuilder = Callable[[Problem, Rows], Any]
"""Gives some rows of a problem in the form that an estimator takes."""


@dataclass(frozen=True, eq=False)
class FitInput:
    problem: Problem
    train: Rows
    outcome: Outcome
    """Of the training rows, as `Outcome.for_fitting` gives it."""
    seed: int
    scaling: Scaling = _AS_IT_IS
    """What was applied to the target of `outcome`."""

    @property
    def task(self) -> Task:
        return self.outcome.task

    def fit(self, estimator: Any, X: Any) -> Any:
        """Fit a scikit-learn estimator that takes weights."""
        return estimator.fit(X, self.outcome.y, sample_weight=self.outcome.weights)


@dataclass(frozen=True, eq=False)
class FittedModel:
    estimator: Any
    columns: InputBuilder
    codes: Rows | None = None
    """The study's number for each of the estimator's classes. None for regression."""
    scaling: Scaling = _AS_IT_IS

    def predict(self, problem: Problem, rows: Rows, response: Response) -> Values:
        """Values, or a column for each of the problem's classes."""
        X = self.columns(problem, rows)
        if self.codes is None:
            return self.scaling.undo(np.ravel(self.estimator.predict(X)))
        return class_table(self.estimator, X, response, self.codes, problem.outcome.task.class_count)


def matrix_rows(problem: Problem, rows: Rows) -> Values:
    return problem.matrix[rows]
