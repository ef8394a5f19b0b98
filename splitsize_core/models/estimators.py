"""A study's model as a scikit-learn estimator. It encodes its table, and then fits exactly as the study does.

Importing scikit-learn takes a second, so this module is imported only where an estimator is asked for.
"""

from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from splitsize_core.arrays import Values
from splitsize_core.errors import SplitsizeError
from splitsize_core.models.encoding import Encoder, Problem
from splitsize_core.models.fitted import FittedModel, Response
from splitsize_core.models.given_rows import DROPPED_CLASS, FittedReading, Reading, given_weights
from splitsize_core.models.learner import Learner, built_in_learner
from splitsize_core.models.own_data import OwnTypes
from splitsize_core.tasks import Outcome, task_for


class _StudyModel(BaseEstimator):  # type: ignore[misc]
    """A model with its preparation inside, for the X and y of `Study.features_and_target`.

    It ignores the blank rows that stand for dropped ones. It also takes rows as the study's own input had them, and
    cleans their cells as the study did.

    Parameters
    ----------
    model : str or estimator
        The name of a built-in model, or your own estimator.
    reading : object
        How the study read each column.
    own_types : object, optional
        For your own estimator: the dtypes and labels that the study gave it.
    threshold : float, optional
        For two classes: `predict` flags a row whose probability is above this.
    random_state : int
        The seed.
    **params
        The settings of a built-in model, under the names of `model_params`.
    """

    __metadata_request__fit: ClassVar[dict[str, bool]] = {"sample_weight": True}

    def __init__(
        self,
        model: Any,
        *,
        reading: Reading,
        own_types: OwnTypes | None = None,
        threshold: float | None = None,
        random_state: int = 0,
        **params: float,
    ) -> None:
        self.model, self.reading, self.own_types = model, reading, own_types
        self.threshold, self.random_state = threshold, random_state
        self._param_names = tuple(params)
        for name, value in params.items():
            setattr(self, name, value)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {**super().get_params(deep), **self._model_params()}

    def _model_params(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in self._param_names}

    def _fit(self, table: pd.DataFrame, outcome: Outcome) -> Self:
        self.feature_names_in_, self.n_features_in_ = table.columns.to_numpy(dtype=object), len(table.columns)
        self._reader = FittedReading(self.reading, table)
        features = self._reader.features(table)
        texts = [name for name, kind in self._reader.kinds.items() if kind == "text"]
        self._encoder, self._task = Encoder(features, texts), outcome.task
        is_built_in = isinstance(self.model, str)
        learner = (
            built_in_learner(self.model, self._model_params()) if is_built_in else Learner("", "", {}, None, self.model)
        )

        def tried_with_gaps(fitted: FittedModel) -> FittedModel:
            if self.own_types is not None and self.own_types.with_gaps:
                first = features.iloc[:1]
                with_gaps = first.assign(**{name: first[name].shift() for name in self.own_types.with_gaps})
                fitted.predict(self._problem(with_gaps), np.arange(1), "labels")
            return fitted

        problem = self._problem(features, outcome)
        self.fitted_ = learner.train(problem, np.arange(len(outcome)), self.random_state, tried_with_gaps)
        return self

    def _problem(self, features: pd.DataFrame, outcome: Outcome | None = None) -> Problem:
        own = None if self.own_types is None else self.own_types.restore(features)
        outcome = Outcome(self._task, np.zeros(len(features))) if outcome is None else outcome
        return self._encoder.problem(features, outcome, own)

    def _respond(self, X: Any, response: Response) -> Values:
        check_is_fitted(self)
        problem = self._problem(self._reader.features(self.reading.named(X, tuple(self.feature_names_in_))))
        return self.fitted_.predict(problem, np.arange(len(problem.matrix)), response)


def _without_dropped_rows(table: pd.DataFrame, y: Values, sample_weight: Any) -> tuple[pd.DataFrame, Values, Values]:
    if len(table) != len(y):
        raise SplitsizeError(f"y has {len(y):,} rows, but X has {len(table):,}.")
    weights = given_weights(sample_weight, len(y))
    is_dropped = pd.isna(y) | (weights == 0) | ((y == DROPPED_CLASS) & table.isna().all(axis="columns").to_numpy())
    return table[~is_dropped].reset_index(drop=True), y[~is_dropped], weights[~is_dropped]


class StudyRegressor(RegressorMixin, _StudyModel):  # type: ignore[misc]
    __doc__ = _StudyModel.__doc__

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        targets = self.reading.column(self.reading.target, pd.Series(np.ravel(y)).infer_objects(), "number")
        table, values, weights = _without_dropped_rows(self.reading.named(X), targets.values, sample_weight)
        return self._fit(table, Outcome(self.reading.task, values).reweighted(weights))

    def predict(self, X: Any) -> Values:
        return self._respond(X, "labels")


class StudyClassifier(ClassifierMixin, _StudyModel):  # type: ignore[misc]
    __doc__ = _StudyModel.__doc__

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        table, labels, weights = _without_dropped_rows(self.reading.named(X), np.ravel(y), sample_weight)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        self._codes = np.arange(len(self.classes_))
        if self.own_types is None:
            return self._fit(table, Outcome(task_for(self.classes_), codes).reweighted(weights))
        # A user's estimator gets the user's labels, which are found by the study's own class numbers.
        if not set(self.classes_.tolist()) <= set(range(self.reading.task.class_count)):
            raise SplitsizeError(
                "This estimator takes the y of features_and_target(), whose classes are numbered from 0."
            )
        self._codes = self.classes_.astype(int)
        return self._fit(table, Outcome(self.reading.task, labels.astype(int)).reweighted(weights))

    def predict(self, X: Any) -> Values:
        check_is_fitted(self)
        if self.threshold is not None and len(self.classes_) == 2:
            response: Response = "probabilities" if hasattr(self, "predict_proba") else "ranks"
            return np.asarray(self.classes_[(self._table(X, response)[:, 1] > self.threshold).astype(int)])
        table = self._table(X, "probabilities" if isinstance(self.model, str) else "labels")
        return np.asarray(self.classes_[table.argmax(axis=1)])

    @available_if(lambda self: isinstance(self.model, str) or hasattr(self.model, "predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Values:
        return self._table(X, "probabilities")

    @available_if(lambda self: hasattr(self.model, "decision_function"))  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Values:
        table = self._table(X, "decisions")
        return table[:, 1] if len(self.classes_) == 2 else table

    def _table(self, X: Any, response: Response) -> Values:
        return self._respond(X, response)[:, self._codes]
