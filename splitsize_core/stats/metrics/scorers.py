"""Any scikit-learn scorer as a metric. It is called on each resample in turn, which is general and slow."""

import math
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from splitsize_core.arrays import Values
from splitsize_core.errors import SplitsizeError
from splitsize_core.stats.metrics.metric import Metric, MetricOptions
from splitsize_core.stats.metrics.tally import Tally
from splitsize_core.tasks import TASKS, Outcome

# So many resamples estimate a variance to within about 10%, and take only seconds.
_RESAMPLES = 200
_ROWS_FOR_SIGN = 5_000
_ABOVE_ONE = ("class_likelihood_ratios", "positive_likelihood_ratio", "mutual_info_score")


def scorer_entry(name: str, options: MetricOptions) -> Metric:
    """All that a saved study needs of its scorer: that higher is better, and how high it can go."""

    def without_the_scorer(*_: Values) -> Tally:
        raise SplitsizeError(f'The scorer "{name}" is not saved with a study. Give it to analyze again.')

    return Metric(
        name=name,
        label=name,
        meaning="your scikit-learn scorer: higher is better, and a loss is negative",
        question="Your own",
        reduce=without_the_scorer,
        reads="values",
        bounds=(-math.inf, math.inf if options.best is None else options.best),
        margin=0.01 if options.best == 1 else None,
        most_resamples=_RESAMPLES,
        options=options,
    )


def is_scorer_name(name: str) -> bool:
    from sklearn.metrics import get_scorer_names

    return name in get_scorer_names()


def scorer_metric(given: Any, task: str, options: MetricOptions, labels: Values | None = None) -> Metric:
    """`labels` are the user's own, which their scorer may look for. A named scorer gets the classes' numbers."""
    from sklearn.metrics import get_scorer

    scorer = get_scorer(given) if isinstance(given, str) else given
    function = getattr(scorer, "_score_func", None)
    if function is None:
        raise SplitsizeError(
            f"The metric must be a name or a scorer from sklearn.metrics.make_scorer, not {given!r}. "
            "For a function of the targets and the predictions, give make_scorer(function)."
        )
    function_name = getattr(function, "__name__", "scorer")
    name = given if isinstance(given, str) else f"{'negated ' if scorer._sign < 0 else ''}{function_name} scorer"
    best = None
    if getattr(function, "__module__", "").startswith("sklearn.") and function_name not in _ABOVE_ONE:
        best = 0.0 if scorer._sign < 0 else 1.0
    is_regression = not TASKS[task].has_classes
    own_labels = None if isinstance(given, str) else labels
    methods = tuple(np.atleast_1d(scorer._response_method).tolist())
    metric = scorer_entry(name, replace(options, best=best))

    def reduce(y: Values, predictions: Values) -> Tally:
        model = _stand_in(predictions, is_regression, own_labels, options.threshold, methods)
        return _one_by_one(scorer, name, model, y if is_regression else model.by_number[y])

    return replace(metric, reduce=reduce, needs_every_class=not is_regression, scorer_methods=methods)


def require_higher_is_better(metric: Metric, outcome: Outcome) -> None:
    """A scorer that prefers shuffled answers to perfect ones has the wrong sign, and all advice would be reversed."""
    sample = outcome[np.random.default_rng(0).permutation(len(outcome))[:_ROWS_FOR_SIGN]]
    perfect = sample.task.perfect(sample.y)
    # All but perfect, as a logarithm of 0 is infinite and a deviance refuses a prediction of 0.
    close = 0.98 * perfect + 0.02 * perfect.mean(axis=0)
    if metric.score(sample, close) < metric.score(sample, np.roll(close, 1, axis=0)):
        raise SplitsizeError(
            f'The "{metric.name}" gives perfect predictions a lower score than shuffled ones. For a loss, use '
            "make_scorer(function, greater_is_better=False). For a score, leave greater_is_better out."
        )


def _one_by_one(scorer: Any, name: str, model: Any, targets: Values) -> Tally:
    every_row = np.arange(len(targets))

    def score(rows: Values, **weights: Values) -> float:
        try:
            return float(scorer(model, rows, targets[rows], **weights))
        except ValueError:  # A resample may lack a class. It is counted as one without a score.
            return math.nan

    def by_repeating(counts: Values) -> float:
        return score(np.repeat(every_row, counts.astype(np.intp)))

    def by_weight(weights: Values) -> float:
        try:
            return score(np.flatnonzero(weights), sample_weight=weights[weights > 0])
        except TypeError as error:
            raise SplitsizeError(
                f'The rows have weights, which the scorer "{name}" does not take ({error}). Give its function a '
                "sample_weight argument, choose another metric, or leave the column of weights out."
            ) from error

    def formula(score_one: Callable[[Values], float], totals: Values) -> Values:
        from sklearn import config_context

        with warnings.catch_warnings(action="ignore"), config_context(skip_parameter_validation=True):
            return np.array([score_one(resample) for resample in totals])

    def check() -> None:
        try:
            scorer(model, every_row, targets)
        except Exception as error:  # A user's function may raise anything.
            raise SplitsizeError(f'The scorer "{name}" cannot score this target: {error}') from error

    if not hasattr(model, "classes_") or len(set(targets)) == len(model.classes_):
        with warnings.catch_warnings(action="ignore"):
            check()
    return Tally(
        every_row[None], len(targets), partial(formula, by_repeating), weighted_formula=partial(formula, by_weight)
    )


def _stand_in(
    predictions: Values, is_regression: bool, labels: Values | None, threshold: float, methods: tuple[str, ...]
) -> Any:
    """A fitted estimator whose rows are positions among predictions already made."""
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

    class Regressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
        def predict(self, rows: Values) -> Values:
            return predictions[rows]

    if is_regression:
        return Regressor()
    is_binary = predictions.ndim == 1
    probabilities = np.column_stack([1 - predictions, predictions]) if is_binary else predictions
    classes = np.arange(probabilities.shape[1]) if labels is None else labels
    named = classes[(predictions > threshold).astype(np.intp) if is_binary else predictions.argmax(axis=1)]
    # scikit-learn takes classes, and the columns of their probabilities, to be in sorted order.
    order = np.argsort(classes)

    class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
        classes_, by_number = classes[order], classes

        def predict(self, rows: Values) -> Values:
            return np.asarray(named[rows])

        def predict_proba(self, rows: Values) -> Values:
            return np.asarray(probabilities[rows][:, order], dtype=float)

    def decision_function(_: Any, rows: Values) -> Values:
        # For two classes, scikit-learn takes a decision to speak for the later one in sorted order.
        return np.asarray(predictions[rows] * (1 if order[1] else -1) if is_binary else predictions[rows][:, order])

    # The predictions are decisions only for a scorer that takes nothing else.
    if methods == ("decision_function",):
        Classifier.decision_function = decision_function
    return Classifier()
