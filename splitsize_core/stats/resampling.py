"""Units, which are the sets of rows that move together: their orders, their blocks in time, and draws of them."""

import math
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike
from scipy.special import pdtr

from splitsize_core.arrays import Floats, Rows, Values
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

    def variance_of_sum(self, influences: Values) -> float:
        """The variance of an estimate, from each row's influence on it. The influences add up to 0."""
        totals = influences if self.are_rows else np.bincount(self.of_row, influences)
        return float(totals @ totals) * self.count / max(self.count - 1, 1)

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


MOST_LACKING = 0.05
# So many draws fit in the processor's cache.
DRAWS_PER_CHUNK = 2**16
# The sum of the Poisson counts is set this many standard deviations below its target. About one resample in 30,000
# still exceeds the target, and its batch is drawn again.
_SHORT_BY = 4


def columns_at_once(units: Units) -> int:
    """How many resamples to score in one matrix product: 64 suit the vector units, but large files need less memory."""
    return 64 if units.count <= DRAWS_PER_CHUNK else 16


class Resampler:
    def __init__(self, units: Units, *, needs_every_class: bool) -> None:
        self.units = units
        self._needs_every_class = needs_every_class

    def too_rare(self, count: int) -> int | None:
        """The rarest class, if over 5% of free resamples of this many units would lack some class."""
        if not self._needs_every_class:
            return None
        units_per_class = self.units.units_per_class
        absent = np.where(units_per_class > 0, (1 - units_per_class / self.units.count) ** count, 0)
        return int(absent.argmax()) if 1 - np.prod(1 - absent) > MOST_LACKING else None

    def draw(self, rng: np.random.Generator, start: int, stop: int, resamples: int, *, within: bool) -> Rows:
        """Places `start` to `stop` of an even number of resamples, a column each.

        Asking for the places in pieces gives the same units as asking at once, so a size's resamples do not
        depend on which other sizes are wanted.
        """
        # Multiplying 32 random bits by the count and keeping the top half is three times as fast as
        # Generator.integers, and uneven by less than count / 2³².
        bits = rng.bit_generator.random_raw((stop - start) * resamples // 2).view(np.uint32)
        drawn = bits.astype(np.intp).reshape(stop - start, resamples)
        if not within:
            drawn *= self.units.count
            drawn >>= 32
            return np.asarray(drawn)
        members, firsts, counts = self._strata_by_place
        places = np.arange(start, stop)[:, None] % self.units.count
        return np.asarray(members[firsts[places] + (drawn * counts[places] >> 32)])

    def weights(self, drawn: Rows, so_far: Values | None = None) -> Values:
        """How often each unit (a line) is in each resample (a column), added to `so_far` in place if that is given."""
        resamples = drawn.shape[1]
        weights = np.zeros((self.units.count, resamples), dtype=np.intp) if so_far is None else so_far
        places = drawn * resamples
        places += np.arange(resamples)
        np.add.at(weights.reshape(-1), places.reshape(-1), weights.dtype.type(1))
        return weights

    def draw_weights(self, rng: np.random.Generator, resamples: int, dtype: DTypeLike) -> Values:
        """Weights of resamples of as many units as there are, drawn within classes if a class is too rare."""
        count, piece = self.units.count, DRAWS_PER_CHUNK // resamples
        within = self.too_rare(count) is not None
        weights = np.zeros((count, resamples), dtype=dtype)
        for start in range(0, count, piece):
            self.weights(self.draw(rng, start, min(start + piece, count), resamples, within=within), weights)
        return weights

    def whole_weights(self, rng: np.random.Generator, resamples: int) -> Values:
        """Weights of unstratified resamples of as many units as there are, three times as fast as drawing each unit.

        Given their sum, independent Poisson counts are multinomial, just as the counts of a resample are. Their mean is
        set so that the sum falls a little short, and only the remaining units are drawn one by one.
        """
        count, piece = self.units.count, DRAWS_PER_CHUNK // resamples
        weights = np.empty((count, resamples), dtype=self.count_dtype(count))
        missing = np.full(resamples, count)
        for start in range(0, count, piece):
            part = weights[start : start + piece]
            bits = rng.bit_generator.random_raw(math.ceil(part.size / 4)).view(np.uint16)[: part.size]
            part[:] = self._poisson_table.take(bits).reshape(part.shape)
            missing -= np.einsum("ij->j", part).astype(np.intp)
        if (missing < 0).any():
            return self.whole_weights(rng, resamples)
        places = rng.integers(count, size=missing.sum()) * resamples + np.repeat(np.arange(resamples), missing)
        np.add.at(weights.reshape(-1), places, weights.dtype.type(1))
        return weights

    @cached_property
    def _poisson_table(self) -> Values:
        """The count for each value of 16 random bits."""
        mean = max(1 - _SHORT_BY / math.sqrt(self.units.count), 0)
        return np.searchsorted(pdtr(np.arange(16), mean), (np.arange(2**16) + 0.5) / 2**16).astype(np.uint8)

    def count_dtype(self, count: int) -> type[np.unsignedinteger]:
        """The narrowest type that can count the rows in a resample of this many units."""
        most = count * int(self.units.sizes.max())
        return np.uint16 if most < 2**16 else np.uint32 if most < 2**32 else np.uint64

    @cached_property
    def _strata_by_place(self) -> tuple[Rows, Rows, Rows]:
        """The units sorted by stratum and, for each position in a resample, the start and size of its stratum among
        them.

        Every stratum takes one of the first positions, so that even a small resample holds each class.
        """
        strata = self.units.strata
        counts = np.bincount(strata)
        place = place_in_stratum(strata)
        pattern = strata[np.argsort(np.where(place == 0, 0, (place + 0.5) / counts[strata]), kind="stable")]
        return np.argsort(strata, kind="stable"), (counts.cumsum() - counts)[pattern], counts[pattern]


LEAST_BLOCKS = 10


def time_blocks(*series: Values) -> Rows:
    """Consecutive blocks for rows in time order, long enough to hold the series' autocorrelation.

    The inflation is the factor by which autocorrelation raises the variance of a series' mean, estimated by the method
    of batch means. The block length that balances bias and variance grows as inflation^(2/3) × rows^(1/3) (Carlstein
    1986). Twice that length is used, because a band that is too narrow is the worse error.
    """
    rows = len(series[0])
    inflation = max(_variance_inflation(values) for values in series)
    length = 2 * (inflation - 1 / inflation) ** (2 / 3) * rows ** (1 / 3) / 2 ** (2 / 3)
    blocks = int(np.clip(rows / max(length, 1), min(LEAST_BLOCKS, rows), rows))
    return np.arange(rows) * blocks // rows


def _variance_inflation(values: Values) -> float:
    factors, length = [1.0], 2
    while values.var() > 0 and len(values) // length >= 2 * LEAST_BLOCKS:
        means = values[: len(values) // length * length].reshape(-1, length).mean(axis=1)
        factors.append(float(length * means.var(ddof=1) / values.var()))
        length *= 2
    return max(factors)
