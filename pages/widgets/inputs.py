"""Widgets whose value lives in the workspace. Drawing one changes nothing; only the user's entry does."""

from collections.abc import Callable
from typing import Any, NoReturn

import streamlit as st

from pages.state.forms import Form, Refusal
from pages.state.screen_words import LABELS, in_screen_words
from pages.widgets.text import problem
from splitsize_core.errors import SplitsizeError

_OWN_VALUE = object()


def start_run(page: str) -> None:
    state = st.session_state
    if state.get("page") != page:
        state["on-screen"] = set()
    state["drawn"], state["page"] = set(), page


def finish_run() -> None:
    """Record which widgets the browser now shows. A script run that is interrupted earlier leaves that record as it
    was.
    """
    st.session_state["on-screen"] = st.session_state["drawn"]


def stop() -> NoReturn:
    """End the page here."""
    finish_run()
    st.stop()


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


def key_box(columns: list[str], chosen: str | None, meaning: str = "") -> dict[str, Any]:
    """The arguments of a select box for a key, which may be several columns."""
    return {
        "options": list(dict.fromkeys([*columns, *filter(None, [chosen])])),
        "accept_new_options": True,
        "help": f"{meaning} For a key of several columns, type their names joined by +, as in store+item.".strip(),
    }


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
    refusal = form.refused.get(name)
    if refusal and refusal.typed is not None:
        value = refusal.typed
    else:
        form.refused.pop(name, None)
    # The key includes the page. The browser recreates widgets on each page, and a shared key would show the default
    # value.
    place = f"{st.session_state['page']}-{form.name}-{name}"
    key = _key_showing(value, place)

    def on_change() -> None:
        # Streamlit keeps a replaced widget's callback, and calls it when a late message repeats the old value.
        if key != _newest_key(place) and st.session_state[key] == value:
            return
        form.refused.pop(name, None)
        try:
            apply(st.session_state[key])
        except SplitsizeError as error:
            typed = st.session_state[key] if widget == st.text_input else None
            form.refused[name] = Refusal(label, in_screen_words(str(error)), typed)

    widget(label, *args, key=key, on_change=on_change, **options)
    if refusal:
        problem(refusal.reason)


def _newest_key(place: str) -> str:
    return f"{place}-{st.session_state.setdefault('widget-numbers', {}).setdefault(place, 0)}"


def _key_showing(value: Any, place: str) -> str:
    """The key of a widget at this place that shows the value.

    A widget on screen is never given another value; a new widget takes its place. A slow browser goes on sending the
    old value for a while, and under the same key that would count as the user's entry, and undo a choice.
    """
    state, key = st.session_state, _newest_key(place)
    if key in state and state[key] != value:
        state["widget-numbers"][place] += 1
        key = _newest_key(place)
    if key not in state["on-screen"] or key not in state:
        state[key] = value
    state["drawn"].add(key)
    return key
