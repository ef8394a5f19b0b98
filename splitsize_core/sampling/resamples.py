"""Drawing units with replacement."""

from functools import cached_property

import numpy as np

from splitsize_core.arrays import Rows
from splitsize_core.sampling.units import Units, place_in_stratum

MOST_LACKING = 0.05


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
