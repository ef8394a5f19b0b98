"""What every way of dividing rows provides."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np

from splitsize_core.arrays import Rows, Values
from splitsize_core.datasets.dataset import Dataset
from splitsize_core.datasets.segments import read_segments
from splitsize_core.settings import Settings
from splitsize_core.splitting.final_split import Layout, Parts
from splitsize_core.splitting.folds import FOLDS, Design, Folds, FoldSpan
from splitsize_core.splitting.sites import Sites
from splitsize_core.stats.metrics import Metric
from splitsize_core.stats.resampling import Stream, Units

NO_MODEL = "no model"


class Scheme(ABC):
    """It owns a study's folds, its resamples, its baseline, the final split and the folds that are handed over.

    Rows are positions among the dataset's used rows.
    """

    fold_count: ClassVar[int] = FOLDS
    pool_share: ClassVar[float] = 1 - 1 / FOLDS
    """The share of the rows that the largest training set holds."""
    redraws: ClassVar[bool] = True
    """Whether another draw of a size gives other rows."""
    default_repeats: ClassVar[int | None] = None
    """Draws of each size. None leaves them, and the number of folds, to the study."""
    spread_only: ClassVar[bool] = False
    """Whether the training curve shows the spread between refits in place of a confidence band."""
    drift_allowance: ClassVar[float | None] = None
    """See `Curves`."""
    strategy: ClassVar[str | None] = None
    """The strategy that this scheme always advises, whatever the margins."""
    may_advise_window: ClassVar[bool] = False
    """Whether a smaller size is a window of recent rows, which a model could be trained on in place of all."""
    outlook_unit: ClassVar[str | None] = None
    """What the model will meet next: a "period" of its design, or a "site" or an "area" among its `sites`."""

    def __init__(self, dataset: Dataset, settings: Settings) -> None:
        self.outcome, self.y, self.seed = dataset.outcome, dataset.y, settings.seed
        self.segments = read_segments(dataset, settings)
        self.counted, least = self.outcome.counted_classes, self.outcome.task.class_count
        self.class_rows = () if self.counted is None else tuple(np.bincount(self.counted, minlength=least).tolist())

    @abstractmethod
    def design(self) -> Design:
        """The study's own folds."""

    @abstractmethod
    def folds(self, rows: Rows) -> Folds:
        """Cross-validation within these rows."""

    @abstractmethod
    def units(self, scored: Rows, predictions: Values | None = None) -> Units:
        """What is drawn together when these rows are resampled."""

    @abstractmethod
    def layout(self) -> Layout: ...

    @abstractmethod
    def assign(self, parts: Parts) -> Rows:
        """Each row's index into `PARTS`, or `IN_NO_PART`."""

    @staticmethod
    @abstractmethod
    def fold_plan(layout: Layout, test_rows: int) -> list[FoldSpan]:
        """Where `folds` will put each fold of the rows outside a test set, worked out without the rows."""

    @staticmethod
    def defaults(dataset: Dataset, settings: Settings) -> dict[str, Any]:
        """The scheme's own settings, with a default that suits these rows for each one that the user did not give."""
        return {}

    def recent(self, rows: Rows, window: int | None) -> Rows:
        """Those of these rows that a fit trains on, where only about `window` of the latest are to be used."""
        return rows

    def fingerprint(self) -> list[Any]:
        """All that its rows depend on besides the target and the seed, for the cache."""
        segments = self.segments and [self.segments.names, self.segments.of_row]
        return [type(self).__name__, segments]

    def in_order(self) -> Rows:
        """Every row, in the order that `units` needs."""
        return np.arange(len(self.y))

    def baselines(self, metric: Metric, design: Design, folds: int) -> dict[str, list[Values]]:
        """By name, each fold's predictions without a model. The model is compared with the best of these baselines."""
        rng, guesses = Stream.BASELINE.rng(self.seed), []
        for fold, held_out in enumerate(design.held_out[:folds]):
            pool = self.outcome[design.training_rows(fold, 0, 1.0)]
            guesses.append(metric.guess(pool, len(held_out), rng))
        return {NO_MODEL: guesses}

    def extent(self, subsets: list[Rows]) -> dict[str, Any]:
        """What training sets hold besides rows, as fields of a `Size`."""
        return {}

    @property
    def sites(self) -> Sites | None:
        """None unless the outlook is for one site or area."""
        return None

    def _is_rare(self, rows: Rows) -> Values:
        if self.counted is None:
            return np.zeros(len(rows), dtype=bool)
        return np.asarray(self.counted[rows] == np.argmin(self.class_rows))
