"""The fits that show what a score rests on: one to rank the columns, and refits without the first few."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from splitsize_core.datasets.dataset import Dataset
from splitsize_core.engine.curves.assembly import refit_noise, with_each_point
from splitsize_core.engine.curves.evidence import Curves, Point, Removal, Size
from splitsize_core.engine.curves.scoreboard import Scoreboard
from splitsize_core.engine.fitting.fitter import Fit
from splitsize_core.engine.scheduling import effort
from splitsize_core.engine.scheduling.fits import Fits
from splitsize_core.engine.scheduling.schedule import Schedule
from splitsize_core.errors import Notice, SplitsizeError, private
from splitsize_core.models.column_probes import PermutationRanking, WithoutFeature
from splitsize_core.models.learner import Learner
from splitsize_core.stats.metrics import Metric

COLUMNS_REMOVED = 3
# The budget for these fits, as a share of the study's estimated work. With the scoring, they add about a fifth.
_SHARE_OF_WORK = 0.17
# A smaller training set saves little time, and the model may rely on other columns there.
_LEAST_TRAINING_ROWS = 1_000
# A smaller size stands for the study's own only if its score is that near: as a share of the way from the study's
# score to the baseline or to a perfect score, whichever is shorter.
_NEAR_SHARE = 0.15
# Whatever they cost, each column is scored on at least this much, and the leading column on more.
_LEAST_ROWS, _LEAST_UNITS, _LEAST_RARE_ROWS = 100, 8, 10
_LEAST_ROWS_FOR_LEADER = 1_000


class RefitPlan(NamedTuple):
    size: Size
    draws: tuple[int, ...]
    """For each fold, the draw of training rows that the model with all its columns was fitted to."""
    folds: int
    folds_for_leader: int


def remove_columns(schedule: Schedule) -> tuple[tuple[Removal, ...], list[Notice]]:
    """Call it once the curve's fits are done. With one feature it makes no fit: the baseline is the answer then."""
    if len(schedule.dataset.summary.features) < 2 or schedule.cancelled:
        return (), []
    curves, main = schedule.curves(schedule.metric), schedule.main()
    if len(curves.main) < 2:
        return (), []
    measured, plan = _plan(schedule, curves)
    fits = Fits(schedule.fitter, schedule.design, schedule.tracker, [])
    for fold, found in enumerate(schedule.predictions.by_fold(main, plan.size.fraction, plan.draws)):
        fits.predictions.keep(main, plan.size.fraction, fold, plan.draws[fold], found, [])
    run = ColumnRemoval(fits, schedule.dataset, main, plan, schedule.steering_metric)
    # A loss in the first periods says little about the whole.
    least_folds = schedule.folds if curves.periods else 1
    removals, notices = run.measure(lambda folds: schedule.scoreboard(schedule.metric, folds), least_folds)
    return tuple(replace(each, curves=_like_the_study(each.curves, curves, measured)) for each in removals), notices


def _like_the_study(paired: Curves, study: Curves, measured: Point) -> Curves:
    def with_refit_noise(point: Point) -> Point:
        """Copy the variance between refits from the training curve, since a single draw cannot measure it.

        Both models train on the same rows and share some of that variance, so it is added to only one of them.
        """
        if point is not paired.largest:
            return point
        freedom = measured.refit_degrees_of_freedom
        point = replace(point, refit_variance=measured.refit_variance, refit_degrees_of_freedom=freedom)
        return replace(point, refit_noise=refit_noise(point, paired.row_variance(point), study.definition))

    return replace(
        with_each_point(paired, with_refit_noise), periods=study.periods, drift_allowance=study.drift_allowance
    )


def _least_folds(schedule: Schedule, least_rows: int) -> int:
    """The fewest folds whose rows can give an interval."""
    outcome = schedule.dataset.outcome
    least_rare_rows = _LEAST_RARE_ROWS if outcome.task.class_count == 2 else 1
    for folds in range(1, schedule.folds):
        rows = np.concatenate(schedule.design.held_out[:folds])
        has_each_class = outcome[rows].rarest_rows >= least_rare_rows
        if len(rows) >= least_rows and has_each_class and schedule.scheme.units(rows).count >= _LEAST_UNITS:
            return folds
    return schedule.folds


def _sizes_like_advised(curves: Curves) -> list[Point]:
    """Ascending, the sizes at which the model is much like the one that the study reports."""
    advised = curves.advised
    near = _NEAR_SHARE * min(abs(advised.mean - level) for level in (curves.baseline.mean, curves.definition.best))
    smaller = [point for point in curves.all_points if _LEAST_TRAINING_ROWS <= point.size.rows < advised.size.rows]
    return [*(point for point in smaller if abs(point.mean - advised.mean) <= near), advised]


def _plan(schedule: Schedule, curves: Curves) -> tuple[Point, RefitPlan]:
    """The point of the largest size that the budget allows, and then as many folds as it allows.

    Fewer folds only widen an interval, while a smaller size changes what is measured. So folds are given up first.
    """
    data, main = schedule.dataset.summary, schedule.main()
    rows_at = {size.fraction: size.rows for size in schedule.every_size}
    # Only this model's own fits count, so that an error in its formula cancels.
    own_fits = [fit for fit in schedule.fits.done if fit.learner in (main, *main.parts) and fit.fraction in rows_at]
    spent = math.fsum(effort.one_fit(data, fit.learner)(rows_at[fit.fraction]) for fit in own_fits)
    budget = _SHARE_OF_WORK * (effort.START_SECONDS + spent + effort.resampling_seconds(data, schedule.steering_metric))
    least = _least_folds(schedule, _LEAST_ROWS)
    # Periods differ from one another in a way that folds do not, so the leading column needs them all.
    for_leader = schedule.folds if curves.periods else _least_folds(schedule, _LEAST_ROWS_FOR_LEADER)

    def refits_allowed(point: Point) -> int:
        return round(budget / effort.one_fit(data, main)(point.size.rows)) - 1  # One fit ranks the columns.

    points, others = _sizes_like_advised(curves), min(COLUMNS_REMOVED, len(data.features)) - 1
    point = next((each for each in points[::-1] if refits_allowed(each) >= for_leader + others * least), points[0])
    folds = int(np.clip((refits_allowed(point) - schedule.folds) // others, least, schedule.folds))
    for_leader = int(np.clip(refits_allowed(point) - others * folds, for_leader, schedule.folds))
    # The refits take each fold's first draw of training rows that the model could be fitted to.
    draws = schedule.predictions.whole_draws(main, point.size.fraction, schedule.folds)[0]
    return point, RefitPlan(point.size, draws, folds, for_leader)


class ColumnRemoval:
    """`fits` holds the model's predictions with all its columns. The `steering` metric decides what else is fitted."""

    def __init__(self, fits: Fits, dataset: Dataset, model: Learner, plan: RefitPlan, steering: Metric) -> None:
        self._fits, self._dataset, self._model, self._plan, self._steering = fits, dataset, model, plan, steering
        self._fraction = plan.size.fraction

    def measure(
        self, scoreboard: Callable[[int], Scoreboard], least_folds: int = 1
    ) -> tuple[tuple[Removal, ...], list[Notice]]:
        """`scoreboard` gives that of a number of folds."""
        fits, refits = self._fits, {refit: folds for refit, folds in self._refit().items() if folds >= least_folds}
        failures = [f"{fit.learner.label} said: {said.rstrip('.')}." for fit, said in fits.failures.items()]
        removals = []
        try:
            for refit, folds in () if fits.cancelled else refits.items():
                paired = scoreboard(folds).curves(fits.predictions, [self._plan.size], [self._model, refit])
                removals.append(Removal(refit.feature, paired, refit.twins))
        except SplitsizeError as error:
            removals, failures = [], [str(error)]
        if not failures:
            return tuple(removals), []
        message = f"What the score rests on could not be measured {'in full' if removals else 'here'}."
        return tuple(removals), [Notice("reliance_failed", message + private(f" {min(failures)}"))]

    def _refit(self) -> dict[WithoutFeature, int]:
        """The model without each of the leading columns, with the number of folds that it was fitted in."""
        plan, shuffling = self._plan, PermutationRanking.of(self._model, self._dataset)
        self._fit([shuffling], 1)
        ranked = self._fits.predictions.found[shuffling, self._fraction, 0].get(plan.draws[0], np.zeros(0, int))
        refits = list(islice(shuffling.refits(ranked, self._dataset), COLUMNS_REMOVED))
        self._fit(refits, plan.folds)
        folds = {refit: plan.folds for refit in refits if self._has(refit, plan.folds)}
        # More folds may show that the leader's loss is smaller than it seemed, and then the next one gets them too.
        while folds and folds[leader := max(folds, key=lambda it: self._loss(it, folds[it]))] < plan.folds_for_leader:
            self._fit([leader], plan.folds_for_leader)
            if not self._has(leader, plan.folds_for_leader):
                break
            folds[leader] = plan.folds_for_leader
        return folds

    def _has(self, refit: WithoutFeature, folds: int) -> bool:
        """False where one of its fits failed or was cancelled."""
        return bool(self._fits.predictions.whole_draws(refit, self._fraction, folds))

    def _loss(self, refit: WithoutFeature, folds: int) -> float:
        metric, draws = self._steering, self._plan.draws[:folds]
        whole, reduced = (self._fits.score(metric, each, self._fraction, draws) for each in (self._model, refit))
        return metric.sign * (whole - reduced)

    def _fit(self, learners: list[PermutationRanking] | list[WithoutFeature], folds: int) -> None:
        draws = self._plan.draws
        self._fits.run(Fit(each, self._fraction, fold, draws[fold]) for each in learners for fold in range(folds))
