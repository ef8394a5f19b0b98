"""Every metric, one entry each.

Predictions are the positive class's probability (binary), a column of probabilities for each class
(multiclass), or values (regression).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from splitsize_core.arrays import Rows, Values
from splitsize_core.errors import SplitsizeError, not_one_of
from splitsize_core.modeling.tally import Tally, mean_of, sums

Guess = Callable[[Values, int, int, np.random.Generator], Values]


def predicted_class(predictions: Values) -> Rows:
    chosen: Values = predictions > 0.5 if predictions.ndim == 1 else predictions.argmax(axis=1)
    return chosen.astype(np.intp)


def _auc_of_one_class(is_positive: Values, scores: Values) -> Tally:
    """Mann-Whitney's count of pairs. Neighbouring scores of one class share a cell, as they win alike."""
    _, rank = np.unique(scores, return_inverse=True)
    share = np.bincount(rank, is_positive) / np.bincount(rank)
    tied = (share > 0) & (share < 1)
    starts_run = np.r_[True, (share[1:] != share[:-1]) | tied[1:]]
    run = np.cumsum(starts_run) - 1
    runs = int(run[-1]) + 1

    def formula(totals: Values) -> Values:
        negatives, positives = totals[:, :runs], totals[:, runs:]
        reached = negatives.cumsum(axis=1)
        wins = np.einsum("ij,ij->i", positives, reached) - np.einsum("ij,ij->i", positives, negatives) / 2
        return np.asarray(wins / (positives.sum(axis=1) * reached[:, -1]))

    return Tally((run[rank] + runs * is_positive)[None], 2 * runs, formula)


def _auc(y: Values, predictions: Values) -> Tally:
    if predictions.ndim == 1:
        return _auc_of_one_class(y == 1, predictions)
    return mean_of([_auc_of_one_class(y == label, predictions[:, label]) for label in np.unique(y)])


def _average_precision(y: Values, predictions: Values) -> Tally:
    """Precision changes the score only at a positive's threshold, so those are the cells."""
    thresholds = np.unique(-predictions[y == 1])
    steps = len(thresholds) + 1

    def formula(totals: Values) -> Values:
        negatives, positives = totals[:, :steps], totals[:, steps:]
        found, wrong = positives.cumsum(axis=1), negatives.cumsum(axis=1)
        area = np.einsum("ij,ij->i", positives, found / np.maximum(found + wrong, 1))
        return np.where(wrong[:, -1] > 0, area / found[:, -1], np.nan)

    cells = np.searchsorted(thresholds, -predictions) + steps * (y == 1)
    return Tally(cells[None], 2 * steps, formula)


def _accuracy(y: Values, predictions: Values) -> Tally:
    correct = (predicted_class(predictions) == y).astype(np.intp)
    return Tally(correct[None], 2, lambda totals: totals[:, 1] / totals.sum(axis=1))


def _by_class(y: Values, predictions: Values, formula: Callable[[Values, Values, Values], Values]) -> Tally:
    """A tally whose formula takes, for each class in `y`, its hits, its rows and the rows predicted as it."""
    classes = 2 if predictions.ndim == 1 else predictions.shape[1]
    predicted = predicted_class(predictions)
    present = np.arange(2) if predictions.ndim == 1 else np.unique(y)

    def from_totals(totals: Values) -> Values:
        misses, hits, claimed = (totals[:, part * classes + present] for part in range(3))
        actual = hits + misses
        return np.where(actual.all(axis=1), formula(hits, actual, claimed), np.nan)

    cells = np.vstack([y + classes * (predicted == y), predicted + 2 * classes])
    return Tally(cells, 3 * classes, from_totals)


def _balanced_accuracy(y: Values, predictions: Values) -> Tally:
    return _by_class(y, predictions, lambda hits, actual, _: (hits / actual).mean(axis=1))


def _f1(y: Values, predictions: Values) -> Tally:
    first = 1 if predictions.ndim == 1 else 0
    return _by_class(
        y, predictions, lambda hits, actual, claimed: (2 * hits / (actual + claimed))[:, first:].mean(axis=1)
    )


def _average(losses: Values) -> Tally:
    return sums([losses], lambda rows, total: total / rows)


def _log_loss(y: Values, predictions: Values) -> Tally:
    chances = predictions.astype(float)
    given = np.where(y == 1, chances, 1 - chances) if chances.ndim == 1 else chances[np.arange(len(y)), y]
    tiny = np.finfo(float).eps
    return _average(-np.log(np.clip(given, tiny, 1 - tiny)))


def _r2(y: Values, predictions: Values) -> Tally:
    centred = y - y.mean()

    def formula(rows: Values, errors: Values, total: Values, squares: Values) -> Values:
        spread = squares - total**2 / rows
        # Where every drawn target is the same, the spread is rounding error and there is no score.
        return np.where(spread > 1e-12 * squares, 1 - errors / spread, np.nan)

    return sums([(y - predictions) ** 2, centred, centred**2], formula)


def _rmse(y: Values, predictions: Values) -> Tally:
    return sums([(y - predictions) ** 2], lambda rows, total: np.sqrt(total / rows))


def _as_predictions(chances: Values, rows: int) -> Values:
    table = np.broadcast_to(chances, (rows, chances.shape[-1]))
    return table[:, 1] if table.shape[1] == 2 else table


def _usual_outcome(pool: Values, classes: int, rows: int, _: np.random.Generator) -> Values:
    if not classes:
        return np.full(rows, pool.mean())
    return _as_predictions(np.bincount(pool, minlength=classes) / len(pool), rows)


def _no_ranking(_: Values, classes: int, rows: int, __: np.random.Generator) -> Values:
    return _as_predictions(np.full(classes, 1 / classes), rows)


def _best_blind_f1(pool: Values, classes: int, rows: int, rng: np.random.Generator) -> Values:
    """Naming the commonest class scores so badly on F1 that pure noise would beat it."""
    return np.ones(rows) if classes == 2 else np.eye(classes)[rng.choice(pool, rows)]


@dataclass(frozen=True, kw_only=True)
class Metric:
    name: str
    label: str
    meaning: str
    tally: Callable[[Values, Values], Tally]
    tasks: tuple[str, ...]
    reads: Literal["ranking", "probabilities", "labels", "values"]
    scorers: dict[str, str] = field(default_factory=dict)
    """For a task, scikit-learn's name for it, where that is not `name`."""
    bounds: tuple[float, float] = (0.0, 1.0)
    higher_is_better: bool = True
    needs_every_class: bool = False
    one_error: Callable[[Values], float] = lambda shares: 0.0
    """From the classes' shares: rows × how far one more wrong row moves the score."""
    guess: Guess = _usual_outcome
    """The best predictions without a model, from the pool's targets, the classes and the rows to predict."""
    divisor: Callable[[Values], float] = lambda y: 1.0
    """From the targets: what the score divides its errors by."""

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1

    def default_margin(self, score: float) -> float:
        return 0.01 if self.higher_is_better else 0.02 * score

    def default_tolerance(self, score: float) -> float:
        return self.default_margin(score) / 2


_CLASSES = ("binary", "multiclass")
_ENTRIES = (
    Metric(
        name="roc_auc",
        scorers={"multiclass": "roc_auc_ovr"},
        label="AUC",
        meaning="how often the model ranks a case of a class above one outside it: 0.5 is chance, 1 is perfect",
        tally=_auc,
        tasks=_CLASSES,
        reads="ranking",
        needs_every_class=True,
        one_error=lambda shares: 0.5 / (shares.min() * (1 if len(shares) == 2 else len(shares))),
        guess=_no_ranking,
    ),
    Metric(
        name="average_precision",
        label="average precision",
        meaning="how many of the cases that the model ranks highest are real: 1 is perfect",
        tally=_average_precision,
        tasks=("binary",),
        reads="ranking",
        needs_every_class=True,
        one_error=lambda shares: (1 - shares[1]) / shares[1],
        guess=_no_ranking,
    ),
    Metric(
        name="log_loss",
        scorers=dict.fromkeys(_CLASSES, "neg_log_loss"),
        label="log loss",
        meaning="how surprised the model is by what happened: lower is better, 0 is perfect",
        tally=_log_loss,
        tasks=_CLASSES,
        reads="probabilities",
        bounds=(0.0, math.inf),
        higher_is_better=False,
        one_error=lambda shares: math.log(20),
    ),
    Metric(
        name="brier",
        scorers={"binary": "neg_brier_score"},
        label="Brier score",
        meaning="the average squared error of the model's probabilities: lower is better, 0 is perfect",
        tally=lambda y, predictions: _average((y - predictions.astype(float)) ** 2),
        tasks=("binary",),
        reads="probabilities",
        higher_is_better=False,
        one_error=lambda shares: 1.0,
    ),
    Metric(
        name="accuracy",
        label="accuracy",
        meaning="the share of rows that the model gets right: 1 is perfect",
        tally=_accuracy,
        tasks=_CLASSES,
        reads="labels",
        one_error=lambda shares: 1.0,
    ),
    Metric(
        name="balanced_accuracy",
        label="balanced accuracy",
        meaning="the share that the model gets right, with every class counting equally: 1 is perfect",
        tally=_balanced_accuracy,
        tasks=_CLASSES,
        reads="labels",
        needs_every_class=True,
        one_error=lambda shares: 1 / (len(shares) * shares.min()),
    ),
    Metric(
        name="f1",
        scorers={"multiclass": "f1_macro"},
        label="F1",
        meaning="a balance of finding a class's cases and raising no false alarms: 1 is perfect",
        tally=_f1,
        tasks=_CLASSES,
        reads="labels",
        needs_every_class=True,
        one_error=lambda shares: 0.5 / shares[1] if len(shares) == 2 else 1 / (len(shares) * shares.min()),
        guess=_best_blind_f1,
    ),
    Metric(
        name="r2",
        label="R²",
        meaning="the share of the target's variation that the model explains: 0 is no help, 1 is perfect",
        tally=_r2,
        tasks=("regression",),
        reads="values",
        bounds=(-math.inf, 1.0),
        divisor=lambda y: float(np.var(y)),
    ),
    Metric(
        name="rmse",
        scorers={"regression": "neg_root_mean_squared_error"},
        label="RMSE",
        meaning="the typical error in the target's units, with large errors counting most: lower is better",
        tally=_rmse,
        tasks=("regression",),
        reads="values",
        bounds=(0.0, math.inf),
        higher_is_better=False,
    ),
    Metric(
        name="mae",
        scorers={"regression": "neg_mean_absolute_error"},
        label="MAE",
        meaning="the average error in the target's units: lower is better",
        tally=lambda y, predictions: _average(np.abs(y - predictions)),
        tasks=("regression",),
        reads="values",
        bounds=(0.0, math.inf),
        higher_is_better=False,
        guess=lambda pool, _, rows, __: np.full(rows, np.median(pool)),
    ),
)
METRICS = {metric.name: metric for metric in _ENTRIES}
DEFAULT_METRIC = {"binary": "roc_auc", "multiclass": "balanced_accuracy", "regression": "r2"}


def metrics_for(task: str) -> list[str]:
    """The names that suit a task, its default first."""
    suited = [name for name, metric in METRICS.items() if task in metric.tasks]
    return sorted(suited, key=lambda name: name != DEFAULT_METRIC[task])


def choose_metric(name: str | None, task: str) -> Metric:
    if name is None:
        return METRICS[DEFAULT_METRIC[task]]
    if name not in METRICS:
        raise not_one_of(f"For a {task} task, the metric", name, metrics_for(task))
    if task not in METRICS[name].tasks:
        raise SplitsizeError(
            f'The metric "{name}" does not suit a {task} task. Choose one of {", ".join(metrics_for(task))}, '
            "or change the task."
        )
    return METRICS[name]
