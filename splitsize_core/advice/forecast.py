"""Where a learning curve goes next: a smooth curve through its last score, with a calibrated range.

The fit is to the shortfall, a score's distance from the best possible one, so that scores and losses in any
unit are one problem. Progress is the fall in the shortfall's logarithm since the largest measured size, and
distance is the logarithm of rows over that size. Both are 0 at the last measurement and negative before it.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.interpolate import PchipInterpolator
from scipy.special import ndtri, softmax, stdtrit

from splitsize_core.errors import SplitsizeError
from splitsize_core.settings import Settings, number_between

Floats = NDArray[np.float64]
Bounds = tuple[float | None, float | None]

FORECAST_REACH = 10

_EXPONENTS = np.linspace(0.05, 1.45, 15)
_EXPONENT_SPREAD = 0.25
_BENDS = np.array([0.01, 0.1, 1, 10, 100])
_LOG_BEND_SPREAD = 2.0
_BEND_GROWTH = 0.4
# Few real curves lose their shortfall faster than rows^−0.5. It stops two close sizes from implying a leap.
_SLOPE_SPREAD = 0.5
# The same rows score every size, so most of a standard error moves the whole curve, not its slope.
_UNSHARED_NOISE = 0.3
# How many measured sizes that guess counts for, against the scatter that the curve itself shows.
_NOISE_GUESS_WEIGHT = 2
_GAIN_ERROR = 0.1
# Real curves miss by far more often than a normal error would, and more often on the better side.
_TAIL_FREEDOM = 4
_UPSIDE = 1.5
_KNOTS = 80
# A forecast gain is off by about this share of itself, even where the slope is known. From benchmarks/backtest.py.
_NEXT_GAIN_ERROR = 0.2


@dataclass(frozen=True)
class Calibration:
    """The constants that `benchmarks/forecast.py` cross-validates on real curves."""

    usual_exponent: float = 0.4
    usual_bend: float = 8.0
    width: float = 1.35


@dataclass(frozen=True)
class RowsForScore:
    """The training rows at which the range's better edge, the mean and the worse edge reach a target.

    Each is None where that does not happen within ten times the largest size. If `fewest` is None, more rows
    alone will not reach the target.
    """

    fewest: int | None
    likely: int | None
    most: int | None


def forecast_curve(
    rows: ArrayLike,
    scores: ArrayLike,
    standard_errors: ArrayLike | None,
    at: ArrayLike,
    *,
    bounds: Bounds,
    higher_is_better: bool = True,
    confidence: float = Settings.confidence,
) -> pd.DataFrame:
    """The score to expect from training on each size in `at`, as columns rows, mean, low and high.

    The mean is smooth, never gets worse with more rows, and passes through the last measured score. Over the
    measured sizes the range is the measured band, stretched where needed to hold the mean.

    Parameters
    ----------
    rows, scores, standard_errors : array-like
        The measured curve: two sizes or more, in any order. A standard error that is 0 or missing is estimated.
    at : array-like
        The sizes to forecast, up to ten times the largest measured.
    bounds : tuple
        The metric's lowest and highest values, with None or an infinity for an open end.
    higher_is_better : bool
        False for a loss.
    confidence : float
        The level of the range.

    Returns
    -------
    DataFrame

    References
    ----------
    Wahba (1978) for the smooth bend around a power law.

    Examples
    --------
    >>> forecast_curve([100, 200, 400], [0.70, 0.75, 0.78], [0.01] * 3, [400, 1600], bounds=(0, 1)).round(3)
       rows   mean    low   high
    0   400  0.780  0.760  0.800
    1  1600  0.815  0.773  0.873
    """
    curve = MeasuredCurve.checked(rows, scores, standard_errors, bounds, higher_is_better)
    return fit_forecast(curve, Calibration()).table(at, confidence)


def rows_for_score(
    rows: ArrayLike,
    scores: ArrayLike,
    standard_errors: ArrayLike | None,
    target: float,
    *,
    bounds: Bounds,
    higher_is_better: bool = True,
    confidence: float = Settings.confidence,
) -> RowsForScore:
    """The training rows needed to reach `target` by `forecast_curve`, from the smallest measured size up."""
    curve = MeasuredCurve.checked(rows, scores, standard_errors, bounds, higher_is_better)
    return fit_forecast(curve, Calibration()).rows_for(target, confidence)


@dataclass(frozen=True)
class MeasuredCurve:
    """Measurements by ascending size. Scores and bounds are multiplied by `sign`, so higher is better."""

    rows: Floats
    scores: Floats
    standard_errors: Floats
    worst: float
    best: float
    sign: int

    @classmethod
    def checked(
        cls,
        rows: ArrayLike,
        scores: ArrayLike,
        standard_errors: ArrayLike | None,
        bounds: Bounds,
        higher_is_better: bool,
    ) -> "MeasuredCurve":
        sizes, values = _numbers("rows", rows), _numbers("scores", scores)
        errors = _numbers("standard_errors", standard_errors)
        if len(sizes) < 2:
            raise SplitsizeError(f"A forecast needs scores at two sizes or more, not {len(sizes)}.")
        if len(values) != len(sizes) or len(errors) not in (1, len(sizes)):
            raise SplitsizeError(
                f"Each size needs one score and one standard error, but there are {len(sizes)} sizes, "
                f"{len(values)} scores and {len(errors)} standard errors."
            )
        _require("Each size in rows must be a number from 1 up", sizes, np.isfinite(sizes) & (sizes >= 1))
        _require("Each score must be a finite number", values, np.isfinite(values))
        _require("A standard error must be finite and 0 or more", errors, ~(np.isinf(errors) | (errors < 0)))
        order = np.argsort(sizes)
        if len(repeated := sizes[order][1:][np.diff(sizes[order]) == 0]):
            raise SplitsizeError(f"The size {repeated[0]:,.10g} is given twice. Give one mean score a size.")
        lowest, highest = _checked_bounds(bounds)
        inside = values.clip(lowest, highest)
        within_float_error = np.abs(values - inside) <= 1e-9 * np.abs(values).max()
        _require(f"Each score must lie within the bounds {lowest:g} to {highest:g}", values, within_float_error)
        sign = 1 if higher_is_better else -1
        worst, best = sorted((sign * lowest, sign * highest))
        errors = np.nan_to_num(np.broadcast_to(errors, sizes.shape))
        return cls(sizes[order], sign * inside[order], errors[order], worst, best, sign)

    def distance(self, rows: Floats) -> Floats:
        return np.log(rows / self.rows[-1:])


class _Trend(NamedTuple):
    """Progress as an average of power laws. `chances` and `slopes` have an entry for each of `_EXPONENTS`."""

    chances: Floats
    slopes: Floats
    slope_error: float
    decline: float
    scatter: float
    behind: PchipInterpolator


class _Band(NamedTuple):
    best_case: Floats
    mean: Floats
    worst_case: Floats


@dataclass(frozen=True)
class Forecast:
    """A fitted curve, to be read at any size and confidence.

    `shortfall` is the last score's. `room` is that plus a cushion, and turns progress back into score.
    """

    curve: MeasuredCurve
    standard_errors: Floats
    shortfall: float
    room: float
    trend: _Trend
    width: float

    def table(self, at: ArrayLike, confidence: float) -> pd.DataFrame:
        sizes, largest = _numbers("at", at), self.curve.rows[-1]
        _require("Each size in at must be a number above 0", sizes, sizes > 0)
        _require(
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
        sizes = np.union1d(np.geomspace(smallest, furthest, _KNOTS).round(), np.ceil(curve.rows))
        best_case, mean, worst_case = (edge >= goal for edge in self._band(sizes, confidence))

        def first(reached: NDArray[np.bool_], edge: int) -> int | None:
            def reaches(size: int) -> bool:
                return bool(self._band(np.array([size], dtype=float), confidence)[edge][0] >= goal)

            if not reached.any():
                return None
            step = int(reached.argmax())
            between = range(int(sizes[max(step - 1, 0)]), int(sizes[step]))
            return between.start + bisect_left(between, True, key=reaches)

        # A small size's wide band may touch a target that a larger size has since ruled out.
        still_possible = np.logical_and.accumulate(best_case[::-1])[::-1]
        return RowsForScore(first(still_possible, 0), first(mean, 1), first(worst_case, 2))

    def gain(self, from_rows: int, to_rows: int) -> tuple[float, float]:
        """How much better the score gets between two sizes, and that gain's standard error.

        Doubt about the curve's level moves both ends alike, so only doubt about its slope and bend counts.
        """
        trend, distances = self.trend, self.curve.distance(np.array([from_rows, to_rows], dtype=float))
        before, after = self._mean(distances)
        steps = np.diff(_power_laws(distances), axis=0)[0]
        progress = steps @ (trend.chances * trend.slopes)
        from_exponent = (steps * trend.slopes - progress) ** 2 @ trend.chances
        from_slope = (trend.slope_error * (steps @ trend.chances)) ** 2
        error = math.hypot(self.room * math.sqrt(from_exponent + from_slope), _NEXT_GAIN_ERROR * (after - before))
        return float(after - before), error

    def _band(self, sizes: Floats, confidence: float) -> _Band:
        level = (1 + number_between("confidence", confidence, 0.499, 0.9991)) / 2
        distances = self.curve.distance(sizes)
        mean = self._mean(distances)
        best_case, worst_case = np.where(
            distances > 0, self._range_ahead(distances, mean, level), self._range_behind(distances, mean, level)
        )
        return _Band(*np.clip([best_case, mean, worst_case], self.curve.worst, self.curve.best))

    def _mean(self, distances: Floats) -> Floats:
        trend, first = self.trend, self.trend.behind.x[0]
        before_first = np.minimum(distances - first, 0) * trend.behind(first, nu=1)
        behind = trend.behind(distances.clip(first, 0)) + before_first
        loss = self.room * np.expm1(np.minimum(-behind, 100))
        ahead = _power_laws(np.maximum(distances, 0)) @ (trend.chances * trend.slopes)
        # The cushion is not there to be gained, so the curve keeps its slope but levels off at the bound.
        gain = -self.shortfall * np.expm1(-ahead * self.room / max(self.shortfall, 1e-9 * self.room))
        return np.asarray(self.curve.scores[-1] + np.where(distances < 0, -loss, gain))

    def _range_behind(self, distances: Floats, mean: Floats, level: float) -> tuple[Floats, Floats]:
        measured = self.curve.distance(self.curve.rows)
        fitted = self._mean(measured)
        misfit = np.interp(distances, measured, self.curve.scores - fitted)
        error = np.interp(distances, measured, self.standard_errors)
        # Below the smallest size, noise grows as 1/√rows and the whole of the projected drop is in doubt.
        error *= np.exp(np.maximum(measured[0] - distances, 0) / 2)
        margin = np.hypot(ndtri(level) * error, np.maximum(fitted[0] - mean, 0))
        return mean + np.maximum(misfit + margin, 0), mean + np.minimum(misfit - margin, 0)

    def _range_ahead(self, distances: Floats, mean: Floats, level: float) -> tuple[Floats, Floats]:
        trend, knots = self.trend, np.linspace(0, math.log(FORECAST_REACH), _KNOTS)
        shapes = _power_laws(knots)
        shape, progress = shapes @ trend.chances, shapes @ (trend.chances * trend.slopes)
        from_exponent = (shapes * trend.slopes - progress[:, None]) ** 2 @ trend.chances
        variance = from_exponent + (trend.slope_error * shape) ** 2 + (_GAIN_ERROR * progress) ** 2
        error = np.maximum.accumulate(self.width * np.sqrt(variance) * np.exp(-progress))
        reach = self.room * stdtrit(_TAIL_FREEDOM, level)
        measured = ndtri(level) * self.standard_errors[-1]
        above = np.hypot(measured, reach * _UPSIDE * error)
        # The mean of a falling curve stays level, so the range alone allows for the fall going on.
        below = np.hypot(measured, reach * error + self.room * trend.decline * knots)
        # Meeting the bound must not make a further forecast look surer than a nearer one.
        width = np.maximum.accumulate(below + np.minimum(above, self.curve.best - self._mean(knots)))
        best_case = np.minimum(mean + np.interp(distances, knots, above), self.curve.best)
        return best_case, np.minimum(best_case - np.interp(distances, knots, width), mean)


def fit_forecast(curve: MeasuredCurve, calibration: Calibration) -> Forecast:
    """Fit the curve. `forecast_curve` is this and one reading."""
    noise, ceiling = curve.standard_errors.max(), curve.best
    if math.isinf(ceiling):
        ceiling = curve.scores.max() + 10 * (max(np.ptp(curve.scores), noise) or abs(curve.scores[-1]))
    shortfalls = ceiling - curve.scores
    unit = curve.best - curve.worst
    if math.isinf(unit):
        unit = max(shortfalls.max(), noise) or abs(ceiling) or 1e-100
    # One wrong row's worth, so that a perfect score still has a logarithm and a range.
    cushioned = shortfalls + unit / curve.rows[-1]
    room, known = cushioned[-1], curve.standard_errors > 0
    if known.any():
        errors = np.interp(curve.rows, curve.rows[known], curve.standard_errors[known])
    else:
        # About the standard error of an accuracy or an RMSE from as many test rows as training rows.
        errors = math.sqrt(room) * np.sqrt(unit / (2 * curve.rows))
    distances, progress = curve.distance(curve.rows), np.log(room / cushioned)
    trend = _fit_trend(distances[:-1], progress[:-1], errors / cushioned, calibration)
    if not known.any():
        errors = np.maximum(errors, trend.scatter * cushioned * np.exp(-distances / 2))
    return Forecast(curve, errors, shortfalls[-1], room, trend, calibration.width)


def _fit_trend(distances: Floats, progress: Floats, errors: Floats, calibration: Calibration) -> _Trend:
    """Fit progress = slope·(1 − x^−c)/c + bend + noise, at x times the largest size.

    For each exponent c and amount of bend, the slope is a generalised least-squares fit in closed form. The
    fits are averaged by likelihood and prior. A smooth curve that is no power law is read as bent, which
    takes the slope from its last sizes; a ragged one is read as noisy, which takes it from all of them.

    `distances` and `progress` leave out the largest size, where both are 0. `errors` ends with it.
    """
    bends = calibration.usual_bend * _BENDS
    # Noise grows as sizes shrink, and the last size's own noise is in every difference from it.
    noise = np.diag(np.exp(-distances)) + 1
    covariances = noise + bends[:, None, None] * _bend_covariance(distances, distances)
    precisions, shapes = np.linalg.inv(covariances), _power_laws(distances)
    weighted = precisions @ shapes
    information = (weighted * shapes).sum(axis=1)
    free_slopes = progress @ weighted / information
    residuals = progress[:, None] - np.maximum(free_slopes, 0)[:, None, :] * shapes
    pulls = precisions @ residuals

    freedom = len(distances) - 1 + _NOISE_GUESS_WEIGHT
    guess = _NOISE_GUESS_WEIGHT * max(_UNSHARED_NOISE * errors[-1], 1e-12) ** 2
    scatter = ((pulls * residuals).sum(axis=1) + guess) / freedom
    deviance = freedom * np.log(scatter) + np.linalg.slogdet(covariances)[1][:, None]
    deviance += ((_EXPONENTS - calibration.usual_exponent) / _EXPONENT_SPREAD) ** 2
    deviance += (np.log(_BENDS)[:, None] / _LOG_BEND_SPREAD) ** 2
    chances = softmax(-deviance / 2) + 1e-300

    trust = 1 / (1 + scatter / information / _SLOPE_SPREAD**2)
    slopes = np.average(np.maximum(trust * free_slopes, 0), weights=chances, axis=0)
    by_exponent = chances.sum(axis=0)
    knots = np.linspace(distances[0], 0, _KNOTS)
    bend = _bend_covariance(knots, distances) @ np.einsum("b,bc,bsc->s", bends, chances, pulls)
    smooth = _power_laws(knots) @ (by_exponent * slopes) + bend
    # A sudden rise can pass for noise in the fit, but the curve must not stray from the measured band.
    misfit = progress - np.interp(distances, knots, smooth)
    excess = misfit - misfit.clip(-2 * errors[:-1], 2 * errors[:-1])
    correction = PchipInterpolator([*distances, 0, 1], [*excess, 0, 0])
    return _Trend(
        chances=by_exponent,
        slopes=slopes,
        slope_error=math.sqrt(np.sum(chances * trust * scatter / information)),
        decline=np.sum(chances * np.maximum(-trust * free_slopes, 0)),
        scatter=math.sqrt(np.sum(chances * scatter)),
        behind=_never_falling(knots, smooth + correction(knots)),
    )


def _power_laws(distances: Floats) -> Floats:
    """(1 − x^−c)/c, a column for each exponent c. Each is 0 with a slope of 1 at the largest size."""
    return -np.expm1(-np.outer(distances, _EXPONENTS)) / _EXPONENTS


def _bend_covariance(first: Floats, second: Floats) -> Floats:
    """An integrated Wiener process (Wahba 1978) run back from the largest size, growing as curves steepen."""
    near, far = np.minimum.outer(-first, -second), np.maximum.outer(-first, -second)
    return np.asarray(near**2 * (3 * far - near) / 6 * np.exp(_BEND_GROWTH * (near + far)))


def _never_falling(knots: Floats, progress: Floats) -> PchipInterpolator:
    """A smooth curve that follows `progress` back from the largest size, but stays level over its bumps."""
    return PchipInterpolator(knots, np.minimum.accumulate(progress[::-1])[::-1])


def _numbers(name: str, given: ArrayLike | None) -> Floats:
    try:
        numbers = np.atleast_1d(np.asarray(given, dtype=float))
    except (TypeError, ValueError):
        raise SplitsizeError(f"{name} must hold only numbers.") from None
    if numbers.ndim > 1:
        raise SplitsizeError(f"{name} must be a flat list of numbers, not a table.")
    return numbers


def _require(rule: str, values: Floats, allowed: NDArray[np.bool_]) -> None:
    if not allowed.all():
        raise SplitsizeError(f"{rule}, not {values[~allowed][0]:,.10g}.")


def _checked_bounds(bounds: Bounds) -> tuple[float, float]:
    try:
        low, high = bounds
        lowest, highest = -math.inf if low is None else float(low), math.inf if high is None else float(high)
    except (TypeError, ValueError):
        lowest = highest = math.nan
    if not lowest < highest:
        raise SplitsizeError(
            f"bounds must be the metric's lowest and highest value, as in (0, 1) or (0, None), not {bounds}."
        )
    return lowest, highest
