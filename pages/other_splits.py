"""The usual ratios, held against the recommendation."""

import streamlit as st

from pages.shell import widgets
from pages.shell.frame import bad_input_shown, link, page
from pages.shell.running import finished_study, warnings_beside
from pages.shell.text import say
from pages.shell.widgets import page_choice
from splitsize_core.output import figures, sentences, tables

with page("other_splits", "Why not 75/25? Or 50/50?") as own:
    study, source = finished_study(own), own.data
    warnings_beside(own, study, only_grave=True)
    others = {other.name: other for other in study.alternatives}
    if source.page_choices.get("ratio") not in others:
        source.page_choices["ratio"] = study.adopted.name if study.adopted else "75/25"

    usual, own_ratio = st.columns(2)
    with own_ratio:
        typed = page_choice(
            st.text_input, "Or type your own", source, "typed_ratio", "", placeholder="65/35 or 70/20/10"
        )
    with usual:
        selected = others[
            page_choice(st.selectbox, "A usual split", source, "ratio", None, list(others), disabled=bool(typed))
        ]
    with st.container(), bad_input_shown():
        if typed.strip():
            selected = others.setdefault(typed.strip(), study.splits.alternative(typed.strip(), study.recommendation))

    say(sentences.alternative(study, selected))
    with st.container(horizontal=True, vertical_alignment="center"):
        if study.settings.split == selected.ratio:
            st.button("Go back to the recommended split", on_click=lambda: source.change(split=None))
            link(own, "take_away", "Adopted: get its report and files")
        else:
            st.button("Adopt this split", type="primary", on_click=lambda: source.change(split=selected.ratio))
    widgets.chart(figures.tradeoff(study, selected), "tradeoff")
    widgets.table(tables.readable_alternatives(study, list(others.values())), "alternatives")
    st.caption(
        "A negative score given up is a gain, from training on more rows. Scores beyond the largest size measured "
        "are projected. Joseph's rule sets the test share from the number of distinct rows."
    )
    link(own, "why_80_20", "Where the 80/20 rule comes from")
