"""The test that it takes to prove a level, and to measure each segment."""

import streamlit as st

from pages.state.finished import FinishedStudy
from pages.state.screen_words import LABELS
from pages.state.workspace import Workspace
from pages.widgets import elements, metric_choices
from pages.widgets.frame import page
from pages.widgets.inputs import bound
from pages.widgets.study_status import finished_study, lacks_rows
from pages.widgets.text import aside, headline, say
from splitsize_core.output import figures, sentences, tables
from splitsize_core.output.rounding import with_range


def claim(own: Workspace, finished: FinishedStudy) -> None:
    study = finished.findings
    with st.container(width=320):
        metric_choices.claim(own.questions, study.metric, study.settings.claim, own.revise)
    with st.container():
        if said := sentences.claim(study):
            headline(said[0])
            say(*said[1:])
        else:
            say("Type the level that you must prove, to see the test rows that it takes.")
    aside(f"{sentences.capital(study.metric.label)} was measured at {with_range(study.score)}.")


def segments(own: Workspace, finished: FinishedStudy) -> None:
    study = finished.findings
    st.subheader("Does it hold in each segment?", anchor=False)
    with st.container(width=320):
        if finished.dataset is None:
            aside(lacks_rows(finished, "choose the segments"))
        else:
            others = [name for name in finished.dataset.table.cells.columns if name != study.data.target]
            bound(
                st.selectbox,
                LABELS["segment"],
                own.questions,
                "segment",
                study.settings.segment,
                lambda name: own.amend(segment=name),
                others,
                index=None,
                placeholder="Such as a region",
            )
    if study.segments:
        say(sentences.segments(study))
        elements.chart(figures.segments(study), "segments", own_height=True)
        elements.notices([notice for notice in sentences.notices(study) if notice.code.startswith("segment")])
        elements.table(tables.readable_tables(study)["segments"], "segments")


def show(own: Workspace) -> None:
    finished = finished_study(own)
    claim(own, finished)
    segments(own, finished)


with page("prove_it") as own:
    show(own)
