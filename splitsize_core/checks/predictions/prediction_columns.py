"""A user's columns of predictions, checked and put in the form that metrics take."""

import numpy as np
import pandas as pd
from scipy.special import expit

from splitsize_core.arrays import Values
from splitsize_core.datasets.dataset import Dataset
from splitsize_core.datasets.predictions.pairing import ModelColumns, adds_up_to
from splitsize_core.datasets.target import label_values
from splitsize_core.errors import Notice, SplitsizeError, private
from splitsize_core.stats.metrics import Metric


def read_predictions(dataset: Dataset, model: ModelColumns, metric: Metric, notices: list[Notice]) -> Values:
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
        unnamed = f'"{name}" holds labels that the target never does.'
        message = f"{private(example, unnamed)} The {unknown.sum():,} such predictions count as wrong."
        notices.append(Notice("unknown_labels", message, (name,), "warning"))
    if metric.reads in ("ranking", "probabilities"):
        message = (
            f'"{name}" holds hard labels, not scores, so its {metric.label} understates the model. '
            "Give probabilities, or choose accuracy, balanced accuracy or F1."
        )
        notices.append(Notice("hard_labels", message, (name,), "warning"))
    return codes.astype(float) if len(labels) == 2 else np.asarray(np.eye(len(labels) + 1)[codes])
