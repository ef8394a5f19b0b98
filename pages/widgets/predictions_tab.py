"""Sizing a test from a file of predictions."""

from functools import partial

import streamlit as st

from pages.state.draft import Draft
from pages.state.workspace import Workspace
from pages.widgets import advice_choices, elements, file_choices, metric_choices
from pages.widgets.frame import bad_input_shown, link
from pages.widgets.inputs import bound, page_choice, setting
from pages.widgets.text import aside, headline, literal, note, say
from splitsize_core.choices import check_targets, metric_in_force
from splitsize_core.data import Table, named_like_prediction
from splitsize_core.data.wording import quoted
from splitsize_core.errors import Remedy
from splitsize_core.holdout_study import HoldoutStudy, study_predictions
from splitsize_core.output.document import as_text
from splitsize_core.settings import READING_FIELDS


def from_predictions(own: Workspace) -> None:
    say("Upload rows that the model was not trained on, with the actual values and its predictions.")
    if file := elements.upload("A file of predictions"):
        own.open_predictions(file)
        st.rerun()
    with st.container():
        if other := file_choices.opened_anyway(own.predictions):
            own.predictions = other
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
            link(own, "check_split", "Check the split behind these predictions")
    with st.expander("The file, and how it is read", expanded=file_choices.reading_went_wrong(draft, table)):
        file_choices.reading(draft, table)
        if table is not None:
            file_choices.preview(table)


def _scored(draft: Draft, table: Table) -> None:
    aside(f"{table.name}: {len(table.cells):,} rows.")
    columns = _prediction_columns(draft, table)
    choices, study = st.container(), None
    with bad_input_shown():
        if columns:
            study = _study(draft, table, columns)
            _show_score(draft, study)
        else:
            st.info("Choose the column that holds the predictions.")
    if columns:
        with choices:
            file_choices.task_and_metric(draft, study.data if study else None)
            _further_choices(draft, table, study)


def _further_choices(draft: Draft, table: Table, study: HoldoutStudy | None) -> None:
    """Without a study they stay on show, as one of them may be what was refused."""
    settings = draft.settings
    others = [name for name in table.cells.columns if name != settings.target]
    measure = study.metric if study else metric_in_force(settings, None)
    with st.expander("A claim to prove, segments, and time"):
        claim, *columns = st.columns(3)
        with claim:
            metric_choices.claim(draft, measure, settings.claim, draft.change)
        for column, role in zip(columns, ("segment", "time"), strict=True):
            with column:
                setting(st.selectbox, draft, role, others, index=None, placeholder="None")


def _study(draft: Draft, table: Table, columns: list[str]) -> HoldoutStudy:
    # A pairing is about these columns and this target's classes, and means nothing for others.
    about = columns, draft.settings.pick((*READING_FIELDS, "target", "task"))
    if draft.page_choices.get("paired") != about:
        draft.page_choices |= {"paired": about, "classes": {}}
    classes = draft.page_choices["classes"]
    return draft.remember(
        "study",
        (columns, classes, draft.settings),
        lambda: study_predictions(table, columns, draft.settings, classes=classes),
    )


def _pairing(draft: Draft, study: HoldoutStudy) -> None:
    """The class that each column of scores is for."""
    classes, models = study.classes, study.models

    def pair(chosen: dict[str, str]) -> None:
        draft.page_choices["classes"] = chosen

    def choose(column: str, label: str) -> None:
        # Within one model the two columns trade classes, so that every class keeps a column.
        own = next(model.pairing for model in models if column in model.columns)
        pair(classes | {other: own[column] for other in own if own[other] == label} | {column: label})

    with st.container(horizontal=True):
        if study.suggested_classes:
            st.button("Use the suggested classes", on_click=pair, args=[study.suggested_classes])
        if any(model.basis == "order" for model in models):
            st.button("These classes are right", on_click=pair, args=[classes])
    doubtful = bool(study.suggested_classes) or any(model.basis == "order" for model in models)
    with st.expander("Which class each column is for", expanded=doubtful), st.container(horizontal=True):
        for column, label in classes.items():
            title, labels = literal(f"Class of {quoted(column)}"), list(study.data.classes)
            bound(st.selectbox, title, draft, f"class-{column}", label, partial(choose, column), labels, width=220)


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
    def settle(remedy: Remedy) -> None:
        draft.change(**remedy.changes)

    with st.container():
        elements.notices([notice for notice in study.notices if notice.severity == "grave"], settle, key="grave")
    first, *rest = study.sentences()
    headline(first)
    say(*rest)
    with st.container():
        elements.notices([notice for notice in study.notices if notice.severity != "grave"], settle)
    with st.container():
        if study.classes:
            _pairing(draft, study)
    metric, wanted = study.metric, study.target_margin if draft.settings.margin else None

    def choose_margin(entry: float | str | None) -> None:
        # It is refused here, as a study that fails would take this box off the page.
        check_targets(draft.settings.change(margin=entry), metric)
        draft.change(margin=entry)

    advice_choices.margin(draft, metric.label, metric.default_margin(study.score.mean), wanted, choose_margin)
    with st.container():
        if len(study.segments):
            elements.chart(study.figure("segments"), "segments", own_height=True)
            elements.table(study.readable_segments(), "segments")
    elements.chart(study.figure(), "predictions")
    elements.table(study.readable_curve(), "holdout_curve")
    elements.download("Download as JSON", as_text(study.to_dict()).encode(), "holdout.json")
