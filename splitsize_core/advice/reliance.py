"""What a score rests on: the columns that matter most, and the one to ask the user about."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from splitsize_core.curves.evidence import Curves, Removal
from splitsize_core.intervals.bands import Band

SHARE_TO_ASK = 0.2
"""The user is asked about a column whose removal costs at least this share of the model's lead over the baseline."""


@dataclass(frozen=True)
class ColumnReliance:
    """How much worse the model scores when it is fitted without one column.

    Attributes
    ----------
    column : str
    score_without : float
        The reported score, made worse by `loss`.
    loss, low, high : float
        The paired difference and its confidence interval. Positive means that the column helps, for every metric.
    training_rows, scored_rows : int
        The rows that each of the compared models was trained on, and the rows that they were scored on.
    """

    column: str
    score_without: float
    loss: float
    low: float
    high: float
    training_rows: int
    scored_rows: int

    @property
    def loss_band(self) -> Band:
        return Band(self.loss, self.low, self.high)


def reliance(removals: Iterable[Removal], score: float, confidence: float) -> list[ColumnReliance]:
    """The greatest loss first. Each is taken off `score`, so that the score with all columns has only one value."""
    found = [_reliance(each.column, score, each.loss(confidence), each.curves) for each in removals]
    return sorted(found, key=lambda each: -each.loss)


def reliance_on_only_column(column: str, curves: Curves, confidence: float) -> ColumnReliance:
    """Without its only column, a model is the baseline."""
    return _reliance(column, curves.advised.mean, curves.gain(curves.advised, curves.baseline, confidence), curves)


def _reliance(column: str, score: float, loss: Band, curves: Curves) -> ColumnReliance:
    metric = curves.definition
    without = float(np.clip(score - metric.sign * loss.mean, *metric.bounds))
    return ColumnReliance(column, without, *loss, curves.largest.size.rows, curves.scored_rows)


def column_to_ask_about(found: list[ColumnReliance], lead: Band, suspected: Iterable[str]) -> ColumnReliance | None:
    """`lead` is the model's over its baseline. `suspected` are the columns that a warning already asks about."""
    clear = [each for each in found if each.low > 0 and lead.low > 0 and each.loss >= SHARE_TO_ASK * lead.mean]
    return clear[0] if clear and clear[0].column not in suspected else None
