"""Drawing units with replacement, and choosing blocks for a series."""

from functools import cached_property

import numpy as np

from splitsize_core.arrays import Rows, Values
from splitsize_core.sampling.units import Units, place_in_stratum

MOST_LACKING = 0.05
LEAST_BLOCKS = 10


class Resampler:
    def __init__(self, units: Units, *, needs_every_class: bool) -> None:
        self.units = units
        self._needs_every_class = needs_every_class

    def too_rare(self, count: int) -> int | None:
        """The rarest class, if over 5% of free resamples of this many units would lack some class."""
        if not self._needs_every_class:
            return None
        holding = self.units.holding
        absent = np.where(holding > 0, (1 - holding / self.units.count) ** count, 0)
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

    def weights(self, drawn: Rows) -> Rows:
        """How often each unit (a line) is in each resample (a column)."""
        resamples = drawn.shape[1]
        places = (drawn * resamples + np.arange(resamples)).ravel()
        return np.bincount(places, minlength=self.units.count * resamples).reshape(-1, resamples)

    @cached_property
    def _strata_by_place(self) -> tuple[Rows, Rows, Rows]:
        """Units sorted by stratum, and where each place's stratum lies in them. Each stratum comes early."""
        strata = self.units.strata
        counts = np.bincount(strata)
        place = place_in_stratum(strata)
        pattern = strata[np.argsort(np.where(place == 0, 0, (place + 0.5) / counts[strata]), kind="stable")]
        return np.argsort(strata, kind="stable"), (counts.cumsum() - counts)[pattern], counts[pattern]


def time_blocks(*series: Values) -> Rows:
    """Consecutive blocks for rows in time order, long enough to hold the series' autocorrelation.

    A series' memory is the factor by which autocorrelation raises the variance of its mean, by the method
    of batch means. The length that balances bias and noise grows as memory^(2/3) × rows^(1/3) (Carlstein
    1986); twice that is used, because a band that is too narrow is the worse error.
    """
    rows = len(series[0])
    memory = max(_memory(values) for values in series)
    length = 2 * (memory - 1 / memory) ** (2 / 3) * rows ** (1 / 3) / 2 ** (2 / 3)
    blocks = int(np.clip(rows / max(length, 1), min(LEAST_BLOCKS, rows), rows))
    return np.arange(rows) * blocks // rows


def _memory(values: Values) -> float:
    factors, length = [1.0], 2
    while values.var() > 0 and len(values) // length >= 2 * LEAST_BLOCKS:
        means = values[: len(values) // length * length].reshape(-1, length).mean(axis=1)
        factors.append(float(length * means.var(ddof=1) / values.var()))
        length *= 2
    return max(factors)
