"""The start page."""

import streamlit as st

from pages.state.draft import Upload
from pages.state.workspace import Workspace
from pages.widgets import elements, file_choices
from pages.widgets.frame import go_to, link, page
from pages.widgets.session import workspace_for_another_file
from pages.widgets.study_status import start_example
from pages.widgets.text import problem, say
from splitsize_core.api.data import EXAMPLES
from splitsize_core.errors import SplitsizeError

_REFUSED = "refused-upload"


def open_file(own: Workspace, file: Upload) -> None:
    try:
        with st.spinner("Reading the file"):
            (own.open_study if file.is_saved_study else own.open_data)(file)
    except SplitsizeError as error:
        st.session_state[_REFUSED] = str(error)
    if _REFUSED in st.session_state or own.draft.refused_upload:
        st.rerun()  # The uploader takes another file only once it has been drawn anew.
    go_to(own, "answer" if file.is_saved_study else "data")


def show(own: Workspace) -> None:
    say(
        "Upload a table and pick the column to predict. You get how to evaluate a model on it,",
        "how good that model is, and whether more data would help.",
    )
    if file := elements.upload("Your data (CSV or other delimited text, Excel or Parquet), or a saved study"):
        open_file(workspace_for_another_file(own), file)
    with st.container():
        if damaged := st.session_state.pop(_REFUSED, None):
            problem(damaged)
        elif draft := file_choices.opened_anyway(own.draft):
            own.use_draft(draft)
            go_to(own, "data")
    if own.study or own.run or own.draft.upload:
        link(own, "answer" if own.study or own.run else "data", "Back to your study")

    link(own, "check_split", "Already have a training and a test file? Check that split")

    st.subheader("No file to hand?", anchor=False)
    for name, label in {"adult": "Try the example", "digits": "Several classes", "diabetes": "A number"}.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button(label, type="primary" if name == "adult" else "secondary", width=160):
                go_to(start_example(own, name), "answer")
            say(EXAMPLES[name].title)
    elements.load_charts_early()


with page("start", "How should I split this data, and do I have enough?") as own:
    show(own)
