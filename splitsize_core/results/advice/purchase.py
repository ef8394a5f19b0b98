"""What more rows would gain, what that is worth in money, and which class's rows to buy."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import ndtr

from splitsize_core.arrays import Rows
from splitsize_core.engine.curves.evidence import Curves, Evidence
from splitsize_core.results.advice.candidates import BestModel
from splitsize_core.settings import PROFIT, Settings
from splitsize_core.stats.intervals.bands import Band, quantile

Class = Literal["rare", "common"]

# A smaller lead in AUC limits no model.
_LEAST_LEAD = 0.002
# A model's variance grows with the sum of 1 / rows over the classes, so the rare class is expected to lead, and the
# refit need only agree. The common class must lead by so many standard errors.
_COMMON_FROM = 2.5


class Gains:
    """The forecast gain in score from adding rows to a file of `rows`."""

    def __init__(self, curves: Curves, best: BestModel, rows: int, confidence: float) -> None:
        self._best, self._rows, self._z = best, rows, quantile(confidence)
        self.most_rows = best.reach - rows
        """The largest purchase within the forecast's reach."""
        # The baseline costs nothing, so a model that is worse gains nothing until it has caught up with the baseline.
        # The distance to the baseline is itself uncertain.
        self._behind = best.below_baseline(rows)
        self._behind_error = curves.gain(curves.largest, curves.baseline, 0.95).margin / quantile(0.95)
        # A score that measures as perfect may truly be as poor as the worse end of its band.
        perfect, today = curves.definition.best, curves.band(curves.largest, confidence)
        self._room = max(abs(perfect - today.low), abs(perfect - today.high))

    def band(self, extra: int) -> Band:
        gain, error = self._best.gain(self._rows, self._rows + extra)
        band = Band(gain, gain - self._z * error, gain + self._z * error)
        if self._behind:
            ahead, ahead_error = gain - self._behind, math.hypot(error, self._behind_error)
            band = Band(ahead, 0, min(band.high, ahead + self._z * ahead_error)).within((0, math.inf))
        return band.within((-math.inf, self._room))

    def chance_above(self, level: float, extra: int) -> float:
        gain, error = self._best.gain(self._rows, self._rows + extra)
        chance = _chance_above(level, gain, error)
        if self._behind:
            return min(chance, _chance_above(level, gain - self._behind, math.hypot(error, self._behind_error)))
        return chance

    def best_purchase(self, price: float) -> int:
        """The number of rows, to two figures, that gains the most beyond their `price` each in units of the score."""
        extra = _round_numbers(self.most_rows)
        net = np.clip(self._best.gains(self._rows, self._rows + extra) - self._behind, 0, self._room) - price * extra
        return int(extra[net.argmax()])

    def is_at_reach(self, extra: int) -> bool:
        return bool(extra >= _round_numbers(self.most_rows)[-1])


def _round_numbers(most: int) -> Rows:
    numbers = np.unique(np.outer(10 ** np.arange(9), np.arange(100)))
    return np.asarray(numbers[numbers <= max(most, 0)])


def _chance_above(level: float, mean: float, error: float) -> float:
    return float(ndtr((mean - level) / error)) if error else float(mean > level)


@dataclass(frozen=True)
class Worth:
    mean: float | None
    low: float | None
    high: float | None
    """What the extra rows would earn less what they cost, with its range. None beyond the forecast's reach."""
    best_rows: int
    """The number of rows that is worth the most, which is 0 where no purchase pays."""


@dataclass(frozen=True)
class Market:
    """The expected net benefit of sampling (Raiffa and Schlaifer 1961): a gain in profit per case, in money."""

    gains: Gains
    cases: int
    row_cost: float

    @classmethod
    def of(cls, gains: Gains, settings: Settings) -> "Market | None":
        if settings.metric != PROFIT or settings.cases is None or settings.row_cost is None:
            return None
        return cls(gains, settings.cases, settings.row_cost)

    def earned(self, extra: int) -> Band:
        return Band(*(self.cases * each for each in self.gains.band(extra)))

    def net(self, extra: int) -> Band:
        return Band(*(each - extra * self.row_cost for each in self.earned(extra)))

    def worth(self, extra: int, *, may_buy: bool) -> Worth:
        best_rows = self.gains.best_purchase(self.row_cost / self.cases) if may_buy else 0
        if extra > self.gains.most_rows:
            return Worth(None, None, None, best_rows)
        return Worth(*self.net(extra), best_rows)


def class_to_buy(evidence: Evidence) -> Class | None:
    """The class whose doubling clearly gains more than the other's."""
    gains = evidence.rare_class.gains if evidence.rare_class else None
    if gains is None or not evidence.orders_rows:
        return None
    lead, error = gains.rare - gains.common, math.sqrt(max(gains.variance, 0))
    if min(lead, gains.rare) > _LEAST_LEAD:
        return "rare"
    return "common" if min(-lead, gains.common) > _LEAST_LEAD and -lead > _COMMON_FROM * error else None
