"""The summary and the report, the files that carry out the advice, the tables and the saved study."""

from typing import Any

import streamlit as st

from pages.state.split_check import ALL_ROWS
from pages.state.workspace import Workspace
from pages.widgets import elements
from pages.widgets.frame import page
from pages.widgets.study_status import finished_study, lacks_rows, watch_for_expiry
from pages.widgets.text import aside, note, say
from splitsize_core import Study
from splitsize_core.api.study.access import describe, facts, file_content, forwarded, split_note
from splitsize_core.present import sections, sentences
from splitsize_core.present.files.command import command_for, where_it_runs


def download(study: Study, label: str, name: str, **options: Any) -> None:
    elements.download(label, file_content(study, name), name, **options)


def show(own: Workspace) -> None:
    watch_for_expiry(own)
    study = finished_study(own)
    about = facts(study)
    st.subheader("To forward", anchor=False)
    say("The summary is one printed page, and the report adds the evidence. Both open without a network.")
    with st.container(horizontal=True):
        download(study, "Download the summary", "summary.html", type="primary")
        download(study, "Download the report", "report.html")

    st.subheader("To carry out the advice", anchor=False)
    say(describe(study, sentences.strategy_sentence, study.strategy))
    with st.container():
        if not about.has_rows:
            note(lacks_rows(own, "get the folds and the split"))
        else:
            row_files(study)
    with st.expander("Python to copy"):
        aside(f"It runs as it stands in the folder of {about.data.name}.")
        # An example, and the rows that an audit has joined, are files that the user does not have.
        if (upload := own.studied.upload) and (upload.credit or upload.name == ALL_ROWS):
            elements.download(f"Download {upload.name}", upload.content, upload.name)
        st.code(study.code, language="python")

    st.subheader("To keep", anchor=False)
    say("The start page and Python open a saved study again, without the data and without fitting.")
    download(study, "Save the study", "study.json")
    with st.expander("The tables, as CSV"), st.container(horizontal=True):
        for listing in describe(forwarded(study), sections.listings).values():
            elements.csv_button(listing, listing.title)
    if command := command_for(about.data, about.settings):
        with st.expander("The command that repeats it"):
            aside(f"Run it {where_it_runs(command)}, in the folder of {about.data.name}.")
            st.code(command, language=None, wrap_lines=True)


def row_files(study: Study) -> None:
    """The file that carries out the strategy comes first."""
    by_folds = bool(study.strategy.folds)
    first, second = st.columns(2)
    with first if by_folds else second:
        download(study, "Download the folds", "folds.csv")
        aside(
            "Every row's number in your file, with its fold."
            if by_folds
            else "To cross-validate in place of a validation set: folds for the rows outside the test set."
        )
    with second if by_folds else first:
        with st.spinner("Writing the files"):
            download(study, "Download the split", "split.zip")
            changed = split_note(study)
        single = describe(study, sentences.split_sentence, facts(study).split)
        instead = f"For one split instead: {single}" if by_folds else ""
        aside(instead, "A zip with a CSV for each part, and the part of every row.", changed)


with page("take_away") as own:
    show(own)
