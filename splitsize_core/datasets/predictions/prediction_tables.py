"""A table of actual values and a model's predictions of them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from splitsize_core.datasets.dataset import Dataset, make_dataset
from splitsize_core.datasets.roles import read_roles, with_exact_names
from splitsize_core.datasets.selection import Selection
from splitsize_core.datasets.target import NO, YES, Target, choice_notices, class_counts, find_outcome, read_target
from splitsize_core.datasets.unusable import are_whole
from splitsize_core.datasets.value_notices import value_notices
from splitsize_core.datasets.weights import weighed
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.settings import MAX_CLASSES, Settings
from splitsize_core.tables.cells import NOT_AVAILABLE, Flags, as_text, matches
from splitsize_core.tables.columns import Column, ColumnReader
from splitsize_core.tables.derived import key_columns
from splitsize_core.tables.names import name_words, named_like_id
from splitsize_core.tables.table import Table, find_column, folded
from splitsize_core.wording import joined, listed, quoted

LEAST_ROWS = 10
MAX_MODELS = 500
# In standard errors: how far below 0 chance may put the correlation of a useless model with the target.
_CHANCE_CORRELATION = 2
# Rounded probabilities add up to a total whose standard deviation is within this share of it.
_STEADY_TOTAL = 0.02
_UNUSED = "columns_unused"
ACTUAL_WORDS = {"actual", "true", "truth", "observed", "label", "target", "outcome", "y"}
PREDICTION_STARTS = ("pred", "prob", "score", "model", "hat", "yhat", "fitted", "forecast", "estimate")


def named_like_prediction(name: str) -> bool:
    return any(word.startswith(PREDICTION_STARTS) for word in name_words(name))


def suggest_actual(table: Table) -> str:
    """The column whose name says so, else the first with the fewest values that is not named like a prediction."""

    def doubt(name: str) -> tuple[bool, bool, int]:
        values = table.cells[name].head(1_000).nunique()
        unsuited = values < 2 or named_like_id(name) or named_like_prediction(name)
        return unsuited, not ACTUAL_WORDS & set(name_words(name)), min(values, MAX_CLASSES)

    return str(min(table.cells.columns, key=doubt))


def prepare_predictions(table: Table, settings: Settings, columns: Sequence[str]) -> Dataset:
    """A dataset whose features are the predictions: scores, or labels spelled as the target's."""
    if settings.target is None or not columns:
        raise SplitsizeError("Choose the column of actual values and at least one column of predictions.")
    if settings.group is not None and settings.time is not None:
        raise SplitsizeError(
            "Predictions are resampled either by subject or in blocks of time. Choose a group column or a time column."
        )
    settings = with_exact_names(table, settings)
    names = [find_column(table, name) for name in columns]
    if len({settings.target, *names}) <= len(names):
        raise SplitsizeError("The actual values and each prediction must be different columns. Choose again.")
    if settings.weight in names:
        raise SplitsizeError(f'"{settings.weight}" cannot be both a prediction and the weight column. Choose another.')
    reader, selection = ColumnReader(table, settings), Selection(table)
    roles = read_roles(reader, selection)
    target = roles.target or read_target(reader, str(settings.target))
    columns_read = [reader.read(name) for name in names]
    # One or two columns cannot be the scores of three classes or more.
    each_is_a_model = len(names) <= 2 or _each_follows_the_target(reader, target, columns_read)
    if settings.task is None and not each_is_a_model and _has_class_columns(target, names):
        target = read_target(ColumnReader(table, settings.change(task="multiclass")), target.column.name)
    predictions = [_read_prediction(reader, column, target, selection) for column in columns_read]
    if settings.task is None and each_is_a_model and _are_estimates(predictions, target):
        target = read_target(ColumnReader(table, settings.change(task="regression")), target.column.name)
    notices = _different_rows_notices(predictions, selection)
    for column in predictions:
        selection.drop("missing prediction", column.missing)
    selection.require(LEAST_ROWS)
    outcome = weighed(find_outcome(target, selection, settings), roles.weight, selection)
    notices += value_notices([*predictions, *roles.columns], reader, {settings.target, settings.time, *names})
    notices += [*target.notices, *choice_notices(target, outcome, settings), *selection.notices(), *table.notices]
    in_roles = [*settings.pick(("target", "time", "segment", "weight")).values(), *key_columns(table, settings.group)]
    notices += unused_column_notices(table, [*names, *in_roles])
    features = pd.DataFrame({column.name: column.values[selection.used] for column in predictions})
    kinds = {column.name: column.kind for column in predictions}
    return make_dataset(table, selection, settings, outcome, features, kinds, roles, notices)


def unused_column_notices(table: Table, used: Collection[str | None]) -> list[Notice]:
    unused = tuple(name for name in table.cells.columns if name not in used)
    return [_unused(unused)] if unused else []


def without_used(notices: Iterable[Notice], used: Collection[str | None]) -> list[Notice]:
    """The notices with one list of the unused columns, from which these columns are gone."""
    found = list(notices)
    unused = tuple(name for each in found if each.code == _UNUSED for name in each.columns if name not in used)
    return [each for each in found if each.code != _UNUSED] + ([_unused(unused)] if unused else [])


def _unused(columns: tuple[str, ...]) -> Notice:
    verb = "is" if len(columns) == 1 else "are"
    return Notice(_UNUSED, f"{listed(columns, most=10)} {verb} not scored or otherwise used.", columns)


def lacking_words(columns: Sequence[Column], among: Flags) -> str:
    """How many of these rows each incomplete column lacks, the most first. Empty where all are complete."""
    lacking = sorted(((int(column.missing[among].sum()), column.name) for column in columns), key=lambda n: -n[0])
    return joined(f"{quoted(name)} lacks {count:,}" for count, name in lacking if count)


def _different_rows_notices(predictions: list[Column], selection: Selection) -> list[Notice]:
    """Among many models, the one that costs all the others their rows would be hard to find."""
    missing = np.array([column.missing for column in predictions])
    partly = selection.used & missing.any(axis=0) & ~missing.all(axis=0)
    if len(predictions) <= 2 or not partly.any():
        return []
    found = f"The columns have predictions for different rows: {lacking_words(predictions, partly)}."
    if (selection.used & ~missing.any(axis=0)).sum() < LEAST_ROWS:
        raise SplitsizeError(f"{found} Too few rows have them all. Leave out the models that lack the most.")
    return [Notice("different_items", f"{found} Only the rows that have them all are used.", severity="warning")]


def _each_follows_the_target(reader: ColumnReader, target: Target, columns: list[Column]) -> bool:
    """Whether the columns are many models' estimates of a number, rather than scores for each of its values.

    An estimate lies within the target's range and rises with it. Of the scores for classes, the lowest class's falls.
    """
    if not target.numbered or any(column.kind != "number" for column in columns):
        return False
    actual = pd.Series(reader.read(target.column.name, "number").values)
    values = pd.DataFrame({column.name: column.values for column in columns})
    varying = values.loc[:, values.std() > 0]
    falling = varying.corrwith(actual) < -_CHANCE_CORRELATION / np.sqrt(len(actual))
    within = values.mean().between(actual.min(), actual.max())
    totals = values.sum(axis=1, skipna=False)
    are_shares = bool(totals.std() <= _STEADY_TOTAL * abs(totals.mean()))
    return not are_shares and bool((falling | ~within).mean() < 1 / min(actual.nunique(), len(columns)))


def _has_class_columns(target: Target, names: list[str]) -> bool:
    """Whether ratings, which could be a quantity, come with a column for each of their values."""
    if target.column.kind != "number":
        return False
    return 2 < int(pd.Series(target.column.values).nunique()) <= len(names)


def _are_estimates(predictions: list[Column], target: Target) -> bool:
    """Whether predictions such as 3.7 show that a target with few values is a rating, and not a set of classes."""
    if not target.numbered or target.column.kind != "category" or len(target.column.values.categories) < 3:
        return False
    numbers = [column.values for column in predictions if column.kind == "number"]
    return any(not are_whole(values) and (np.abs(values) > 1).any() for values in numbers)


def _read_prediction(reader: ColumnReader, column: Column, target: Target, selection: Selection) -> Column:
    name = column.name
    if column.kind == "number":
        # For a class, a percentage is a probability and is divided by 100. For an amount, it is in the target's own
        # unit.
        if (
            "%" in column.signs
            and target.column.kind == "category"
            and "%" not in reader.read(target.column.name).signs
        ):
            in_percent = matches(as_text(reader.cells(name)), "[%％]")
            return replace(column, values=np.where(in_percent, column.values / 100, column.values))
        return column
    if column.kind == "date" or target.column.kind == "number":
        example = reader.cells(name)[~column.missing].head(1).tolist()
        found = f"values such as {quoted(example[0])}" if example else "nothing"
        raise SplitsizeError(
            f'"{name}" holds {found}, which cannot be predictions of "{target.column.name}". Choose another column.'
        )
    classes = {folded(label): label for label in class_counts(target, selection)}
    # True and False predict 1 and 0, or yes and no.
    if len(classes) == 2 and len(pair := [classes[word] for word in (*YES, *NO) if word in classes]) == 2:
        classes = dict.fromkeys(YES, pair[0]) | dict.fromkeys(NO, pair[1]) | classes
    levels = [classes.get(folded(level), level) for level in column.values.categories]
    spelled = [None if level not in classes.values() and folded(level) in NOT_AVAILABLE else level for level in levels]
    labels = np.array([*spelled, None], dtype=object)[column.values.codes]
    return replace(column, values=pd.Categorical(pd.array(labels, dtype="str")))
