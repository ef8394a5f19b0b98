"""The verdict, the split, and the two curves that back them."""

import streamlit as st

from pages.shell import file_choices, study_choices, widgets
from pages.shell.frame import link, page
from pages.shell.running import finished_study, restart, warnings_beside
from pages.shell.text import aside, headline, say
from splitsize_core.output import figures, sentences, tables
from splitsize_core.study import NEEDS_DATA

with page("answer") as own:
    study, source = finished_study(own), own.data
    metric, readable = study.metric, tables.readable_tables(study)
    lead, *rest = sentences.verdict(study)
    headline(lead)
    widgets.chart(figures.split_bar(study), "split")
    for sentence in rest:
        say(sentence)
    with st.container():
        warnings_beside(own, study, only_grave=False)
        if not study.record.evidence.complete and source.content is not None:
            st.button("Resume the study", on_click=own.start)
        if study.adopted:
            st.button("Go back to the recommended split", on_click=lambda: source.change(split=None))

    refit_spread = st.session_state.get("refit-spread", False)
    widgets.chart(figures.training_curve(study, refit_spread=refit_spread), "training_curve")
    aside(sentences.metric_meaning(metric), sentences.data_sentence(study.data), source.page_choices.get("credit", ""))

    st.subheader("How exact must the test be?", anchor=False)
    slider, choice = st.columns([5, 4], gap="medium")
    with slider:
        default = metric.default_margin(study.score.mean)
        study_choices.margin(source, metric.label, default, study.recommendation.target_margin)
    with choice:
        study_choices.parts(source)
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
        if source.content is None:
            aside(NEEDS_DATA.format("another metric needs"))
        else:
            file_choices.metric(source, f"{study.data.task}", then=lambda: restart(own))
        study_choices.fine_print(source, metric.default_tolerance(study.score.mean))
        if study.spreads and not study.curves.fixed:
            st.toggle("Show the spread between refits on the training curve", key="refit-spread")
    with st.expander("How this was worked out"):
        say(sentences.method(study))
        widgets.notices([notice for notice in sentences.notices(study) if notice.severity == "info"])
    with st.container(horizontal=True):
        for next_page in ("other_splits", "more_data", "take_away"):
            link(own, next_page)
