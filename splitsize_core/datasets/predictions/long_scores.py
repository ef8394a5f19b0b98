"""Scores in long form, with a row for each item and model, turned into a table with a column for each model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from splitsize_core.datasets.predictions.item_scores import (
    GROUP_WORDS,
    ITEM_WORDS,
    MODEL_WORDS,
    named_like_model_column,
    required_scores,
    role_columns,
    score_columns,
)
from splitsize_core.datasets.predictions.prediction_tables import (
    ACTUAL_WORDS,
    MAX_MODELS,
    named_like_prediction,
    unused_column_notices,
)
from splitsize_core.datasets.predictions.score_cells import failure_notices
from splitsize_core.datasets.predictions.sideways_scores import find_models_in_rows
from splitsize_core.datasets.selection import Selection
from splitsize_core.datasets.target import TARGET_NAMES
from splitsize_core.datasets.value_notices import value_notices
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.settings import MAX_CLASSES, Settings
from splitsize_core.tables.cells import as_text, is_among
from splitsize_core.tables.columns import ColumnReader
from splitsize_core.tables.names import name_words, named_like_id
from splitsize_core.tables.table import Table, find_column, folded
from splitsize_core.wording import counted, listed, quoted

_SCORE_WORDS = {"score", "correct", "grade", "rating", "pass", "passed", "right", "accuracy", "acc", "success"}
_JUDGEMENTS = ("right", "wrong", "correct", "incorrect", "c", "i", "✓", "✔", "✗", "✘")


class LongForm(NamedTuple):
    """The three columns of a long table."""

    item: str
    model: str
    score: str


def find_long_form(
    table: Table, settings: Settings, columns: Sequence[str], item: str | None = None, model: str | None = None
) -> LongForm | None:
    """The columns of a long table, or None for a wide one.

    Parameters
    ----------
    table, settings
        The file, and the roles that its other columns have.
    columns
        The columns that the user named as scores, if any.
    item, model
        The columns that name the item and the model, if the user gave them.
    """
    item, model = (name and find_column(table, name) for name in (item, model))
    named = [find_column(table, name) for name in columns]
    scores, roles = score_columns(table, settings), role_columns(table, settings)
    others = [name for name in table.cells.columns if name not in (*roles, item)]
    model = model or _model_column(table, others, scores, settings)
    if model is None:
        if item is not None and table.cells[item].duplicated().any():
            raise SplitsizeError("An item column belongs to scores in long form. Give the model column too.")
        return None
    keys = [
        name
        for name in (*others, *roles)
        if name != model and (name not in scores or _has_word(name, ITEM_WORDS) or _crosses(table, name, model))
    ]
    item = item or _item_column(table, keys, model)
    possible = [name for name in named or scores if name not in (item, model)]
    if len(possible) > 1:
        possible = [name for name in possible if not named and _has_word(name, _SCORE_WORDS)] or possible
    if not possible and (scored := [name for name in others if _has_word(name, _SCORE_WORDS)]):
        possible = scored[:1]  # Reading it names the cells that are not scores.
    if len(possible) != 1 or item == model:
        choice = f"Choose one of {listed(possible, 'or')}" if len(possible) > 1 else "Choose the column of scores"
        raise SplitsizeError(
            f"{quoted(model)} names a model in each row, so this is read as long form. That takes three different "
            f"columns: the item, the model and one score. {choice}."
        )
    return LongForm(item, model, possible[0])


def looks_like_item_scores(table: Table) -> bool:
    """Whether no column can be the actual values, or none is named so and one names the items or the models."""
    names, settings = list(table.cells.columns), Settings()
    if any(map(named_like_actual, names)):
        return False
    if any(_has_word(name, ITEM_WORDS - {"case", "sample"}) for name in names):
        return True
    scores, reader = score_columns(table, settings), ColumnReader(table, settings)
    are_models = all(named_like_prediction(name) or _has_word(name, MODEL_WORDS) for name in scores)
    has_classes = any(1 < reader.cells(name).nunique() <= MAX_CLASSES for name in names if name not in scores)
    # An actual value may be "yes" or "passed", but is never "wrong".
    are_judged = all(is_among(as_text(reader.cells(name)), _JUDGEMENTS).any() for name in scores)
    if len(scores) > 1 and (are_judged or (are_models and not has_classes)):
        return True
    return bool(_model_column(table, names, scores, settings) or find_models_in_rows(table, settings))


def named_like_actual(name: str) -> bool:
    return _has_word(name, ACTUAL_WORDS) or folded(name) in TARGET_NAMES


def _has_word(name: str, words: set[str]) -> bool:
    return bool(words & set(name_words(name)))


def _model_column(table: Table, others: list[str], scores: list[str], settings: Settings) -> str | None:
    """The column of text that is named like a model. In a table of only three columns, its name does not matter."""
    reader = ColumnReader(table, settings)
    counts = {name: reader.cells(name).nunique() for name in others if name not in scores}
    repeated = [name for name, count in counts.items() if 1 < count <= len(reader.rows) / 2]
    for name in repeated:
        if named_like_model_column(name):
            return name
    if len(others) != 3:
        return None
    unnamed = [
        name for name in sorted(repeated, key=counts.__getitem__) if not _has_word(name, ITEM_WORDS | GROUP_WORDS)
    ]
    return next((name for name in unnamed[:1] if any(_crosses(table, other, name) for other in others)), None)


def _crosses(table: Table, item: str, model: str) -> bool:
    """Whether each pair of their values is in one row at most, and most values of `item` are in several."""
    cells = table.cells.iloc[table.data_rows()]
    return item != model and cells[item].nunique() <= len(cells) / 1.5 and not cells.duplicated([item, model]).any()


def _item_column(table: Table, keys: list[str], model: str) -> str:
    """Of the columns named like an item, or else of all: one that several models share, with the most values."""

    def likelihood(name: str) -> tuple[bool, int, bool]:
        count = table.cells[name].nunique()
        is_shared = 1 < count < len(table.cells[[name, model]].drop_duplicates())
        return is_shared, count, named_like_id(name)

    if not keys:
        raise SplitsizeError(
            f"{quoted(model)} names a model in each row, but no column names the item. Add one, so that the models "
            "can be compared item by item."
        )
    return max([name for name in keys if _has_word(name, ITEM_WORDS)] or keys, key=likelihood)


def as_wide(table: Table, settings: Settings, form: LongForm) -> tuple[Table, list[str]]:
    """A table with a row for each item, and the names of its models' columns."""
    reader, selection = ColumnReader(table, settings), Selection(table)
    read = required_scores(reader, form.score)
    scores = read.column
    items, models = (reader.read(name, "category") for name in (form.item, form.model))
    selection.drop("missing item or model", items.missing | models.missing)
    if (count := len(models.values.categories)) > MAX_MODELS:
        raise SplitsizeError(f"{quoted(form.model)} names {count:,} models, and the limit is {MAX_MODELS}.")
    # Item numbers may start again in each group or segment.
    within = [name for name in role_columns(table, settings.change(time=None, weight=None)) if name not in form]
    keys = pd.DataFrame(dict(enumerate([items.values.codes, *(pd.factorize(reader.cells(n))[0] for n in within)])))
    used = selection.used
    item = keys[used].groupby(list(keys.columns), sort=False).ngroup().to_numpy()
    by_cell = pd.Series(scores.values[used]).groupby([item, np.asarray(models.values[used])])
    wide = by_cell.mean().unstack()[pd.unique(np.asarray(models.values[used]))]

    # What describes the item, such as its passage, stays beside it.
    rows = table.cells.iloc[selection.source_rows].drop(columns=[form.model, form.score])
    roles = role_columns(table, settings)
    if settings.weight and rows[weight := find_column(table, settings.weight)].groupby(item).nunique().max() > 1:
        raise SplitsizeError(f"{quoted(weight)} differs between the rows of one item. Give each item one weight.")
    kept = [name for name in rows if name in roles or rows[name].groupby(item).nunique().max() <= 1]
    about_items = rows[kept].iloc[np.unique(item, return_index=True)[1]].reset_index(drop=True)
    wide = wide.rename(columns=lambda name: f"{name} (model)" if name in kept else name).reset_index(drop=True)

    message = (
        f"Read in long form: {quoted(form.item)} names {counted(len(wide), 'item')}, {quoted(form.model)} names "
        f"{counted(len(wide.columns), 'model')}, and {quoted(form.score)} is the score."
    )
    notices = [Notice("long_form", message, tuple(form)), *value_notices([scores], reader, {form.score})]
    if repeats := int((by_cell.count() > 1).sum()):
        message = (
            f"In {counted(repeats, 'case')}, one model has several scores for one value of {quoted(form.item)}. They "
            "are averaged, as repeated runs should be. If the items' numbers start again in each task, make the task "
            "the group or the segment."
        )
        notices.append(Notice("repeated_scores", message, (form.item,), "warning"))
    cells = pd.concat([about_items, wide], axis="columns")
    failures = dict(list(read.failures.groupby(np.asarray(models.values)[read.failures.index])))
    notices += [*failure_notices(failures, reader), *unused_column_notices(table, [*form, *kept])]
    notices += [*selection.notices(), *table.notices]
    return replace(table, cells=cells, notices=tuple(notices), set_aside={}, aliases={}), list(wide.columns)
