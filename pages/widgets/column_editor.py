"""What each column holds, whether it is used, and as what."""

from typing import Any

import pandas as pd
import streamlit as st

from pages.state.draft import Draft
from pages.widgets.inputs import page_choice
from pages.widgets.text import aside, say
from splitsize_core.api.data import Dataset, Table, column_profiles, folded
from splitsize_core.settings import KINDS, READING_FIELDS
from splitsize_core.wording import counted, whole_percent

_LINES_IN_VIEW, _LINE_PIXELS = 14, 35
_MOST_NAMED = 6
_EDITOR = "column-editor"
_BARS = "Numbers and dates run from the least to the greatest. Other values stand with the commonest first."
_GAPS = "The share of rows with no value. For a column that is used, rows that were dropped do not count."


def column_editor(draft: Draft, table: Table, dataset: Dataset | None) -> None:
    lines = _lines(draft, table, dataset)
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
        disabled=[title for title in lines if title not in ("Use", "Kind")],
        column_config={
            "Use": st.column_config.CheckboxColumn(width=60),
            "Distribution": st.column_config.BarChartColumn(width=130, y_min=0, y_max=1, color="blue", help=_BARS),
            "Gaps": st.column_config.TextColumn(width=60, alignment="right", help=_GAPS),
            "Kind": st.column_config.SelectboxColumn(width=90, options=KINDS, required=True),
            "Note": st.column_config.TextColumn(width=260),
        },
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
        aside(f'The list under "The columns" below has the {counted(others, "other column")}.')


def _lines(draft: Draft, table: Table, dataset: Dataset | None) -> pd.DataFrame:
    settings, data = draft.settings, dataset.summary if dataset else None
    depends_on = dataset or settings.pick((*READING_FIELDS, "kinds", "missing_codes", "series"))
    lines = draft.remember("profiles", depends_on, lambda: _profiles(draft, table, dataset)).copy()
    left_out = {*settings.exclude, settings.target}
    why = {f"{settings.target}": "the target", **(data.excluded if data else {})}
    lines.insert(0, "Use", [name in data.features if data else name not in left_out for name in lines["Column"]])
    return lines.assign(Note=[why.get(name, "") for name in lines["Column"]])


def _profiles(draft: Draft, table: Table, dataset: Dataset | None) -> pd.DataFrame:
    known = (dataset.features, dataset.summary.features) if dataset else (None, {})
    lines = []
    for name, found in column_profiles(table, draft.settings, *known).items():
        tallest = max(found.counts, default=1)
        bars = [count / tallest for count in found.counts]
        lines.append((name, bars, whole_percent(found.gaps), found.span, found.kind))
    return pd.DataFrame(lines, columns=["Column", "Distribution", "Gaps", "Values", "Kind"])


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
