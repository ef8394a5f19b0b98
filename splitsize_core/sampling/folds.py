"""Which rows are held out, and which train each fit."""

import math
from abc import ABC, abstractmethod
from functools import lru_cache

import numpy as np

from splitsize_core.arrays import Rows, Values
from splitsize_core.errors import SplitsizeError
from splitsize_core.sampling.units import Stream, Units, stratified_order

FOLDS = 5
SCORED_SHARE_OF_TIME = 0.4
POST_SEED = 123


def share_of(fraction: float, count: int) -> int:
    """Whole items in a share, free of float error: 0.7 of 3,000 is 2,100."""
    return math.floor(round(fraction * count, 6))


class Design(ABC):
    held_out: list[Rows]
    """Each fold's scored rows."""
    redraws = True
    """Whether another draw of a size gives other rows."""

    @abstractmethod
    def training_rows(self, fold: int, draw: int, fraction: float) -> Rows: ...


class RotatingDesign(Design):
    """Every unit is held out once. Within a fold and draw, smaller sizes are prefixes of larger ones."""

    def __init__(self, units: Units, seed: int) -> None:
        if units.count < FOLDS:
            raise SplitsizeError(
                f"The rows fall into only {units.count} groups, and {FOLDS} is the least that can be held out "
                "in turn. Choose a column with more groups, or split by row."
            )
        self._units, self._seed = units, seed
        rng = Stream.FOLDS.rng(seed)
        # Dealing in order of stratum and size evens out both classes and rows.
        dealt = np.lexsort((rng.permutation(units.count), units.sizes, units.strata))
        self._fold_of_unit = np.empty(units.count, dtype=np.intp)
        self._fold_of_unit[dealt] = np.arange(units.count) % FOLDS
        self.held_out = [units.rows_of(dealt[fold::FOLDS]) for fold in range(FOLDS)]
        self._order = lru_cache(maxsize=2 * FOLDS)(self._order_pool)

    def _order_pool(self, fold: int, draw: int) -> Rows:
        pool = np.flatnonzero(self._fold_of_unit != fold)
        return pool[stratified_order(self._units.strata[pool], Stream.DRAWS.rng(self._seed, fold, draw))]

    def training_rows(self, fold: int, draw: int, fraction: float) -> Rows:
        order = self._order(fold, draw)
        return self._units.rows_of(order[: share_of(fraction, len(order))])


class TimeDesign(Design):
    """Five consecutive periods, each predicted from the most recent rows before it."""

    redraws = False

    def __init__(self, times: Values) -> None:
        self._order = np.argsort(times, kind="stable")
        self._edges = timestamp_edges(times[self._order])
        self._window = (1 - SCORED_SHARE_OF_TIME) * len(times)
        self._cuts = [self._nearest_edge(row) for row in np.linspace(self._window, len(times), FOLDS + 1)]
        if len({0, *self._cuts}) < FOLDS + 2:
            raise SplitsizeError(
                f"The time column has too few distinct values ({len(self._edges) - 1:,}), or too many rows on "
                f"one of them, to cut the latest rows into {FOLDS} periods. Choose a finer time column, or "
                "use it as a group column."
            )
        self.held_out = [self._order[self._cuts[fold] : self._cuts[fold + 1]] for fold in range(FOLDS)]

    def _nearest_edge(self, row: float) -> int:
        return int(self._edges[np.abs(self._edges - row).argmin()])

    def training_rows(self, fold: int, draw: int, fraction: float) -> Rows:
        end = self._cuts[fold]
        return np.sort(self._order[self._nearest_edge(end - fraction * self._window) : end])


class FixedDesign(Design):
    """The post's one split, with independent unstratified draws from its pool."""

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


def timestamp_edges(sorted_times: Values) -> Rows:
    """The positions at which a cut does not fall inside one timestamp, both ends included."""
    return np.flatnonzero(np.r_[True, sorted_times[1:] != sorted_times[:-1], True])
