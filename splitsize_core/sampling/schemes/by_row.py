"""New rows like these: any row may go anywhere, and classes keep their shares."""

from itertools import pairwise

import numpy as np

from splitsize_core.arrays import Rows, Values
from splitsize_core.sampling.final_split import Layout, Parts, allocate
from splitsize_core.sampling.folds import FOLDS, Design, Folds, FoldSpan, RotatingDesign
from splitsize_core.sampling.schemes.scheme import Scheme
from splitsize_core.sampling.units import Stream, Units
from splitsize_core.settings import Settings


class ByRow(Scheme):
    how_scored = (
        "and scored on {rows:,} held-out rows in {folds} of 5 folds. The {level} confidence band combines a "
        "bootstrap over rows with the variation between refits."
    )

    @staticmethod
    def is_asked_for(settings: Settings) -> bool:
        return True

    def design(self) -> Design:
        return RotatingDesign(self.units(np.arange(len(self.y))), self.seed)

    def folds(self, rows: Rows) -> Folds:
        units = self.units(rows)
        held_out = RotatingDesign(units, self.seed, min(FOLDS, units.count)).held_out
        return Folds([np.delete(rows, fold) for fold in held_out], [rows[fold] for fold in held_out])

    @staticmethod
    def fold_plan(layout: Layout, test_rows: int) -> list[FoldSpan]:
        rows = layout.rows - test_rows
        units = sum(cut.rows > test_rows for cut in layout.cuts) if layout.cuts else rows
        ends = np.linspace(0, rows, min(FOLDS, units) + 1).round().astype(int).tolist()
        return [FoldSpan(start, end, rows) for start, end in pairwise(ends)]

    def units(self, scored: Rows, predictions: Values | None = None) -> Units:
        return Units.of(self.y[scored], None, classes=len(self.class_rows))

    def layout(self) -> Layout:
        return Layout("rows", len(self.y), self.class_rows, ())

    def assign(self, parts: Parts) -> Rows:
        part = np.zeros(len(self.y), dtype=np.intp)
        labels = self.y if self.class_rows else np.zeros_like(part)
        counts = np.bincount(labels)
        test = allocate(counts, parts.test)
        validation = allocate(counts - test, parts.validation)
        shuffled = Stream.SPLIT.rng(self.seed).permutation(len(labels))
        for label in range(len(counts)):
            members = shuffled[labels[shuffled] == label]
            part[members[: test[label] + validation[label]]] = 1
            part[members[: test[label]]] = 2
        return part
