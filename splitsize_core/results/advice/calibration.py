"""Whether a model's probabilities can be believed, and the test that would show it."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from scipy.special import expit

from splitsize_core.engine.curves.behaviour import Reliability
from splitsize_core.stats.intervals.bands import Banded, Estimate, quantile

SLOPE_MARGIN = 0.1
"""The margin that Riley et al. (2021) suggest for the slope."""
# Two things are tested, so about 2 in 100 calibrated models are clearly off by chance.
_CLEARLY = 0.99
# The variance from few subjects or periods is often too low, most of all where they happen to hold few events.
_FEW_UNITS, _FOR_FEW_UNITS = 50, 1.5
# Probabilities are materially off from 5 points on average or, for a rare outcome, from a fifth of its share.
_MATERIAL_POINTS, _MATERIAL_PART = 0.05, 0.2
_FAIR_SLOPES = (0.8, 1.25)

Fault = Literal["too high", "too low", "too extreme", "too cautious"]


@dataclass(frozen=True)
class Calibration:
    """Both are 1 where the probabilities can be believed."""

    observed_to_expected: Banded
    """The events that happened, over the sum of the probabilities."""
    slope: Banded | None
    """Below 1, the probabilities are too extreme. None where they are all equal, or separate the classes completely."""


def observed_share(found: Reliability) -> float:
    return float(expit(found.observed.mean))


def calibration(found: Reliability, confidence: float) -> Calibration:
    ratio = Banded(*(float(expit(end)) / found.expected for end in found.observed.t_interval(confidence)))
    return Calibration(ratio, Banded(*found.slope.t_interval(confidence)) if found.slope else None)


def fault(found: Reliability) -> Fault | None:
    """How the probabilities are off, where that is both beyond chance and large enough to matter."""
    cautious = replace(found, observed=_widened(found.observed), slope=_widened(found.slope) if found.slope else None)
    observed, sure = observed_share(found), calibration(cautious, _CLEARLY)
    material = min(_MATERIAL_POINTS, _MATERIAL_PART * min(observed, 1 - observed))
    ratio, slope = sure.observed_to_expected, sure.slope
    if abs(found.expected - observed) >= material and not ratio.low <= 1 <= ratio.high:
        return "too high" if ratio.mean < 1 else "too low"
    if slope is None or found.mean_shift < material or slope.low <= 1 <= slope.high:
        return None
    return "too extreme" if slope.mean < _FAIR_SLOPES[0] else "too cautious" if slope.mean > _FAIR_SLOPES[1] else None


def _widened(estimate: Estimate) -> Estimate:
    factor = _FOR_FEW_UNITS if estimate.degrees_of_freedom < _FEW_UNITS else 1
    return replace(estimate, variance=factor * estimate.variance)


def rows_for_slope(found: Reliability, scored_rows: int, confidence: float) -> int | None:
    """The test rows that measure the slope to `SLOPE_MARGIN`, once the probabilities are scaled to a slope of 1.

    None where the slope is not clearly above 0, as the rows needed then have no bound.
    """
    if found.slope is None or found.slope.t_interval(confidence).low <= 0:
        return None
    return math.ceil(scored_rows * found.slope.variance * (quantile(confidence) / SLOPE_MARGIN / found.slope.mean) ** 2)
