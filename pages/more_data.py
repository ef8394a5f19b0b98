"""Whether more rows would help, what a purchase buys, and how many rows a given score takes."""

import streamlit as st

from pages.state.workspace import Workspace
from pages.widgets import elements
from pages.widgets.advice_choices import advice
from pages.widgets.frame import bad_input_shown, link, page
from pages.widgets.inputs import page_choice
from pages.widgets.study_status import finished_study
from pages.widgets.text import aside, headline, say
from splitsize_core.advice.findings import Findings
from splitsize_core.output import figures, sentences, tables
from splitsize_core.output.rounding import places_for


def show(own: Workspace) -> None:
    study = finished_study(own).findings
    headline(sentences.more_data_answer(study))
    say(*sentences.purchase(study))
    with st.container():
        if sentences.yardstick(study):
            link(own, "other_models", "Compare with the linear model at every size")
    rows, price, _ = st.columns(3)
    with rows:
        as_many = f"As many again: {study.data.rows:,}"
        advice(st.number_input, own, "extra_rows", study.settings.extra_rows, step=100, placeholder=as_many)
    with price:
        advice(st.number_input, own, "row_cost", study.settings.row_cost, step=1.0, format="%g", placeholder="None")
    elements.chart(figures.forecast(study), "forecast")
    aside(sentences.last_doubling(study), "The forecast assumes more rows like these, and the same model and columns.")

    st.subheader("How many rows for a given score?", anchor=False)
    with st.container(), bad_input_shown():
        say(sentences.reaching(study, goal(own, study)))
    say(sentences.enough(study))
    with st.expander("The forecast's numbers"):
        elements.table(tables.readable_tables(study)["forecast"], "forecast")


def goal(own: Workspace, study: Findings) -> float:
    places = places_for(study.score.margin)
    step = 10.0**-places
    at_double = round(float(study.splits.smooth_curve([2 * study.curves.main[-1].size.rows])["mean"].iloc[0]), places)
    # A flawless score is out of any forecast's reach, and so a poor first question.
    least, most = study.metric.bounds
    at_double = min(max(at_double, least + step), round(most - step, places))
    label = f"{sentences.capital(study.metric.label)} to reach"
    return float(
        page_choice(st.number_input, label, own.questions, "goal", at_double, step=step, format="%g", width=260)
    )


with page("more_data") as own:
    show(own)
