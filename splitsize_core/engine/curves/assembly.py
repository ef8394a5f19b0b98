"""Building `Curves` from points and their resampled scores, and finding the window that scores best by time."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from splitsize_core.arrays import Values
from splitsize_core.engine.curves.evidence import Curves, Point
from splitsize_core.stats.intervals import variance
from splitsize_core.stats.metrics import Metric
from splitsize_core.stats.resampling import Units
from splitsize_core.tasks import Outcome


def assemble_curves(
    metric: Metric, outcome: Outcome, units: Units, resampled: Sequence[Values], **points: Any
) -> Curves:
    """`points` are the fields of `Curves` that hold points. A point's index is the place of its `resampled` scores."""
    covariance, skewness = variance.bootstrap_moments(np.array(resampled), units.count)
    effective_units = units.effective_count
    if units.are_subjects:
        skewness, effective_units = variance.for_few_subjects(skewness, units.count, effective_units)
    curves = Curves(
        metric=metric.name,
        options=metric.options,
        covariance=tuple(map(tuple, covariance.tolist())),
        scored_rows=len(outcome),
        scored_units=units.count,
        effective_units=effective_units,
        error_influence=_error_influence(metric, outcome),
        **points,
    )

    def finished(point: Point) -> Point:
        noise = refit_noise(point, curves.row_variance(point), metric)
        return replace(point, skew=float(skewness[point.index]), refit_noise=noise)

    return with_each_point(curves, finished)


def _error_influence(metric: Metric, outcome: Outcome) -> float:
    """How far one more wrong row moves the score, times the rows. Under weights, that is one effective row."""
    if metric.reads == "values":
        return 0.0
    # Scores of items have no classes, and count as one.
    shares, rows = outcome.class_shares if outcome.task.has_classes else np.ones(1), outcome.effective_rows
    if metric.within_classes and outcome.weights is not None:
        of_classes = outcome.effective_class_rows
        shares, rows = of_classes / of_classes.sum(), of_classes.sum()
    return float(metric.error_influence(shares[shares > 0], metric.options) * (len(outcome) / rows))


def refit_noise(point: Point, row_variance: float, metric: Metric) -> float:
    """The variance that the choice of training rows leaves in a point's mean: equations 5 to 7 of docs/band.md."""
    if not point.refit_variance:
        return 0.0
    fraction, folds = point.size.fraction, len(point.fold_scores)
    pools = variance.pools_variance(point.refit_variance, fraction, folds)
    if folds > 1:
        pools = variance.with_instability(pools, row_variance, can_flip=metric.reads in ("ranking", "labels"))
    return variance.draws_variance(point.refit_variance, fraction, point.fits) + pools


def with_each_point(curves: Curves, change: Callable[[Point], Point]) -> Curves:
    return replace(
        curves,
        models={label: tuple(map(change, points)) for label, points in curves.models.items()},
        support=tuple(map(change, curves.support)),
        yardstick=curves.yardstick and change(curves.yardstick),
        rivals=tuple(replace(rival, points=tuple(map(change, rival.points))) for rival in curves.rivals),
        no_model=curves.no_model and change(curves.no_model),
    )


# A longer window differs too little from all the history to be worth the advice.
_LONGEST_SHARE = 0.75
# The window decides which predictions are kept, so it cannot follow a confidence level that is revised later.
_CONFIDENCE = 0.95


def best_window(curves: Curves) -> Point | None:
    """The best of the sizes that beat all the history by more than the tolerance, with an interval above zero.

    Of several sizes within the tolerance of the best, the longest is chosen, because its score is the least noisy. The
    result is None where no size qualifies.
    """
    largest, metric = curves.largest, curves.definition
    tolerance = metric.default_tolerance(largest.mean)
    shorter = [point for point in curves.all_points if point.size.rows <= _LONGEST_SHARE * largest.size.rows]
    # A fit on too few rows predicts one value. Where that wins, the model is at fault and not the older rows.
    gains = {point: curves.gain(point, largest, _CONFIDENCE) for point in shorter if not curves.learned_nothing(point)}
    clear = {point: gain.mean for point, gain in gains.items() if gain.low > 0 and gain.mean > tolerance}
    good = [point for point, gain in clear.items() if gain >= max(clear.values()) - tolerance]
    # No window is worth advising for a model that even then loses to the baseline.
    return good[-1] if good and metric.sign * (good[-1].mean - curves.baseline.mean) > 0 else None
