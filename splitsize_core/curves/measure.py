"""A study's evidence: from the cache, or from running its fits."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from splitsize_core.curves.evidence import Curves, Evidence
from splitsize_core.curves.fixed import holdout_experiment
from splitsize_core.curves.holdout import HoldoutNoise, describe, holdout_notices, resample, summarise
from splitsize_core.curves.progress import Progress
from splitsize_core.curves.run import Run
from splitsize_core.curves.sizes import percent
from splitsize_core.data import Dataset
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.fitting.cache import key_of
from splitsize_core.fitting.fitter import Fitter
from splitsize_core.modeling.learner import Learner
from splitsize_core.sampling.folds import FOLDS, share_of
from splitsize_core.sampling.schemes import Scheme
from splitsize_core.settings import Settings

_PLAN_FIELDS = ("metric", "grid", "repeats", "seed")
_SMALLEST_RUNG = 40


class Cancelled(Exception):
    """The study was cancelled before it had two sizes."""


@dataclass(frozen=True)
class Measured:
    evidence: Evidence
    notices: tuple[Notice, ...]


_MEASURED = TypeAdapter(Measured)


def measure(
    dataset: Dataset,
    scheme: Scheme,
    settings: Settings,
    learners: list[Learner],
    fitter: Fitter,
    report: Callable[[Progress], None],
) -> Measured:
    """The evidence for settings whose metric and grid are filled in, from the cache if it is there."""
    key = None
    if all(learner.fingerprint is not None for learner in learners):
        models = [(learner.label, learner.fingerprint) for learner in learners]
        about = list(dataset.summary.classes), scheme.fingerprint()
        key = key_of("evidence", fitter.problem.sha256, about, models, settings.pick(_PLAN_FIELDS))
    if (stored := fitter.cache.get(key)) is not None:
        return _MEASURED.validate_json(stored)
    run = Run(dataset, scheme, settings, learners, fitter, report)
    run.fit_everything()
    measured = _gather(run)
    if measured.evidence.complete and not run.failures:
        fitter.cache.put(key, _MEASURED.dump_json(measured))
    return measured


def _gather(run: Run) -> Measured:
    curves, complete = run.curves(run.metric), run.tracker.done == run.tracker.planned and not run.cancelled
    if len(curves.main) < 2:
        if not complete:
            raise Cancelled
        raise SplitsizeError(f"{_failure_report(run)} That leaves no curve. Change the model or its settings.")
    curves = replace(curves, models={label: points for label, points in curves.models.items() if points})
    holdout = _holdout(run, curves)
    if run.failures:
        run.notices.append(Notice("fits_failed", _failure_report(run), severity="warning"))
    if curves.support:
        shares = " and ".join(percent(point.size.fraction) for point in curves.support)
        message = f"To judge more data, {shares} of the training rows was fitted too. It is kept out of your curve."
        run.notices.append(Notice("size_added", message))
    if run.folds < run.scheme.fold_count:
        message = f"{run.folds} of {FOLDS} folds were used: their {curves.scored_rows:,} rows give a precise score."
        run.notices.append(Notice("fewer_folds", message))
    distinct = pd.util.hash_pandas_object(pd.DataFrame(run.fitter.problem.matrix), index=False).nunique()
    evidence = Evidence(curves=curves, holdout=holdout, folds=run.folds, distinct_rows=distinct, complete=complete)
    return Measured(evidence, tuple(run.notices))


def _failure_report(run: Run) -> str:
    failed = sorted(run.failures, key=lambda fit: (fit.fraction, fit.fold, fit.draw, fit.learner.label))
    sizes = ", ".join(dict.fromkeys(percent(fit.fraction) for fit in failed))
    return (
        f"{len(failed):,} of {len(run.tracker.done):,} fits failed, at {sizes} of the training rows, and the curve "
        f"rests on the others. {failed[0].learner.label} said: {run.failures[failed[0]].rstrip('.')}."
    )


def _holdout(run: Run, curves: Curves) -> HoldoutNoise:
    board, predictions = run.scoreboard(run.metric, run.folds), run.largest_predictions()
    assert predictions is not None
    tally, resampler, posts = run.metric.tally(board.y, predictions), board.resampler, None
    if (design := run.scheme.holdout_design()) is not None and not run.cancelled:
        tally, resampler, posts = holdout_experiment(
            run.fitter, design, run.learners[0], run.metric, run.grid, run.repeats or 1
        )
    half = len(run.dataset.y) / 2 / resampler.units.mean_size
    counts = [max(share_of(fraction, round(half)), 2) for fraction in run.grid]
    rungs = max(1, math.floor(math.log2(len(run.dataset.y) / _SMALLEST_RUNG)))
    ladder = [max(round(half / 2**step), 2) for step in range(rungs)]
    resamples = int(np.clip(4 * 10**7 // len(board.y), 500, 2_000))
    scores = resample(tally, resampler, [*counts, *ladder], resamples, run.settings.seed, run.fitter.runtime.threads)
    largest, widening = curves.main[-1], 1.0
    if (periods := curves.over_periods(largest)) and curves.row_variance(largest):
        widening = math.sqrt(max(periods.variance / curves.row_variance(largest), 1))
    noise = summarise(scores, resampler, curve=counts, ladder=ladder, one_error=curves.one_error, widening=widening)
    if posts is not None:
        counts = list(posts)
        scored = {count: found for count, found in posts.items() if np.isfinite(found).any()}
        noise = replace(
            noise, curve=tuple(describe(found, count, resampler.units, None) for count, found in scored.items())
        )
    run.notices += holdout_notices(noise, counts, list(run.dataset.summary.classes))
    return noise
