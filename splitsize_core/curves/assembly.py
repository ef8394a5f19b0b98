"""Building `Curves` from points and their resampled scores, for studies, given predictions and segments alike."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from splitsize_core.arrays import Values
from splitsize_core.curves.evidence import Curves, Point
from splitsize_core.intervals import variance
from splitsize_core.modeling.metrics import Metric
from splitsize_core.sampling.units import Units
from splitsize_core.tasks import Outcome


def assemble_curves(
    metric: Metric, outcome: Outcome, units: Units, resampled: Sequence[Values], **points: Any
) -> Curves:
    """`points` are the fields of `Curves` that hold points. A point's index is the place of its `resampled` scores."""
    covariance, skewness = variance.bootstrap_moments(np.array(resampled), units.count)
    effective_units = units.effective_count
    if units.are_subjects:
        skewness, effective_units = variance.for_few_subjects(skewness, units.count, effective_units)
    class_shares = None if metric.reads == "values" else _shares_of_present(outcome)
    curves = Curves(
        metric=metric.name,
        options=metric.options,
        covariance=tuple(map(tuple, covariance.tolist())),
        scored_rows=len(outcome),
        scored_units=units.count,
        effective_units=effective_units,
        error_influence=0.0 if class_shares is None else float(metric.error_influence(class_shares, metric.options)),
        **points,
    )

    def finished(point: Point) -> Point:
        noise = refit_noise(point, curves.row_variance(point), metric)
        return replace(point, skew=float(skewness[point.index]), refit_noise=noise)

    return with_each_point(curves, finished)


def _shares_of_present(outcome: Outcome) -> Values:
    """The shares of the classes that these rows hold. Scores of items have no classes, and count as one."""
    shares = outcome.class_shares if outcome.task.has_classes else np.ones(1)
    return np.asarray(shares[shares > 0])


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
