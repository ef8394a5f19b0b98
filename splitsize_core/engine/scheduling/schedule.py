"""One study's fits, from the first coarse curve to the last draw."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from splitsize_core.arrays import Rows, Values
from splitsize_core.datasets.dataset import Dataset
from splitsize_core.engine.curves.assembly import best_window
from splitsize_core.engine.curves.evidence import Curves, Point, Size
from splitsize_core.engine.curves.scoreboard import Predictions, Scoreboard
from splitsize_core.engine.curves.sites import MOST_LISTED
from splitsize_core.engine.fitting.fitter import Fit, Fitter
from splitsize_core.engine.scheduling import effort
from splitsize_core.engine.scheduling.effort import supporting_sizes, usable_sizes
from splitsize_core.engine.scheduling.fits import Fits
from splitsize_core.engine.scheduling.tracker import Progress, Tracker
from splitsize_core.models.built_in import AUTO
from splitsize_core.models.learner import Learner, choose_learner
from splitsize_core.settings import Settings
from splitsize_core.splitting.folds import FOLDS
from splitsize_core.splitting.schemes import Scheme
from splitsize_core.stats.metrics import METRICS, Metric
from splitsize_core.stats.resampling import Units

YARDSTICK = "linear"
# The linear model copies its rows at twice their size, so from here it is fitted with no other fit beside it.
_YARDSTICK_ALONE_ROWS = 2_000_000


def yardstick_for(learners: list[Learner], task: str, metric: Metric) -> Learner | None:
    """The linear model, unless it is the main one or a candidate. Where it is compared too, those fits serve."""
    if learners[0].name in (YARDSTICK, AUTO) or metric.takes_only_decisions:
        return None
    linear = choose_learner(YARDSTICK, {}, task, metric)
    return next((learner for learner in learners if learner.fingerprint == linear.fingerprint), linear)


class Schedule:
    def __init__(
        self,
        dataset: Dataset,
        scheme: Scheme,
        settings: Settings,
        metric: Metric,
        learners: list[Learner],
        fitter: Fitter,
        report: Callable[[Progress], None],
    ) -> None:
        assert settings.grid and dataset.summary.task
        self.dataset, self.settings, self.learners, self.fitter = dataset, settings, learners, fitter
        self.grid, self.metric = settings.grid, metric
        self.steering_metric = METRICS[dataset.outcome.task.default_metric]
        self.scheme, self.design = scheme, scheme.design()
        self.repeats = settings.repeats or scheme.default_repeats
        self.sizes, self.notices = usable_sizes(scheme, self.design, self.grid)
        self.support = supporting_sizes(scheme, self.design, self.sizes)
        self.every_size = sorted([*self.sizes, *self.support], key=lambda size: size.rows)
        self.yardstick = yardstick_for(learners, dataset.summary.task, self.metric)
        first_fold = self.design.held_out[0]
        self.is_large = (
            scheme.default_repeats is None
            and effort.could_spare_folds(len(first_fold))
            # Few sites are all held out, however many rows each has.
            and scheme.units(first_fold).count > MOST_LISTED // FOLDS
        )
        self.window: int | None = None
        resampling = effort.resampling_share(dataset.summary, settings, metric, learners)
        self.tracker = Tracker(len(dataset.y), report, resampling)
        self.fits = Fits(fitter, self.design, self.tracker, learners)
        self.predictions = self.fits.predictions
        self._scoreboards: dict[tuple[str, int], Scoreboard] = {}

    @property
    def cancelled(self) -> bool:
        return self.fits.cancelled

    @property
    def folds(self) -> int:
        return self.fits.folds

    def fit_everything(self, at_halfway: Callable[[], None] | None = None) -> None:
        """`at_halfway` is called once the small sizes are in, which are enough for a provisional answer."""
        chosen = self.repeats is None
        if self.is_large and self.repeats in (None, 1):
            self._choose_folds()
        draws = self.repeats or 1
        anchor = effort.anchor_draws(self.folds) if chosen else 2
        smallest, largest = self.sizes[0], self.sizes[-1]
        small = [size for size in self.sizes if size.fraction <= effort.PROVISIONAL_UP_TO * largest.fraction]
        may_move = chosen and self.is_large and smallest.fraction < effort.PILOT_FRACTION
        first = [fit for learner in self.learners for fit in self._fits(learner, smallest, 2 if may_move else anchor)]
        first += [fit for size in small for learner in self.learners for fit in self._fits(learner, size, 1)]
        # Other models are compared on the grid, and at the largest size even where that lies beyond it.
        compared = {*self.sizes, self.every_size[-1]}
        # After those, the slowest fits go first, so that the quick ones keep all the workers busy at the end.
        rest = [
            fit
            for size in reversed(self.every_size)
            for learner in (self.learners if size in compared else self.learners[:1])
            for fit in self._fits(learner, size, draws)
        ]
        yardstick = self._fits(self.yardstick, self.every_size[-1], 1) if self.yardstick else []
        if len(self.dataset.y) < _YARDSTICK_ALONE_ROWS:
            rest += yardstick
        waiting = set(first) if at_halfway and len(small) > 1 else set()
        for _ in self._fit_each(first + sorted(rest, key=lambda fit: fit.draw)):
            if at_halfway and waiting and waiting <= self.fits.done:
                waiting.clear()
                at_halfway()
        for fit in yardstick:
            self._fit([fit])
        # The variance between refits is first measured at the anchor: the smallest size whose fits learned anything.
        self._fit_further(lambda _, point, first: anchor if point is first else 1, may_move=may_move)
        if chosen:
            self._fit_further(effort.draws_from_anchor, may_move=may_move)
            self._fit_further(effort.draws_from_own_variance, may_move=may_move)
        self._settle_units()
        if self.scheme.may_advise_window and len((curves := self.curves(self.metric)).all_points) > 1:
            self.window = window.size.rows if (window := best_window(curves)) else None

    def _settle_units(self) -> None:
        """Discard the scoreboards if their resampling units are out of date.

        The length of a time block depends on the prediction errors, and was first chosen from the earliest fits.
        """
        board = self._scoreboards.get((self.metric.name, self.folds))
        if board and not np.array_equal(board.resampler.units.of_row, self._units(self.folds).of_row):
            self._scoreboards.clear()

    def _fits(self, learner: Learner, size: Size, draws: int) -> list[Fit]:
        draws = draws if self.scheme.redraws and size.fraction < 1 else 1
        return self.fits.wanted(learner, size.fraction, draws)

    def main(self, metric: Metric | None = None) -> Learner:
        """The candidate that does best by a metric, which is the study's by default, at the largest size so far."""
        return self.fits.best(self.learners[0], metric or self.metric)

    def _chosen(self, metric: Metric) -> list[Learner]:
        """Each model, or its best candidate."""
        return [self.fits.best(learner, metric) for learner in self.learners]

    def _choose_folds(self) -> None:
        """A pilot fit tells how precise one fold is. Its size is fixed, so that another grid reuses the fits."""
        main, pilot = self.learners[0].candidates[-1], Size(fraction=effort.PILOT_FRACTION, rows=1)
        # The two draws of the smallest size are needed anyway.
        places = [(pilot.fraction, 0, 0), *((self.sizes[0].fraction, 0, draw) for draw in (0, 1))]
        list(self.fits.each(Fit(fitted, *place) for place in places for fitted in main.to_fit))
        first = Predictions()
        found = self.predictions.found[main, pilot.fraction, 0]
        labels = self.dataset.y[self.design.held_out[0]]
        if 0 in found and len(np.unique(labels)) >= max(len(self.dataset.summary.classes), 2):
            first.found[main, pilot.fraction, 0] = {0: found[0]}
            curves = self.scoreboard(self.steering_metric, 1).curves(first, [pilot], [main])
            self.fits.folds = effort.folds_needed(curves)

    def _fit_further(self, draws: Callable[[Curves, Point, Point], int], *, may_move: bool) -> None:
        """`draws` is given the curves so far, a point, and its model's anchor, which `may_move` to a larger size."""
        if not self.cancelled:
            curves, fits = self.curves(self.steering_metric), []
            every_size = [curves.all_points, *list(curves.models.values())[1:]]
            for learner, points in zip(self._chosen(self.steering_metric), every_size, strict=True):
                own = curves.models[learner.label]
                varying = [point for point in own if not curves.learned_nothing(point)] or own
                if not own:
                    continue
                anchor = effort.anchor_of_large_file(curves, varying) if may_move else varying[0]
                for point in points:
                    if anchor is varying[0] or point.size.rows >= anchor.size.rows:
                        fits += self._fits(learner, point.size, draws(curves, point, anchor))
            self._fit(fits)

    def _fit(self, wanted: list[Fit]) -> None:
        for _ in self._fit_each(wanted):
            pass

    def _fit_each(self, wanted: list[Fit]) -> Iterator[Fit]:
        for fit in self.fits.each(wanted):
            if all(fit._replace(fold=fold) in self.fits.done for fold in range(self.folds)):
                self.tracker.redraw(self._curves_so_far, has_new_size=not fit.draw)
            self.tracker.send()
            yield fit

    def _curves_so_far(self) -> Curves | None:
        """The curves to show during the run. None until their bands can include the variance between refits."""
        curves = self.curves(self.metric)
        return (
            curves if curves.main and (curves.main[0].refit_variance is not None or not self.scheme.redraws) else None
        )

    def scoreboard(self, metric: Metric, folds: int) -> Scoreboard:
        if (metric.name, folds) not in self._scoreboards:
            baselines = self.scheme.baselines(metric, self.design, folds)
            self._scoreboards[metric.name, folds] = Scoreboard(
                metric,
                self.dataset.outcome,
                self.design.held_out[:folds],
                self._units(folds),
                baselines,
                self.settings.seed,
            )
        return self._scoreboards[metric.name, folds]

    def _units(self, folds: int) -> Units:
        rows, predictions = np.concatenate(self.design.held_out[:folds]), self.largest_predictions()
        return self.scheme.units(rows, None if predictions is None else predictions[: len(rows)])

    @property
    def scored_rows(self) -> Rows:
        return np.concatenate(self.design.held_out[: self.folds])

    def largest_predictions(self) -> Values | None:
        """For `scored_rows`. Where older rows hurt, they are those of the window."""
        sizes = [size for size in self.every_size if self.window is None or size.rows <= self.window]
        by_fold = self.predictions.largest(self.main(), sizes, self.folds)
        return None if by_fold is None else np.concatenate(by_fold)

    def curves(self, metric: Metric) -> Curves:
        board = self.scoreboard(metric, self.folds)
        learners, candidates = self._chosen(metric), self.fits.scorable(self.learners[0], metric)
        rivals = [candidate for candidate in candidates if candidate is not learners[0]]
        return replace(
            board.curves(self.predictions, self.sizes, learners, self.support, self.yardstick, rivals),
            chosen=None if learners[0] is self.learners[0] else learners[0].name,
            chosen_among=len(candidates),
            periods=self.design.periods,
            period_scales=board.fold_scales if self.design.periods else (),
            window=self.window,
            fixed=self.scheme.spread_only,
            drift_allowance=self.scheme.drift_allowance,
        )
