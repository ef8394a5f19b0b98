"""Which columns are used, and as what."""

from typing import Any

import pandas as pd
import streamlit as st

from pages.state.draft import Draft
from pages.widgets.inputs import page_choice
from pages.widgets.text import aside, say
from splitsize_core.api.data import DataSummary, Table, column_kinds, folded
from splitsize_core.settings import KINDS, READING_FIELDS
from splitsize_core.wording import counted

_LINES_IN_VIEW, _LINE_PIXELS = 14, 35
_MOST_NAMED = 6
_EDITOR = "column-editor"


def column_editor(draft: Draft, table: Table, data: DataSummary | None) -> None:
    lines = _lines(draft, table, data)
    used = int(lines["Use"].sum())
    if len(lines) > _LINES_IN_VIEW:
        lines = _found(draft, lines)
    aside(f"{used:,} of {len(table.cells.columns):,} columns are used to predict from.")
    key = _editor_key(lines)

    def apply() -> None:
        for line, edit in st.session_state[key]["edited_rows"].items():
            shown = lines.iloc[int(line)]
            if edit.get("Kind", shown["Kind"]) != shown["Kind"]:
                draft.change(kinds=draft.settings.kinds | {shown["Column"]: edit["Kind"]})
            if edit.get("Use", shown["Use"]) != shown["Use"]:
                _use(draft, [shown["Column"]], edit["Use"])

    st.data_editor(
        lines,
        hide_index=True,
        disabled=["Column", "Note"],
        column_config={"Kind": st.column_config.SelectboxColumn(options=KINDS, required=True)},
        height=(_LINES_IN_VIEW + 1) * _LINE_PIXELS if len(lines) > _LINES_IN_VIEW else "content",
        key=key,
        on_change=apply,
    )


def left_out_by_user(draft: Draft, names: list[str]) -> None:
    st.subheader("Left out by you", anchor=False)
    for place, name in enumerate(names[:_MOST_NAMED]):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            say(name)
            st.button("Put it back", f"put-back-{place}", on_click=_use, args=(draft, [name], True))
    if others := len(names[_MOST_NAMED:]):
        aside(f'The list under "Columns" below has the {counted(others, "other column")}.')


def _lines(draft: Draft, table: Table, data: DataSummary | None) -> pd.DataFrame:
    settings = draft.settings
    depends_on = settings.pick((*READING_FIELDS, "kinds", "missing_codes", "series"))
    # The features have been read already, which in a wide table takes seconds.
    known = data.features if data else {}
    others = [name for name in table.cells.columns if name not in known]
    found = known | draft.remember("kinds", (depends_on, others), lambda: column_kinds(table, settings, others))
    kinds, left_out = {name: found[name] for name in table.cells.columns}, {*settings.exclude, settings.target}
    why = {f"{settings.target}": "the target", **(data.excluded if data else {})}
    used = [name in data.features if data else name not in left_out for name in kinds]
    notes = [why.get(name, "") for name in kinds]
    return pd.DataFrame({"Column": list(kinds), "Use": used, "Kind": list(kinds.values()), "Note": notes})


def _found(draft: Draft, lines: pd.DataFrame) -> pd.DataFrame:
    """A search box, and buttons that act on all that it finds."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        typed = page_choice(
            st.text_input, "Find columns", draft, "find", "", placeholder="Parts of names, between commas", width=320
        )
        if parts := [folded(part) for part in typed.split(",") if part.strip()]:
            lines = lines[[any(part in folded(name) for part in parts) for name in lines["Column"]]]
        which = f"these {len(lines):,}" if parts else "all"
        # Columns that were left out for a reason, such as an ID, are put back only one at a time.
        left_out = list(lines["Column"][lines["Column"].isin(draft.settings.exclude)])
        used = list(lines["Column"][lines["Use"]])
        st.button(f"Use {which}", "use-columns", on_click=_use, args=(draft, left_out, True), disabled=not left_out)
        st.button(f"Leave out {which}", "drop-columns", on_click=_use, args=(draft, used, False), disabled=not used)
    return lines.reset_index(drop=True)


def _use(draft: Draft, names: list[str], use: bool) -> None:
    now = draft.settings
    names = [name for name in names if name not in (now.target, now.group, now.time)]
    changed, were_left_out = set(names), set(now.exclude)
    exclude, include = ([other for other in some if other not in changed] for some in (now.exclude, now.include))
    if use:
        include += [name for name in names if name not in were_left_out]
    else:
        exclude += names
    draft.change(exclude=exclude, include=include)


def _editor_key(lines: pd.DataFrame) -> str:
    """The same key keeps the editor's scroll position. A new one clears edits that are no longer in force."""
    number, names = st.session_state.get(_EDITOR, (0, []))
    edits: dict[int, dict[str, Any]] = st.session_state.get(f"{_EDITOR}-{number}", {}).get("edited_rows", {})
    cells = [(int(line), title, value) for line, edit in edits.items() for title, value in edit.items()]
    if names != list(lines["Column"]) or any(lines.loc[line, title] != value for line, title, value in cells):
        number += 1
    st.session_state[_EDITOR] = number, list(lines["Column"])
    return f"{_EDITOR}-{number}"
