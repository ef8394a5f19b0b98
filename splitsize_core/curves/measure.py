"""A study's evidence: from the cache, or from running its fits."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from splitsize_core.arrays import Rows, Values
from splitsize_core.curves import effort
from splitsize_core.curves.evidence import Curves, Evidence
from splitsize_core.curves.fixed import holdout_experiment
from splitsize_core.curves.holdout import HoldoutNoise, describe, holdout_notices, resample, summarise
from splitsize_core.curves.run import Run
from splitsize_core.curves.segments import score_segments
from splitsize_core.curves.sizes import percent
from splitsize_core.curves.threshold import threshold_notices
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.fitting.cache import key_of
from splitsize_core.modeling.metrics import METRICS
from splitsize_core.sampling.folds import FOLDS, share_of

_PLAN_FIELDS = ("metric", "grid", "repeats", "seed", "segment")
_SMALLEST_REFERENCE_ROWS = 40
# Someone is waiting for a provisional or cancelled result, which may be rough.
_ROUGH_RESAMPLES = 200


class Cancelled(Exception):
    """The study was cancelled before it had two sizes."""


@dataclass(frozen=True)
class Measured:
    evidence: Evidence
    notices: tuple[Notice, ...]


class HeldOut(NamedTuple):
    """The largest size's predictions, and the rows that they are for."""

    rows: Rows
    predictions: Values


_MEASURED = TypeAdapter(Measured)


def measure(run: Run, provisionally: Callable[[Measured], None] | None = None) -> tuple[Measured, HeldOut]:
    """A run's evidence, from the cache if it is there. `provisionally` is given that of the small sizes, early."""
    cache, keys = run.fitter.cache, [_key(run, part) for part in ("evidence", "rows", "predictions")]
    stored, rows, predictions = cache.get(keys[0]), cache.get_array(keys[1]), cache.get_array(keys[2])
    if stored is not None and rows is not None and predictions is not None:
        return _MEASURED.validate_json(stored), HeldOut(rows, predictions)

    def halfway() -> None:
        with suppress(Cancelled, SplitsizeError):  # The whole run will say what is wrong, if it still is.
            if provisionally and not run.cancelled:
                provisionally(_gather(run, final=False))

    run.fit_everything(halfway if provisionally else None)
    measured, predictions = _gather(run, final=True), run.largest_predictions()
    assert predictions is not None
    if measured.evidence.complete and not run.failures:
        cache.put(keys[0], _MEASURED.dump_json(measured))
        cache.put_array(keys[1], run.scored_rows)
        cache.put_array(keys[2], predictions)
    return measured, HeldOut(run.scored_rows, predictions)


def _key(run: Run, part: str) -> str | None:
    """None where a model or a scorer holds code that could change unnoticed."""
    if run.metric.name not in METRICS or any(learner.fingerprint is None for learner in run.learners):
        return None
    models, data = [(learner.label, learner.fingerprint) for learner in run.learners], run.dataset.summary
    about = data.target, list(data.classes), run.scheme.fingerprint(), repr(run.metric.options)
    return key_of(part, run.fitter.problem.sha256, about, models, run.settings.pick(_PLAN_FIELDS))


def _gather(run: Run, *, final: bool) -> Measured:
    curves, complete = run.curves(run.metric), run.tracker.done == run.tracker.planned and not run.cancelled
    if len(curves.main) < 2:
        if not complete:
            raise Cancelled
        raise SplitsizeError(f"{_failure_report(run)} That leaves no curve. Change the model or its settings.")
    curves = replace(curves, models={label: points for label, points in curves.models.items() if points})
    data, scored, predictions = run.dataset.summary, run.scored_rows, run.largest_predictions()
    assert predictions is not None
    holdout, about_holdout = _holdout(run, curves, predictions, final=final)
    threads = run.fitter.runtime.threads
    segments, about_segments = score_segments(run.scheme, data, run.metric, scored, predictions, threads)
    notices = [*run.notices, *about_holdout, *about_segments, *_run_notices(run, curves)]
    notices += threshold_notices(data, run.metric, run.dataset.y[scored], predictions)
    distinct = pd.util.hash_pandas_object(pd.DataFrame(run.fitter.problem.matrix, copy=False), index=False).nunique()
    evidence = Evidence(
        curves=curves,
        holdout=holdout,
        folds=run.folds,
        distinct_rows=distinct,
        complete=complete and final,
        segments=segments,
    )
    return Measured(evidence, tuple(notices))


def _run_notices(run: Run, curves: Curves) -> list[Notice]:
    notices = []
    if run.failures:
        notices.append(Notice("fits_failed", _failure_report(run), severity="warning"))
    if curves.support:
        shares = " and ".join(percent(point.size.fraction) for point in curves.support)
        message = f"To judge more data, {shares} of the training rows was fitted too. It is kept out of your curve."
        notices.append(Notice("size_added", message))
    if run.folds < run.scheme.fold_count:
        message = f"{run.folds} of {FOLDS} folds were used: their {curves.scored_rows:,} rows give a precise score."
        notices.append(Notice("fewer_folds", message))
    return notices


def _failure_report(run: Run) -> str:
    failed = sorted(run.failures, key=lambda fit: (fit.fraction, fit.fold, fit.draw, fit.learner.label))
    sizes = ", ".join(dict.fromkeys(percent(fit.fraction) for fit in failed))
    return (
        f"{len(failed):,} of {len(run.tracker.done):,} fits failed, at {sizes} of the training rows, and the curve "
        f"rests on the others. {failed[0].learner.label} said: {run.failures[failed[0]].rstrip('.')}."
    )


def _holdout(run: Run, curves: Curves, predictions: Values, *, final: bool) -> tuple[HoldoutNoise, list[Notice]]:
    board = run.scoreboard(run.metric, run.folds)
    tally, resampler, posts = run.metric.tally(board.y, predictions), board.resampler, None
    if (design := run.scheme.holdout_design()) is not None and final and not run.cancelled:
        tally, resampler, posts = holdout_experiment(
            run.fitter, design, run.learners[0], run.metric, run.grid, run.repeats or 1
        )
    half = len(run.dataset.y) / 2 / resampler.units.mean_size
    counts = [max(share_of(fraction, round(half)), 2) for fraction in run.grid]
    halvings = max(1, math.floor(math.log2(len(run.dataset.y) / _SMALLEST_REFERENCE_ROWS)))
    reference = [max(round(half / 2**step), 2) for step in range(halvings)]
    resamples = run.metric.most_resamples or effort.holdout_resamples(len(board.y))
    if run.cancelled or not final:
        resamples = min(resamples, _ROUGH_RESAMPLES)
    advance = run.tracker.resampled if final else lambda share: None
    scores = resample(
        tally, resampler, [*counts, *reference], resamples, run.settings.seed, run.fitter.runtime.threads, advance
    )
    largest = curves.main[-1]
    widening = math.sqrt(1 + curves.drift(largest) / (curves.row_variance(largest) or math.inf))
    noise = summarise(
        scores, resampler, curve=counts, reference=reference, one_error=curves.one_error, widening=widening
    )
    if posts is not None:
        counts = list(posts)
        scored = {count: found for count, found in posts.items() if np.isfinite(found).any()}
        noise = replace(
            noise, curve=tuple(describe(found, count, resampler.units, None) for count, found in scored.items())
        )
    return noise, holdout_notices(noise, counts, list(run.dataset.summary.classes))
