"""The ways to take in a file, and to show charts, tables, downloads and notices."""

from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pages.state.draft import Upload
from pages.widgets.text import aside, caution, heading, headline, literal, problem, say, strong
from splitsize_core import Notice, Remedy
from splitsize_core.present import sentences
from splitsize_core.present.sections import Chart, Listing, Section, title_of

_MEDIA_TYPES = {
    ".csv": "text/csv",
    ".html": "text/html",
    ".json": "application/json",
    ".zip": "application/zip",
    ".gz": "application/gzip",
}


def upload(label: str, **options: Any) -> Upload | None:
    """A new file, once. The uploader's own copy is removed, so that idle data can leave memory."""
    count = f"uploads-{label}"
    file = st.file_uploader(label, key=f"{count}-{st.session_state.get(count, 0)}", **options)
    if file is None:
        return None
    st.session_state[count] = st.session_state.get(count, 0) + 1
    context = get_script_run_ctx()
    if context is not None and hasattr(context.uploaded_file_mgr, "remove_file"):
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
    return Upload(PurePosixPath(file.name).name, file.getvalue())


def section(items: Section) -> None:
    """Draw a topic's sentences, charts and tables."""
    styles: dict[str, Callable[[str], None]] = {"plain": say, "heading": heading, "headline": headline, "aside": aside}
    for item in items:
        if isinstance(item, Chart):
            chart(item.draw(), item.name, own_height=item.own_height)
        elif isinstance(item, Listing):
            table(*item)
        elif item.text:
            styles[item.style](item.text)


def chart(figure: go.Figure, name: str, *, own_height: bool = False) -> None:
    tools: dict[str, Any] = {"modeBarButtons": [["toImage", "zoom2d", "resetScale2d"]], "displaylogo": False}
    # Without a template of its own, a chart follows the page's light or dark theme.
    figure.update_layout(template="streamlit")
    # On a phone, a drag across a chart has to scroll the page.
    figure.update_layout(dragmode=False)
    with st.container(key=name, gap=None):
        if title := title_of(figure):
            # Plotly's own title cannot wrap to the width of the screen.
            strong(title)
            figure.update_layout(title=None, margin={"t": 28})
            if own_height:
                st.plotly_chart(figure, key=f"lines-{name}", config=tools)
            else:
                # The frame's style gives it more height on a phone, where the legend takes a line for each entry.
                st.plotly_chart(figure.update_layout(height=None), key=f"curves-{name}", config=tools, height="stretch")
        else:
            st.plotly_chart(figure, key=f"picture-{name}", config={"displayModeBar": False})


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
    st.dataframe(Listing(frame, name).as_text(), hide_index=True, column_config=looks, height=height, width="content")
    csv_button(Listing(frame, name), "Download as CSV", type="tertiary")


def csv_button(listing: Listing, label: str, **options: Any) -> None:
    content, changed = listing.as_csv()
    download(label, content, f"{listing.name}.csv", **options)
    aside(changed)


def download(label: str, content: bytes, file_name: str, **options: Any) -> None:
    """It takes bytes and no function. Streamlit deletes a function's file after any visitor's next two script runs,
    which can be before a slow browser has asked for it.
    """
    st.download_button(
        label,
        content,
        file_name,
        _MEDIA_TYPES[PurePosixPath(file_name).suffix],
        f"download-{file_name}",
        on_click="ignore",
        icon=":material/download:",
        **options,
    )


def decisions(found: Iterable[Notice], settle: Callable[[Remedy], None] | None, line: str = "") -> None:
    """What was decided unasked, as one calm line, with a button to undo each part and any other way to settle it.

    `line` says it in more words than the notices' own.
    """
    if not (applied := sentences.decisions_in(found)):
        return
    ways = [way for each in applied for way in (Remedy(sentences.undo_label(each), each.undo or {}), *each.remedies)]
    with st.container(key="decisions", gap="xsmall"):
        say(line or " ".join(notice.message for notice in applied))
        with st.container(horizontal=True, gap="xsmall"):
            for place, way in enumerate(ways if settle else ()):
                st.button(literal(way.label), f"undo-{place}-{way.label}", on_click=settle, args=[way])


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
                caution(notice.message)
            if settle is not None and notice.remedies:
                with st.container(horizontal=True, gap="xsmall", width="content"):
                    for number, remedy in enumerate(notice.remedies):
                        st.button(
                            literal(remedy.label),
                            f"{key}-{notice.code}-{place}-{number}",
                            on_click=settle,
                            args=[remedy],
                        )
