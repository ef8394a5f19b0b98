"""The advice that follows from predictions or item scores which the user brought."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from splitsize_core.arrays import Values
from splitsize_core.datasets.dataset import Dataset
from splitsize_core.engine.curves.evidence import Curves, Point
from splitsize_core.engine.curves.predictions import ScoredPredictions
from splitsize_core.results.advice.leaderboard import Standing, Winner, ties, without_optimism
from splitsize_core.results.advice.splits import RowsForMargin, rows_for_margin
from splitsize_core.results.advice.verdicts import rows_to_show, rows_to_tell_apart
from splitsize_core.results.score_findings import OneTestFindings
from splitsize_core.settings import Settings
from splitsize_core.splitting.final_split import Cut, Layout
from splitsize_core.stats.intervals.bands import Band


class HoldoutFindings(OneTestFindings):
    """The score, the claim and the segments are the main model's.

    Of one or two models, that is the first. Of more, it is the winner, and its score is corrected for the choice.
    """

    by_row: Band | None = None
    """Where rows were found to repeat cases: the score with each row taken by itself."""

    def __init__(self, dataset: Dataset, settings: Settings, scored: ScoredPredictions, names: list[str]) -> None:
        # These rows are never cut into parts, so only the number of subjects matters, and not where each one ends.
        data, units = dataset.summary, scored.every_model.scored_units
        cuts = (Cut(0, 0, 0), Cut(data.rows, units, 0)) if data.group else ()
        layout = Layout("groups" if data.group else "rows", data.rows, tuple(data.classes.values()), cuts)
        layout = layout.weighted(dataset.outcome)
        self._scored, self._names, self.doubts = scored, names, scored.doubts
        self.behaviour = scored.behaviour
        self._optimism = scored.contest.optimism if scored.contest else 0.0
        curves, holdout = scored.curves, scored.holdout
        if self.has_many_models:
            curves, holdout = without_optimism(curves, holdout, self._optimism)
        super().__init__(data, settings, layout, curves, holdout, scored.segments)

    @property
    def has_many_models(self) -> bool:
        return len(self._names) > 2

    @property
    def is_of_items(self) -> bool:
        return self.data.target is None

    @property
    def shows_leaderboard(self) -> bool:
        return self.has_many_models or (self.is_of_items and len(self._names) == 2)

    @cached_property
    def needs(self) -> RowsForMargin:
        return rows_for_margin(self.test_rows_for_margin, self.layout)

    @cached_property
    def _best_first(self) -> list[int]:
        """Each model's place among those given. Of equal scores, the one given first leads."""
        scores = [self.metric.sign * point.mean for [point] in self._scored.every_model.models.values()]
        return sorted(range(len(scores)), key=lambda place: -scores[place])

    @cached_property
    def _labels(self) -> list[str]:
        return list(self._scored.every_model.models)

    def _measured(self, place: int) -> tuple[Curves, Point]:
        """A model's point, and the curves that give its band."""
        scored, label = self._scored, self._labels[place]
        curves = scored.curves if label in scored.curves.models else scored.every_model
        if label in scored.own_rows:
            rows, units = scored.own_rows[label]
            curves = replace(curves, scored_rows=rows, effective_units=units)
        return curves, curves.models[label][0]

    @cached_property
    def _own_rows(self) -> Values:
        return np.array([self._measured(place)[0].scored_rows for place in range(len(self._labels))])

    def _band(self, place: int, shift: float = 0.0) -> Band:
        curves, point = self._measured(place)
        mean = min(max(point.mean + shift, self.metric.bounds[0]), self.metric.bounds[1])
        return curves.band(replace(point, mean=mean), self.settings.confidence)

    @cached_property
    def leaderboard(self) -> list[Standing]:
        contest, curves = self._scored.contest, self._scored.every_model
        tied = ties(contest, curves, self._own_rows, self.settings.confidence) if contest else np.array([True])
        return [Standing(self._names[place], *self._band(place), bool(tied[place])) for place in self._best_first]

    @cached_property
    def winner(self) -> Winner:
        place = self._best_first[0]
        band = self._band(place, -self.metric.sign * self._optimism)
        return Winner(self._names[place], *band, abs(band.mean - self._band(place).mean))

    @cached_property
    def _pair(self) -> tuple[list[int], Curves, Point, Point]:
        """The two models that are compared, under resamples that are the same however many others there are."""
        assert self._scored.contest is not None
        places, curves = self._best_first[:2] if self.has_many_models else [0, 1], self._scored.contest.curves
        first, second = (curves.models[self._labels[place]][0] for place in places)
        return places, curves, first, second

    def rows_to_show(self, difference: float) -> int:
        """The test rows that would show this difference between two models such as those compared."""
        _, curves, first, second = self._pair
        return rows_to_show(difference, curves, second, first, self.settings.confidence)

    @cached_property
    def difference(self) -> dict[str, Any] | None:
        """How much better the second model scores than the first. Of many models, these are the two best."""
        if self._scored.contest is None:
            return None
        (places, curves, first, second), confidence = self._pair, self.settings.confidence
        on_fewer_rows = replace(curves, scored_rows=int(self._own_rows[places].min()))
        difference = {
            "model": self._labels[places[1]],
            "score": self._band(places[1])._asdict(),
            **on_fewer_rows.gain(second, first, confidence)._asdict(),
            "standard_error": math.sqrt(curves.row_variance(second, first)),
            "rows_to_tell_apart": rows_to_tell_apart(curves, second, first, confidence),
        }
        if self.shows_leaderboard:
            difference["rows_for_difference"] = self.rows_to_show(self.target_margin or math.inf)
        return difference
