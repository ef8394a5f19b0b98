"""The three ways to evaluate a model, each with its margin and its cost in score, and the one to advise."""

from dataclasses import dataclass
from typing import Literal

from splitsize_core.engine.curves.evidence import Evidence
from splitsize_core.results.advice.splits import Split, Splits
from splitsize_core.settings import Settings
from splitsize_core.splitting.final_split import Layout
from splitsize_core.splitting.schemes import scheme_for

LARGEST_TEST_SHARE = 0.3
USUAL_TEST_SHARE = 0.2

StrategyReason = Literal[
    "scheme",
    "few groups",
    "lacks class",
    "split suffices",
    "test suffices",
    "too few to choose",
    "too imprecise",
    "too costly",
]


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
    """The expected score of the final model."""
    score_given_up: float
    """The expected score lost, compared with training on all rows or, where older rows hurt, on the window."""


@dataclass(frozen=True, kw_only=True)
class ChosenStrategy(Strategy):
    reason: str
    recommended: str
    """The name of the one advised, which differs from `name` where the user adopted another."""


class Strategies:
    def __init__(
        self,
        evidence: Evidence,
        layout: Layout,
        settings: Settings,
        splits: Splits,
        single: Split,
        target: float,
        tolerance: float,
    ) -> None:
        self._layout, self._splits, self._may_lack_class = layout, splits, evidence.test_may_lack_class
        self._scheme, self._metric = scheme_for(settings), evidence.curves.definition
        self._target, self._tolerance = target, tolerance
        usable = splits.window.rows if splits.window else layout.rows
        self._on_all_rows = splits.expected_score(usable)
        if layout.horizon:
            usual = splits.with_test(layout.horizon.test_rows)
            smallest = usual if usual.margin <= target and usual.test >= layout.least_test_rows else None
        else:
            usual = splits.with_test(USUAL_TEST_SHARE * layout.rows)
            smallest = splits.smallest_test(target, LARGEST_TEST_SHARE)
        self._test_meets_margin = smallest is not None
        if smallest is not None and self._given_up(smallest) > tolerance:
            smallest = None
        self._test_suffices = smallest is not None
        self._tests = {"split": single, "cv_test": smallest or usual}
        self.by_name = {name: self._with_test(name, split) for name, split in self._tests.items()}
        self.by_name["cv"] = Strategy(
            name="cv",
            train=usable,
            test=0,
            folds=self._folds(0),
            margin=splits.cross_validation_margin(),
            expected_score=self._on_all_rows,
            score_given_up=0.0,
        )
        unasked = settings.change(split=None, parts=None, max_holdout=None)
        self.asked = settings != unasked
        """Whether the user asked for a single split. That changes the strategy in force, but not the advice."""
        self.recommended, self.reason_code = self._recommend(
            Splits(evidence, layout, unasked).recommend() if self.asked else single
        )

    def test_split(self, name: str) -> Split | None:
        """The split that holds a strategy's test set."""
        return self._tests.get(name)

    def _recommend(self, single: Split) -> tuple[str, StrategyReason]:
        name, reason_code = self._by_the_rules(single)
        split = single if name == "split" else self.test_split(name)
        if split is not None and not self._splits.gives_score(split) and not self._may_lack_class:
            return "cv", "lacks class"
        return name, reason_code

    def _by_the_rules(self, single: Split) -> tuple[str, StrategyReason]:
        if self._scheme.strategy is not None:
            return self._scheme.strategy, "scheme"
        if self._layout.has_few_groups:
            return "cv", "few groups"
        if single.margin <= self._target and self._given_up(single) <= self._tolerance:
            choosing = self._splits.choosing
            if choosing is None or choosing.chooses_well(single.validation):
                return "split", "split suffices"
            if self._test_suffices:
                return "cv_test", "too few to choose"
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
