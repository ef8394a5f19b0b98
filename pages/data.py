"""The file, its checks, and the choices for a study."""

import streamlit as st

from pages.shell import file_choices, study_choices, widgets
from pages.shell.frame import bad_input_shown, go_to, link, page
from pages.shell.text import aside, say
from splitsize_core.errors import Remedy
from splitsize_core.fitting.fitter import Runtime
from splitsize_core.output import sentences, tables
from splitsize_core.study import NEEDS_DATA, expected_seconds

with page("data") as own:
    source = own.data
    if source.content is None:
        say(NEEDS_DATA.format("changing its choices needs") if own.saved else "There is no data yet.")
        link(own, "start", "Upload a file, or try the example")
        st.stop()
    table = file_choices.opened(source)
    if table is None:
        link(own, "start", "Upload another file")
        st.stop()

    about = st.container()
    first, second, third = st.columns(3)
    with first:
        file_choices.target(source, table, "Target to predict")
    with second:
        study_choices.model(source)
    with third:
        grid_kind = study_choices.grid_kind(source)
    study_choices.grid(source, grid_kind)
    details = st.container()
    study_choices.purpose(source, table)

    def settle(remedy: Remedy) -> None:
        source.change(**remedy.changes)

    dataset = None
    with st.container(), bad_input_shown(), st.spinner("Checking the data"):
        dataset = source.dataset()
    data, found = (dataset.summary, dataset.notices) if dataset else (None, ())
    with details:
        file_choices.task_and_metric(source, data)
    if data is not None:
        with about:
            aside(sentences.data_sentence(data), source.page_choices.get("credit", ""))
        widgets.notices([notice for notice in found if notice.severity != "info"], settle)
        with st.container(horizontal=True, vertical_alignment="center"), bad_input_shown():
            seconds = expected_seconds(data, source.settings, Runtime().threads)
            unfinished = study_choices.lacks_purpose_column(source) or "grid" in source.refused
            if st.button("Run the study", type="primary", disabled=unfinished):
                own.start()
                go_to(own, "answer")
            wait = f"It should take {sentences.time_estimate(seconds)}, or less where fits are cached."
            aside("Finish the choices above first." if unfinished else wait)
        st.subheader("Decided for you", anchor=False)
        widgets.notices([notice for notice in found if notice.severity == "info"], settle, key="decided")

    st.subheader("The first rows", anchor=False)
    file_choices.preview(table)
    with st.expander("Columns: kinds, which are used, missing values and repeats", expanded=data is None):
        file_choices.columns(source, table, data)
        if data is not None:
            say(f"{data.rows_read:,} rows read = {data.rows:,} used + {data.rows_dropped:,} dropped.")
            if data.dropped:
                widgets.table(tables.left_out(data), "left_out")
    with st.expander("How the file is read"):
        file_choices.reading(source, table)
    with st.expander("Model settings, method, repeats and seed"):
        study_choices.model_settings(source)
        study_choices.method(source)
