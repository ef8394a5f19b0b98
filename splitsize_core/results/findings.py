"""A study's measurements together with all the advice that follows from them."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from splitsize_core.checks.dependence.subjects import subject_word
from splitsize_core.datasets.dataset import DataSummary
from splitsize_core.engine.curves.evidence import Evidence, Point, Size
from splitsize_core.engine.curves.sites import MOST_LISTED
from splitsize_core.errors import Notice, Remedy
from splitsize_core.results.advice import verdicts
from splitsize_core.results.advice.candidates import BestModel, CandidateScore, Overtaking, candidate_scores
from splitsize_core.results.advice.choosing import ChoiceCost
from splitsize_core.results.advice.claims import Claim
from splitsize_core.results.advice.goals import check_claim
from splitsize_core.results.advice.more_data import MoreData, more_data
from splitsize_core.results.advice.outlook import (
    HeldOutScore,
    NewAreas,
    Outlook,
    each_beats_baseline,
    new_areas,
    outlook_from,
    period_scores,
    site_scores,
)
from splitsize_core.results.advice.purchase import Gains, Market
from splitsize_core.results.advice.reliance import (
    ColumnReliance,
    column_to_ask_about,
    reliance,
    reliance_on_only_column,
    strong_columns,
)
from splitsize_core.results.advice.splits import Alternative, Recommendation, Split, Splits
from splitsize_core.results.advice.strategies import Strategies, Strategy
from splitsize_core.results.advice.window import Window
from splitsize_core.results.forecast import FORECAST_REACH
from splitsize_core.results.score_findings import ScoreFindings
from splitsize_core.settings import Settings
from splitsize_core.splitting.final_split import Layout
from splitsize_core.splitting.schemes import scheme_for
from splitsize_core.stats.intervals.bands import Band, Banded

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
    own_objects: Any = field(default=None, compare=False)
    """The model and the metric as the user gave them, which may be Python objects. They are never saved."""


def with_known_columns(record: Record, include: tuple[str, ...]) -> Record:
    """Add columns to the setting `include`, and to each remedy that sets `include` and does not exclude them."""
    added = [name for name in include if name not in record.settings.include]

    def updated(remedy: Remedy) -> Remedy:
        if "include" not in remedy.changes:
            return remedy
        kept = [name for name in added if name not in remedy.changes.get("exclude", ())]
        return replace(remedy, changes=remedy.changes | {"include": [*remedy.changes["include"], *kept]})

    notices = tuple(replace(notice, remedies=tuple(map(updated, notice.remedies))) for notice in record.notices)
    return replace(record, settings=record.settings.change(include=include), notices=notices)


class Findings(ScoreFindings):
    def __init__(self, record: Record) -> None:
        evidence = record.evidence
        super().__init__(
            record.data, record.settings, record.layout, evidence.curves, evidence.holdout, evidence.segments
        )
        check_claim(self.settings.claim, self.metric)
        self.record = replace(record, settings=self.settings)
        self.behaviour = evidence.behaviour
        self.scheme = scheme_for(self.settings)
        self.splits = Splits(evidence, self.layout, self.settings)

    @property
    def tested_rows(self) -> int:
        # Cross-validation tests on every row that its folds hold out.
        plan = self.scheme.fold_plan(self.layout, 0)
        return self.strategy.test or plan[-1].end - plan[0].start

    @property
    def test_margin(self) -> float:
        return self.strategy.margin

    @property
    def predicted_at(self) -> Point:
        return self.record.evidence.predicted_at

    @property
    def complete(self) -> bool:
        return self.record.evidence.complete

    @property
    def tolerance(self) -> float:
        return self.splits.tolerance

    @cached_property
    def over_baseline(self) -> Band:
        return self.curves.over_baseline(self.settings.confidence)

    @property
    def beats_guessing(self) -> bool:
        # Two or three sites give a band so wide that it holds the baseline, even where each site clearly beats it.
        return self.over_baseline.low > 0 or (
            self.layout.has_few_groups and each_beats_baseline(self.record.evidence, self.settings.confidence)
        )

    @property
    def loses_to_baseline(self) -> bool:
        """By time, the baseline is a forecast that can be used, so a model that scores worse has no use."""
        return bool(self.curves.periods) and self.over_baseline.mean < 0

    @property
    def scored_its_test(self) -> bool:
        """Whether the study's last period holds the latest rows, which any test by time holds too."""
        return bool(self.curves.periods) and self.curves.periods[-1][1] == self.layout.cuts[0].time_before

    @property
    def unit_word(self) -> str:
        """What sentences call one period, site or area."""
        unit = self.scheme.outlook_unit
        return subject_word(f"{self.settings.group}") if unit == "site" else unit or "row"

    @property
    def window(self) -> Window | None:
        return self.splits.window

    @cached_property
    def held_out_scores(self) -> list[HeldOutScore]:
        """Of each period, or of each site or area that has a score."""
        if self.scheme.outlook_unit == "period":
            return period_scores(self.curves, self.curves.advised)
        return site_scores(self.record.evidence, self.settings.confidence)

    @property
    def sites(self) -> list[HeldOutScore]:
        return self.held_out_scores if 0 < len(self.record.evidence.sites) <= MOST_LISTED else []

    @cached_property
    def outlook(self) -> Outlook | None:
        return outlook_from(self.held_out_scores, self.scheme.outlook_unit, self.curves, self.settings.confidence)

    @cached_property
    def by_row(self) -> Banded | None:
        if (curves := self.record.evidence.by_row) is None:
            return None
        return Banded(*curves.band(curves.largest, self.settings.confidence))

    @property
    def by_row_flatters(self) -> bool:
        if self.by_row is None:
            return False
        return self.metric.sign * (self.by_row.mean - self.score.mean) > max(self.by_row.band.margin, self.tolerance)

    @cached_property
    def new_areas(self) -> NewAreas | None:
        return new_areas(self.record.evidence, self.settings.confidence)

    @cached_property
    def scored_segments(self) -> list[HeldOutScore]:
        return [
            HeldOutScore(name=each.name, rows=each.rows, mean=each.mean, low=each.low, high=each.high)
            for each in self.segments
            if each.mean is not None
        ]

    @cached_property
    def reliance(self) -> list[ColumnReliance]:
        if len(self.data.features) == 1 and self.complete:
            return [reliance_on_only_column(next(iter(self.data.features)), self.curves, self.settings.confidence)]
        return reliance(self.record.evidence.removals, self.score.mean, self.settings.confidence)

    @property
    def leaking(self) -> list[str]:
        """The columns that a warning says give the target away."""
        return [name for notice in self.record.notices if notice.code == "possible_leak" for name in notice.columns]

    def only_confirms(self, include: tuple[str, ...]) -> bool:
        """Whether this new value of the setting would change neither the columns in use nor a warning about them."""
        added = set(include) - set(self.settings.include)
        return set(self.settings.include) <= set(include) and added <= self.data.features.keys() - set(self.leaking)

    @cached_property
    def strong_columns(self) -> list[ColumnReliance]:
        return strong_columns(self.reliance, self.score.mean, self.metric)

    @cached_property
    def asked_about(self) -> ColumnReliance | None:
        """A row's place, time and series are known beforehand, and a leak has a warning of its own."""
        settings = self.settings
        roles = [*(settings.place or ()), *filter(None, (settings.time, settings.series))]
        places = [name for notice in self.record.notices if notice.code == "possible_place" for name in notice.columns]
        known = [*roles, *(part for role in roles for part in role.split("+")), *places]
        return column_to_ask_about(self.strong_columns, self.data.features, [*known, *self.leaking])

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

    @property
    def saves_rows(self) -> bool:
        """Whether `enough` is so much smaller than the largest size that it is worth using for experiments."""
        is_worth_training = self.window is None and not self.loses_to_baseline
        return is_worth_training and self.enough.rows <= 0.75 * self.curves.largest.size.rows

    @cached_property
    def strategies(self) -> Strategies:
        return Strategies(
            self.record.evidence,
            self.layout,
            self.settings,
            self.splits,
            self.chosen,
            self.target_margin,
            self.tolerance,
        )

    @property
    def strategy(self) -> Strategy:
        """The one recommended, or the one that the user adopted."""
        automatic = "split" if self.strategies.asked else self.strategies.recommended
        return self.strategies.by_name[automatic if self.settings.strategy == "auto" else self.settings.strategy]

    def gives_score(self, way: Split | Strategy) -> bool:
        """False where its test set lacks a class that the metric cannot do without."""
        split = self.strategies.test_split(way.name) if isinstance(way, Strategy) else way
        return split is None or self.splits.gives_score(split)

    @cached_property
    def selection(self) -> ChoiceCost | None:
        """Without a validation set, the rows that the folds hold out choose the model."""
        if self.splits.choosing is None:
            return None
        strategy = self.strategy
        rows = self.chosen.validation if strategy.name == "split" else 0
        if not rows:
            rows = sum(fold.end - fold.start for fold in self.scheme.fold_plan(self.layout, strategy.test))
        return self.splits.choosing.cost(rows, has_test=strategy.test > 0)

    @cached_property
    def models(self) -> list[CandidateScore]:
        return candidate_scores(self.curves, self.settings.confidence)

    @property
    def best_model(self) -> BestModel:
        return self.splits.best_model

    @cached_property
    def overtaking(self) -> Overtaking | None:
        return self.best_model.overtaking(self.tolerance) if self.beats_guessing else None

    @cached_property
    def gains(self) -> Gains:
        return Gains(self.curves, self.best_model, self.layout.rows, self.settings.confidence)

    @property
    def market(self) -> Market | None:
        """None where a purchase has no worth in money."""
        return None if self.more_data.worth is None else Market.of(self.gains, self.settings)

    @cached_property
    def more_data(self) -> MoreData:
        """What the extra rows of the settings would buy."""
        linear = self.yardstick
        is_ahead = linear and linear.verdict == "ahead" and linear.rows == self.curves.largest.size.rows
        return self._more_data(
            self.settings, linear.lead if linear and is_ahead and self.doubling.verdict == "yes" else None
        )

    @cached_property
    def doubling(self) -> MoreData:
        """What as many rows again would buy. This is the verdict on more data, whatever purchase is being weighed."""
        return self._more_data(self.settings.change(extra_rows=None, row_cost=None))

    def _more_data(self, settings: Settings, linear_lead: float | None = None) -> MoreData:
        about = self.record.evidence, self.gains, self.layout, settings, self.strategy, self.tolerance
        return more_data(
            *about,
            has_skill=self.beats_guessing,
            lacks_largest_sizes=self.lacks_largest_sizes,
            margin_to_reach=self.target_margin if self.rows_narrow_the_margin else None,
            linear_lead=linear_lead,
        )

    @property
    def rows_narrow_the_margin(self) -> bool:
        """False where the test gives no score, or is one horizon long however many older rows there are."""
        horizon = self.layout.horizon
        return self.gives_score(self.strategy) and (horizon is None or self.strategy.test != horizon.test_rows)

    @property
    def lacks_largest_sizes(self) -> bool:
        """As a provisional study does, and one that was cancelled early."""
        return not self.complete and self.curves.largest.size.fraction < max(self.settings.grid or (1,))

    @cached_property
    def claim(self) -> Claim | None:
        claim = super().claim
        if claim is not None and not self.gives_score(self.strategy):
            claim = replace(claim, chance=0.0)
        if claim is None or claim.test_rows:
            return claim
        return replace(claim, training_rows=self.splits.rows_for_score(claim.level).likely)

    @cached_property
    def yardstick(self) -> verdicts.Yardstick | None:
        # The automatic model has tried a linear model itself.
        return None if self.curves.chosen else verdicts.yardstick(self.curves, self.tolerance, self.settings.confidence)

    @cached_property
    def comparisons(self) -> list[verdicts.Comparison]:
        others = list(self.curves.models)[1:]
        found = [verdicts.compare(self.curves, label, self.tolerance, self.settings.confidence) for label in others]
        return [comparison for comparison in found if comparison is not None]

    @cached_property
    def forecast(self) -> pd.DataFrame:
        rows = np.round(np.array(_FORECAST_STEPS) * self.curves.largest.size.rows)
        table = self.splits.smooth_curve(rows).astype({"rows": int})
        # The first line is the size that was measured, so it shows that score's own band.
        table.loc[0, ["mean", "low", "high"]] = list(self.curves.band(self.curves.largest, self.settings.confidence))
        return table

    @cached_property
    def sds_per_row(self) -> tuple[float, float] | None:
        """The standard deviations between refits and between hold-outs, each times √rows, for the 80/20 paper's
        formula.
        """
        largest, holdout = self.curves.largest, self.holdout
        if largest.refit_variance is None or not holdout.sd_per_row[-1][1]:
            return None
        return math.sqrt(largest.refit_variance * largest.size.rows), holdout.widening * holdout.sd_per_row[-1][1]
