"""Sizing a test from a file of predictions."""

import streamlit as st

from pages.shell import advice_choices, file_choices, widgets
from pages.shell.draft import Draft
from pages.shell.frame import bad_input_shown
from pages.shell.inputs import page_choice, setting
from pages.shell.text import aside, headline, note, say
from pages.shell.workspace import Workspace
from splitsize_core.data import Table, named_like_prediction, suggest_actual
from splitsize_core.holdout_study import HoldoutStudy, study_predictions
from splitsize_core.output.document import as_text


def from_predictions(own: Workspace) -> None:
    say("Upload rows that the model was not trained on, with the actual values and its predictions.")
    if file := widgets.upload("A file of predictions"):
        own.predictions = Draft("predictions", upload=file, suggest=suggest_actual)
        st.rerun()
    draft = own.predictions
    if draft.upload is None:
        if draft.expired:
            note(f"The upload of {draft.expired[0]} expired while it was not in use. Upload it again.")
        return
    table = file_choices.opened(draft)
    with st.container():
        if table is not None:
            _scored(draft, table)
    with st.expander("The file, and how it is read", expanded=table is None):
        file_choices.reading(draft, table)
        if table is not None:
            file_choices.preview(table)


def _scored(draft: Draft, table: Table) -> None:
    aside(f"{table.name}: {len(table.cells):,} rows.")
    columns = _prediction_columns(draft, table)
    choices, study = st.container(), None
    with bad_input_shown():
        if columns:
            depends_on = columns, draft.settings
            study = draft.remember("study", depends_on, lambda: study_predictions(table, columns, draft.settings))
            _show_score(draft, study)
        else:
            st.info("Choose the column that holds the predictions.")
    if columns:
        with choices:
            file_choices.task_and_metric(draft, study._data if study else None)


def _prediction_columns(draft: Draft, table: Table) -> list[str]:
    actual, predicted, grouped = st.columns(3)
    with actual:
        file_choices.target(draft, table, "Actual values")
    others = [name for name in table.cells.columns if name != draft.settings.target]
    likely = others if len(others) == 1 else [name for name in others if named_like_prediction(name)]
    chosen = draft.page_choices.get("columns", likely if len(likely) == 1 else [])
    draft.page_choices["columns"] = [name for name in chosen if name in others]
    with predicted:
        meaning = "One column, or one for each class. Add a second model's to compare the two."
        columns: list[str] = page_choice(st.multiselect, "Predictions", draft, "columns", [], others, help=meaning)
    with grouped:
        setting(
            st.selectbox, draft, "group", others, label="Subject, if rows share one", index=None, placeholder="None"
        )
    return columns


def _show_score(draft: Draft, study: HoldoutStudy) -> None:
    first, *rest = study._sentences()
    headline(first)
    say(*rest)
    widgets.notices(study.notices, lambda remedy: draft.change(**remedy.changes))
    advice_choices.margin(
        draft,
        study._metric.label,
        study._metric.default_margin(study.score.mean),
        draft.settings.margin,
        lambda wanted: draft.change(margin=wanted),
    )
    widgets.chart(study.figure(), "predictions")
    widgets.table(study._readable_curve(), "holdout_curve")
    widgets.download("Download as JSON", as_text(study.to_dict()).encode(), "holdout.json", "application/json")
