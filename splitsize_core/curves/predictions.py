"""Curves from a model's own predictions, with no fitting here."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd
from scipy.special import expit

from splitsize_core.arrays import Values
from splitsize_core.curves.evidence import Curves, Segment
from splitsize_core.curves.given import score_given
from splitsize_core.curves.guessing import Doubt, worse_than_guessing
from splitsize_core.curves.holdout import HoldoutNoise, holdout_notices
from splitsize_core.curves.segments import score_segments
from splitsize_core.curves.threshold import threshold_notices
from splitsize_core.data import Dataset
from splitsize_core.data.pairing import ModelColumns, adds_up_to
from splitsize_core.data.target import label_values
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.modeling.metrics import Metric
from splitsize_core.sampling.folds import FOLDS, share_of
from splitsize_core.sampling.schemes import Scheme
from splitsize_core.sampling.units import Units
from splitsize_core.settings import MAX_GRID_SIZES, MAX_ROWS, TENTHS


@dataclass(frozen=True)
class Scored:
    curves: Curves
    """One point for each model."""
    holdout: HoldoutNoise
    segments: tuple[Segment, ...]
    notices: tuple[Notice, ...]
    doubts: tuple[Doubt, ...]


def score_predictions(
    dataset: Dataset,
    scheme: Scheme,
    columns: list[ModelColumns],
    metric: Metric,
    sizes: Iterable[float] | None,
    resamples: int,
    threads: int,
    advance: Callable[[float], None],
) -> Scored:
    notices: list[Notice] = []
    models = {model.label: _predictions(dataset, model, metric, notices) for model in columns}
    if len(models) > 2:
        raise SplitsizeError(
            f"These columns hold {len(models)} models' predictions. Give one model, or two to compare."
        )
    if metric.name == "rmsle" and (lowest := min(predictions.min() for predictions in models.values())) < 0:
        message = f"Some predictions are negative, down to {lowest:g}. RMSLE takes logarithms, so they count as 0."
        notices.append(Notice("negative_predictions", message, severity="warning"))
    order = scheme.in_order()
    y, ordered = dataset.y[order], {label: predictions[order] for label, predictions in models.items()}
    first = next(iter(ordered.values()))
    units = scheme.units(order, first)
    if units.count < FOLDS:
        raise SplitsizeError(f"The rows fall into only {units.count} groups; an interval needs at least {FOLDS}.")
    counts = _unit_counts(TENTHS if sizes is None else sizes, units)
    curves, holdout = score_given(metric, y, ordered, units, counts, resamples, scheme.seed, threads, advance)
    segments, about_segments = score_segments(scheme, dataset.summary, metric, order, first, threads)
    notices += [*holdout_notices(holdout, counts, list(dataset.summary.classes)), *about_segments, *scheme.caveats]
    notices += threshold_notices(dataset.summary, metric, y, first)
    doubts = [worse_than_guessing(dataset, model, models[model.label], units.effective_count) for model in columns]
    return Scored(curves, holdout, segments, tuple(notices), tuple(filter(None, doubts)))


def _unit_counts(sizes: Iterable[float], units: Units) -> list[int]:
    wanted = list(sizes) if isinstance(sizes, Iterable) else [sizes]
    if not 0 < len(wanted) <= MAX_GRID_SIZES:
        raise SplitsizeError(f"Give from 1 to {MAX_GRID_SIZES} hold-out sizes, not {len(wanted):,}.")
    for size in wanted:
        if not isinstance(size, Real) or not 0 < size <= MAX_ROWS or (size > 1 and size % 1):
            raise SplitsizeError(
                f"A hold-out size is a share up to 1 or a whole number of rows up to {MAX_ROWS:,}, not {size}."
            )
    return [max(share_of(size, units.count) if size <= 1 else round(size / units.mean_size), 2) for size in wanted]


def _predictions(dataset: Dataset, model: ModelColumns, metric: Metric, notices: list[Notice]) -> Values:
    """One model's predictions as metrics take them."""
    labels, column = list(dataset.summary.classes), dataset.features[model.columns[0]]
    is_text = column.dtype.kind != "f"
    if not labels:
        if is_text:
            raise SplitsizeError(f'"{column.name}" holds text, but the target is a number. Choose a number column.')
        return np.asarray(column.to_numpy())
    if len(model.classes) > 1:
        in_order = [model.columns[model.classes.index(label)] for label in labels]
        return _from_class_columns(dataset.features[in_order], metric)
    if model.classes:
        return _from_one_class(column, labels, model.classes[0], metric, notices)
    if not is_text and (column % 1).any() and not column.isin(label_values(labels)).all():
        raise SplitsizeError(
            f'"{column.name}" holds scores, but the target has {len(labels)} classes. Give the predicted class, '
            "or one column of probabilities for each class. If the target is an amount, set the task to regression."
        )
    known = pd.Index(labels if is_text else label_values(labels))
    codes = known.get_indexer(column) if known.is_unique else np.full(len(column), -1)
    return _from_labels(column, codes, labels, metric, notices)


def _from_class_columns(scores: pd.DataFrame, metric: Metric) -> Values:
    if adds_up_to(scores, 100):
        scores = scores / 100
    values = np.asarray(scores.to_numpy())
    if values.min() >= 0 and adds_up_to(scores, 1):
        return values[:, 1] if len(scores.columns) == 2 else values
    if metric.reads == "probabilities":
        raise SplitsizeError(
            f"The {metric.label} needs probabilities from 0 to 1 that add up to 1 in each row, and these columns "
            "hold other scores. Give probabilities, or choose AUC, which only needs their order."
        )
    # Of two raw scores, the greater one decides.
    return np.asarray(expit(values[:, 1] - values[:, 0])) if len(scores.columns) == 2 else values


def _from_one_class(column: pd.Series, labels: list[str], label: str, metric: Metric, notices: list[Notice]) -> Values:
    """The positive class's scores, from those for either of two classes."""
    scores, is_positive = np.asarray(column.to_numpy()), label == labels[1]
    if column.isin((0, 1)).all():
        return _from_labels(column, (scores if is_positive else 1 - scores).astype(int), labels, metric, notices)
    if metric.reads == "ranking":
        # Subtracting from 1 would round very small probabilities into ties.
        return scores if is_positive else -scores
    if not column.between(0, 1).all():
        need = (
            "probabilities" if metric.reads == "probabilities" else "labels, or probabilities to cut at the threshold"
        )
        raise SplitsizeError(
            f'"{column.name}" runs from {column.min():.3g} to {column.max():.3g}, but {metric.label} needs {need}, '
            "between 0 and 1. Give those, or choose AUC, which only needs the scores' order."
        )
    return scores if is_positive else 1 - scores


def _from_labels(column: pd.Series, codes: Values, labels: list[str], metric: Metric, notices: list[Notice]) -> Values:
    name, unknown = str(column.name), codes < 0
    if unknown.any():
        example = f'"{name}" holds "{column[unknown].iloc[0]}", which the target never does.'
        if len(labels) == 2 or unknown.all():
            raise SplitsizeError(f"{example} Write the predictions with the target's labels, or as probabilities.")
        message = f"{example} The {unknown.sum():,} such predictions count as wrong."
        notices.append(Notice("unknown_labels", message, (name,), "warning"))
    if metric.reads in ("ranking", "probabilities"):
        message = (
            f'"{name}" holds hard labels, not scores, so its {metric.label} understates the model. '
            "Give probabilities, or choose accuracy, balanced accuracy or F1."
        )
        notices.append(Notice("hard_labels", message, (name,), "warning"))
    return codes.astype(float) if len(labels) == 2 else np.asarray(np.eye(len(labels) + 1)[codes])
