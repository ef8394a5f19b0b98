"""How a score varies from one hold-out set to the next, by resampling held-out predictions."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import ndtr

from splitsize_core.arrays import Values
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.intervals.bands import LEAST_ERRORS, Band, quantile, wilson, wilson_margin
from splitsize_core.modeling.metrics import Metric
from splitsize_core.modeling.tally import Tally
from splitsize_core.sampling.resamples import PIECE, Resampler, columns_at_once
from splitsize_core.sampling.units import Stream, Units

# Percentiles are kept at these normal scores, so that the confidence can change without resampling again.
_NORMAL_SCORES = np.linspace(-3.5, 3.5, 29)
MOST_ROWS = 10**12
# With fewer units, drawing each is as quick as Resampler.whole_weights.
_MANY_UNITS = 4_096


@dataclass(frozen=True)
class Resampled:
    """The scores of hold-outs of one size."""

    rows: int
    units: int
    mean: float
    sd: float
    percentiles: tuple[float, ...]
    resamples: int
    unscored: int
    """Resamples that lacked a class. They are counted, and not replaced."""
    too_rare: int | None
    """The class for whose sake units were drawn within classes."""

    def percentile_band(self, confidence: float) -> Band:
        z = quantile(confidence)
        low, high = np.interp([-z, z], _NORMAL_SCORES, self.percentiles)
        return Band(self.mean, min(float(low), self.mean), max(float(high), self.mean))


@dataclass(frozen=True)
class HoldoutNoise:
    curve: tuple[Resampled, ...]
    sd_per_row: tuple[tuple[int, float], ...]
    """Rows and SD·√rows, at sizes that do not depend on the grid."""
    one_error: float
    widening: float
    """The factor on every spread for what resampling cannot see: few groups, or periods that differ."""

    def sd(self, rows: float | Values) -> Values:
        """Of the score on a hold-out of this many rows."""
        sizes, spreads = zip(*self.sd_per_row, strict=True)
        return np.asarray(self.widening * np.interp(np.log(rows), np.log(sizes), spreads) / np.sqrt(rows))

    def margin(self, rows: float | Values, metric: Metric, confidence: float) -> Values:
        """Half the width of the interval for the score on a hold-out of this many rows."""
        z, rows = quantile(confidence), np.asarray(rows, dtype=float)
        sd, span = self.sd(rows), _span(metric)
        variance = (sd / span) ** 2 if metric.reads == "labels" else 0.0
        floor = span * wilson_margin(variance, self.one_error / span / rows, z)
        return np.asarray(np.minimum(np.maximum(z * sd, floor), (metric.bounds[1] - metric.bounds[0]) / 2))

    def rows_for(self, margin: float, metric: Metric, confidence: float) -> int:
        """The fewest rows whose margin is at most this, or `MOST_ROWS` if no number would do."""
        return fewest_rows(lambda rows: bool(self.margin(rows, metric, confidence) <= margin))

    def band(self, size: Resampled, metric: Metric, confidence: float) -> Band:
        """The percentile band, no narrower than so few rows allow however few errors they hold."""
        mean, low, high = size.percentile_band(confidence)
        band = Band(mean, mean - self.widening * (mean - low), mean + self.widening * (high - mean))
        z, per_row = quantile(confidence), self.one_error / size.rows
        if metric.name == "accuracy":
            return band.covering(wilson(mean, per_row, z)).within(metric.bounds)
        least = max(z**2 * per_row / (1 + z**2 * per_row / _span(metric)), 1e-9 * (abs(mean) or 1))
        missing = max(least - 2 * band.margin, 0)
        worse = (band.low - missing, band.high) if metric.higher_is_better else (band.low, band.high + missing)
        return Band(mean, *worse).within(metric.bounds)


def fewest_rows(are_enough: Callable[[int], bool]) -> int:
    """From 2 up to `MOST_ROWS`, which stands for no number at all."""
    return 2 + bisect_left(range(2, MOST_ROWS), True, key=are_enough)


def _span(metric: Metric) -> float:
    """The length of its scale. One without an end is taken as it is."""
    span = metric.bounds[1] - metric.bounds[0]
    return span if math.isfinite(span) else 1.0


def one_error(metric: Metric, y: Values) -> float:
    if metric.reads == "values":
        return 0.0
    shares = np.unique_counts(y).counts / len(y)
    return float(metric.one_error(shares, metric.options))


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
    counter = resampler.counter(wanted[-1])
    matrix = tally.by_unit(units.of_row, units.count, counter) if tally.is_matrix or not units.are_rows else None
    batch = _batch(units, tally)
    # Pieces that fit in the processor's cache, unless adding up their totals would then dominate.
    piece = max(PIECE // batch, tally.width) // tally.cells.shape[0] + 1 if matrix is None else PIECE // batch

    def score_batch(ascending: list[int], within: bool, number: int) -> list[Values]:
        rng = Stream.HOLDOUT.rng(seed, number, within)
        # Totals of cells or, where a matrix turns them into those, weights of units.
        so_far = np.zeros((batch, tally.width)) if matrix is None else np.zeros((units.count, batch), dtype=counter)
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
    usual = 2 * int(np.clip(PIECE // units.count, 8, 100))
    if tally.is_matrix and len(units.holding) > 2:
        return max(usual, columns_at_once(units))
    return usual


def summarise(
    scores: Mapping[int, Values],
    resampler: Resampler,
    *,
    curve: Iterable[int],
    reference: Iterable[int],
    one_error: float,
    widening: float = 1.0,
) -> HoldoutNoise:
    units = resampler.units
    sizes = {
        count: describe(found, count, units, resampler.too_rare(count))
        for count, found in sorted(scores.items())
        if np.isfinite(found).sum() >= 2
    }
    measured = [sizes[count] for count in sorted(set(reference)) if count in sizes]
    if not measured:
        raise SplitsizeError("The held-out rows are too few, or too alike, to give a score. More rows are needed.")
    # A few wild resamples (R² on two groups) can swamp the SD, and noise must not make more rows look worse.
    sds = [min(size.sd, 1.1 * size.percentile_band(0.95).margin / quantile(0.95) or size.sd) for size in measured]
    sds = np.maximum.accumulate(sds[::-1])[::-1].tolist()
    unseen_errors = one_error * math.sqrt(LEAST_ERRORS / len(units.of_row))
    return HoldoutNoise(
        curve=tuple(sizes[count] for count in sorted(set(curve)) if count in sizes),
        sd_per_row=tuple(
            (size.rows, max(sd * math.sqrt(size.rows), unseen_errors)) for size, sd in zip(measured, sds, strict=True)
        ),
        one_error=one_error,
        widening=widening * math.sqrt(units.count / (units.count - 1)),
    )


def describe(scores: Values, count: int, units: Units, too_rare: int | None) -> Resampled:
    scored = scores[np.isfinite(scores)]
    return Resampled(
        rows=round(count * units.mean_size),
        units=count,
        mean=float(scored.mean()),
        sd=float(scored.std(ddof=1)) if len(scored) > 1 else 0.0,
        percentiles=tuple(np.quantile(scored, ndtr(_NORMAL_SCORES)).tolist()),
        resamples=len(scores),
        unscored=len(scores) - len(scored),
        too_rare=too_rare,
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
