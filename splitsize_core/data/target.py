"""The target column: its task, its classes and which of them is the positive one."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from splitsize_core.data.categories import label_keys, read_labels
from splitsize_core.data.cells import NO_NUMBER, NO_VALUE, NOT_AVAILABLE, Flags, Spellings, is_among, spellings_of
from splitsize_core.data.columns import Column, ColumnReader
from splitsize_core.data.numbers import plain_number
from splitsize_core.data.quantity import asks_for_classes, is_count_or_rating, is_quantity
from splitsize_core.data.table import folded
from splitsize_core.data.wording import counted, listed, quoted
from splitsize_core.errors import Notice, Remedy, Severity, SplitsizeError, not_one_of

YES = ("yes", "y", "true", "t", "1", "positive", "pos", "ja", "oui", "si", "sí", "sim", "wahr", "vrai")
NO = ("no", "n", "false", "f", "0", "-1", "negative", "neg", "nein", "nee", "non", "não", "falsch", "faux")
TARGET_NAMES = ("target", "label", "class", "y", "outcome", "response", "churn", "survived", "default")


@dataclass(frozen=True, eq=False)
class Target:
    column: Column
    """Numbers for regression, else a category."""
    notices: tuple[Notice, ...]
    numbered: bool
    """Whether it holds numbers, so that it could be either kind of task."""


def read_target(reader: ColumnReader, name: str, *, scales: bool = False) -> Target:
    """Read the target as numbers or as classes.

    With `scales`, counts and ratings are read as quantities. A file of predictions does not set it, because there the
    predictions show which task is meant.
    """
    settings = reader.settings
    column = reader.read(name, "number" if settings.task == "regression" else None)
    if column.kind == "date":
        raise SplitsizeError(
            f'"{name}" holds dates, which cannot be a target. Choose another column, or work out a duration.'
        )
    known = int((~column.missing).sum())
    if settings.task == "regression" and column.unreadable > known / 3 and reader.read(name).kind != "number":
        raise SplitsizeError(
            f'"{name}" holds text such as {quoted(column.stray)}, so it cannot be a regression target. '
            "Choose classification, or a column of numbers."
        )
    if not known:
        raise SplitsizeError(f'"{name}" has no values. Choose another target.')
    numbered = column.kind == "number"
    chosen_number = settings.task is None and reader.kinds.get(name) == "number"
    guessed_number = settings.task is None and numbered and is_quantity(column.values)
    if scales and settings.task is None and numbered and not guessed_number:
        guessed_number = is_count_or_rating(name, column.values) and not asks_for_classes(settings)
    if settings.task == "regression" or chosen_number or guessed_number:
        cells = reader.cells(name)[column.missing]
        spellings = spellings_of(cells)
        unavailable = is_among(spellings.trimmed, NOT_AVAILABLE)
        return Target(column, _na_notice(name, spellings, unavailable, "missing", switch=False), True)
    return _as_classes(reader, column)


def class_order(labels: list[str]) -> list[str]:
    """Numbers by size, and otherwise by the alphabet."""
    values = label_values(labels)
    return sorted(labels) if np.isnan(values).any() else [labels[at] for at in np.argsort(values)]


def label_values(labels: list[str]) -> NDArray[np.float64]:
    return np.array([plain_number(label) for label in labels])


def choose_positive(counts: dict[str, int], wanted: str | None) -> str:
    """The label asked for, else the one that means yes, else the rarer of the two, else the later."""
    labels = list(counts)
    meanings = [_meaning(label) for label in labels]
    if wanted is not None:
        if _meaning(wanted) not in meanings:
            raise not_one_of("The positive class", wanted, labels)
        return labels[meanings.index(_meaning(wanted))]
    for at in (0, 1):
        mine, other = meanings[at], meanings[1 - at]
        # Where the classes are 1 and 2, the 1 does not mean yes.
        if mine in YES and other not in YES and (other in NO or mine not in ("1", "t", "y")):
            return labels[at]
        if other == "no" or re.fullmatch(rf"(no|not|non)[-_ ]?{re.escape(mine)}", other):
            return labels[at]
    return labels[0] if counts[labels[0]] < counts[labels[1]] else labels[1]


def _as_classes(reader: ColumnReader, column: Column) -> Target:
    name = column.name
    numbered = column.kind == "number" and not (column.bounded or column.in_seconds)
    spellings = spellings_of(reader.cells(name))
    text = spellings.trimmed
    missing = is_among(text, NO_VALUE) | reader.declared_missing(name, spellings)
    keys: NDArray[Any] = label_keys(text)
    unavailable = is_among(text, NOT_AVAILABLE) & ~missing
    if numbered:
        # 1 and 1.0 are one class.
        values = reader.numbers(spellings)
        finite = np.isfinite(values)
        unavailable = is_among(text, NO_NUMBER) & ~missing
        missing |= ~finite & ~unavailable
        keys = np.where(finite, pd.factorize(values)[0], -1 - keys)
    others = text.filter(~missing & ~unavailable)
    pair = is_among(others, YES).any() and is_among(others, NO).any() and is_among(others, YES + NO).all()
    treatment = reader.settings.target_na or ("missing" if numbered or pair else "class")
    labels = read_labels(spellings, missing | (unavailable & (treatment == "missing")), keys)
    classes = Column(name, "category", labels.values, column.unreadable, column.stray, merged=labels.merged)
    return Target(classes, _na_notice(name, spellings, unavailable, treatment, switch=True), numbered)


def _na_notice(name: str, spellings: Spellings, which: Flags, treatment: str, *, switch: bool) -> tuple[Notice, ...]:
    if not which.any():
        return ()
    words = listed(sorted(set(spellings.trimmed.filter(which).to_pylist())), "or")
    rows = counted(int(spellings.counts[which].sum()), "row")
    if treatment == "missing":
        outcome, remedy = "a missing value", Remedy("Treat it as a class", {"target_na": "class"})
    else:
        outcome, remedy = "a class of its own", Remedy("Treat it as missing", {"target_na": "missing"})
    message = f'"{name}" is {words} in {rows}, which is taken as {outcome}.'
    severity: Severity = "warning" if treatment == "class" else "info"
    return (Notice("target_na", message, (name,), severity, (remedy,) if switch else ()),)


def _meaning(label: str) -> str:
    value = plain_number(label)
    return folded(label) if np.isnan(value) else f"{value:.15g}"
