"""The three answers, the two curves that back them, what the model does, and the rest folded away."""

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

_SHOWN_ELSEWHERE = ("training_curve", "holdout_curve", "alternatives", "forecast", "comparison", "segments")


def show(own: Workspace) -> None:
    study = finished_study(own)
    with st.container():
        decided(own, study)
        warnings(
            own, study, [each for each in study.notices if each.severity == "warning" and each.code != "cancelled"]
        )
    cards.answers(study)
    central_charts(study)
    with st.container():
        column_question(own, study)
        elements.section(describe(study, sections.what_it_does))
    elements.section(describe(study, sections.split_picture))
    with st.container():
        aside(sentences.columns_left_out(facts(study).data))
    with st.container(horizontal=True):
        link(own, "take_away", "Get the one-page summary and the files")
        link(own, "more_data")
    with st.expander("More on the three answers"):
        elements.section(describe(study, sections.details))
    with st.container():
        folded("Each held-out part's score", [*describe(study, sections.area_map), *describe(study, sections.outlook)])
        folded("What does the score rest on?", describe(study, sections.reliance))
    with st.expander("Three ways to evaluate, and how exact each is"):
        ways_to_evaluate(own, study)
    details(own, study)


def central_charts(study: Study) -> None:
    charts = describe(study, sections.central_charts, st.session_state.get("refit-spread", False))
    listings = describe(study, sections.listings)
    with st.container(key="central"):
        for column, chart in zip(st.columns(2, gap="medium"), charts, strict=True):
            with column:
                elements.section([chart])
                if listing := listings.get(chart.name):
                    folded(f"{listing.title} as a table", [listing])


def folded(title: str, items: sections.Section) -> None:
    """The title takes the place of the section's heading."""
    if body := [each for each in items if not (isinstance(each, sections.Paragraph) and each.style == "heading")]:
        with st.expander(title):
            elements.section(body)


def ways_to_evaluate(own: Workspace, study: Study) -> None:
    about = facts(study)
    with st.container(width=320):
        wanted = about.settings.margin
        default = about.metric.default_margin(about.score.mean) if wanted else study.recommendation.target_margin
        advice_choices.margin(own.questions, about.metric.label, default, wanted, lambda new: own.revise(margin=new))
    with st.container(horizontal=True):
        for margin, words in describe(study, sentences.margin_options).items():
            st.button(words, disabled=margin == wanted, on_click=own.revise, kwargs={"margin": margin})
    say(describe(study, sentences.margin_outcome))
    cards.strategies(own, study)
    advice_choices.candidates(own, about.settings, describe(study, sentences.cost_of_choosing))


def details(own: Workspace, study: Study) -> None:
    about = facts(study)
    with st.expander("The numbers"):
        shown = [each for each in describe(study, sections.listings).values() if each.name not in _SHOWN_ELSEWHERE]
        for tab, listing in zip(st.tabs([each.title for each in shown]), shown, strict=True):
            with tab:
                elements.table(*listing)
    with st.expander("Metric, confidence and limits"):
        first, second = st.columns(2)
        with first:
            if about.has_rows:
                asked = own.asked if own.asked.metric else own.asked.change(metric=about.metric.name)
                metric_choices.metric(own.questions, f"{about.data.task}", asked, own.amend)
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
