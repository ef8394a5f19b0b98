"""Questions answered by paired differences: enough rows, and one model against another."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from splitsize_core.engine.curves.evidence import Curves, Point, Size
from splitsize_core.engine.scheduling.schedule import YARDSTICK
from splitsize_core.models.built_in import MODELS
from splitsize_core.stats.intervals.bands import Band, Banded
from splitsize_core.stats.intervals.choosing import rows_for_difference

POWER = 0.8
Lead = Literal["ahead", "may be ahead", "level", "behind"]


@dataclass(frozen=True)
class Yardstick:
    """The linear model's score at the largest size, and its lead over the main model with that lead's interval."""

    rows: int
    mean: float
    lead: float
    low: float
    high: float
    verdict: Lead

    @property
    def lead_band(self) -> Band:
        return Band(self.lead, self.low, self.high)


@dataclass(frozen=True)
class Difference(Banded):
    """How much better another model scores than the main one."""

    rows: int


@dataclass(frozen=True)
class Crossing:
    from_rows: int
    to_rows: int
    ahead_after: str
    clear: bool
    """Whether each model leads beyond doubt on its own side."""


@dataclass(frozen=True)
class Match:
    """The better model reaches, on fewer rows, what the other does on all that were measured."""

    model: str
    rows: int
    other_model: str
    other_rows: int


@dataclass(frozen=True)
class Comparison:
    model: str
    differences: tuple[Difference, ...]
    crossing: Crossing | None
    match: Match | None
    rows_to_tell_apart: int | None


def enough_rows(curves: Curves, tolerance: float, confidence: float) -> Size:
    """The smallest size whose shortfall from the largest is within the tolerance, interval included."""
    largest = curves.largest
    smaller = [point for point in curves.main if point is not largest]
    close = (point for point in smaller if curves.gain(largest, point, confidence).high <= tolerance)
    return next(close, largest).size


def yardstick(curves: Curves, tolerance: float, confidence: float) -> Yardstick | None:
    """The linear model against the main one, at the largest size where both were fitted.

    Where the linear model is among those compared, that curve's point is used, so that its lead has one range.
    """
    compared = dict(list(curves.models.items())[1:]).get(MODELS[YARDSTICK].label, ())
    main = {point.size: point for point in curves.all_points}
    fitted = [point for point in (*compared, curves.yardstick) if point is not None and point.size in main]
    linear = max(fitted, key=lambda point: point.size.rows, default=None)
    if linear is None or linear.size.rows < curves.main[-1].size.rows:
        return None
    lead = curves.gain(linear, main[linear.size], confidence)
    return Yardstick(linear.size.rows, linear.mean, *lead, _verdict_on(lead, tolerance))


def _verdict_on(lead: Band, tolerance: float) -> Lead:
    if lead.mean < -tolerance or lead.high < 0:
        return "behind"
    if lead.low > 0:
        return "ahead"
    return "may be ahead" if lead.mean > tolerance else "level"


def rows_to_tell_apart(curves: Curves, first: Point, second: Point, confidence: float) -> int | None:
    """Hold-out rows for 80% power at the observed difference, or None if its interval holds 0."""
    gain = curves.gain(first, second, confidence)
    if gain.low <= 0 <= gain.high:
        return None
    return rows_to_show(gain.mean, curves, first, second, confidence)


def rows_to_show(difference: float, curves: Curves, first: Point, second: Point, confidence: float) -> int:
    """Hold-out rows for 80% power, if two models such as these truly differ by this much."""
    per_row = curves.row_variance(first, second) * curves.scored_rows
    return max(math.ceil(rows_for_difference(difference, per_row, confidence, POWER)), 2)


def compare(curves: Curves, label: str, tolerance: float, confidence: float) -> Comparison | None:
    """Another model against the main one, or None if their fits share no size."""
    main_label, main = next(iter(curves.models)), {point.size: point for point in curves.all_points}
    pairs = [(point, main[point.size]) for point in curves.models[label] if point.size in main]
    if not pairs:
        return None
    gains = {other.size.rows: curves.gain(other, own, confidence) for other, own in pairs}
    other, own = pairs[-1]
    leader, trailer, goal = (label, main_label, own) if gains[own.size.rows].mean > 0 else (main_label, label, other)
    points = curves.models[label] if leader == label else [point for _, point in pairs]
    leads = {point.size.rows: curves.gain(point, goal, confidence).mean + tolerance for point in points}
    rows = _rows_reaching(leads)
    return Comparison(
        model=label,
        differences=tuple(Difference(*gain, size) for size, gain in gains.items()),
        crossing=_last_crossing(gains, leader),
        match=Match(leader, rows, trailer, goal.size.rows) if rows <= 0.75 * goal.size.rows else None,
        rows_to_tell_apart=rows_to_tell_apart(curves, other, own, confidence),
    )


def _rows_reaching(leads: dict[int, float]) -> int:
    """Where a lead first stops being negative. Between sizes, a curve is close to straight in 1/rows."""
    first = next(rows for rows, lead in leads.items() if lead >= 0)
    before = max((rows for rows in leads if rows < first), default=None)
    if before is None:
        return first
    return round(1 / float(np.interp(0, [leads[before], leads[first]], [1 / before, 1 / first])))


def _last_crossing(gains: dict[int, Band], leader: str) -> Crossing | None:
    changes = [(a, b) for a, b in pairwise(gains) if (gains[a].mean > 0) != (gains[b].mean > 0)]
    if not changes:
        return None
    clear = any(gain.low > 0 for gain in gains.values()) and any(gain.high < 0 for gain in gains.values())
    return Crossing(*changes[-1], leader, clear)
