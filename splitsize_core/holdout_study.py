"""Sizing a hold-out from a model's own predictions."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from splitsize_core.advice.verdicts import rows_to_tell_apart
from splitsize_core.curves.bands import Band
from splitsize_core.curves.predictions import Scored, score_predictions
from splitsize_core.data import DataSummary, Table, prepare_predictions, read_table
from splitsize_core.errors import Notice, SplitsizeError, gravest_first
from splitsize_core.fitting.fitter import Runtime
from splitsize_core.modeling.metrics import METRICS, Metric, choose_metric
from splitsize_core.output import figures, sentences, tables
from splitsize_core.output.document import inspection, plain
from splitsize_core.output.drawing import mark_size
from splitsize_core.output.numbers import about, amount
from splitsize_core.settings import Settings, whole_number

RESAMPLES = 2_000
MAX_RESAMPLES = 100_000


@dataclass(frozen=True, eq=False)
class HoldoutStudy:
    """A score with its interval, and the rows needed to know it better."""

    _data: DataSummary
    _settings: Settings
    _scored: Scored
    notices: tuple[Notice, ...]

    def __repr__(self) -> str:
        return f"<HoldoutStudy: {self.verdict}>"

    @property
    def _metric(self) -> Metric:
        return METRICS[self._scored.curves.metric]

    @property
    def score(self) -> Band:
        return self._scored.curves.band(self._scored.curves.main[0], self._settings.confidence)

    @property
    def standard_error(self) -> float:
        return math.sqrt(self._scored.curves.row_variance(self._scored.curves.main[0]))

    @property
    def target_margin(self) -> float:
        return self._settings.margin or self._metric.default_margin(self.score.mean)

    @cached_property
    def rows_for_margin(self) -> int:
        return self._scored.holdout.rows_for(self.target_margin, self._metric, self._settings.confidence)

    @cached_property
    def holdout_curve(self) -> pd.DataFrame:
        scored, by_group = self._scored, self._data.group is not None
        return pd.DataFrame(
            tables.holdout_lines(scored.curves, scored.holdout, self._settings.confidence, by_group=by_group)
        )

    @cached_property
    def difference(self) -> dict[str, Any] | None:
        """How much better the second model scores than the first, if there are two."""
        curves, confidence = self._scored.curves, self._settings.confidence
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

    @property
    def _needs(self) -> dict[str, Any]:
        data, portion = self._data, self.rows_for_margin / self._data.rows
        return {
            "margin": self.score.margin,
            "target_margin": self.target_margin,
            "rows_for_margin": self.rows_for_margin,
            "rare_rows_for_margin": math.ceil(portion * min(data.classes.values())) if data.classes else None,
            "groups_for_margin": math.ceil(portion * self._scored.curves.scored_units) if data.group else None,
        }

    @property
    def verdict(self) -> str:
        return " ".join(self._sentences())

    def _sentences(self) -> list[str]:
        data, needs, first = self._data, self._needs, next(iter(self._scored.curves.models))
        rare = min(data.classes, key=lambda label: data.classes[label], default=None)
        rows = sentences.rows_needed(
            self.rows_for_margin, needs["groups_for_margin"], needs["rare_rows_for_margin"], rare
        )
        said = [
            sentences.measured_score(self._metric, self.score, data.rows, first if self.difference else None),
            f"Measuring it to ±{amount(self.target_margin)} takes {rows}.",
        ]
        if (other := self.difference) is not None:
            gain = Band(other["mean"], other["low"], other["high"])
            said.append(
                sentences.two_models(
                    self._metric, f'"{other["model"]}"', f'"{first}"', gain, other["rows_to_tell_apart"]
                )
            )
        return said

    def _readable_curve(self) -> pd.DataFrame:
        return tables.readable_holdout(self.holdout_curve.to_dict("records"), self._metric.label, self.score.margin)

    def figure(self) -> go.Figure:
        label, rows = self._metric.label, self.rows_for_margin
        title = f"About {about(rows)} test rows measure {label} to ±{amount(self.target_margin)}"
        figure = figures.holdout_figure(self.holdout_curve.to_dict("records"), title, label, self._settings.confidence)
        if rows <= 2 * self._data.rows:
            mark_size(figure, rows, f"Needed: about {about(rows)} rows")
        return figure

    def to_dict(self) -> dict[str, Any]:
        settings = self._settings.pick(
            ("target", "task", "positive", "group", "metric", "margin", "confidence", "seed")
        )
        result = {
            "settings": settings,
            "verdict": self.verdict,
            "score": {**self.score._asdict(), "standard_error": self.standard_error},
            "holdout_curve": self.holdout_curve.to_dict("records"),
            "recommendation": self._needs,
            "difference": self.difference,
        }
        return dict(inspection(self._data, self.notices) | plain(result))


def size_holdout(
    y_true: Any,
    predictions: Any,
    *,
    metric: str | None = None,
    sizes: Iterable[float] | None = None,
    resamples: int = RESAMPLES,
    margin: float | None = None,
    compare: Any = None,
    groups: Any = None,
    task: str | None = None,
    positive: Any = None,
    confidence: float = 0.95,
    seed: int = 0,
    jobs: int = -1,
) -> HoldoutStudy:
    """A score's interval, its hold-out curve and the rows needed for a margin, from predictions on held-out rows.

    `predictions` are scores for the positive class, labels, values, or a column of probabilities for each
    class. `compare` is a second model's, and `groups` tells which rows belong to one subject. `sizes` are rows,
    or shares of the rows given.
    """
    actual = _columns("y_true", y_true, None)
    if len(actual.columns) != 1:
        raise SplitsizeError(f"y_true must be one column of actual values, not {len(actual.columns)}.")
    given = {"predictions": predictions, "compare": compare, "groups": groups}
    frames = {name: _columns(name, values, len(actual)) for name, values in given.items() if values is not None}
    names = [column for name, frame in frames.items() if name != "groups" for column in frame.columns]
    settings = Settings(
        target="y_true",
        group=None if groups is None else "groups",
        metric=metric,
        margin=margin,
        task=task,
        positive=positive,
        confidence=confidence,
        seed=seed,
    )
    table = read_table(pd.concat([actual, *frames.values()], axis="columns"), settings)
    return study_predictions(table, names, settings, sizes=sizes, resamples=resamples, jobs=jobs)


def study_predictions(
    table: Table,
    columns: list[str],
    settings: Settings,
    *,
    sizes: Iterable[float] | None = None,
    resamples: int = RESAMPLES,
    jobs: int = -1,
) -> HoldoutStudy:
    resamples = whole_number("resamples", resamples, 20, MAX_RESAMPLES)
    dataset = prepare_predictions(table, settings, columns)
    # A count with few values looks like classes, until a metric for amounts or the predictions say otherwise.
    if settings.task is None and dataset.summary.task == "multiclass" and _predicts_amounts(dataset.features, settings):
        dataset = prepare_predictions(table, settings.change(task="regression"), columns)
    data = dataset.summary
    metric = choose_metric(settings.metric, f"{data.task}")
    settings = settings.change(target=data.target, task=data.task, positive=data.positive, metric=metric.name)
    scored = score_predictions(dataset, metric, sizes, resamples, settings.seed, Runtime(jobs=jobs).threads)
    return HoldoutStudy(data, settings, scored, gravest_first([*dataset.notices, *scored.notices]))


def _predicts_amounts(predictions: pd.DataFrame, settings: Settings) -> bool:
    if settings.metric in METRICS:
        return METRICS[settings.metric].reads == "values"
    first = predictions.iloc[:, 0]
    return len(predictions.columns) <= 2 and first.dtype.kind == "f" and first.max() > 1 and bool((first % 1).any())


def _columns(name: str, values: Any, rows: int | None) -> pd.DataFrame:
    if np.ndim(values) not in (1, 2):
        raise SplitsizeError(f"{name} must be a list or array with one entry for each row.")
    frame = pd.DataFrame(values).reset_index(drop=True)
    if rows is not None and len(frame) != rows:
        raise SplitsizeError(f"{name} has {len(frame):,} rows, but y_true has {rows:,}. They must match, row for row.")
    if len(frame.columns) == 1:
        return frame.set_axis([name], axis="columns")
    # Unnamed columns must not end in a digit, which could be taken for the label of a class.
    pattern = "{} {}" if isinstance(values, pd.DataFrame) else "{} [{}]"
    return frame.rename(columns=lambda column: pattern.format(name, column))
