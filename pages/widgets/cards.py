"""The three answers as a manager reads them, and the three ways to evaluate, side by side."""

import streamlit as st

from pages.state.workspace import Workspace
from pages.widgets.text import aside, large, say, strong
from splitsize_core import Study
from splitsize_core.api.study.access import describe, facts
from splitsize_core.present import sections
from splitsize_core.settings import Settings

_AS_ADVISED = dict.fromkeys(("strategy", "split", "parts", "max_holdout"))


def answers(study: Study, key: str = "answer") -> None:
    for place, (card, answer) in enumerate(
        zip(st.columns(3, border=True), describe(study, sections.three_answers), strict=True)
    ):
        with card, st.container(key=f"{key}-{place}", gap="xsmall"):
            _card(answer)


def strategies(own: Workspace, study: Study) -> None:
    ways, settings = describe(study, sections.ways_to_evaluate), facts(study).settings
    for card, (name, answer) in zip(st.columns(3, border=True), ways.items(), strict=True):
        with card, st.container(key=f"strategy-{name}", gap="xsmall", height="stretch"):
            _card(answer)
            st.space("stretch")
            in_use = name == study.strategy.name
            changes = {"strategy": name, "split": settings.split if name == "split" else None}
            st.button(
                "In use" if in_use else "Adopt this way",
                f"adopt-{name}",
                icon=":material/check:" if in_use else None,
                disabled=in_use,
                on_click=own.revise,
                kwargs=_AS_ADVISED if name == study.strategy.recommended else changes,
            )
    with st.container(horizontal=True, vertical_alignment="center"):
        say(study.strategy.reason)
        if settings.pick(_AS_ADVISED) != Settings().pick(_AS_ADVISED):
            st.button("Go back to the advice", on_click=own.revise, kwargs=_AS_ADVISED)


def _card(answer: sections.Answer) -> None:
    strong(answer.question)
    large(answer.figure)
    say(answer.sentence)
    aside(*answer.further)
