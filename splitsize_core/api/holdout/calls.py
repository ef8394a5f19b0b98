"""The call that makes a hold-out study from arrays."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from splitsize_core.api.holdout.procedure import RESAMPLES, study_item_scores, study_predictions
from splitsize_core.api.holdout.result import HoldoutStudy
from splitsize_core.engine.fitting.fitter import Runtime
from splitsize_core.errors import SplitsizeError, explains_keywords
from splitsize_core.settings import COLUMN_FIELDS, HOLDOUT_FIELDS, Settings, lists_options
from splitsize_core.tables.reading.read import read_table
from splitsize_core.tables.reading.typed_tables import from_polars


@explains_keywords
@lists_options("holdout", [name for name in HOLDOUT_FIELDS if name not in COLUMN_FIELDS])
def size_holdout(
    y_true: Any,
    predictions: Any,
    *,
    sizes: Iterable[float] | None = None,
    resamples: int = RESAMPLES,
    compare: Any = None,
    groups: Any = None,
    jobs: int = Runtime.jobs,
    classes: Any = None,
    compare_classes: Any = None,
    times: Any = None,
    segments: Any = None,
    weights: Any = None,
    **options: Any,
) -> HoldoutStudy:
    """A score's interval and the rows needed for a margin, or a leaderboard, from predictions on held-out rows.

    Parameters
    ----------
    y_true : array-like or None
        The actual classes or values of rows that the models were not trained on. With None, `predictions` holds
        each model's score on each item: 0 or 1, or any number.
    predictions : array-like, DataFrame or dict
        Scores for the positive class, labels, values, or a column of probabilities for each class. For up to 500
        models, give a dict from each model's name to those, or a table with all their columns. Scores of single
        items may also be a table with a row for each model, or in long form: the item, the model and the score.
    compare : array-like, optional
        One more model's predictions.
    {options}
    jobs : int
        How many threads score the resamples. By default there is one on each core. It changes no number.
    sizes : list of float, optional
        The test sizes to show, as numbers of rows or as shares of the rows given. The default is 10%, 20% and so on.
    resamples : int
        The number of bootstrap resamples at each size.
    groups : array-like, optional
        Each row's subject, or the passage or task that an item belongs to. A group is resampled whole.
    times : array-like, optional
        Each row's time. Rows are then resampled in blocks of time.
    segments : array-like, optional
        Each row's segment. Every segment gets a score of its own.
    weights : array-like, optional
        How much each row counts, as scikit-learn's `sample_weight`. Rows of weight 0 are dropped.
    classes : list or dict, optional
        The class that each column of `predictions` is for, such as a model's `classes_`. By default a column is for
        the class that its name holds. With a dict of models, this applies to each of them.
    compare_classes : list or dict, optional
        The class that each column of `compare` is for.

    Returns
    -------
    HoldoutStudy

    References
    ----------
    Wilson (1927) for the form of the interval, at the variance that the bootstrap gives. Tsamardinos, Greasidou and
    Borboudakis (2018) for the winner's correction.

    Examples
    --------
    >>> y = [0, 1] * 200
    >>> result = size_holdout(y, [1, 0] * 20 + y[40:], metric="accuracy")
    >>> [round(value, 2) for value in result.score]
    [0.9, 0.87, 0.93]
    """
    settings = Settings(
        target=None if y_true is None else "y_true",
        group=None if groups is None else "groups",
        time=None if times is None else "times",
        segment=None if segments is None else "segments",
        weight=None if weights is None else "weights",
        **options,
    )
    roles = {"groups": groups, "times": times, "segments": segments, "weights": weights}
    roles = {name: values for name, values in roles.items() if values is not None}
    run: dict[str, Any] = {"sizes": sizes, "resamples": resamples, "jobs": jobs}
    if y_true is None:
        scores = _item_scores(predictions, compare)
        frames = [_columns(name, values, len(scores), "predictions") for name, values in roles.items()]
        table = read_table(pd.concat([scores, *frames], axis="columns"), settings)
        # A table may also hold the names of items or models. Anything else holds only scores.
        columns = [] if isinstance(from_polars(predictions), pd.DataFrame) else list(scores.columns)
        return study_item_scores(table, columns, settings, **run)

    actual = _columns("y_true", y_true, None)
    if len(actual.columns) != 1:
        raise SplitsizeError(f"y_true must be one column of actual values, not {len(actual.columns)}.")
    are_named = isinstance(predictions, Mapping)
    given = _named_models(predictions, compare, ["y_true", *roles])
    frames = []
    names: dict[str, str] = {}
    chosen: dict[str, Any] = {}
    owners = {}
    for model, values in given.items():
        frames.append(frame := _columns(model, values, len(actual)))
        own = dict(zip(frame.columns, _own_names(values), strict=True))
        names |= own
        chosen |= _chosen_classes(model, own, compare_classes if model == "compare" else classes)
        owners[model] = list(own)
    frames += [_columns(name, values, len(actual)) for name, values in roles.items()]
    table = read_table(pd.concat([actual, *frames], axis="columns"), settings)
    return study_predictions(
        table, list(names), settings, classes=chosen, names=names, owners=owners if are_named else None, **run
    )


def _named_models(predictions: Any, compare: Any, reserved: list[str]) -> dict[str, Any]:
    """Each model of a dict under its own name, or else all the predictions under the name of their argument."""
    if predictions is None or (isinstance(predictions, Mapping) and not predictions):
        raise SplitsizeError("Give at least one model's predictions.")
    given = list(predictions.items()) if isinstance(predictions, Mapping) else [("predictions", predictions)]
    models: dict[str, Any] = {}
    for key, values in given if compare is None else [*given, ("compare", compare)]:
        name = " ".join(str(key).split())
        if not name or name in models or name in reserved:
            raise SplitsizeError(f'Each model needs a name of its own, and "{key}" is empty or in use. Rename it.')
        models[name] = from_polars(values)
    return models


def _item_scores(predictions: Any, compare: Any) -> pd.DataFrame:
    """A column for each model. Series are matched by their index, so that they may hold different items."""
    models = _named_models(predictions, compare, ["groups", "times", "segments", "weights"])
    series = [values for values in models.values() if isinstance(values, pd.Series)]
    if len(series) == len(models) and not all(each.index.equals(series[0].index) for each in series):
        if not all(each.index.is_unique for each in series):
            raise SplitsizeError("The models' Series are matched by their index, so no item may be in one twice.")
        return pd.DataFrame(models).reset_index(drop=True)
    first = next(iter(models))
    frames: list[pd.DataFrame] = []
    for name, values in models.items():
        frame = _columns(name, values, len(frames[0]) if frames else None, first)
        is_table = isinstance(values, pd.DataFrame) and not isinstance(predictions, Mapping)
        frames.append(_with_row_names(values) if is_table else frame)
    return pd.concat(frames, axis="columns")


def _with_row_names(table: pd.DataFrame) -> pd.DataFrame:
    """An index of text may name the models or the items, so it becomes a column."""
    return table.reset_index(drop=table.index.inferred_type != "string" or table.index.name in table.columns)


def _columns(name: str, values: Any, rows: int | None, counted_in: str = "y_true") -> pd.DataFrame:
    values = from_polars(values)
    if np.ndim(values) not in (1, 2):
        raise SplitsizeError(f"{name} must be a list or array with one entry for each row.")
    frame = pd.DataFrame(values).reset_index(drop=True)
    if rows is not None and len(frame) != rows:
        blank = "" if counted_in == "y_true" else " Where a model lacks an item, give NaN."
        raise SplitsizeError(
            f"{name} has {len(frame):,} rows, but {counted_in} has {rows:,}. They must match, row for row.{blank}"
        )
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
