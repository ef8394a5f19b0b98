"""The target column: whether it holds a quantity or classes, which class is positive, and its `Outcome`."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from splitsize_core.datasets.exposure import named_like_exposure
from splitsize_core.datasets.selection import Selection
from splitsize_core.errors import Notice, Remedy, Severity, SplitsizeError, not_one_of, private
from splitsize_core.settings import MAX_CLASSES, Settings
from splitsize_core.tables.cells import NO_NUMBER, NO_VALUE, NOT_AVAILABLE, Flags, Spellings, is_among, spellings_of
from splitsize_core.tables.columns import Column, ColumnReader
from splitsize_core.tables.names import RATING_WORDS, name_words, named_like_count
from splitsize_core.tables.table import folded
from splitsize_core.tables.values.categories import label_keys, read_labels
from splitsize_core.tables.values.numbers import plain_number
from splitsize_core.tasks import Multiclass, Outcome, Regression, task_for
from splitsize_core.wording import counted, joined, listed, quoted

YES = ("yes", "y", "true", "t", "1", "positive", "pos", "ja", "oui", "si", "sí", "sim", "wahr", "vrai")
NO = ("no", "n", "false", "f", "0", "-1", "negative", "neg", "nein", "nee", "non", "não", "falsch", "faux")
TARGET_NAMES = ("target", "label", "class", "y", "outcome", "response", "churn", "survived", "default")

LEAST_CLASS_ROWS = 5
RARE_SHARE = 0.1
RARE_ROWS = 25
# A quantity with no more values than this, in its first rows, is offered as classes too.
FEW_VALUES, ROWS_GLANCED_AT = 30, 5_000

MOST_NUMBERED_CLASSES = 10
MOST_EVEN_CLASSES = 30
# Classes count as evenly filled if the largest is at most this many times the smallest, and enough rows show it.
MOST_UNEVEN = 1.5
LEAST_EVEN_ROWS = 20
# Three or four classes often have one peak by chance, as those of scikit-learn's wine data do.
LEAST_STEPS_OF_A_SCALE = 5
# The thinner end of a scale holds at most this share of its peak's rows.
THIN_END = 0.25
# Values with a smaller share of the rows than this may come in any order.
FAR_TAIL = 0.01
# After Anscombe's square-root transform a count has a standard deviation of 0.5. So this rise is over twice the
# standard error of the difference between two counts.
RISE_BEYOND_CHANCE = 1.5
# Steps on a scale use a fair share of the whole numbers in their range; codes such as 10, 20, 30 do not.
MOST_RANGE_PER_VALUE = 3
AMOUNT_WORDS = {
    *RATING_WORDS,
    *("points", "quantity", "qty", "amount", "total", "claims", "rooms", "bedrooms"),
    *("days", "nights", "weeks", "months", "years", "hours"),
}
CLASS_WORDS = {
    *("class", "type", "code", "category", "cluster", "species", "digit", "id", "group", "segment", "kind"),
    *("label", "status", "diagnosis", "topic"),
}
# What scikit-learn calls its scorers of a quantity, or their functions.
_QUANTITY_SCORER = re.compile(r"\br2_|_error|_deviance|_variance|pinball|tweedie")
_AS_QUANTITY = Remedy("Treat it as a quantity", {"task": "regression", "metric": None})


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
    guessed_number = settings.task is None and numbered and _is_quantity(column.values)
    if scales and settings.task is None and numbered and not guessed_number:
        has_exposure = any(map(named_like_exposure, reader.table.cells.columns.drop(name)))
        is_on_a_scale = settings.exposure is not None or _is_count_or_rating(name, column.values, has_exposure)
        guessed_number = is_on_a_scale and not asks_for_classes(settings)
    if settings.task == "regression" or chosen_number or guessed_number:
        cells = reader.cells(name)[column.missing]
        spellings = spellings_of(cells)
        unavailable = is_among(spellings.trimmed, NOT_AVAILABLE)
        return Target(column, _na_notice(name, spellings, unavailable, "missing", switch=False), True)
    return _as_classes(reader, column)


def _is_quantity(values: NDArray[np.float64]) -> bool:
    """Whether the numbers have fractions, or are too many to be classes."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(distinct) <= 2:
        return False
    if (distinct != np.round(distinct)).any():
        return True
    # Class numbers run without gaps over similar counts, whereas counts and ratings thin out at the ends.
    numbered = distinct[0] in (0, 1) and np.ptp(distinct) + 1 == len(distinct)
    even = (
        numbered
        and len(distinct) <= MOST_EVEN_CLASSES
        and counts.min() >= max(LEAST_EVEN_ROWS, counts.max() / MOST_UNEVEN)
    )
    return len(distinct) > MOST_NUMBERED_CLASSES and not even


def _is_count_or_rating(name: str, values: NDArray[np.float64], has_exposure: bool) -> bool:
    """Whether a few whole numbers are steps on a scale: by the name, by an exposure, or by their frequencies."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    words = name_words(name)
    if len(distinct) <= 2 or CLASS_WORDS & set(words):
        return False
    if AMOUNT_WORDS & set(words) or named_like_count(name):
        return True
    if has_exposure and distinct[0] == 0 and counts[0] >= counts[1] >= counts[2]:
        return True
    return len(distinct) >= LEAST_STEPS_OF_A_SCALE and _thin_out_from_one_peak(distinct, counts)


def asks_for_classes(settings: Settings) -> bool:
    """Whether another setting, such as the metric or the positive class, makes sense only for classification."""
    if settings.positive is not None or settings.target_na == "class":
        return True
    if settings.metric not in (None, *Regression.metrics) and not _QUANTITY_SCORER.search(str(settings.metric)):
        return True
    estimators = [model for model in (settings.model, *settings.compare) if hasattr(model, "__sklearn_tags__")]
    if not estimators:
        return False
    # Importing scikit-learn is slow, and whoever gives an estimator has done it already.
    from sklearn.base import is_classifier

    return any(is_classifier(model) for model in estimators if not isinstance(model, type))


def _thin_out_from_one_peak(distinct: NDArray[np.float64], counts: NDArray[np.intp]) -> bool:
    if np.ptp(distinct) >= MOST_RANGE_PER_VALUE * len(distinct):
        return False
    rows = np.bincount((distinct - distinct[0]).astype(np.intp), counts)
    # Counts often have more zeros than their peak at, say, 3 would suggest.
    if distinct[0] == 0 and rows.argmax() == 0 and len(distinct) > LEAST_STEPS_OF_A_SCALE + 1:
        rows = rows[1:]
    peak = int(rows.argmax())
    thin = min(rows[0], rows[-1]) <= THIN_END * rows[peak]
    rows = np.maximum(rows, FAR_TAIL * counts.sum())
    for outwards in (rows[peak:], rows[peak::-1]):
        roots = np.sqrt(outwards + 3 / 8)
        if (roots - np.minimum.accumulate(roots)).max() > RISE_BEYOND_CHANCE:
            return False
    return bool(thin)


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
        return Outcome(task_for((), settings.metric), values)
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
    return Outcome(task_for(order), values.set_categories(order).codes.astype(np.intp))


def check_class_sizes(name: str, classes: dict[str, int]) -> None:
    if tiny := {label: rows for label, rows in classes.items() if rows < LEAST_CLASS_ROWS}:
        raise SplitsizeError(
            f'"{name}" needs two classes with at least {LEAST_CLASS_ROWS} rows each, and has too few of '
            f"{_sizes(tiny)}. Add rows, or choose another target."
        )


def choice_notices(target: Target, outcome: Outcome, settings: Settings) -> list[Notice]:
    """What was decided about the task and the positive class."""
    name, task, notices = target.column.name, outcome.task, []
    if settings.task != task.name:
        remedies: tuple[Remedy, ...] = ()
        if not task.has_classes:
            message = f'"{name}" is taken as a quantity to predict (regression).'
            if len(np.unique(outcome.y[:ROWS_GLANCED_AT])) <= FEW_VALUES:
                cleared = dict.fromkeys(("metric", "exposure") if settings.exposure else ("metric",))
                remedies = (Remedy("Treat it as classes", {"task": "multiclass", **cleared}),)
        else:
            message = f'"{name}" is taken as {task.class_count} classes ({task.name} classification).'
            if target.numbered and isinstance(task, Multiclass):
                remedies = (_AS_QUANTITY,)
        notices.append(Notice("task_guessed", message, (name,), remedies=remedies))
    if task.positive is not None and settings.positive is None:
        other = task.labels[0]
        remedy = Remedy(f"Make {quoted(other)} the positive class", {"positive": other})
        message = f"{quoted(task.positive)} is taken as the positive class."
        notices.append(Notice("positive_guessed", message, (name,), remedies=(remedy,)))
    if task.positive is None and settings.positive is not None:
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
            guessing = outcome.class_shares.max()
            sentences.append(f"Accuracy hides them: always guessing the largest class scores {guessing:.1%}.")
            remedies.append(Remedy("Use balanced accuracy", {"metric": "balanced_accuracy"}))
        else:
            sentences.append("Plain accuracy would hide them.")
    if target.numbered and isinstance(outcome.task, Multiclass):
        remedies.append(_AS_QUANTITY)
    return [Notice("rare_class", " ".join(sentences), (name,), "warning", tuple(remedies))] if sentences else []


def _sizes(classes: dict[str, int], word: str = "and") -> str:
    return joined((f"{quoted(label)} ({counted(rows, 'row')})" for label, rows in classes.items()), word)
