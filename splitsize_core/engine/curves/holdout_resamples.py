"""Scoring resampled hold-outs of several sizes, from one model's held-out predictions."""

import math
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from splitsize_core.arrays import Values
from splitsize_core.engine.curves.evidence import Curves
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.stats.intervals.bands import LEAST_ERRORS
from splitsize_core.stats.intervals.holdout_noise import HoldoutNoise, ResampledHoldouts, sd_per_row, widening
from splitsize_core.stats.intervals.variance import TOO_FEW_ROWS
from splitsize_core.stats.metrics import Metric
from splitsize_core.stats.metrics.tally import Tally
from splitsize_core.stats.resampling import DRAWS_PER_CHUNK, Resampler, Stream, Units, columns_at_once
from splitsize_core.tasks import Outcome

# With fewer units, drawing each is as quick as Resampler.whole_weights.
_MANY_UNITS = 4_096
_SHARES_RIGHT = ("accuracy", "share_correct")
_MOST_INDEPENDENT_ROWS, _INDEPENDENT_RESAMPLES = 20_000, 400


def resample(
    tally: Tally,
    resampler: Resampler,
    counts: Iterable[int],
    resamples: int,
    seed: int,
    threads: int,
    advance: Callable[[float], None] = lambda share: None,
) -> dict[int, Values]:
    """Scores of resamples of each count of units. A larger resample extends a smaller one, which saves draws.

    `advance` is told each further share of the work that is done.
    """
    units, wanted = resampler.units, sorted(set(counts))
    count_dtype = resampler.count_dtype(wanted[-1])
    matrix = tally.by_unit(units.of_row, units.count, count_dtype) if tally.is_matrix or not units.are_rows else None
    batch = _batch(units, tally)
    # Draw in chunks that fit in the processor's cache, but not in such small ones that summing their totals dominates.
    piece = (
        max(DRAWS_PER_CHUNK // batch, tally.width) // tally.cells.shape[0] + 1
        if matrix is None
        else DRAWS_PER_CHUNK // batch
    )

    def score_batch(ascending: list[int], within: bool, number: int) -> list[Values]:
        rng = Stream.HOLDOUT.rng(seed, number, within)
        # This accumulates the cells' totals. If a matrix gives those totals, it accumulates the units' weights instead.
        so_far = np.zeros((batch, tally.width)) if matrix is None else np.zeros((units.count, batch), dtype=count_dtype)
        done, scores = 0, []
        for count in ascending:
            if matrix is not None and count == units.count >= _MANY_UNITS and not within:
                weights = resampler.whole_weights(Stream.HOLDOUT.rng(seed, number, within, count), batch)
                scores.append(tally.finish((matrix @ weights).T))
                continue
            for start in range(done, count, piece):
                drawn = resampler.draw(rng, start, min(start + piece, count), batch, within=within)
                if matrix is None:
                    so_far += tally.totals_of_rows(drawn)
                else:
                    resampler.weights(drawn, so_far)
            scores.append(tally.finish(so_far if matrix is None else (matrix @ so_far).T))
            done = count
        return scores

    found: dict[int, Values] = {}
    with ThreadPoolExecutor(threads) as pool:
        for within in (False, True):
            if ascending := [count for count in wanted if (resampler.too_rare(count) is not None) == within]:
                numbers, batches = range(math.ceil(resamples / batch)), []
                for scores in pool.map(partial(score_batch, ascending, within), numbers):
                    batches.append(scores)
                    advance(len(ascending) / len(wanted) / len(numbers))
                found |= dict(zip(ascending, np.hstack(batches)[:, :resamples], strict=True))
    return found


def _batch(units: Units, tally: Tally) -> int:
    """How many resamples are drawn together. It decides the draws, so it must be the same for any two models."""
    usual = 2 * int(np.clip(DRAWS_PER_CHUNK // units.count, 8, 100))
    if tally.is_matrix and len(units.units_per_class) > 2:
        return max(usual, columns_at_once(units))
    return usual


def independent_sd(metric: Metric, outcome: Outcome, predictions: Values, units: Units, seed: int) -> float:
    """The score's SD·√rows from resampling single rows. 0 where those are the units anyway."""
    if units.are_rows:
        return 0.0
    rows = Stream.HOLDOUT.rng(seed).permutation(len(outcome))[:_MOST_INDEPENDENT_ROWS]
    resampler = Resampler(Units.of(outcome[rows]), needs_every_class=metric.needs_every_class)
    resamples = min(_INDEPENDENT_RESAMPLES, metric.most_resamples or _INDEPENDENT_RESAMPLES)
    tally = metric.tally(outcome[rows], predictions[rows])
    [scores] = resample(tally, resampler, [len(rows)], resamples, seed, 1).values()
    if np.isfinite(scores).sum() < 2:
        return 0.0
    return sd_per_row([ResampledHoldouts.of(scores, len(rows), 1)], 0.0, len(rows))[0][1]


def summarise(
    scores: Mapping[int, Values],
    resampler: Resampler,
    curves: Curves,
    *,
    shown: Iterable[int],
    reference: Iterable[int],
) -> HoldoutNoise:
    """The hold-out curve has the `shown` counts of units, and the margin rests on the `reference` counts."""
    units, point = resampler.units, curves.advised
    sizes = {
        count: ResampledHoldouts.of(found, count, units.mean_size, resampler.too_rare(count))
        for count, found in sorted(scores.items())
        if np.isfinite(found).sum() >= 2
    }
    measured = [sizes[count] for count in sorted(set(reference)) if count in sizes]
    if not measured:
        raise SplitsizeError(TOO_FEW_ROWS)
    curve = tuple(sizes[count] for count in sorted(set(shown)) if count in sizes)
    are_alike = units.are_rows and units.weights is None
    if curves.definition.name in _SHARES_RIGHT and are_alike and not curves.drift(point):
        least = min(LEAST_ERRORS / units.count, 0.5)
        return HoldoutNoise.of_share(min(max(point.mean, least), 1 - least), curve)
    return HoldoutNoise(
        curve=curve,
        sd_per_row=sd_per_row(measured, curves.error_influence, len(units.of_row)),
        error_influence=curves.error_influence,
        widening=widening(units.count, curves.drift(point), curves.row_variance(point)),
        independent_sd=curves.independent_sd,
    )


def holdout_notices(noise: HoldoutNoise, counts: Iterable[int], labels: list[str]) -> list[Notice]:
    notices = []
    if skipped := len(set(counts)) - len(noise.curve):
        message = f"{skipped} of the hold-out sizes were too small to give a score, and were skipped."
        notices.append(Notice("size_skipped", message))
    if rare := [(size.rows, size.too_rare) for size in noise.curve if size.too_rare is not None]:
        rows, label = rare[-1]
        message = (
            f'The class "{labels[label]}" is so rare that hold-outs of up to {rows:,} rows would often lack it, '
            "so those were drawn within classes."
        )
        notices.append(Notice("drawn_within_classes", message))
    if unscored := sum(size.unscored for size in noise.curve):
        total = sum(size.resamples for size in noise.curve)
        message = f"{unscored:,} of {total:,} resampled hold-outs lacked a class or any variation, and have no score."
        notices.append(Notice("resamples_unscored", message))
    return notices
