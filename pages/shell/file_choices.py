"""Widgets for how a file is read and what its columns are."""

from typing import Any

import pandas as pd
import streamlit as st

from pages.shell.frame import bad_input_shown
from pages.shell.text import aside
from pages.shell.widgets import setting
from pages.shell.workspace import Source
from splitsize_core.data import DataSummary, Table, column_kinds
from splitsize_core.modeling.metrics import METRICS, choose_metric, metrics_for
from splitsize_core.output import sentences
from splitsize_core.settings import CHOICES, DATA_FIELDS, KINDS, MAX_ROWS, TASKS

_PREVIEW_ROWS = 100
_TASK_NAMES = {"binary": "Two classes", "multiclass": "Several classes", "regression": "A number"}
_FOUND: dict[str, Any] = {"placeholder": "As found"}


def reading(source: Source, table: Table | None) -> None:
    """Overrides for how the file is read. Without a table, reading it has failed."""
    if table is not None:
        aside(sentences.reading_sentence(table.reading))
    picks = {
        "separator": ("Separator", list(sentences.MARK_NAMES.keys() - {"."})),
        "decimal": ("Decimal mark", CHOICES["decimal"]),
        "date_order": ("Dates", CHOICES["date_order"]),
    }
    for column, (name, (label, values)) in zip(st.columns(3), picks.items(), strict=True):
        with column:
            options = sorted({*values, getattr(source.settings, name)} - {None})
            setting(
                st.selectbox,
                label,
                source,
                name,
                options,
                index=None,
                format_func=lambda mark: sentences.MARK_NAMES.get(mark, mark),
                **_FOUND,
            )
    above, header, encoding = st.columns(3)
    with above:
        setting(st.number_input, "Lines above the table", source, "skip_rows", 0, MAX_ROWS, None, **_FOUND)
    with header:
        setting(st.number_input, "Rows of column names", source, "header_rows", 0, 5, None, **_FOUND)
    with encoding:
        setting(
            st.text_input,
            "Text encoding",
            source,
            "encoding",
            shown=source.settings.encoding or "",
            changes=lambda text: {"encoding": text.strip() or None},
            help="A name such as cp1251 or shift_jis.",
            **_FOUND,
        )


def opened(source: Source) -> Table | None:
    """The table, with a choice of sheet if it has several. If it cannot be read: why, and the overrides."""
    table = None
    with bad_input_shown(), st.spinner("Reading the file"):
        table = source.table()
        source.page_choices["sheets"] = table.sheets
    if len(sheets := source.page_choices.get("sheets", ())) > 1:
        shown = table.reading["sheet"] if table else source.settings.sheet
        setting(st.selectbox, "Sheet", source, "sheet", sheets, shown=shown)
    if table is None:
        with st.expander("How the file is read", expanded=True):
            reading(source, None)
    return table


def target(source: Source, table: Table, label: str) -> None:
    def changes(name: str) -> dict[str, Any]:
        settings = source.settings
        freed = {role: None for role in ("group", "time") if getattr(settings, role) == name}
        exclude = [column for column in settings.exclude if column != name]
        reset = dict.fromkeys(("task", "positive", "metric", "target_na", "margin", "tolerance"))
        return {"target": name, "exclude": exclude, **reset, **freed}

    setting(st.selectbox, label, source, "target", list(table.cells.columns), changes=changes)


def task_and_metric(source: Source, data: DataSummary | None) -> None:
    """Without a summary the target could not be read as it is, and another task may be the way out."""
    task = data.task if data else source.settings.task
    first, second, third = st.columns(3)
    with first:
        setting(
            st.selectbox,
            "Kind of target",
            source,
            "task",
            TASKS,
            shown=task,
            changes=lambda task: {"task": task} | dict.fromkeys(("positive", "metric", "margin", "tolerance")),
            format_func=_TASK_NAMES.get,
        )
    if task is None:
        return
    with second:
        metric(source, task)
    if data and task == "binary":
        with third:
            setting(st.selectbox, "Positive class", source, "positive", list(data.classes), shown=data.positive)


def metric(source: Source, task: str, **options: Any) -> None:
    suited = metrics_for(task)
    chosen = choose_metric(source.settings.metric if source.settings.metric in suited else None, task)
    if source.settings.metric not in (None, chosen.name):
        source.change(metric=None)
    setting(
        st.selectbox,
        "Metric",
        source,
        "metric",
        suited,
        shown=chosen.name,
        # A margin or tolerance is in the metric's own unit.
        changes=lambda name: {"metric": name, "margin": None, "tolerance": None},
        format_func=lambda name: sentences.capital(METRICS[name].label),
        help=sentences.metric_meaning(chosen),
        **options,
    )


def preview(table: Table) -> None:
    st.dataframe(table.cells.head(_PREVIEW_ROWS).astype("str"), hide_index=True, height=250, placeholder="")


def columns(source: Source, table: Table, data: DataSummary | None) -> None:
    settings = source.settings
    kinds = source.remember("kinds", settings.pick(DATA_FIELDS), lambda: column_kinds(table, settings))
    why = {f"{settings.target}": "the target", **(data.excluded if data else {})}
    used = [name in data.features if data else name not in (*settings.exclude, settings.target) for name in kinds]
    lines = pd.DataFrame(
        {
            "Column": list(kinds),
            "Use": used,
            "Kind": list(kinds.values()),
            "Note": [why.get(name, "") for name in kinds],
        }
    )
    # A new key after each edit, so that the editor always starts from the settings.
    key = f"columns-{source.page_choices.get('edits', 0)}"

    def apply() -> None:
        source.page_choices["edits"] = source.page_choices.get("edits", 0) + 1
        for line, edit in st.session_state[key]["edited_rows"].items():
            name, now = list(kinds)[int(line)], source.settings
            if "Kind" in edit:
                source.change(kinds=now.kinds | {name: edit["Kind"]})
            if "Use" in edit and name not in (now.target, now.group, now.time):
                exclude, include = ([other for other in names if other != name] for names in (now.exclude, now.include))
                if not edit["Use"]:
                    exclude.append(name)
                elif name not in now.exclude:
                    include.append(name)
                source.change(exclude=exclude, include=include)

    kind = st.column_config.SelectboxColumn(options=KINDS, required=True)
    st.data_editor(
        lines, hide_index=True, disabled=["Column", "Note"], column_config={"Kind": kind}, key=key, on_change=apply
    )
    codes, copies = st.columns(2)
    with codes:
        setting(
            st.multiselect,
            "Values that stand for missing",
            source,
            "missing_codes",
            settings.missing_codes,
            shown=list(settings.missing_codes),
            accept_new_options=True,
            placeholder="Type -999 or age=0",
        )
    with copies:
        names = {"keep": "Keep them", "together": "Keep copies on one side", "drop": "Drop the repeats"}
        setting(st.selectbox, "Repeated rows", source, "duplicates", CHOICES["duplicates"], format_func=names.get)
