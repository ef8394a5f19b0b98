"""The test rows that it takes to show that a score clears a level."""

import math
from dataclasses import dataclass

from scipy.special import ndtr, ndtri

from splitsize_core.engine.curves.evidence import Curves
from splitsize_core.results.advice.verdicts import POWER
from splitsize_core.splitting.final_split import Layout
from splitsize_core.stats.intervals.bands import LEAST_ERRORS, quantile
from splitsize_core.stats.intervals.holdout_noise import MOST_ROWS, HoldoutNoise, fewest_rows
from splitsize_core.stats.metrics import Metric


@dataclass(frozen=True, kw_only=True)
class Claim:
    level: float
    test_rows: int | None
    """The test rows that give an 80% chance of showing the claim, if the true score is the measured one.

    It is at least the size of a sound test set. It is None where the measured score does not clear the level.
    """
    rare_rows: int | None
    groups: int | None
    chance: float
    """The probability that the planned test shows the claim, allowing for the uncertainty of the measured score."""
    reachable: bool
    """False where the score's whole band falls short: not with this model."""
    open: bool
    """Whether the score's band holds the level."""
    training_rows: int | None = None
    """Where the score falls short: the training rows at which the forecast reaches the level, if it does."""


def sd_ratio(metric: Metric, score: float, level: float, least_loss: float) -> float:
    """The ratio of a score's standard deviation at the claimed level to that at the measured score.

    The variance is taken to depend on the score as it does in the band. This makes the bound a score test (Wilson
    1927), which matters near the end of a metric's range.
    """
    lowest, highest = metric.bounds
    if math.isinf(metric.best):
        return 1.0

    def variance(at: float) -> float:
        loss = (
            (at - lowest) * (highest - at) / (highest - lowest)
            if math.isfinite(highest - lowest)
            else abs(metric.best - at)
        )
        return max(loss, least_loss, 1e-300)

    return math.sqrt(variance(level) / variance(score))


def assess_claim(
    level: float, curves: Curves, holdout: HoldoutNoise, layout: Layout, confidence: float, test_margin: float
) -> Claim:
    """A claim is shown when the test's one-sided bound clears it. `test_margin` is the planned test's."""
    metric, point = curves.definition, curves.advised
    band, lead = curves.band(point, confidence), metric.sign * (point.mean - level)
    bound = ndtri(confidence) * sd_ratio(
        metric, point.mean, level, LEAST_ERRORS * curves.error_influence / curves.scored_rows
    )
    needed = fewest_rows(lambda rows: bool((bound + ndtri(POWER)) * holdout.sd(rows) <= lead))
    rows = max(needed, layout.least_test_rows) if needed < MOST_ROWS else None
    test_sd, score_sd = test_margin / quantile(confidence), band.margin / quantile(confidence)
    return Claim(
        level=level,
        test_rows=rows,
        rare_rows=layout.rare_rows_in(rows) if rows else None,
        groups=layout.subjects_in(rows) if rows else None,
        chance=float(ndtr((lead - bound * test_sd) / math.hypot(test_sd, score_sd))),
        reachable=lead > 0 or band.low <= level <= band.high,
        open=band.low <= level <= band.high,
    )
