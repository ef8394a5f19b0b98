"""A fitted learning curve, read at any size: the score, its range, a gain, and the rows for a score."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri, stdtrit

from splitsize_core.arrays import Floats
from splitsize_core.errors import SplitsizeError
from splitsize_core.options import number_between
from splitsize_core.results.forecast.measured import MeasuredCurve, as_numbers, require
from splitsize_core.results.forecast.trend import KNOTS, Calibration, Trend, fit_trend, power_laws

FORECAST_REACH = 10

# The next three were set on the real curves of benchmarks/forecast.py.
_GAIN_ERROR = 0.1
# Forecasts of real curves have heavier-tailed errors than a normal distribution, and are more often too pessimistic.
_TAIL_DEGREES_OF_FREEDOM = 4
_UPSIDE = 1.5
# The relative error of a forecast gain, even where the slope is known. It was measured by benchmarks/backtest.py.
_NEXT_GAIN_ERROR = 0.2


@dataclass(frozen=True)
class RowsForScore:
    """The training rows at which the range's better edge, the mean and the worse edge reach a target.

    Each is None where that does not happen within ten times the largest size. If `fewest` is None, more rows
    alone will not reach the target.
    """

    fewest: int | None
    likely: int | None
    most: int | None


class _ForecastRange(NamedTuple):
    best_case: Floats
    mean: Floats
    worst_case: Floats


@dataclass(frozen=True)
class Forecast:
    """A fitted curve, to be read at any size and confidence.

    `shortfall` is the distance from the last score to the best possible one. `padded_shortfall` adds the effect of one
    wrong row, so it is never 0. It converts progress, which is on a log scale, back into units of the score.
    """

    curve: MeasuredCurve
    standard_errors: Floats
    shortfall: float
    padded_shortfall: float
    trend: Trend
    width: float

    def table(self, at: ArrayLike, confidence: float) -> pd.DataFrame:
        sizes, largest = as_numbers("at", at), self.curve.rows[-1]
        require("Each size in at must be a number above 0", sizes, sizes > 0)
        require(
            f"A forecast reaches at most ten times the largest measured size, "
            f"which is {FORECAST_REACH * largest:,.10g} rows",
            sizes,
            sizes <= FORECAST_REACH * largest * (1 + 1e-9),
        )
        # Adding 0 turns a loss of −0.0 into 0.0.
        band = [self.curve.sign * edge + 0.0 for edge in self._band(sizes, confidence)]
        high, mean, low = band[:: self.curve.sign]
        whole = np.all(sizes == sizes.round())
        return pd.DataFrame({"rows": sizes.astype(int) if whole else sizes, "mean": mean, "low": low, "high": high})

    def rows_for(self, target: float, confidence: float) -> RowsForScore:
        curve = self.curve
        goal = curve.sign * number_between("The target score", target, -math.inf)
        if not curve.worst <= goal <= curve.best:
            lowest, highest = sorted((curve.sign * curve.worst, curve.sign * curve.best))
            raise SplitsizeError(f"The target score must lie from {lowest:g} to {highest:g}, not {target:g}.")
        smallest, furthest = np.ceil(curve.rows[0]), np.floor(FORECAST_REACH * curve.rows[-1])
        sizes = np.union1d(np.geomspace(smallest, furthest, KNOTS).round(), np.ceil(curve.rows))
        best_case, mean, worst_case = (edge >= goal for edge in self._band(sizes, confidence))

        def first(reached: NDArray[np.bool_], edge: int) -> int | None:
            def reaches(size: int) -> bool:
                return bool(self._band(np.array([size], dtype=float), confidence)[edge][0] >= goal)

            if not reached.any():
                return None
            step = int(reached.argmax())
            between = range(int(sizes[max(step - 1, 0)]), int(sizes[step]))
            return between.start + bisect_left(between, True, key=reaches)

        # The wide band of a small size may include a target that the narrower band of a larger size rules out.
        still_possible = np.logical_and.accumulate(best_case[::-1])[::-1]
        return RowsForScore(first(still_possible, 0), first(mean, 1), first(worst_case, 2))

    def gain(self, from_rows: int, to_rows: int) -> tuple[float, float]:
        """How much better the score gets between two sizes, and that gain's standard error.

        The gain is the difference of two forecasts. An error in the curve's level shifts both equally, so only the
        uncertainty of its slope and its exponent enters the standard error.
        """
        trend, distances = self.trend, self.curve.distance(np.array([from_rows, to_rows], dtype=float))
        before, after = self._mean(distances)
        steps = np.diff(power_laws(distances), axis=0)[0]
        progress = steps @ (trend.posterior * trend.slopes)
        from_exponent = (steps * trend.slopes - progress) ** 2 @ trend.posterior
        from_slope = (trend.slope_error * (steps @ trend.posterior)) ** 2
        error = math.hypot(
            self.padded_shortfall * math.sqrt(from_exponent + from_slope), _NEXT_GAIN_ERROR * (after - before)
        )
        return float(after - before), error

    def _band(self, sizes: Floats, confidence: float) -> _ForecastRange:
        level = (1 + number_between("confidence", confidence, 0.499, 0.9991)) / 2
        distances = self.curve.distance(sizes)
        mean = self._mean(distances)
        best_case, worst_case = np.where(
            distances > 0, self._range_ahead(distances, mean, level), self._range_behind(distances, mean, level)
        )
        return _ForecastRange(*np.clip([best_case, mean, worst_case], self.curve.worst, self.curve.best))

    def _mean(self, distances: Floats) -> Floats:
        trend, first = self.trend, self.trend.behind.x[0]
        before_first = np.minimum(distances - first, 0) * trend.behind(first, nu=1)
        behind = trend.behind(distances.clip(first, 0)) + before_first
        loss = self.padded_shortfall * np.expm1(np.minimum(-behind, 100))
        ahead = power_laws(np.maximum(distances, 0)) @ (trend.posterior * trend.slopes)
        # The trend was fitted to the padded shortfall, but only the real shortfall can be gained. So the forecast
        # starts with the fitted slope and levels off at the best possible score.
        gain = -self.shortfall * np.expm1(
            -ahead * self.padded_shortfall / max(self.shortfall, 1e-9 * self.padded_shortfall)
        )
        return np.asarray(self.curve.scores[-1] + np.where(distances < 0, -loss, gain))

    def _range_behind(self, distances: Floats, mean: Floats, level: float) -> tuple[Floats, Floats]:
        measured = self.curve.distance(self.curve.rows)
        fitted = self._mean(measured)
        misfit = np.interp(distances, measured, self.curve.scores - fitted)
        error = np.interp(distances, measured, self.standard_errors)
        # Below the smallest size, the standard error grows as 1/√rows, and the whole extrapolated drop is added to it
        # as a further uncertainty.
        error *= np.exp(np.maximum(measured[0] - distances, 0) / 2)
        margin = np.hypot(ndtri(level) * error, np.maximum(fitted[0] - mean, 0))
        return mean + np.maximum(misfit + margin, 0), mean + np.minimum(misfit - margin, 0)

    def _range_ahead(self, distances: Floats, mean: Floats, level: float) -> tuple[Floats, Floats]:
        trend, knots = self.trend, np.linspace(0, math.log(FORECAST_REACH), KNOTS)
        shapes = power_laws(knots)
        shape, progress = shapes @ trend.posterior, shapes @ (trend.posterior * trend.slopes)
        from_exponent = (shapes * trend.slopes - progress[:, None]) ** 2 @ trend.posterior
        variance = from_exponent + (trend.slope_error * shape) ** 2 + (_GAIN_ERROR * progress) ** 2
        error = np.maximum.accumulate(self.width * np.sqrt(variance) * np.exp(-progress))
        reach = self.padded_shortfall * stdtrit(_TAIL_DEGREES_OF_FREEDOM, level)
        measured = ndtri(level) * self.standard_errors[-1]
        above = np.hypot(measured, reach * _UPSIDE * error)
        # The forecast's mean never falls. If the measured curve does, the worse edge of the range continues that fall.
        below = np.hypot(measured, reach * error + self.padded_shortfall * trend.decline * knots)
        # The range is cut off at the best possible score, but must not become narrower for a more distant forecast.
        width = np.maximum.accumulate(below + np.minimum(above, self.curve.best - self._mean(knots)))
        best_case = np.minimum(mean + np.interp(distances, knots, above), self.curve.best)
        return best_case, np.minimum(best_case - np.interp(distances, knots, width), mean)


def fit_forecast(curve: MeasuredCurve, calibration: Calibration) -> Forecast:
    """Fit a trend to the measured curve, and return a forecast that can be read at any size."""
    noise, ceiling = curve.standard_errors.max(), curve.best
    if math.isinf(ceiling):
        ceiling = curve.scores.max() + 10 * (max(np.ptp(curve.scores), noise) or abs(curve.scores[-1]))
    shortfalls = ceiling - curve.scores
    unit = curve.best - curve.worst
    if math.isinf(unit):
        unit = max(shortfalls.max(), noise) or abs(ceiling) or 1e-100
    # Add the effect of one wrong row, so that a perfect score still has a logarithm and a range.
    padded = shortfalls + unit / curve.rows[-1]
    padded_shortfall, known = padded[-1], curve.standard_errors > 0
    if known.any():
        errors = np.interp(curve.rows, curve.rows[known], curve.standard_errors[known])
    else:
        # About the standard error of an accuracy or an RMSE from as many test rows as training rows.
        errors = math.sqrt(padded_shortfall) * np.sqrt(unit / (2 * curve.rows))
    distances, progress = curve.distance(curve.rows), np.log(padded_shortfall / padded)
    trend = fit_trend(distances[:-1], progress[:-1], errors / padded, calibration)
    if not known.any():
        errors = np.maximum(errors, trend.scatter * padded * np.exp(-distances / 2))
    return Forecast(curve, errors, shortfalls[-1], padded_shortfall, trend, calibration.width)
