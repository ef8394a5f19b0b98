"""The three answers, the ways to evaluate, and the curves that back them."""

import streamlit as st

from pages.state.workspace import Workspace
from pages.widgets import advice_choices, cards, elements, metric_choices
from pages.widgets.column_question import column_question
from pages.widgets.frame import link, page
from pages.widgets.study_status import decided, finished_study, lacks_rows, warnings
from pages.widgets.text import aside, say
from splitsize_core import Study
from splitsize_core.api.study.access import describe, facts
from splitsize_core.present import sections, sentences

_ON_OTHER_PAGES = ("alternatives", "forecast", "comparison", "segments")


def show(own: Workspace) -> None:
    study = finished_study(own)
    about = facts(study)
    with st.container():
        decided(own, study)
        warnings(
            own, study, [each for each in study.notices if each.severity == "warning" and each.code != "cancelled"]
        )
    cards.answers(study)
    column_question(own, study)
    elements.section(describe(study, sections.first_charts, st.session_state.get("refit-spread", False)))
    with st.container(horizontal=True):
        link(own, "take_away", "Get the one-page summary and the files")
        link(own, "more_data")
    elements.section(describe(study, sections.details))
    elements.section(describe(study, sections.reliance))

    st.subheader("Three ways to evaluate, and how exact each is", anchor=False)
    with st.container(width=320):
        wanted = about.settings.margin
        default = about.metric.default_margin(about.score.mean) if wanted else study.recommendation.target_margin
        advice_choices.margin(own.questions, about.metric.label, default, wanted, lambda new: own.revise(margin=new))
    with st.container(horizontal=True):
        for margin, words in describe(study, sentences.margin_options).items():
            st.button(words, disabled=margin == wanted, on_click=own.revise, kwargs={"margin": margin})
    cards.strategies(own, study)
    advice_choices.candidates(own, about.settings, describe(study, sentences.cost_of_choosing))
    elements.section(describe(study, sections.evidence))
    details(own, study)


def details(own: Workspace, study: Study) -> None:
    about = facts(study)
    with st.expander("The numbers"):
        shown = [each for each in describe(study, sections.listings).values() if each.name not in _ON_OTHER_PAGES]
        for tab, listing in zip(st.tabs([each.title for each in shown]), shown, strict=True):
            with tab:
                elements.table(*listing)
    with st.expander("Metric, confidence and limits"):
        first, second = st.columns(2)
        with first:
            if about.has_rows:
                metric_choices.metric(own.questions, f"{about.data.task}", own.asked, own.amend)
            else:
                aside(lacks_rows(own, "use another metric"))
        with second:
            advice_choices.parts(own, about.settings)
        advice_choices.fine_print(own, about.settings, about.tolerance)
        if about.settings.method != "fixed" and study.training_curve["refit_low"].notna().all():
            st.toggle("Show the spread between refits on the training curve", key="refit-spread")
    with st.expander("How this was worked out"):
        say(describe(study, sentences.method))
        notes = [each for each in study.notices if each.severity == "info" and not each.applied]
        elements.notices(each for each in notes if each.code != sentences.QUESTION)
    aside(own.credit)


with page("answer") as own:
    show(own)
