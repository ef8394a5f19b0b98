"""Rows that move together: those of a subject, a block of neighbours, or the copies of a row."""

from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from splitsize_core.arrays import Rows, Values
from splitsize_core.checks.dependence.subjects import subject_word
from splitsize_core.datasets.dataset import Dataset
from splitsize_core.errors import SplitsizeError
from splitsize_core.settings import Settings
from splitsize_core.splitting.final_split import Layout, Parts, cuts_at, edges_between, parts_in_order
from splitsize_core.splitting.folds import FOLDS, Design, EachGroupInTurn
from splitsize_core.splitting.schemes.by_row import ByRow
from splitsize_core.splitting.sites import Sites
from splitsize_core.stats.resampling import Stream, Units, stratified_order
from splitsize_core.tables.columns import ColumnReader

_MOST_REDRAWS = 10


class ByCopies(ByRow):
    def __init__(self, dataset: Dataset, settings: Settings) -> None:
        super().__init__(dataset, settings)
        assert dataset.groups is not None
        self._groups = dataset.groups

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
        return Units.of(self.outcome[scored], self._groups[scored])

    def layout(self) -> Layout:
        order, edges = self._from_the_test_end()
        cuts = tuple(cuts_at(edges, self._is_rare(order)))
        return Layout("copies", len(self.y), self.class_rows, cuts).weighted(self.outcome)

    def assign(self, parts: Parts) -> Rows:
        return parts_in_order(self._from_the_test_end()[0], parts)

    def _from_the_test_end(self) -> tuple[Rows, Rows]:
        """Rows in the order in which they are held out, and the positions where a cut may fall."""
        units, rng = self._balanced_units(self.in_order()), Stream.SPLIT.rng(self.seed)

        def drawn() -> tuple[Rows, Rows]:
            turn = np.argsort(stratified_order(units.strata, rng))[units.of_row]
            order = np.argsort(turn, kind="stable")
            return order, edges_between(turn[order])

        def tests_one_class(order: Rows, edges: Rows) -> bool:
            end = edges[max(int(np.searchsorted(edges, len(order) / FOLDS, side="right")) - 1, 1)]
            return bool(self.outcome.classes) and not np.ptp(self.y[order[:end]])

        # A test of one or two groups can hold a single class, which gives no score. The order is then drawn again.
        first = drawn()
        tries = chain([first], (drawn() for _ in range(_MOST_REDRAWS)))
        return next((each for each in tries if not tests_one_class(*each)), first)


class BySubject(ByCopies):
    """Like `ByCopies`, but sizes are also given in subjects. With two to four subjects, each is held out in turn."""

    outlook_unit = "site"

    def __init__(self, dataset: Dataset, settings: Settings) -> None:
        super().__init__(dataset, settings)
        self._dataset, self._settings = dataset, settings

    def fingerprint(self) -> list[Any]:
        return [*super().fingerprint(), self._names(np.unique(self._groups, return_index=True)[1])]

    def design(self) -> Design:
        units = self.units(self.in_order())
        if units.count >= FOLDS:
            return super().design()
        if units.count == 1:
            word = subject_word(self._settings.group) if self._settings.group else self.outlook_unit
            raise SplitsizeError(
                f"All the rows belong to one {word}, so none is left to train on when it is held out. Choose a "
                "column with two or more groups, or split by row."
            )
        # One to three training groups cannot be cut into several sizes, so the curve takes fewer rows from each.
        return self.sites.thinned(EachGroupInTurn(units))

    def units(self, scored: Rows, predictions: Values | None = None) -> Units:
        return replace(super().units(scored), are_subjects=True)

    @property
    def sites(self) -> Sites:
        strata = self._groups * len(self.class_rows) + self.y if self.outcome.classes else self._groups
        return Sites(self._groups, self._names, strata, self.seed)

    def _names(self, rows: Rows) -> list[str]:
        assert self._settings.group is not None
        reader = ColumnReader(self._dataset.table, self._settings)
        return [str(name) for name in reader.labels(self._settings.group, self._dataset.source_rows[rows])]

    def layout(self) -> Layout:
        return replace(super().layout(), by="groups")

    def extent(self, subsets: list[Rows]) -> dict[str, Any]:
        return {"groups": round(np.mean([np.count_nonzero(np.bincount(self._groups[rows])) for rows in subsets]))}


class ByBlocks(ByCopies):
    def units(self, scored: Rows, predictions: Values | None = None) -> Units:
        return replace(super().units(scored), are_subjects=True)
