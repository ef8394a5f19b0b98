"""New rows like these: any row may go anywhere, and classes keep their shares."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from splitsize_core.arrays import Rows, Values
from splitsize_core.splitting.final_split import Layout, Parts, allocate
from splitsize_core.splitting.folds import FOLDS, Design, Folds, FoldSpan, RotatingDesign
from splitsize_core.splitting.schemes.scheme import Scheme
from splitsize_core.stats.resampling import Stream, Units


class ByRow(Scheme):
    def design(self) -> Design:
        return RotatingDesign(self.units(np.arange(len(self.y))), self.seed)

    def folds(self, rows: Rows) -> Folds:
        units = self._balanced_units(rows)
        if units.count == 1:
            # One of two sites is left to tune on, so its rows are all that can be divided.
            units = ByRow.units(self, rows)
        held_out = RotatingDesign(units, self.seed, min(FOLDS, units.count)).held_out
        return Folds([np.delete(rows, fold) for fold in held_out], [rows[fold] for fold in held_out])

    @staticmethod
    def fold_plan(layout: Layout, test_rows: int) -> list[FoldSpan]:
        rows = layout.rows - test_rows
        units = sum(cut.rows > test_rows for cut in layout.cuts) if layout.cuts else rows
        ends = np.linspace(0, rows, min(FOLDS, units if units > 1 else rows) + 1).round().astype(int).tolist()
        if 1 < units < FOLDS and layout.cuts:
            # Each fold is then one group, with that group's own size.
            ends = [layout.rows - cut.rows for cut in reversed(layout.cuts) if cut.rows >= test_rows]
        return [FoldSpan(start, end, rows) for start, end in pairwise(ends)]

    def units(self, scored: Rows, predictions: Values | None = None) -> Units:
        return Units.of(self.outcome[scored])

    def _balanced_units(self, rows: Rows) -> Units:
        """Units that are also stratified by segment, for the split and the folds that the user takes away.

        The study's own folds ignore segments, so that choosing a segment column needs no new fits.
        """
        return replace(self.units(rows), segments=self.segments.of_row[rows] if self.segments else None)

    def layout(self) -> Layout:
        return Layout("rows", len(self.y), self.class_rows, ()).weighted(self.outcome)

    def assign(self, parts: Parts) -> Rows:
        part = np.zeros(len(self.y), dtype=np.intp)
        labels = np.zeros_like(part) if self.counted is None else self.counted
        segments = self.segments.of_row if self.segments else np.zeros_like(part)
        shuffled = Stream.SPLIT.rng(self.seed).permutation(len(labels))
        for members, test, validation in _shared_out(shuffled, labels, parts.test, parts.validation):
            for rows, for_test, for_validation in _shared_out(members, segments, test, validation):
                part[rows[: for_test + for_validation]] = 1
                part[rows[:for_test]] = 2
        return part


def _shared_out(rows: Rows, strata: Rows, test: int, validation: int) -> Iterator[tuple[Rows, int, int]]:
    """The rows of each stratum, and its share of the test and validation rows."""
    counts = np.bincount(strata[rows])
    for_test = allocate(counts, test)
    for_validation = allocate(counts - for_test, validation) if validation else np.zeros_like(counts)
    for stratum in np.flatnonzero(counts):
        yield rows[strata[rows] == stratum], for_test[stratum], for_validation[stratum]
