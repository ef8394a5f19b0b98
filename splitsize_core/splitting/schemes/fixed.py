"""The one fixed split of Francesco Pochetti's post (2022)."""

from typing import Any

import numpy as np

from splitsize_core.arrays import Rows
from splitsize_core.datasets.dataset import Dataset
from splitsize_core.settings import Settings
from splitsize_core.splitting.folds import Design, share_of
from splitsize_core.splitting.schemes.by_row import ByRow
from splitsize_core.stats.resampling import Stream

POST_SEED = 123
TRAINING_CURVE_HOLDS_OUT = 0.2
HOLDOUT_CURVE_HOLDS_OUT = 0.3


class FixedDesign(Design):
    """One split, with independent unstratified draws from its pool."""

    def __init__(self, rows: int, validation_share: float, seed: int, *, replace: bool = False) -> None:
        from sklearn.model_selection import train_test_split

        self.pool, validation = train_test_split(
            np.arange(rows), test_size=validation_share, random_state=POST_SEED + seed
        )
        self.held_out = [validation]
        self._seed, self._replace = seed, replace

    def training_rows(self, fold: int, draw: int, fraction: float) -> Rows:
        if fraction == 1:
            return np.asarray(self.pool)
        size = share_of(fraction, len(self.pool))
        rng = Stream.DRAWS.rng(self._seed, size, draw)
        return np.sort(rng.choice(self.pool, size, replace=self._replace))


class FixedSplit(ByRow):
    fold_count = 1
    default_repeats = 30
    spread_only = True
    strategy = "split"

    def __init__(self, dataset: Dataset, settings: Settings) -> None:
        super().__init__(dataset, settings)
        self._replace = settings.replace

    def fingerprint(self) -> list[Any]:
        return [*super().fingerprint(), self._replace]

    def design(self) -> Design:
        design = FixedDesign(len(self.y), TRAINING_CURVE_HOLDS_OUT, self.seed, replace=self._replace)
        design.for_holdout_curve = FixedDesign(len(self.y), HOLDOUT_CURVE_HOLDS_OUT, self.seed)
        return design
