"""The call that makes a hold-out study from arrays."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from splitsize_core.data import from_polars, read_table
from splitsize_core.errors import SplitsizeError, explains_keywords
from splitsize_core.fitting.fitter import Runtime
from splitsize_core.holdout_study.procedure import RESAMPLES, study_predictions
from splitsize_core.holdout_study.result import HoldoutStudy
from splitsize_core.settings import Settings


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
