"""Whether more rows would help, what a purchase buys, and how many rows a given score takes."""

import streamlit as st

from pages.state.workspace import Workspace
from pages.widgets import elements
from pages.widgets.advice_choices import advice
from pages.widgets.frame import bad_input_shown, link, page
from pages.widgets.inputs import page_choice
from pages.widgets.study_status import finished_study
from pages.widgets.text import aside, headline, say
from splitsize_core.api.study.access import describe, facts
from splitsize_core.present import sections, sentences


def show(own: Workspace) -> None:
    study = finished_study(own)
    about = facts(study)
    headline(describe(study, sentences.more_data_answer))
    say(*describe(study, sentences.doubling))
    with st.container():
        if describe(study, sentences.yardstick):
            link(own, "other_models", "Compare with the linear model at every size")
    rows, price, _ = st.columns(3)
    with rows:
        as_many = f"As many again: {about.data.rows:,}"
        advice(st.number_input, own, "extra_rows", about.settings.extra_rows, step=100, placeholder=as_many)
    with price:
        advice(st.number_input, own, "row_cost", about.settings.row_cost, step=1.0, format="%g", placeholder="None")
    with st.container():
        elements.section(describe(study, sections.purchase))
    elements.chart(study.figure("forecast"), "forecast")
    assumption = "The forecast assumes more rows like these, and the same model and columns."
    aside(describe(study, sentences.last_doubling), assumption)

    st.subheader("How many rows for a given score?", anchor=False)
    with st.container(), bad_input_shown():
        label, (first, step) = f"{sentences.capital(about.metric.label)} to reach", describe(study, sections.first_goal)
        goal = page_choice(st.number_input, label, own.questions, label, first, step=step, format="%g", width=260)
        say(describe(study, sentences.reaching, goal))
    say(describe(study, sentences.enough))
    with st.expander("The forecast's numbers"):
        elements.table(*describe(study, sections.listings)["forecast"])


with page("more_data") as own:
    show(own)
