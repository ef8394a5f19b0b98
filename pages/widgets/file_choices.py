"""Widgets for how a file is read, and for its target."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from pages.state.draft import Draft
from pages.state.forms import Form
from pages.state.screen_words import LABELS, TASK_NAMES, in_screen_words
from pages.widgets import metric_choices
from pages.widgets.frame import bad_input_shown
from pages.widgets.inputs import bound, setting
from pages.widgets.text import aside, note, problem
from splitsize_core.api.choices import METRICS, SEPARATORS, chosen_separator, missing_codes_in, suits
from splitsize_core.api.data import DataSummary, Table, guess_target
from splitsize_core.present import sentences
from splitsize_core.settings import MAX_ROWS, OPTIONS

_PREVIEW_ROWS, _PREVIEW_COLUMNS = 100, 200
_FOUND: dict[str, Any] = {"placeholder": "As found"}


def reading(draft: Draft, table: Table | None) -> None:
    """Overrides for how the file is read. Without a table, reading it has failed."""
    if table is not None:
        found = {name: value for name, value in table.reading.items() if value is not None}
        aside(*(f"{LABELS.get(name, name.capitalize())}: {_mark_name(value)}." for name, value in found.items()))
    separator, decimal, dates = st.columns(3)
    with separator:
        _separator(draft)
    with decimal:
        setting(
            st.selectbox,
            draft,
            "decimal",
            OPTIONS["decimal"].value.choices,
            index=None,
            format_func=_mark_name,
            **_FOUND,
        )
    with dates:
        setting(st.selectbox, draft, "date_order", OPTIONS["date_order"].value.choices, index=None, **_FOUND)
    above, header, encoding = st.columns(3)
    with above:
        setting(st.number_input, draft, "skip_rows", 0, MAX_ROWS, None, **_FOUND)
    with header:
        setting(st.number_input, draft, "header_rows", 0, 5, None, **_FOUND)
    with encoding:
        setting(
            st.text_input,
            draft,
            "encoding",
            shown=draft.settings.encoding or "",
            changes=lambda text: {"encoding": text.strip() or None},
            help="A name such as cp1251 or shift_jis.",
            **_FOUND,
        )


def reading_went_wrong(draft: Draft, table: Table | None) -> bool:
    """Whether reading has failed or found one column. It stays true, so that the options stay open while in use."""
    if table is None or len(table.cells.columns) == 1:
        draft.page_choices["reading_went_wrong"] = True
    return "reading_went_wrong" in draft.page_choices


def _mark_name(mark: Any) -> str:
    return str(sentences.MARK_NAMES.get(mark, mark))


def _separator(draft: Draft) -> None:
    shown = draft.settings.separator and _mark_name(draft.settings.separator)
    setting(
        st.selectbox,
        draft,
        "separator",
        list(dict.fromkeys([*SEPARATORS, *filter(None, [shown])])),
        shown=shown,
        changes=lambda typed: {"separator": typed and chosen_separator(typed)},
        index=None,
        accept_new_options=True,
        placeholder="As found. Pick or type one",
    )


def opened(draft: Draft) -> Table | None:
    """The table, with a choice of sheet if it has several. If it cannot be read: why."""
    table = None
    with st.container():
        with bad_input_shown(), st.spinner("Reading the file"):
            table = draft.table()
        if len(draft.sheets) > 1:
            shown = table.reading["sheet"] if table else draft.settings.sheet
            setting(st.selectbox, draft, "sheet", draft.sheets, shown=shown)
        if draft.carried and table is not None:
            note(draft.carried)
    return table


def opened_anyway(draft: Draft) -> Draft | None:
    """Say why an upload did not replace this draft. Returns the upload's own draft if the user asks for it."""
    if draft.refused_upload is None:
        return None
    other, why, may_open = draft.refused_upload
    name = other.upload.name if other.upload else "The file"
    problem(f"{name} was not opened. {in_screen_words(why)} Your earlier file and choices are kept.")
    return other if may_open and st.button("Open it anyway, to change how it is read") else None


def target(draft: Draft, table: Table, label: str) -> None:
    names = draft.remember("guess", table, lambda: guess_target(table)).ranked
    target_box(draft, label, names, draft.choose_target)


def target_box(form: Form, label: str, names: list[str], choose: Callable[[str], None]) -> None:
    # With an index of None, the box could be emptied again.
    unchosen = {"index": None, "placeholder": "Choose a column"} if form.settings.target is None else {}
    bound(st.selectbox, label, form, "target", form.settings.target, choose, names, **unchosen)


def task_and_metric(draft: Draft, data: DataSummary | None) -> None:
    """Show the task and the metric. `data` is None if the target could not be read, and another task may solve that."""
    task = data.task if data else draft.settings.task
    first, second, third = st.columns(3)
    with first:
        setting(
            st.selectbox,
            draft,
            "task",
            list(TASK_NAMES),
            shown=task,
            changes=lambda task: {"task": task} | dict.fromkeys(("positive", "metric", "margin", "claim")),
            format_func=TASK_NAMES.get,
        )
    if task is None:
        return
    with second:
        # Leaving out rows can turn several classes into two, which the metric chosen before may not suit.
        if draft.settings.metric is not None and not suits(draft.settings.metric, task):
            aside(f"{sentences.capital(METRICS[f'{draft.settings.metric}'].label)} does not suit this target.")
            draft.change(metric=None)
        metric_choices.metric(draft, task, draft.in_force, draft.change)
    if data and task == "binary":
        with third:
            setting(st.selectbox, draft, "positive", list(data.classes), shown=data.positive)


def preview(table: Table) -> None:
    cells, half = table.cells, _PREVIEW_COLUMNS // 2
    if len(cells.columns) > _PREVIEW_COLUMNS:
        aside(f"These are the first {half} and the last {half} of the {len(cells.columns):,} columns.")
        cells = cells.iloc[:, [*range(half), *range(-half, 0)]]
    st.dataframe(cells.head(_PREVIEW_ROWS).astype("str"), hide_index=True, height=250, placeholder="")


def missing_and_repeats(draft: Draft) -> None:
    def codes(text: str) -> dict[str, Any]:
        return {"missing_codes": missing_codes_in(text, draft.table())}

    missing, copies = st.columns(2)
    with missing:
        shown = "; ".join(draft.settings.missing_codes)
        setting(st.text_input, draft, "missing_codes", shown=shown, changes=codes, placeholder="-200, -999; age=0")
    with copies:
        names = {
            "auto": "Decide for me",
            "keep": "Keep them",
            "together": "Keep copies on one side",
            "drop": "Drop the repeats",
        }
        setting(
            st.selectbox,
            draft,
            "duplicates",
            OPTIONS["duplicates"].value.choices,
            shown=draft.in_force.duplicates,
            format_func=names.get,
        )
