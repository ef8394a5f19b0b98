"""The argument of Gholamy, Kreinovich and Kosheleva, to try out."""

import streamlit as st

from pages.state.workspace import Workspace
from pages.widgets import elements
from pages.widgets.frame import link, page
from pages.widgets.study_status import qualifications
from pages.widgets.text import headline, say, strong
from splitsize_core.api.study.access import describe
from splitsize_core.present import sections, sentences
from splitsize_core.present.sentences import plans


def show(own: Workspace) -> None:
    with st.container():
        if own.study is not None:
            qualifications(own, own.study)
            usual = describe(own.study, sections.other_split, "80/20")
            headline(describe(own.study, sentences.ratio_verdict, usual))
            say(describe(own.study, sentences.alternative, usual))
            link(own, "other_splits", "Try other ratios on this file")
            st.subheader("Where 80/20 comes from", anchor=False)
    st.markdown(
        """
Mostly habit, but Gholamy, Kreinovich and Kosheleva (2018) gave the habit a reason.
Say a share *p* of *N* rows trains the model, and the rest test it.

1. **There are two errors.** The model is off by about σ/√(*pN*), as it saw only so many rows.
   The test is off by about σ/√((1 − *p*)*N*), for the same reason.
2. **Together they are least at 50/50.** In units of σ², their combined variance is 1/(*p*(1 − *p*)*N*).
3. **But a test should never flatter the model.** The paper makes sure of that by asking the test's error to be at
   least twice the model's. With that safety factor of 2, only shares of 0.8 and up are allowed.
4. **So the best safe share is the smallest one:** 0.8.
"""
    )
    size, factor = st.columns(2, gap="medium")
    rows = size.number_input("Rows (N)", 10, 10**9, 10_000, step=1_000, key="paper-rows", persist_state="session")
    safety = factor.slider("Safety factor", 0.5, 5.0, 2.0, 0.1, "%.1f", key="paper-safety", persist_state="session")
    strong(plans.paper_sentence(rows, safety))
    elements.chart(plans.paper_figure(rows, safety), "paper")
    st.caption("More rows shrink both errors alike, so N moves the scale and never the best share.")

    st.subheader("On your data", anchor=False)
    if own.study is None:
        say("Once a study has run, this page sets its measured errors beside the paper's assumption that they match.")
        link(own, "start", "Upload a file, or try the example")
    else:
        for sentence in describe(own.study, sentences.paper_here, safety):
            say(sentence)


with page("why_80_20", "Why does everyone say 80/20?") as own:
    show(own)
