"""Metrics of how far predictions are off: probabilities, and amounts."""

import math
from functools import partial

import numpy as np
from scipy.special import xlogy

from splitsize_core.arrays import Values
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.stats.metrics.metric import Metric, MetricOptions
from splitsize_core.stats.metrics.tally import Tally, average, sums
from splitsize_core.tasks import LogLink, Outcome, Poisson, Tweedie

_PROBABILITIES = "Are its probabilities right?"
_AMOUNTS = "How far off is it?"
_SHARES = "How far off is it, in proportion?"
# A deviance is infinite for a prediction of 0 or less, which therefore counts as this share of the targets' mean.
_IN_PLACE_OF_ZERO = 0.01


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


def _deviances(power: float, y: Values, predictions: Values) -> Values:
    """Each row's Tweedie deviance, for a power from 1 to under 2."""
    means = np.where(predictions > 0, predictions, _IN_PLACE_OF_ZERO * (y.mean() or 1.0))
    if power == 1:
        return np.asarray(2 * (xlogy(y, y / means) - y + means))
    lower, upper = 1 - power, 2 - power
    return np.asarray(2 * (y**upper / (lower * upper) - y * means**lower / lower + means**upper / upper))


def _deviance_explained(power: float, y: Values, predictions: Values) -> Tally:
    """The deviance about any resample's own mean is that about a fixed centre, less the deviance of that mean."""
    centre = np.full(1, y.mean() or 1.0)

    def formula(rows: Values, errors: Values, total: Values, about_centre: Values) -> Values:
        about_mean = about_centre - rows * _deviances(power, np.maximum(total, 0) / rows, centre)
        return np.where(about_mean > 1e-9 * about_centre, 1 - errors / about_mean, np.nan)

    return sums([_deviances(power, y, predictions), y, _deviances(power, y, centre)], formula)


def _deviance_metric(task: type[LogLink], label: str, question: str, suits: str) -> Metric:
    power = task.power
    return Metric(
        name=task.default_metric,
        label=label,
        meaning=f"the share of $variation that the model explains, by a measure of error that suits {suits} "
        "(the deviance): 0 is no help, 1 is perfect",
        question=question,
        reduce=partial(_deviance_explained, power),
        reads="values",
        bounds=(-math.inf, 1.0),
        divisor=lambda rows: (
            float(np.average(_deviances(power, rows.y, np.full(1, rows.mean)), weights=rows.weights))
            if rows.mean
            else 0.0
        ),
        with_divisor=lambda y, predictions, divisor: average(1 - _deviances(power, y, predictions) / divisor),
        check=partial(_refuse_negatives, label),
    )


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


def _refuse_negatives(label: str, y: Values, _: MetricOptions) -> None:
    if negatives := np.count_nonzero(y < 0):
        raise SplitsizeError(
            f"{label} needs values of 0 or more, but the target is negative in {negatives:,} of {len(y):,} rows, "
            f"down to {y.min():g}. Choose RMSE or MAE."
        )


def out_of_range_notices(metric: Metric, lowest: float) -> list[Notice]:
    """Says what becomes of predictions that are too low for the metric."""
    if metric.name == "rmsle" and lowest < 0:
        message = f"Some predictions are negative, down to {lowest:g}. RMSLE takes logarithms, so they count as 0."
    elif metric.name in (Poisson.default_metric, Tweedie.default_metric) and lowest <= 0:
        message = (
            f"Some predictions are 0 or less, down to {lowest:g}. {metric.label} needs predictions above 0, so they "
            f"count as {_IN_PLACE_OF_ZERO:.0%} of the target's mean. A model with a log link would avoid them."
        )
    else:
        return []
    return [Notice("negative_predictions", message, severity="warning")]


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
        check=partial(_refuse_negatives, "RMSLE"),
    ),
    _deviance_metric(Poisson, "Poisson D²", "How well does it predict a count?", "counts"),
    _deviance_metric(Tweedie, "Tweedie D²", "How well does it predict a skewed amount?", "skewed amounts"),
)
