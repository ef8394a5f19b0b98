"""Which rows are held out, and which train each fit."""

import math
from abc import ABC, abstractmethod
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from splitsize_core.arrays import Rows
from splitsize_core.stats.resampling import Stream, Units, stratified_order

FOLDS = 5


def share_of(fraction: float, count: int) -> int:
    """Whole items in a share, free of float error: 0.7 of 3,000 is 2,100."""
    return math.floor(round(fraction * count, 6))


class Design(ABC):
    held_out: list[Rows]
    """Each fold's scored rows."""
    for_holdout_curve: "Design | None" = None
    """A split of its own for the hold-out curve, where these folds' predictions are not to be used."""

    @property
    def periods(self) -> tuple[tuple[str, str], ...]:
        """The first and last time of each fold, where folds are periods."""
        return ()

    @abstractmethod
    def training_rows(self, fold: int, draw: int, fraction: float) -> Rows: ...


class RotatingDesign(Design):
    """Every unit is held out once. Within a fold and draw, smaller sizes are prefixes of larger ones."""

    def __init__(self, units: Units, seed: int, folds: int = FOLDS) -> None:
        self._units, self._seed = units, seed
        rng = Stream.FOLDS.rng(seed)
        # Assigning units to the folds in turn, sorted by stratum and size, balances both the classes and the rows.
        dealt = np.lexsort((rng.permutation(units.count), units.sizes, units.strata))
        self._fold_of_unit = np.empty(units.count, dtype=np.intp)
        self._fold_of_unit[dealt] = np.arange(units.count) % folds
        self.held_out = [units.rows_of(dealt[fold::folds]) for fold in range(folds)]
        self._order = lru_cache(maxsize=2 * FOLDS)(self._order_pool)

    def _order_pool(self, fold: int, draw: int) -> Rows:
        pool = np.flatnonzero(self._fold_of_unit != fold)
        order = stratified_order(self._units.strata[pool], Stream.DRAWS.rng(self._seed, fold, draw))
        # Ten of these orders are cached, so int32 saves memory on a file with millions of rows.
        return pool[order].astype(np.int32)

    def training_rows(self, fold: int, draw: int, fraction: float) -> Rows:
        order = self._order(fold, draw)
        return self._units.rows_of(order[: share_of(fraction, len(order))])


class EachGroupInTurn(Design):
    """Fold k holds out group k and trains on all the others. It has one size."""

    def __init__(self, units: Units) -> None:
        self._group = units.of_row
        self.held_out = [np.flatnonzero(self._group == group) for group in range(units.count)]

    def training_rows(self, fold: int, draw: int, fraction: float) -> Rows:
        return np.flatnonzero(self._group != fold)


class WithinGroupsDesign(Design):
    """Another design's folds, in which a smaller size keeps every training group and takes fewer rows from each.

    `strata` has a number for each row, and each stratum keeps its share. The full size is the other design's `top`.
    """

    def __init__(self, by_group: Design, strata: Rows, seed: int, top: float = 1.0) -> None:
        self.held_out = by_group.held_out
        self._by_group, self._strata, self._seed, self._top = by_group, strata, seed, top

    def training_rows(self, fold: int, draw: int, fraction: float) -> Rows:
        pool = self._by_group.training_rows(fold, 0, self._top)
        order = stratified_order(self._strata[pool], Stream.DRAWS.rng(self._seed, fold, draw))
        return np.sort(pool[order[: share_of(fraction, len(pool))]])


class Folds(NamedTuple):
    """Cross-validation to hand over: for each fold, the rows that train and the rows that are scored."""

    training: list[Rows]
    held_out: list[Rows]

    def training_rows(self, fold: int, draw: int, fraction: float) -> Rows:
        """As for a `Design`, which has one draw of one size here."""
        return self.training[fold]


class FoldSpan(NamedTuple):
    """One fold along the rows: it scores those from `start` to `end`, and trains on all others before `last`."""

    start: int
    end: int
    last: int
