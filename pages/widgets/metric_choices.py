"""Widgets for the measure, and for a claim about it."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from pages.state.forms import Form
from pages.state.screen_words import LABELS
from pages.widgets.inputs import bound
from splitsize_core.api.choices import Metric, metric_in_force, metrics_offered
from splitsize_core.present import sentences
from splitsize_core.settings import PROFIT, Settings


def metric(form: Form, task: str, settings: Settings, apply: Callable[..., None]) -> None:
    """The measures in groups by the question that they answer. A share or a threshold shows only where it counts."""
    chosen = metric_in_force(settings, task)
    offered = metrics_offered(settings, task) | {chosen.name: chosen}
    bound(
        st.selectbox,
        LABELS["metric"],
        form,
        "metric",
        chosen.name,
        # These two are in the metric's own unit.
        lambda name: apply(metric=name, margin=None, claim=None),
        list(offered),
        format_func=lambda name: f"{sentences.capital(offered[name].label)} · {offered[name].question}",
        help=sentences.metric_meaning(chosen),
    )
    for name in () if chosen.name == PROFIT else chosen.settings_used(task):
        _share(form, name, getattr(settings, name), apply)


def _share(form: Form, name: str, value: float, apply: Callable[..., None]) -> None:
    bound(
        st.number_input, LABELS[name], form, name, value, lambda entry: apply(**{name: entry}), step=0.05, format="%g"
    )


def claim(form: Form, measure: Metric, level: float | None, apply: Callable[..., Any]) -> None:
    side = "above" if measure.higher_is_better else "below"
    bound(
        st.number_input,
        f"We must show {measure.label} {side}",
        form,
        "claim",
        level,
        lambda entry: apply(claim=entry),
        value=None,
        step=0.01,
        format="%g",
        placeholder="No claim",
    )
