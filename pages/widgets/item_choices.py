"""Widgets for a file of scores for single items: which columns hold what, and which way is better."""

from contextlib import suppress
from typing import NamedTuple

import streamlit as st

from pages.state.draft import Draft
from pages.widgets.inputs import page_choice, setting
from splitsize_core import SplitsizeError
from splitsize_core.api.data import Table
from splitsize_core.api.holdout import find_long_form, find_models_in_rows, item_columns, score_columns
from splitsize_core.settings import READING_FIELDS


class ItemColumns(NamedTuple):
    scores: list[str]
    item: str | None = None
    model: str | None = None
    """With `item` in long form, and alone where each row is a model."""


def columns(draft: Draft, table: Table) -> ItemColumns:
    """The columns in force. Until the user chooses, they are those found from the file."""
    names = list(table.cells.columns)
    about = draft.settings.pick((*READING_FIELDS, "group", "time", "segment", "weight"))
    found = draft.remember("item columns", about, lambda: _found(draft, table))
    for choice in ("scores", "item", "model"):
        earlier = draft.page_choices.get(f"columns-{choice}")
        if not set(earlier if isinstance(earlier, list) else [earlier]) <= {*names, None}:
            del draft.page_choices[f"columns-{choice}"]

    scores, grouped, direction = st.columns(3)
    with scores:
        meaning = "A column for each model, with right or wrong, or any number. In long form, the one score column."
        chosen = page_choice(st.multiselect, "Scores", draft, "columns-scores", found.scores, names, help=meaning)
    with grouped:
        setting(
            st.selectbox,
            draft,
            "group",
            names,
            label="Passage or task, if items share one",
            index=None,
            placeholder="None",
        )
    with direction:
        setting(
            st.selectbox,
            draft,
            "metric",
            ("Higher", "Lower"),
            label="Which score is better",
            shown="Lower" if draft.settings.metric == "mean_loss" else "Higher",
            changes=lambda way: {"metric": "mean_loss" if way == "Lower" else "mean_score", "claim": None},
        )
    keys = []
    with st.expander("The columns that name items and models", expanded=found.model is not None):
        for place, key, default in zip(st.columns(2), ("item", "model"), found[1:], strict=True):
            with place:
                label = f"The column that names the {key}"
                keys.append(
                    page_choice(
                        st.selectbox, label, draft, f"columns-{key}", default, names, index=None, placeholder="As found"
                    )
                )
    item, model = keys
    # A column that was found to name the models gives way if the user says that it names the items.
    return ItemColumns(chosen, item, None if model == item else model)


def _found(draft: Draft, table: Table) -> ItemColumns:
    settings = draft.settings.change(target=None)
    if model := find_models_in_rows(table, settings):
        return ItemColumns(item_columns(table, settings, model), None, model)
    # Where the long form is unclear, the study itself says so.
    with suppress(SplitsizeError):
        if form := find_long_form(table, settings, []):
            return ItemColumns([form.score], form.item, form.model)
    return ItemColumns(score_columns(table, settings))
