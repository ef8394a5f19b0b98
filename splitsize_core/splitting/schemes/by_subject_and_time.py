"""New subjects in the future: a held-out row is later than all training rows, and its subject has none of them.

A period holds out the subjects that first appear in it, and a fifth of those that come back, whose earlier rows then
do not train. Each period takes another fifth. The period's other rows are neither scored nor trained on.
"""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from splitsize_core.arrays import Rows, Values
from splitsize_core.datasets.dataset import Dataset
from splitsize_core.errors import SplitsizeError
from splitsize_core.settings import Settings
from splitsize_core.splitting.final_split import IN_NO_PART, PARTS, Layout, Parts
from splitsize_core.splitting.folds import FOLDS, Design, FoldSpan
from splitsize_core.splitting.periods import TimeDesign, time_label
from splitsize_core.splitting.schemes.by_time import ByTime
from splitsize_core.splitting.schemes.scheme import Scheme
from splitsize_core.stats.metrics import Metric
from splitsize_core.stats.resampling import Stream, Units
from splitsize_core.tables.timeline import edges_of, latest_timestamps

# Besides one horizon, a hold-out of a single split can span these shares of the rows, counted from the latest.
_SPANS = (0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 1 / 3, 0.4, 0.5)


class BySubjectAndTime(ByTime):
    strategy = None
    may_advise_window = False

    def __init__(self, dataset: Dataset, settings: Settings) -> None:
        super().__init__(dataset, settings.change(**self.defaults(dataset, settings)))
        assert dataset.groups is not None
        self._subjects = dataset.groups
        self._turn = Stream.FOLDS.rng(self.seed).permutation(self._subjects.max() + 1)

    def fingerprint(self) -> list[Any]:
        return [*super().fingerprint(), self._subjects]

    def design(self) -> Design:
        self._check_timestamps()
        if not self._splits or self._splits[0][1] != self._horizon:
            raise SplitsizeError(
                "No subject of the latest period can be held out and leave earlier rows of others to train on. Choose "
                "a column with more subjects, or predict only new subjects or only the future."
            )
        return super().design()

    @cached_property
    def _before_the_test(self) -> tuple[FoldSpan, ...]:
        """A test takes other subjects than the last period does, so the folds before it are made anew."""
        return ()

    def _periods_within(self, rows: Rows) -> TimeDesign:
        design = super()._periods_within(rows)
        periods = list(zip(design.histories, design.held_out, strict=True))
        design.histories, design.held_out = [], []
        for turn, (history, period) in zip(reversed(range(len(periods))), periods, strict=True):
            is_new = self._held_out_subjects(history, period, turn)[self._subjects]
            if not is_new[history].all():
                design.histories.append(history[~is_new[history]])
                design.held_out.append(period[is_new[period]])
        return design

    def _held_out_subjects(self, history: Rows, period: Rows, turn: int, one_in: int = FOLDS) -> Values:
        """For each subject, whether the period holds it out. `turn` counts periods from the latest."""
        chosen = np.zeros(len(self._turn), dtype=bool)
        chosen[self._subjects[period]] = True
        returning = np.intersect1d(self._subjects[period], self._subjects[history])
        if shares := min(one_in, len(returning)):
            chosen[returning] = False
            chosen[returning[np.argsort(self._turn[returning])][turn % shares :: shares]] = True
        return chosen

    @staticmethod
    def fold_plan(layout: Layout, test_rows: int) -> list[FoldSpan]:
        """Each period is drawn only as long as its share of held-out rows, which is taken from the latest one."""
        assert layout.horizon is not None
        whole = next(cut.rows for cut in layout.cuts if cut.units == layout.horizon.timestamps)
        share = layout.horizon.test_rows / whole
        plan = ByTime.fold_plan(
            layout, min((cut.rows for cut in layout.cuts), key=lambda n: abs(n * share - test_rows))
        )
        return [fold._replace(start=fold.end - max(round(share * (fold.end - fold.start)), 1)) for fold in plan]

    def baselines(self, metric: Metric, design: Design, folds: int) -> dict[str, list[Values]]:
        """A new subject has no last value."""
        return Scheme.baselines(self, metric, design, folds)

    def units(self, scored: Rows, predictions: Values | None = None) -> Units:
        return Units.of(self.outcome[scored], self._subjects[scored])

    def layout(self) -> Layout:
        layout, splits = super().layout(), tuple(parts for parts, _ in self._splits)
        assert layout.horizon is not None
        validation = next((parts.validation for parts in splits if parts.validation), 0)
        horizon = replace(layout.horizon, test_rows=splits[0].test, validation_rows=validation)
        return replace(layout, horizon=horizon, splits=splits)

    def assign(self, parts: Parts) -> Rows:
        span = next(span for split, span in self._splits if split.test == parts.test)
        return self._parts_of_rows(span, ("test", "validation") if parts.validation else ("test",))

    @cached_property
    def _splits(self) -> list[tuple[Parts, int]]:
        """Each possible split, with the timestamps that each of its hold-outs spans. One horizon comes first."""
        edges = edges_of(self._times)
        found: list[tuple[Parts, int]] = []
        for span in [self._horizon, *(latest_timestamps(edges, share) for share in _SPANS)]:
            parts = self._summary(self._parts_of_rows(span, ("test",))) if span else None
            if span and parts and parts.train and parts.test not in [other.test for other, _ in found]:
                three = self._summary(self._parts_of_rows(span, ("test", "validation")))
                found += [(parts, span), (three, span)] if three.train and three.validation else [(parts, span)]
        return found

    def _parts_of_rows(self, span: int, hold_outs: tuple[str, ...]) -> Rows:
        part, step = np.full(len(self.y), IN_NO_PART), np.unique(self._times, return_inverse=True)[1]
        free, end = np.ones(len(self.y), dtype=bool), step.max() + 1
        # The most rows are kept where a hold-out takes about the same share of the subjects as of the time.
        one_in = FOLDS if span == self._horizon else int(np.clip(round(end / span), 2, FOLDS))
        for name in hold_outs:
            in_period = free & (step >= end - span) & (step < end)
            end -= span + self._gap
            history = np.flatnonzero(free & (step < end))
            is_new = self._held_out_subjects(history, np.flatnonzero(in_period), 0, one_in)[self._subjects]
            part[in_period & is_new] = PARTS.index(name)
            free &= ~is_new
        part[free & (step < end)] = PARTS.index("train")
        return part

    def _summary(self, part: Rows) -> Parts:
        rows = {name: np.flatnonzero(part == index) for index, name in enumerate(PARTS)}
        times = {name: self._times[members] for name, members in rows.items() if len(members)}
        return Parts(
            train=len(rows["train"]),
            validation=len(rows["validation"]),
            test=len(rows["test"]),
            rare_rows=int(self._is_rare(rows["test"]).sum()) if self.class_rows else None,
            groups={name: len(np.unique(self._subjects[members])) for name, members in rows.items()},
            dates={name: (time_label(own.min()), time_label(own.max())) for name, own in times.items()},
        )
