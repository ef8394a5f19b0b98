"""Metrics of how far predictions are off: probabilities, and amounts."""

import math

import numpy as np

from splitsize_core.arrays import Values
from splitsize_core.errors import SplitsizeError
from splitsize_core.stats.metrics.metric import Metric, MetricOptions
from splitsize_core.stats.metrics.tally import Tally, average, sums
from splitsize_core.tasks import Outcome

_PROBABILITIES = "Are its probabilities right?"
_AMOUNTS = "How far off is it?"
_SHARES = "How far off is it, in proportion?"


def _log_loss(y: Values, predictions: Values) -> Tally:
    probabilities = predictions.astype(float)
    given = (
        np.where(y == 1, probabilities, 1 - probabilities)
        if probabilities.ndim == 1
        else probabilities[np.arange(len(y)), y]
    )
    tiny = np.finfo(float).eps
    return average(-np.log(np.clip(given, tiny, 1 - tiny)))


def _r2(y: Values, predictions: Values) -> Tally:
    centred = y - y.mean()

    def formula(rows: Values, errors: Values, total: Values, squares: Values) -> Values:
        total_squares = squares - total**2 / rows
        # Where every drawn target is the same, the sum of squares is only rounding error, and R² is undefined.
        return np.where(total_squares > 1e-12 * squares, 1 - errors / total_squares, np.nan)

    return sums([(y - predictions) ** 2, centred, centred**2], formula)


def _rmse(y: Values, predictions: Values) -> Tally:
    return sums([(y - predictions) ** 2], lambda rows, total: np.sqrt(total / rows))


def _rmsle(y: Values, predictions: Values) -> Tally:
    return _rmse(np.log1p(y), np.log1p(np.maximum(predictions, 0)))


def _lower_median(y: Values, weights: Values | None) -> float:
    return float(np.quantile(y, 0.5, weights=weights, method="inverted_cdf"))


def _least_absolute_error(pool: Outcome, rows: int, _: np.random.Generator) -> Values:
    """The median, which is midway between the lower and the upper one."""
    return np.full(rows, (_lower_median(pool.y, pool.weights) - _lower_median(-pool.y, pool.weights)) / 2)


def _least_relative_error(pool: Outcome, rows: int, _: np.random.Generator) -> Values:
    return np.full(rows, _lower_median(pool.y, pool.weighted(1 / np.abs(pool.y))))


def _refuse_zeros(y: Values, _: MetricOptions) -> None:
    if zeros := np.count_nonzero(y == 0):
        raise SplitsizeError(
            f"MAPE divides by the target, which is 0 in {zeros:,} of {len(y):,} rows. Choose MAE or RMSLE."
        )


def _refuse_negatives(y: Values, _: MetricOptions) -> None:
    if negatives := np.count_nonzero(y < 0):
        raise SplitsizeError(
            f"RMSLE takes logarithms, but the target is negative in {negatives:,} of {len(y):,} rows, down to "
            f"{y.min():g}. Choose RMSE or MAE."
        )


ENTRIES = (
    Metric(
        name="log_loss",
        label="log loss",
        meaning="how surprised the model is by what happened: lower is better, 0 is perfect",
        question=_PROBABILITIES,
        reduce=_log_loss,
        reads="probabilities",
        bounds=(0.0, math.inf),
        higher_is_better=False,
        margin=None,
        error_influence=lambda shares, _: math.log(20),
    ),
    Metric(
        name="brier",
        label="Brier score",
        meaning="the average squared error of the model's probabilities: lower is better, 0 is perfect",
        question=_PROBABILITIES,
        reduce=lambda y, predictions: average((y - predictions.astype(float)) ** 2),
        reads="probabilities",
        higher_is_better=False,
        margin=None,
        error_influence=lambda shares, _: 1.0,
    ),
    Metric(
        name="r2",
        label="R²",
        meaning="the share of $variation that the model explains: 0 is no help, 1 is perfect",
        question=_AMOUNTS,
        reduce=_r2,
        reads="values",
        bounds=(-math.inf, 1.0),
        divisor=lambda outcome: outcome.variance,
        with_divisor=lambda y, predictions, variance: average(1 - (y - predictions) ** 2 / variance),
    ),
    Metric(
        name="rmse",
        label="RMSE",
        meaning="the typical error in $units, with large errors counting most: lower is better",
        question=_AMOUNTS,
        reduce=_rmse,
        reads="values",
        bounds=(0.0, math.inf),
        higher_is_better=False,
        margin=None,
    ),
    Metric(
        name="mae",
        label="MAE",
        meaning="the average error in $units: lower is better",
        question=_AMOUNTS,
        reduce=lambda y, predictions: average(np.abs(y - predictions)),
        reads="values",
        bounds=(0.0, math.inf),
        higher_is_better=False,
        margin=None,
        guess=_least_absolute_error,
    ),
    Metric(
        name="mape",
        label="MAPE",
        meaning="the average error as a share of the true value, so 0.1 is 10% off: lower is better",
        question=_SHARES,
        reduce=lambda y, predictions: average(np.abs((y - predictions) / y)),
        reads="values",
        bounds=(0.0, math.inf),
        higher_is_better=False,
        margin=None,
        guess=_least_relative_error,
        check=_refuse_zeros,
    ),
    Metric(
        name="rmsle",
        label="RMSLE",
        meaning="the typical error as a ratio, with predictions under 0 taken as 0: lower is better",
        question=_SHARES,
        reduce=_rmsle,
        reads="values",
        bounds=(0.0, math.inf),
        higher_is_better=False,
        margin=None,
        guess=lambda pool, rows, _: np.full(rows, np.expm1(np.average(np.log1p(pool.y), weights=pool.weights))),
        check=_refuse_negatives,
    ),
)
