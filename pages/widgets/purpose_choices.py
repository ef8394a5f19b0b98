"""The question "What will the model predict?", and the columns and sizes that each answer needs."""

from functools import partial
from typing import Any

import streamlit as st

from pages.state.draft import ROLES_OF, Draft
from pages.state.screen_words import LABELS, PURPOSE_NAMES
from pages.widgets.inputs import bound, key_box, page_choice, setting
from splitsize_core.api.choices import sizes_by_default, time_unit
from splitsize_core.api.data import Dataset, Table
from splitsize_core.settings import MAX_ROWS

_QUESTION = "What will the model predict?"
_AXES = {"latitude": "The latitude column", "longitude": "The longitude column"}
_UNCHOSEN: dict[str, Any] = {"index": None, "placeholder": "Choose a column"}


def purpose(draft: Draft, table: Table, dataset: Dataset | None) -> None:
    """The answer decides what moves together in every fold and split."""
    bound(
        st.radio,
        _QUESTION,
        draft,
        "purpose",
        draft.purpose_shown,
        draft.choose_purpose,
        draft.purposes_offered(),
        format_func=PURPOSE_NAMES.get,
        horizontal=True,
        help="A subject is a customer, patient or store with several rows. A new one must not have been trained on.",
    )
    roles, settings = ROLES_OF[draft.purpose_shown], draft.in_force
    others = [name for name in table.cells.columns if name != settings.target]
    if roles == ("place",):
        boxes = [partial(_coordinate, draft, axis, others) for axis in _AXES]
    else:
        boxes = [partial(_column, draft, role, others) for role in roles]
    if settings.time is not None:
        boxes += [partial(_horizon, draft, dataset), partial(_gap, draft)]
    if settings.place is not None:
        boxes.append(partial(_width, draft, dataset))
    with st.container():
        for column, box in zip(st.columns(max(len(boxes), 3)) if boxes else [], boxes, strict=False):
            with column:
                box()


def every_purpose(draft: Draft) -> None:
    label = f'Offer every answer to "{_QUESTION}", also where no column seems to suit it'
    page_choice(st.checkbox, label, draft, "every_purpose", False)


def _column(draft: Draft, role: str, columns: list[str]) -> None:
    # A subject that is hidden inside an ID, or a time that is spread over columns, is no column of the file.
    found, column = draft.purposes(), getattr(draft.in_force, role)
    box = key_box(columns, column)
    if role == "time":
        box = {"options": list(dict.fromkeys([*(found.times if found else ()), *box["options"]]))}
    waits = role == "series" and draft.in_force.time is None

    def choose(name: str | None) -> None:
        draft.change_division(**{role: name})

    bound(st.selectbox, LABELS[role], draft, role, column, choose, disabled=waits, **box, **_UNCHOSEN)


def _coordinate(draft: Draft, axis: str, columns: list[str]) -> None:
    """The setting is a pair, so the first of the two columns waits on the page for the second."""
    pair = draft.settings.place or draft.page_choices.get("place", (None, None))
    chosen = {each: name if name in columns else None for each, name in zip(_AXES, pair, strict=True)}

    def choose(name: str | None) -> None:
        # Choosing the other box's column swaps the two.
        swapped = {each: chosen[axis] for each, other in chosen.items() if other == name}
        draft.page_choices["place"] = names = tuple((chosen | swapped | {axis: name}).values())
        draft.change(place=None if None in names else names)

    bound(st.selectbox, _AXES[axis], draft, axis, chosen[axis], choose, columns, **_UNCHOSEN)


def _horizon(draft: Draft, dataset: Dataset | None) -> None:
    unit = time_unit(dataset) if dataset else "timestamp"
    setting(
        st.number_input,
        draft,
        "horizon",
        1,
        MAX_ROWS,
        None,
        label=f"{LABELS['horizon']}, in {unit}s",
        placeholder=_default(draft, dataset, "horizon"),
        help="The time that one fit must predict before the model is refitted. Each period and the test are this long.",
    )


def _gap(draft: Draft) -> None:
    meaning = "Training stops this many dates before the rows that it is scored on."
    setting(st.number_input, draft, "gap", 0, MAX_ROWS, help=meaning)


def _width(draft: Draft, dataset: Dataset | None) -> None:
    setting(
        st.number_input,
        draft,
        "area_km",
        value=None,
        step=1.0,
        format="%g",
        placeholder=_default(draft, dataset, "area_km"),
        help="Each area is a square of this width. Wider areas test the model farther from its training rows.",
    )


def _default(draft: Draft, dataset: Dataset | None, name: str) -> str:
    if dataset is None:
        return "Auto"
    return f"Auto: {draft.remember('default sizes', dataset.choices, lambda: sizes_by_default(dataset))[name]:,g}"
