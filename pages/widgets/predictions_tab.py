"""Sizing a test and ranking models, from a file of predictions or of scores for single items."""

from functools import partial

import streamlit as st

from pages.state.draft import Draft
from pages.state.workspace import Workspace
from pages.widgets import advice_choices, elements, file_choices, item_choices, metric_choices
from pages.widgets.frame import bad_input_shown, link
from pages.widgets.inputs import bound, key_box, page_choice, setting
from pages.widgets.session import workspace_for_another_file
from pages.widgets.text import aside, caution, headline, literal, note, say
from splitsize_core.api.choices import check_targets, metric_in_force
from splitsize_core.api.data import Table, named_like_prediction
from splitsize_core.api.holdout import (
    HoldoutStudy,
    behaviour,
    forwarded,
    looks_like_item_scores,
    named_like_actual,
    score_columns,
    study_item_scores,
    study_predictions,
)
from splitsize_core.errors import Remedy
from splitsize_core.present.files.document import as_text
from splitsize_core.settings import READING_FIELDS
from splitsize_core.wording import quoted

_KINDS = ("Actual values and predictions", "Each model's score on each item")
_MOST_BOXES = 12


def from_predictions(own: Workspace) -> None:
    say(
        "Upload rows that no model was trained on, with the actual values and the predictions of one model or many.",
        "A file with each model's score on each item works too.",
    )
    if file := elements.upload("A file of predictions"):
        workspace_for_another_file(own).open_predictions(file)
        st.rerun()
    with st.container():
        if other := file_choices.opened_anyway(own.predictions):
            own.predictions.refused_upload = None
            workspace_for_another_file(own).predictions = other
            st.rerun()
    draft = own.predictions
    if draft.upload is None:
        if draft.expired:
            note(f"The upload of {draft.expired[0]} expired while it was not in use. Upload it again.")
        return
    table = file_choices.opened(draft)
    with st.container():
        if table is not None:
            aside(f"{table.name}: {len(table.cells):,} rows.")
            if _holds_item_scores(draft, table):
                _item_scores(draft, table)
            else:
                _scored(draft, table)
                link(own, "check_split", "Check the split behind these predictions")
    with st.expander("The file, and how it is read", expanded=file_choices.reading_went_wrong(draft, table)):
        file_choices.reading(draft, table)
        if table is not None:
            file_choices.preview(table)


def _holds_item_scores(draft: Draft, table: Table) -> bool:
    guess = draft.remember("holds", draft.settings.pick(READING_FIELDS), lambda: looks_like_item_scores(table))
    holds: bool = draft.page_choices.get("columns-hold-scores", guess)

    def choose(kind: str) -> None:
        # A metric, a margin and a claim are about one kind of score.
        draft.change(metric=None, margin=None, claim=None)
        draft.page_choices["columns-hold-scores"] = kind == _KINDS[True]

    bound(st.radio, "The file holds", draft, "holds", _KINDS[holds], choose, _KINDS, horizontal=True)
    return holds


def _item_scores(draft: Draft, table: Table) -> None:
    settings, study = draft.settings.change(target=None), None
    chosen = item_choices.columns(draft, table)
    choices = st.container()
    with bad_input_shown():
        study = draft.remember(
            "study",
            (chosen, settings),
            lambda: study_item_scores(
                table, chosen.scores, settings, item_column=chosen.item, model_column=chosen.model
            ),
        )
        _show_score(draft, study)
    with choices:
        _further_choices(draft, list(table.cells.columns), study)


def _scored(draft: Draft, table: Table) -> None:
    columns = _prediction_columns(draft, table)
    choices, study = st.container(), None
    with bad_input_shown():
        if columns:
            study = _study(draft, table, columns)
            _doubt_the_actual_values(draft, study)
            _show_score(draft, study)
        else:
            st.info("Choose the column that holds the predictions.")
    if columns:
        with choices:
            file_choices.task_and_metric(draft, study.data if study else None)
            _further_choices(draft, [name for name in table.cells.columns if name != draft.settings.target], study)


def _doubt_the_actual_values(draft: Draft, study: HoldoutStudy) -> None:
    """Columns of right and wrong look just like actual and predicted labels."""
    actual = str(draft.settings.target)
    labels = {name for notice in study.notices if notice.code == "hard_labels" for name in notice.columns}
    are_labels = study.data.task == "binary" and labels == set(study.data.features)
    if are_labels and actual == draft.guessed_target and not named_like_actual(actual):
        caution(f'{quoted(actual)} is taken for the actual values. If it is a model too, choose "{_KINDS[True]}".')


def _further_choices(draft: Draft, others: list[str], study: HoldoutStudy | None) -> None:
    """Show these widgets, even without a study, as one of them may have caused the error."""
    settings = draft.settings
    measure = study.metric if study else metric_in_force(settings, None)
    with st.expander("A claim to prove, segments, time, and weights"):
        claim, *columns = st.columns(4)
        with claim:
            metric_choices.claim(draft, measure, settings.claim, draft.change)
        for column, role in zip(columns, ("segment", "time", "weight"), strict=True):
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
        # Among many models, the columns in doubt come first, and a box for every column would fill the page.
        in_doubt = {column for model in models if model.basis == "order" for column in model.columns}
        in_doubt |= {column for column, label in study.suggested_classes.items() if label != classes[column]}
        shown = list(classes) if len(models) <= 2 else sorted(classes, key=lambda c: c not in in_doubt)[:_MOST_BOXES]
        if len(shown) < len(classes):
            aside(f"These are {len(shown)} of the {len(classes):,} columns, with any that are in doubt first.")
        for column in shown:
            label = classes[column]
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
        meaning = "For each model, one column or one for each class. Add more models, up to 500, to rank them."
        columns: list[str] = page_choice(st.multiselect, "Predictions", draft, "columns", [], others, help=meaning)
        if not columns and len(every := _possible_predictions(draft, table, likely)) > 1:
            choose_all = partial(draft.page_choices.update, columns=every)
            st.button(f"Use all {len(every):,} likely columns", on_click=choose_all, type="tertiary")
    with grouped:
        box = key_box(others, draft.settings.group)
        setting(st.selectbox, draft, "group", label="Subject, if rows share one", index=None, placeholder="None", **box)
    return columns


def _possible_predictions(draft: Draft, table: Table, named: list[str]) -> list[str]:
    """Those that are named like predictions, or else all that hold numbers."""
    about = draft.settings.pick((*READING_FIELDS, "target", "group", "time", "segment", "weight"))
    numbers = draft.remember("numbers", about, lambda: score_columns(table, draft.settings.change(target=None)))
    return named if len(named) > 1 else [name for name in numbers if name != draft.settings.target]


def _repeats(draft: Draft, study: HoldoutStudy) -> None:
    """The verdict says what was decided about rows that repeat a case. This undoes it, or brings it back."""
    if undo := next((notice.undo for notice in study.notices if notice.undo), None):
        st.button("Take each row by itself", on_click=partial(draft.change, **undo))
    elif draft.settings.by == "row":
        aside("As you chose, each row is taken by itself, even if rows repeat a case.")
        st.button("Take repeats together", on_click=partial(draft.change, by="auto"))


def _show_score(draft: Draft, study: HoldoutStudy) -> None:
    def settle(remedy: Remedy) -> None:
        draft.change(**remedy.changes)

    with st.container():
        elements.notices([notice for notice in study.notices if notice.severity == "grave"], settle, key="grave")
    first, *rest = study.sentences()
    headline(first)
    say(*rest)
    with st.container():
        _repeats(draft, study)
    with st.container():
        if len(leaderboard := study.readable_leaderboard()):
            elements.chart(study.figure("leaderboard"), "leaderboard", own_height=True)
            with st.expander("The leaderboard as a table"):
                elements.table(leaderboard, "leaderboard")
    with st.container():
        elements.notices([each for each in study.notices if each.severity != "grave" and not each.undo], settle)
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
    with st.container():
        elements.section(behaviour(study))
    elements.download("Download as JSON", as_text(forwarded(study).to_dict()).encode(), "holdout.json")
