"""The summary and the report, the files that carry out the advice, the tables and the saved study."""

import streamlit as st

from pages.state.finished import FinishedStudy
from pages.state.workspace import Workspace
from pages.widgets import elements
from pages.widgets.frame import page
from pages.widgets.row_downloads import from_rows, watch_for_expiry
from pages.widgets.study_status import finished_study, lacks_rows
from pages.widgets.text import aside, note, say
from splitsize_core.advice.findings import Findings
from splitsize_core.data import Dataset
from splitsize_core.output import sentences, tables
from splitsize_core.output.code import code_for
from splitsize_core.output.command import command_for
from splitsize_core.output.document import as_text, to_document
from splitsize_core.output.folds_file import folds_csv
from splitsize_core.output.report import report_html, summary_html
from splitsize_core.output.split_files import split_files


def show(own: Workspace) -> None:
    if own.study is not None and own.study.dataset is not None:
        watch_for_expiry(own)
    finished = finished_study(own)
    study = finished.findings
    st.subheader("To forward", anchor=False)
    say("The summary is one printed page, and the report adds the evidence. Both open without a network.")
    with st.container(horizontal=True):
        elements.download("Download the summary", lambda: summary_html(study).encode(), "summary.html", type="primary")
        elements.download("Download the report", lambda: report_html(study).encode(), "report.html")

    st.subheader("To carry out the advice", anchor=False)
    say(sentences.strategy_sentence(study, study.strategy))
    with st.container():
        if finished.dataset is None:
            note(lacks_rows(finished, "get the folds and the split"))
        else:
            row_files(own, finished)
    with st.expander("Python to copy"):
        aside(f"It runs as it stands in the folder of {study.data.name}.")
        st.code(code_for(study), language="python")

    st.subheader("To keep", anchor=False)
    say("The start page and Python open a saved study again, without the data and without fitting.")
    elements.download("Save the study", lambda: as_text(to_document(study)).encode(), "study.json")
    with st.expander("The tables, as CSV"), st.container(horizontal=True):
        for name, table in tables.readable_tables(study).items():
            elements.csv_button(table, name, tables.TITLES[name])
    if command := command_for(study.data.name, study.settings):
        with st.expander("The command that repeats it"):
            st.code(command, language=None, wrap_lines=True)


def row_files(own: Workspace, finished: FinishedStudy) -> None:
    """The file that carries out the strategy comes first."""
    study = finished.findings
    by_folds = bool(study.strategy.folds)
    first, second = st.columns(2)
    with first if by_folds else second:
        elements.download("Download the folds", from_rows(own, finished, folds_csv), "folds.csv")
        aside(
            "Every row's number in your file, with its fold."
            if by_folds
            else "To cross-validate in place of a validation set: folds for the rows outside the test set."
        )
    with second if by_folds else first:
        elements.download("Download the split", from_rows(own, finished, zipped_split), "split.zip")
        instead = f"For one split instead: {sentences.split_sentence(study, study.chosen)}" if by_folds else ""
        with st.spinner("Writing the files"):
            aside(instead, "A zip with a CSV for each part, and the part of every row.", finished.split_note)


def zipped_split(study: Findings, dataset: Dataset) -> bytes:
    return split_files(dataset, study.settings.seed, study.chosen).zipped()


with page("take_away") as own:
    show(own)
