"""Bands and hold-out noise for predictions that already exist."""

from collections.abc import Callable, Mapping

import numpy as np

from splitsize_core.arrays import Values
from splitsize_core.curves.evidence import Curves, Point, Size
from splitsize_core.intervals.bands import skewness
from splitsize_core.intervals.holdout_noise import HoldoutNoise, one_error, resample, summarise
from splitsize_core.modeling.metrics import Metric
from splitsize_core.sampling.resamples import Resampler
from splitsize_core.sampling.units import Units


def score_given(
    metric: Metric,
    y: Values,
    models: Mapping[str, Values],
    units: Units,
    counts: list[int],
    resamples: int,
    seed: int,
    threads: int,
    advance: Callable[[float], None] = lambda share: None,
) -> tuple[Curves, HoldoutNoise]:
    """One point for each model, and the first model's hold-outs of these counts of units."""
    resampler = Resampler(units, needs_every_class=metric.needs_every_class)
    resamples = min(resamples, metric.most_resamples or resamples)
    first, *others = tallies = [metric.tally(y, predictions) for predictions in models.values()]
    # The same seed draws the same rows for each model, which pairs their scores.
    scores = resample(first, resampler, [units.count, *counts], resamples, seed, threads, advance)
    paired = [resample(tally, resampler, [units.count], resamples, seed, threads) for tally in others]
    error = one_error(metric, y)
    holdout = summarise(scores, resampler, curve=counts, reference=scores, one_error=error)
    whole = np.array([found[units.count] for found in (scores, *paired)])
    whole = whole[:, np.isfinite(whole).all(axis=0)]
    size = Size(fraction=1.0, rows=len(y))
    points = [
        Point(index=index, size=size, fits=0, mean=tally.score(), skew=skewness(whole[index]))
        for index, tally in enumerate(tallies)
    ]
    covariance = np.atleast_2d(np.cov(whole)) * units.count / (units.count - 1)
    curves = Curves(
        metric=metric.name,
        options=metric.options,
        models={label: (point,) for label, point in zip(models, points, strict=True)},
        covariance=tuple(map(tuple, covariance.tolist())),
        scored_rows=len(y),
        scored_units=units.count,
        effective_units=units.effective_count,
        one_error=error,
    )
    return curves, holdout
