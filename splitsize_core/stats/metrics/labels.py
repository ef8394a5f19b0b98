"""Metrics of the class that a model names for each row."""

from collections.abc import Callable

import numpy as np

from splitsize_core.arrays import Rows, Values
from splitsize_core.errors import SplitsizeError
from splitsize_core.stats.metrics.metric import Metric, MetricOptions
from splitsize_core.stats.metrics.tally import Tally, average, ratio, sums
from splitsize_core.tasks import Outcome

_RIGHT = "Does it name the right class?"


def predicted_class(predictions: Values) -> Rows:
    chosen: Values = predictions > 0.5 if predictions.ndim == 1 else predictions.argmax(axis=1)
    return chosen.astype(np.intp)


def _accuracy(y: Values, predictions: Values) -> Tally:
    correct = (predicted_class(predictions) == y).astype(np.intp)
    return Tally(correct[None], 2, lambda totals: totals[:, 1] / totals.sum(axis=1))


def _by_class(y: Values, predictions: Values, formula: Callable[[Values, Values, Values], Values]) -> Tally:
    """A tally whose formula takes, for each class in `y`, its hits, its rows and the rows predicted as it."""
    classes = 2 if predictions.ndim == 1 else predictions.shape[1]
    predicted = predicted_class(predictions)
    present = np.arange(2) if predictions.ndim == 1 else np.unique(y)

    def from_totals(totals: Values) -> Values:
        misses, hits, predicted_as = (totals[:, part * classes + present] for part in range(3))
        actual = hits + misses
        return np.where(actual.all(axis=1), formula(hits, actual, predicted_as), np.nan)

    cells = np.vstack([y + classes * (predicted == y), predicted + 2 * classes])
    return Tally(cells, 3 * classes, from_totals)


def _balanced_accuracy(y: Values, predictions: Values) -> Tally:
    return _by_class(y, predictions, lambda hits, actual, _: (hits / actual).mean(axis=1))


def _f1(y: Values, predictions: Values) -> Tally:
    first = 1 if predictions.ndim == 1 else 0
    return _by_class(
        y, predictions, lambda hits, actual, predicted_as: (2 * hits / (actual + predicted_as))[:, first:].mean(axis=1)
    )


def _best_blind_f1(pool: Outcome, rows: int, rng: np.random.Generator) -> Values:
    """The baseline for F1. Always predicting the commonest class scores so badly that random guesses would beat it."""
    if pool.task.positive is not None:
        return np.ones(rows)
    chances = None if pool.weights is None else pool.weights / pool.weights.sum()
    return pool.task.perfect(rng.choice(pool.y, rows, p=chances))


def _precision(y: Values, predictions: Values) -> Tally:
    """It is 0 where no row is flagged, as in scikit-learn."""
    return _by_class(y, predictions, lambda hits, _, predicted_as: ratio(hits[:, 1], predicted_as[:, 1]))


def _recall_of(label: int) -> Callable[[Values, Values], Tally]:
    return lambda y, predictions: _by_class(y, predictions, lambda hits, actual, _: hits[:, label] / actual[:, label])


def _agreement(y: Values, predictions: Values, formula: Callable[[Values, Values, Values], Values]) -> Tally:
    """A tally whose formula takes the share right, and each class's share of the targets and of the predictions."""
    classes, predicted = 2 if predictions.ndim == 1 else predictions.shape[1], predicted_class(predictions)

    def from_totals(totals: Values) -> Values:
        misses, hits, predicted_as = np.split(totals / totals[:, 2 * classes :].sum(axis=1, keepdims=True), 3, axis=1)
        actual = hits + misses
        return np.where(np.count_nonzero(actual, axis=1) > 1, formula(hits.sum(axis=1), actual, predicted_as), np.nan)

    return Tally(np.vstack([y + classes * (predicted == y), predicted + 2 * classes]), 3 * classes, from_totals)


def _mcc(y: Values, predictions: Values) -> Tally:
    """Gorodkin's (2004) form for any number of classes. It is 0 where one class is always named."""

    def correlation(right: Values, actual: Values, predicted_as: Values) -> Values:
        spreads = (1 - (actual**2).sum(axis=1)) * (1 - (predicted_as**2).sum(axis=1))
        return np.where(spreads > 0, (right - (actual * predicted_as).sum(axis=1)) / np.sqrt(spreads), 0.0)

    return _agreement(y, predictions, correlation)


def _kappa(y: Values, predictions: Values) -> Tally:
    return _agreement(
        y, predictions, lambda right, actual, predicted_as: 1 - (1 - right) / (1 - (actual * predicted_as).sum(axis=1))
    )


def _quadratic_kappa(y: Values, predictions: Values, ranks: tuple[int, ...]) -> Tally:
    """Cohen's (1968): the mean squared distance between the two labels, over what it would be by chance."""
    place = np.array(ranks or range(predictions.shape[1]), dtype=float)
    if predicted_class(predictions).max() >= len(place):
        raise SplitsizeError("Quadratic kappa cannot place a predicted label that the target never has. Choose kappa.")
    actual, named = place[y], place[predicted_class(predictions)]

    def formula(rows: Values, distances: Values, first: Values, second: Values, squares: Values) -> Values:
        return np.asarray(1 - distances / (squares - 2 * first * second / rows))

    return sums([(actual - named) ** 2, actual, named, actual**2 + named**2], formula)


def _error_influence_beyond_chance(shares: Values, _: MetricOptions) -> float:
    return float(1 / (1 - (shares**2).sum()))


ENTRIES = (
    Metric(
        name="accuracy",
        label="accuracy",
        meaning="the share of rows that the model gets right: 1 is perfect",
        question=_RIGHT,
        reduce=_accuracy,
        reads="labels",
        error_influence=lambda shares, _: 1.0,
    ),
    Metric(
        name="balanced_accuracy",
        label="balanced accuracy",
        meaning="the share that the model gets right, with every class counting equally: 1 is perfect",
        question=_RIGHT,
        reduce=_balanced_accuracy,
        reads="labels",
        needs_every_class=True,
        error_influence=lambda shares, _: 1 / (len(shares) * shares.min()),
        within_classes=True,
    ),
    Metric(
        name="f1",
        label="F1",
        meaning="a balance of finding a class's cases and raising no false alarms: 1 is perfect",
        question=_RIGHT,
        reduce=_f1,
        reads="labels",
        needs_every_class=True,
        error_influence=lambda shares, _: 0.5 / shares[1] if len(shares) == 2 else 1 / (len(shares) * shares.min()),
        guess=_best_blind_f1,
    ),
    Metric(
        name="precision",
        label="precision",
        meaning="the share of the rows that the model flags that are $cases: 1 is perfect",
        question=_RIGHT,
        reduce=_precision,
        reads="labels",
        margin=0.02,
        needs_every_class=True,
        error_influence=lambda shares, _: 1 / shares[1],
        guess=lambda pool, rows, rng: np.ones(rows),
    ),
    Metric(
        name="recall",
        label="recall",
        meaning="the share of $cases that the model flags: 1 is perfect",
        question=_RIGHT,
        reduce=_recall_of(1),
        reads="labels",
        margin=0.02,
        needs_every_class=True,
        error_influence=lambda shares, _: 1 / shares[1],
        within_classes=True,
        by_chance=lambda flags, _: average(flags),
    ),
    Metric(
        name="specificity",
        label="specificity",
        meaning="the share of rows that are no case which the model rightly clears: 1 is perfect",
        question=_RIGHT,
        reduce=_recall_of(0),
        reads="labels",
        needs_every_class=True,
        error_influence=lambda shares, _: 1 / shares[0],
        within_classes=True,
        by_chance=lambda flags, _: average(1 - flags),
    ),
    Metric(
        name="mcc",
        label="MCC",
        meaning="the correlation between the predicted and the real classes: 0 is chance, 1 is perfect",
        question=_RIGHT,
        reduce=_mcc,
        reads="labels",
        bounds=(-1.0, 1.0),
        margin=0.02,
        needs_every_class=True,
        error_influence=_error_influence_beyond_chance,
    ),
    Metric(
        name="kappa",
        label="kappa",
        meaning="how far the model agrees with the real classes beyond chance: 0 is chance, 1 is perfect",
        question=_RIGHT,
        reduce=_kappa,
        reads="labels",
        bounds=(-1.0, 1.0),
        margin=0.02,
        error_influence=_error_influence_beyond_chance,
    ),
    Metric(
        name="quadratic_kappa",
        label="quadratic kappa",
        meaning="agreement on ordered grades beyond chance, with far misses counting most: 0 is chance, 1 is perfect",
        question=_RIGHT,
        reduce=_quadratic_kappa,
        takes=("ranks",),
        reads="labels",
        bounds=(-1.0, 1.0),
        margin=0.02,
        error_influence=lambda shares, _: 1.0,
    ),
)
