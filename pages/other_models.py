"""Several models on the same folds and rows."""

import streamlit as st

from pages.shell import widgets
from pages.shell.frame import page
from pages.shell.running import finished_study, warnings_beside
from pages.shell.study_choices import model_label
from pages.shell.text import aside, headline, say
from pages.shell.widgets import page_choice
from splitsize_core.fitting.fitter import Runtime
from splitsize_core.modeling.models import MODELS
from splitsize_core.output import figures, sentences, tables
from splitsize_core.study import NEEDS_DATA, expected_seconds

with page("other_models") as own:
    study, source = finished_study(own), own.data
    warnings_beside(own, study, only_grave=True)
    if study.comparisons:
        said = [sentences.comparison(study, other) for other in study.comparisons]
        headline(said[0].pop(0))
        for about_one in said:
            say(*about_one)
        widgets.chart(figures.comparison(study), "comparison")
        aside(sentences.CHOOSING_FLATTERS)
    else:
        say(
            f"See whether another model does as well as {study.model_label}, or needs fewer rows.",
            "Each is fitted on the very same rows.",
        )

    if source.content is None:
        aside(NEEDS_DATA.format("fitting other models needs"))
    else:
        settings = source.settings
        names = [name for name in MODELS if name != settings.model]
        default, key = list(settings.compare) or names[:1], f"compare-{settings.model}"
        wanted = page_choice(st.multiselect, "Models to compare", source, key, default, names, format_func=model_label)
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button("Compare", type="primary", disabled=tuple(wanted) == settings.compare):
                source.change(compare=wanted)
                own.start()
                st.rerun()
            if new := [name for name in wanted if name not in settings.compare]:
                added = settings.change(model=new[0], model_params={}, compare=new[1:])
                aside(
                    f"It should take {sentences.time_estimate(expected_seconds(study.data, added, Runtime().threads))}."
                )
    if study.comparisons:
        with st.expander("The paired differences"):
            widgets.table(tables.readable_tables(study)["comparison"], "comparison")
