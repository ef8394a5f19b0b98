"""The test that it takes to prove a level, and to measure each segment."""

import streamlit as st

from pages.state.screen_words import LABELS
from pages.state.workspace import Workspace
from pages.widgets import elements, metric_choices
from pages.widgets.frame import page
from pages.widgets.inputs import bound
from pages.widgets.study_status import finished_study, lacks_rows
from pages.widgets.text import aside, say
from splitsize_core import Study
from splitsize_core.api.study.access import describe, facts
from splitsize_core.present import sections


def claim(own: Workspace, study: Study) -> None:
    about = facts(study)
    with st.container(width=320):
        metric_choices.claim(own.questions, about.metric, about.settings.claim, own.revise)
    with st.container():
        if study.claim is None:
            say("Type the level that you must prove, to see the test rows that it takes.")
        elements.section(describe(study, sections.claim))


def segments(own: Workspace, study: Study) -> None:
    about = facts(study)
    st.subheader("Does it hold in each segment?", anchor=False)
    with st.container(width=320):
        if not about.has_rows:
            aside(lacks_rows(own, "choose the segments"))
        else:
            others = [name for name in own.studied.column_names if name != about.data.target]
            bound(
                st.selectbox,
                LABELS["segment"],
                own.questions,
                "segment",
                own.asked.segment,
                lambda name: own.amend(segment=name),
                others,
                index=None,
                placeholder="Such as a region",
            )
    if len(study.segments):
        elements.section(describe(study, sections.segments))
        elements.notices([notice for notice in study.notices if notice.code.startswith("segment")])


def show(own: Workspace) -> None:
    study = finished_study(own)
    claim(own, study)
    segments(own, study)
    with st.container():
        elements.section(describe(study, sections.calibration))


with page("prove_it") as own:
    show(own)
