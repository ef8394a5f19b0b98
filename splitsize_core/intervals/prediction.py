"""The prediction interval for the score of one new period, site or area. The equations are those of docs/outlook.md."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from splitsize_core.arrays import Values
from splitsize_core.intervals.bands import LEAST_ERRORS, ROUNDING, Band, Scale, quantile

# With fewer scores, Student's quantile is over 4, and the interval covers nearly all of a metric's range.
LEAST_SCORES = 4


class Transform(NamedTuple):
    """To a scale without a bound, on which scores are nearer to normal, and back."""

    forward: Callable[[Values], Values]
    back: Callable[[Values], Values]


def without_bounds(bounds: tuple[float, float], offset: float) -> Transform:
    """Equation 1: the log-odds between two bounds, the logarithm of the distance from one, and else the score itself.

    Each bound is first moved outwards by `offset`, so that a perfect score has a finite value.
    """
    low, high = bounds[0] - offset, bounds[1] + offset
    if math.isfinite(low) and math.isfinite(high):
        return Transform(lambda x: np.log((x - low) / (high - x)), lambda z: low + (high - low) * expit(z))
    if math.isfinite(low):
        return Transform(lambda x: np.log(x - low), lambda z: low + np.exp(z))
    if math.isfinite(high):
        return Transform(lambda x: -np.log(high - x), lambda z: high - np.exp(-z))
    return Transform(np.asarray, np.asarray)


def prediction_interval(scores: Values, rows: float, error_influence: float, scale: Scale, confidence: float) -> Band:
    """Equations 2 and 3: the typical score, and Student's interval for one more score from the same source.

    The formula is the usual one for a future observation of a normal sample (Hahn and Meeker 1991). `rows` is the
    usual number of rows behind one score, and `error_influence` is the metric's.
    """
    scores, error_step = np.clip(scores, *scale.bounds), error_influence / rows
    distance = float(np.median(np.abs(scores - scale.best))) if math.isfinite(scale.best) else 0.0
    transform = without_bounds(scale.bounds, (error_step or distance / rows) / 2 or ROUNDING)
    values, count = transform.forward(scores), len(scores)
    half_width = quantile(confidence, count - 1) * values.std(ddof=1) * math.sqrt(1 + 1 / count)
    band = Band(*transform.back(values.mean() + np.array([0, -half_width, half_width])))
    # Scores that all agree, as perfect ones do, show no variance. The next one may still have a few more errors.
    least = LEAST_ERRORS * error_step
    return band.covering(Band(band.mean, band.mean - least, band.mean + least)).within(scale.bounds)
