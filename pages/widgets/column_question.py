"""The question about the one column that carries much of the score."""

import streamlit as st

from pages.state.workspace import Workspace
from pages.widgets.study_status import amend, lacks_rows
from pages.widgets.text import aside, say
from splitsize_core import Study
from splitsize_core.api.study.access import describe, facts
from splitsize_core.present import sentences


def column_question(own: Workspace, study: Study) -> None:
    """It is a question and no alarm, so it has a plain frame. Once answered with yes, it is one quiet line."""
    question, has_rows = describe(study, sentences.column_question), facts(study).has_rows
    if question is None:
        aside(describe(study, sentences.column_answer))
        return
    with st.container(key="column-question", border=True, gap="xsmall"):
        say(question.message)
        with st.container(horizontal=True, gap="xsmall"):
            for remedy in question.remedies:
                if "include" in remedy.changes:
                    st.button(remedy.label, "column-known", on_click=own.confirm_known, args=question.columns)
                elif has_rows:
                    st.button(remedy.label, "column-unknown", on_click=amend, args=[own], kwargs=remedy.changes)
                else:
                    aside(lacks_rows(own, "leave it out"))
