"""The future: training rows always come before the rows that score them, and no cut falls inside a timestamp."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from splitsize_core.arrays import Rows, Values
from splitsize_core.data import Dataset
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.sampling.blocks import time_blocks
from splitsize_core.sampling.final_split import Cut, Layout, Parts, cuts_at, edges_between, parts_in_order
from splitsize_core.sampling.folds import FOLDS, Design, Folds, FoldSpan
from splitsize_core.sampling.schemes.scheme import Scheme
from splitsize_core.sampling.units import Units
from splitsize_core.settings import Settings

SCORED_SHARE = 0.4


def _nearest(edges: Rows, row: float) -> int:
    return int(edges[np.abs(edges - row).argmin()])


def _period_cuts(edges: Rows) -> list[int]:
    even = np.linspace((1 - SCORED_SHARE) * edges[-1], edges[-1], FOLDS + 1)
    return sorted({_nearest(edges, row) for row in even} - {0})


class TimeDesign(Design):
    """Consecutive periods of the latest rows, each predicted from the most recent rows before it.

    There are five, or fewer where the timestamps are too few.
    """

    def __init__(self, times: Values) -> None:
        self._order = np.argsort(times, kind="stable")
        self._edges = edges_between(times[self._order])
        self._window = (1 - SCORED_SHARE) * len(times)
        self._cuts = _period_cuts(self._edges)
        self.held_out = [self._order[start:end] for start, end in pairwise(self._cuts)]

    def training_rows(self, fold: int, draw: int, fraction: float) -> Rows:
        end = self._cuts[fold]
        return np.sort(self._order[_nearest(self._edges, end - fraction * self._window) : end])

    def history(self, fold: int) -> Rows:
        """Every row that a period may be predicted from."""
        return np.sort(self._order[: self._cuts[fold]])


class ByTime(Scheme):
    pool_share = 1 - SCORED_SHARE
    redraws = False
    default_repeats = 1
    strategy = (
        "cv_test",
        "The model is for the future, so only the latest rows can test it, and rolling periods choose it more "
        "surely than one validation period would.",
    )
    caveats = (
        Notice(
            "future_drift",
            "The intervals cover periods like those in the file. Future drift is outside them.",
            severity="warning",
        ),
    )
    how_scored = (
        "each time on the rows just before one of five consecutive periods, and scored on that period. The "
        "{level} band is the wider of a block bootstrap and a t-interval over the periods."
    )
    folds_words = "{folds} rolling periods"
    final_step = "Then refit through the last row."
    more_rows_are = "history"
    extra_rows_are = "older rows"

    def __init__(self, dataset: Dataset, settings: Settings) -> None:
        super().__init__(dataset, settings)
        assert dataset.times is not None
        self._times = dataset.times

    @staticmethod
    def is_asked_for(settings: Settings) -> bool:
        return settings.time is not None

    def fingerprint(self) -> list[Any]:
        return [*super().fingerprint(), self._times]

    def design(self) -> Design:
        design = TimeDesign(self._times)
        if len(design.held_out) < FOLDS:
            raise SplitsizeError(
                f"The time column has too few distinct values ({len(np.unique(self._times)):,}), or too many rows on "
                f"one of them, to cut the latest rows into {FOLDS} periods. Choose a finer time column, or "
                "use it as a group column."
            )
        return design

    def folds(self, rows: Rows) -> Folds:
        design = TimeDesign(self._times[rows])
        training = [rows[design.history(fold)] for fold in range(len(design.held_out))]
        return Folds(training, [np.sort(rows[period]) for period in design.held_out])

    @staticmethod
    def fold_plan(layout: Layout, test_rows: int) -> list[FoldSpan]:
        edges = np.array([layout.rows - cut.rows for cut in reversed(layout.cuts) if cut.rows >= test_rows])
        return [FoldSpan(start, end, start) for start, end in pairwise(_period_cuts(edges))]

    def units(self, scored: Rows, predictions: Values | None = None) -> Units:
        """Blocks, sized from the autocorrelation of the target and of the errors. `scored` is in time order."""
        y = self.y[scored]
        series = [y.astype(float)]
        if predictions is not None:
            errors = y - predictions if predictions.ndim == 1 else 1 - predictions[np.arange(len(y)), y]
            series += [errors, errors**2]
        return Units.of(y, time_blocks(*series), classes=len(self.class_rows))

    def layout(self) -> Layout:
        order = self._latest_first()
        times = self._times[order]

        def dated(cut: Cut) -> Cut:
            before = time_label(times[cut.rows]) if cut.rows < len(times) else None
            return replace(cut, time_before=before, time_after=time_label(times[cut.rows - 1]) if cut.rows else None)

        cuts = cuts_at(edges_between(times), self._is_rare(order))
        return Layout("time", len(times), self.class_rows, tuple(map(dated, cuts)))

    def assign(self, parts: Parts) -> Rows:
        return parts_in_order(self._latest_first(), parts)

    def extent(self, subsets: list[Rows]) -> dict[str, Any]:
        if self._times.dtype.kind != "M":
            return {}
        days = [np.ptp(self._times[rows]) / np.timedelta64(1, "D") for rows in subsets]
        return {"days": round(float(np.mean(days)), 2)}

    def periods(self, design: Design) -> tuple[tuple[str, str], ...]:
        return tuple((time_label(self._times[rows[0]]), time_label(self._times[rows[-1]])) for rows in design.held_out)

    def _latest_first(self) -> Rows:
        return np.argsort(self._times, kind="stable")[::-1]


def time_label(time: Any) -> str:
    if not isinstance(time, np.datetime64):
        return f"{time:.15g}"
    return str(pd.Timestamp(time)).removesuffix(" 00:00:00")
