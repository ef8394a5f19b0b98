"""Several models on the same folds and rows."""

import streamlit as st

from pages.state.workspace import Workspace
from pages.widgets import elements
from pages.widgets.frame import go_to, page
from pages.widgets.inputs import page_choice
from pages.widgets.study_choices import model_label
from pages.widgets.study_status import amend, finished_study, lacks_rows
from pages.widgets.text import aside, say
from splitsize_core import Study
from splitsize_core.api.choices import AUTO, MODELS
from splitsize_core.api.study import Runtime, expected_seconds
from splitsize_core.api.study.access import describe, facts
from splitsize_core.present import sections, sentences


def continue_with_winner(own: Workspace, study: Study) -> None:
    about, best = facts(study), next(iter(describe(study, sentences.ranking)), "")
    winner = next(
        (name for name in MODELS if name in about.settings.compare and best.startswith(model_label(name))), None
    )
    if winner and about.has_rows and st.button(f"Continue with {model_label(winner)}", type="primary"):
        amend(own, model=winner, model_params={}, compare=())
        go_to(own, "answer")


def show(own: Workspace) -> None:
    study = finished_study(own)
    about = facts(study)
    if study.comparisons:
        verdict, *rest = describe(study, sections.comparison)
        elements.section([verdict])
        continue_with_winner(own, study)
        elements.section(rest)
    else:
        say(
            f"See whether another model does as well as {about.model_label}, or needs fewer rows.",
            "Each is fitted on the very same rows.",
            describe(study, sentences.winner),
            describe(study, sentences.yardstick),
        )

    if not about.has_rows:
        aside(lacks_rows(own, "fit other models"))
    else:
        settings = own.asked
        tried = describe(study, sentences.models_tried)
        names = [name for name in MODELS if name not in (settings.model, AUTO) and model_label(name) not in tried]
        first = ["linear"] if "linear" in names and describe(study, sentences.yardstick) else names[:1]
        default = [name for name in settings.compare if name in names] or first
        key = f"compare-{settings.model}"
        wanted = page_choice(
            st.multiselect, "Models to compare", own.questions, key, default, names, format_func=model_label
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button("Compare", type="primary", disabled=tuple(wanted) == settings.compare):
                amend(own, compare=wanted)
                st.rerun()
            if new := [name for name in wanted if name not in settings.compare]:
                added = settings.change(model=new[0], model_params={}, compare=new[1:])
                aside(
                    f"It should take {sentences.time_estimate(expected_seconds(about.data, added, Runtime().threads))}."
                )
    if study.comparisons:
        with st.expander("The paired differences"):
            elements.table(*describe(study, sections.listings)["comparison"])


with page("other_models") as own:
    show(own)
