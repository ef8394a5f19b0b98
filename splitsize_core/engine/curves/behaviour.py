"""What a model does, from its held-out predictions: whom it finds, what it confuses, and how far off it is.

These records are saved, so they hold only totals over bins of rows. Variances come from each row's influence on an
estimate, summed within the units that the study resamples, which takes no resampling.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logit

from splitsize_core.arrays import Rows, Values
from splitsize_core.stats.calibration import recalibrate
from splitsize_core.stats.intervals.bands import Band, Estimate, quantile, wilson
from splitsize_core.stats.resampling import Units
from splitsize_core.tasks import Outcome

LEAST_BIN_ROWS = 5
USUAL_SHARE = 0.8
"""The share of the rows that the range of actual values, and the bound on the errors, hold."""
_ROWS_PER_BIN, _MOST_BINS = 20, 10
_TWENTIETHS = np.arange(1, 21) / 20
# The shares of the rows at which the gains curve is kept. The first grid whose steps all hold enough rows is used.
_GRIDS = (np.r_[0.01, 0.02, _TWENTIETHS], _TWENTIETHS, _TWENTIETHS[1::2], _TWENTIETHS[3::4], _TWENTIETHS[9::10])


@dataclass(frozen=True)
class Share:
    """A share of events that was observed at one place on a curve."""

    at: float
    mean: float
    effective_rows: float
    """How many independent rows would measure it as well."""
    degrees_of_freedom: float

    def band(self, confidence: float) -> Band:
        z = quantile(confidence, self.degrees_of_freedom)
        return wilson(self.mean, 1 / self.effective_rows, z).within((0, 1))


@dataclass(frozen=True, kw_only=True)
class Reliability:
    """Predicted probabilities against what happened."""

    bins: tuple[Share, ...]
    """The share of events at each bin's mean probability."""
    expected: float
    """The mean probability."""
    observed: Estimate
    """The log-odds of the share of events, with the variance of its distance from `expected`."""
    slope: Estimate | None
    mean_shift: float
    """How far the regression that gives the slope would move a probability, on average."""


@dataclass(frozen=True)
class ErrorBin:
    predicted: float
    actual: float
    low: float
    high: float
    """With `low`, the range of the middle `USUAL_SHARE` of the actual values."""


@dataclass(frozen=True)
class Errors:
    bins: tuple[ErrorBin, ...]
    mean: float
    """The mean absolute error."""
    usual: float
    """The error that `USUAL_SHARE` of the predictions stay within."""


@dataclass(frozen=True, kw_only=True)
class Behaviour:
    """It is empty for scores of items, and in a study that was saved before it was measured."""

    gains: tuple[Share, ...] = ()
    """The share of all events that lies in each top share of the rows."""
    reliability: Reliability | None = None
    confusion: tuple[tuple[float, ...], ...] = ()
    """Rows by actual class (a line) and predicted class, under weights that average 1.

    A further column counts predicted labels that the target never has.
    """
    errors: Errors | None = None


def measure_behaviour(outcome: Outcome, predictions: Values, units: Units, probabilities: Values | None) -> Behaviour:
    """Of two classes, `predictions` only need to rank the rows. `probabilities` is None where the model gives none."""
    y, rows = outcome.y, len(outcome)
    if rows < 2 * LEAST_BIN_ROWS:
        return Behaviour()
    weights = np.full(rows, 1 / rows) if outcome.weights is None else outcome.weights / outcome.weights.sum()
    if not outcome.task.has_classes:
        return Behaviour(errors=_errors(y, predictions, weights))
    if predictions.ndim > 1:
        return Behaviour(confusion=_confusion(outcome, predictions))
    if y.min() == y.max():
        return Behaviour()
    gains = _gains(y, predictions, weights, units)
    if probabilities is None or are_labels(probabilities):
        return Behaviour(gains=gains)
    return Behaviour(gains=gains, reliability=_reliability(y, probabilities.astype(float), weights, units))


def are_labels(predictions: Values) -> bool:
    return bool(((predictions == 0) | (predictions == 1)).all())


def _gains(y: Values, scores: Values, weights: Values, units: Units) -> tuple[Share, ...]:
    """Rows with equal scores are taken in equal parts, as they would be on average in a random order."""
    rank = np.unique(-scores, return_inverse=True)[1]
    events = weights * y / (weights @ y)
    taken, found, rows = (np.r_[0, np.bincount(rank, amounts).cumsum()] for amounts in (weights, events, None))
    steps = (np.diff(np.interp(np.r_[0, grid], taken, rows)).round(6) for grid in _GRIDS)
    grid = next((grid for grid, step in zip(_GRIDS, steps, strict=True) if step.min() >= LEAST_BIN_ROWS), None)
    if grid is None:
        return ()
    reached = np.interp(grid, taken, found).clip(0, 1)
    reached[-1] = 1
    # The cut-off moves from sample to sample, and the rows that cross it hold events at the curve's slope.
    slopes = np.gradient(np.r_[0, reached], np.r_[0, grid])[1:]
    before, width = taken[rank], np.diff(taken)[rank].clip(np.finfo(float).eps)
    effective_events, degrees_of_freedom = replace(units, weights=events).effective_count, units.effective_count - 1
    points = []
    for top, mean, slope in zip(grid.tolist(), reached.tolist(), slopes, strict=True):
        inside = ((top - before) / width).clip(0, 1)
        variance = units.variance_of_sum(events * (inside - mean) - slope * weights * (inside - top))
        varies = variance > 0 and 0 < round(mean, 9) < 1
        points.append(
            Share(top, mean, mean * (1 - mean) / variance if varies else effective_events, degrees_of_freedom)
        )
    return tuple(points)


def _reliability(y: Values, probabilities: Values, weights: Values, units: Units) -> Reliability:
    observed, expected = float(weights @ y), float(weights @ probabilities)
    bins, degrees_of_freedom = [], units.effective_count - 1
    for rows in _bins(probabilities):
        own = np.zeros(len(y))
        own[rows] = weights[rows] / weights[rows].sum()
        mean = min(float(own @ y), 1.0)
        if 0 < round(mean, 9) < 1:
            per_row = max(float(own @ own), units.variance_of_sum(own * (y - mean)) / (mean * (1 - mean)))
        else:
            per_row = 1 / replace(units, weights=own).effective_count
        bins.append(Share(float(own @ probabilities), mean, 1 / per_row, degrees_of_freedom))
    fit = recalibrate(y, probabilities, weights, units)
    influence = weights * (y - probabilities * observed / expected)
    # A few subjects or periods can agree by chance, and then show less variance than their rows alone have.
    variance = max(units.variance_of_sum(influence), float(influence @ influence))
    return Reliability(
        bins=tuple(bins),
        expected=expected,
        observed=Estimate(float(logit(observed)), variance / (observed * (1 - observed)) ** 2, degrees_of_freedom),
        slope=fit.slope if fit else None,
        mean_shift=float(weights @ np.abs(fit.probabilities - probabilities)) if fit else 0.0,
    )


def _confusion(outcome: Outcome, predictions: Values) -> tuple[tuple[float, ...], ...]:
    classes, predicted = outcome.task.class_count, predictions.argmax(axis=1)
    columns = max(classes, int(predicted.max()) + 1)
    weights = None if outcome.weights is None else outcome.weights / outcome.weights.mean()
    totals = np.bincount(outcome.y * columns + predicted, weights, classes * columns).astype(float)
    return tuple(map(tuple, totals.reshape(classes, columns).tolist()))


def _errors(y: Values, predictions: Values, weights: Values) -> Errors:
    def quantiles(values: Values, weights: Values, *shares: float) -> list[float]:
        return list(np.quantile(values, shares, weights=weights / weights.max(), method="inverted_cdf").tolist())

    errors, tail = np.abs(y - predictions), (1 - USUAL_SHARE) / 2
    bins = []
    for rows in _bins(predictions):
        predicted, actual = (float(np.average(values[rows], weights=weights[rows])) for values in (predictions, y))
        low, high = quantiles(y[rows], weights[rows], tail, 1 - tail)
        # A quantile is one row's own value, so it is rounded to about a tenth of the range.
        places = 1 - int(np.floor(np.log10(high - low or abs(high) or 1)))
        bins.append(ErrorBin(predicted, actual, round(low, places), round(high, places)))
    [usual] = quantiles(errors, weights, USUAL_SHARE)
    return Errors(tuple(bins), float(weights @ errors), float(f"{usual:.2g}"))


def _bins(values: Values) -> list[Rows]:
    """The rows between quantiles of the values. Equal values stay together, and a bin of few rows joins the next."""
    count = int(np.clip(len(values) // _ROWS_PER_BIN, 2, _MOST_BINS))
    of_row = np.searchsorted(np.quantile(values, np.arange(1, count) / count), values)
    cuts = [0]
    for end in np.bincount(of_row).cumsum():
        if min(end - cuts[-1], len(values) - end) >= LEAST_BIN_ROWS:
            cuts.append(end)
    return np.split(np.argsort(of_row.astype(np.uint8), kind="stable"), cuts[1:])
