"""The line under the target for a weight, an exposure and a follow-up time. Most files have none, and show none."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from pages.state.draft import Draft
from pages.state.screen_words import LABELS
from pages.widgets.inputs import bound
from splitsize_core.api.data import Dataset, Table
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.settings import OPTIONS

_ROLES = ("weight", "exposure", "follow_up")
_HELP = {
    "follow_up": "How long each row was followed, until the event or until it was lost. Without it, the question is "
    "whether the event was ever seen.",
    "within": "In the unit of the follow-up time. Empty the box for the longest round time by which few rows are lost.",
}


def row_choices(draft: Draft, table: Table, dataset: Dataset | None) -> None:
    in_force, notices = draft.in_force, dataset.notices if dataset else ()
    # A box stays once the user has emptied it, so that the column can be chosen again.
    seen = draft.page_choices.get("row_roles", {})
    roles = [
        role
        for role in _ROLES
        if getattr(in_force, role) or _is_offered(role, notices) or seen.get(role) == in_force.target
    ]
    draft.page_choices["row_roles"] = seen | dict.fromkeys(roles, in_force.target)
    boxes = [partial(_column, draft, table, role) for role in roles]
    if in_force.follow_up or in_force.within:
        boxes.append(partial(_within, draft, dataset))
    for column, box in zip(st.columns(max(len(boxes), 3)) if boxes else [], boxes, strict=False):
        with column:
            box()


def _is_offered(role: str, notices: Iterable[Notice]) -> bool:
    changes = (remedy.changes for notice in notices for remedy in notice.remedies)
    return any(each.get(role) and "target" not in each for each in changes)


def _column(draft: Draft, table: Table, role: str) -> None:
    settings, chosen = draft.settings, getattr(draft.in_force, role)
    names = [name for name in table.cells.columns if name != settings.target]

    def choose(name: str | None) -> None:
        lists = {each: [other for other in getattr(settings, each) if other != name] for each in ("exclude", "include")}
        _try(draft, {role: name, **lists} | ({"within": None} if role == "follow_up" else {}))
        with suppress(SplitsizeError):
            _turn_down(draft, role)

    help_text = _HELP.get(role, OPTIONS[role].meaning)
    bound(
        st.selectbox, LABELS[role], draft, role, chosen, choose, names, index=None, placeholder="None", help=help_text
    )


def _turn_down(draft: Draft, role: str) -> None:
    """The study would fill an emptied box again. Its column is left out, where the notice offers that."""
    for notice in draft.dataset().notices:
        if role in (notice.applied or ()):
            ways = [remedy.changes for remedy in notice.remedies if remedy.changes.get(role, "") is None]
            draft.change(**(ways[0] if ways else notice.undo or {}))


def _within(draft: Draft, dataset: Dataset | None) -> None:
    shown = dataset.summary.within if dataset else draft.settings.within

    def choose(within: float | None) -> None:
        _try(draft, {"within": within})

    options: dict[str, Any] = {"value": None, "step": 1.0, "format": "%g", "help": _HELP["within"]}
    bound(st.number_input, LABELS["within"], draft, "within", shown, choose, **options)


def _try(draft: Draft, changes: dict[str, Any]) -> None:
    """A change that would make a usable file unusable is refused under its box, and the earlier choice stays."""
    was_usable, before = draft.trouble() is None, draft.settings
    draft.change(**changes)
    if was_usable and (trouble := draft.trouble()):
        draft.settings = before
        raise SplitsizeError(trouble)
