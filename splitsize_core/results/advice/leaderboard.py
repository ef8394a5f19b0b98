"""Models in the order of their scores, those that are tied with the best, and the winner's honest score."""

from dataclasses import dataclass, replace

import numpy as np

from splitsize_core.arrays import Values
from splitsize_core.engine.curves.assembly import with_each_point
from splitsize_core.engine.curves.evidence import Curves
from splitsize_core.engine.curves.given import Contest
from splitsize_core.stats.intervals.bands import ROUNDING, NamedScore
from splitsize_core.stats.intervals.choosing import tied_with_best
from splitsize_core.stats.intervals.holdout_noise import HoldoutNoise


@dataclass(frozen=True)
class Standing(NamedScore):
    """One line of a leaderboard."""

    tied: bool
    """Whether it may truly be the best. It is true for the leader."""


@dataclass(frozen=True)
class Winner(NamedScore):
    """The leader, with its score and range corrected for having been chosen."""

    optimism: float
    """What the correction took off its score, or added to its loss."""


def ties(contest: Contest, curves: Curves, rows: Values, confidence: float) -> Values:
    """For each model, whether it may be the best. `curves` holds their points, and `rows` the rows that each has."""
    scores = curves.definition.sign * np.array([point.mean for [point] in curves.models.values()])
    covariance = np.array(curves.covariance)
    variances = np.add.outer(covariance.diagonal(), covariance.diagonal()) - 2 * covariance
    # As in any difference, one wrong row or rounding sets the least standard error.
    least = np.maximum(curves.error_influence / np.minimum.outer(rows, rows), ROUNDING * (np.abs(scores).max() or 1))
    errors = np.sqrt(np.maximum(variances, least**2))
    return tied_with_best(scores, contest.drawn, errors, curves.effective_units - 1, confidence)


def without_optimism(curves: Curves, holdout: HoldoutNoise, optimism: float) -> tuple[Curves, HoldoutNoise]:
    """The winner's point and hold-out curve, moved to where a fresh test is expected to put them."""
    metric, measured = curves.definition, curves.largest.mean
    shift = float(np.clip(measured - metric.sign * optimism, *metric.bounds)) - measured
    sizes = [
        replace(size, mean=size.mean + shift, percentiles=tuple(value + shift for value in size.percentiles))
        for size in holdout.curve
    ]
    moved = with_each_point(curves, lambda point: replace(point, mean=point.mean + shift))
    return moved, replace(holdout, curve=tuple(sizes))
