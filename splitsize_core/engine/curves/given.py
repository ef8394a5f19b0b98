"""Bands, hold-out noise and leaderboards for predictions that already exist."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from splitsize_core.arrays import Values
from splitsize_core.engine.curves.assembly import assemble_curves
from splitsize_core.engine.curves.evidence import Curves, Point, Size
from splitsize_core.engine.curves.holdout_resamples import independent_sd, resample, summarise
from splitsize_core.stats.intervals.bands import Estimate
from splitsize_core.stats.intervals.choosing import winners_optimism
from splitsize_core.stats.intervals.holdout_noise import HoldoutNoise
from splitsize_core.stats.metrics import Metric
from splitsize_core.stats.metrics.tally import Tally
from splitsize_core.stats.resampling import Resampler, Stream, Units, columns_at_once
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


# Large files get fewer resamples, so that about _DRAWS units are drawn in all for each model.
_DRAWS, _LEAST_RESAMPLES = 10**7, 256


@dataclass(frozen=True, eq=False)
class Contest:
    curves: Curves
    """One point for each model, in the order given."""
    drawn: Values
    """The resampled scores, with a line for each model. Their sign is turned so that higher is better."""
    optimism: float
    """How much the best score gains from having been chosen."""


def run_contest(
    metric: Metric,
    outcome: Outcome,
    tallies: Mapping[str, Tally],
    units: Units,
    resamples: int,
    seed: int,
    threads: int,
    advance: Callable[[float], None] = lambda share: None,
) -> Contest:
    """Each resample picks a winner on the rows that it drew, and scores that winner on the rows that it left out."""
    resampler = Resampler(units, needs_every_class=metric.needs_every_class)
    resamples = min(resamples, metric.most_resamples or max(_DRAWS // units.count, _LEAST_RESAMPLES))
    batch, count_dtype = columns_at_once(units), resampler.count_dtype(units.count)
    batches = -(-resamples // batch)
    models = [(tally, tally.by_unit(units.of_row, units.count, count_dtype)) for tally in tallies.values()]
    scores = {name: tally.score() for name, tally in tallies.items()}
    oriented = metric.sign * np.array(list(scores.values()))

    def score(model: int, weights: Values) -> Values:
        tally, matrix = models[model]
        return np.asarray(metric.sign * tally.finish((matrix @ weights).T))

    def score_batch(number: int) -> tuple[Values, Values]:
        weights = resampler.draw_weights(Stream.WEIGHTS.rng(seed, number), batch, count_dtype)
        drawn = np.array([score(model, weights) for model in range(len(models))])
        picked, unseen = drawn.argmax(axis=0), (weights == 0).astype(count_dtype)
        left_out = np.tile(score(int(oriented.argmax()), unseen), (2, 1))
        for model in set(picked.tolist()) - {oriented.argmax()}:
            left_out[1, picked == model] = score(model, unseen[:, picked == model])
        return drawn, left_out

    found = []
    with ThreadPoolExecutor(threads) as pool:
        for each in pool.map(score_batch, range(batches)):
            found.append(each)
            advance(1 / batches)
    drawn, left_out = (np.hstack(part) for part in zip(*found, strict=True))
    usable = np.isfinite(drawn).all(axis=0)
    return Contest(
        curves=given_curves(metric, outcome, scores, units, list(metric.sign * drawn)),
        drawn=drawn[:, usable],
        optimism=winners_optimism(oriented, drawn[:, usable], left_out[:, usable]),
    )
