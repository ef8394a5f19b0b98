"""The three ways to evaluate a model, each priced on the study's rows, and the one to advise."""

import math
from dataclasses import dataclass
from typing import Literal

from splitsize_core.advice.splits import Split, Splits
from splitsize_core.curves.evidence import Curves
from splitsize_core.intervals.bands import quantile
from splitsize_core.sampling.final_split import Layout
from splitsize_core.sampling.schemes import scheme_for
from splitsize_core.settings import Settings

LARGEST_TEST_SHARE = 0.3
USUAL_TEST_SHARE = 0.2
# The band already holds part of the spread between refits. With all of it added, benchmarks/backtest.py finds the
# margin 1.5 times as wide as needed.
_REFIT_WEIGHT = 0.5

Ground = Literal["asked", "scheme", "split suffices", "test suffices", "too imprecise", "too costly"]


@dataclass(frozen=True, kw_only=True)
class Strategy:
    name: str
    train: int
    """The rows that the shipped model is trained on."""
    test: int
    """The untouched test rows."""
    folds: int
    """How many folds choose the model; 0 for one split."""
    margin: float
    expected_score: float
    """Of the shipped model."""
    score_given_up: float
    """Against training on all rows."""


@dataclass(frozen=True, kw_only=True)
class ChosenStrategy(Strategy):
    reason: str
    recommended: str
    """The name of the one advised, which differs from `name` where the user adopted another."""


class Strategies:
    def __init__(
        self,
        curves: Curves,
        layout: Layout,
        settings: Settings,
        splits: Splits,
        single: Split,
        target: float,
        tolerance: float,
    ) -> None:
        self._curves, self._layout, self._settings, self._splits = curves, layout, settings, splits
        self._scheme, self._metric = scheme_for(settings), curves.definition
        self._target, self._tolerance = target, tolerance
        self._on_all_rows = float(splits.smooth_curve([layout.rows])["mean"].iloc[0])
        smallest = splits.smallest_test(target, LARGEST_TEST_SHARE)
        self._test_meets_margin = smallest is not None
        if smallest is not None and self._given_up(smallest) > tolerance:
            smallest = None
        self._test_suffices = smallest is not None
        self._tests = {"split": single, "cv_test": smallest or splits.with_test(USUAL_TEST_SHARE * layout.rows)}
        self.by_name = {name: self._with_test(name, split) for name, split in self._tests.items()}
        self.by_name["cv"] = self._cross_validation()
        self.recommended, self.ground = self._recommend()

    def test_split(self, name: str) -> Split | None:
        """The split that holds a strategy's test set."""
        return self._tests.get(name)

    def _recommend(self) -> tuple[str, Ground]:
        settings, single = self._settings, self.by_name["split"]
        if settings.split is not None or settings.parts != Settings.parts or settings.max_holdout is not None:
            return "split", "asked"
        if self._scheme.strategy is not None:
            return self._scheme.strategy[0], "scheme"
        if single.margin <= self._target and single.score_given_up <= self._tolerance:
            return "split", "split suffices"
        if self._test_suffices:
            return "cv_test", "test suffices"
        return "cv", "too costly" if self._test_meets_margin else "too imprecise"

    def _given_up(self, split: Split) -> float:
        return max(self._metric.sign * (self._on_all_rows - split.expected_score), 0.0)

    def _folds(self, test_rows: int) -> int:
        return len(self._scheme.fold_plan(self._layout, test_rows))

    def _with_test(self, name: str, split: Split) -> Strategy:
        return Strategy(
            name=name,
            train=split.train,
            test=split.test,
            folds=0 if name == "split" else self._folds(split.test),
            margin=split.margin,
            expected_score=split.expected_score,
            score_given_up=self._given_up(split),
        )

    def _cross_validation(self) -> Strategy:
        """The folds score models of four fifths of the rows, and the promise is about the one trained on all.

        So to the band's own margin are added how one fit differs from the next, and the gain from the last fifth.
        """
        rows, top = self._layout.rows, self._curves.largest
        in_folds = float(self._splits.smooth_curve([round(self._scheme.pool_share * rows)])["mean"].iloc[0])
        refits = quantile(self._settings.confidence) * math.sqrt((top.refit_variance or 0.0) * top.size.rows / rows)
        margin = math.hypot(
            self._splits.cross_validation_margin(), _REFIT_WEIGHT * refits, self._on_all_rows - in_folds
        )
        return Strategy(
            name="cv",
            train=rows,
            test=0,
            folds=self._folds(0),
            margin=min(margin, self._metric.widest_margin),
            expected_score=self._on_all_rows,
            score_given_up=0.0,
        )
