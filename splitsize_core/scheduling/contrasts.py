"""Two small sets of fits that put a study by subject, time or place in context.

One shows what a split by row would have scored. The other shows whether more sites help more than more rows from the
same sites.
"""

import math
from dataclasses import replace

import numpy as np

from splitsize_core.curves.evidence import Curves, Size
from splitsize_core.curves.scoreboard import Predictions, Scoreboard
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.fitting.fitter import Fit
from splitsize_core.intervals.bands import Estimate
from splitsize_core.modeling.learner import Learner
from splitsize_core.sampling.folds import Design
from splitsize_core.sampling.schemes.by_row import ByRow
from splitsize_core.scheduling.schedule import Schedule

# A split by row scores as many of its five folds as it takes to reach these, in all and of the rarest class.
_ENOUGH_ROWS, _ENOUGH_RARE_ROWS = 1_500, 100
# The shares of the largest size that can stand for half of it.
_ABOUT_HALF = (0.3, 0.7)


class Contrasts:
    """Make it once the curve's fits are done. It makes no fit for a study by row."""

    def __init__(self, schedule: Schedule) -> None:
        self._schedule = schedule
        self.notices: list[Notice] = []
        self.by_row: Curves | None = None
        self.lead_of_more_sites: Estimate | None = None
        if schedule.scheme.outlook_unit is None or schedule.cancelled:
            return
        if len((curves := schedule.curves(schedule.metric)).main) > 1:
            self.by_row = self._split_by_row(curves.largest.size)
            self.lead_of_more_sites = self._more_sites(curves)

    def _split_by_row(self, largest: Size) -> Curves | None:
        """The same model and columns, in the folds of a study by row."""
        schedule = self._schedule
        scheme = ByRow(schedule.dataset, schedule.settings)
        design, rows = scheme.design(), len(scheme.y)
        share = max(_ENOUGH_ROWS / rows, _ENOUGH_RARE_ROWS / min(scheme.class_rows, default=rows))
        held_out = design.held_out[: math.ceil(share * len(design.held_out))]
        size = Size(fraction=largest.fraction, rows=len(design.training_rows(0, 0, largest.fraction)))
        predictions = Predictions()
        learner = self._fit("split by row", design, size.fraction, len(held_out), predictions)
        if learner is None:
            return None
        units, metric = scheme.units(np.concatenate(held_out)), schedule.metric
        try:
            baselines = scheme.baselines(metric, design, len(held_out))
            board = Scoreboard(metric, scheme.y, held_out, units, baselines, scheme.seed)
            return board.curves(predictions, [size], [learner])
        except SplitsizeError as error:
            self._report(learner, str(error))
            return None

    def _more_sites(self, curves: Curves) -> Estimate | None:
        """The score on half the rows of every site, less the score on all the rows of half the sites."""
        schedule, top = self._schedule, curves.largest.size
        half = min(curves.all_points, key=lambda point: abs(point.size.fraction / top.fraction - 0.5)).size
        design = schedule.scheme.within_sites(schedule.design, top.fraction)
        if design is None or half.groups == top.groups or not _ABOUT_HALF[0] <= half.rows / top.rows <= _ABOUT_HALF[1]:
            return None
        # The two must train on equally many rows, and half the sites seldom hold exactly half of them.
        size = Size(fraction=half.rows / top.rows, rows=half.rows)
        learner = self._fit("on half of each site", design, size.fraction, schedule.folds, schedule.predictions)
        if learner is None:
            return None
        board = schedule.scoreboard(schedule.metric, schedule.folds)
        sizes = [size] * (size.fraction != half.fraction) + schedule.every_size
        both = board.curves(schedule.predictions, sizes, [schedule.main(), learner])
        fewer_sites = next(point for point in both.main if point.size == half)
        # A single draw cannot measure the variance between refits. The one measured on half the sites is used instead,
        # which is conservative because it is the larger of the two.
        every_site = replace(
            both.models[learner.label][0],
            refit_noise=fewer_sites.refit_noise,
            refit_degrees_of_freedom=fewer_sites.refit_degrees_of_freedom,
        )
        return both.estimate(every_site, minus=fewer_sites)

    def _fit(self, purpose: str, design: Design, fraction: float, folds: int, into: Predictions) -> Learner | None:
        """The main model under a label of its own, once it is fitted to each fold. None after a failure or a cancel."""
        schedule, main = self._schedule, self._schedule.main()
        learner, failures = replace(main, label=f"{main.label}, {purpose},"), []
        wanted = schedule.tracker.plan([Fit(learner, fraction, fold, 0) for fold in range(folds)])
        for fit, outcome, cached in schedule.fitter.run(design, wanted):
            schedule.tracker.finish(fit, cached=cached)
            schedule.tracker.send()
            if isinstance(outcome, str):
                failures.append(outcome)
            else:
                into.found[learner, fraction, fit.fold][0] = outcome
        if failures:
            self._report(learner, min(failures))
        return learner if into.whole_draws(learner, fraction, folds) and not schedule.cancelled else None

    def _report(self, learner: Learner, cause: str) -> None:
        message = f"{learner.label} could not be scored, so that comparison is left out: {cause.rstrip('.')}."
        self.notices.append(Notice("contrast_failed", message))
