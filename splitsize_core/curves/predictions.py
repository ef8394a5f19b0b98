"""Curves from a model's own predictions, with no fitting here."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd

from splitsize_core.arrays import Values
from splitsize_core.curves.bands import skewness
from splitsize_core.curves.evidence import Curves, Point, Size
from splitsize_core.curves.holdout import HoldoutNoise, holdout_notices, one_error, resample, summarise
from splitsize_core.data import Dataset
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.modeling.metrics import Metric
from splitsize_core.sampling.folds import FOLDS, share_of
from splitsize_core.sampling.resamples import Resampler
from splitsize_core.sampling.units import Units
from splitsize_core.settings import MAX_GRID_SIZES, MAX_ROWS, TENTHS


@dataclass(frozen=True)
class Scored:
    curves: Curves
    """One point for each model."""
    holdout: HoldoutNoise
    notices: tuple[Notice, ...]


def score_predictions(
    dataset: Dataset, metric: Metric, sizes: Iterable[float] | None, resamples: int, seed: int, threads: int
) -> Scored:
    notices: list[Notice] = []
    models = _models(dataset, metric, notices)
    units = Units.of(dataset.y, dataset.groups, classes=len(dataset.summary.classes))
    if units.count < FOLDS:
        raise SplitsizeError(f"The rows fall into only {units.count} groups; an interval needs at least {FOLDS}.")
    resampler = Resampler(units, needs_every_class=metric.needs_every_class)
    counts = _unit_counts(TENTHS if sizes is None else sizes, units)
    tallies = [metric.tally(dataset.y, predictions) for predictions in models.values()]
    # The same seed draws the same rows for each model, which pairs their scores.
    scores = [
        resample(tally, resampler, [units.count, *counts * (tally is tallies[0])], resamples, seed, threads)
        for tally in tallies
    ]
    error = one_error(metric, dataset.y)
    holdout = summarise(scores[0], resampler, curve=counts, ladder=scores[0], one_error=error)
    whole = np.array([found[units.count] for found in scores])
    whole = whole[:, np.isfinite(whole).all(axis=0)]
    size = Size(fraction=1.0, rows=len(dataset.y))
    points = [
        Point(index=index, size=size, fits=0, mean=tally.score(), skew=skewness(whole[index]))
        for index, tally in enumerate(tallies)
    ]
    covariance = np.atleast_2d(np.cov(whole)) * units.count / (units.count - 1)
    curves = Curves(
        metric=metric.name,
        models={label: (point,) for label, point in zip(models, points, strict=True)},
        covariance=tuple(map(tuple, covariance.tolist())),
        scored_rows=len(dataset.y),
        scored_units=units.count,
        effective_units=units.effective_count,
        one_error=error,
    )
    return Scored(curves, holdout, (*notices, *holdout_notices(holdout, counts, list(dataset.summary.classes))))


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


def _models(dataset: Dataset, metric: Metric, notices: list[Notice]) -> dict[str, Values]:
    """Each model's predictions as metrics take them: from one column, or from a column for each class."""
    left, labels, models = dataset.features, list(dataset.summary.classes), {}
    while len(left.columns):
        block, name = left.iloc[:, : len(labels)], left.columns[0]
        if labels and len(block.columns) == len(labels) and _are_class_scores(block, labels):
            models[", ".join(block.columns)] = _from_class_columns(block, labels, metric, notices)
        else:
            block, models[name] = left.iloc[:, :1], _from_one_column(left[name], labels, metric, notices)
        left = left.drop(columns=block.columns)
    if len(models) > 2:
        raise SplitsizeError(
            f"These columns hold {len(models)} models' predictions. Give one model, or two to compare."
        )
    return models


def _are_class_scores(block: pd.DataFrame, labels: list[str]) -> bool:
    if any(dtype.kind != "f" for dtype in block.dtypes):
        return False
    return len(labels) > 2 or bool(np.allclose(block.sum(axis=1), 1, atol=0.011))


def _from_class_columns(block: pd.DataFrame, labels: list[str], metric: Metric, notices: list[Notice]) -> Values:
    """Columns are matched to classes by the end of their names, or else taken in the labels' sorted order."""
    longest_first = sorted(labels, key=len, reverse=True)
    named = [
        next((label for label in longest_first if name.casefold().endswith(label.casefold())), None)
        for name in block.columns
    ]
    if set(named) != set(labels):
        numbers = _as_numbers(labels)
        named = [labels[index] for index in np.argsort(labels if np.isnan(numbers).any() else numbers)]
    pairs = ", ".join(f'"{column}" for "{label}"' for column, label in zip(block.columns, named, strict=True))
    notices.append(Notice("class_columns", f"Read as one score for each class: {pairs}.", tuple(block.columns)))
    scores = block.to_numpy()[:, [named.index(label) for label in labels]]
    if metric.reads == "probabilities" and (scores.min() < 0 or not np.allclose(scores.sum(axis=1), 1, atol=0.011)):
        raise SplitsizeError(
            f"The {metric.label} needs probabilities from 0 to 1 that add up to 1 in each row, and these columns "
            "hold other scores. Give probabilities, or choose AUC, which only needs their order."
        )
    return np.asarray(scores[:, 1] if len(labels) == 2 else scores)


def _from_one_column(column: pd.Series, labels: list[str], metric: Metric, notices: list[Notice]) -> Values:
    is_text = column.dtype.kind != "f"
    if not labels:
        if is_text:
            raise SplitsizeError(f'"{column.name}" holds text, but the target is a number. Choose a number column.')
        return np.asarray(column.to_numpy())
    known = pd.Index(labels) if is_text else pd.Index(_as_numbers(labels))
    codes = known.get_indexer(column) if known.is_unique else np.full(len(column), -1)
    if len(labels) == 2 and not is_text and (codes < 0).any() and column.isin((0, 1)).all():
        codes = column.to_numpy(dtype=int)
    if is_text or (codes >= 0).all() or (len(labels) > 2 and not (column % 1).any()):
        return _from_labels(column, codes, labels, metric, notices)
    if len(labels) > 2:
        raise SplitsizeError(
            f'"{column.name}" holds scores, but the target has {len(labels)} classes. Give the predicted class, '
            "or one column of probabilities for each class. If the target is an amount, set the task to regression."
        )
    if metric.reads != "ranking" and not column.between(0, 1).all():
        need = "probabilities" if metric.reads == "probabilities" else "labels, or probabilities to cut at 0.5"
        raise SplitsizeError(
            f'"{column.name}" runs from {column.min():.3g} to {column.max():.3g}, but {metric.label} needs {need}, '
            "between 0 and 1. Give those, or choose AUC, which only needs the scores' order."
        )
    return np.asarray(column.to_numpy())


def _from_labels(column: pd.Series, codes: Values, labels: list[str], metric: Metric, notices: list[Notice]) -> Values:
    name, unknown = str(column.name), codes < 0
    if unknown.any():
        example = f'"{name}" holds "{column[unknown].iloc[0]}", which the target never does.'
        if len(labels) == 2 or unknown.all():
            raise SplitsizeError(f"{example} Write the predictions with the target's labels, or as probabilities.")
        message = f"{example} The {unknown.sum():,} such predictions count as wrong."
        notices.append(Notice("unknown_labels", message, (name,), "warning"))
    if metric.reads != "labels":
        message = (
            f'"{name}" holds hard labels, not scores, so its {metric.label} understates the model. '
            "Give probabilities, or choose accuracy, balanced accuracy or F1."
        )
        notices.append(Notice("hard_labels", message, (name,), "warning"))
    return codes.astype(float) if len(labels) == 2 else np.asarray(np.eye(len(labels) + 1)[codes])


def _as_numbers(labels: list[str]) -> Values:
    return np.asarray(pd.to_numeric(pd.Series(labels), errors="coerce").to_numpy(dtype=float, na_value=math.nan))
