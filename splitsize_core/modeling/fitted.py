"""What goes into one fit of any model, and what comes out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from splitsize_core.arrays import Rows, Values
from splitsize_core.modeling.encoding import Problem
from splitsize_core.modeling.responses import Response, class_table

InputBuilder = Callable[[Problem, Rows], Any]
"""Gives some rows of a problem in the form that an estimator takes."""


@dataclass(frozen=True, eq=False)
class FitInput:
    problem: Problem
    train: Rows
    y: Values
    """For the training rows: every class from 0 to `classes` − 1, or values."""
    classes: int
    """How many the training rows hold. 0 for regression."""
    seed: int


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
        return class_table(self.estimator, X, response, self.codes, problem.classes)


def matrix_rows(problem: Problem, rows: Rows) -> Values:
    return problem.matrix[rows]
