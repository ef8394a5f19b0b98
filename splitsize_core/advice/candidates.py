"""The automatic model's candidates: their scores today, and which one leads with more rows."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from splitsize_core.advice.forecast import FORECAST_REACH, Calibration, MeasuredCurve, fit_forecast
from splitsize_core.advice.forecast.fitted_curve import Forecast
from splitsize_core.arrays import Values
from splitsize_core.curves.evidence import Curves, Point
from splitsize_core.intervals.bands import quantile

_OVERTAKING_STEPS = 60


@dataclass(frozen=True)
class CandidateScore:
    """One candidate of the automatic model at the largest size, with its confidence band."""

    name: str
    mean: float
    low: float
    high: float
    chosen: bool


class Overtaking(NamedTuple):
    model: str
    rows: int
    """The training rows from which it is forecast to lead the chosen model by more than the tolerance."""


def candidate_scores(curves: Curves, confidence: float) -> list[CandidateScore]:
    """The chosen one first. Empty for a named model."""
    if curves.chosen is None:
        return []
    return [
        CandidateScore(label, *curves.band(points[-1], confidence), chosen=place == 0)
        for place, (label, points) in enumerate(curves.candidates.items())
    ]


def forecast_of(curves: Curves, points: tuple[Point, ...]) -> Forecast:
    metric = curves.definition
    measured = MeasuredCurve.checked(
        [point.size.rows for point in points],
        [point.mean for point in points],
        [curves.band(point, 0.95).margin / quantile(0.95) for point in points],
        metric.bounds,
        metric.higher_is_better,
    )
    return fit_forecast(measured, Calibration())


class BestModel:
    """The forecast for whichever candidate is best at each size. A named model is its own only candidate."""

    def __init__(self, curves: Curves) -> None:
        self._curves, self._labels = curves, list(curves.candidates)
        self._largest = [points[-1] for points in curves.candidates.values()]
        self._forecasts = [forecast_of(curves, points) for points in curves.candidates.values()]
        self.reach = FORECAST_REACH * curves.largest.size.rows
        self.most_to_gain = self._forecasts[0].shortfall

    def _scores(self, rows: Values | list[int]) -> Values:
        """A line for each candidate, in which higher is better."""
        means = [forecast.table(np.minimum(rows, self.reach), 0.95)["mean"] for forecast in self._forecasts]
        return np.asarray(self._curves.definition.sign * np.array(means))

    def below_baseline(self, rows: int) -> float:
        """How far the best candidate falls short of guessing, or 0."""
        return max(self._curves.definition.sign * self._curves.baseline.mean - float(self._scores([rows]).max()), 0.0)

    def gain(self, from_rows: int, to_rows: int) -> tuple[float, float]:
        """The best score at the second size less the best at the first, and that gain's standard error."""
        from_rows, to_rows = min(from_rows, self.reach), min(to_rows, self.reach)
        now, then = self._scores([from_rows, to_rows]).T
        leader, later_leader = int(now.argmax()), int(then.argmax())
        _, error = self._forecasts[later_leader].gain(from_rows, to_rows)
        if later_leader != leader:
            # The gain then also depends on how far that candidate trails today.
            trailing = self._curves.gain(self._largest[leader], self._largest[later_leader], 0.95)
            error = math.hypot(error, min(trailing.margin / quantile(0.95), float(then.max() - then[leader])))
        return float(then.max() - now.max()), error

    def overtaking(self, tolerance: float) -> Overtaking | None:
        rows = np.geomspace(self._curves.largest.size.rows, self.reach, _OVERTAKING_STEPS).round()
        scores = self._scores(rows)
        ahead = np.flatnonzero(scores.max(axis=0) > scores[0] + tolerance)
        if not len(ahead):
            return None
        return Overtaking(self._labels[int(scores[:, ahead[0]].argmax())], int(rows[ahead[0]]))
