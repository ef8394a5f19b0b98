"""The file, its checks, and the choices for a study."""

import streamlit as st

from pages.state.draft import Draft
from pages.state.screen_words import in_screen_words
from pages.state.workspace import Workspace
from pages.widgets import elements, file_choices, purpose_choices, study_choices
from pages.widgets.column_editor import column_editor, left_out_by_user
from pages.widgets.frame import bad_input_shown, go_to, link, page
from pages.widgets.row_choices import row_choices
from pages.widgets.study_status import lacks_rows
from pages.widgets.text import aside, literal, problem, say
from splitsize_core import Notice, Remedy
from splitsize_core.api.choices import check_division
from splitsize_core.api.data import DataSummary, Table
from splitsize_core.api.study import Runtime, expected_seconds
from splitsize_core.api.study.access import facts
from splitsize_core.present import sections, sentences
from splitsize_core.wording import counted


def no_data(own: Workspace) -> None:
    if own.draft.expired:
        name = own.draft.expired[0]
        say(f"The upload of {name} expired while it was not in use. Your choices wait for the same file.")
    else:
        say(lacks_rows(own, "change its choices") if own.study else "There is no data yet.")
    link(own, "start", "Upload a file, or try the example")


def main_choices(draft: Draft, table: Table) -> None:
    first, second, third = st.columns(3)
    with first:
        file_choices.target(draft, table, "Target to predict")
    with second:
        study_choices.model(draft)
    with third:
        grid_kind = study_choices.grid_kind(draft)
    with st.container():
        study_choices.grid(draft, grid_kind)


def ask_for_target(draft: Draft) -> None:
    if doubt := draft.trouble():
        problem(in_screen_words(doubt))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Run the study", type="primary", disabled=True)
        aside(f"{draft.unfinished} The likely columns come first in the list.")


def run_button(own: Workspace, data: DataSummary, found: tuple[Notice, ...]) -> None:
    draft = own.draft

    def settle(remedy: Remedy) -> None:
        with bad_input_shown():
            draft.change(**remedy.changes)

    with st.container():
        elements.decisions(found, settle)
        elements.notices([notice for notice in found if notice.severity != "info"], settle)
    with st.container(horizontal=True, vertical_alignment="center"), bad_input_shown():
        seconds = expected_seconds(data, draft.in_force, Runtime().threads)
        if st.button("Run the study", "run-study", type="primary", disabled=bool(draft.unfinished)):
            own.start()
            go_to(own, "answer")
        aside(draft.unfinished or f"It should take {sentences.time_estimate(seconds)}, or less where fits are cached.")
    left_out = [name for name in draft.settings.exclude if name != data.target]
    decided, *beside = st.columns([2, 1] if left_out else 1, gap="medium")
    with decided:
        st.subheader("Decided for you", anchor=False)
        notes = [notice for notice in found if notice.severity == "info" and not notice.applied]
        elements.notices(notes, settle, key="decided")
    if left_out:
        with beside[0]:
            left_out_by_user(draft, left_out)


def choices(own: Workspace, table: Table) -> None:
    draft, about = own.draft, st.container()
    main_choices(draft, table)
    details = st.container()
    question = st.container()

    prepared = dataset = None
    with st.container(), bad_input_shown(), st.spinner("Checking the data"):
        if draft.settings.target is None:
            ask_for_target(draft)
        else:
            draft.purposes()
            prepared = draft.dataset()
            draft.remember("division", prepared.choices, lambda: check_division(prepared))
            dataset = prepared
    data = dataset.summary if dataset else None
    if draft.settings.target is not None:
        with question:
            purpose_choices.purpose(draft, table, prepared)
        with details:
            file_choices.task_and_metric(draft, data)
            row_choices(draft, table, prepared)
    with about:
        name, credit = table.name, draft.upload.credit if draft.upload else ""
        aside(f"{name}: {counted(len(table.cells), 'row')} and {counted(len(table.cells.columns), 'column')}.", credit)
    with st.container():
        if dataset is not None:
            run_button(own, dataset.summary, dataset.notices)

    with st.container():
        if dataset is not None:
            st.subheader("The target", anchor=False)
            elements.section(sections.target(dataset))
    st.subheader("The columns", anchor=False)
    with st.container():
        column_editor(draft, table, dataset)
    st.subheader("The first rows", anchor=False)
    file_choices.preview(table)
    with st.expander("Missing values, repeats and dropped rows"):
        file_choices.missing_and_repeats(draft)
        purpose_choices.every_purpose(draft)
        if data is not None:
            say(f"{data.rows_read:,} rows read = {data.rows:,} used + {data.rows_dropped:,} dropped.")
            if data.dropped:
                elements.table(*sections.left_out(data))


def show(own: Workspace) -> None:
    if own.draft.upload is None:
        no_data(own)
        return
    table = file_choices.opened(own.draft)
    with st.container():
        if table is not None:
            choices(own, table)
        else:
            link(own, "start", "Upload another file")
    with st.expander("How the file is read", expanded=file_choices.reading_went_wrong(own.draft, table)):
        file_choices.reading(own.draft, table)
    if table is not None:
        with st.expander("Model settings, method, repeats and seed"):
            study_choices.model_settings(own.draft)
            study_choices.method(own.draft)
    if own.study is not None and own.draft_differs:
        aside(f"The finished study of {facts(own.study).data.name} stays until another has finished.")
        st.button("Go back to its file and choices", on_click=own.discard_draft)
    if own.earlier_draft is not None and (upload := own.earlier_draft.upload) and not own.is_studied(upload):
        st.button(literal(f"Go back to {upload.name} and your choices for it"), on_click=own.restore_draft)


with page("data") as own:
    show(own)
