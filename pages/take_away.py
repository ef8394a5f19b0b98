"""The report, the split's files, the tables and the saved study."""

import streamlit as st

from pages.shell import widgets
from pages.shell.frame import page
from pages.shell.row_downloads import from_rows, watch_for_expiry
from pages.shell.running import finished_study, lacks_rows
from pages.shell.text import aside, note, say
from pages.shell.workspace import Workspace
from splitsize_core.output import sentences, tables
from splitsize_core.output.command import command_for
from splitsize_core.output.document import as_text, to_document
from splitsize_core.output.report import report_html
from splitsize_core.output.split_files import split_files


def show(own: Workspace) -> None:
    finished = finished_study(own)
    study = finished.findings

    st.subheader("The report", anchor=False)
    say("One page to forward: the verdict first, then the evidence. It opens without a network and prints well.")
    widgets.download(
        "Download the report", lambda: report_html(study).encode(), "report.html", "text/html", type="primary"
    )

    st.subheader("The split", anchor=False)
    say(sentences.split_sentence(study, study.chosen))

    if finished.dataset is None:
        note(lacks_rows(finished, "get the split's files"))
    else:
        split = from_rows(
            own, finished, lambda rows, study: split_files(rows, study.settings.seed, study.chosen).zipped()
        )
        widgets.download("Download the split", split, "split.zip", "application/zip")
        with st.spinner("Writing the files"):
            about_cells = finished.split_note
        aside(
            "A zip with a CSV for each part, and assignment.csv with the part of every row in your file.", about_cells
        )
        watch_for_expiry(own)

    st.subheader("The study and its tables", anchor=False)
    say("The start page and Python open a saved study again, without the data and without fitting.")
    widgets.download("Save the study", lambda: as_text(to_document(study)).encode(), "study.json", "application/json")
    with st.container(horizontal=True):
        for name, table in tables.readable_tables(study).items():
            widgets.csv_button(table, name, f"{tables.TITLES[name]} (CSV)")
    if command := command_for(study.data.name, study.settings):
        with st.expander("The command that repeats it"):
            st.code(command, language=None, wrap_lines=True)


with page("take_away") as own:
    show(own)
