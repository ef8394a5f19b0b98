"""What goes into one fit of any model, and what comes out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from splitsize_core.arrays import Rows, Values
from splitsize_core.modeling.encoding import Problem
from splitsize_core.modeling.responses import Response, class_table
from splitsize_core.tasks import Outcome, Task

InputBuilder = Callable[[Problem, Rows], Any]
"""Gives some rows of a problem in the form that an estimator takes."""


@dataclass(frozen=True, eq=False)
class FitInput:
    problem: Problem
    train: Rows
    outcome: Outcome
    """Of the training rows, as `Outcome.for_fitting` gives it."""
    seed: int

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
    mean: float = 0.0
    sd: float = 1.0
    """With `mean`, what the target was standardised by."""

    def predict(self, problem: Problem, rows: Rows, response: Response) -> Values:
        """Values, or a column for each of the problem's classes."""
        X = self.columns(problem, rows)
        if self.codes is None:
            values: Values = np.ravel(self.estimator.predict(X)).astype(float)
            return values * self.sd + self.mean
        return class_table(self.estimator, X, response, self.codes, problem.outcome.task.class_count)


def matrix_rows(problem: Problem, rows: Rows) -> Values:
    return problem.matrix[rows]
