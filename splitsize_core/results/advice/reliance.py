"""What a score rests on: the columns that matter most, and the one to ask the user about."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from splitsize_core.engine.curves.evidence import Curves, Removal
from splitsize_core.stats.intervals.bands import Band
from splitsize_core.stats.metrics import Metric

STRONG_FROM = 2
"""A column is strong if, without it, the model is at least so many times as far from a perfect score."""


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
    twins : tuple of str
        The columns that say nearly the same as `column`, and were taken out with it.
    """

    column: str
    score_without: float
    loss: float
    low: float
    high: float
    training_rows: int
    scored_rows: int
    twins: tuple[str, ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        return self.column, *self.twins

    @property
    def loss_band(self) -> Band:
        return Band(self.loss, self.low, self.high)


def reliance(removals: Iterable[Removal], score: float, confidence: float) -> list[ColumnReliance]:
    """The greatest loss first. Each is taken off `score`, so that the score with all columns has only one value."""
    found = [_reliance(each.column, score, _loss(each, confidence), each.curves, each.twins) for each in removals]
    return sorted(found, key=lambda each: -each.loss)


def reliance_on_only_column(column: str, curves: Curves, confidence: float) -> ColumnReliance:
    """Without its only column, a model is the baseline."""
    return _reliance(column, curves.advised.mean, curves.gain(curves.advised, curves.baseline, confidence), curves)


def _loss(removal: Removal, confidence: float) -> Band:
    [whole], [reduced] = removal.curves.models.values()
    return removal.curves.by_ratios(removal.loss(confidence), whole, reduced, confidence)


def _reliance(column: str, score: float, loss: Band, curves: Curves, twins: tuple[str, ...] = ()) -> ColumnReliance:
    metric = curves.definition
    without = float(np.clip(score - metric.sign * loss.mean, *metric.bounds))
    return ColumnReliance(column, without, *loss, curves.largest.size.rows, curves.scored_rows, twins)


def strong_columns(found: Iterable[ColumnReliance], score: float, metric: Metric) -> list[ColumnReliance]:
    distance = abs(score - (metric.best if metric.ceiling_for is None else metric.attainable[1]))
    return [each for each in found if each.low > 0 and distance + each.loss >= STRONG_FROM * distance]


def column_to_ask_about(
    strong: Iterable[ColumnReliance], features: Iterable[str], settled: Iterable[str]
) -> ColumnReliance | None:
    """The first that is not `settled`, and that would leave something to predict from."""
    used, known = set(features), set(settled)
    return next((each for each in strong if known.isdisjoint(each.columns) and used - set(each.columns)), None)
