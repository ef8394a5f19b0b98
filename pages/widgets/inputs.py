"""Widgets whose value lives in the workspace. Drawing one changes nothing; only the user's entry does."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from pages.state.forms import Form, Refusal
from pages.state.screen_words import LABELS, in_screen_words
from pages.widgets.text import problem
from splitsize_core.errors import SplitsizeError

_OWN_VALUE = object()


def start_run(page: str) -> None:
    state = st.session_state
    state["drawn-before"], state["drawn"], state["page"] = state.get("drawn", set()), set(), page


def setting(
    widget: Callable[..., Any],
    form: Form,
    name: str,
    *args: Any,
    label: str | None = None,
    shown: Any = _OWN_VALUE,
    changes: Callable[[Any], dict[str, Any]] | None = None,
    **options: Any,
) -> None:
    """A widget for one setting. `shown` is what it displays, and `changes` turns an entry into settings."""

    def apply(entry: Any) -> None:
        form.change(**(changes(entry) if changes else {name: entry}))

    value = getattr(form.settings, name) if shown is _OWN_VALUE else shown
    bound(widget, label or LABELS[name], form, name, value, apply, *args, **options)


def page_choice(
    widget: Callable[..., Any], label: str, form: Form, name: str, default: Any, *args: Any, **options: Any
) -> Any:
    """A widget for a choice that is not itself a setting. Returns its value."""
    value = form.page_choices.get(name, default)
    bound(widget, label, form, name, value, lambda entry: form.page_choices.update({name: entry}), *args, **options)
    return value


def bound(
    widget: Callable[..., Any],
    label: str,
    form: Form,
    name: str,
    value: Any,
    apply: Callable[[Any], None],
    /,
    *args: Any,
    **options: Any,
) -> None:
    """A widget that displays `value` and hands an entry to `apply`, whose refusal is shown right below it."""
    # The browser makes each page's widgets anew, so one key on two pages would show a default for the value.
    key = f"{st.session_state['page']}-{form.name}-{name}"

    def on_change() -> None:
        form.refused.pop(name, None)
        try:
            apply(st.session_state[key])
        except SplitsizeError as error:
            typed = st.session_state[key] if widget == st.text_input else None
            form.refused[name] = Refusal(label, in_screen_words(str(error)), typed)

    refusal = form.refused.get(name)
    if refusal and refusal.typed is not None:
        value = refusal.typed
    else:
        form.refused.pop(name, None)
    # Setting a value interrupts typing, so it is done only when it differs or the browser has no such widget yet.
    if key not in st.session_state["drawn-before"] or key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    st.session_state["drawn"].add(key)
    widget(label, *args, key=key, on_change=on_change, **options)
    if refusal:
        problem(refusal.reason)
