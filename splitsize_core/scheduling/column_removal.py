"""The fits that show what a study's score rests on: one to rank the columns, and refits without the first few."""

import math
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from splitsize_core.curves.assembly import refit_noise, with_each_point
from splitsize_core.curves.evidence import Curves, Point, Removal
from splitsize_core.curves.scoreboard import Predictions
from splitsize_core.errors import Notice, SplitsizeError, private
from splitsize_core.fitting.fitter import Fit
from splitsize_core.modeling.column_probes import PermutationRanking, WithoutFeature
from splitsize_core.modeling.learner import Learner
from splitsize_core.scheduling import effort
from splitsize_core.scheduling.schedule import Schedule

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


class _RefitPlan(NamedTuple):
    point: Point
    """The model with all its columns, at the size of the refits."""
    folds: int
    folds_for_leader: int


def remove_columns(schedule: Schedule) -> tuple[tuple[Removal, ...], list[Notice]]:
    """Call it once the curve's fits are done. With one feature it makes no fit: the baseline is the answer then."""
    if len(schedule.dataset.summary.features) < 2 or schedule.cancelled:
        return (), []
    curves = schedule.curves(schedule.metric)
    if len(curves.main) < 2:
        return (), []
    run = _ColumnRemoval(schedule, curves)
    removals = run.removals()
    if run.failure is None:
        return removals, []
    message = f"What the score rests on could not be measured {'in full' if removals else 'here'}."
    return removals, [Notice("reliance_failed", message + private(f" {run.failure}"))]


def _least_folds(schedule: Schedule, least_rows: int) -> int:
    """The fewest folds whose rows can give an interval."""
    classes = len(schedule.dataset.summary.classes)
    for folds in range(1, schedule.folds):
        rows = np.concatenate(schedule.design.held_out[:folds])
        rarest = np.bincount(schedule.dataset.y[rows], minlength=classes).min() if classes else math.inf
        has_each_class = rarest >= (_LEAST_RARE_ROWS if classes == 2 else 1)
        if len(rows) >= least_rows and has_each_class and schedule.scheme.units(rows).count >= _LEAST_UNITS:
            return folds
    return schedule.folds


def _sizes_like_advised(curves: Curves) -> list[Point]:
    """Ascending, the sizes at which the model is much like the one that the study reports."""
    advised = curves.advised
    near = _NEAR_SHARE * min(abs(advised.mean - level) for level in (curves.baseline.mean, curves.definition.best))
    smaller = [point for point in curves.all_points if _LEAST_TRAINING_ROWS <= point.size.rows < advised.size.rows]
    return [*(point for point in smaller if abs(point.mean - advised.mean) <= near), advised]


def _plan(schedule: Schedule, curves: Curves, columns: int) -> _RefitPlan:
    """The largest size that the budget allows, and then as many folds as it allows.

    Fewer folds only widen an interval, while a smaller size changes what is measured. So folds are given up first.
    """
    data, main = schedule.dataset.summary, schedule.main()
    rows_at = {size.fraction: size.rows for size in schedule.every_size}
    # Only this model's own fits count, so that an error in its formula cancels.
    own_fits = [fit for fit in schedule.tracker.done if fit.learner in (main, *main.parts) and fit.fraction in rows_at]
    spent = math.fsum(effort.one_fit(data, fit.learner)(rows_at[fit.fraction]) for fit in own_fits)
    budget = _SHARE_OF_WORK * (effort.START_SECONDS + spent + effort.resampling_seconds(data, schedule.steering_metric))
    least = _least_folds(schedule, _LEAST_ROWS)
    # Periods differ from one another in a way that folds do not, so the leading column needs them all.
    for_leader = schedule.folds if curves.periods else _least_folds(schedule, _LEAST_ROWS_FOR_LEADER)

    def refits_allowed(point: Point) -> int:
        return round(budget / effort.one_fit(data, main)(point.size.rows)) - 1  # One fit ranks the columns.

    points, others = _sizes_like_advised(curves), columns - 1
    point = next((each for each in points[::-1] if refits_allowed(each) >= for_leader + others * least), points[0])
    folds = int(np.clip((refits_allowed(point) - schedule.folds) // others, least, schedule.folds))
    return _RefitPlan(point, folds, int(np.clip(refits_allowed(point) - others * folds, for_leader, schedule.folds)))


class _ColumnRemoval:
    def __init__(self, schedule: Schedule, curves: Curves) -> None:
        self._schedule, self._main, self._predictions = schedule, schedule.main(), Predictions()
        self._columns = min(COLUMNS_REMOVED, len(schedule.dataset.summary.features))
        self._plan = _plan(schedule, curves, self._columns)
        self._size = self._plan.point.size
        # The refits take each fold's first draw of training rows that the model could be fitted to.
        self._draws = schedule.predictions.whole_draws(self._main, self._size.fraction, schedule.folds)[0]
        for fold, found in enumerate(schedule.predictions.by_fold(self._main, self._size.fraction, self._draws)):
            self._predictions.found[self._main, self._size.fraction, fold] = {self._draws[fold]: found}
        self.failure: str | None = None

    def removals(self) -> tuple[Removal, ...]:
        dataset, plan = self._schedule.dataset, self._plan
        shuffling = PermutationRanking.of(self._main, dataset)
        self._fit([shuffling], 1)
        ranked = self._predictions.found[shuffling, self._size.fraction, 0].get(self._draws[0], np.zeros(0, int))
        refits = list(islice(shuffling.refits(ranked, dataset), self._columns))
        self._fit(refits, plan.folds)
        folds = {refit: plan.folds for refit in refits if self._has(refit, plan.folds)}
        # More folds may show that the leader's loss is smaller than it seemed, and then the next one gets them too.
        while folds and folds[leader := max(folds, key=lambda it: self._loss(it, folds[it]))] < plan.folds_for_leader:
            self._fit([leader], plan.folds_for_leader)
            if not self._has(leader, plan.folds_for_leader):
                break
            folds[leader] = plan.folds_for_leader
        if self._schedule.design.periods:
            # A loss in the first periods says little about the whole.
            folds = {refit: count for refit, count in folds.items() if count == self._schedule.folds}
        if self._schedule.cancelled:
            return ()
        try:
            return tuple(self._paired(refit, count) for refit, count in folds.items())
        except SplitsizeError as error:
            self.failure = str(error)
            return ()

    def _has(self, refit: WithoutFeature, folds: int) -> bool:
        """False where one of its fits failed or was cancelled."""
        return bool(self._predictions.whole_draws(refit, self._size.fraction, folds))

    def _loss(self, refit: WithoutFeature, folds: int) -> float:
        """By the task's default metric, so that another metric needs no other fits."""
        schedule, metric = self._schedule, self._schedule.steering_metric
        y = schedule.dataset.y[np.concatenate(schedule.design.held_out[:folds])]

        def score(learner: Learner) -> float:
            by_fold = self._predictions.by_fold(learner, self._size.fraction, self._draws[:folds])
            return metric.tally(y, np.concatenate(by_fold)).score()

        return metric.sign * (score(self._main) - score(refit))

    def _fit(self, learners: list[PermutationRanking] | list[WithoutFeature], folds: int) -> None:
        schedule, fraction = self._schedule, self._size.fraction
        wanted = [Fit(learner, fraction, fold, self._draws[fold]) for learner in learners for fold in range(folds)]
        failures = []
        for fit, outcome, cached in schedule.fitter.run(schedule.design, schedule.tracker.plan(wanted)):
            schedule.tracker.finish(fit, cached=cached)
            schedule.tracker.send()
            if isinstance(outcome, str):
                failures.append(f"{fit.learner.label} said: {outcome.rstrip('.')}.")
            else:
                self._predictions.found[fit.learner, fraction, fit.fold][fit.draw] = outcome
        self.failure = self.failure or min(failures, default=None)

    def _paired(self, refit: WithoutFeature, folds: int) -> Removal:
        schedule, metric = self._schedule, self._schedule.metric
        curves = schedule.scoreboard(metric, folds).curves(self._predictions, [self._size], [self._main, refit])
        measured = self._plan.point

        def with_refit_noise(point: Point) -> Point:
            """Copy the variance between refits from the training curve, since a single draw cannot measure it.

            Both models train on the same rows and share some of that variance, so it is added to only one of them.
            """
            if point is not curves.largest:
                return point
            freedom = measured.refit_degrees_of_freedom
            point = replace(point, refit_variance=measured.refit_variance, refit_degrees_of_freedom=freedom)
            return replace(point, refit_noise=refit_noise(point, curves.row_variance(point), metric))

        periods = schedule.design.periods[:folds]
        paired = with_each_point(curves, with_refit_noise)
        paired = replace(paired, periods=periods, drift_allowance=schedule.scheme.drift_allowance)
        return Removal(refit.feature, paired, refit.twins)
