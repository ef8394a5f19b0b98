"""The start page."""

import streamlit as st

from pages.shell import widgets
from pages.shell.frame import bad_input_shown, go_to, link, page
from pages.shell.running import start_example
from pages.shell.session import workspace_for_another_file
from pages.shell.text import say
from splitsize_core.data import EXAMPLES

with page("start", "How should I split this data, and do I have enough?") as own:
    say(
        "Upload a table and pick the column to predict. You get how many rows to train, validate and test on,",
        "how exact that test will be, and whether more data would help.",
    )
    file = widgets.upload("Your data (CSV or other delimited text, Excel or Parquet), or a saved study")
    with st.container(), bad_input_shown():
        if file is not None:
            own = workspace_for_another_file(own)
            if file.is_saved_study:
                own.open_study(file)
                go_to(own, "answer")
            else:
                own.open_data(file)
                go_to(own, "data")
    if own.study or own.run or own.draft.upload:
        link(own, "answer" if own.study or own.run else "data", "Back to your study")

    st.subheader("No file to hand?", anchor=False)
    for name, label in {"adult": "Try the example", "digits": "Several classes", "diabetes": "A number"}.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button(label, type="primary" if name == "adult" else "secondary", width=160):
                go_to(start_example(own, name), "answer")
            say(EXAMPLES[name].title)

    widgets.load_charts_early()
