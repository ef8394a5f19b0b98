"""All that a study measured, without its rows. Every band, verdict and split derives from it."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from splitsize_core.engine.curves.behaviour import Behaviour
from splitsize_core.splitting.schemes.scheme import NO_MODEL
from splitsize_core.stats.intervals.bands import Band, Estimate, quantile
from splitsize_core.stats.intervals.holdout_noise import HoldoutNoise
from splitsize_core.stats.intervals.variance import VariancePart, drift_variance, total
from splitsize_core.stats.metrics import Metric, MetricOptions, metric_named

# Of a few blocks of a trending series, one resample may hold only calm ones. Its R² then has almost nothing to divide
# by, and that one resample sets the skew.
MOST_SKEW_BY_TIME = 2.0
_LEAST_PERIODS, _LEAST_RATIO = 3, 2


@dataclass(frozen=True, kw_only=True)
class Size:
    fraction: float
    rows: int
    groups: int | None = None
    days: float | None = None


@dataclass(frozen=True, kw_only=True)
class Point:
    """One model at one training size."""

    index: int
    """Its place in `Curves.covariance`."""
    size: Size
    fits: int
    mean: float
    skew: float = 0.0
    """The skewness of its score over the bootstrap resamples of the held-out rows."""
    draw_scores: tuple[float, ...] = ()
    fold_scores: tuple[float | None, ...] = ()
    refit_variance: float | None = None
    """The variance between models trained on fresh samples of this size. None where each size has only one draw."""
    refit_noise: float = 0.0
    """The variance that the choice of training rows leaves in `mean`, after averaging the fits."""
    refit_degrees_of_freedom: int = 1


@dataclass(frozen=True)
class Rival:
    """A candidate of the automatic model that was not chosen, at every size measured."""

    label: str
    points: tuple[Point, ...]


@dataclass(frozen=True, kw_only=True)
class Curves:
    metric: str
    models: dict[str, tuple[Point, ...]]
    """Ascending points for each model's label, the main model first."""
    covariance: tuple[tuple[float, ...], ...]
    """The bootstrap covariance of the points' scores. All points share the resamples, so differences are paired."""
    scored_rows: int
    scored_units: int
    effective_units: float
    error_influence: float
    """How far one more wrong row moves the score, multiplied by the number of rows."""
    periods: tuple[tuple[str, str], ...] = ()
    """The first and last time of each held-out period."""
    period_scales: tuple[float, ...] = ()
    """What each period's score divides its errors by, as a share of what the pooled score does. Empty means all 1."""
    fixed: bool = False
    """Whether the fixed method was used, which shows raw percentiles of refits and resamples and no confidence band."""
    no_model: Point | None = None
    baseline_name: str = NO_MODEL
    support: tuple[Point, ...] = ()
    """The main model at sizes that the advice needs and the user's grid lacks."""
    yardstick: Point | None = None
    """The linear model at the largest size."""
    chosen: str | None = None
    """Under the automatic model: the name of the candidate that is the main model."""
    chosen_among: int = 1
    """How many candidates had the chance to beat the baseline by luck."""
    rivals: tuple[Rival, ...] = ()
    window: int | None = None
    """Where older rows hurt: the rows of the size that scores best."""

    options: MetricOptions = field(default_factory=MetricOptions)
    drift_allowance: float | None = None
    """How many times the bootstrap variance the periods' scores may show before the excess counts as drift.

    Without it, a band is the wider of those from the rows and from the periods.
    """
    independent_sd: float = 0.0
    """Where groups or blocks are resampled: the SD·√rows that the advised score would have on independent rows."""

    @property
    def definition(self) -> Metric:
        return metric_named(self.metric, self.options)

    @property
    def baseline(self) -> Point:
        assert self.no_model is not None, "only a study scores a baseline"
        return self.no_model

    @property
    def main(self) -> tuple[Point, ...]:
        return next(iter(self.models.values()))

    @property
    def all_points(self) -> tuple[Point, ...]:
        """Every size at which the main model was measured, ascending."""
        return tuple(sorted((*self.main, *self.support), key=lambda point: point.size.rows))

    @property
    def largest(self) -> Point:
        """The main model at the largest size measured, which may lie beyond the user's grid."""
        return self.all_points[-1]

    @property
    def advised(self) -> Point:
        """The main model at the size that the score is given for: the largest, unless older rows hurt."""
        return next((point for point in self.all_points if point.size.rows == self.window), self.largest)

    @property
    def candidates(self) -> dict[str, tuple[Point, ...]]:
        """By label, the main model at every size and then its rivals."""
        return {next(iter(self.models)): self.all_points} | {rival.label: rival.points for rival in self.rivals}

    def learned_nothing(self, point: Point) -> bool:
        """Whether the fits score exactly as the baseline does, as happens when too few rows make them predict one
        value.

        Such fits do not vary, but that says nothing about the variance of fits on more rows.
        """
        return len(set(point.fold_scores)) == 1 and point.fold_scores == self.baseline.fold_scores

    def estimate(self, point: Point, minus: Point | None = None) -> Estimate:
        """A point's score, or its paired difference from another."""
        variance, degrees_of_freedom = total(*self.variance_parts(point, minus).values())
        mean = point.mean - (minus.mean if minus else 0)
        skew = max(point.skew, -MOST_SKEW_BY_TIME) if self.period_scales else point.skew
        return Estimate(mean, variance, degrees_of_freedom, self.error_influence / self.scored_rows, skew)

    def variance_parts(self, point: Point, minus: Point | None = None) -> dict[str, VariancePart]:
        """The terms of equation 9 in docs/band.md or, for a difference, of equation 14."""
        gap = self._pooling_gap(point) - self._pooling_gap(minus) if minus else 0.0
        parts = {
            "held-out rows": VariancePart(self.row_variance(point, minus) + gap**2, self.effective_units - 1),
            "training rows": VariancePart(point.refit_noise, point.refit_degrees_of_freedom),
        }
        if minus is not None:
            parts["the other's training rows"] = VariancePart(minus.refit_noise, minus.refit_degrees_of_freedom)
        return parts | {"drift": VariancePart(self.drift(point, minus), len(self.periods) - 1)}

    def _pooling_gap(self, point: Point | None) -> float:
        """Equation 13: the pooled score less the mean of the folds' own scores, for a metric of ranks.

        Pooling ranks one model's predictions against another's, which biases the score where their scales differ.
        The mean of the folds has another bias. So a band covers both, and in a difference the gap counts as error.
        """
        scores = np.array(point.fold_scores if point else (), dtype=float)
        if point is None or self.definition.reads != "ranking" or not len(scores) or np.isnan(scores).any():
            return 0.0
        return point.mean - float(scores.mean())

    def row_variance(self, point: Point, minus: Point | None = None) -> float:
        variance = self.covariance[point.index][point.index]
        if minus is not None:
            variance += self.covariance[minus.index][minus.index] - 2 * self.covariance[point.index][minus.index]
        return max(variance, 0.0)

    def over_periods(self, point: Point, minus: Point | None = None) -> Estimate | None:
        """The same estimate, with its variance taken from how the periods of a time study differ."""
        scores = np.array(point.fold_scores, dtype=float)
        if minus is not None:
            scores -= np.array(minus.fold_scores, dtype=float)
        if self.period_scales:
            # A calm period's own R² can be −18 with errors that hardly move the pooled score.
            scores = (scores - (0 if minus else self.definition.best)) * self.period_scales
        scores = scores[np.isfinite(scores)]
        if not self.periods or len(scores) < 2:
            return None
        mean = point.mean - (minus.mean if minus else 0)
        return Estimate(mean, float(scores.var(ddof=1)) / len(scores), len(scores) - 1)

    def drift(self, point: Point, minus: Point | None = None) -> float:
        """The variance between periods, as far as it goes beyond what resampling their rows can explain."""
        periods = self.over_periods(point, minus)
        if periods is None or self.drift_allowance is None:
            return 0.0
        return drift_variance(periods.variance, self.row_variance(point, minus), self.drift_allowance)

    def band(self, point: Point, confidence: float) -> Band:
        """The confidence band for the true mean score of models trained on this many rows."""
        metric = self.definition
        pooled = self.estimate(point)
        by_fold = replace(pooled, mean=pooled.mean - self._pooling_gap(point))
        band = pooled.score_band(metric, confidence).covering(by_fold.score_band(metric, confidence))
        if self.independent_sd and point.index == self.advised.index:
            # A few groups or periods can agree by chance, and then show less variance than their rows alone have.
            of_rows = Estimate(point.mean, self.independent_sd**2 / self.scored_rows, math.inf, pooled.error_step)
            if (least := of_rows.score_band(metric, confidence)).margin > band.margin:
                band = band.covering(least)
        return self._or_wider(band, self.over_periods(point), confidence).within(metric.bounds)

    def gain(self, point: Point, over: Point, confidence: float) -> Band:
        """How much better one point scores than another; positive is better for losses too."""
        if not self.definition.higher_is_better:
            point, over = over, point
        band = self.estimate(point, over).t_interval(confidence)
        return self._or_wider(band, self.over_periods(point, over), confidence)

    def over_baseline(self, confidence: float) -> Band:
        """The main model's lead. Its interval allows for the choice among candidates, by Bonferroni's correction."""
        confidence = 1 - (1 - confidence) / self.chosen_among
        lead = self.gain(self.advised, self.baseline, confidence)
        return self.by_ratios(lead, self.advised, self.baseline, confidence) if self.period_scales else lead

    def by_ratios(self, gain: Band, point: Point, over: Point, confidence: float) -> Band:
        """Where `point` divides every period's error many times over, the periods' gains are too skewed for an interval
        of their mean. The interval of `gain` then comes from the logarithms of those ratios.
        """
        best = self.definition.best
        errors = np.abs(np.array([point.fold_scores, over.fold_scores], dtype=float) - best)
        if gain.low > 0 or len(self.periods) < _LEAST_PERIODS or not (errors > 0).all():
            return gain
        logs = np.log(errors[1] / errors[0])
        ratio = np.exp(Estimate(logs.mean(), logs.var(ddof=1) / len(logs), len(logs) - 1).t_interval(confidence))
        if not ratio[1] >= _LEAST_RATIO:
            return gain
        _, low, high = (abs(point.mean - best) * (ratio - 1)).tolist()
        return Band(gain.mean, min(low, gain.mean), max(high, gain.mean))

    def refit_spread(self, point: Point, confidence: float) -> Band | None:
        if self.fixed:
            tail = (1 - confidence) / 2
            return Band(point.mean, *np.quantile(point.draw_scores, [tail, 1 - tail]).tolist())
        if point.refit_variance is None:
            return None
        half = quantile(confidence) * point.refit_variance**0.5
        return Band(point.mean, point.mean - half, point.mean + half).within(self.definition.bounds)

    def _or_wider(self, band: Band, periods: Estimate | None, confidence: float) -> Band:
        other = band if periods is None or self.drift_allowance is not None else periods.t_interval(confidence)
        return max(band, other, key=lambda each: each.margin)


@dataclass(frozen=True, kw_only=True)
class Segment:
    """The largest size's predictions, scored on some of the rows."""

    name: str
    rows: int
    curves: Curves | None = None
    holdout: HoldoutNoise | None = None
    trouble: str | None = None
    """Why it has no score."""


@dataclass(frozen=True)
class Removal:
    """A model with and without one column, trained on the same rows and scored on the same rows."""

    column: str
    curves: Curves
    """One point for the model with the column, and then one for the model without it."""
    twins: tuple[str, ...] = ()
    """The columns that say nearly the same, and were taken out with it."""

    def loss(self, confidence: float) -> Band:
        [whole], [reduced] = self.curves.models.values()
        return self.curves.gain(whole, reduced, confidence)


@dataclass(frozen=True, kw_only=True)
class Site:
    """The largest size's predictions, scored on one held-out group or area. Of many, only the worst has a name."""

    rows: int
    score: float
    name: str = ""
    estimate: Estimate | None = None
    """From resampling its own rows, where the sites are few enough to list."""
    variance_share: float | None = None
    """The variance of its target over that of all rows, where `score` is an R² that divides by the latter."""


@dataclass(frozen=True)
class HeldOutAreas:
    """One size of a study by row that has coordinates, in the folds of a study by place with areas of this width."""

    km: float
    curves: Curves


@dataclass(frozen=True)
class ClassGains:
    """The AUC gained by going from half of a class's training rows to all of them."""

    rare: float
    common: float
    variance: float
    """Of the difference between the two."""


@dataclass(frozen=True)
class RareClass:
    label: str
    variance_share: float
    """The share of AUC's variance on a test that comes from the rows of this class."""
    gains: ClassGains | None


@dataclass(frozen=True, kw_only=True)
class Evidence:
    curves: Curves
    holdout: HoldoutNoise
    folds: int
    distinct_rows: int
    complete: bool
    """False for a cancelled study."""
    segments: tuple[Segment, ...] = ()
    removals: tuple[Removal, ...] = ()
    sites: tuple[Site, ...] = ()
    behaviour: Behaviour = field(default_factory=Behaviour)
    by_row: Curves | None = None
    """One point: the largest size of the same study by row."""
    generous: Curves | None = None
    """One point: the score with the columns and copies that the study kept from the model by itself."""
    new_areas: HeldOutAreas | None = None
    lead_of_more_sites: Estimate | None = None
    """The score on half the rows of every site, less the score on all the rows of half the sites."""
    rare_class: RareClass | None = None
    orders_rows: bool = False
    """For two classes: whether AUC is clearly above chance, which shows on fewer rows than a gain in profit does."""
    predicted_rows: int | None = None
    """The size whose held-out predictions gave `holdout` and `segments`, where that may not be the advised one."""
    test_may_lack_class: bool = False
    """Whether a strategy stays advised even though its test set lacks a class."""

    @property
    def predicted_at(self) -> Point:
        return next((each for each in self.curves.main if each.size.rows == self.predicted_rows), self.curves.advised)
