"""Which columns of predictions belong to one model, and which class each column's scores are for."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd

from splitsize_core.data.class_names import named_class, parallel_names, shortened_names, words_of
from splitsize_core.data.dataset import Dataset
from splitsize_core.data.target import choose_positive, class_order, label_values
from splitsize_core.data.wording import listed, quoted
from splitsize_core.errors import Notice, SplitsizeError, not_one_of

_ROUNDING = 0.005
"""How far a probability moves when it is written with two decimals."""
_MOST_SETS_TRIED = 1_000
"""Enough for any order of two models' columns with up to six classes. More must be named alike or picked in turn."""
_SAMPLE_ROWS = 200

Basis = Literal["chosen", "name", "positive", "order"]


@dataclass(frozen=True)
class ModelColumns:
    """One model's predictions: a column, or a column for each class."""

    columns: tuple[str, ...]
    classes: tuple[str, ...] = ()
    """The class that each column's scores are for. Empty for predicted labels and values."""
    basis: Basis | None = None
    """Whether the user chose the classes, the names hold them, or the positive class or the order was assumed."""

    @property
    def label(self) -> str:
        return ", ".join(self.columns)

    @property
    def pairing(self) -> dict[str, str]:
        return dict(zip(self.columns, self.classes, strict=True)) if self.classes else {}


def pair_columns(dataset: Dataset, chosen: Mapping[str, str], names: Mapping[str, str]) -> list[ModelColumns]:
    """The models, in the order of their first columns. `names` are what the user calls the columns, or else empty."""
    predictions, labels = dataset.features, list(dataset.summary.classes)
    chosen = {column: _known_class(dataset, column, label) for column, label in chosen.items()}
    scores = [column for column in predictions.columns if predictions[column].dtype.kind == "f"] if labels else []
    models = []
    while columns := _class_columns(predictions[scores], labels, names):
        models.append(_one_for_each_class(dataset, {column: names[column] for column in columns}, chosen))
        scores = [column for column in scores if column not in columns]
    taken = {column for model in models for column in model.columns}
    models += [_lone(dataset, column, names[column], chosen) for column in predictions.columns if column not in taken]
    return sorted(models, key=lambda model: predictions.columns.get_loc(model.columns[0]))


def named_positive(dataset: Dataset, names: Mapping[str, str]) -> str | None:
    """The class that lone columns name, where neither class means yes: "prob_churned" makes "churned" positive."""
    classes = dataset.summary.classes
    if len(classes) != 2:
        return None
    backwards = dict(reversed(classes.items()))
    if choose_positive(classes, None, rarer=False) == choose_positive(backwards, None, rarer=False):
        return None
    lone = [model for model in pair_columns(dataset, {}, names) if len(model.columns) == 1]
    named = {model.classes[0] for model in lone if model.basis == "name"}
    return named.pop() if len(named) == 1 else None


def adds_up_to(scores: pd.DataFrame, total: float) -> bool:
    slack = total * (_ROUNDING * len(scores.columns) + 0.001)
    return bool(np.allclose(scores.to_numpy().sum(axis=1), total, rtol=0, atol=slack))


def pairing_words(pairing: Mapping[str, str]) -> str:
    return ", ".join(f"{quoted(column)} for {quoted(label)}" for column, label in pairing.items())


def pairing_notices(models: Iterable[ModelColumns], names: Mapping[str, str]) -> list[Notice]:
    notices = []
    for model in models:
        pairs = pairing_words(model.pairing)
        # Columns without names come from predict_proba, whose order this is.
        if model.basis == "order" and any(names[column] for column in model.columns):
            message = (
                f"Which class is each column for? Their names do not say, so they were taken in order: {pairs}. "
                "Confirm or change that by giving each column its class."
            )
            notices.append(Notice("class_columns", message, model.columns, "warning"))
        elif len(model.classes) > 1:
            notices.append(Notice("class_columns", f"Read as one score for each class: {pairs}.", model.columns))
        elif model.classes:
            message = f"{quoted(model.label)} is read as the score for {quoted(model.classes[0])}."
            notices.append(Notice("class_columns", message, model.columns))
    return notices


def _known_class(dataset: Dataset, column: str, wanted: str) -> str:
    labels = list(dataset.summary.classes)
    if not labels or dataset.features[column].dtype.kind != "f":
        holds = "predicted labels" if labels else "predicted amounts"
        raise SplitsizeError(f"{quoted(column)} holds {holds}, not one class's scores. Give it without a class.")
    matching = [label for label in labels if label == wanted] or [
        label for label in labels if words_of(label) == words_of(wanted)
    ]
    if len(matching) != 1:
        raise not_one_of(f"The class of {quoted(column)}", wanted, labels)
    return matching[0]


def _class_columns(scores: pd.DataFrame, labels: list[str], names: Mapping[str, str]) -> list[str]:
    """Columns that are one model's, with one for each class; or none."""
    columns, count = list(scores.columns), len(labels)
    if not 0 < count <= len(columns):
        return []
    alike = [list(found) for found in parallel_names({column: names[column] for column in columns}, labels)]
    in_turn = [columns[start : start + count] for start in range(len(columns) - count + 1)]
    others = combinations(columns, count) if math.comb(len(columns), count) <= _MOST_SETS_TRIED else []
    sample = scores.head(_SAMPLE_ROWS)
    for found in (*alike, *in_turn, *map(list, others)):
        if any(adds_up_to(sample[found], total) and adds_up_to(scores[found], total) for total in (1, 100)):
            return found
    if count > 2:
        return (alike or in_turn)[0]
    # Two columns that do not add up are two models', unless they are raw scores such as "logit_no" and "logit_yes".
    for found in alike:
        if all(named_class(names[column], labels, "") for column in found) and scores[found].to_numpy().min() < 0:
            return found
    return []


def _one_for_each_class(dataset: Dataset, names: dict[str, str], chosen: Mapping[str, str]) -> ModelColumns:
    labels, target = list(dataset.summary.classes), str(dataset.summary.target)
    paired = {column: chosen[column] for column in names if column in chosen}
    if len(set(paired.values())) < len(paired):
        raise SplitsizeError(
            f"{listed(names)} are one model's scores, so each needs a class of its own, not {pairing_words(paired)}."
        )
    named = next(iter(parallel_names(names, labels)), {}) or shortened_names(names, labels)
    numbers = {column: _last_number(name) for column, name in names.items()}
    numbered = not named and len(set(numbers.values()) - {None}) == len(names)
    held = {column: label for column, name in names.items() if (label := named_class(name, labels, target))}
    # Of "p0" and "p1" for the classes 1 and 2, the second only seems to hold a class.
    if not named and (not numbered or len(held) == len(names)):
        named = held
    for column, label in named.items():
        if column not in paired and label not in paired.values() and list(named.values()).count(label) == 1:
            paired[column] = label
    left = [column for column in names if column not in paired]
    if numbered:
        left.sort(key=lambda column: numbers[column] or 0)
    paired |= zip(left, [label for label in class_order(labels) if label not in paired.values()], strict=True)
    known: Basis = "chosen" if chosen.keys() & names.keys() else "name"
    return ModelColumns(tuple(names), tuple(paired[column] for column in names), "order" if len(left) > 1 else known)


def _last_number(name: str) -> int | None:
    words = words_of(name)
    return int(words[-1]) if words and words[-1].isdecimal() else None


def _lone(dataset: Dataset, column: str, name: str, chosen: Mapping[str, str]) -> ModelColumns:
    labels, values = list(dataset.summary.classes), dataset.features[column]
    if len(labels) != 2 or values.dtype.kind != "f":
        if column in chosen:
            raise SplitsizeError(
                f"{quoted(column)} is the score for one class, but the target has {len(labels)}. "
                "Give a column for each class."
            )
        return ModelColumns((column,))
    if column in chosen:
        return ModelColumns((column,), (chosen[column],), "chosen")
    if values.isin(label_values(labels)).all():
        return ModelColumns((column,))
    if named := named_class(name, labels, str(dataset.summary.target)):
        return ModelColumns((column,), (named,), "name")
    return ModelColumns((column,), (labels[1],), "positive")
