"""What any split would give, and the one to recommend."""

import math
from bisect import bisect_left
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from splitsize_core.arrays import Values
from splitsize_core.engine.curves.evidence import Evidence
from splitsize_core.results.advice.candidates import BestModel
from splitsize_core.results.advice.choosing import ModelChoice
from splitsize_core.results.advice.goals import tolerance_for
from splitsize_core.results.advice.rules_of_thumb import gholamy_share, joseph_test_share
from splitsize_core.results.advice.window import advised_window
from splitsize_core.results.forecast import RowsForScore
from splitsize_core.settings import Settings, parse_ratio
from splitsize_core.splitting.final_split import Layout, Parts
from splitsize_core.splitting.schemes import scheme_for
from splitsize_core.stats.intervals.bands import Band, quantile
from splitsize_core.stats.intervals.holdout_noise import MOST_ROWS

USUAL_RATIOS = ("50/50", "70/30", "75/25", "80/20", "90/10", "60/20/20", "70/15/15", "80/10/10")
DEFAULT_CAP = {3: 0.2, 2: 0.3}
_MOST_SIZES = 2_000
# The weight of the variation between refits in the margin of cross-validation. The band already includes a part of it,
# and with a weight of 1, benchmarks/backtest.py finds that margin 1.5 times as wide as needed.
_REFIT_WEIGHT = 0.5

Limit = Literal["margin", "score", "cap", "horizon"]


@dataclass(frozen=True, kw_only=True)
class Split(Parts):
    name: str
    margin: float
    expected_score: float
    expected_low: float
    expected_high: float
    """With `expected_low`, the range for what this split's test set will show. NaN where it gives no score."""
    projected: bool
    """Whether it trains on more rows than were measured."""


@dataclass(frozen=True, kw_only=True)
class Recommendation(Split):
    target_margin: float
    limited_by: Limit
    rows_for_margin: int | None
    """None where no number of rows would do."""
    rare_rows_for_margin: int | None
    groups_for_margin: int | None
    cross_validation_margin: float


@dataclass(frozen=True, kw_only=True)
class Alternative(Split):
    ratio: str
    """What to give as `split` to adopt it."""
    score_given_up: float
    """The expected score lost, compared with the recommended split. It is negative where this split trains on more
    rows.
    """


class RowsForMargin(NamedTuple):
    """The test rows that a margin takes, with their rows of the rarest class and their subjects."""

    rows_for_margin: int | None
    rare_rows_for_margin: int | None
    groups_for_margin: int | None


def rows_for_margin(rows: int, layout: Layout) -> RowsForMargin:
    if rows >= MOST_ROWS:
        return RowsForMargin(None, None, None)
    return RowsForMargin(rows, layout.rare_rows_in(rows), layout.subjects_in(rows))


class Splits:
    def __init__(self, evidence: Evidence, layout: Layout, settings: Settings) -> None:
        self._evidence, self._layout, self._settings = evidence, layout, settings
        self._metric = evidence.curves.definition
        curves = evidence.curves
        self._largest = curves.largest
        self.window = advised_window(curves, layout, settings.confidence)
        self.best_model = BestModel(curves)
        self.forecast, self.reach = self.best_model.chosen_forecast, self.best_model.reach
        self.tolerance = tolerance_for(settings, self._metric, evidence.predicted_at.mean)
        self.choosing = None
        if settings.candidates is not None:
            self.choosing = ModelChoice(evidence, layout, settings.candidates, self.tolerance)

    def smooth_curve(self, rows: Values | list[int]) -> pd.DataFrame:
        """The fitted learning curve. It is held level beyond the reach of a forecast.

        A fitted curve cannot fall. So where older rows hurt, the measured one is used, and is held level at its ends.
        """
        if self.window is not None:
            curves = self._evidence.curves
            measured = [point.size.rows for point in curves.all_points]
            bands = pd.DataFrame([curves.band(point, self._settings.confidence) for point in curves.all_points])
            return pd.DataFrame({"rows": rows} | {name: np.interp(rows, measured, bands[name]) for name in bands})
        return self.forecast.table(np.minimum(rows, self.reach), self._settings.confidence)

    def rows_for_score(self, score: float) -> RowsForScore:
        return self.forecast.rows_for(score, self._settings.confidence)

    def margin(self, test_rows: Values | int) -> Values:
        effective_rows = self._layout.effective_rows(np.asarray(test_rows))
        holdout, confidence = self._evidence.holdout, self._settings.confidence
        # Small groups count as more rows than they hold.
        least = holdout.least_margin(test_rows, self._metric, confidence)
        return np.asarray(np.maximum(holdout.margin(effective_rows, self._metric, confidence), least))

    def tradeoff(self, largest_share: float) -> pd.DataFrame:
        """The expected score and its test margin as each hold-out grows."""
        most = largest_share * self._layout.rows
        test = self._possible_sizes(min(self._layout.least_test_rows, most / 8), most)
        test = test[np.unique(np.searchsorted(test, np.linspace(test[0], test[-1], 120)))]
        train = self._train_rows(test)
        scores = self.smooth_curve(train)["mean"].to_numpy()
        return pd.DataFrame({"test": test, "train": train, "expected_score": scores, "margin": self.margin(test)})

    def recommend(self) -> Recommendation:
        """By time each hold-out is one horizon long, unless the user set a limit of their own."""
        settings, layout, horizon = self._settings, self._layout, self._layout.horizon
        target = settings.margin or self._metric.default_margin(self._evidence.predicted_at.mean)
        needed = self._evidence.holdout.rows_for(target, self._metric, settings.confidence)
        limited_by: Limit = "horizon"
        if horizon and settings.max_holdout is None:
            validation, test = horizon.validation_rows, horizon.test_rows
        else:
            test, limited_by = self._grow_holdout(target, needed)
            validation = self._rows_for_choosing or test
        return Recommendation(
            **asdict(self._split("Recommended", layout.place(validation * (settings.parts - 2), test))),
            target_margin=target,
            limited_by=limited_by,
            **rows_for_margin(needed, layout)._asdict(),
            cross_validation_margin=self.cross_validation_margin(),
        )

    def _grow_holdout(self, target: float, needed: int) -> tuple[int, Limit]:
        """Grow the hold-outs until the margin is met, more score is lost than margin gained, or the cap is reached."""
        settings, most = self._settings, self._largest_holdout
        test = self._possible_sizes(min(self._layout.least_test_rows, most), most, including=needed)
        margins = self.margin(test)
        scores = self._metric.sign * self.smooth_curve(self._train_rows(test))["mean"].to_numpy()
        # For very small tests the margin is capped at the metric's range and does not fall yet. That is no reason to
        # stop.
        costly = (np.diff(scores) < np.diff(margins)) & (np.diff(margins) < 0) & (settings.margin is None)
        stop = int(np.argmax((margins <= target) | np.r_[costly, True]))
        if margins[stop] <= target:
            return int(test[stop]), "margin"
        return int(test[stop]), "score" if stop < len(costly) else "cap"

    @property
    def _largest_holdout(self) -> float:
        settings, rows = self._settings, self._layout.rows
        cap = settings.max_holdout or round(DEFAULT_CAP[settings.parts] * rows)
        return min(cap if cap > 1 else cap * rows, (rows - 2) / (settings.parts - 1))

    @cached_property
    def _rows_for_choosing(self) -> int | None:
        """The smallest sound validation set that chooses well, or else the largest allowed.

        None where the number of candidates is not known, and the validation set is as large as the test set.
        """
        if self.choosing is None:
            return None
        most, needed = self._largest_holdout, self.choosing.needed_rows
        sizes = self._possible_sizes(min(self._layout.least_test_rows, most), most, including=needed).tolist()
        return int(sizes[min(bisect_left(sizes, True, key=self.choosing.chooses_well), len(sizes) - 1)])

    def smallest_test(self, target: float, largest_share: float) -> Split | None:
        """Training and the smallest sound test set that meets a margin, if one within this share does."""
        most = largest_share * self._layout.rows
        needed = self._evidence.holdout.rows_for(target, self._metric, self._settings.confidence)
        test = self._possible_sizes(min(self._layout.least_test_rows, most), most, including=needed)
        enough = test[(self.margin(test) <= target) & (test <= most) & (test >= self._layout.least_test_rows)]
        return self.with_test(enough[0]) if len(enough) else None

    def with_test(self, rows: float) -> Split:
        """Where older rows hurt, it trains on the window only."""
        parts = self._layout.place(0, rows)
        return self._split(
            "Train and test", self._layout.within_window(parts, self.window.rows) if self.window else parts
        )

    def alternatives(self, recommended: Split) -> list[Alternative]:
        joseph = joseph_test_share(self._evidence.distinct_rows)
        ratios = {ratio: ratio for ratio in USUAL_RATIOS} | {
            "80/20 paper's rule": f"{100 * gholamy_share():g}/{100 - 100 * gholamy_share():g}",
            "Joseph's rule": f"{100 - 100 * joseph:.4f}/{100 * joseph:.4f}",
        }
        if (typed := self._settings.split) is not None and typed not in ratios.values():
            ratios[typed] = typed
        return [self.alternative(ratio, recommended, name) for name, ratio in ratios.items()]

    def alternative(self, ratio: str, recommended: Split, name: str | None = None) -> Alternative:
        _, validation, test = parse_ratio(ratio)
        split = self._split(name or ratio, self._layout.place_shares(validation, test))
        given_up = self._metric.sign * (recommended.expected_score - split.expected_score)
        return Alternative(**asdict(split), ratio=ratio, score_given_up=given_up + 0.0)

    def _split(self, name: str, parts: Parts) -> Split:
        margin = min(
            float(self.margin(parts.test)) * self._noise_against_window(parts.train), self._metric.widest_margin
        )
        _, mean, low, high = self.smooth_curve([parts.train]).iloc[0]
        others = math.hypot(margin, self._refit_margin(parts.train))
        expected = Band(mean, mean - math.hypot(mean - low, others), mean + math.hypot(high - mean, others))
        expected = expected.within(self._metric.bounds)
        if not self.gives_score(parts):
            expected = Band(mean, math.nan, math.nan)
            margin = self._metric.widest_margin if math.isfinite(self._metric.widest_margin) else margin
        return Split(
            **asdict(parts),
            name=name,
            margin=margin,
            expected_score=expected.mean,
            expected_low=expected.low,
            expected_high=expected.high,
            projected=parts.train > self._largest.size.rows + 1,
        )

    def _noise_against_window(self, train_rows: int) -> float:
        """The margins come from the window's predictions. Older rows make the errors larger and a test noisier."""
        curves = self._evidence.curves
        if self.window is None or train_rows <= self.window.rows or not curves.row_variance(curves.advised):
            return 1.0
        sizes, variances = zip(
            *((point.size.rows, curves.row_variance(point)) for point in curves.all_points), strict=True
        )
        return math.sqrt(np.interp(train_rows, sizes, variances) / curves.row_variance(curves.advised))

    def gives_score(self, parts: Parts) -> bool:
        """False where the test set lacks a class that the metric cannot do without."""
        metric, is_binary = self._metric, len(self._layout.class_rows) == 2
        needs_class = (
            metric.reads == "ranking" or (metric.needs_every_class and is_binary) or metric.with_divisor is not None
        )
        return not (needs_class and parts.rare_rows in (0, parts.test))

    def expected_score(self, train_rows: int) -> float:
        return float(self.smooth_curve([train_rows])["mean"].iloc[0])

    def cross_validation_margin(self) -> float:
        """The margin with which cross-validation predicts the score of the final model, which trains on all the rows.

        The folds' models train on only four fifths of the rows. So this combines the band's own margin, the variation
        between refits, and the expected gain from the last fifth.
        """
        curves, rows = self._evidence.curves, self._layout.rows
        if self.window is not None:
            return curves.band(curves.advised, self._settings.confidence).margin
        # A study by time scores every one of its periods, although they hold only some of the rows.
        all_scored = curves.periods or curves.scored_rows == rows
        own = curves.band(self._largest, self._settings.confidence).margin if all_scored else float(self.margin(rows))
        few_groups = self._layout.has_few_groups
        in_folds = round(rows * (1 - 1 / curves.scored_units if few_groups else scheme_for(self._settings).pool_share))
        if self._layout.horizon:
            in_folds = self._largest.size.rows
        last_fifth = self.expected_score(rows) - self.expected_score(in_folds)
        return min(math.hypot(own, _REFIT_WEIGHT * self._refit_margin(rows), last_fifth), self._metric.widest_margin)

    def _refit_margin(self, train_rows: int) -> float:
        variance = (self._largest.refit_variance or 0.0) * self._largest.size.rows / train_rows
        return quantile(self._settings.confidence) * math.sqrt(variance)

    def _train_rows(self, test: Values) -> Values:
        validation = (self._settings.parts - 2) * (self._rows_for_choosing or test)
        return np.asarray(np.maximum(self._layout.rows - validation - test, 1))

    def _possible_sizes(self, least: float, most: float, including: int = 0) -> Values:
        """Ascending test sizes that a cut allows, with at least one."""
        most = max(math.floor(round(most, 6)), 1)
        least = min(max(math.ceil(round(least, 6)), 1), most)
        if not self._layout.cuts:
            sizes = np.r_[np.geomspace(least, most, _MOST_SIZES).round(), np.clip(including, least, most)]
            return np.unique(sizes.astype(int))
        cuts = np.array([cut.rows for cut in self._layout.cuts[1:]])
        allowed = cuts[: max(int(np.searchsorted(cuts, most, side="right")), 1)]
        return np.asarray(allowed[min(int(np.searchsorted(allowed, least)), len(allowed) - 1) :])
