"""Cutting a time column into periods, and the unit that its timestamps count in.

`edges` are the row positions at which a new timestamp begins, for rows in time order, with both ends included.
"""

import math

import numpy as np

from splitsize_core.arrays import Rows, Values
from splitsize_core.tables.names import name_words

PERIODS, LEAST_PERIODS, MOST_PERIODS = 5, 2, 20
# The periods lie in the latest 40% of the rows. Those of a long horizon may take up to 60%.
SCORED_SHARE, MOST_SCORED_SHARE = 0.4, 0.6
# A short horizon gets further periods until they hold this many rows, or this share of a small file.
_ROWS_WANTED, _SHARE_WANTED = 1_000, 0.25
# The shortest and the longest step of each unit, in days.
_UNITS = {
    "second": (1 / 86_400, 1 / 86_400),
    "minute": (1 / 1_440, 1 / 1_440),
    "hour": (1 / 24, 1 / 24),
    "day": (1, 1),
    "week": (7, 7),
    "month": (28, 31),
    "quarter": (89, 92),
    "year": (365, 366),
}
_CYCLES = {"minute": 60, "hour": 24, "day": 7}
_LEAST_CYCLES = 3
_REGULAR_SHARE = 0.9
TIMESTAMP = "timestamp"


def edges_of(times: Values) -> Rows:
    return np.asarray(np.r_[0, np.unique(times, return_counts=True)[1].cumsum()])


def latest_timestamps(edges: Rows, share: float) -> int:
    """How many whole timestamps fit into the latest rows, where those are this share of all."""
    return len(edges) - 1 - int(np.searchsorted(edges, round((1 - share) * edges[-1], 6)))


def longest_horizon(edges: Rows) -> int:
    """0 where the timestamps are too few, or one of them holds too many rows, for any study by time."""
    return latest_timestamps(edges, MOST_SCORED_SHARE) // LEAST_PERIODS


def default_horizon(edges: Rows, unit: str) -> int:
    """A fifth of the latest 40% of the rows. Hours are rounded to whole days, and days to whole weeks."""
    horizon, cycle = latest_timestamps(edges, SCORED_SHARE) / PERIODS, _CYCLES.get(unit, 1)
    step = cycle if horizon >= _LEAST_CYCLES * cycle else 1
    return max(min(step * round(horizon / step), latest_timestamps(edges, MOST_SCORED_SHARE) // PERIODS), 1)


def periods_of(edges: Rows, horizon: int) -> list[tuple[int, int]]:
    """The first row of each period and the row after its last. The last period ends with the rows.

    Where short periods would crowd into the last days, they are spread out, a whole number of horizons apart.
    """
    room, usual = (latest_timestamps(edges, share) for share in (MOST_SCORED_SHARE, SCORED_SHARE))
    # The inner folds that tune a model may have less room than one horizon.
    horizon = min(horizon, room)
    if not horizon:
        return []
    period_rows = horizon * (edges[-1] - edges[-1 - room]) / room
    wanted = math.ceil(min(_ROWS_WANTED, _SHARE_WANTED * edges[-1]) / period_rows)
    count = min(max(min(wanted, MOST_PERIODS, usual // horizon), PERIODS), room // horizon)
    stride = horizon * max(usual // (count * horizon), 1)
    ends = len(edges) - 1 - stride * np.arange(count)[::-1]
    return list(zip(edges[ends - horizon].tolist(), edges[ends].tolist(), strict=True))


def unit_of(times: Values, name: str) -> str:
    """What one step from a timestamp to the next is called: "day" or "week", or "timestamp" where steps differ."""
    steps = np.diff(np.unique(times))
    if not len(steps):
        return TIMESTAMP
    if times.dtype.kind != "M":
        named = [word for word in name_words(name) if word in _UNITS]
        return named[0] if len(named) == 1 and np.mean(steps == 1) >= _REGULAR_SHARE else TIMESTAMP
    days = steps / np.timedelta64(1, "D")
    for unit, (shortest, longest) in _UNITS.items():
        if np.mean((days > 0.99 * shortest) & (days < 1.01 * longest)) >= _REGULAR_SHARE:
            return unit
    return TIMESTAMP
