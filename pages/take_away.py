"""The summary and the report, the files that carry out the advice, the tables and the saved study."""

import time
import weakref
from typing import Any

import streamlit as st

from pages.state.workspace import Workspace
from pages.widgets import elements
from pages.widgets.frame import page
from pages.widgets.study_status import finished_study, lacks_rows
from pages.widgets.text import aside, note, say
from splitsize_core import Study
from splitsize_core.output import sections, sentences
from splitsize_core.output.command import command_for
from splitsize_core.study.access import describe, facts, file_content, split_note, without_rows

_WATCH_SECONDS = 2


def download(own: Workspace, study: Study, label: str, name: str, **options: Any) -> None:
    """A file of the study on the page, whatever another tab has done since. The button itself holds no rows."""
    whole, lasting = weakref.ref(study), without_rows(study)

    def content() -> bytes:
        own.last_used = time.monotonic()
        return file_content(whole() or lasting, name)

    elements.download(label, content, name, **options)


@st.fragment(run_every=_WATCH_SECONDS)
def watch_for_expiry(own: Workspace) -> None:
    """A download cannot say why it failed, so the page is drawn again as soon as the rows are gone.

    Like any polling fragment, it belongs at the top of a page and in no container.
    """
    if not own.tabs:
        st.rerun()


def show(own: Workspace) -> None:
    if own.studied.upload is not None:
        watch_for_expiry(own)
    study = finished_study(own)
    about = facts(study)
    st.subheader("To forward", anchor=False)
    say("The summary is one printed page, and the report adds the evidence. Both open without a network.")
    with st.container(horizontal=True):
        download(own, study, "Download the summary", "summary.html", type="primary")
        download(own, study, "Download the report", "report.html")

    st.subheader("To carry out the advice", anchor=False)
    say(describe(study, sentences.strategy_sentence, study.strategy))
    with st.container():
        if not about.has_rows:
            note(lacks_rows(own, "get the folds and the split"))
        else:
            row_files(own, study)
    with st.expander("Python to copy"):
        aside(f"It runs as it stands in the folder of {about.data.name}.")
        st.code(study.code, language="python")

    st.subheader("To keep", anchor=False)
    say("The start page and Python open a saved study again, without the data and without fitting.")
    download(own, study, "Save the study", "study.json")
    with st.expander("The tables, as CSV"), st.container(horizontal=True):
        for listing in describe(study, sections.listings).values():
            elements.csv_button(listing, listing.title)
    if command := command_for(about.data, about.settings):
        with st.expander("The command that repeats it"):
            st.code(command, language=None, wrap_lines=True)


def row_files(own: Workspace, study: Study) -> None:
    """The file that carries out the strategy comes first."""
    by_folds = bool(study.strategy.folds)
    first, second = st.columns(2)
    with first if by_folds else second:
        download(own, study, "Download the folds", "folds.csv")
        aside(
            "Every row's number in your file, with its fold."
            if by_folds
            else "To cross-validate in place of a validation set: folds for the rows outside the test set."
        )
    with second if by_folds else first:
        download(own, study, "Download the split", "split.zip")
        single = describe(study, sentences.split_sentence, facts(study).split)
        instead = f"For one split instead: {single}" if by_folds else ""
        with st.spinner("Writing the files"):
            aside(instead, "A zip with a CSV for each part, and the part of every row.", split_note(study))


with page("take_away") as own:
    show(own)
