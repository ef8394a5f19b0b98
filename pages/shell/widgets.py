"""Widgets whose value lives in the workspace, and the ways to show charts, tables and notices."""

from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pages.shell.text import aside, literal, problem, say
from pages.shell.workspace import Source
from splitsize_core.errors import Notice, Remedy, SplitsizeError
from splitsize_core.output.spreadsheets import changed_cells_sentence, safe_csv
from splitsize_core.output.tables import as_text

Changes = Callable[[Any], dict[str, Any]]
_OWN_VALUE = object()


def start_run() -> None:
    st.session_state["drawn-before"], st.session_state["drawn"] = st.session_state.get("drawn", set()), set()


def setting(
    widget: Callable[..., Any],
    label: str,
    source: Source,
    name: str,
    *args: Any,
    shown: Any = _OWN_VALUE,
    changes: Changes | None = None,
    then: Callable[[], None] = lambda: None,
    **options: Any,
) -> None:
    """A widget for one setting. `shown` is what it displays, and `changes` turns an entry into settings."""

    def apply(entry: Any) -> None:
        source.change(**(changes(entry) if changes else {name: entry}))
        then()

    value = getattr(source.settings, name) if shown is _OWN_VALUE else shown
    _bound(widget, label, source, name, value, apply, args, options)


def page_choice(
    widget: Callable[..., Any], label: str, source: Source, name: str, default: Any, *args: Any, **options: Any
) -> Any:
    """A widget for a choice that is not itself a setting. Returns its value."""
    value = source.page_choices.get(name, default)
    _bound(widget, label, source, name, value, lambda entry: source.page_choices.update({name: entry}), args, options)
    return value


def _bound(
    widget: Callable[..., Any],
    label: str,
    source: Source,
    name: str,
    value: Any,
    apply: Callable[[Any], None],
    args: tuple[Any, ...],
    options: dict[str, Any],
) -> None:
    key = f"choice-{name}"

    def on_change() -> None:
        source.refused.pop(name, None)
        try:
            apply(st.session_state[key])
        except SplitsizeError as error:
            source.refused[name] = st.session_state[key], str(error)

    entry, reason = source.refused.pop(name, (value, None))
    # What was typed stays in its box, to be mended; a refused pick goes back to the value in force.
    if reason and widget == st.text_input:
        value, source.refused[name] = entry, (entry, reason)
    # Setting a value interrupts typing, so it is done only when it differs or the browser has no such widget yet.
    if key not in st.session_state["drawn-before"] or key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    st.session_state["drawn"].add(key)
    widget(label, *args, key=key, on_change=on_change, **options)
    if reason:
        problem(reason)


def upload(label: str, **options: Any) -> tuple[str, bytes] | None:
    """A new file's name and content, once. The uploader's own copy is removed, so that idle data can leave memory."""
    count = f"uploads-{label}"
    file = st.file_uploader(label, key=f"{count}-{st.session_state.get(count, 0)}", **options)
    if file is None:
        return None
    st.session_state[count] = st.session_state.get(count, 0) + 1
    context = get_script_run_ctx()
    if context is not None and hasattr(context.uploaded_file_mgr, "remove_file"):
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
    return PurePosixPath(file.name).name, file.getvalue()


def chart(figure: go.Figure, name: str) -> None:
    tools: dict[str, Any] = {"modeBarButtons": [["toImage", "resetScale2d"]], "displaylogo": False}
    # Without a template of its own, a chart follows the page's light or dark theme.
    figure.update_layout(template="streamlit")
    st.plotly_chart(figure, key=name, config=tools | ({"displayModeBar": False} if name == "split" else {}))


def load_charts_early() -> None:
    """Streamlit loads its 5 MB of chart code at the first chart, when the fits have taken every core."""
    for script in Path(st.__file__).parent.glob("static/static/js/PlotlyChart.*.js"):
        address = f"new URL('{script.name}', document.querySelector('script[type=module][src]').src)"
        st.html(f"<script>import({address})</script>", unsafe_allow_javascript=True)


def table(frame: pd.DataFrame, name: str) -> None:
    def look(title: str) -> Any:
        if frame[title].dtype.kind in "if":
            return {"alignment": "right"}
        # Streamlit's own fitting passes over a long cell among short ones, and clips it.
        return {"width": min(24 + 7 * max(len(str(cell)) for cell in [title, *frame[title]]), 600)}

    looks = {title: look(title) for title in frame.columns}
    height: Any = "content" if len(frame) <= 16 else "auto"
    st.dataframe(as_text(frame), hide_index=True, column_config=looks, height=height, width="content")
    csv_button(frame, name, "Download as CSV", type="tertiary")


def csv_button(frame: pd.DataFrame, name: str, label: str, **options: Any) -> None:
    content, changed = safe_csv(frame)
    download(label, content, f"{name}.csv", "text/csv", **options)
    if changed:
        aside(changed_cells_sentence(changed))


def download(label: str, content: bytes | Callable[[], bytes], file_name: str, mime: str, **options: Any) -> None:
    st.download_button(
        label,
        content,
        file_name,
        mime,
        f"download-{file_name}",
        on_click="ignore",
        icon=":material/download:",
        **options,
    )


def notices(found: Iterable[Notice], settle: Callable[[Remedy], None] | None = None, *, key: str = "notice") -> None:
    """Each notice, with its remedies as buttons where there is a way to apply them."""
    for place, notice in enumerate(found):
        decided = notice.severity == "info"
        with st.container(gap="xsmall", horizontal=decided, vertical_alignment="center"):
            if decided:
                say(notice.message)
            elif notice.severity == "grave":
                problem(notice.message)
            else:
                st.warning(literal(notice.message), icon=":material/warning:")
            if settle is not None and notice.remedies:
                with st.container(horizontal=True, gap="xsmall", width="content"):
                    for number, remedy in enumerate(notice.remedies):
                        st.button(
                            literal(remedy.label),
                            f"{key}-{notice.code}-{place}-{number}",
                            on_click=settle,
                            args=[remedy],
                        )
