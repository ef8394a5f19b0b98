"""Scores that give a model's confidence in the label that it predicted, and not the probability of one class."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from splitsize_core.arrays import Values
from splitsize_core.datasets.dataset import Dataset
from splitsize_core.datasets.predictions.prediction_tables import named_like_prediction
from splitsize_core.errors import Notice
from splitsize_core.tables.columns import ColumnReader
from splitsize_core.tables.table import folded
from splitsize_core.wording import quoted


def may_be_confidence(scores: Values) -> bool:
    """The likelier of two classes has a probability from 0.5 to 1."""
    return bool(0.5 <= scores.min() < scores.max() <= 1)


def with_confidence_as_probability(dataset: Dataset, chosen: Collection[str]) -> tuple[Dataset, dict[str, str]]:
    """Turn each such column into the positive class's probability, unless the user chose its class.

    Also returns the column of predicted labels that goes with each.
    """
    classes, features, found = list(dataset.summary.classes), dataset.features.copy(deep=False), {}
    notices = list(dataset.notices)
    for name, column in dataset.features.items():
        if len(classes) != 2 or name in chosen or column.dtype.kind != "f" or not may_be_confidence(column.to_numpy()):
            continue
        for labels, is_positive in _predicted_labels(dataset).items():
            probability = column.where(is_positive, 1 - column)
            # Labels that were cut from a probability have one range of scores each.
            overlap = column.groupby(is_positive).min().max() < column.groupby(is_positive).max().min()
            rises_when_right = column[is_positive == dataset.y].mean() > column[is_positive != dataset.y].mean()
            if overlap and rises_when_right and _fit(probability, dataset.y) > abs(_fit(column, dataset.y)):
                features[name], found[name] = probability, labels
                message = (
                    f"{quoted(name)} is never below 0.5, so it is read as the confidence in the label in "
                    f"{quoted(labels)}, and turned into the probability of {quoted(classes[1])}."
                )
                notices.append(Notice("confidence_scores", message, (name, labels)))
                break
    return replace(dataset, features=features, notices=tuple(notices)), found


def _fit(scores: pd.Series, y: Values) -> float:
    return float(np.corrcoef(scores.rank(), y)[0, 1])


def _predicted_labels(dataset: Dataset) -> dict[str, Values]:
    """For each column that holds predictions of the two classes, the rows in which it predicts the positive one."""
    reader, found = ColumnReader(dataset.table, dataset.choices), {}
    classes = [folded(label).removesuffix(".0") for label in dataset.summary.classes]
    for name in dataset.table.cells.columns:
        is_offered = name in dataset.features or named_like_prediction(name) or "label" in folded(name)
        if is_offered and name != dataset.summary.target and reader.cells(name).nunique() <= 2 * len(classes):
            labels = pd.Series(reader.labels(name, dataset.source_rows)).astype("str").fillna("")
            labels = labels.map(folded).str.removesuffix(".0")
            if set(labels) == set(classes):
                found[name] = (labels == classes[1]).to_numpy()
    return found
