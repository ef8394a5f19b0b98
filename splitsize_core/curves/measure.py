"""One study's fits, from the first coarse curve to its finished evidence."""

import math
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from splitsize_core.arrays import Values
from splitsize_core.curves import effort
from splitsize_core.curves.effort import Progress
from splitsize_core.curves.evidence import Curves, Evidence, Size
from splitsize_core.curves.fixed import TRAINING_CURVE_HOLDS_OUT, holdout_experiment
from splitsize_core.curves.holdout import HoldoutNoise, describe, holdout_notices, resample, summarise
from splitsize_core.curves.scoreboard import Predictions, Scoreboard
from splitsize_core.curves.sizes import percent, usable_sizes
from splitsize_core.data import Dataset
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.fitting.cache import key_of
from splitsize_core.fitting.fitter import Fit, Fitter
from splitsize_core.modeling.learner import Learner
from splitsize_core.modeling.metrics import DEFAULT_METRIC, METRICS, Metric
from splitsize_core.sampling.final_split import time_label
from splitsize_core.sampling.folds import FOLDS, Design, FixedDesign, RotatingDesign, TimeDesign, share_of
from splitsize_core.sampling.resamples import time_blocks
from splitsize_core.sampling.units import Stream, Units
from splitsize_core.settings import Settings

_PLAN_FIELDS = ("metric", "method", "grid", "repeats", "replace", "seed")
_SMALLEST_RUNG = 40
# A fit's fixed cost, in rows, for judging how far along a study is.
_FIT_OVERHEAD_ROWS = 4_000


class Cancelled(Exception):
    """The study was cancelled before it had two sizes."""


@dataclass(frozen=True)
class Measured:
    evidence: Evidence
    notices: tuple[Notice, ...]


_MEASURED = TypeAdapter(Measured)


def measure(
    dataset: Dataset, settings: Settings, learners: list[Learner], fitter: Fitter, report: Callable[[Progress], None]
) -> Measured:
    """The evidence for settings whose metric and grid are filled in, from the cache if it is there."""
    key = None
    if all(learner.fingerprint is not None for learner in learners):
        models = [(learner.label, learner.fingerprint) for learner in learners]
        about = list(dataset.summary.classes), dataset.summary.group is None, dataset.groups, dataset.times
        key = key_of("evidence", fitter.problem.sha256, about, models, settings.pick(_PLAN_FIELDS))
    if (stored := fitter.cache.get(key)) is not None:
        return _MEASURED.validate_json(stored)
    run = _Run(dataset, settings, learners, fitter, report)
    run.fit_everything()
    measured = run.finish()
    if measured.evidence.complete and not run.failures:
        fitter.cache.put(key, _MEASURED.dump_json(measured))
    return measured


def choose_design(dataset: Dataset, settings: Settings) -> Design:
    if settings.method == "fixed":
        return FixedDesign(len(dataset.y), TRAINING_CURVE_HOLDS_OUT, settings.seed, replace=settings.replace)
    if dataset.times is not None:
        return TimeDesign(dataset.times)
    return RotatingDesign(Units.of(dataset.y, dataset.groups, classes=len(dataset.summary.classes)), settings.seed)


class _Run:
    def __init__(
        self,
        dataset: Dataset,
        settings: Settings,
        learners: list[Learner],
        fitter: Fitter,
        report: Callable[[Progress], None],
    ) -> None:
        assert settings.grid and settings.metric and dataset.summary.task
        self.dataset, self.settings, self.learners, self.fitter = dataset, settings, learners, fitter
        self.grid, self.metric = settings.grid, METRICS[settings.metric]
        self.steering_metric = METRICS[DEFAULT_METRIC[dataset.summary.task]]
        self.fixed = settings.method == "fixed"
        self.design = choose_design(dataset, settings)
        self.folds = len(self.design.held_out)
        self.sizes, self.notices = usable_sizes(dataset, self.design, self.grid)
        self.predictions = Predictions()
        self.failures: dict[Fit, str] = {}
        self._report, self._started = report, time.monotonic()
        self._planned: set[Fit] = set()
        self._done: set[Fit] = set()
        self._work: Counter[str] = Counter()
        self._scoreboards: dict[tuple[str, int], Scoreboard] = {}
        self._shown: Curves | None = None

    def fit_everything(self) -> None:
        chosen = self.settings.repeats is None and not self.fixed and self.design.redraws
        if chosen and effort.could_spare_folds(len(self.design.held_out[0])):
            self._choose_folds()
        draws = self.settings.repeats or (effort.FIXED_REPEATS if self.fixed else 1)
        least = effort.anchor_draws(self.folds) if chosen else max(draws, 2)
        smallest, *middle, largest = self.sizes
        # The two ends and the middle come first, for an early coarse curve; the quickest fits fill the tail.
        order = dict.fromkeys([largest, *middle[len(middle) // 2 :][:1], *reversed(middle)])
        first = [fit for learner in self.learners for fit in self._fits(learner, smallest, least)]
        self._fit(first + [fit for size in order for each in self.learners for fit in self._fits(each, size, draws)])
        for _ in range(2 if chosen else int(bool(self.failures))):
            self._fit(self._further_fits(least, chosen=chosen))

    def _fits(self, learner: Learner, size: Size, draws: int) -> list[Fit]:
        draws = draws if self.design.redraws and size.fraction < 1 else 1
        return [Fit(learner, size.fraction, fold, draw) for draw, fold in product(range(draws), range(self.folds))]

    def _choose_folds(self) -> None:
        """A pilot fit tells how precise one fold is. Its size is fixed, so that another grid reuses the fits."""
        main, pilot = self.learners[0], Size(fraction=effort.PILOT_FRACTION, rows=1)
        needed_anyway = [Fit(main, self.sizes[0].fraction, 0, draw) for draw in (0, 1)]
        self._fit([Fit(main, pilot.fraction, 0, 0), *needed_anyway], pilot=True)
        first = Predictions()
        found = self.predictions.found[main, pilot.fraction, 0]
        labels = self.dataset.y[self.design.held_out[0]]
        if 0 in found and len(np.unique(labels)) >= max(len(self.dataset.summary.classes), 2):
            first.found[main, pilot.fraction, 0] = {0: found[0]}
            self.folds = effort.folds_needed(self._scoreboard(self.steering_metric, 1).curves(first, [pilot], [main]))

    def _further_fits(self, least: int, *, chosen: bool) -> list[Fit]:
        if self.fitter.runtime.cancel.is_set():
            return []
        curves, fits = self._curves(self.steering_metric if chosen else self.metric), []
        for learner, points in zip(self.learners, curves.models.values(), strict=True):
            for point in points:
                draws = effort.draws_wanted(curves, point, self.folds) if chosen else 1
                # The smallest size that could be fitted anchors the refit spread, even if smaller ones failed.
                fits += self._fits(learner, point.size, max(draws, least if point is points[0] else 1))
        return fits

    def _fit(self, wanted: list[Fit], *, pilot: bool = False) -> None:
        fits = [fit for fit in dict.fromkeys(wanted) if fit not in self._planned]
        self._planned.update(fits)
        self._work["planned"] += sum(map(self._cost, fits))
        for fit, outcome, cached in self.fitter.run(self.design, fits):
            self._done.add(fit)
            self._work["cached" if cached else "fitted"] += self._cost(fit)
            if isinstance(outcome, str):
                self.failures[fit] = outcome
            else:
                self.predictions.found[fit.learner, fit.fraction, fit.fold][fit.draw] = outcome
            if not pilot:
                self._tell_progress(fit)

    def _cost(self, fit: Fit) -> int:
        return round(fit.fraction * len(self.dataset.y)) + _FIT_OVERHEAD_ROWS

    def _tell_progress(self, latest: Fit) -> None:
        finishes_a_draw = all(latest._replace(fold=fold) in self._done for fold in range(self.folds))
        if finishes_a_draw and self.predictions.whole_draws(self.learners[0], self.sizes[0].fraction, self.folds):
            curves = self._curves(self.metric)
            if curves.main[0].refit_variance is not None or not self.design.redraws:
                self._shown = curves
        work = self._work
        left = work["planned"] - work["cached"] - work["fitted"]
        seconds = (time.monotonic() - self._started) * left / work["fitted"] if work["fitted"] else None
        self._report(Progress(1 - left / work["planned"], len(self._done), len(self._planned), seconds, self._shown))

    def _scoreboard(self, metric: Metric, folds: int) -> Scoreboard:
        if (metric.name, folds) not in self._scoreboards:
            y, classes = self.dataset.y, len(self.dataset.summary.classes)
            held_out, rng = self.design.held_out[:folds], Stream.BASELINE.rng(self.settings.seed)
            pools = [y[self.design.training_rows(fold, 0, 1.0)] for fold in range(folds)]
            guesses = [metric.guess(pool, classes, len(rows), rng) for pool, rows in zip(pools, held_out, strict=True)]
            scored = np.concatenate(held_out)
            groups = None if self.dataset.groups is None else self.dataset.groups[scored]
            if self.dataset.times is not None:
                groups = self._blocks(y[scored])
            units = Units.of(y[scored], groups, classes=classes)
            self._scoreboards[metric.name, folds] = Scoreboard(metric, y, held_out, units, guesses, self.settings.seed)
        return self._scoreboards[metric.name, folds]

    def _blocks(self, y: Values) -> Values:
        """Blocks from the memory of the target, and of the errors of the largest size fitted so far."""
        series = [y.astype(float)]
        if (predictions := self._largest_predictions()) is not None:
            errors = y - predictions if predictions.ndim == 1 else 1 - predictions[np.arange(len(y)), y]
            series += [errors, errors**2]
        return time_blocks(*series)

    def _largest_predictions(self) -> Values | None:
        for size in reversed(self.sizes):
            if draws := self.predictions.whole_draws(self.learners[0], size.fraction, self.folds):
                return np.concatenate(self.predictions.by_fold(self.learners[0], size.fraction, draws[0]))
        return None

    def _curves(self, metric: Metric) -> Curves:
        curves = self._scoreboard(metric, self.folds).curves(self.predictions, self.sizes, self.learners)
        times = self.dataset.times
        ends = [] if times is None else [(times[rows[0]], times[rows[-1]]) for rows in self.design.held_out]
        periods = tuple((time_label(first), time_label(last)) for first, last in ends)
        return replace(curves, periods=periods, fixed=self.fixed)

    def finish(self) -> Measured:
        if self.dataset.times is not None:
            self._scoreboards.clear()  # The blocks were chosen early, from whichever fits had finished.
        curves, complete = self._curves(self.metric), self._done == self._planned and not self._cut_short
        if len(curves.main) < 2:
            if not complete:
                raise Cancelled
            raise SplitsizeError(f"{self._failure_report()} That leaves no curve. Change the model or its settings.")
        curves = replace(curves, models={label: points for label, points in curves.models.items() if points})
        holdout = self._holdout(curves)
        if self.failures:
            self.notices.append(Notice("fits_failed", self._failure_report(), severity="warning"))
        if self.folds < FOLDS and not self.fixed:
            message = (
                f"{self.folds} of {FOLDS} folds were used: their {curves.scored_rows:,} rows give a precise score."
            )
            self.notices.append(Notice("fewer_folds", message))
        distinct = pd.util.hash_pandas_object(pd.DataFrame(self.fitter.problem.matrix), index=False).nunique()
        evidence = Evidence(curves=curves, holdout=holdout, folds=self.folds, distinct_rows=distinct, complete=complete)
        return Measured(evidence, tuple(self.notices))

    @property
    def _cut_short(self) -> bool:
        return self.fitter.runtime.cancel.is_set()

    def _failure_report(self) -> str:
        failed = sorted(self.failures, key=lambda fit: (fit.fraction, fit.fold, fit.draw, fit.learner.label))
        sizes = ", ".join(dict.fromkeys(percent(fit.fraction) for fit in failed))
        return (
            f"{len(failed):,} of {len(self._done):,} fits failed, at {sizes} of the training rows, and the curve "
            f"rests on the others. {failed[0].learner.label} said: {self.failures[failed[0]].rstrip('.')}."
        )

    def _holdout(self, curves: Curves) -> HoldoutNoise:
        board, predictions = self._scoreboard(self.metric, self.folds), self._largest_predictions()
        assert predictions is not None
        tally, resampler, posts = self.metric.tally(board.y, predictions), board.resampler, None
        if self.fixed and not self._cut_short:
            repeats = self.settings.repeats or effort.FIXED_REPEATS
            tally, resampler, posts = holdout_experiment(self.fitter, self.learners[0], self.metric, self.grid, repeats)
        half = len(self.dataset.y) / 2 / resampler.units.mean_size
        counts = [max(share_of(fraction, round(half)), 2) for fraction in self.grid]
        rungs = max(1, math.floor(math.log2(len(self.dataset.y) / _SMALLEST_RUNG)))
        ladder = [max(round(half / 2**step), 2) for step in range(rungs)]
        resamples = int(np.clip(4 * 10**7 // len(board.y), 500, 2_000))
        scores = resample(
            tally, resampler, [*counts, *ladder], resamples, self.settings.seed, self.fitter.runtime.threads
        )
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
        self.notices += holdout_notices(noise, counts, list(self.dataset.summary.classes))
        return noise
