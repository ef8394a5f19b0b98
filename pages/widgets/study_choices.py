"""Widgets for what a study fits."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from pages.state.draft import Draft
from pages.state.screen_words import LABELS, METHOD_NAMES
from pages.widgets.inputs import bound, setting
from pages.widgets.text import aside
from splitsize_core.api.choices import AUTO, MODELS, grid_as_text
from splitsize_core.settings import MAX_GRID_SIZES, MAX_REPEATS, OPTIONS

_GRID_KINDS = ("Standard", "A range", "Typed")
_RANGE: dict[str, Any] = {"grid_ends": (10, 100), "grid_steps": 10, "grid_spacing": "Even"}


def model_label(name: str) -> str:
    return MODELS[name].label


def model(draft: Draft) -> None:
    def changes(name: str) -> dict[str, Any]:
        return {
            "model": name,
            "model_params": {},
            "compare": [other for other in draft.settings.compare if other != name],
        }

    default_first = sorted(MODELS, key=lambda name: name != AUTO)
    setting(st.selectbox, draft, "model", default_first, changes=changes, format_func=model_label)


def grid_kind(draft: Draft) -> str:
    def choose(kind: str) -> None:
        draft.page_choices["grid_kind"] = kind
        draft.refused.pop("grid", None)
        if kind != "Typed":
            draft.change(grid=_range(draft) if kind == "A range" else None)

    kind: str = draft.page_choices.get("grid_kind", "Typed" if draft.settings.grid else "Standard")
    meaning = "The grid: the shares of the training rows at which the model is fitted. Standard suits the file's size."
    bound(st.selectbox, LABELS["grid"], draft, "grid_kind", kind, choose, _GRID_KINDS, help=meaning)
    return kind


def grid(draft: Draft, kind: str) -> None:
    shares = grid_as_text(draft.settings)
    if kind == "Typed":
        setting(
            st.text_input,
            draft,
            "grid",
            label="Shares of the training rows",
            shown=shares,
            changes=lambda text: {"grid": text.strip() or None},
            placeholder="10%, 25%, 50%, 100%",
        )
    elif kind == "A range":
        ends, count, spacing = st.columns(3)
        with ends:
            _range_choice(st.slider, "From and to", draft, "grid_ends", 1, 100, (1, 100), format="%d%%")
        with count:
            _range_choice(st.number_input, "Steps", draft, "grid_steps", 2, MAX_GRID_SIZES)
        with spacing:
            _range_choice(st.selectbox, "Spacing", draft, "grid_spacing", ("Even", "Logarithmic"))
        aside(shares)


def _range_choice(widget: Callable[..., Any], label: str, draft: Draft, name: str, *args: Any, **options: Any) -> None:
    def apply(entry: Any) -> None:
        draft.page_choices[name] = entry
        draft.change(grid=_range(draft))

    bound(widget, label, draft, name, (_RANGE | draft.page_choices)[name], apply, *args, **options)


def _range(draft: Draft) -> list[float]:
    chosen = _RANGE | draft.page_choices
    spaced = np.linspace if chosen["grid_spacing"] == "Even" else np.geomspace
    least, most = chosen["grid_ends"]
    return list((spaced(least, most, chosen["grid_steps"]) / 100).round(3))


def model_settings(draft: Draft) -> None:
    params, chosen = MODELS[draft.settings.model].params, draft.settings.model_params

    if not params:
        aside("The automatic model chooses its own settings. Name a model to set them yourself.")

    def changes(name: str, value: float) -> dict[str, Any]:
        return {"model_params": draft.settings.model_params | {name: value}}

    for column, (name, param) in zip(st.columns(max(len(params), 3)), params.items(), strict=False):
        with column:
            setting(
                st.number_input,
                draft,
                f"{draft.settings.model}-{name}",
                param.least,
                param.most,
                label=param.label,
                shown=type(param.default)(chosen.get(name, param.default)),
                changes=partial(changes, name),
                format="%d" if isinstance(param.default, int) else "%g",
            )


def method(draft: Draft) -> None:
    first, second, third = st.columns(3)
    with first:
        setting(
            st.selectbox,
            draft,
            "method",
            OPTIONS["method"].value.choices,
            changes=lambda name: {"method": name, "replace": False},
            format_func=METHOD_NAMES.get,
            help="Rotating folds give true confidence bands. One fixed split shows only the spread between refits.",
        )
        if draft.settings.method == "fixed":
            setting(st.checkbox, draft, "replace")
    with second:
        setting(st.number_input, draft, "repeats", 1, MAX_REPEATS, None, placeholder="Auto")
    with third:
        setting(st.number_input, draft, "seed", 0, 2**31 - 1)
