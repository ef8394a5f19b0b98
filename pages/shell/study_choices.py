"""Widgets for what a study fits, and for how its results are read."""

import math
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from pages.shell.text import aside
from pages.shell.widgets import page_choice, setting
from pages.shell.workspace import Source
from splitsize_core.advice.splits import DEFAULT_CAP
from splitsize_core.curves.sizes import percent
from splitsize_core.data import Table
from splitsize_core.modeling.models import MODELS
from splitsize_core.output.numbers import amount, share
from splitsize_core.settings import CHOICES, MAX_GRID_SIZES, MAX_REPEATS

_ROUND_NUMBERS = (1, 1.5, 2, 2.5, 3, 4, 5, 7.5)


def model_label(name: str) -> str:
    return MODELS[name].label


def model(source: Source) -> None:
    def changes(name: str) -> dict[str, Any]:
        return {
            "model": name,
            "model_params": {},
            "compare": [other for other in source.settings.compare if other != name],
        }

    setting(st.selectbox, "Model", source, "model", list(MODELS), changes=changes, format_func=model_label)


def grid_kind(source: Source) -> str:
    kinds, default = ("Standard", "A range", "Typed"), "Typed" if source.settings.grid else "Standard"
    meaning = "The grid: the shares of the training rows at which the model is fitted. Standard is tenths."
    return str(page_choice(st.selectbox, "Training sizes", source, "grid_kind", default, kinds, help=meaning))


def grid(source: Source, kind: str) -> None:
    if kind == "Typed":
        shown = ", ".join(map(percent, source.settings.grid or ()))
        setting(
            st.text_input,
            "Shares of the training rows",
            source,
            "grid",
            shown=shown,
            changes=lambda text: {"grid": text.strip() or None},
            placeholder="10%, 25%, 50%, 100%",
        )
        return
    source.refused.pop("grid", None)
    if kind == "Standard":
        source.change(grid=None)
        return
    ends, count, spacing = st.columns(3)
    with ends:
        least, most = page_choice(
            st.slider, "From and to", source, "grid_ends", (10, 100), 1, 100, (1, 100), format="%d%%"
        )
    with count:
        steps = page_choice(st.number_input, "Steps", source, "grid_steps", 10, 2, MAX_GRID_SIZES)
    with spacing:
        even = page_choice(st.selectbox, "Spacing", source, "grid_spacing", "Even", ("Even", "Logarithmic")) == "Even"
    source.change(grid=((np.linspace if even else np.geomspace)(least, most, steps) / 100).round(3))
    aside(", ".join(map(percent, source.settings.grid or ())))


def purpose(source: Source, table: Table) -> None:
    """What the model will predict decides what moves together in every fold and split."""
    settings = source.settings
    roles = {"rows": "New rows like these", "group": "New subjects", "time": "The future"}
    chosen = "group" if settings.group else "time" if settings.time else source.page_choices.get("purpose", "rows")

    def changes(role: str) -> dict[str, Any]:
        source.page_choices["purpose"] = role
        return {"group": None, "time": None}

    question, column = st.columns([2, 1])
    with question:
        meaning = "A subject is a customer, patient or site with several rows. Its rows must not be on both sides."
        setting(
            st.radio,
            "What will the model predict?",
            source,
            "purpose",
            list(roles),
            shown=chosen,
            changes=changes,
            format_func=roles.get,
            horizontal=True,
            help=meaning,
        )
    if chosen != "rows":
        with column:
            label = "The column that names the subject" if chosen == "group" else "The date or time column"
            others = [name for name in table.cells.columns if name != settings.target]
            setting(st.selectbox, label, source, chosen, others, index=None, placeholder="Choose a column")


def lacks_purpose_column(source: Source) -> bool:
    settings = source.settings
    return source.page_choices.get("purpose", "rows") != "rows" and not (settings.group or settings.time)


def model_settings(source: Source) -> None:
    params, chosen = MODELS[source.settings.model].params, source.settings.model_params

    def changes(name: str, value: float) -> dict[str, Any]:
        return {"model_params": source.settings.model_params | {name: value}}

    for column, (name, param) in zip(st.columns(max(len(params), 3)), params.items(), strict=False):
        with column:
            setting(
                st.number_input,
                param.label,
                source,
                f"{source.settings.model}-{name}",
                param.least,
                param.most,
                shown=type(param.default)(chosen.get(name, param.default)),
                changes=partial(changes, name),
                format="%d" if isinstance(param.default, int) else "%g",
            )


def method(source: Source) -> None:
    names = {"rotating": "Rotating folds", "fixed": "One fixed split"}
    first, second, third = st.columns(3)
    with first:
        setting(
            st.selectbox,
            "Method",
            source,
            "method",
            CHOICES["method"],
            changes=lambda name: {"method": name, "replace": False},
            format_func=names.get,
            help="Rotating folds give true confidence bands. One fixed split shows only the spread between refits.",
        )
        if source.settings.method == "fixed":
            setting(st.checkbox, "Draw with replacement", source, "replace")
    with second:
        setting(st.number_input, "Repeats of each size", source, "repeats", 1, MAX_REPEATS, None, placeholder="Auto")
    with third:
        setting(st.number_input, "Seed", source, "seed", 0, 2**31 - 1)


def margin(source: Source, label: str, default: float, current: float) -> None:
    """A slider over round numbers from a tenth of the default margin to ten times it."""
    power = math.floor(math.log10(default or current or 1))
    round_numbers = [float(f"{number}e{power + step}") for step in (-1, 0, 1) for number in _ROUND_NUMBERS]
    steps = {
        amount(step): step
        for step in [*round_numbers, default, current]
        if default / 10.01 <= step <= default * 10.01 or step == current
    }
    setting(
        st.select_slider,
        f"Margin wanted for {label}",
        source,
        "margin",
        sorted(steps.values()) if len(steps) > 1 else [current, *round_numbers],
        shown=current,
        changes=lambda step: {"margin": None if step == default else step},
        format_func=lambda step: f"±{amount(step)}",
        help="How far the test's score may be from the true score. A smaller margin needs more test rows.",
    )


def parts(source: Source) -> None:
    names = {3: "Train, validation, test", 2: "Train and test"}
    meaning = "A validation set is for choosing between models and settings, so that the test stays untouched."
    setting(st.selectbox, "Parts", source, "parts", list(names), format_func=names.get, help=meaning)


def fine_print(source: Source, default_tolerance: float) -> None:
    settings = source.settings
    level, tolerance, cap = st.columns(3)
    with level:
        levels = sorted({0.8, 0.9, 0.95, 0.99, settings.confidence})
        setting(st.selectbox, "Confidence", source, "confidence", levels, format_func=share)
    with tolerance:
        label, shown = "A gain too small to matter", amount(default_tolerance)
        setting(
            st.number_input,
            label,
            source,
            "tolerance",
            value=None,
            format="%g",
            step=default_tolerance or None,
            placeholder=shown,
        )
    with cap:
        default = DEFAULT_CAP[settings.parts]
        caps = sorted({0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, settings.max_holdout or default})
        setting(
            st.selectbox,
            "Largest hold-out",
            source,
            "max_holdout",
            caps,
            shown=settings.max_holdout or default,
            changes=lambda most: {"max_holdout": None if most == default else most},
            format_func=lambda most: share(most) if most < 1 else f"{most:,.0f} rows",
        )
