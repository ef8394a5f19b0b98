"""Widgets for the measure, and for a claim about it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from pages.state.forms import Form
from pages.state.screen_words import LABELS
from pages.widgets.inputs import bound
from splitsize_core.api.choices import Metric, metric_in_force, metrics_offered, suits
from splitsize_core.present import sentences
from splitsize_core.settings import MONEY_FIELDS, OPTIONS, PROFIT, Settings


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
    if suits(PROFIT, task):
        with st.popover("Score it in money", type="tertiary"):
            money(form, settings, apply)


def money(form: Form, settings: Settings, apply: Callable[..., None], *, across: bool = False) -> None:
    """The two amounts that make the metric profit. One that is entered alone waits in the form for the other."""
    amounts = settings.pick(MONEY_FIELDS)
    if settings.metric != PROFIT:
        amounts |= form.page_choices.get("money", {})

    def enter(name: str, entry: float | None) -> None:
        entered = amounts | {name: None if entry is None else OPTIONS[name].value.check(name, entry)}
        is_whole = None not in entered.values()
        if is_whole or settings.metric == PROFIT:
            # These three are in the metric's own unit.
            apply(**entered if is_whole else dict.fromkeys(MONEY_FIELDS), margin=None, claim=None, tolerance=None)
        form.page_choices["money"] = {} if is_whole else entered

    helps = ("What acting on a real case earns, before the cost of acting.", "It is paid for false alarms too.")
    places = st.columns(2) if across else (st.container(), st.container())
    for place, name, meaning in zip(places, MONEY_FIELDS, helps, strict=True):
        with place:
            looks = {"value": None, "step": 1.0, "format": "%g", "placeholder": "None", "help": meaning}
            bound(st.number_input, LABELS[name], form, name, amounts[name], partial(enter, name), **looks)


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
