"""The target of the rows in use, as the numbers that a model is fitted to."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from splitsize_core.data.selection import Selection
from splitsize_core.data.target import Target, choose_positive, class_order
from splitsize_core.data.wording import counted, joined, listed, quoted
from splitsize_core.errors import Notice, Remedy, SplitsizeError, private
from splitsize_core.settings import MAX_CLASSES, Settings

LEAST_CLASS_ROWS = 5
RARE_SHARE = 0.1
RARE_ROWS = 25
# A quantity with no more values than this, in its first rows, is offered as classes too.
FEW_VALUES, ROWS_GLANCED_AT = 30, 5_000


@dataclass(frozen=True, eq=False)
class Outcome:
    task: str
    y: NDArray[Any]
    classes: dict[str, int] = field(default_factory=dict)
    positive: str | None = None


def class_counts(target: Target, selection: Selection) -> dict[str, int]:
    values = target.column.values
    counts = np.bincount(values.codes[selection.used], minlength=len(values.categories))
    if (found := np.count_nonzero(counts)) > MAX_CLASSES:
        advice = "Treat it as regression" if target.numbered else "Merge the rare ones"
        raise SplitsizeError(
            f'"{target.column.name}" has {found:,} different values; the limit is {MAX_CLASSES} classes. '
            f"{advice}, or choose another target."
        )
    by_label = {values.categories[code]: int(counts[code]) for code in np.flatnonzero(counts)}
    return {label: by_label[label] for label in class_order(list(by_label))}


def drop_tiny_classes(target: Target, selection: Selection) -> dict[str, int]:
    """Leave out the classes that are too small to appear in every fold, unless fewer than two classes would remain."""
    if target.column.kind != "category":
        return {}
    counts = class_counts(target, selection)
    tiny = {label: rows for label, rows in counts.items() if rows < LEAST_CLASS_ROWS}
    if len(counts) - len(tiny) < 2:
        return {}
    selection.drop(f"class with under {LEAST_CLASS_ROWS} rows", target.column.values.isin(list(tiny)))
    return tiny


def find_outcome(target: Target, selection: Selection, settings: Settings) -> Outcome:
    name, values = target.column.name, target.column.values[selection.used]
    if target.column.kind == "number":
        if values.min() == values.max():
            raise SplitsizeError(
                f'"{name}" is {values[0]:g} in every row, so there is nothing to predict. Choose another target.'
            )
        return Outcome("regression", values)
    counts = class_counts(target, selection)
    if len(counts) < 2:
        raise SplitsizeError(
            f'"{name}" has only one class, {listed(counts)}, so there is nothing to predict. '
            "Choose another target, or add rows of another class."
        )
    if settings.task == "binary" and len(counts) > 2:
        raise SplitsizeError(
            f'"{name}" has {len(counts)} classes ({listed(counts)}), so the task cannot be binary. Choose multiclass.'
        )
    positive = choose_positive(counts, settings.positive) if len(counts) == 2 else None
    order = sorted(counts, key=lambda label: label == positive)
    y = values.set_categories(order).codes.astype(np.intp)
    return Outcome("binary" if positive else "multiclass", y, {label: counts[label] for label in order}, positive)


def check_class_sizes(name: str, classes: dict[str, int]) -> None:
    if tiny := {label: rows for label, rows in classes.items() if rows < LEAST_CLASS_ROWS}:
        raise SplitsizeError(
            f'"{name}" needs two classes with at least {LEAST_CLASS_ROWS} rows each, and has too few of '
            f"{_sizes(tiny)}. Add rows, or choose another target."
        )


def choice_notices(target: Target, outcome: Outcome, settings: Settings) -> list[Notice]:
    """What was decided about the task and the positive class."""
    name, notices = target.column.name, []
    if settings.task != outcome.task:
        remedies: tuple[Remedy, ...] = ()
        if outcome.task == "regression":
            message = f'"{name}" is taken as a quantity to predict (regression).'
            if len(np.unique(outcome.y[:ROWS_GLANCED_AT])) <= FEW_VALUES:
                remedies = (Remedy("Treat it as classes", {"task": "multiclass", "metric": None}),)
        else:
            message = f'"{name}" is taken as {len(outcome.classes)} classes ({outcome.task} classification).'
            if target.numbered and outcome.task == "multiclass":
                remedies = (Remedy("Treat it as a quantity", {"task": "regression", "metric": None}),)
        notices.append(Notice("task_guessed", message, (name,), remedies=remedies))
    if outcome.positive is not None and settings.positive is None:
        other = next(iter(outcome.classes))
        remedy = Remedy(f"Make {quoted(other)} the positive class", {"positive": other})
        message = f"{quoted(outcome.positive)} is taken as the positive class."
        notices.append(Notice("positive_guessed", message, (name,), remedies=(remedy,)))
    if outcome.positive is None and settings.positive is not None:
        message = f'The positive class {quoted(settings.positive)} is not used: "{name}" does not have two classes.'
        remedy = Remedy("Clear the positive class", {"positive": None})
        notices.append(Notice("positive_unused", message, (name,), "warning", (remedy,)))
    return notices


def rare_class_notices(target: Target, outcome: Outcome, tiny: dict[str, int], settings: Settings) -> list[Notice]:
    name, classes, total = target.column.name, outcome.classes, len(outcome.y)
    # Among many classes each is small, so rare means well below an even share.
    few = min(RARE_SHARE, 0.25 / max(len(classes), 1)) * total
    largest = max(classes.values(), default=0)
    rare = {label: rows for label, rows in classes.items() if rows < max(few, min(RARE_ROWS, largest / 3))}
    sentences, remedies = [], []
    if tiny:
        which = private(
            _sizes(tiny), f"{counted(len(tiny), 'class', 'classes')}, with {counted(sum(tiny.values()), 'row')}"
        )
        sentences.append(f"Classes with under {LEAST_CLASS_ROWS} rows are left out: {which}.")
    if rare:
        sentences.append(
            f'Of {total:,} rows, few have "{name}" as {_sizes(rare, "or")}, so scores depend on those few.'
        )
        if settings.metric == "accuracy":
            sentences.append(f"Accuracy hides them: always guessing the largest class scores {largest / total:.1%}.")
            remedies.append(Remedy("Use balanced accuracy", {"metric": "balanced_accuracy"}))
        else:
            sentences.append("Plain accuracy would hide them.")
    if target.numbered and outcome.task == "multiclass":
        remedies.append(Remedy("Treat it as a quantity", {"task": "regression", "metric": None}))
    return [Notice("rare_class", " ".join(sentences), (name,), "warning", tuple(remedies))] if sentences else []


def _sizes(classes: dict[str, int], word: str = "and") -> str:
    return joined((f"{quoted(label)} ({counted(rows, 'row')})" for label, rows in classes.items()), word)
