"""The usual ratios, compared with the recommendation."""

import streamlit as st

from pages.state.workspace import Workspace
from pages.widgets import elements
from pages.widgets.frame import bad_input_shown, link, page
from pages.widgets.inputs import page_choice
from pages.widgets.study_status import finished_study
from pages.widgets.text import aside, headline, say
from splitsize_core.api.study.access import describe, facts
from splitsize_core.present import sections, sentences


def show(own: Workspace) -> None:
    study, form = finished_study(own), own.questions
    adopted = facts(study).settings.split
    ratios = dict(zip(study.alternatives["name"], study.alternatives["ratio"], strict=True))
    if form.page_choices.get("ratio") not in ratios:
        form.page_choices["ratio"] = next((name for name in ratios if ratios[name] == adopted), "75/25")

    usual, own_ratio = st.columns(2)
    with own_ratio:
        example = "65/35 or 70/20/10"
        typed = page_choice(st.text_input, "Or type your own", form, "typed_ratio", "", placeholder=example).strip()
    with usual:
        name = page_choice(st.selectbox, "A usual split", form, "ratio", None, list(ratios), disabled=bool(typed))
    selected = None
    with st.container(), bad_input_shown():
        selected = describe(study, sections.other_split, typed or name)
        headline(describe(study, sentences.ratio_verdict, selected))
        say(describe(study, sentences.alternative, selected))
        if not adopted:
            aside(f"In use: {describe(study, sentences.strategy_sentence, study.strategy)}")

    with st.container(horizontal=True, vertical_alignment="center"):
        # A callback is not used, because it would get the ratio from before the click and miss what was just typed.
        if st.button("Adopt this split", type="primary") and selected is not None:
            own.revise(split=selected.ratio, strategy=None)
            st.rerun()
        if adopted:
            st.button("Go back to the advice", on_click=lambda: own.revise(split=None, strategy=None))
            link(own, "take_away", "Get its report and files")
    with st.container():
        elements.section(describe(study, sections.adopted_split))
    elements.section(describe(study, sections.other_splits, selected))
    link(own, "why_80_20", "Where the 80/20 rule comes from")


with page("other_splits", "Why not 75/25? Or 50/50?") as own:
    show(own)
