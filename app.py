"""The start page."""

import streamlit as st

from pages.shell import widgets
from pages.shell.frame import go_to, link, page
from pages.shell.running import start_example
from pages.shell.text import aside, say
from splitsize_core.data import EXAMPLES

with page("start", "How should I split this data, and do I have enough?") as own:
    say(
        "Upload a table and pick the column to predict. You get how many rows to train, validate and test on,",
        "how exact that test will be, and whether more data would help.",
    )
    if file := widgets.upload("Your data: CSV or other delimited text, Excel or Parquet"):
        own.open_data(*file)
        go_to(own, "data")
    if own.data.content is not None or own.saved is not None:
        link(own, "answer" if own.job or own.saved else "data", "Back to your study")

    st.subheader("No file to hand?", anchor=False)
    for name, label in {"adult": "Try the example", "digits": "Several classes", "diabetes": "A number"}.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button(label, type="primary" if name == "adult" else "secondary", width=160):
                start_example(own, name)
                go_to(own, "answer")
            say(EXAMPLES[name].title)

    with st.expander("Open a saved study"):
        aside("A study saved as JSON opens without its data, and without fitting anything.")
        if file := widgets.upload("A saved study"):
            own.open_study(*file)
            go_to(own, "answer")
    widgets.load_charts_early()
