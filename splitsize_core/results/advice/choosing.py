"""The validation rows that it takes to choose well among many models, and what the choice costs."""

from dataclasses import dataclass

import numpy as np

from splitsize_core.engine.curves.evidence import Curves, Evidence
from splitsize_core.splitting.final_split import Layout
from splitsize_core.stats.intervals.choosing import optimism_bound, regret_bound, relative_noise
from splitsize_core.stats.intervals.holdout_noise import MOST_ROWS, fewest_rows

# Fits on about this share of the largest size stand in for a second candidate. Far smaller ones differ too much.
_STAND_IN_SHARE, _LEAST_STAND_IN_SHARE = 0.5, 0.3


@dataclass(frozen=True, kw_only=True)
class ChoiceCost:
    candidates: int
    validation_rows: int | None
    """The fewest rows that keep the regret within the tolerance, and at least a sound hold-out. None if no size does.
    """
    choosing_rows: int
    """The rows that choose under the strategy in force: the validation set, or all that the folds hold out."""
    regret: float
    """How far the chosen model falls short of the truly best one on average, at most."""
    optimism: float
    """How far its score on those rows flatters it on average, at most."""
    nested: bool
    """Whether the tuning must be nested, as no test set is left and the optimism is beyond the tolerance."""


class ModelChoice:
    """What a choice among so many candidates costs on any number of rows. It needs only a study's evidence."""

    def __init__(self, evidence: Evidence, layout: Layout, candidates: int, tolerance: float) -> None:
        self._holdout, self._layout, self._tolerance = evidence.holdout, layout, tolerance
        self._candidates, self._noise = candidates, _own_relative_noise(evidence.curves)
        needed = fewest_rows(self._is_enough)
        self.needed_rows = max(needed, layout.least_test_rows)

    def _standard_error(self, rows: float) -> float:
        return self._noise * float(self._holdout.sd(rows))

    def _is_enough(self, rows: float) -> bool:
        return regret_bound(self._candidates, self._standard_error(rows)) <= self._tolerance

    def chooses_well(self, rows: int) -> bool:
        """Whether the regret is within the tolerance, on so many of the file's own rows."""
        return self._is_enough(self._effective_rows(rows))

    def cost(self, rows: int, *, has_test: bool) -> ChoiceCost:
        standard_error = self._standard_error(self._effective_rows(rows))
        optimism = optimism_bound(self._candidates, standard_error)
        return ChoiceCost(
            candidates=self._candidates,
            validation_rows=self.needed_rows if self.needed_rows < MOST_ROWS else None,
            choosing_rows=rows,
            regret=regret_bound(self._candidates, standard_error),
            optimism=optimism,
            nested=not has_test and optimism > self._tolerance,
        )

    def _effective_rows(self, rows: int) -> float:
        return max(float(self._layout.effective_rows(np.asarray(rows))), 1.0)


def _own_relative_noise(curves: Curves) -> float:
    """From the paired difference between the study's largest fits and those on about half of their rows."""
    largest = curves.largest
    shares = {
        share: point
        for point in curves.all_points
        if _LEAST_STAND_IN_SHARE <= round(share := point.size.rows / largest.size.rows, 2) < 1
        and not curves.learned_nothing(point)
    }
    stand_in = shares[min(shares, key=lambda share: abs(share - _STAND_IN_SHARE))] if shares else largest
    return relative_noise(curves.row_variance(largest, stand_in), curves.row_variance(largest))
