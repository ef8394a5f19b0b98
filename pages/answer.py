"""The verdict, the split, and the two curves that back them."""

import streamlit as st

from pages.shell import advice_choices, file_choices, widgets
from pages.shell.frame import link, page
from pages.shell.running import finished_study, lacks_rows, warnings
from pages.shell.text import aside, headline, say
from pages.shell.workspace import Workspace
from splitsize_core.output import figures, sentences, tables


def show(own: Workspace) -> None:
    finished = finished_study(own)
    study = finished.findings
    metric, readable = study.metric, tables.readable_tables(study)
    lead, *rest = sentences.verdict(study)
    headline(lead)
    widgets.chart(figures.split_bar(study), "split")
    for sentence in rest:
        say(sentence)
    with st.container():
        others = [each for each in sentences.open_warnings(study) if each.severity == "warning"]
        warnings(own, finished, [each for each in others if each.code != "cancelled"])
        if study.adopted:
            st.button("Go back to the recommended split", on_click=lambda: own.revise(split=None))

    refit_spread = st.session_state.get("refit-spread", False)
    widgets.chart(figures.training_curve(study, refit_spread=refit_spread), "training_curve")
    aside(sentences.metric_meaning(metric), sentences.data_sentence(study.data), finished.credit)

    st.expander("How exact")
    slider, choice = st.columns([5, 4], gap="medium")
    with slider:
        default = metric.default_margin(study.score.mean)
        advice_choices.margin(
            own.questions, metric.label, default, study.settings.margin, lambda wanted: own.revise(margin=wanted)
        )
    with choice:
        advice_choices.parts(own, study.settings)
    say(sentences.margin_outcome(study))
    widgets.chart(figures.holdout_curve(study), "holdout_curve")

    st.subheader("How many training rows are enough?", anchor=False)
    say(sentences.enough(study), sentences.more_data_answer(study))
    for other in study.comparisons:
        say(sentences.comparison(study, other)[0])

    st.subheader("The numbers", anchor=False)
    names = [name for name in ("training_curve", "holdout_curve", "periods", "left_out") if name in readable]
    for tab, name in zip(st.tabs([tables.TITLES[name] for name in names]), names, strict=True):
        with tab:
            widgets.table(readable[name], name)

    with st.expander("Metric, confidence and limits"):
        if finished.dataset is None:
            aside(lacks_rows(finished, "use another metric"))
        else:
            file_choices.metric(own.questions, f"{study.data.task}", metric.name, lambda name: own.amend(metric=name))
        advice_choices.fine_print(own, study.settings, metric.default_tolerance(study.score.mean))
        if study.spreads and not study.curves.fixed:
            st.toggle("Show the spread between refits on the training curve", key="refit-spread")
    with st.expander("How this was worked out"):
        say(sentences.method(study))
        widgets.notices([notice for notice in sentences.notices(study) if notice.severity == "info"])
    with st.container(horizontal=True):
        for next_page in ("other_splits", "more_data", "take_away"):
            link(own, next_page)


with page("answer") as own:
    show(own)
