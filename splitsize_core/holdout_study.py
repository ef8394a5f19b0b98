"""Sizing a hold-out from a model's own predictions."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from splitsize_core.advice.claims import Claim, assess_claim
from splitsize_core.advice.segments import SegmentScore, segment_scores
from splitsize_core.advice.targets import check_targets, with_margin_as_number
from splitsize_core.advice.verdicts import rows_to_tell_apart
from splitsize_core.curves.predictions import ScoredPredictions, score_predictions
from splitsize_core.data import DataSummary, Table, find_column, from_polars, prepare_predictions, read_table
from splitsize_core.data.pairing import ModelColumns, named_positive, pair_columns, pairing_notices
from splitsize_core.data.wording import class_words
from splitsize_core.errors import Notice, Remedy, SplitsizeError, explains_keywords, gravest_first, not_one_of
from splitsize_core.fitting.fitter import Runtime
from splitsize_core.intervals.bands import Band
from splitsize_core.intervals.holdout_noise import MOST_ROWS
from splitsize_core.modeling.metrics import METRICS, Metric, metric_for
from splitsize_core.output import figures, sentences, tables
from splitsize_core.output.document import inspection, plain
from splitsize_core.output.drawing import mark_size
from splitsize_core.output.progress import progress_bar
from splitsize_core.output.report import chart_html, in_a_frame, render
from splitsize_core.output.rounding import about, amount
from splitsize_core.output.segments_chart import segments_figure
from splitsize_core.sampling.schemes import divide
from splitsize_core.settings import Settings, whole_number

RESAMPLES = 2_000
MAX_RESAMPLES = 100_000
_NOTEBOOK_PIXELS = 640
_SETTINGS_SHOWN = (
    *("target", "task", "positive", "group", "time", "segment", "metric", "threshold", "top", "specificity"),
    *("margin", "claim", "confidence", "seed"),
)
_TRAINING_UNSEEN = Notice(
    "training_unseen",
    "This cannot see the training rows. If they share rows, subjects or dates with these, the score is too good. "
    "An audit of the split finds that out.",
)


@dataclass(frozen=True, eq=False)
class HoldoutStudy:
    """A score with its interval, and the rows needed to know it better."""

    data: DataSummary
    models: tuple[ModelColumns, ...]
    _settings: Settings
    _scored: ScoredPredictions
    notices: tuple[Notice, ...]

    def __repr__(self) -> str:
        return f"<HoldoutStudy: {self.verdict}>"

    @property
    def metric(self) -> Metric:
        return self._scored.curves.definition

    @property
    def classes(self) -> dict[str, str]:
        """The class that each column of scores was taken to be for."""
        return {column: label for model in self.models for column, label in model.pairing.items()}

    @property
    def suggested_classes(self) -> dict[str, str]:
        """Another pairing, where `classes` gives a score far worse than this one would. Otherwise empty."""
        changes = {column: label for doubt in self._scored.doubts for column, label in doubt.classes.items()}
        return self.classes | changes if changes else {}

    @property
    def score(self) -> Band:
        return self._scored.curves.band(self._scored.curves.main[0], self._settings.confidence)

    @property
    def standard_error(self) -> float:
        return math.sqrt(self._scored.curves.row_variance(self._scored.curves.main[0]))

    @property
    def target_margin(self) -> float:
        return self._settings.margin or self.metric.default_margin(self.score.mean)

    @cached_property
    def rows_for_margin(self) -> int | None:
        """None where no number of rows would do."""
        rows = self._scored.holdout.rows_for(self.target_margin, self.metric, self._settings.confidence)
        return rows if rows < MOST_ROWS else None

    @cached_property
    def claim(self) -> Claim | None:
        """Its `chance` is for another test of as many rows as these."""
        data, scored, settings = self.data, self._scored, self._settings
        if settings.claim is None:
            return None
        rare_share = min(data.classes.values()) / data.rows if data.classes else None
        group_size = data.rows / scored.curves.scored_units if data.group else None
        return assess_claim(
            settings.claim,
            scored.curves,
            scored.holdout,
            settings.confidence,
            self.score.margin,
            rare_share,
            group_size,
        )

    @cached_property
    def _segment_scores(self) -> list[SegmentScore]:
        rows = self.data.rows
        return segment_scores(self._scored.segments, rows, rows, self.target_margin, self._settings.confidence)

    @property
    def segments(self) -> pd.DataFrame:
        return pd.DataFrame(self._segment_scores)

    @cached_property
    def holdout_curve(self) -> pd.DataFrame:
        scored, by_group = self._scored, self.data.group is not None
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
        data, portion = self.data, (self.rows_for_margin or 0) / self.data.rows
        return {
            "margin": self.score.margin,
            "target_margin": self.target_margin,
            "rows_for_margin": self.rows_for_margin,
            "rare_rows_for_margin": math.ceil(portion * min(data.classes.values()))
            if data.classes and portion
            else None,
            "groups_for_margin": math.ceil(portion * self._scored.curves.scored_units)
            if data.group and portion
            else None,
        }

    @property
    def verdict(self) -> str:
        return " ".join(self.sentences())

    def sentences(self) -> list[str]:
        data, needs, first = self.data, self._needs, next(iter(self._scored.curves.models))
        rare = (
            class_words(data.target, min(data.classes, key=lambda label: data.classes[label])) if data.classes else None
        )
        rows = sentences.rows_needed(
            self.rows_for_margin, needs["groups_for_margin"], needs["rare_rows_for_margin"], rare
        )
        said = [
            sentences.measured_score(self.metric, self.score, data.rows, first if self.difference else None),
            f"Measuring it to ±{amount(self.target_margin)} takes {rows}.",
        ]
        if (other := self.difference) is not None:
            gain = Band(other["mean"], other["low"], other["high"])
            said.append(
                sentences.two_models(
                    self.metric, f'"{other["model"]}"', f'"{first}"', gain, other["rows_to_tell_apart"]
                )
            )
        if self.claim is not None:
            said += sentences.claim_sentences(self.claim, self.metric, rare, "another test of this size")
        if limit := sentences.segment_sentence(
            self._segment_scores, self._settings.segment, self.metric, self.target_margin
        ):
            said.append(limit)
        if self._scored.doubts:
            said.append("Do not rely on this until the warning about the predictions is settled.")
        return said

    def readable_curve(self) -> pd.DataFrame:
        return tables.readable_holdout(self.holdout_curve.to_dict("records"), self.metric.label, self.score.margin)

    def readable_segments(self) -> pd.DataFrame:
        return tables.readable_segments(self._segment_scores, self.metric.label, self.score.margin)

    def figure(self, name: str = "holdout_curve") -> go.Figure:
        if name == "segments":
            return segments_figure(
                self._segment_scores, self._settings.segment, self.metric, self.score.mean, self.target_margin
            )
        if name != "holdout_curve":
            raise not_one_of("The figure", name, ("holdout_curve", "segments"))
        label, rows, wanted = self.metric.label, self.rows_for_margin, f"±{amount(self.target_margin)}"
        title = (
            f"About {about(rows)} test rows measure {label} to {wanted}"
            if rows
            else f"No test measures {label} to {wanted}"
        )
        figure = figures.holdout_figure(self.holdout_curve.to_dict("records"), title, label, self._settings.confidence)
        if rows and rows <= 2 * self.data.rows:
            mark_size(figure, rows, f"Needed: about {about(rows)} rows")
        return figure

    def _repr_html_(self) -> str:
        warnings = [notice for notice in self.notices if notice.severity != "info"]
        page = render(
            "holdout.html", said=self.sentences(), warnings=warnings, chart=chart_html(self.figure(), "curve")
        )
        return in_a_frame(page, _NOTEBOOK_PIXELS)

    def to_dict(self) -> dict[str, Any]:
        result = {
            "settings": self._settings.pick(_SETTINGS_SHOWN),
            "verdict": self.verdict,
            "score": {**self.score._asdict(), "standard_error": self.standard_error},
            "holdout_curve": self.holdout_curve.to_dict("records"),
            "recommendation": self._needs,
            "difference": self.difference,
            "claim": self.claim,
            "segments": self._segment_scores,
            "classes": self.classes,
            "suggested_classes": self.suggested_classes,
        }
        return dict(inspection(self.data, self.notices) | plain(result))


@explains_keywords
def size_holdout(
    y_true: Any,
    predictions: Any,
    *,
    metric: Any = None,
    sizes: Iterable[float] | None = None,
    resamples: int = RESAMPLES,
    margin: float | str | None = None,
    compare: Any = None,
    groups: Any = None,
    task: str | None = None,
    positive: Any = None,
    confidence: float = Settings.confidence,
    seed: int = Settings.seed,
    jobs: int = Runtime.jobs,
    classes: Any = None,
    compare_classes: Any = None,
    times: Any = None,
    segments: Any = None,
    threshold: float = Settings.threshold,
    top: float = Settings.top,
    specificity: float = Settings.specificity,
    claim: float | None = None,
) -> HoldoutStudy:
    """A score's interval, its hold-out curve and the rows needed for a margin, from predictions on held-out rows.

    Parameters
    ----------
    y_true : array-like
        The actual classes or values of rows that the model was not trained on.
    predictions, compare : array-like
        Scores for the positive class, labels, values, or a column of probabilities for each class. `compare` is
        a second model's.
    metric, threshold, top, specificity, margin, claim, task, positive, confidence, seed, jobs : optional
        As for `analyze`.
    sizes : list of float, optional
        The hold-out sizes to show, as rows or as shares of the rows given. By default tenths.
    resamples : int
        Of each size.
    groups, times, segments : array-like, optional
        Each row's subject, its time, or its segment. Subjects are resampled whole, and times in blocks.
    classes, compare_classes : list or dict, optional
        The class that each column of scores is for, such as a model's `classes_`. By default a column is for the
        class that its name holds.

    Returns
    -------
    HoldoutStudy

    References
    ----------
    Wilson (1927) for the form of the interval, at the variance that the bootstrap gives.

    Examples
    --------
    >>> y = [0, 1] * 200
    >>> result = size_holdout(y, [1, 0] * 20 + y[40:], metric="accuracy")
    >>> [round(value, 2) for value in result.score]
    [0.9, 0.87, 0.93]
    """
    actual = _columns("y_true", y_true, None)
    if len(actual.columns) != 1:
        raise SplitsizeError(f"y_true must be one column of actual values, not {len(actual.columns)}.")
    given = {"predictions": predictions, "compare": compare, "groups": groups, "times": times, "segments": segments}
    frames = {name: _columns(name, values, len(actual)) for name, values in given.items() if values is not None}
    names: dict[str, str] = {}
    chosen: dict[str, Any] = {}
    for argument, wanted in (("predictions", classes), ("compare", compare_classes)):
        if argument in frames:
            own = dict(zip(frames[argument].columns, _own_names(given[argument]), strict=True))
            names |= own
            chosen |= _chosen_classes(argument, own, wanted)
    settings = Settings(
        target="y_true",
        group=None if groups is None else "groups",
        time=None if times is None else "times",
        segment=None if segments is None else "segments",
        metric=metric,
        threshold=threshold,
        top=top,
        specificity=specificity,
        claim=claim,
        margin=margin,
        task=task,
        positive=positive,
        confidence=confidence,
        seed=seed,
    )
    table = read_table(pd.concat([actual, *frames.values()], axis="columns"), settings)
    return study_predictions(
        table, list(names), settings, classes=chosen, names=names, sizes=sizes, resamples=resamples, jobs=jobs
    )


def study_predictions(
    table: Table,
    columns: list[str],
    settings: Settings,
    *,
    classes: Mapping[str, Any] | None = None,
    names: Mapping[str, str] | None = None,
    sizes: Iterable[float] | None = None,
    resamples: int = RESAMPLES,
    jobs: int = Runtime.jobs,
) -> HoldoutStudy:
    """`classes` gives columns their class. The others go by their `names`, which by default are the table's."""
    resamples = whole_number("resamples", resamples, 20, MAX_RESAMPLES)
    dataset = prepare_predictions(table, settings, columns)
    # A count with few values looks like classes, until a metric for amounts or the predictions say otherwise.
    if settings.task is None and dataset.summary.task == "multiclass" and _predicts_amounts(dataset.features, settings):
        dataset = prepare_predictions(table, settings.change(task="regression"), columns)
    names = {find_column(table, column): column if names is None else names[column] for column in columns}
    chosen = {find_column(table, column): str(label) for column, label in (classes or {}).items()}
    if strays := [column for column in chosen if column not in names]:
        raise SplitsizeError(f'"{strays[0]}" has a class, but is not among the columns of predictions.')
    notices = []
    if settings.positive is None and (positive := named_positive(dataset, names)):
        dataset = prepare_predictions(table, settings.change(positive=positive), columns)
        other = next(iter(dataset.summary.classes))
        message = f'"{positive}" is taken as the positive class, as the predictions are named after it.'
        remedy = Remedy(f'Make "{other}" the positive class', {"positive": other})
        notices.append(Notice("positive_guessed", message, (str(dataset.summary.target),), remedies=(remedy,)))
    data, models = dataset.summary, pair_columns(dataset, chosen, names)
    metric = metric_for(settings, dataset)
    check_targets(settings, metric)
    settings = settings.change(target=data.target, task=data.task, positive=data.positive, metric=metric.name)
    with progress_bar() as bar:
        scheme, threads = divide(dataset, settings), Runtime(jobs=jobs).threads
        scored = score_predictions(dataset, scheme, models, metric, sizes, resamples, threads, bar.update)
    notices += [_TRAINING_UNSEEN, *dataset.notices, *scored.notices, *pairing_notices(models, names)]
    notices += [doubt.notice for doubt in scored.doubts]
    return HoldoutStudy(
        data, tuple(models), with_margin_as_number(settings, scored.curves), scored, gravest_first(notices)
    )


def _predicts_amounts(predictions: pd.DataFrame, settings: Settings) -> bool:
    if settings.metric in METRICS:
        return METRICS[settings.metric].reads == "values"
    first = predictions.iloc[:, 0]
    return len(predictions.columns) <= 2 and first.dtype.kind == "f" and first.max() > 1 and bool((first % 1).any())


def _columns(name: str, values: Any, rows: int | None) -> pd.DataFrame:
    values = from_polars(values)
    if np.ndim(values) not in (1, 2):
        raise SplitsizeError(f"{name} must be a list or array with one entry for each row.")
    frame = pd.DataFrame(values).reset_index(drop=True)
    if rows is not None and len(frame) != rows:
        raise SplitsizeError(f"{name} has {len(frame):,} rows, but y_true has {rows:,}. They must match, row for row.")
    if len(frame.columns) == 1:
        return frame.set_axis([name], axis="columns")
    pattern = "{} {}" if isinstance(values, pd.DataFrame) else "{} [{}]"
    return frame.rename(columns=lambda column: pattern.format(name, column))


def _own_names(values: Any) -> list[str]:
    """What the user calls each column. The numbers that pandas gives to unnamed columns are no names."""
    columns = pd.DataFrame(from_polars(values)).columns
    unnamed = list(columns) == list(range(len(columns)))
    return ["" if unnamed else str(name) for name in columns]


def _chosen_classes(argument: str, names: dict[str, str], wanted: Any) -> dict[str, Any]:
    if wanted is None:
        return {}
    if isinstance(wanted, Mapping):
        columns = {name: column for column, name in names.items()} | {column: column for column in names}
        if unknown := [name for name in wanted if str(name) not in columns]:
            raise SplitsizeError(f'{argument} has no column "{unknown[0]}". Give its classes as a list, in order.')
        return {columns[str(name)]: label for name, label in wanted.items()}
    labels = list(wanted) if np.ndim(wanted) else [wanted]
    if len(labels) != len(names):
        raise SplitsizeError(f"Give one class for each column of {argument}: {len(names)}, not {len(labels)}.")
    return dict(zip(names, labels, strict=True))
