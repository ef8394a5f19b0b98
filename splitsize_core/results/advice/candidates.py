"""The automatic model's candidates: their scores today, and which one leads with more rows."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from splitsize_core.arrays import Values
from splitsize_core.engine.curves.evidence import Curves, Point
from splitsize_core.models.built_in import CANDIDATES
from splitsize_core.results.forecast import FORECAST_REACH, Calibration, MeasuredCurve, fit_forecast
from splitsize_core.results.forecast.fitted_curve import Forecast
from splitsize_core.stats.intervals.bands import NamedScore, quantile

_OVERTAKING_STEPS = 60
# The next three were set on the automatic model's tuning files, and on subsets of a few of their columns, which stand
# for data whose target is mostly noise.
# A linear model has few parameters, so its curve levels off sooner than the usual one.
_LINEAR_CALIBRATION = Calibration(usual_exponent=0.7)
# A candidate that trails today rises quickly while it stops overfitting, and that rise slows once it has caught up. So
# only a share of its forecast lead over today's leader counts, and another share is added as a standard error.
_LEAD_COUNTED, _LEAD_ERROR = 1 / 3, 1 / 2


@dataclass(frozen=True)
class CandidateScore(NamedScore):
    """One candidate of the automatic model, with its confidence band."""

    chosen: bool


class Overtaking(NamedTuple):
    model: str
    rows: int
    """The training rows from which it is forecast to lead the chosen model by more than the tolerance."""


def candidate_scores(curves: Curves, confidence: float) -> list[CandidateScore]:
    """The chosen one first, each at the size that the study's score is for. Empty for a named model."""
    if curves.chosen is None:
        return []
    return [
        CandidateScore(label, *curves.band(point, confidence), chosen=place == 0)
        for place, (label, point) in enumerate(at_advised_size(curves).items())
    ]


def at_advised_size(curves: Curves) -> dict[str, Point]:
    """Each candidate at the largest size or, where older rows hurt, at the window."""
    return {
        label: next((point for point in points if point.size == curves.advised.size), points[-1])
        for label, points in curves.candidates.items()
    }


def _forecast_of(curves: Curves, label: str) -> Forecast:
    metric, points = curves.definition, curves.candidates[label]
    # The scored rows may hold more positives than all rows do, and so earn more than the ceiling.
    lowest, highest = metric.attainable
    measured = MeasuredCurve.checked(
        [point.size.rows for point in points],
        [point.mean for point in points],
        [curves.band(point, 0.95).margin / quantile(0.95) for point in points],
        (lowest, max(highest, *(point.mean for point in points))),
        metric.higher_is_better,
    )
    is_linear_candidate = curves.chosen is not None and label == CANDIDATES["auto_linear"].label
    return fit_forecast(measured, _LINEAR_CALIBRATION if is_linear_candidate else Calibration())


class BestModel:
    """The forecast for whichever candidate is best at each size. A named model is its own only candidate."""

    def __init__(self, curves: Curves) -> None:
        self._curves, self._labels = curves, list(curves.candidates)
        self._forecasts = [_forecast_of(curves, label) for label in self._labels]
        self._leader = int(np.argmax([forecast.curve.scores[-1] for forecast in self._forecasts]))
        self.chosen_forecast = self._forecasts[0]
        self.reach = FORECAST_REACH * curves.largest.size.rows

    def _as_forecast(self, rows: Values | list[int]) -> Values:
        """A line for each candidate, in which higher is better."""
        means = [forecast.table(np.minimum(rows, self.reach), 0.95)["mean"] for forecast in self._forecasts]
        return np.asarray(self._curves.definition.sign * np.array(means))

    def _scores(self, rows: Values | list[int]) -> Values:
        """The forecasts, with only a share of any lead over the candidate that leads today."""
        scores = self._as_forecast(rows)
        return np.asarray(scores - (1 - _LEAD_COUNTED) * np.maximum(scores - scores[self._leader], 0))

    def below_baseline(self, rows: int) -> float:
        """How far the best candidate falls short of guessing, or 0."""
        return max(self._curves.definition.sign * self._curves.baseline.mean - float(self._scores([rows]).max()), 0.0)

    def gains(self, from_rows: int, to_rows: Values) -> Values:
        """As `gain`, for many sizes at once and without the standard errors."""
        scores = self._scores(np.r_[from_rows, to_rows]).max(axis=0)
        return np.asarray(scores[1:] - scores[0])

    def gain(self, from_rows: int, to_rows: int) -> tuple[float, float]:
        """The best score at the second size less the best at the first, and that gain's standard error."""
        from_rows, to_rows = min(from_rows, self.reach), min(to_rows, self.reach)
        now, then = self._scores([from_rows, to_rows]).max(axis=0)
        _, error = self._forecasts[self._leader].gain(from_rows, to_rows)
        forecasts = self._as_forecast([to_rows])[:, 0]
        return float(then - now), math.hypot(error, _LEAD_ERROR * (forecasts.max() - forecasts[self._leader]))

    def overtaking(self, tolerance: float) -> Overtaking | None:
        rows = np.geomspace(self._curves.largest.size.rows, self.reach, _OVERTAKING_STEPS).round()
        scores = self._scores(rows)
        ahead = np.flatnonzero(scores.max(axis=0) > scores[0] + tolerance)
        if not len(ahead):
            return None
        return Overtaking(self._labels[int(scores[:, ahead[0]].argmax())], int(rows[ahead[0]]))
