"""The usual ratios, held against the recommendation."""

import streamlit as st

from pages.state.workspace import Workspace
from pages.widgets import elements
from pages.widgets.frame import bad_input_shown, link, page
from pages.widgets.inputs import page_choice
from pages.widgets.study_status import finished_study
from pages.widgets.text import aside, headline, say
from splitsize_core.advice.splits import Alternative
from splitsize_core.output import figures, sentences, tables


def show(own: Workspace) -> None:
    study, form = finished_study(own).findings, own.questions
    others = {other.name: other for other in study.alternatives}
    if form.page_choices.get("ratio") not in others:
        form.page_choices["ratio"] = study.adopted.name if study.adopted else "75/25"

    usual, own_ratio = st.columns(2)
    with own_ratio:
        example = "65/35 or 70/20/10"
        typed = page_choice(st.text_input, "Or type your own", form, "typed_ratio", "", placeholder=example).strip()
    with usual:
        name = page_choice(st.selectbox, "A usual split", form, "ratio", None, list(others), disabled=bool(typed))
    selected: Alternative | None = None if typed else others[name]
    with st.container(), bad_input_shown():
        if typed:
            selected = others.setdefault(typed, study.splits.alternative(typed, study.recommendation))
        if selected is not None:
            say(sentences.alternative(study, selected))
        if study.strategy.name != "split":
            aside(f"In use: {sentences.strategy_sentence(study, study.strategy)}")

    with st.container(horizontal=True, vertical_alignment="center"):
        # Not a callback, which would hold the ratio from before the click, without what was typed just now.
        if st.button("Adopt this split", type="primary") and selected is not None:
            own.revise(split=selected.ratio, strategy=None)
            st.rerun()
        if study.adopted:
            st.button("Go back to the advice", on_click=lambda: own.revise(split=None, strategy=None))
            link(own, "take_away", "Get its report and files")
    with st.container():
        if study.adopted and study.strategy.name == "split":
            headline(f"Adopted: {study.adopted.name}. {sentences.split_sentence(study, study.adopted)}")
            elements.chart(figures.single_split_bar(study), "split")
    elements.chart(figures.tradeoff(study, selected), "tradeoff")
    elements.table(tables.readable_alternatives(study, list(others.values())), "alternatives")
    st.caption(
        "Score given up is against the best single split; a negative one is a gain, from training on more rows. "
        "Scores beyond the largest size measured are projected. Joseph's rule sets the test share from the number "
        "of distinct rows."
    )
    link(own, "why_80_20", "Where the 80/20 rule comes from")


with page("other_splits", "Why not 75/25? Or 50/50?") as own:
    show(own)
