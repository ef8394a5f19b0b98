"""A study's measurements together with all the advice that follows from them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from splitsize_core.advice import verdicts
from splitsize_core.advice.claims import Claim, assess_claim
from splitsize_core.advice.forecast import FORECAST_REACH
from splitsize_core.advice.more_data import MoreData, more_data
from splitsize_core.advice.segments import SegmentScore, segment_scores
from splitsize_core.advice.splits import Alternative, Recommendation, Split, Splits
from splitsize_core.advice.strategies import Strategies, Strategy
from splitsize_core.advice.targets import check_claim, with_margin_as_number
from splitsize_core.curves.evidence import Curves, Evidence, Size
from splitsize_core.data import DataSummary
from splitsize_core.data.wording import class_words
from splitsize_core.errors import Notice
from splitsize_core.intervals.bands import Band
from splitsize_core.modeling.metrics import Metric
from splitsize_core.sampling.final_split import Layout
from splitsize_core.sampling.schemes import scheme_for
from splitsize_core.settings import Settings

_FORECAST_STEPS = (1, 1.25, 1.5, 2, 3, 4, 5, 6, 8, FORECAST_REACH)


@dataclass(frozen=True, kw_only=True)
class Record:
    """What a saved study keeps. Everything else is worked out from it again."""

    data: DataSummary
    settings: Settings
    evidence: Evidence
    layout: Layout
    notices: tuple[Notice, ...]
    versions: dict[str, str]


class Findings:
    def __init__(self, record: Record) -> None:
        self.curves: Curves = record.evidence.curves
        self.metric: Metric = self.curves.definition
        check_claim(record.settings.claim, self.metric)
        self.data, self.settings = record.data, with_margin_as_number(record.settings, self.curves)
        self.record = replace(record, settings=self.settings)
        self.scheme = scheme_for(record.settings)
        self.splits = Splits(record.evidence, record.layout, self.settings)

    @property
    def model_label(self) -> str:
        return next(iter(self.curves.models))

    @property
    def rare_label(self) -> str | None:
        """The rarest class with its column, as in "Churn = Yes"."""
        rare = self.record.layout.rare_class
        return None if rare is None else class_words(self.data.target, list(self.data.classes)[rare])

    @property
    def complete(self) -> bool:
        return self.record.evidence.complete

    @property
    def tolerance(self) -> float:
        return self.settings.tolerance or self.metric.default_tolerance(self.record.evidence.predicted_at.mean)

    @cached_property
    def score(self) -> Band:
        """At the largest size measured."""
        return self.curves.band(self.curves.largest, self.settings.confidence)

    @cached_property
    def over_baseline(self) -> Band:
        return self.curves.gain(self.curves.largest, self.curves.baseline, self.settings.confidence)

    @property
    def beats_guessing(self) -> bool:
        return self.over_baseline.low > 0

    @cached_property
    def recommendation(self) -> Recommendation:
        return self.splits.recommend()

    @cached_property
    def alternatives(self) -> list[Alternative]:
        return self.splits.alternatives(self.recommendation)

    @cached_property
    def adopted(self) -> Alternative | None:
        ratio = self.settings.split
        return None if ratio is None else next(each for each in self.alternatives if each.ratio == ratio)

    @property
    def chosen(self) -> Split:
        """The single split that the split files follow."""
        return self.adopted or self.recommendation

    @cached_property
    def enough(self) -> Size:
        return verdicts.enough_rows(self.curves, self.tolerance, self.settings.confidence)

    @cached_property
    def strategies(self) -> Strategies:
        target = self.recommendation.target_margin
        return Strategies(
            self.curves, self.record.layout, self.settings, self.splits, self.chosen, target, self.tolerance
        )

    @property
    def strategy(self) -> Strategy:
        """The one recommended, or the one that the user adopted."""
        asked = self.settings.strategy
        return self.strategies.by_name[self.strategies.recommended if asked == "auto" else asked]

    @cached_property
    def more_data(self) -> MoreData:
        return more_data(self.curves, self.splits, self.record.layout, self.settings, self.strategy, self.tolerance)

    @cached_property
    def claim(self) -> Claim | None:
        level, layout = self.settings.claim, self.record.layout
        if level is None:
            return None
        subject_size = layout.group_size if layout.subjects_in(1) else None
        claim = assess_claim(
            level,
            self.curves,
            self.record.evidence.holdout,
            self.settings.confidence,
            self.strategy.margin,
            layout.rare_share,
            subject_size,
        )
        return claim if claim.test_rows else replace(claim, training_rows=self.splits.rows_for_score(level).likely)

    @cached_property
    def segments(self) -> list[SegmentScore]:
        # Cross-validation tests on every row that its folds hold out.
        plan = self.scheme.fold_plan(self.record.layout, 0)
        tested = self.strategy.test or plan[-1].end - plan[0].start
        target = self.recommendation.target_margin
        return segment_scores(self.record.evidence.segments, self.data.rows, tested, target, self.settings.confidence)

    @cached_property
    def yardstick(self) -> verdicts.Yardstick | None:
        return verdicts.yardstick(self.curves, self.settings.confidence)

    @cached_property
    def comparisons(self) -> list[verdicts.Comparison]:
        others = list(self.curves.models)[1:]
        found = [verdicts.compare(self.curves, label, self.tolerance, self.settings.confidence) for label in others]
        return [comparison for comparison in found if comparison is not None]

    @cached_property
    def forecast(self) -> pd.DataFrame:
        rows = np.round(np.array(_FORECAST_STEPS) * self.curves.largest.size.rows)
        return self.splits.smooth_curve(rows).astype({"rows": int})

    @cached_property
    def spreads(self) -> tuple[float, float] | None:
        """The refit spread and the hold-out noise, each as SD·√rows, for the 80/20 paper's argument."""
        largest, holdout = self.curves.largest, self.record.evidence.holdout
        if largest.refit_variance is None or not holdout.sd_per_row[-1][1]:
            return None
        return math.sqrt(largest.refit_variance * largest.size.rows), holdout.widening * holdout.sd_per_row[-1][1]
