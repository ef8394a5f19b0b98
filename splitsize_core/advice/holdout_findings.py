"""The advice that follows from predictions which the user brought."""

import math
from functools import cached_property
from typing import Any

from splitsize_core.advice.score_findings import ScoreFindings
from splitsize_core.advice.splits import RowsForMargin, rows_for_margin
from splitsize_core.advice.verdicts import rows_to_tell_apart
from splitsize_core.curves.predictions import ScoredPredictions
from splitsize_core.data import DataSummary
from splitsize_core.sampling.final_split import Cut, Layout
from splitsize_core.settings import Settings


class HoldoutFindings(ScoreFindings):
    """`curves` holds one point for each model. The score, the claim and the segments are the first model's."""

    def __init__(self, data: DataSummary, settings: Settings, scored: ScoredPredictions) -> None:
        # These rows are never cut into parts, so only the number of subjects matters, and not where each one ends.
        cuts = (Cut(0, 0, 0), Cut(data.rows, scored.curves.scored_units, 0)) if data.group else ()
        layout = Layout("groups" if data.group else "rows", data.rows, tuple(data.classes.values()), cuts)
        super().__init__(data, settings, layout, scored.curves, scored.holdout, scored.segments)
        self.doubts = scored.doubts

    @property
    def tested_rows(self) -> int:
        return self.data.rows

    @property
    def test_margin(self) -> float:
        return self.score.margin

    @cached_property
    def needs(self) -> RowsForMargin:
        rows = self.holdout.rows_for(self.target_margin, self.metric, self.settings.confidence)
        return rows_for_margin(rows, self.layout)

    @cached_property
    def difference(self) -> dict[str, Any] | None:
        """How much better the second model scores than the first, if there are two."""
        curves, confidence = self.curves, self.settings.confidence
        if len(curves.models) < 2:
            return None
        (_, [first]), (label, [second]) = curves.models.items()
        return {
            "model": label,
            "score": curves.band(second, confidence)._asdict(),
            **curves.gain(second, first, confidence)._asdict(),
            "standard_error": math.sqrt(curves.row_variance(second, first)),
            "rows_to_tell_apart": rows_to_tell_apart(curves, second, first, confidence),
        }
