"""Whether predicted probabilities can be believed: the calibration slope, measured and planned (Riley et al. 2021)."""

import math
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit, ndtri

from splitsize_core.arrays import Values
from splitsize_core.stats.intervals.bands import Estimate
from splitsize_core.stats.resampling import Units

# A probability of exactly 0 has no log-odds. It was most likely rounded, at worst to two decimals.
_MOST_ROUNDED = 0.005
_QUADRATURE_POINTS = 101


class Recalibration(NamedTuple):
    slope: Estimate
    probabilities: Values
    """What the regression predicts for each row."""


def log_odds(probabilities: Values) -> Values:
    """An exact 0 or 1 counts as half as far from its end as the nearest other probability."""
    low, high = (np.min(side[side > 0] / 2, initial=_MOST_ROUNDED) for side in (probabilities, 1 - probabilities))
    return np.asarray(np.nan_to_num(logit(probabilities), neginf=logit(low), posinf=-logit(high)))


def recalibrate(y: Values, probabilities: Values, weights: Values, units: Units) -> Recalibration | None:
    """The logistic regression of the outcome on the predicted log-odds (Cox 1958). The weights add up to 1.

    The slope's variance is the sandwich estimate over the units, and at least what independent rows would give. There
    is no slope where the predictions are all equal, or separate the classes completely.
    """
    odds = log_odds(probabilities)
    events, others = odds[y == 1], odds[y == 0]
    if events.min() >= others.max() or others.min() >= events.max():
        return None
    scale, share = float(odds.std()), float(weights @ y)
    terms = np.vstack([np.ones(len(y)), (odds - odds.mean()) / scale])

    def loss(coefficients: Values) -> tuple[float, Values]:
        linear = coefficients @ terms
        return float(weights @ (np.logaddexp(0, linear) - y * linear)), terms @ (weights * (expit(linear) - y))

    def information(coefficients: Values) -> Values:
        fitted = expit(coefficients @ terms)
        return np.asarray(terms * (weights * fitted * (1 - fitted)) @ terms.T)

    start = np.array([logit(share), 0.0])
    best = minimize(loss, start, jac=True, hess=information, method="trust-exact", options={"gtol": 1e-8}).x
    fitted = expit(best @ terms)
    leverage = np.linalg.pinv(information(best))[1] @ terms * weights / scale
    variance = max(units.variance_of_sum(leverage * (y - fitted)), float(leverage**2 @ (fitted * (1 - fitted))))
    return Recalibration(Estimate(float(best[1]) / scale, variance, units.effective_count - 1), fitted)


def planned_slope_variance(auc: float, prevalence: float) -> float:
    """The variance of the slope times the rows, for a calibrated model whose log-odds are normal in each class.

    With v = p(1 − p) and log-odds L, it is E[v] ÷ (E[v]·E[vL²] − E[vL]²): equation 7 of Riley et al. (2021).
    """
    spread = math.sqrt(2) * ndtri(auc)
    points, masses = np.polynomial.hermite_e.hermegauss(_QUADRATURE_POINTS)
    odds = logit(prevalence) + np.concatenate([spread * points + side * spread**2 / 2 for side in (1, -1)])
    v = expit(odds) * expit(-odds) * np.concatenate([prevalence * masses, (1 - prevalence) * masses]) / masses.sum()
    return float(1 / (v @ (odds - np.average(odds, weights=v)) ** 2))
