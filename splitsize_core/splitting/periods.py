"""Held-out periods, the earlier rows that each is predicted from, and the forecasts that need no model."""

from bisect import bisect_left, bisect_right
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from splitsize_core.arrays import Rows, Values
from splitsize_core.splitting.final_split import edges_between
from splitsize_core.splitting.folds import Design
from splitsize_core.tables.timeline import PERIODS, SCORED_SHARE, periods_of
from splitsize_core.tasks import Outcome


class TimeDesign(Design):
    """Periods of the latest of some rows, each predicted from the most recent rows before it.

    Training stops `gap` timestamps before each period. The largest size is all the history, and a smaller one is a
    window of that share of the longest history. Without a horizon, as in a study that was saved without one, the
    largest size is a window too: the history of the first period.
    """

    def __init__(self, times: Values, rows: Rows, gap: int, horizon: int | None) -> None:
        order = rows[np.argsort(times[rows], kind="stable")]
        edges = edges_between(times[order])
        self._times, self._has_horizon = times, horizon is not None
        self.held_out, self.histories = [], []
        for start, end in period_spans(edges, horizon):
            last = edges[max(int(np.searchsorted(edges, start)) - gap, 0)]
            if last:
                self.held_out.append(order[start:end])
                self.histories.append(order[:last])

    def training_rows(self, fold: int, draw: int, fraction: float) -> Rows:
        largest = max(map(len, self.histories)) if self._has_horizon else len(self.histories[0])
        return np.sort(latest_rows(self._times, self.histories[fold], fraction * largest))

    @property
    def periods(self) -> tuple[tuple[str, str], ...]:
        return tuple((time_label(self._times[rows[0]]), time_label(self._times[rows[-1]])) for rows in self.held_out)

    def history(self, fold: int) -> Rows:
        """Every row that a period may be predicted from."""
        return np.sort(self.histories[fold])


def time_label(time: Any) -> str:
    if not isinstance(time, np.datetime64):
        return f"{time:.15g}"
    return str(pd.Timestamp(time)).removesuffix(" 00:00:00")


def period_spans(edges: Rows, horizon: int | None) -> list[tuple[int, int]]:
    """Each period's first row and the row after its last. Without a horizon they hold equal numbers of rows."""
    if horizon is not None:
        return periods_of(edges, horizon)
    even = np.linspace((1 - SCORED_SHARE) * edges[-1], edges[-1], PERIODS + 1)
    return list(pairwise(sorted({int(edges[np.abs(edges - row).argmin()]) for row in even} - {0})))


def latest_rows(times: Values, in_order: Rows, count: float) -> Rows:
    """The last of these rows, which are in time order: whole timestamps, at least one, as near to `count` as may be."""
    wanted = max(len(in_order) - count, 0)
    moment = times[in_order[min(int(wanted), len(in_order) - 1)]]
    before, after = (search(in_order, moment, key=times.__getitem__) for search in (bisect_left, bisect_right))
    return in_order[after if after - wanted < wanted - before and after < len(in_order) else before :]


LAST_VALUE, LAST_SEASON, SERIES_MEAN = "last value", "last season", "series mean"
# In days. A year is 52 weeks, so that it keeps the weekday.
_SEASONS = (1, 7, 364)
_SHORTEST_MONTH = np.timedelta64(28, "D")
# For a time that is a running number, the steps of its unit in one season.
_STEPS_IN_A_SEASON = {"hour": (24, 168), "day": (7, 364), "week": (52,), "month": (12,), "quarter": (4,)}


def places_in_seasons(times: Values, unit: str) -> list[Rows]:
    """For each season that these times may have, every row's place in it, as a code from 0."""
    if times.dtype.kind != "M":
        places = [times % steps for steps in _STEPS_IN_A_SEASON.get(unit, ())]
    elif np.diff(np.unique(times)).min() >= _SHORTEST_MONTH:
        places = [times.astype("datetime64[M]").astype(int) % 12]
    else:
        places = [(times - times[0]) % np.timedelta64(days, "D") for days in _SEASONS]
    codes = [pd.factorize(each)[0] for each in places]
    # A place that seldom comes again, as with times to the second, makes no season.
    return [each for each in codes if 1 < each.max() + 1 <= len(np.unique(times)) / 2]


def series_means(past: Outcome, past_series: Rows, series: Rows, otherwise: Values | None = None) -> Values:
    """Predictions for rows of these series. A new series gets `otherwise`, by default the average of all rows."""
    usual = past.task.baseline(past)
    otherwise = np.tile(usual, (len(series), 1)) if otherwise is None else otherwise.reshape(len(series), -1).copy()
    totals, weights = (
        pd.DataFrame(past.weighted(values.T).T).groupby(past_series).sum().reindex(series).to_numpy()
        for values in (past.task.perfect(past.y), np.ones(len(past)))
    )
    means: Values = np.divide(totals, weights, out=otherwise, where=weights > 0)
    return np.reshape(means, (len(series), *usual.shape))


def last_values(
    past: Outcome, past_series: Rows, past_times: Values, series: Rows, otherwise: Values | None = None
) -> Values:
    """As `series_means`, from the rows at each series' last timestamp only."""
    is_last = past_times == pd.Series(past_times).groupby(past_series).transform("max").to_numpy()
    if otherwise is None:
        otherwise = np.tile(past.task.baseline(past), (len(series), 1))
    return series_means(past[is_last], past_series[is_last], series, otherwise)
