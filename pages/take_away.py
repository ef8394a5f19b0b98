"""The report, the split's files, the tables and the saved study."""

import streamlit as st

from pages.shell import widgets
from pages.shell.frame import page
from pages.shell.running import finished_study, warnings_beside
from pages.shell.text import aside, say
from splitsize_core.output import sentences, tables
from splitsize_core.output.command import command_for
from splitsize_core.output.document import as_text, to_document
from splitsize_core.output.report import report_html
from splitsize_core.output.split_files import SplitFiles, split_files
from splitsize_core.study import NEEDS_DATA

with page("take_away") as own:
    study = finished_study(own)
    warnings_beside(own, study, only_grave=True)

    st.subheader("The report", anchor=False)
    say("One page to forward: the verdict first, then the evidence. It opens without a network and prints well.")
    widgets.download(
        "Download the report", lambda: report_html(study).encode(), "report.html", "text/html", type="primary"
    )

    st.subheader("The split", anchor=False)
    say(sentences.split_sentence(study, study.chosen))

    def files() -> SplitFiles:
        """Fetched from the workspace at each use, so that the download button keeps no rows in memory."""
        source, seed = own.data, study.settings.seed
        dataset = source.dataset()
        return source.remember("split", (dataset, seed, study.chosen), lambda: split_files(dataset, seed, study.chosen))

    if own.data.content is None:
        aside(NEEDS_DATA.format("the split files need"))
    else:
        with st.spinner("Writing the files"):
            note = files().note
        widgets.download("Download the split", lambda: files().zipped(), "split.zip", "application/zip")
        aside("A zip with a CSV for each part, and assignment.csv with the part of every row in your file.", note)

    st.subheader("The study and its tables", anchor=False)
    say("The start page and Python open a saved study again, without the data and without fitting.")
    widgets.download("Save the study", lambda: as_text(to_document(study)).encode(), "study.json", "application/json")
    with st.container(horizontal=True):
        for name, table in tables.readable_tables(study).items():
            widgets.csv_button(table, name, f"{tables.TITLES[name]} (CSV)")
    if command := command_for(study.data.name, study.settings):
        with st.expander("The command that repeats it"):
            st.code(command, language=None, wrap_lines=True)
