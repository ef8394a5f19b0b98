"""The gain in score from one number of training rows to a larger one, with its uncertainty.

The curve is a power law in the shortfall, a score's distance from the best possible one. It is fitted to the
differences between sizes with their measured covariance, so the doubt about the level cancels.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, softmax

from splitsize_core.advice.forecast import FORECAST_REACH
from splitsize_core.arrays import Values
from splitsize_core.curves.bands import Band
from splitsize_core.curves.evidence import Curves
from splitsize_core.modeling.metrics import METRICS


@dataclass(frozen=True)
class GainPrior:
    """What is known of learning curves before one is seen."""

    exponent: float = 0.4
    exponent_spread: float = 0.25
    slope: float = 0.15
    slope_spread: float = 1.0
    misfit: float = 0.1
    error: float = 0.2


_EXPONENTS = np.linspace(0.05, 1.45, 15)
_SLOPES = np.geomspace(0.0003, 3, 160)
_ERROR_SCORES = ndtri(np.linspace(0, 1, 43)[1::2])


@dataclass(frozen=True, eq=False)
class Gain:
    """A distribution, as ascending values and the probability of each."""

    values: Values
    weights: Values

    def chance_above(self, level: float) -> float:
        return float(self.weights[self.values > level].sum())

    def band(self, confidence: float) -> Band:
        shares = [0.5, (1 - confidence) / 2, (1 + confidence) / 2]
        return Band(*np.interp(shares, self.weights.cumsum() - self.weights / 2, self.values).tolist())


class GainForecast:
    def __init__(self, curves: Curves, prior: GainPrior = GainPrior()) -> None:
        metric, points = METRICS[curves.metric], curves.whole
        self._rows, self._prior = points[-1].size.rows, prior
        self.reach = FORECAST_REACH * self._rows
        best = metric.bounds[metric.higher_is_better]
        shortfalls = np.array([abs(best - point.mean) for point in points])
        self._shortfall = shortfalls[-1]
        shortfalls += max(shortfalls.max(), 1e-12) / self._rows
        places = [point.index for point in points]
        covariance = np.array(curves.covariance)[np.ix_(places, places)]
        covariance += np.diag([point.refit_noise for point in points])
        covariance /= np.outer(shortfalls, shortfalls)
        differences = np.c_[np.eye(len(points) - 1), -np.ones(len(points) - 1)]
        distances = np.log([point.size.rows / self._rows for point in points[:-1]])
        progress = np.log(shortfalls[-1] / shortfalls[:-1])
        noise = differences @ covariance @ differences.T + np.diag((prior.misfit * progress * distances) ** 2 + 1e-12)
        shapes = _power_laws(distances)
        residuals = progress - _SLOPES[:, None, None] * shapes
        deviance = np.einsum("sei,ij,sej->se", residuals, np.linalg.inv(noise), residuals)
        deviance += ((_EXPONENTS - prior.exponent) / prior.exponent_spread) ** 2
        deviance += (np.log(_SLOPES / prior.slope)[:, None] / prior.slope_spread) ** 2
        self._weights = softmax(-deviance / 2)

    def gain(self, from_rows: int, to_rows: int) -> Gain:
        shapes = _power_laws(np.log([from_rows / self._rows, to_rows / self._rows]))
        left = self._shortfall * np.exp(-_SLOPES[:, None, None] * shapes)
        values = (left[..., 0] - left[..., 1])[..., None] * np.exp(self._prior.error * _ERROR_SCORES)
        weights = np.broadcast_to(self._weights[..., None] / len(_ERROR_SCORES), values.shape)
        order = np.argsort(values, axis=None)
        return Gain(values.ravel()[order], weights.ravel()[order])


def _power_laws(distances: Values) -> Values:
    return np.asarray(-np.expm1(-np.outer(_EXPONENTS, distances)) / _EXPONENTS[:, None])
