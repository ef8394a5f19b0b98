"""Which columns of predictions belong to one model, and which class each column's scores are for."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import combinations, takewhile
from typing import Literal

import numpy as np
import pandas as pd

from splitsize_core.arrays import Values
from splitsize_core.datasets.dataset import Dataset
from splitsize_core.datasets.predictions.class_names import named_class, parallel_names, shortened_names, words_of
from splitsize_core.datasets.target import choose_positive, class_order, label_values
from splitsize_core.errors import Notice, SplitsizeError, not_one_of
from splitsize_core.wording import listed, quoted

_ROUNDING = 0.005
"""How far a probability moves when it is written with two decimals."""
_MOST_SETS_TRIED = 1_000
"""Enough for any order of two models' columns with up to six classes. More must be named alike or picked in turn."""
_SAMPLE_ROWS = 200
_MOST_SHARES = 20
"""With more columns, the slack for rounding is so wide that any small probabilities seem to add up to 1."""
_CLEAR_RISE = 2
"""In standard errors: how clearly scores must rise with a class to show that they are for it."""

Basis = Literal["chosen", "name", "positive", "values", "order"]


@dataclass(frozen=True)
class ModelColumns:
    """One model's predictions: a column, or a column for each class."""

    columns: tuple[str, ...]
    classes: tuple[str, ...] = ()
    """The class that each column's scores are for. Empty for predicted labels and values."""
    basis: Basis | None = None
    """Whether the user chose the classes, the names or the values show them, or one of two defaults holds."""
    name: str = ""
    """What the user calls the model, where it has a name besides its columns'."""

    @property
    def label(self) -> str:
        return self.name or ", ".join(self.columns)

    @property
    def pairing(self) -> dict[str, str]:
        return dict(zip(self.columns, self.classes, strict=True)) if self.classes else {}


def pair_columns(dataset: Dataset, chosen: Mapping[str, str], names: Mapping[str, str]) -> list[ModelColumns]:
    """The models, in the order of their first columns. `names` are what the user calls the columns, or else empty."""
    predictions, labels = dataset.features[list(names)], list(dataset.summary.classes)
    chosen = {column: _known_class(dataset, column, label) for column, label in chosen.items() if column in names}
    scores = [column for column in predictions.columns if predictions[column].dtype.kind == "f"] if labels else []
    models: list[ModelColumns] = []
    while sets := _sets_that_add_up(predictions[scores], labels, names) or _sets_of_raw_scores(
        predictions[scores], labels, names
    ):
        models += [_one_for_each_class(dataset, {column: names[column] for column in each}, chosen) for each in sets]
        scores = [column for column in scores if not any(column in each for each in sets)]
    if 0 < len(labels) < len(scores) <= _MOST_SHARES and adds_up_to(predictions[scores], 1):
        raise SplitsizeError(
            f"{listed(scores)} add up to 1 in every row, like one model's probabilities for {len(scores)} classes, but "
            f"the target has {len(labels)}. Check the target, or give one column for each of its classes."
        )
    taken = {column for model in models for column in model.columns}
    lone = _without_model_numbers({column: names[column] for column in predictions.columns if column not in taken})
    models += [_lone(dataset, column, name, chosen) for column, name in lone.items()]
    if unsaid := [model.columns[0] for model in models if model.basis == "positive"]:
        label = _class_of_unnamed_scores(dataset, unsaid)
        basis: Basis = "positive" if label == labels[1] else "values"
        models = [replace(m, classes=(label,), basis=basis) if m.basis == "positive" else m for m in models]
    return sorted(models, key=lambda model: dataset.features.columns.get_loc(model.columns[0]))


def pair_named_models(
    dataset: Dataset, chosen: Mapping[str, str], names: Mapping[str, str], owners: Mapping[str, list[str]]
) -> list[ModelColumns]:
    """The models, where the user has said which columns each one has. A model's own name then names no class."""
    if len(owners) == len(names) == len(dataset.summary.classes):
        together = pair_columns(dataset, chosen, {columns[0]: name for name, columns in owners.items()})
        if len(together) == 1:
            return together
    models = []
    for name, columns in owners.items():
        first, *more = pair_columns(dataset, chosen, {column: names[column] for column in columns})
        if more:
            raise SplitsizeError(
                f"The {len(columns)} columns of {quoted(name)} are not one model's scores for each class. Give each "
                "model one column, or a column of probabilities for each class."
            )
        models.append(replace(first, name=name))
    return models


def model_names(models: list[ModelColumns], names: Mapping[str, str]) -> list[str]:
    """A name for each model: its own, its column's, or what the names of its columns have in common."""

    def name_of(model: ModelColumns) -> str:
        own = [names[column] for column in model.columns]
        start, end = _common_start(own), _common_start([name[::-1] for name in own])[::-1]
        return model.name or (own[0] if len(own) == 1 else (start + end).strip(" _-.:()[]")) or model.label

    short = [name_of(model) for model in models]
    counts = Counter(short)
    return [name if counts[name] == 1 else model.label for name, model in zip(short, models, strict=True)]


def _common_start(names: list[str]) -> str:
    return "".join(
        letters[0] for letters in takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    )


def adds_up_to(scores: pd.DataFrame | Values, total: float) -> bool:
    slack = total * (_ROUNDING * scores.shape[1] + 0.001)
    return bool(np.abs(np.asarray(scores).sum(axis=1) - total).max() <= slack)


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


def _sets_that_add_up(scores: pd.DataFrame, labels: list[str], names: Mapping[str, str]) -> list[list[str]]:
    """Sets of columns, one for each class, that add up to 1 or to 100 in every row. Each set is one model's."""
    columns, count = list(scores.columns), len(labels)
    if not 0 < count <= len(columns):
        return []
    alike = [list(found) for found in parallel_names({column: names[column] for column in columns}, labels)]
    in_turn = [columns[start : start + count] for start in range(len(columns) - count + 1)]
    others = combinations(columns, count) if math.comb(len(columns), count) <= _MOST_SETS_TRIED else []
    sample = dict(zip(columns, scores.head(_SAMPLE_ROWS).to_numpy().T, strict=True))

    def adds_up(found: list[str]) -> bool:
        first_rows = np.column_stack([sample[column] for column in found])
        return any(adds_up_to(first_rows, total) and adds_up_to(scores[found], total) for total in (1, 100))

    return _without_overlaps(filter(adds_up, (*alike, *in_turn, *map(list, others))))


def _sets_of_raw_scores(scores: pd.DataFrame, labels: list[str], names: Mapping[str, str]) -> list[list[str]]:
    """Sets of columns that are one model's although they do not add up, as logits do not."""
    count = len(labels)
    # A column that holds nothing but the classes' own numbers is one model's predicted labels.
    columns = [name for name, values in scores.items() if count == 2 or not values.isin(label_values(labels)).all()]
    if not 0 < count <= len(columns):
        return []
    names = {column: names[column] for column in columns}
    alike = [list(found) for found in parallel_names(_without_model_numbers(names) if count == 2 else names, labels)]
    if count == 2:
        # Two columns that do not add up are two models', unless they are named like "logit_no" and "logit_yes".
        named = [found for found in alike if all(named_class(names[column], labels, "") for column in found)]
        return _without_overlaps(found for found in named if scores[found].to_numpy().min() < 0)
    if not alike and len(columns) > 2 * count:
        raise SplitsizeError(
            f"It is not clear which of these {len(columns)} columns belong to one model: the target has {count} "
            f'classes, and no {count} columns add up to 1. Name them by model and class, as in "a_{labels[0]}", or '
            "give each model's predicted class. If the target is an amount, set the task to regression."
        )
    return _without_overlaps(alike) or [columns[:count]]


def _without_overlaps(sets: Iterable[list[str]]) -> list[list[str]]:
    kept: list[list[str]] = []
    taken: set[str] = set()
    for found in sets:
        if taken.isdisjoint(found):
            kept.append(found)
            taken.update(found)
    return kept


def _without_model_numbers(names: dict[str, str]) -> dict[str, str]:
    """In "p_0", "p_1" and "p_2", which are more than two classes can explain, the number counts the models."""
    stems = {column: re.sub(r"\d+(?=\D*$)", "#", name) for column, name in names.items()}
    counts = Counter(stems.values())
    return {column: stem if counts[stem] > 2 else names[column] for column, stem in stems.items()}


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
    # With the columns "p0" and "p1" and the classes 1 and 2, "p1" seems to name class 1, but is the score of class 2.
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


def _class_of_unnamed_scores(dataset: Dataset, columns: list[str]) -> str:
    """The positive class, unless that is only the rarer one and the scores are for the other.

    `predict_proba(X)[:, 1]` is for the later class in sorted order, whichever is the rarer.
    """
    other, positive = labels = list(dataset.summary.classes)
    if_equally_common = choose_positive(dict.fromkeys(class_order(labels), 1), dataset.choices.positive)
    if if_equally_common == positive:
        return positive
    scores, y = dataset.features[columns], dataset.y
    ranks = scores.rank().mean(axis=1).to_numpy()
    rise = np.mean((ranks - ranks.mean()) * (y - y.mean())) / (ranks.std() * y.std() or 1) * np.sqrt(len(y))
    if abs(rise) > _CLEAR_RISE:
        return positive if rise > 0 else other
    # A model with little skill still gives the rarer class the lower probabilities.
    values = scores.to_numpy()
    return positive if values.min() >= 0 and values.mean() < 0.5 else other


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
