"""Drawing units with replacement."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike
from scipy.special import pdtr

from splitsize_core.arrays import Rows, Values
from splitsize_core.sampling.units import Units, place_in_stratum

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
