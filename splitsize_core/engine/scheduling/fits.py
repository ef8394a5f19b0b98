"""The one loop that runs fits and keeps their predictions, and the automatic model's choice among them."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from splitsize_core.arrays import Rows, Values
from splitsize_core.engine.curves.scoreboard import Predictions
from splitsize_core.engine.fitting.fitter import Fit, Fitter
from splitsize_core.engine.scheduling.tracker import Tracker
from splitsize_core.errors import Notice, SplitsizeError, private
from splitsize_core.models.built_in import ENTRIES
from splitsize_core.models.built_in.automatic import simplest_good
from splitsize_core.models.learner import Learner
from splitsize_core.splitting.folds import FOLDS, Design, Folds, share_of
from splitsize_core.splitting.schemes import Scheme
from splitsize_core.stats.metrics import Metric
from splitsize_core.stats.metrics.tally import Tally
from splitsize_core.stats.resampling import Resampler, Stream, Units

# Where one size is enough, it is scored on as many folds as it takes to reach these, in all and of the rarest class.
ENOUGH_ROWS, _ENOUGH_RARE_ROWS = 1_500, 100


class Cancelled(Exception):
    """The work was cancelled before it had anything to show."""


class Fits:
    """The fits of one problem in one set of folds. A blend among the `models` gets its predictions from its parts."""

    def __init__(self, fitter: Fitter, design: Design | Folds, tracker: Tracker, models: Iterable[Learner]) -> None:
        self.fitter, self.design, self.tracker = fitter, design, tracker
        self.folds = len(design.held_out)
        """How many of the folds are in use, from the first."""
        self.predictions = Predictions()
        self.planned: set[Fit] = set()
        self.done: set[Fit] = set()
        self.failures: dict[Fit, str] = {}
        self._candidates = [candidate for model in models for candidate in model.candidates]
        self._scores: dict[tuple[str, Learner, float, tuple[int, ...]], float] = {}

    @property
    def cancelled(self) -> bool:
        return self.fitter.runtime.cancel.is_set()

    def each(self, wanted: Iterable[Fit], *, cancellable: bool = True) -> Iterator[Fit]:
        """Make the fits that were not planned before, and yield each one as it finishes or fails."""
        fits = [fit for fit in dict.fromkeys(wanted) if fit not in self.planned]
        self.planned.update(fits)
        self.tracker.plan(fits)
        for fit, outcome, cached in self.fitter.run(self.design, fits, cancellable=cancellable):
            self.done.add(fit)
            self.tracker.finish(fit, cached=cached)
            if isinstance(outcome, str):
                self.failures[fit] = outcome
            else:
                self.predictions.keep(*fit, outcome, self._candidates)
            yield fit

    def run(self, wanted: Iterable[Fit], *, cancellable: bool = True) -> None:
        for _ in self.each(wanted, cancellable=cancellable):
            self.tracker.send()

    def wanted(self, model: Learner, fraction: float, draws: int = 1) -> list[Fit]:
        """The fits that give a model's predictions of one size in every fold."""
        return [
            Fit(learner, fraction, fold, draw)
            for draw in range(draws)
            for fold in range(self.folds)
            for learner in model.to_fit
        ]

    def predict(self, model: Learner, fraction: float = 1.0, *, cancellable: bool = True) -> Values:
        """The predictions of each fold in turn, for a model without candidates. A fit that fails is an error."""
        wanted = self.wanted(model, fraction)
        self.run(wanted, cancellable=cancellable)
        if cancellable and self.cancelled:
            raise Cancelled
        if failed := [self.failures[fit] for fit in wanted if fit in self.failures]:
            raise SplitsizeError(f"{model.label} could not be fitted: {failed[0].rstrip('.')}.")
        return np.concatenate(self.predictions.by_fold(model, fraction, (0,) * self.folds))

    def score(self, metric: Metric, learner: Learner, fraction: float, draws: tuple[int, ...]) -> float:
        """Of the pooled predictions of the first folds, with one of the `draws` for each."""
        if (key := (metric.name, learner, fraction, draws)) not in self._scores:
            scored = self.fitter.problem.outcome[np.concatenate(self.design.held_out[: len(draws)])]
            by_fold = self.predictions.by_fold(learner, fraction, draws)
            self._scores[key] = metric.score(scored, np.concatenate(by_fold))
        return self._scores[key]

    def choose(self, model: Learner, metric: Metric, fraction: float = 1.0) -> Learner:
        """Fit each of the model's candidates at one size, and return the best."""
        if len(model.candidates) > 1:
            self.run(self.wanted(model, fraction))
        return self.best(model, metric)

    def best(self, model: Learner, metric: Metric) -> Learner:
        """The candidate that does best at the largest size so far."""
        candidates = self.scorable(model, metric)
        for fraction in reversed(self._fractions if len(candidates) > 1 else []):
            scores = [self._draw_scores(metric, candidate, fraction) for candidate in candidates]
            # A size counts once each candidate has finished it, or has failed at it.
            if any(scores) and (all(scores) or any(fit.fraction == fraction for fit in self.failures)):
                return candidates[simplest_good([float(np.mean(each or np.nan)) for each in scores], metric)]
        return candidates[0]

    def scorable(self, model: Learner, metric: Metric) -> list[Learner]:
        """The candidates that the metric can score. If there are none, all are kept, so that the refusal is raised."""
        refused = self._refusals(model, metric)
        return [candidate for candidate in model.candidates if candidate not in refused] or model.candidates

    def notices(self, model: Learner, metric: Metric) -> list[Notice]:
        """One for each candidate that is left out of the choice."""
        why = "is left out of the automatic model's choice, because the metric cannot score its predictions."
        return [
            Notice("candidate_left_out", f"{ENTRIES[candidate.name].label} {why}{private(f' {refusal}')}")
            for candidate, refusal in self._refusals(model, metric).items()
        ]

    def _refusals(self, model: Learner, metric: Metric) -> dict[Learner, str]:
        """Only a scikit-learn scorer refuses predictions, as Poisson's does a negative count."""
        refusals = {}
        for candidate in model.candidates if metric.scorer_methods and len(model.candidates) > 1 else []:
            try:
                for fraction in self._fractions:
                    self._draw_scores(metric, candidate, fraction)
            except SplitsizeError as error:
                refusals[candidate] = str(error)
        return refusals

    @property
    def _fractions(self) -> Sequence[float]:
        return sorted({fit.fraction for fit in self.planned})

    def _draw_scores(self, metric: Metric, learner: Learner, fraction: float) -> list[float]:
        whole = self.predictions.whole_draws(learner, fraction, self.folds)
        return [self.score(metric, learner, fraction, draws) for draws in whole]


def choose_within(
    fits: Fits, scheme: Scheme, training: Rows, model: Learner, metric: Metric
) -> tuple[Learner, list[Notice]]:
    """The best candidate in the scheme's folds of these training rows, so that a single test set has no say in it."""
    if len(model.candidates) == 1 or len(training) < FOLDS:
        return model.candidates[0], []
    folds = scheme.folds(training)
    # Of periods, the latest are most like the test.
    count = folds_that_hold(ENOUGH_ROWS, scheme, folds.held_out)
    inner = Fits(fits.fitter, Folds(folds.training[-count:], folds.held_out[-count:]), fits.tracker, [model])
    return inner.choose(model, metric), inner.notices(model, metric)


def folds_that_hold(enough_rows: float, scheme: Scheme, held_out: Sequence[Rows]) -> int:
    """How many of these folds it takes to score that many rows, and enough of the rarest class."""
    scored = np.concatenate(held_out)
    rarest = min(scheme.outcome[scored].rarest_rows, len(scored))
    share = max(enough_rows / len(scored), _ENOUGH_RARE_ROWS / max(rarest, 1))
    return min(math.ceil(share * len(held_out)), len(held_out))


def holdout_experiment(
    fits: Fits, learner: Learner, metric: Metric, grid: tuple[float, ...], repeats: int
) -> tuple[Tally, Resampler, dict[int, Values]]:
    """One model, and its scores on resamples of the rows held out, by size."""
    fitter, predictions = fits.fitter, fits.predict(learner, cancellable=False)
    held_out = fitter.problem.outcome[fits.design.held_out[0]]
    tally, rows = metric.tally(held_out, predictions), len(held_out)

    def scores(size: int) -> Values:
        rng = Stream.HOLDOUT.rng(fitter.seed, size)
        drawn = (rng.integers(rows, size=(size, 1)) for _ in range(repeats))
        return np.concatenate([tally.finish(tally.totals_of_rows(each)) for each in drawn])

    sizes = [share_of(fraction, rows) for fraction in grid]
    units = Units.of(held_out)
    found = {size: np.array([tally.score()]) if size == rows else scores(size) for size in sizes}
    return tally, Resampler(units, needs_every_class=metric.needs_every_class), found
