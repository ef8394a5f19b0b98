"""Several models on the same folds and rows."""

import streamlit as st

from pages.state.workspace import Workspace
from pages.widgets import elements
from pages.widgets.frame import page
from pages.widgets.inputs import page_choice
from pages.widgets.study_choices import model_label
from pages.widgets.study_status import amend, finished_study, lacks_rows
from pages.widgets.text import aside, headline, say
from splitsize_core.fitting.fitter import Runtime
from splitsize_core.modeling.models import MODELS
from splitsize_core.output import figures, sentences, tables
from splitsize_core.study import expected_seconds


def show(own: Workspace) -> None:
    finished = finished_study(own)
    study = finished.findings
    if study.comparisons:
        headline(sentences.comparison_headline(study))
        for other in study.comparisons:
            aside(*sentences.comparison(study, other))
        elements.chart(figures.comparison(study), "comparison")
        aside(sentences.CHOOSING_FLATTERS)
    else:
        say(
            f"See whether another model does as well as {study.model_label}, or needs fewer rows.",
            "Each is fitted on the very same rows.",
            sentences.yardstick(study),
        )

    if finished.dataset is None:
        aside(lacks_rows(finished, "fit other models"))
    else:
        settings = finished.as_draft().settings
        names = [name for name in MODELS if name != settings.model]
        default, key = list(settings.compare) or names[:1], f"compare-{settings.model}"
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
                    f"It should take {sentences.time_estimate(expected_seconds(study.data, added, Runtime().threads))}."
                )
    if study.comparisons:
        with st.expander("The paired differences"):
            elements.table(tables.readable_tables(study)["comparison"], "comparison")


with page("other_models") as own:
    show(own)
