"""New subjects: each one's rows move together. Copies of a row can be kept together in the same way."""

from dataclasses import replace
from typing import Any

import numpy as np

from splitsize_core.arrays import Rows, Values
from splitsize_core.data import Dataset
from splitsize_core.errors import SplitsizeError
from splitsize_core.sampling.final_split import IN_NO_PART, PARTS, Layout, Parts, cuts_at, edges_between, parts_in_order
from splitsize_core.sampling.folds import FOLDS, Design
from splitsize_core.sampling.schemes.by_row import ByRow
from splitsize_core.sampling.units import Stream, Units, stratified_order
from splitsize_core.settings import Settings


class ByCopies(ByRow):
    how_scored = ByRow.how_scored.replace("over rows", "over whole groups")

    def __init__(self, dataset: Dataset, settings: Settings) -> None:
        super().__init__(dataset, settings)
        assert dataset.groups is not None
        self._groups, self._later = dataset.groups, dataset.later

    @staticmethod
    def is_asked_for(settings: Settings) -> bool:
        return settings.duplicates == "together"

    def fingerprint(self) -> list[Any]:
        return [*super().fingerprint(), self._groups]

    def design(self) -> Design:
        if (count := len(np.unique(self._groups))) < FOLDS:
            raise SplitsizeError(
                f"The rows fall into only {count} groups, and {FOLDS} is the least that can be held out "
                "in turn. Choose a column with more groups, or split by row."
            )
        return super().design()

    def units(self, scored: Rows, predictions: Values | None = None) -> Units:
        return Units.of(self.y[scored], self._groups[scored], classes=len(self.class_rows))

    def layout(self) -> Layout:
        order, edges = self._from_the_test_end()
        return Layout("copies", len(self.y), self.class_rows, tuple(cuts_at(edges, self._is_rare(order))))

    def assign(self, parts: Parts) -> Rows:
        part = parts_in_order(self._from_the_test_end()[0], parts)
        if self._later is not None:
            part[(part != PARTS.index("train")) != self._later] = IN_NO_PART
        return part

    def _from_the_test_end(self) -> tuple[Rows, Rows]:
        """Rows in the order in which they are held out, and the positions where a cut may fall."""
        units = self._balanced_units(self.in_order())
        turn = np.argsort(stratified_order(units.strata, Stream.SPLIT.rng(self.seed)))[units.of_row]
        order = np.argsort(turn, kind="stable") if self._later is None else np.lexsort((turn, ~self._later))
        return order, edges_between(turn[order])


class BySubject(ByCopies):
    """Unlike copies, subjects are something that users count in."""

    folds_words = "{folds} folds of whole subjects"

    @staticmethod
    def is_asked_for(settings: Settings) -> bool:
        return settings.group is not None

    def layout(self) -> Layout:
        return replace(super().layout(), by="groups")

    def extent(self, subsets: list[Rows]) -> dict[str, Any]:
        return {"groups": round(np.mean([np.count_nonzero(np.bincount(self._groups[rows])) for rows in subsets]))}
