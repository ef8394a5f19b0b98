"""The three answers, the ways to evaluate, and the curves that back them."""

import streamlit as st

from pages.state.finished import FinishedStudy
from pages.state.workspace import Workspace
from pages.widgets import advice_choices, elements, metric_choices
from pages.widgets.first_screen import first_screen, strategies
from pages.widgets.frame import link, page
from pages.widgets.study_status import finished_study, lacks_rows, warnings
from pages.widgets.text import aside, say
from splitsize_core.advice.findings import Findings
from splitsize_core.output import figures, sentences, tables


def show(own: Workspace) -> None:
    finished = finished_study(own)
    study = finished.findings
    first_screen(study, refit_spread=st.session_state.get("refit-spread", False))
    with st.container():
        found = [each for each in sentences.notices(study) if each.severity == "warning" and each.code != "cancelled"]
        warnings(own, finished, found)
    with st.container(horizontal=True):
        link(own, "take_away", "Get the one-page summary and the files")
        link(own, "more_data")

    st.subheader("Three ways to evaluate, and how exact each is", anchor=False)
    with st.container(width=320):
        default, wanted = study.metric.default_margin(study.score.mean), study.settings.margin
        advice_choices.margin(own.questions, study.metric.label, default, wanted, lambda new: own.revise(margin=new))
    strategies(own, study)

    st.subheader("How large must a test set be?", anchor=False)
    say(sentences.margin_outcome(study))
    elements.chart(figures.holdout_curve(study), "holdout_curve")
    details(own, finished)


def details(own: Workspace, finished: FinishedStudy) -> None:
    study, metric = finished.findings, finished.findings.metric
    with st.expander("The numbers"):
        numbers(study)
    with st.expander("Metric, confidence and limits"):
        first, second = st.columns(2)
        with first:
            if finished.dataset is None:
                aside(lacks_rows(finished, "use another metric"))
            else:
                task = f"{study.data.task}"
                metric_choices.metric(own.questions, task, study.settings, own.amend)
        with second:
            advice_choices.parts(own, study.settings)
        advice_choices.fine_print(own, study.settings, metric.default_tolerance(study.score.mean))
        if study.spreads and not study.curves.fixed:
            st.toggle("Show the spread between refits on the training curve", key="refit-spread")
    with st.expander("How this was worked out"):
        say(sentences.method(study))
        elements.notices([notice for notice in sentences.notices(study) if notice.severity == "info"])
    aside(finished.credit)


def numbers(study: Findings) -> None:
    readable = tables.readable_tables(study)
    shown = ("training_curve", "holdout_curve", "strategies", "periods", "left_out")
    names = [name for name in shown if name in readable]
    for tab, name in zip(st.tabs([tables.TITLES[name] for name in names]), names, strict=True):
        with tab:
            elements.table(readable[name], name)


with page("answer") as own:
    show(own)
