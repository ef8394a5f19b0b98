"""The trend of a learning curve: an average of power laws, with a smooth bend.

The fit is to the shortfall, a score's distance from the best possible one, so that scores and losses in any
unit are one problem. Progress is the fall in the shortfall's logarithm since the largest measured size, and
distance is the logarithm of rows over that size. Both are 0 at the last measurement and negative before it.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.special import softmax

from splitsize_core.arrays import Floats

# All of these were set on the real curves of benchmarks/forecast.py.
_EXPONENTS = np.linspace(0.05, 1.45, 15)
_EXPONENT_SPREAD = 0.25
_BENDS = np.array([0.01, 0.1, 1, 10, 100])
_LOG_BEND_SPREAD = 2.0
_BEND_GROWTH = 0.4
# The prior standard deviation of the slope. Few real shortfalls shrink faster than rows^−0.5, and without this prior
# two close sizes could imply a huge slope.
_SLOPE_SPREAD = 0.5
# The share of a standard error that is independent between sizes. All sizes are scored on the same rows, so most of the
# error shifts the whole curve and does not change its slope.
_UNSHARED_NOISE = 0.3
# The weight of that prior estimate of the noise, in degrees of freedom, against the curve's own residuals.
_NOISE_GUESS_WEIGHT = 2
KNOTS = 80


@dataclass(frozen=True)
class Calibration:
    """The constants that `benchmarks/forecast.py` cross-validates on real curves."""

    usual_exponent: float = 0.4
    usual_bend: float = 8.0
    width: float = 1.35


class Trend(NamedTuple):
    """Progress as an average of power laws. `posterior` and `slopes` have an entry for each of `_EXPONENTS`."""

    posterior: Floats
    slopes: Floats
    slope_error: float
    decline: float
    scatter: float
    behind: PchipInterpolator


def fit_trend(distances: Floats, progress: Floats, errors: Floats, calibration: Calibration) -> Trend:
    """Fit progress = slope·(1 − x^−c)/c + bend + noise, at x times the largest size.

    For each exponent c and amount of bend, the slope is a generalised least-squares fit in closed form. The
    fits are averaged by likelihood and prior. A smooth curve that is no power law is read as bent, which
    takes the slope from its last sizes; a ragged one is read as noisy, which takes it from all of them.

    `distances` and `progress` leave out the largest size, where both are 0. `errors` ends with it.
    """
    bends = calibration.usual_bend * _BENDS
    # Smaller sizes are noisier. Progress is measured from the last size, so that size's noise is in every entry.
    noise = np.diag(np.exp(-distances)) + 1
    covariances = noise + bends[:, None, None] * _bend_covariance(distances, distances)
    precisions, shapes = np.linalg.inv(covariances), power_laws(distances)
    weighted = precisions @ shapes
    information = (weighted * shapes).sum(axis=1)
    free_slopes = progress @ weighted / information
    residuals = progress[:, None] - np.maximum(free_slopes, 0)[:, None, :] * shapes
    pulls = precisions @ residuals

    degrees_of_freedom = len(distances) - 1 + _NOISE_GUESS_WEIGHT
    guess = _NOISE_GUESS_WEIGHT * max(_UNSHARED_NOISE * errors[-1], 1e-12) ** 2
    scatter = ((pulls * residuals).sum(axis=1) + guess) / degrees_of_freedom
    deviance = degrees_of_freedom * np.log(scatter) + np.linalg.slogdet(covariances)[1][:, None]
    deviance += ((_EXPONENTS - calibration.usual_exponent) / _EXPONENT_SPREAD) ** 2
    deviance += (np.log(_BENDS)[:, None] / _LOG_BEND_SPREAD) ** 2
    posterior = softmax(-deviance / 2) + 1e-300

    trust = 1 / (1 + scatter / information / _SLOPE_SPREAD**2)
    slopes = np.average(np.maximum(trust * free_slopes, 0), weights=posterior, axis=0)
    by_exponent = posterior.sum(axis=0)
    knots = np.linspace(distances[0], 0, KNOTS)
    bend = _bend_covariance(knots, distances) @ np.einsum("b,bc,bsc->s", bends, posterior, pulls)
    smooth = power_laws(knots) @ (by_exponent * slopes) + bend
    # The fit may treat a sudden rise as noise. Correct the curve to lie within two standard errors of each measurement.
    misfit = progress - np.interp(distances, knots, smooth)
    excess = misfit - misfit.clip(-2 * errors[:-1], 2 * errors[:-1])
    correction = PchipInterpolator([*distances, 0, 1], [*excess, 0, 0])
    return Trend(
        posterior=by_exponent,
        slopes=slopes,
        slope_error=math.sqrt(np.sum(posterior * trust * scatter / information)),
        decline=np.sum(posterior * np.maximum(-trust * free_slopes, 0)),
        scatter=math.sqrt(np.sum(posterior * scatter)),
        behind=_never_falling(knots, smooth + correction(knots)),
    )


def power_laws(distances: Floats) -> Floats:
    """(1 − x^−c)/c, a column for each exponent c. Each is 0 with a slope of 1 at the largest size."""
    return -np.expm1(-np.outer(distances, _EXPONENTS)) / _EXPONENTS


def _bend_covariance(first: Floats, second: Floats) -> Floats:
    """An integrated Wiener process (Wahba 1978) run back from the largest size, growing as curves steepen."""
    near, far = np.minimum.outer(-first, -second), np.maximum.outer(-first, -second)
    return np.asarray(near**2 * (3 * far - near) / 6 * np.exp(_BEND_GROWTH * (near + far)))


def _never_falling(knots: Floats, progress: Floats) -> PchipInterpolator:
    """A smooth curve that follows `progress` back from the largest size, but stays level over its bumps."""
    return PchipInterpolator(knots, np.minimum.accumulate(progress[::-1])[::-1])
