"""Small sets of fits that put a study's division in context.

They show what a split by row would have scored, what the study would have without its decisions, what a study by row
would score in new areas, whether more sites help more than more rows from the same sites, and which class helps more.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from splitsize_core.arrays import Rows
from splitsize_core.checks.decisions import changes_of
from splitsize_core.checks.possible_exposure import POSSIBLE_EXPOSURE
from splitsize_core.checks.preparation import prepare_unchecked
from splitsize_core.checks.skew import SKEWED_TARGET
from splitsize_core.checks.survey_weights import POSSIBLE_WEIGHT
from splitsize_core.engine.curves.evidence import ClassGains, Curves, HeldOutAreas, Size
from splitsize_core.engine.curves.scoreboard import Scoreboard
from splitsize_core.engine.fitting.fitter import Fitter
from splitsize_core.engine.scheduling.fits import ENOUGH_ROWS, Cancelled, Fits, folds_that_hold
from splitsize_core.engine.scheduling.rare_class import ABOUT_HALF, class_gains, gains_by_row, rare_code
from splitsize_core.engine.scheduling.schedule import Schedule
from splitsize_core.errors import Notice, SplitsizeError, private
from splitsize_core.models.encoding import encode
from splitsize_core.models.learner import Learner
from splitsize_core.settings import Settings
from splitsize_core.splitting.folds import Design, Folds
from splitsize_core.splitting.schemes import Scheme, divide
from splitsize_core.splitting.schemes.by_area import wide_areas
from splitsize_core.stats.intervals.bands import Estimate
from splitsize_core.tables.table import Table

_LEAK_ROWS = 2_000
# New areas need all five folds. To stay cheap, those train on at most so many rows, or this share of a larger file.
_AREA_ROWS, _AREA_SHARE = 2_500, 0.25

_Found = TypeVar("_Found")


def _has_two_classes(table: Table, settings: Settings) -> bool:
    return len(prepare_unchecked(table, settings.change(task=None)).summary.classes) == 2


class Contrasts:
    """Make it once the curve's fits are done. Most studies by row need none."""

    def __init__(self, schedule: Schedule) -> None:
        self._schedule, settings = schedule, schedule.settings
        self.notices: list[Notice] = []
        self.by_row: Curves | None = None
        self.generous: Curves | None = None
        self.new_areas: HeldOutAreas | None = None
        self.lead_of_more_sites: Estimate | None = None
        self.class_gains: ClassGains | None = None
        self._half_of_each_site: tuple[Learner, Design, Size] | None = None
        if settings.division != "row":
            self.by_row = self._measure("A split by row", self._split_by_row)
            self.lead_of_more_sites = self._measure("Training on half of each site", self._more_sites)
        elif schedule.dataset.suspicions.places and settings.method != "fixed":
            self.new_areas = self._measure("New areas", self._new_areas)
        # These decide what is scored, and a score of something else would not compare.
        kept = (POSSIBLE_WEIGHT, POSSIBLE_EXPOSURE, SKEWED_TARGET)
        self._decisions = [notice for notice in schedule.dataset.notices if notice.code not in kept]
        if changes_of(self._decisions).keys() & {"follow_up", "exclude", "duplicates"}:
            self.generous = self._measure("The study without its decisions", self._generous)
        if rare_code(schedule.dataset.outcome) is not None and settings.method != "fixed":
            self.class_gains = self._measure("Training on half of the common class", self._class_gains)

    def _measure(self, name: str, contrast: Callable[[Curves], _Found | None]) -> _Found | None:
        """None after a failure or a cancel."""
        schedule = self._schedule
        if schedule.cancelled or len((curves := schedule.curves(schedule.metric)).main) < 2:
            return None
        try:
            return contrast(curves)
        except Cancelled:
            return None
        except SplitsizeError as error:
            cause = private(f": {str(error).rstrip('.')}")
            message = f"{name} could not be scored, so that comparison is left out{cause}."
            self.notices.append(Notice("contrast_failed", message))
            return None

    def _split_by_row(self, curves: Curves) -> Curves:
        """The largest size of a study by row, in which the group or time column may be a feature."""
        return self._under(self._schedule.settings.change(by="row"), curves.largest.size.fraction, ENOUGH_ROWS)

    def _generous(self, curves: Curves) -> Curves | None:
        """With the columns, the copies and the division as they would be if the study had decided nothing."""
        dataset, settings, fraction = self._schedule.dataset, self._schedule.settings, curves.largest.size.fraction
        for notice in self._decisions:
            if notice.undo and "missing_codes" not in notice.undo and notice.code != "possible_series":
                settings = settings.change(**notice.undo)
        if "follow_up" in dataset.decided and not _has_two_classes(dataset.table, settings):
            return None  # Without a time limit, a competing event is a third class, so the scores do not compare.
        if any(notice.applied and notice.code == "possible_leak" for notice in dataset.notices):
            # A model finds a leak from few rows, and its score is then precise on few.
            return self._under(settings, min(fraction, _LEAK_ROWS / len(dataset.y)), _LEAK_ROWS / 4)
        return self._under(settings, fraction, ENOUGH_ROWS)

    def _under(self, settings: Settings, fraction: float, enough_rows: float) -> Curves:
        """One size of the study with other settings, in as many folds as hold `enough_rows`."""
        schedule = self._schedule
        dataset = prepare_unchecked(schedule.dataset.table, settings)
        scheme, problem = divide(dataset, settings), encode(dataset, keep_frame=not schedule.learners[0].built_in)
        design, rows = scheme.design(), len(scheme.y)
        folds = folds_that_hold(enough_rows, scheme, design.held_out)
        with Fitter(problem, settings.seed, schedule.fitter.runtime) as fitter:
            return self._best_candidate(fitter, np.arange(rows), scheme, design, fraction, folds)

    def _new_areas(self, curves: Curves) -> HeldOutAreas:
        """The folds of a study by place. A smaller size keeps every training area, and takes fewer rows from each."""
        schedule, dataset = self._schedule, self._schedule.dataset
        settings = schedule.settings.change(place=dataset.suspicions.places[0], segment=None)
        rows, km = wide_areas(dataset, settings)
        settings = settings.change(area_km=km)
        scheme = divide(
            replace(dataset, outcome=dataset.outcome[rows], source_rows=dataset.source_rows[rows]), settings
        )
        assert scheme.sites is not None
        design, sizes = scheme.sites.thinned(scheme.design()), [point.size for point in curves.all_points]
        cheap = [size for size in sizes if size.rows <= _AREA_ROWS or size.fraction <= _AREA_SHARE] or sizes[:1]
        found = self._best_candidate(schedule.fitter, rows, scheme, design, cheap[-1].fraction, len(design.held_out))
        return HeldOutAreas(km, found)

    def _best_candidate(
        self, fitter: Fitter, rows: Rows, scheme: Scheme, design: Design, fraction: float, folds: int
    ) -> Curves:
        """One point, for the candidate that a study in these folds would choose. The scheme divides the fitter's
        `rows`.
        """
        metric, model, held_out = self._schedule.metric, self._schedule.learners[0], design.held_out[:folds]
        training = [rows[design.training_rows(fold, 0, fraction)] for fold in range(folds)]
        fits = Fits(fitter, Folds(training, [rows[each] for each in held_out]), self._schedule.tracker, [model])
        best, scored = fits.choose(model, metric, fraction), np.concatenate(held_out)
        fits.predict(best, fraction)
        baselines = scheme.baselines(metric, design, folds)
        board = Scoreboard(metric, scheme.outcome, held_out, scheme.units(scored), baselines, scheme.seed)
        size = Size(fraction=fraction, rows=round(np.mean([len(each) for each in training])))
        return board.curves(fits.predictions, [size], [best])

    def _class_gains(self, curves: Curves) -> ClassGains | None:
        """Half of the sites or of the time will not do: a model would learn that the other half has only one class."""
        schedule = self._schedule
        if np.isin(np.asarray(schedule.largest_predictions()), (0, 1)).all():
            return None
        if self._half_of_each_site is not None:
            return class_gains(schedule, schedule.main(), curves.largest.size, *self._half_of_each_site)
        return gains_by_row(schedule) if schedule.settings.division == "row" else None

    def _more_sites(self, curves: Curves) -> Estimate | None:
        """The score on half the rows of every site, less the score on all the rows of half the sites."""
        schedule, top = self._schedule, curves.largest.size
        half = min(curves.all_points, key=lambda point: abs(point.size.fraction / top.fraction - 0.5)).size
        sites = schedule.scheme.sites
        if sites is None or half.groups == top.groups or not ABOUT_HALF[0] <= half.rows / top.rows <= ABOUT_HALF[1]:
            return None
        # The two must train on equally many rows, and half the sites seldom hold exactly half of them.
        size = Size(fraction=half.rows / top.rows, rows=half.rows)
        learner = replace(schedule.main(), label="on half of each site", parts={})
        design = sites.thinned(schedule.design, top.fraction)
        training = [design.training_rows(fold, 0, size.fraction) for fold in range(schedule.folds)]
        folds = Folds(training, design.held_out[: schedule.folds])
        fits = Fits(schedule.fitter, folds, schedule.tracker, [])
        fits.predict(learner, size.fraction)
        schedule.predictions.found.update(fits.predictions.found)
        self._half_of_each_site = learner, design, size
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
