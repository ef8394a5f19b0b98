"""Bands and hold-out noise for predictions that already exist."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from splitsize_core.arrays import Values
from splitsize_core.curves.assembly import assemble_curves
from splitsize_core.curves.evidence import Curves, Point, Size
from splitsize_core.curves.holdout_resamples import independent_sd, resample, summarise
from splitsize_core.intervals.bands import Estimate
from splitsize_core.intervals.holdout_noise import HoldoutNoise
from splitsize_core.modeling.metrics import Metric
from splitsize_core.sampling.resamples import Resampler
from splitsize_core.sampling.units import Units
from splitsize_core.tasks import Outcome


def score_given(
    metric: Metric,
    outcome: Outcome,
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
    first, *others = tallies = [metric.tally(outcome, predictions) for predictions in models.values()]
    # The same seed draws the same rows for each model, which pairs their scores.
    scores = resample(first, resampler, [units.count, *counts], resamples, seed, threads, advance)
    paired = [resample(tally, resampler, [units.count], resamples, seed, threads) for tally in others]
    means = {label: tally.score() for label, tally in zip(models, tallies, strict=True)}
    curves = given_curves(metric, outcome, means, units, [found[units.count] for found in (scores, *paired)])
    curves = replace(curves, independent_sd=independent_sd(metric, outcome, next(iter(models.values())), units, seed))
    return curves, summarise(scores, resampler, curves, shown=counts, reference=scores)


def given_curves(
    metric: Metric, outcome: Outcome, means: Mapping[str, float], units: Units, resampled: Sequence[Values]
) -> Curves:
    """One point for each model, from its score and its resampled scores."""
    size = Size(fraction=1.0, rows=len(outcome))
    points = {
        label: (Point(index=index, size=size, fits=0, mean=mean),) for index, (label, mean) in enumerate(means.items())
    }
    return assemble_curves(metric, outcome, units, resampled, models=points)


def estimate_given(
    metric: Metric, outcome: Outcome, predictions: Values, units: Units, resamples: int, seed: int
) -> Estimate:
    """One model's score with its variance, where no hold-out curve is wanted."""
    tally, resampler = metric.tally(outcome, predictions), Resampler(units, needs_every_class=metric.needs_every_class)
    scores = resample(tally, resampler, [units.count], min(resamples, metric.most_resamples or resamples), seed, 1)
    curves = given_curves(metric, outcome, {"": tally.score()}, units, [scores[units.count]])
    return curves.estimate(curves.largest)
