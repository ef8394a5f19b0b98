"""Two small sets of fits that put a study by subject, time or place in context.

One shows what a split by row would have scored. The other shows whether more sites help more than more rows from the
same sites.
"""

import math
from dataclasses import replace

import numpy as np

from splitsize_core.curves.evidence import Curves, Size
from splitsize_core.curves.scoreboard import Predictions, Scoreboard
from splitsize_core.data import prepare
from splitsize_core.errors import Notice, SplitsizeError, private
from splitsize_core.fitting.fitter import Fit, Fitter
from splitsize_core.intervals.bands import Estimate
from splitsize_core.modeling.encoding import encode
from splitsize_core.modeling.learner import Learner
from splitsize_core.modeling.models.automatic import simplest_good
from splitsize_core.sampling.folds import Design
from splitsize_core.sampling.schemes import Scheme, divide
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
        if schedule.settings.division == "row" or schedule.cancelled:
            return
        if len((curves := schedule.curves(schedule.metric)).main) > 1:
            try:
                self.by_row = self._split_by_row(curves.largest.size.fraction)
            except SplitsizeError as error:
                self._report("A split by row", error)
            try:
                self.lead_of_more_sites = self._more_sites(curves)
            except SplitsizeError as error:
                self._report("Training on half of each site", error)

    def _split_by_row(self, fraction: float) -> Curves | None:
        """The largest size of a study by row, in which the group or time column may be a feature."""
        schedule, settings = self._schedule, self._schedule.settings.change(by="row")
        dataset = prepare(schedule.dataset.table, settings)
        scheme, problem = divide(dataset, settings), encode(dataset, keep_frame=not schedule.learners[0].built_in)
        design, rows = scheme.design(), len(scheme.y)
        share = max(_ENOUGH_ROWS / rows, _ENOUGH_RARE_ROWS / min(scheme.class_rows, default=rows))
        folds = min(math.ceil(share * len(design.held_out)), len(design.held_out))
        with Fitter(problem, settings.seed, schedule.fitter.runtime) as fitter:
            return self._best_candidate(fitter, scheme, design, fraction, folds)

    def _best_candidate(
        self, fitter: Fitter, scheme: Scheme, design: Design, fraction: float, folds: int
    ) -> Curves | None:
        """One point, for the candidate that a study in these folds would choose. None after a cancel."""
        metric, candidates, held_out = self._schedule.metric, self._schedule.candidates, design.held_out[:folds]
        predictions, scored = Predictions(), np.concatenate(held_out)
        if not self._fit(fitter, design, candidates, fraction, folds, predictions):
            return None
        size = Size(fraction=fraction, rows=len(design.training_rows(0, 0, fraction)))
        scores = [
            metric.tally(scheme.y[scored], np.concatenate(predictions.by_fold(each, fraction, (0,) * folds))).score()
            for each in candidates
        ]
        baselines = scheme.baselines(metric, design, folds)
        board = Scoreboard(metric, scheme.y, held_out, scheme.units(scored), baselines, scheme.seed)
        return board.curves(predictions, [size], [candidates[simplest_good(scores, metric)]])

    def _more_sites(self, curves: Curves) -> Estimate | None:
        """The score on half the rows of every site, less the score on all the rows of half the sites."""
        schedule, top = self._schedule, curves.largest.size
        half = min(curves.all_points, key=lambda point: abs(point.size.fraction / top.fraction - 0.5)).size
        design = schedule.scheme.within_sites(schedule.design, top.fraction)
        if design is None or half.groups == top.groups or not _ABOUT_HALF[0] <= half.rows / top.rows <= _ABOUT_HALF[1]:
            return None
        # The two must train on equally many rows, and half the sites seldom hold exactly half of them.
        size = Size(fraction=half.rows / top.rows, rows=half.rows)
        learner = replace(schedule.main(), label="on half of each site", parts={})
        if not self._fit(schedule.fitter, design, [learner], size.fraction, schedule.folds, schedule.predictions):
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

    def _fit(
        self, fitter: Fitter, design: Design, learners: list[Learner], fraction: float, folds: int, into: Predictions
    ) -> bool:
        """False after a cancel. A fit that fails is an error."""
        tracker, failures = self._schedule.tracker, []
        # The tracker tells these fits from those of the curve by their copies of the learners.
        originals = {replace(learner): learner for learner in learners if not learner.parts}
        wanted = tracker.plan([Fit(learner, fraction, fold, 0) for learner in originals for fold in range(folds)])
        for fit, outcome, cached in fitter.run(design, wanted):
            tracker.finish(fit, cached=cached)
            tracker.send()
            if isinstance(outcome, str):
                failures.append(outcome)
            else:
                into.keep(originals[fit.learner], fraction, fit.fold, 0, outcome, learners)
        if failures:
            raise SplitsizeError(min(failures))
        return not self._schedule.cancelled

    def _report(self, contrast: str, error: SplitsizeError) -> None:
        cause = private(f": {str(error).rstrip('.')}")
        message = f"{contrast} could not be scored, so that comparison is left out{cause}."
        self.notices.append(Notice("contrast_failed", message))
