"""Units: the sets of rows that move together, and orders of them in which every prefix is stratified."""

from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cached_property

import numpy as np

from splitsize_core.arrays import Floats, Rows
from splitsize_core.tasks import Outcome


class Stream(IntEnum):
    """Each random choice has its own stream of numbers, so that changing one choice does not affect the others."""

    FOLDS = auto()
    DRAWS = auto()
    MODEL = auto()
    BASELINE = auto()
    WEIGHTS = auto()
    HOLDOUT = auto()
    SPLIT = auto()

    def rng(self, seed: int, *place: int) -> np.random.Generator:
        return np.random.default_rng([seed, self, *place])


@dataclass(frozen=True, eq=False)
class Units:
    """Single rows, groups, or blocks of time."""

    of_row: Rows
    labels: Rows | None
    """Each row's stratum, which is its class. None where the task has no strata."""
    segments: Rows | None = None
    """Each row's segment, where those are to keep their shares too."""
    are_subjects: bool = False
    weights: Floats | None = None
    """Each row's weight in the score."""

    @classmethod
    def of(cls, outcome: Outcome, groups: Rows | None = None) -> "Units":
        of_row = np.arange(len(outcome)) if groups is None else np.unique(groups, return_inverse=True)[1]
        if of_row.max() + 1 == len(outcome):
            of_row = np.arange(len(outcome))
        return cls(of_row, outcome.strata, weights=outcome.weights)

    @cached_property
    def sizes(self) -> Rows:
        return np.bincount(self.of_row)

    @property
    def count(self) -> int:
        return len(self.sizes)

    @property
    def are_rows(self) -> bool:
        return self.count == len(self.of_row)

    @property
    def mean_size(self) -> float:
        return len(self.of_row) / self.count

    @property
    def effective_count(self) -> float:
        """How many units of equal weight would carry as much evidence (Kish's formula)."""
        totals = np.bincount(self.of_row, self.weights).astype(float)
        return float(totals.sum() ** 2 / np.square(totals).sum())

    @cached_property
    def units_per_class(self) -> Rows:
        """For each class, how many units hold it."""
        assert self.labels is not None
        classes = self.labels.max() + 1
        pairs = self.labels if self.are_rows else np.unique(self.of_row * classes + self.labels) % classes
        return np.bincount(pairs)

    @cached_property
    def strata(self) -> Rows:
        """Each unit's stratum: the rarest class that it holds, as a rank from the rarest, and then its segment."""
        strata = np.zeros(self.count, dtype=np.intp)
        if self.labels is not None:
            rarity = np.argsort(np.argsort(self.units_per_class, kind="stable"))
            strata += len(rarity)
            np.minimum.at(strata, self.of_row, rarity[self.labels])
        if self.segments is None:
            return strata
        segment = np.zeros_like(strata)
        segment[self.of_row] = self.segments
        return np.unique(strata * (segment.max() + 1) + segment, return_inverse=True)[1]

    def rows_of(self, units: Rows) -> Rows:
        chosen = np.zeros(self.count, dtype=bool)
        chosen[units] = True
        return np.flatnonzero(chosen[self.of_row])


def place_in_stratum(strata: Rows) -> Rows:
    """How many earlier items share each item's stratum."""
    counts = np.bincount(strata)
    place = np.empty(len(strata), dtype=np.intp)
    place[np.argsort(strata, kind="stable")] = np.arange(len(strata))
    return np.asarray(place - (counts.cumsum() - counts)[strata])


def stratified_order(strata: Rows, rng: np.random.Generator) -> Rows:
    """A random order in which every prefix holds each stratum in its share, to within about one item."""
    shuffled = rng.permutation(len(strata))
    strata = strata[shuffled]
    progress = (place_in_stratum(strata) + 0.5) / np.bincount(strata)[strata]
    return np.asarray(shuffled[np.argsort(progress, kind="stable")])
