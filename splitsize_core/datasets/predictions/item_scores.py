"""A table without a target, in which each model has a column with its score on each item."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from splitsize_core.datasets.dataset import Dataset, make_dataset
from splitsize_core.datasets.predictions.prediction_tables import LEAST_ROWS, lacking_words, unused_column_notices
from splitsize_core.datasets.predictions.score_cells import Scores, failure_notices, first_other_cell, read_scores
from splitsize_core.datasets.roles import read_roles, with_exact_names
from splitsize_core.datasets.selection import Selection
from splitsize_core.datasets.value_notices import value_notices
from splitsize_core.errors import Notice, Remedy, SplitsizeError
from splitsize_core.settings import Settings
from splitsize_core.tables.columns import Column, ColumnReader
from splitsize_core.tables.derived import key_columns
from splitsize_core.tables.names import name_words, named_like_id
from splitsize_core.tables.table import Table, find_column
from splitsize_core.wording import counted, listed, quoted

ITEM_WORDS = {"item", "question", "prompt", "example", "problem", "case", "sample", "instance", "query", "qid"}
GROUP_WORDS = {"passage", "task", "document", "doc", "context", "article", "story", "topic", "subject", "cluster"}
MODEL_WORDS = {"model", "system", "vendor", "llm", "candidate", "method", "agent", "provider", "engine", "variant"}
# Models are compared on the items that all of them have, unless that leaves less than this share of the items.
_LEAST_SHARED = 0.5


def named_like_model_column(name: str) -> bool:
    words = set(name_words(name)) - {"name", "id", "version"}
    return bool(words) and words <= MODEL_WORDS


def score_columns(table: Table, settings: Settings) -> list[str]:
    """The columns that hold scores, without those that number the items or have another role."""
    reader, roles = ColumnReader(table, settings), role_columns(table, settings)

    def is_status(name: str, failures: pd.Series) -> bool:
        """Whether it only says which runs failed, in a word for success that no other column uses."""
        word, *more = set(reader.cells(name).dropna().astype("str")) - set(failures)
        return not more and not any((reader.cells(n).astype("str") == word).any() for n in table.cells if n != name)

    def holds_scores(name: str) -> bool:
        if name in roles or (scores := read_scores(reader, name)) is None or scores.column.missing.all():
            return False
        if len(scores.failures) and is_status(name, scores.failures):
            return False
        values, words = scores.column.values[~scores.column.missing], set(name_words(name))
        is_named_as_key = named_like_id(name) or (bool(words) and words <= ITEM_WORDS | GROUP_WORDS)
        is_counter = len(values) >= LEAST_ROWS and (np.diff(np.sort(values)) == 1).all()
        return not (is_counter or (is_named_as_key and values.max() > 1 and not (values % 1).any()))

    return list(filter(holds_scores, table.cells.columns))


def role_columns(table: Table, settings: Settings) -> list[str]:
    """The columns that give the group, the time, the segment or the weight."""
    exact = with_exact_names(table, settings)
    named = [*key_columns(table, exact.group), *exact.pick(("time", "segment", "weight")).values()]
    return [name for name in dict.fromkeys(named) if name in table.cells]


def prepare_item_scores(table: Table, settings: Settings, columns: Sequence[str]) -> Dataset:
    """A dataset whose features are the models' scores. Without `columns`, it takes every column that holds scores."""
    settings = with_exact_names(table, settings)
    names = list(dict.fromkeys(find_column(table, name) for name in columns)) or score_columns(table, settings)
    if not names:
        raise SplitsizeError(
            "No column holds scores. Give each model a column of numbers, or of right and wrong. "
            "If the file holds predictions, choose the column of actual values as the target."
        )
    reader, selection = ColumnReader(table, settings), Selection(table)
    roles = read_roles(reader, selection)
    read = [required_scores(reader, name) for name in names]
    scores = [each.column for each in read]
    _require_enough(scores)
    notices = _keep_comparable_items(scores, selection)
    selection.require(LEAST_ROWS)
    used = selection.used
    features = pd.DataFrame({column.name: column.values[used] for column in scores})
    notices += value_notices([*scores, *roles.columns], reader, {settings.time, *names})
    notices += failure_notices({each.column.name: each.failures for each in read}, reader)
    notices += unused_column_notices(table, [*names, *role_columns(table, settings)])
    notices += [*other_scale_notices(features), *_group_notices(reader, names), *selection.notices(), *table.notices]
    if not columns:
        message = f"With no target, each of these columns is read as one model's score on each item: {listed(names)}."
        notices.append(Notice("item_scores", message, tuple(names)))
    return make_dataset(table, selection, settings, None, features, dict.fromkeys(names, "number"), roles, notices)


def required_scores(reader: ColumnReader, name: str) -> Scores:
    scores = read_scores(reader, name)
    if scores is None:
        raise SplitsizeError(
            f"{quoted(name)} holds values such as {quoted(first_other_cell(reader, name))}, which are not scores. With "
            "no target, scores must be numbers, or right and wrong. If these are predictions, give the actual values "
            "as the target."
        )
    return scores


def _require_enough(scores: list[Column]) -> None:
    for column in scores:
        if (count := int((~column.missing).sum())) < LEAST_ROWS:
            raise SplitsizeError(
                f"{quoted(column.name)} has a score for only {counted(count, 'item')}, and it takes at least "
                f"{LEAST_ROWS}. Add scores, or leave this model out."
            )


def _keep_comparable_items(scores: list[Column], selection: Selection) -> list[Notice]:
    missing = np.array([column.missing for column in scores])
    selection.drop("no score", np.asarray(missing.all(axis=0)))
    if not (lacking := lacking_words(scores, selection.used)):
        return []
    items, shared = int(selection.used.sum()), int((selection.used & ~missing.any(axis=0)).sum())
    message = f"The models were scored on different items: of {items:,} items, {lacking}. "
    if shared >= max(_LEAST_SHARED * items, LEAST_ROWS):
        selection.drop("not scored for every model", np.asarray(missing.any(axis=0)))
        message += (
            f"They are compared on the {shared:,} items that all of them have. If a missing score means that the "
            "model failed, write it as a wrong answer."
        )
    else:
        message += (
            f"They share {counted(shared, 'item')}, so each is scored on its own items. "
            "A model that was given easier items will then look better than it is."
        )
    return [Notice("different_items", message, severity="warning")]


def other_scale_notices(scores: pd.DataFrame) -> list[Notice]:
    """A column of token counts or seconds would otherwise win the leaderboard."""
    within_unit = (scores.min() >= 0) & (scores.max() <= 1)
    typical = scores.abs().mean()
    far = (~within_unit & (scores.max() > 1)) if within_unit.mean() >= 0.5 else typical > 10 * typical.min()
    if not far.any():
        return []
    message = (
        f"The values of {listed(scores.columns[far])} are on another scale than the other columns'. Name only the "
        "columns that hold the models' scores, and give them all on one scale."
    )
    return [Notice("different_scales", message, tuple(scores.columns[far]), "warning")]


def _group_notices(reader: ColumnReader, scores: list[str]) -> list[Notice]:
    settings, notices = reader.settings, []
    if settings.group is not None or settings.time is not None:
        return []
    for name in reader.table.cells.columns:
        if name in scores or not GROUP_WORDS & set(name_words(name)):
            continue
        if 1 < (groups := reader.cells(name).nunique()) < len(reader.rows):
            message = (
                f"The items share {groups:,} values of {quoted(name)}. Items of one passage or task are often right or "
                "wrong together. If the result should hold for new ones, make this column the group, or the ranges "
                "will be too narrow."
            )
            remedy = Remedy(f"Group the items by {quoted(name)}", {"group": name})
            notices.append(Notice("possible_group", message, (name,), "warning", (remedy,)))
    return notices
