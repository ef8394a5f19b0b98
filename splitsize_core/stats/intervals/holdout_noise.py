"""How a score varies from one hold-out set to the next. The equations are numbered as in docs/band.md."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from splitsize_core.arrays import Values
from splitsize_core.stats.intervals.bands import LEAST_ERRORS, ROUNDING, Band, Scale, quantile, wilson, wilson_margin

# Percentiles are kept at these normal scores, so that the confidence can change without resampling again.
_NORMAL_SCORES = np.linspace(-3.5, 3.5, 29)
MOST_ROWS = 10**12
# An empirical cap on a standard deviation, as a multiple of the one that the central 95% of the scores implies.
MOST_SD_RATIO = 1.1
# With so many wrong answers, Wilson's margin is within 1% of the normal one, which published plans use.
_MANY_ERRORS = 50


class Measured(NamedTuple):
    """The margin that a score has on so many rows."""

    rows: int
    margin: float


@dataclass(frozen=True)
class ResampledHoldouts:
    """The scores of hold-outs of one size."""

    rows: int
    units: int
    mean: float
    sd: float
    percentiles: tuple[float, ...]
    resamples: int
    unscored: int
    """Resamples that lacked a class. They are counted, and not replaced."""
    too_rare: int | None
    """The rare class that made it necessary to stratify these resamples, if there is one."""

    @classmethod
    def of(cls, scores: Values, units: int, rows_per_unit: float, too_rare: int | None = None) -> "ResampledHoldouts":
        scored = scores[np.isfinite(scores)]
        return cls(
            rows=round(units * rows_per_unit),
            units=units,
            mean=float(scored.mean()),
            sd=float(scored.std(ddof=1)) if len(scored) > 1 else 0.0,
            percentiles=tuple(np.quantile(scored, ndtr(_NORMAL_SCORES)).tolist()),
            resamples=len(scores),
            unscored=len(scores) - len(scored),
            too_rare=too_rare,
        )

    def percentile_band(self, confidence: float) -> Band:
        z = quantile(confidence)
        low, high = np.interp([-z, z], _NORMAL_SCORES, self.percentiles)
        return Band(self.mean, min(float(low), self.mean), max(float(high), self.mean))


@dataclass(frozen=True)
class HoldoutNoise:
    curve: tuple[ResampledHoldouts, ...]
    sd_per_row: tuple[tuple[int, float], ...]
    """Rows and SD·√rows, at sizes that do not depend on the grid."""
    error_influence: float
    widening: float
    """The factor on every standard deviation for what resampling cannot see: few groups, or periods that differ."""
    independent_sd: float = 0.0
    """The SD·√rows of independent rows, which no hold-out of groups or periods may undercut."""
    normal_from: int | None = None
    """The rows from which the margin is a normal interval's, with no floor. None where the floor always applies."""

    @classmethod
    def of_share(cls, share: float, curve: tuple[ResampledHoldouts, ...] = ()) -> "HoldoutNoise":
        """A share of right answers on independent rows has the binomial variance, so no resample need estimate it."""
        sd, normal_from = math.sqrt(share * (1 - share)), math.ceil(_MANY_ERRORS / min(share, 1 - share))
        return cls(curve, ((1, sd),), error_influence=1.0, widening=1.0, normal_from=normal_from)

    def sd(self, rows: float | Values) -> Values:
        """The standard deviation of the score on a hold-out of this many rows."""
        sizes, sds = zip(*self.sd_per_row, strict=True)
        per_row = self.widening * np.interp(np.log(rows), np.log(sizes), sds)
        return np.asarray(np.maximum(per_row, self.independent_sd) / np.sqrt(rows))

    def margin(self, rows: float | Values, scale: Scale, confidence: float) -> Values:
        """Equation 17: half the width of the interval for the score on a hold-out of this many rows."""
        z, rows = quantile(confidence), np.asarray(rows, dtype=float)
        sd, span = self.sd(rows), _span(scale)
        variance = (sd / span) ** 2 if scale.reads == "labels" else 0.0
        floor = span * wilson_margin(variance, self.error_influence / span / rows, z)
        floor = np.where(rows < (self.normal_from or math.inf), floor, 0.0)
        return np.asarray(np.minimum(np.maximum(z * sd, floor), (scale.bounds[1] - scale.bounds[0]) / 2))

    def least_margin(self, rows: float | Values, scale: Scale, confidence: float) -> Values:
        """The margin that so many rows would have if they were independent. 0 where they are."""
        if not self.independent_sd:
            return np.zeros_like(rows, dtype=float)
        return replace(self, widening=0).margin(rows, scale, confidence)

    def rows_for(self, margin: float, scale: Scale, confidence: float, test: Measured | None = None) -> int:
        """The fewest rows whose margin is at most this, or `MOST_ROWS` if no number would do.

        Where a `test` has missed the margin, it takes more rows than that test had.
        """
        needed = fewest_rows(lambda rows: bool(self.margin(rows, scale, confidence) <= margin))
        if test is not None and test.margin > margin and needed <= test.rows:
            return self.rows_to_narrow(test, margin, scale, confidence)
        return needed

    def rows_to_narrow(self, measured: Measured, margin: float, scale: Scale, confidence: float) -> int:
        """As `rows_for`, for an interval that is wider or narrower than a hold-out's, such as cross-validation's."""
        own = float(self.margin(measured.rows, scale, confidence))
        return self.rows_for(margin * own / measured.margin, scale, confidence)

    def band(self, size: ResampledHoldouts, scale: Scale, confidence: float) -> Band:
        """The percentile band, widened where a hold-out with few errors would make it too narrow for its size."""
        mean, low, high = size.percentile_band(confidence)
        band = Band(mean, mean - self.widening * (mean - low), mean + self.widening * (high - mean))
        z, per_row = quantile(confidence), self.error_influence / size.rows
        if scale.name == "accuracy":
            return band.covering(wilson(mean, per_row, z)).within(scale.bounds)
        least = max(z**2 * per_row / (1 + z**2 * per_row / _span(scale)), ROUNDING * (abs(mean) or 1))
        least = max(least, 2 * z * self.independent_sd / math.sqrt(size.rows))
        missing = max(least - 2 * band.margin, 0)
        worse = (band.low - missing, band.high) if scale.sign > 0 else (band.low, band.high + missing)
        return Band(mean, *worse).within(scale.bounds)


def fewest_rows(are_enough: Callable[[int], bool]) -> int:
    """The smallest number of rows, from 2 up, that is enough. `MOST_ROWS` means that no number is."""
    return 2 + bisect_left(range(2, MOST_ROWS), True, key=are_enough)


def _span(scale: Scale) -> float:
    """The length of the metric's range, or 1 where the range is unbounded."""
    span = scale.bounds[1] - scale.bounds[0]
    return span if math.isfinite(span) else 1.0


def sd_per_row(
    sizes: Sequence[ResampledHoldouts], error_influence: float, scored_rows: int
) -> tuple[tuple[int, float], ...]:
    """Equation 15: the rows and SD·√rows of each size, from the smallest up."""
    # A few wild resamples, such as R² on two groups, can swamp the standard deviation.
    limits = [MOST_SD_RATIO * size.percentile_band(0.95).margin / quantile(0.95) or math.inf for size in sizes]
    sds = np.minimum([size.sd for size in sizes], limits)
    # Make the standard deviations non-increasing, so that sampling noise never makes a larger hold-out look worse.
    sds = np.maximum.accumulate(sds[::-1])[::-1].tolist()
    least = error_influence * math.sqrt(LEAST_ERRORS / scored_rows)
    return tuple((size.rows, max(sd * math.sqrt(size.rows), least)) for size, sd in zip(sizes, sds, strict=True))


def widening(units: int, drift_variance: float, row_variance: float) -> float:
    """Equation 16: the factor for what resampling cannot see, which is few units and periods that differ."""
    return math.sqrt(1 + drift_variance / (row_variance or math.inf)) * math.sqrt(units / (units - 1))
