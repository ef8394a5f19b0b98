"""Widgets for how finished measurements are read. None of them refits anything."""

import math
from collections.abc import Callable
from typing import Any

import streamlit as st

from pages.state.forms import Form
from pages.state.screen_words import LABELS
from pages.state.workspace import Workspace
from pages.widgets.inputs import bound
from pages.widgets.text import aside
from splitsize_core.advice.splits import DEFAULT_CAP
from splitsize_core.errors import SplitsizeError
from splitsize_core.output.rounding import amount, share
from splitsize_core.settings import Settings

_ROUND_NUMBERS = (1, 1.5, 2, 3, 5, 7.5)
_AUTOMATIC = "Automatic"


def advice(widget: Callable[..., Any], own: Workspace, name: str, value: Any, /, *args: Any, **options: Any) -> None:
    """A widget for one of the finished study's settings."""
    if widget == st.number_input:
        # Without a starting value of None, the box could not be emptied.
        options["value"] = None
    bound(widget, LABELS[name], own.questions, name, value, lambda entry: own.revise(**{name: entry}), *args, **options)


def margin(form: Form, label: str, default: float, wanted: float | None, apply: Callable[[float | None], None]) -> None:
    """Automatic, a round number from a tenth of its aim to ten times it, or any that is typed."""
    power = math.floor(math.log10(default or 1))
    round_numbers = [float(f"{number}e{power + step}") for step in (-1, 0, 1) for number in _ROUND_NUMBERS]
    offered = [number for number in round_numbers if default / 10.01 <= number <= default * 10.01]
    margins = {f"±{amount(number, 6)}": number for number in sorted({*offered, *filter(None, [wanted])})}

    def choose(entry: str | None) -> None:
        apply(None if entry in (None, _AUTOMATIC) else margins.get(f"{entry}") or _typed_margin(f"{entry}"))

    bound(
        st.selectbox,
        f"{LABELS['margin']} for {label}",
        form,
        "margin",
        _AUTOMATIC if wanted is None else f"±{amount(wanted, 6)}",
        choose,
        [_AUTOMATIC, *margins],
        accept_new_options=True,
        help="How far the test's score may be from the true score. A smaller margin needs more rows. Pick or type one.",
    )
    if wanted is None:
        aside(f"Automatic aims for ±{amount(default)}, and accepts more where those rows cannot be spared.")


def _typed_margin(text: str) -> float:
    number = text.strip("±+/- ") if text.startswith(("±", "+")) else text
    try:
        # Only after a leading zero is a comma surely a decimal mark.
        return float(number.replace("0,", "0.", 1) if number.startswith("0,") else number)
    except ValueError:
        raise SplitsizeError(f'margin must be a number, such as 0.02 or 1500, not "{text}".') from None


def parts(own: Workspace, settings: Settings) -> None:
    names = {3: "Train, validation, test", 2: "Train and test"}
    meaning = "A validation set is for choosing between models and settings, so that the test stays untouched."
    advice(st.selectbox, own, "parts", settings.parts, list(names), format_func=names.get, help=meaning)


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
