"""Whether more rows would help, and how many a given score takes."""

import streamlit as st

from pages.shell import widgets
from pages.shell.frame import page
from pages.shell.inputs import page_choice
from pages.shell.running import finished_study
from pages.shell.text import headline, say
from pages.shell.workspace import Workspace
from splitsize_core.output import figures, sentences, tables
from splitsize_core.output.numbers import places_for


def show(own: Workspace) -> None:
    study = finished_study(own).findings
    headline(sentences.more_data_answer(study))
    say(sentences.last_doubling(study))
    widgets.chart(figures.forecast(study), "forecast")

    st.subheader("How many rows for a given score?", anchor=False)
    places = places_for(study.score.margin)
    at_double = round(float(study.splits.smooth_curve([2 * study.curves.main[-1].size.rows])["mean"].iloc[0]), places)
    # A flawless score is out of any forecast's reach, and so a poor first question.
    least, most = study.metric.bounds
    at_double = min(max(at_double, least + 10.0**-places), round(most - 10.0**-places, places))
    label, name = f"{sentences.capital(study.metric.label)} to reach", f"goal-{study.data.target}-{study.metric.name}"
    goal = page_choice(
        st.number_input, label, own.questions, name, at_double, step=10.0**-places, format="%g", width=260
    )
    say(sentences.reaching(study, goal))
    st.caption("The forecast assumes more rows like these, and the same model and columns.")
    with st.expander("The forecast's numbers"):
        widgets.table(tables.readable_tables(study)["forecast"], "forecast")


with page("more_data") as own:
    show(own)
