"""From a score and its variance to an interval, and to the range for one new period, site or area.

The equations are numbered as in docs/band.md.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from scipy.special import expit, ndtri, stdtrit

from splitsize_core.arrays import Values

LEAST_ERRORS = 2
ROUNDING = 1e-9


class Scale(Protocol):
    """What an interval needs to know about a metric. `Metric` describes each member."""

    @property
    def name(self) -> str: ...
    @property
    def reads(self) -> str: ...
    @property
    def bounds(self) -> tuple[float, float]: ...
    @property
    def sign(self) -> int: ...
    @property
    def best(self) -> float: ...


class Band(NamedTuple):
    mean: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        return (self.high - self.low) / 2

    def covering(self, other: "Band") -> "Band":
        return Band(self.mean, min(self.low, other.low), max(self.high, other.high))

    def within(self, bounds: tuple[float, float]) -> "Band":
        return Band(*(min(max(float(value), bounds[0]), bounds[1]) for value in self))


@dataclass(frozen=True)
class Banded:
    """The base of every record that holds an estimate with its interval. Its JSON has these three keys."""

    mean: float
    low: float
    high: float

    @property
    def band(self) -> Band:
        return Band(self.mean, self.low, self.high)


@dataclass(frozen=True)
class _Named:
    name: str


@dataclass(frozen=True)
class NamedScore(Banded, _Named):
    """A dataclass takes its bases' fields from the last base to the first, so the name comes first."""


def negated(band: Band) -> Band:
    """From the interval of A − B, that of B − A."""
    return Band(-band.mean, -band.high, -band.low)


@dataclass(frozen=True)
class Estimate:
    mean: float
    variance: float
    degrees_of_freedom: float
    error_step: float = 0.0
    """How far one more wrong row would move the score."""
    skew: float = 0.0

    def score_band(self, scale: Scale, confidence: float) -> Band:
        """A score interval (Wilson 1927), which allows for the variance changing with the true score."""
        z = quantile(confidence, self.degrees_of_freedom)
        # Equation 10. The bootstrap finds no variance in a sample without errors, so the variance is at least that of
        # LEAST_ERRORS wrong rows.
        variance = max(self.variance, LEAST_ERRORS * self.error_step**2, _rounding_variance(self.mean))
        added_loss = (variance - self.variance) / self.error_step if self.error_step else 0.0
        # The mean score can be perfect while refits still vary. The loss then has a floor that follows from the
        # variance.
        least_loss = math.sqrt(LEAST_ERRORS * variance)
        lowest, span = scale.bounds[0], scale.bounds[1] - scale.bounds[0]
        if math.isfinite(span):
            # Equation 11: Wilson's interval, at the number of coin flips that would give this variance.
            share = (self.mean - lowest) / span
            per_row = variance / span**2 / max(share * (1 - share) + added_loss / span, least_loss / span)
            _, low, high = (lowest + span * end for end in wilson(share, per_row, z))
            return Band(self.mean, min(low, self.mean), max(high, self.mean)).within(scale.bounds)

        def with_variance_growing_by(slope: float) -> Band:
            middle = self.mean - scale.sign * z**2 * slope / 2
            half_width = z * math.sqrt(variance + (z * slope / 2) ** 2)
            return Band(self.mean, middle - half_width, middle + half_width)

        # Equation 12: a sum of positive losses has a variance that grows with its mean, and faster with heavy tails.
        # A measured skew is noisy, so it may stretch the worse end of the band but never pulls in the better end.
        slope = variance / max(abs(self.mean - scale.best) + added_loss, least_loss)
        skewed_slope = max(slope, -scale.sign * self.skew * math.sqrt(self.variance))
        return with_variance_growing_by(slope).covering(with_variance_growing_by(skewed_slope)).within(scale.bounds)

    def t_interval(self, confidence: float) -> Band:
        """Equation 14: Student's interval, for a difference between two scores."""
        variance = max(self.variance, self.error_step**2, _rounding_variance(self.mean))
        half_width = quantile(confidence, self.degrees_of_freedom) * math.sqrt(variance)
        return Band(self.mean, self.mean - half_width, self.mean + half_width)


def quantile(confidence: float, degrees_of_freedom: float = math.inf) -> float:
    tail = (1 + confidence) / 2
    return float(ndtri(tail) if math.isinf(degrees_of_freedom) else stdtrit(max(degrees_of_freedom, 1), tail))


def wilson(share: float, per_row: float, z: float) -> Band:
    """Wilson's interval for a share of 1 / `per_row` rows."""
    middle = (share + z**2 * per_row / 2) / (1 + z**2 * per_row)
    half = float(wilson_margin(max(share * (1 - share), 0) * per_row, per_row, z))
    return Band(share, min(middle - half, share), max(middle + half, share))


def wilson_margin(variance: float | Values, per_row: float | Values, z: float) -> Values:
    return np.asarray(z * np.sqrt(variance + (z * per_row / 2) ** 2) / (1 + z**2 * per_row))


def _rounding_variance(mean: float) -> float:
    """The least variance that any score is given, which stands for floating-point error."""
    return (ROUNDING * (abs(mean) or 1)) ** 2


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
