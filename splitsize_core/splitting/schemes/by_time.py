"""The future: training rows always come before the rows that score them, and no cut falls inside a timestamp."""

from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from splitsize_core.arrays import Rows, Values
from splitsize_core.datasets.dataset import Dataset
from splitsize_core.errors import SplitsizeError
from splitsize_core.settings import Settings
from splitsize_core.splitting.final_split import IN_NO_PART, PARTS, Cut, Horizon, Layout, Parts, cuts_at, edges_between
from splitsize_core.splitting.folds import Design, Folds, FoldSpan
from splitsize_core.splitting.periods import (
    LAST_SEASON,
    LAST_VALUE,
    SERIES_MEAN,
    TimeDesign,
    last_values,
    latest_rows,
    period_spans,
    places_in_seasons,
    series_means,
    time_label,
)
from splitsize_core.splitting.schemes.scheme import Scheme
from splitsize_core.stats.metrics import Metric
from splitsize_core.stats.resampling import Units, time_blocks
from splitsize_core.tables.columns import ColumnReader
from splitsize_core.tables.timeline import (
    LEAST_PERIODS,
    SCORED_SHARE,
    default_horizon,
    edges_of,
    longest_horizon,
    unit_of,
)
from splitsize_core.wording import counted

# The longest gap, as a share of the timestamps. A split in three parts has two gaps, and must leave rows to train on.
_LONGEST_GAP = 0.2


class ByTime(Scheme):
    pool_share = 1 - SCORED_SHARE
    redraws = False
    default_repeats = 1
    # The sample variance of five periods exceeds three times the true variance only once in sixty studies, and long
    # bootstrap blocks already capture slow drift. So only the variance beyond this factor counts as drift.
    drift_allowance = 3.0
    strategy: ClassVar[str | None] = "cv_test"
    may_advise_window = True
    outlook_unit = "period"

    def __init__(self, dataset: Dataset, settings: Settings) -> None:
        super().__init__(dataset, settings)
        assert dataset.times is not None
        self._times, self._gap, self._horizon = dataset.times, settings.gap, settings.horizon
        self._time_name = f"{settings.time}"
        self._series = np.zeros(len(self.y), dtype=np.intp)
        if settings.series is not None:
            reader = ColumnReader(dataset.table, settings)
            self._series = reader.labels(settings.series, dataset.source_rows).codes.astype(np.intp)

    @staticmethod
    def defaults(dataset: Dataset, settings: Settings) -> dict[str, Any]:
        assert dataset.times is not None
        unit = unit_of(dataset.times, f"{settings.time}")
        return {"horizon": settings.horizon or default_horizon(edges_of(dataset.times), unit)}

    def fingerprint(self) -> list[Any]:
        return [*super().fingerprint(), self._times, self._series, self._gap, self._horizon]

    def design(self) -> Design:
        self._check_timestamps()
        design = self._periods_within(np.arange(len(self.y)))
        if len(design.held_out) < LEAST_PERIODS:
            raise SplitsizeError(
                f"Fewer than {LEAST_PERIODS} periods have earlier rows to train on. Choose a shorter horizon or gap."
            )
        return design

    @cached_property
    def _before_the_test(self) -> tuple[FoldSpan, ...]:
        """The study's own periods before its last, which is the advised test. They are the folds to hand over.

        Empty where they are too few. Positions are in time order.
        """
        design, end = self._periods_within(np.arange(len(self.y))), self._rows_before_the_test()
        place = np.argsort(self.in_order())
        spans = [
            FoldSpan(int(place[rows[0]]), min(int(place[rows[-1]]) + 1, end), len(history))
            for rows, history in zip(design.held_out, design.histories, strict=True)
            if place[rows[0]] < end
        ]
        return tuple(spans) if len(spans) >= LEAST_PERIODS else ()

    def _rows_before_the_test(self) -> int:
        edges = edges_of(self._times)
        return int(edges[max(len(edges) - 1 - (self._horizon or 0) - self._gap, 0)])

    def _check_timestamps(self) -> None:
        edges = edges_of(self._times)
        timestamps, longest = len(edges) - 1, longest_horizon(edges)
        if self._gap > _LONGEST_GAP * timestamps:
            raise SplitsizeError(
                f"A gap of {self._gap:,} timestamps leaves too little of the {timestamps:,} in the file to train and "
                f"test on. Choose a gap of at most {int(_LONGEST_GAP * timestamps):,}."
            )
        if self._horizon and self._horizon > longest > 0:
            raise SplitsizeError(
                f"A horizon of {counted(self._horizon, self._unit)} is too long for a file of {timestamps:,}: it must "
                f"hold {LEAST_PERIODS} such periods, and rows to train on before them. Choose a horizon of at most "
                f"{longest:,}."
            )
        if not longest:
            raise SplitsizeError(
                f"The time column has too few distinct values ({timestamps:,}), or too many rows on "
                "one of them, to cut the latest rows into periods. Choose a finer time column, or "
                "use it as a group column."
            )

    def _periods_within(self, rows: Rows) -> TimeDesign:
        return TimeDesign(self._times, rows, self._gap, self._horizon)

    def folds(self, rows: Rows) -> Folds:
        order, spans = self.in_order(), self._before_the_test
        if spans and np.array_equal(np.sort(order[: self._rows_before_the_test()]), np.sort(rows)):
            training = [np.sort(order[: span.last]) for span in spans]
            return Folds(training, [np.sort(order[span.start : span.end]) for span in spans])
        design = self._periods_within(rows)
        training = [design.history(fold) for fold in range(len(design.held_out))]
        return Folds(training, [np.sort(period) for period in design.held_out])

    def recent(self, rows: Rows, window: int | None) -> Rows:
        if window is None:
            return rows
        in_order = rows[np.argsort(self._times[rows], kind="stable")]
        return np.sort(latest_rows(self._times, in_order, window))

    @staticmethod
    def fold_plan(layout: Layout, test_rows: int) -> list[FoldSpan]:
        if layout.horizon and layout.horizon.folds and test_rows == layout.horizon.test_rows:
            return list(layout.horizon.folds)
        earlier = [cut for cut in reversed(layout.cuts) if cut.rows >= test_rows]
        rows = layout.rows - test_rows - earlier[-1].gap_rows
        gaps = {layout.rows - cut.rows: cut.gap_rows for cut in earlier}
        edges = np.array(list(gaps))
        if layout.horizon:
            # A layout keeps only some of the cuts. Between them, the timestamps are taken to be of equal size.
            steps = [-cut.units for cut in earlier]
            edges = np.interp(np.arange(steps[0], steps[-1] + 1), steps, edges).round().astype(int)
        spans = period_spans(np.r_[edges[edges < rows], rows], layout.horizon.timestamps if layout.horizon else None)
        gap_before = np.interp([start for start, _ in spans], list(gaps), list(gaps.values())).round()
        periods = [FoldSpan(start, end, start - int(gap)) for (start, end), gap in zip(spans, gap_before, strict=True)]
        return [period for period in periods if period.last > 0]

    def in_order(self) -> Rows:
        return np.argsort(self._times, kind="stable")

    def baselines(self, metric: Metric, design: Design, folds: int) -> dict[str, list[Values]]:
        assert isinstance(design, TimeDesign)
        periods, series = design.held_out[:folds], self._series
        # One season ago is the last value of the same series at the same place in the season.
        seasons = [series * (places.max() + 1) + places for places in places_in_seasons(self._times, self._unit)]
        names = [LAST_VALUE, *[LAST_SEASON] * len(seasons), *([SERIES_MEAN] if np.ptp(series) else [])]
        by_period = []
        for fold, rows in enumerate(periods):
            known = design.history(fold)
            past, times = self.outcome[known], self._times[known]
            last = last_values(past, series[known], times, series[rows])
            forecasts = [last, *(last_values(past, key[known], times, key[rows], last) for key in seasons)]
            if SERIES_MEAN in names:
                forecasts.append(series_means(past, series[known], series[rows]))
            by_period.append(forecasts)
        scored, by_name = self.outcome[np.concatenate(periods)], list(zip(*by_period, strict=True))
        merits = np.array([metric.sign * metric.score(scored, np.concatenate(each)) for each in by_name])
        best = int(np.where(np.isnan(merits), -np.inf, merits).argmax())
        return super().baselines(metric, design, folds) | {names[best]: list(by_name[best])}

    def units(self, scored: Rows, predictions: Values | None = None) -> Units:
        """Blocks of whole timestamps, sized from the autocorrelation of the target and of the errors.

        `scored` is in time order. Rows of one timestamp, as from many series, share its shocks and count as one.
        """
        y, step = self.y[scored], np.unique(self._times[scored], return_inverse=True)[1]
        series = [y.astype(float)]
        if predictions is not None:
            errors = y - predictions if predictions.ndim == 1 else 1 - predictions[np.arange(len(y)), y]
            series += [errors, errors**2]
        blocks = time_blocks(*(np.bincount(step, values) / np.bincount(step) for values in series))
        return Units.of(self.outcome[scored], blocks[step])

    def layout(self) -> Layout:
        order = self._latest_first()
        times = self._times[order]

        edges = edges_between(times)

        def dated(cut: Cut) -> Cut:
            beyond = self._beyond_gap(edges, cut.rows)
            before = time_label(times[beyond]) if beyond < len(times) else None
            after = time_label(times[cut.rows - 1]) if cut.rows else None
            return replace(cut, time_before=before, time_after=after, gap_rows=beyond - cut.rows)

        # The latest horizon is the test set, and the one before it the validation set.
        ahead = self._horizon or 0
        ends = np.minimum([ahead, ahead + self._gap, 2 * ahead + self._gap], len(edges) - 1).tolist()
        cuts = cuts_at(edges, self._is_rare(order), including=ends if ahead else [])
        test, gap, validation = edges[ends].tolist()
        horizon = self._described(ahead, test, validation - gap) if ahead else None
        return Layout("time", len(times), self.class_rows, tuple(map(dated, cuts)), horizon).weighted(self.outcome)

    def _described(self, timestamps: int, test_rows: int, validation_rows: int) -> Horizon:
        days, moments = None, np.unique(self._times)
        if self._times.dtype.kind == "M" and len(moments) > timestamps:
            days = round(float((moments[-1] - moments[-1 - timestamps]) / np.timedelta64(1, "D")), 4)
        return Horizon(timestamps, self._unit, days, test_rows, validation_rows, self._before_the_test)

    @cached_property
    def _unit(self) -> str:
        return unit_of(self._times, self._time_name)

    def assign(self, parts: Parts) -> Rows:
        order = self._latest_first()
        edges, part, start = edges_between(self._times[order]), np.full(len(order), IN_NO_PART), 0
        for name in ("test", "validation"):
            if rows := getattr(parts, name):
                part[order[start : start + rows]] = PARTS.index(name)
                start = self._beyond_gap(edges, start + rows)
        part[order[start:]] = PARTS.index("train")
        return part

    def _beyond_gap(self, edges: Rows, edge: int) -> int:
        """The position where the gap before `edge` ends. Positions count rows from the latest, and position 0 has no
        gap.
        """
        return int(edges[min(int(np.searchsorted(edges, edge)) + self._gap, len(edges) - 1)]) if edge else 0

    def extent(self, subsets: list[Rows]) -> dict[str, Any]:
        if self._times.dtype.kind != "M":
            return {}
        days = [np.ptp(self._times[rows]) / np.timedelta64(1, "D") for rows in subsets]
        return {"days": round(float(np.mean(days)), 2)}

    def _latest_first(self) -> Rows:
        return self.in_order()[::-1]
