"""Widgets for how finished measurements are read. None of them refits anything."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from pages.state.forms import Form
from pages.state.screen_words import LABELS
from pages.state.workspace import Workspace
from pages.widgets.inputs import bound
from pages.widgets.text import aside, say
from splitsize_core.api.choices import DEFAULT_CAP, margins_offered
from splitsize_core.present.sentences.rounding import amount, share
from splitsize_core.settings import Settings

_AUTOMATIC = "Automatic"


def advice(widget: Callable[..., Any], own: Workspace, name: str, value: Any, /, *args: Any, **options: Any) -> None:
    """A widget for one of the finished study's settings."""
    if widget == st.number_input:
        # Without a starting value of None, the box could not be emptied.
        options["value"] = None
    bound(widget, LABELS[name], own.questions, name, value, lambda entry: own.revise(**{name: entry}), *args, **options)


def margin(form: Form, label: str, default: float, wanted: float | None, apply: Callable[[Any], None]) -> None:
    """Automatic, a round number near the default, or any number or percentage that is typed."""
    margins = {
        f"±{amount(number, 6)}": number for number in sorted({*margins_offered(default), *filter(None, [wanted])})
    }
    bound(
        st.selectbox,
        f"{LABELS['margin']} for {label}",
        form,
        "margin",
        _AUTOMATIC if wanted is None else f"±{amount(wanted, 6)}",
        lambda entry: apply(None if entry == _AUTOMATIC else margins.get(entry, entry)),
        [_AUTOMATIC, *margins],
        accept_new_options=True,
        help="How far the test's score may be from the true score. A smaller margin needs more rows. "
        "Pick one, or type one such as 0.02 or 2%.",
    )
    if wanted is None:
        aside(f"Automatic aims for ±{amount(default)}, and accepts more where those rows cannot be spared.")


def parts(own: Workspace, settings: Settings) -> None:
    names = {3: "Train, validation, test", 2: "Train and test"}
    meaning = "A validation set is for choosing between models and settings, so that the test stays untouched."
    advice(st.selectbox, own, "parts", settings.parts, list(names), format_func=names.get, help=meaning)


def candidates(own: Workspace, settings: Settings, cost: str) -> None:
    """It stays open once it was used, so that it does not fold away when the number is cleared."""
    if settings.candidates is not None:
        own.questions.page_choices["asked about candidates"] = True
    with st.expander("How many models will you try?", expanded="asked about candidates" in own.questions.page_choices):
        with st.container(width=320):
            advice(st.number_input, own, "candidates", settings.candidates, step=1, placeholder="Not given")
        if cost:
            say(cost)
        else:
            aside("Give a number to size the validation set for choosing among them. It needs no new run.")


def fine_print(own: Workspace, settings: Settings, default_tolerance: float) -> None:
    level, tolerance, cap = st.columns(3)
    with level:
        levels = sorted({0.8, 0.9, 0.95, 0.99, settings.confidence})
        advice(st.selectbox, own, "confidence", settings.confidence, levels, format_func=share)
    with tolerance:
        looks = {"format": "%g", "step": default_tolerance or None, "placeholder": amount(default_tolerance)}
        advice(st.number_input, own, "tolerance", settings.tolerance, **looks)
    with cap:
        default = DEFAULT_CAP[settings.parts]
        bound(
            st.selectbox,
            LABELS["max_holdout"],
            own.questions,
            "max_holdout",
            settings.max_holdout or default,
            lambda most: own.revise(max_holdout=None if most == default else most),
            sorted({0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, settings.max_holdout or default}),
            format_func=lambda most: share(most) if most < 1 else f"{most:,.0f} rows",
        )
