"""What a study hands over to scikit-learn: its X and y, its model as an estimator, and its metric as a scorer."""

import pickle
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from splitsize_core.arrays import Values
from splitsize_core.datasets.dataset import Dataset, DataSummary
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.models.built_in import ENTRIES
from splitsize_core.models.fitted import class_table, for_metrics, response_for
from splitsize_core.models.given_rows import DAY, DROPPED_CLASS, Reading, given_weights
from splitsize_core.models.own_data import own_data
from splitsize_core.models.study_metric import metric_for
from splitsize_core.settings import Settings
from splitsize_core.stats.metrics import METRICS
from splitsize_core.stats.metrics.scorers import is_scorer_name
from splitsize_core.tasks import Outcome
from splitsize_core.wording import counted


class OwnObjects(dict[str, Any]):
    """The settings that hold a user's estimator or scorer, which a study's record knows only by name."""

    def __reduce__(self) -> tuple[Any, ...]:
        """A study can be pickled even where its estimator holds a lambda. It then loses the estimator."""
        try:
            return OwnObjects, (pickle.loads(pickle.dumps(dict(self))),)
        except (pickle.PicklingError, AttributeError, TypeError):
            return OwnObjects, ()


def features_and_target(dataset: Dataset) -> tuple[pd.DataFrame, pd.Series]:
    every_row = np.arange(len(dataset.table.cells))
    features = dataset.features.set_axis(dataset.source_rows).reindex(every_row)
    for name in features.select_dtypes("datetime").columns:
        features[name] = (features[name] - pd.Timestamp(0)) / DAY
    missing = DROPPED_CLASS if dataset.outcome.task.has_classes else np.nan
    if dropped := len(every_row) - len(dataset.y):
        warnings.warn(
            f"The study dropped {counted(dropped, 'row')}. Each is blank in X and {missing} in y. study.estimator "
            "ignores them, but any other estimator would learn from them. Give that one only rows = study.cv.rows, "
            "as X.iloc[rows] and y.iloc[rows] with cv=study.cv.within(rows).",
            stacklevel=3,
        )
    target = pd.Series(dataset.y, index=dataset.source_rows, name=dataset.summary.target)
    return features, target.reindex(every_row, fill_value=missing)


def sample_weight(dataset: Dataset) -> pd.Series | None:
    if dataset.outcome.weights is None:
        return None
    weights = pd.Series(dataset.outcome.weights, index=dataset.source_rows, name="sample_weight")
    return weights.reindex(np.arange(len(dataset.table.cells)), fill_value=0.0)


def estimator_for(
    data: DataSummary, settings: Settings, dataset: Dataset | None = None, notices: Iterable[Notice] = ()
) -> Any:
    """The unfitted model. A user's own estimator needs the `dataset`, for its dtypes and labels."""
    from sklearn.base import clone

    from splitsize_core.models.estimators import StudyClassifier, StudyRegressor

    durations = tuple(name for notice in notices if notice.code == "times_in_seconds" for name in notice.columns)
    reading = Reading.of(data, settings, dataset.table if dataset else None, durations)
    kind = StudyClassifier if reading.task.has_classes else StudyRegressor
    options: dict[str, Any] = {"reading": reading, "random_state": settings.seed}
    if reading.task.has_threshold and settings.has_threshold:
        options["threshold"] = settings.cut
    if isinstance(settings.model, str):
        if settings.model not in ENTRIES:
            raise SplitsizeError("Your own estimator is not saved with a study. Give it to analyze again.")
        return kind(settings.model, **options, **ENTRIES[settings.model].with_defaults(settings.model_params))
    assert dataset is not None
    return kind(clone(settings.model), own_types=own_data(dataset).types, **options)


class StudyScorer:
    """The study's metric, with its threshold and other options, for the y of `Study.features_and_target`.

    Give it to scikit-learn as `scoring`. There higher is always better, so a loss is negative.
    """

    def __init__(self, settings: Settings, dataset: Dataset) -> None:
        if isinstance(settings.metric, str) and settings.metric not in METRICS and not is_scorer_name(settings.metric):
            raise SplitsizeError("Your own scorer is not saved with a study. Give it to analyze again.")
        self._settings, self._dataset, self._metric = settings, dataset, metric_for(settings, dataset)

    def __reduce__(self) -> tuple[Any, ...]:
        """A metric's entry holds lambdas, which a search with several processes could not send to them."""
        return StudyScorer, (self._settings, self._dataset)

    def __repr__(self) -> str:
        return f"<StudyScorer: {self._metric.label}>"

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        return self._metric.sign * self.score(y, self.predict(estimator, X), sample_weight)

    def get_metadata_routing(self) -> Any:
        """Asks for the rows' weights, where scikit-learn's metadata routing is switched on."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="sample_weight", alias=True)
        return request

    def predict(self, estimator: Any, X: Any) -> Values:
        """The predictions that the metric needs: values, scores for the positive class, or scores for each class.

        Parameters
        ----------
        estimator : estimator
            A model that was fitted to the X and y of `Study.features_and_target`.
        X : DataFrame
            The rows to predict.
        """
        task = self._dataset.outcome.task
        if not task.has_classes:
            return np.ravel(estimator.predict(X)).astype(float)
        at_threshold = task.has_threshold and self._settings.has_threshold
        response = response_for(estimator, type(estimator).__name__, self._metric, at_threshold=at_threshold)
        return for_metrics(class_table(estimator, X, response, self._codes(estimator.classes_), task.class_count))

    def score(self, y: Any, predictions: Any, sample_weight: Any = None) -> float:
        """The metric's value for these predictions. A loss is positive, as in the study.

        Parameters
        ----------
        y : array-like
            The actual targets, from the y of `Study.features_and_target`.
        predictions : array-like
            What `predict` gave for the same rows. The predictions of several folds may be concatenated.
        sample_weight : array-like, optional
            The weights of the same rows, from `Study.sample_weight`.
        """
        task = self._dataset.outcome.task
        y = self._codes(y) if task.has_classes else np.asarray(y, dtype=float)
        weights = given_weights(sample_weight, len(y))
        counts = weights > 0
        return self._metric.score(Outcome(task, y[counts]).reweighted(weights[counts]), np.asarray(predictions)[counts])

    def _codes(self, labels: Any) -> Values:
        if not set(np.unique(labels).tolist()) <= set(range(len(self._dataset.summary.classes))):
            raise SplitsizeError(
                f"This scorer takes the y of features_and_target() without the dropped rows, whose class is "
                f"{DROPPED_CLASS}. Fit and score on the rows in study.cv.rows and study.cv.test."
            )
        return np.asarray(labels, dtype=np.intp)
