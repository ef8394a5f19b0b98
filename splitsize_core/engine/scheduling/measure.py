"""A study's evidence: from the cache, or from running its fits."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from splitsize_core.arrays import Rows, Values
from splitsize_core.checks.predictions.guessing import threshold_notices
from splitsize_core.engine.curves.behaviour import are_labels, measure_behaviour
from splitsize_core.engine.curves.evidence import Curves, Evidence
from splitsize_core.engine.curves.holdout_resamples import holdout_notices, independent_sd, resample, summarise
from splitsize_core.engine.curves.segments import score_segments
from splitsize_core.engine.curves.sites import score_sites
from splitsize_core.engine.fitting.cache import key_of
from splitsize_core.engine.scheduling import effort
from splitsize_core.engine.scheduling.column_removal import remove_columns
from splitsize_core.engine.scheduling.contrasts import Contrasts
from splitsize_core.engine.scheduling.effort import percent
from splitsize_core.engine.scheduling.fits import Cancelled, Fits, holdout_experiment
from splitsize_core.engine.scheduling.rare_class import rare_class
from splitsize_core.engine.scheduling.schedule import Schedule
from splitsize_core.errors import Notice, SplitsizeError, private
from splitsize_core.settings import DATA_FIELDS
from splitsize_core.splitting.folds import FOLDS, share_of
from splitsize_core.stats.intervals.holdout_noise import HoldoutNoise, ResampledHoldouts
from splitsize_core.stats.metrics import METRICS

_PLAN_FIELDS = ("metric", "grid", "repeats", "seed", "segment")
_SMALLEST_REFERENCE_ROWS = 40
# Someone is waiting for a provisional or cancelled result, which may be rough.
_ROUGH_RESAMPLES = 200


@dataclass(frozen=True)
class Measurements:
    evidence: Evidence
    notices: tuple[Notice, ...]


class HeldOut(NamedTuple):
    """The largest size's predictions, and the rows that they are for."""

    rows: Rows
    predictions: Values


def measure(
    schedule: Schedule, provisionally: Callable[[Measurements], None] | None = None
) -> tuple[Measurements, HeldOut]:
    """A run's evidence, from the cache if it is there. `provisionally` is given that of the small sizes, early."""
    cache, keys = schedule.fitter.cache, [_key(schedule, part) for part in ("evidence", "rows", "predictions")]
    stored = cache.get_value(keys[0], Measurements)
    rows, predictions = cache.get_array(keys[1]), cache.get_array(keys[2])
    if stored is not None and rows is not None and predictions is not None:
        return stored, HeldOut(rows, predictions)

    def halfway() -> None:
        with suppress(Cancelled, SplitsizeError):  # If the problem persists, the full run reports it.
            if provisionally and not schedule.cancelled:
                provisionally(_gather(schedule, final=False))

    schedule.fit_everything(halfway if provisionally else None)
    removals, about_removals = remove_columns(schedule)
    contrasts = Contrasts(schedule)
    measured, predictions = _gather(schedule, final=True), schedule.largest_predictions()
    evidence = replace(
        measured.evidence,
        removals=removals,
        by_row=contrasts.by_row,
        generous=contrasts.generous,
        new_areas=contrasts.new_areas,
        lead_of_more_sites=contrasts.lead_of_more_sites,
        rare_class=rare_class(schedule, contrasts.class_gains),
        orders_rows=schedule.dataset.summary.positive is not None
        and schedule.curves(schedule.steering_metric).over_baseline(0.95).low > 0,
    )
    measured = Measurements(evidence, (*measured.notices, *about_removals, *contrasts.notices))
    assert predictions is not None
    if measured.evidence.complete and not schedule.fits.failures and not about_removals and not contrasts.notices:
        cache.put_value(keys[0], measured)
        cache.put_array(keys[1], schedule.scored_rows)
        cache.put_array(keys[2], predictions)
    return measured, HeldOut(schedule.scored_rows, predictions)


def _key(schedule: Schedule, part: str) -> str | None:
    """None where a model or a scorer holds code that could change unnoticed."""
    if schedule.metric.name not in METRICS or any(learner.fingerprint is None for learner in schedule.learners):
        return None
    models, data = [(learner.label, learner.fingerprint) for learner in schedule.learners], schedule.dataset.summary
    names = data.target, list(data.classes), sorted(data.features)
    about = names, schedule.scheme.fingerprint(), repr(schedule.metric.options)
    # The contrasts read the table anew, with rows and columns that this study may not use.
    has_contrasts = (
        schedule.settings.division != "row" or schedule.dataset.suspicions.places or schedule.dataset.decided
    )
    table = [data.sha256, schedule.settings.pick(DATA_FIELDS), schedule.dataset.decided] if has_contrasts else None
    return key_of(part, schedule.fitter.problem.sha256, about, table, models, schedule.settings.pick(_PLAN_FIELDS))


def _gather(schedule: Schedule, *, final: bool) -> Measurements:
    curves, complete = (
        schedule.curves(schedule.metric),
        schedule.fits.done == schedule.fits.planned and not schedule.cancelled,
    )
    if len(curves.main) < 2:
        if not complete:
            raise Cancelled
        report = _failure_count(schedule) + _first_failure(schedule)
        raise SplitsizeError(f"{report} That leaves no curve. Change the model or its settings.")
    curves = replace(curves, models={label: points for label, points in curves.models.items() if points})
    data, scored, predictions = schedule.dataset.summary, schedule.scored_rows, schedule.largest_predictions()
    assert predictions is not None
    units, seed = schedule.scoreboard(schedule.metric, schedule.folds).resampler.units, schedule.settings.seed
    least = independent_sd(schedule.metric, schedule.dataset.outcome[scored], predictions, units, seed)
    curves = replace(curves, independent_sd=least)
    holdout, about_holdout = _holdout(schedule, curves, predictions, final=final)
    threads = schedule.fitter.runtime.threads
    segments, about_segments = score_segments(schedule.scheme, data, schedule.metric, scored, predictions, threads)
    notices = [*schedule.notices, *about_holdout, *about_segments, *_schedule_notices(schedule, curves)]
    notices += threshold_notices(data, schedule.metric, schedule.dataset.outcome[scored], predictions)
    distinct = pd.util.hash_pandas_object(
        pd.DataFrame(schedule.fitter.problem.matrix, copy=False), index=False
    ).nunique()
    evidence = Evidence(
        curves=curves,
        holdout=holdout,
        folds=schedule.folds,
        distinct_rows=distinct,
        complete=complete and final,
        segments=segments,
        sites=score_sites(schedule.scheme, schedule.metric, scored, predictions),
        behaviour=measure_behaviour(
            schedule.dataset.outcome[scored], predictions, units, _probabilities(schedule, predictions)
        ),
    )
    return Measurements(evidence, tuple(notices))


def _probabilities(schedule: Schedule, predictions: Values) -> Values | None:
    """None where a user's own model gave other scores, or gave its labels in some fold."""
    main = schedule.main()
    if main.response == "labels" and hasattr(main.estimator, "predict_proba"):
        ends = np.cumsum([len(rows) for rows in schedule.design.held_out[: schedule.folds - 1]], dtype=int)
        return None if any(map(are_labels, np.split(predictions, ends))) else predictions
    return predictions if main.response == "probabilities" else None


def _schedule_notices(schedule: Schedule, curves: Curves) -> list[Notice]:
    notices = [notice for model in schedule.learners for notice in schedule.fits.notices(model, schedule.metric)]
    if schedule.fits.failures:
        notices.append(
            Notice("fits_failed", _failure_count(schedule) + private(_first_failure(schedule)), severity="warning")
        )
    if schedule.yardstick and curves.yardstick is None and schedule.fits.done == schedule.fits.planned:
        message = "There is no comparison with a linear model, because its predictions could not be scored."
        notices.append(Notice("no_yardstick", message))
    if curves.support:
        shares = " and ".join(percent(point.size.fraction) for point in curves.support)
        message = f"To judge more data, {shares} of the training rows was fitted too. It is kept out of your curve."
        if curves.largest is not curves.main[-1]:
            message += f" The score and the advice are for the largest size, {curves.largest.size.rows:,} rows."
        notices.append(Notice("size_added", message))
    if schedule.folds < len(schedule.design.held_out):
        message = (
            f"{schedule.folds} of {FOLDS} folds were used: their {curves.scored_rows:,} rows give a precise score."
        )
        notices.append(Notice("fewer_folds", message))
    return notices


def _failure_count(schedule: Schedule) -> str:
    failed = schedule.fits.failures
    sizes = ", ".join(map(percent, sorted({fit.fraction for fit in failed})))
    return (
        f"{len(failed):,} of {len(schedule.fits.done):,} fits failed, at {sizes} of the training rows, and the "
        "curve rests on the others."
    )


def _first_failure(schedule: Schedule) -> str:
    """A library's own message, which may quote cells."""
    first = min(schedule.fits.failures, key=lambda fit: (fit.fraction, fit.fold, fit.draw, fit.learner.label))
    return f" {first.learner.label} said: {schedule.fits.failures[first].rstrip('.')}."


def _holdout(
    schedule: Schedule, curves: Curves, predictions: Values, *, final: bool
) -> tuple[HoldoutNoise, list[Notice]]:
    board = schedule.scoreboard(schedule.metric, schedule.folds)
    tally, resampler, fixed_method_scores = schedule.metric.tally(board.outcome, predictions), board.resampler, None
    if (design := schedule.design.for_holdout_curve) is not None and final and not schedule.cancelled:
        fits = Fits(schedule.fitter, design, schedule.tracker, schedule.learners)
        tally, resampler, fixed_method_scores = holdout_experiment(
            fits, schedule.main(), schedule.metric, schedule.grid, schedule.repeats or 1
        )
    half = len(schedule.dataset.y) / 2 / resampler.units.mean_size
    counts = [max(share_of(fraction, round(half)), 2) for fraction in schedule.grid]
    halvings = max(1, math.floor(math.log2(len(schedule.dataset.y) / _SMALLEST_REFERENCE_ROWS)))
    reference = [max(round(half / 2**step), 2) for step in range(halvings)]
    resamples = schedule.metric.most_resamples or effort.holdout_resamples(len(board.outcome))
    if schedule.cancelled or not final:
        resamples = min(resamples, _ROUGH_RESAMPLES)
    advance = schedule.tracker.resampled if final else lambda share: None
    scores = resample(
        tally,
        resampler,
        [*counts, *reference],
        resamples,
        schedule.settings.seed,
        schedule.fitter.runtime.threads,
        advance,
    )
    noise = summarise(scores, resampler, curves, shown=counts, reference=reference)
    if fixed_method_scores is not None:
        counts = list(fixed_method_scores)
        curve = [
            ResampledHoldouts.of(found, rows, 1)
            for rows, found in fixed_method_scores.items()
            if np.isfinite(found).any()
        ]
        noise = replace(noise, curve=tuple(curve))
    return noise, holdout_notices(noise, counts, list(schedule.dataset.summary.classes))
