"""Whether more rows would help, what a purchase buys, and how many rows a given score takes."""

import streamlit as st

from pages.state.workspace import Workspace
from pages.widgets import elements, metric_choices
from pages.widgets.advice_choices import advice
from pages.widgets.frame import bad_input_shown, link, page
from pages.widgets.inputs import page_choice
from pages.widgets.study_status import finished_study, lacks_rows
from pages.widgets.text import aside, headline, say
from splitsize_core import Study
from splitsize_core.api.choices import suits
from splitsize_core.api.study.access import describe, facts
from splitsize_core.present import sections, sentences
from splitsize_core.settings import PROFIT


def money(own: Workspace, study: Study) -> None:
    about = facts(study)
    with st.expander("Put it in money", expanded=about.metric.name == PROFIT):
        amounts, cases = st.columns([2, 1])
        with amounts:
            if about.has_rows:
                metric_choices.money(own.questions, own.asked, own.amend, across=True)
            else:
                aside(lacks_rows(own, "change what a case is worth"))
        with cases:
            advice(st.number_input, own, "cases", about.settings.cases, step=1_000, placeholder="None")
        aside(
            "With the first two, the study is scored again in profit per case. With the cases that the model will "
            "decide and the price of a row, it says how many rows to buy."
        )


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
    if suits(PROFIT, f"{about.data.task}"):
        money(own, study)
    with st.container():
        elements.section(describe(study, sections.purchase))
    elements.chart(study.figure("forecast"), "forecast")
    assumption = "The forecast assumes more rows like these, and the same model and columns."
    aside(describe(study, sentences.last_doubling), assumption)
    with st.container():
        elements.section(describe(study, sections.which_rows))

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
