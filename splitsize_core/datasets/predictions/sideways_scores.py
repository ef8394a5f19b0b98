"""Scores with a row for each model and a column for each item, turned into a table with a column for each model."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from splitsize_core.datasets.predictions.item_scores import (
    GROUP_WORDS,
    ITEM_WORDS,
    MODEL_WORDS,
    named_like_model_column,
    other_scale_notices,
    required_scores,
    role_columns,
    score_columns,
)
from splitsize_core.datasets.predictions.prediction_tables import LEAST_ROWS, MAX_MODELS, unused_column_notices
from splitsize_core.datasets.predictions.score_cells import failure_notices
from splitsize_core.datasets.value_notices import value_notices
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.settings import Settings
from splitsize_core.tables.columns import ColumnReader
from splitsize_core.tables.names import name_words
from splitsize_core.tables.table import Table, find_column
from splitsize_core.wording import counted, listed, quoted

_SUMMARY_WORDS = {"average", "avg", "mean", "overall", "total", "rank", "params", "parameters", "cost", "price"}
_FAR_IN_SCALE = 5


def find_models_in_rows(table: Table, settings: Settings, model: str | None = None) -> str | None:
    """The column that names another model in each row, if there is one. `model` is the user's choice of it."""
    reader = ColumnReader(table, settings)

    def names_each_row(name: str) -> bool:
        return bool(reader.cells(name).nunique() == len(reader.rows))

    if model is not None:
        return name if names_each_row(name := find_column(table, model)) else None
    if len(reader.rows) > MAX_MODELS:
        return None
    scores = score_columns(table, settings)
    if len(scores) < 2 or _mostly_hold(scores, MODEL_WORDS):
        return None
    keys = [name for name in table.cells.columns if name not in scores and names_each_row(name)]
    if named := [name for name in keys if named_like_model_column(name)]:
        return str(named[0])
    are_items = _mostly_hold(scores, ITEM_WORDS | GROUP_WORDS | {"q"})
    for name in keys:
        is_item = _mostly_hold([name], ITEM_WORDS | GROUP_WORDS)
        if not is_item and ((are_items and len(scores) >= LEAST_ROWS) or _are_model_names(reader.cells(name))):
            return str(name)
    return None


def _mostly_hold(names: Iterable[str], words: set[str]) -> bool:
    return bool(np.mean([bool(words & set(name_words(name))) for name in names]) > 0.5)


def _are_model_names(cells: pd.Series) -> bool:
    # A prompt may mention a model too, but in a whole sentence.
    names = cells.astype("str")
    return _mostly_hold(names, MODEL_WORDS) and bool(names.str.split().str.len().median() <= 3)


def turned(table: Table, settings: Settings, model: str, columns: Sequence[str]) -> tuple[Table, list[str]]:
    """A table with a row for each item, and the names of its models' columns."""
    found = f"{quoted(model)} names another model in each row, so each column of scores is one item"
    if roles := role_columns(table, settings):
        raise SplitsizeError(
            f"{found}. {listed(roles)} cannot then group, order or weight the items. Leave that choice out."
        )
    reader = ColumnReader(table, settings)
    names = [find_column(table, name) for name in columns] or item_columns(table, settings, model)
    if len(names) < LEAST_ROWS:
        raise SplitsizeError(
            f"{found}. That gives {counted(len(names), 'item')}, and it takes at least {LEAST_ROWS}. Give the scores "
            f"on single items. If the rows are the items after all, give {quoted(model)} as the item column."
        )
    scores = [required_scores(reader, name) for name in names]
    models = [text.strip() for text in reader.cells(model).astype("str")]
    if len(set(models)) < len(models):
        raise SplitsizeError(f"{found}, but two of the names differ only in spaces. Rename one.")
    cells = pd.DataFrame([each.column.values for each in scores], columns=models)
    message = f"{found}: {counted(len(models), 'model')} on {counted(len(names), 'item')}."
    notices = (
        Notice("models_in_rows", message, (model,)),
        *failure_notices({each.column.name: each.failures for each in scores}, reader),
        *value_notices([each.column for each in scores], reader, set(names)),
        *other_scale_notices(cells.set_axis(names).T),
        *unused_column_notices(table, [model, *names]),
        *table.notices,
    )
    return replace(table, cells=cells, notices=notices, set_aside={}, aliases={}), models


def item_columns(table: Table, settings: Settings, model: str) -> list[str]:
    """The columns of scores, without a leaderboard's own averages and ranks, or numbers on quite another scale."""
    reader, names = ColumnReader(table, settings), [name for name in score_columns(table, settings) if name != model]
    sizes = pd.Series({name: np.nanmax(np.abs(required_scores(reader, name).column.values)) for name in names})
    far = (sizes > 1) & (sizes > _FAR_IN_SCALE * sizes.median())
    items = [name for name in names if not far[name] and not _mostly_hold([name], _SUMMARY_WORDS)]
    return items if len(items) > len(names) / 2 else names
