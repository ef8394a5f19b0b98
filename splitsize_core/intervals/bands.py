"""From a score and its variance to an interval that stays in range and never collapses."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from splitsize_core.arrays import Values
from splitsize_core.modeling.metrics import Metric

LEAST_ERRORS = 2
_ROUNDING = 1e-9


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
class Estimate:
    mean: float
    variance: float
    degrees_of_freedom: float
    one_error: float
    """How far one more wrong row would move the score."""
    skew: float = 0.0

    def score_band(self, metric: Metric, confidence: float) -> Band:
        """A score interval: it allows for the variance changing with the true score.

        On a bounded scale that is Wilson's interval (1927) at the number of coin flips that would give this
        variance. Resampling collapses where a sample holds almost no errors, so errors are first added until
        it holds two errors' worth. For accuracy the result is exactly Wilson's interval.
        """
        z = quantile(confidence, self.degrees_of_freedom)
        variance = max(self.variance, LEAST_ERRORS * self.one_error**2, _least_variance(self.mean))
        added = (variance - self.variance) / self.one_error if self.one_error else 0.0
        # Refits can vary around a score that happens to be flawless. Their variance then sets the errors' worth.
        least_loss = math.sqrt(LEAST_ERRORS * variance)
        lowest, span = metric.bounds[0], metric.bounds[1] - metric.bounds[0]
        if math.isfinite(span):
            share = (self.mean - lowest) / span
            per_row = variance / span**2 / max(share * (1 - share) + added / span, least_loss / span)
            _, low, high = (lowest + span * end for end in wilson(share, per_row, z))
            return Band(self.mean, min(low, self.mean), max(high, self.mean)).within(metric.bounds)

        def growing_by(slope: float) -> Band:
            middle = self.mean - metric.sign * z**2 * slope / 2
            half = z * math.sqrt(variance + (z * slope / 2) ** 2)
            return Band(self.mean, middle - half, middle + half)

        # A sum of positive losses has a variance that grows with its mean, and faster with heavy tails. A measured
        # skew is noisy, so it may stretch the worse end of the band but never pull in the better one.
        loss = max(abs(self.mean - metric.best) + added, least_loss)
        steep = max(variance / loss, -metric.sign * self.skew * math.sqrt(self.variance))
        return growing_by(variance / loss).covering(growing_by(steep)).within(metric.bounds)

    def plain_band(self, confidence: float) -> Band:
        """A t-interval, for differences and for scores of a few periods."""
        variance = max(self.variance, self.one_error**2, _least_variance(self.mean))
        half = quantile(confidence, self.degrees_of_freedom) * math.sqrt(variance)
        return Band(self.mean, self.mean - half, self.mean + half)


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


def pooled_degrees_of_freedom(*parts: tuple[float, float]) -> float:
    """Degrees of freedom of a sum of variances, each with its own (Welch and Satterthwaite)."""
    total = sum(variance for variance, _ in parts)
    spread = (
        sum((variance / total) ** 2 / max(degrees_of_freedom, 1) for variance, degrees_of_freedom in parts)
        if total
        else 0
    )
    return 1 / spread if spread else math.inf


def skewness(scores: Values) -> float:
    """SciPy's would add half a second to every start, by importing scipy.stats."""
    spread = scores.std()
    return float(np.mean(((scores - scores.mean()) / spread) ** 3)) if spread else 0.0


def _least_variance(mean: float) -> float:
    """An exact fit is still only exact to rounding."""
    return (_ROUNDING * (abs(mean) or 1)) ** 2
