"""Scoring held-out predictions as they arrive, under one set of resampled rows."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from splitsize_core.arrays import Rows, Values
from splitsize_core.engine.curves.assembly import assemble_curves
from splitsize_core.engine.curves.evidence import Curves, Point, Rival, Size
from splitsize_core.errors import SplitsizeError
from splitsize_core.models.learner import Learner
from splitsize_core.splitting.schemes.scheme import NO_MODEL
from splitsize_core.stats.intervals.variance import refit_variance
from splitsize_core.stats.metrics import Metric
from splitsize_core.stats.metrics.tally import Tally
from splitsize_core.stats.resampling import Resampler, Stream, Units, columns_at_once
from splitsize_core.tasks import Outcome

# Only so many draws of a size are bootstrapped. Further draws change the mean score, but hardly its bootstrap variance.
_DRAWS_RESAMPLED = 8
# The step, in log-odds, of a numerical derivative. It is wide enough to smooth over single rows at the threshold.
_SHIFT = 0.5


class Predictions:
    """Each successful fit's held-out predictions."""

    def __init__(self) -> None:
        self.found: dict[tuple[Learner, float, int], dict[int, Values]] = defaultdict(dict)

    def keep(
        self, learner: Learner, fraction: float, fold: int, draw: int, values: Values, among: list[Learner]
    ) -> None:
        """A blend `among` the candidates gets its predictions as soon as all of its parts have theirs."""
        self.found[learner, fraction, fold][draw] = values
        for blend in (candidate for candidate in among if learner in candidate.parts):
            parts = [self.found[part, fraction, fold] for part in blend.parts]
            if all(draw in part for part in parts):
                mean = np.average([part[draw] for part in parts], axis=0, weights=list(blend.parts.values()))
                self.found[blend, fraction, fold][draw] = mean

    def whole_draws(self, learner: Learner, fraction: float, folds: int) -> list[tuple[int, ...]]:
        """Sets of one draw for each fold. Where a fit failed, the fold's next draw takes its place."""
        return list(zip(*(sorted(self.found[learner, fraction, fold]) for fold in range(folds)), strict=False))

    def largest(self, learner: Learner, sizes: list[Size], folds: int) -> list[Values] | None:
        """Each fold's predictions from the first draw of the largest size that has one."""
        for size in reversed(sizes):
            if draws := self.whole_draws(learner, size.fraction, folds):
                return self.by_fold(learner, size.fraction, draws[0])
        return None

    def by_fold(self, learner: Learner, fraction: float, draws: tuple[int, ...]) -> list[Values]:
        return [self.found[learner, fraction, fold][draw] for fold, draw in enumerate(draws)]


class _DrawScores(NamedTuple):
    pooled: float
    by_fold: Values
    on_one_scale: Values
    """The folds' scores, rescaled to the pooled score's denominator.

    Without that, the R² of a fold with a few similar subjects would vary far more than the pooled R² does.
    """
    resampled: Values | None


class Scoreboard:
    def __init__(
        self,
        metric: Metric,
        outcome: Outcome,
        held_out: list[Rows],
        units: Units,
        baselines: dict[str, list[Values]],
        seed: int,
    ) -> None:
        self.metric = metric
        self._by_fold = [outcome[rows] for rows in held_out]
        self._divisors = np.array([metric.divisor(fold) for fold in self._by_fold])
        self.outcome = outcome[np.concatenate(held_out)]
        self._divisor = metric.divisor(self.outcome)
        self.resampler = Resampler(units, needs_every_class=metric.needs_every_class)
        count = units.count
        resamples = metric.most_resamples or int(np.clip(10**7 // count, 256, 1_000))
        batch = min(2 * int(np.clip(2**18 // count, 8, 512)), metric.most_resamples or 1_024)
        self._draws_resampled = 1 if metric.most_resamples else _DRAWS_RESAMPLED
        self._weights = _weights(self.resampler, resamples, batch, Stream.WEIGHTS.rng(seed))
        self._scored: dict[tuple[Learner, float, tuple[int, ...]], _DrawScores] = {}
        if metric.guesses_with_hindsight:
            rng = Stream.BASELINE.rng(seed)
            baselines = baselines | {NO_MODEL: [metric.guess(self.outcome, len(rows), rng) for rows in held_out]}
        scored = {name: self._score(guesses, resampled=True) for name, guesses in baselines.items()}
        self._baseline_name, self._baseline = max(scored.items(), key=lambda item: metric.sign * item[1].pooled)
        if np.isnan(self._baseline.pooled):
            raise SplitsizeError(
                f"The held-out rows all have the same target, so they give no {metric.label}. More rows of the "
                "rarer outcome are needed, spread over groups and time."
            )

    @property
    def fold_scales(self) -> tuple[float, ...]:
        """Each fold's divisor over that of all held-out rows. Empty for a metric that has none."""
        return () if self.metric.with_divisor is None else tuple((self._divisors / self._divisor).tolist())

    def _score(
        self, by_fold: list[Values], *, resampled: bool, tally_of: Callable[[Outcome, Values], Tally] | None = None
    ) -> _DrawScores:
        tally_of = tally_of or self.metric.tally
        tally = tally_of(self.outcome, np.concatenate(by_fold))
        folds = [tally_of(part, fold).score() for part, fold in zip(self._by_fold, by_fold, strict=True)]
        scores = None
        if resampled:
            units = self.resampler.units
            matrix = tally.by_unit(units.of_row, units.count, self.resampler.count_dtype(units.count))
            scores = np.concatenate([tally.finish((matrix @ weights).T) for weights in self._weights])
        return _DrawScores(tally.score(), np.array(folds), self._divisors * folds / self._divisor, scores)

    def _with_class_share(self, scored: _DrawScores, by_fold: list[Values]) -> _DrawScores:
        """Equation 3 of docs/band.md: add the variance that comes from the training sample's share of positives.

        Stratified training draws keep that share constant, but a fresh sample would not. More positives raise the
        log-odds of every prediction, so more rows pass the threshold.
        """
        if scored.resampled is None or self.metric.reads != "labels" or by_fold[0].ndim > 1:
            return scored
        log_odds = logit(np.concatenate(by_fold))
        lower, higher = (self.metric.score(self.outcome, expit(log_odds + shift)) for shift in (-_SHIFT, _SHIFT))
        moved = scored.resampled + (higher - lower) / (2 * _SHIFT) * self._log_odds_of_share
        # Some models ignore the share, as with balanced class weights, so it may widen a band but never narrow one.
        return scored._replace(resampled=moved) if np.nanvar(moved) > np.nanvar(scored.resampled) else scored

    @cached_property
    def _log_odds_of_share(self) -> Values:
        """How far each resample's share of positives is from the sample's, in log-odds (to first order)."""
        outcome, of_row = self.outcome, self.resampler.units.of_row
        positives, sizes = np.bincount(of_row, outcome.weighted(outcome.y)), np.bincount(of_row, outcome.weights)
        shares = np.concatenate([positives @ weights / (sizes @ weights) for weights in self._weights])
        return np.asarray((shares - outcome.mean) / outcome.variance)

    def curves(
        self,
        predictions: Predictions,
        sizes: list[Size],
        learners: list[Learner],
        support: Sequence[Size] = (),
        yardstick: Learner | None = None,
        rivals: Sequence[Learner] = (),
    ) -> Curves:
        """Curves from the fits so far. A size counts once each fold has a fit of it."""
        resampled: list[Values] = []
        every_size = sorted([*sizes, *support], key=lambda size: size.rows)
        baseline_name, blind = self._baseline_for(predictions, every_size, learners[0])
        baseline = _point([blind], Size(fraction=0, rows=0), resampled)

        def points_of(learner: Learner, wanted: Sequence[Size]) -> tuple[Point, ...]:
            ascending = sorted(wanted, key=lambda size: size.rows)
            draws = {size: self._draws(predictions, learner, size.fraction) for size in ascending}
            points = [_point(scored, size, resampled) for size, scored in draws.items() if scored]
            return _with_borrowed_refit_variance(points)

        whole = points_of(learners[0], every_size)
        models = {learners[0].label: tuple(point for point in whole if point.size in sizes)}
        models |= {learner.label: points_of(learner, list({*sizes, every_size[-1]})) for learner in learners[1:]}
        try:
            linear = points_of(yardstick, every_size[-1:]) if yardstick else ()
        except SplitsizeError:  # Nobody asked for it, and a scorer may refuse it, as Poisson's does a negative count.
            linear = ()
        others = [Rival(learner.label, points_of(learner, every_size)) for learner in rivals]
        return assemble_curves(
            self.metric,
            self.outcome,
            self.resampler.units,
            resampled,
            models=models,
            support=tuple(point for point in whole if point.size not in sizes),
            yardstick=next(iter(linear), None),
            # A candidate whose fits failed, or have not finished, cannot be compared at the largest size.
            rivals=tuple(
                each for each in others if len(each.points) > 1 and whole and each.points[-1].size == whole[-1].size
            ),
            no_model=baseline,
            baseline_name=baseline_name,
        )

    def _baseline_for(self, predictions: Predictions, sizes: list[Size], main: Learner) -> tuple[str, _DrawScores]:
        metric, by_chance = self.metric, self.metric.by_chance
        largest = predictions.largest(main, sizes, len(self._by_fold))
        if by_chance is None or largest is None:
            return self._baseline_name, self._baseline
        return NO_MODEL, self._score(
            largest,
            resampled=True,
            tally_of=lambda part, own: by_chance(metric.as_read(own), metric.options).weighted(part.weights),
        )

    def _draws(self, predictions: Predictions, learner: Learner, fraction: float) -> list[_DrawScores]:
        found = []
        for place, draws in enumerate(predictions.whole_draws(learner, fraction, len(self._by_fold))):
            key, resampled = (learner, fraction, draws), place < self._draws_resampled
            if key not in self._scored or (self._scored[key].resampled is not None) != resampled:
                by_fold = predictions.by_fold(*key)
                self._scored[key] = self._with_class_share(self._score(by_fold, resampled=resampled), by_fold)
            found.append(self._scored[key])
        return found


def _weights(resampler: Resampler, resamples: int, batch: int, rng: np.random.Generator) -> list[Values]:
    """Blocks with a line for each unit and a column for each resample."""
    blocks = [resampler.draw_weights(rng, batch, np.uint8) for _ in range(0, resamples, batch)]
    step = columns_at_once(resampler.units)
    if step == batch:
        return blocks
    joined = np.hstack(blocks)
    return [joined[:, start : start + step].copy() for start in range(0, joined.shape[1], step)]


def _point(draws: list[_DrawScores], size: Size, resampled: list[Values]) -> Point:
    """A point from its draws. Its resampled scores join the list, and its index is their place there."""
    resampled.append(np.mean([draw.resampled for draw in draws if draw.resampled is not None], axis=0))
    by_fold = np.array([draw.by_fold for draw in draws])
    scored = np.array([draw.on_one_scale for draw in draws])[:, np.isfinite(by_fold).all(axis=0)]
    degrees_of_freedom = (len(draws) - 1) * scored.shape[1]
    return Point(
        index=len(resampled) - 1,
        size=size,
        fits=by_fold.size,
        mean=float(np.mean([draw.pooled for draw in draws])),
        draw_scores=tuple(draw.pooled for draw in draws),
        fold_scores=tuple(None if np.isnan(score) else score for score in by_fold.mean(axis=0).tolist()),
        refit_variance=refit_variance(scored, size.fraction) if degrees_of_freedom else None,
        refit_degrees_of_freedom=max(degrees_of_freedom, 1),
    )


def _with_borrowed_refit_variance(points: list[Point]) -> tuple[Point, ...]:
    """A size with one draw takes its refit variance from the nearest smaller size with two, scaled by 1/rows."""
    source = next((point for point in points if point.refit_variance is not None), None)
    if source is None:
        return tuple(points)
    finished = []
    for point in points:
        source = source if point.refit_variance is None else point
        variance = (source.refit_variance or 0.0) * source.size.rows / point.size.rows
        degrees_of_freedom = source.refit_degrees_of_freedom
        finished.append(replace(point, refit_variance=variance, refit_degrees_of_freedom=degrees_of_freedom))
    return tuple(finished)
