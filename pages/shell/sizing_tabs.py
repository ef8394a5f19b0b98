"""The two tabs of the page that trains nothing."""

from typing import Any

import pandas as pd
import streamlit as st

from pages.shell import file_choices, study_choices, widgets
from pages.shell.frame import bad_input_shown
from pages.shell.text import aside, headline, say
from pages.shell.widgets import page_choice, setting
from pages.shell.workspace import Source, Workspace
from splitsize_core.advice.planning import HoldoutPlan, TrainingPlan, plan_test_rows, plan_training_rows
from splitsize_core.data import Table, named_like_prediction, suggest_actual
from splitsize_core.holdout_study import HoldoutStudy, study_predictions
from splitsize_core.output import plans
from splitsize_core.output.document import as_text

_KEPT: dict[str, Any] = {"persist_state": "session"}


def from_predictions(own: Workspace) -> None:
    say("Upload rows that the model was not trained on, with the actual values and its predictions.")
    if file := widgets.upload("A file of predictions"):
        own.predictions = Source(*file, suggest=suggest_actual)
        st.rerun()
    source = own.predictions
    if source.content is None or (table := file_choices.opened(source)) is None:
        return
    aside(f"{source.name}: {len(table.cells):,} rows.")
    columns = _prediction_columns(source, table)
    choices, study = st.container(), None
    with bad_input_shown():
        if columns:
            depends_on = columns, source.settings
            study = source.remember("study", depends_on, lambda: study_predictions(table, columns, source.settings))
            _show_score(source, study)
        else:
            st.info("Choose the column that holds the predictions.")
    if columns:
        with choices:
            file_choices.task_and_metric(source, study._data if study else None)
    with st.expander("The file, and how it is read"):
        file_choices.preview(table)
        file_choices.reading(source, table)


def _prediction_columns(source: Source, table: Table) -> list[str]:
    actual, predicted, grouped = st.columns(3)
    with actual:
        file_choices.target(source, table, "Actual values")
    others = [name for name in table.cells.columns if name != source.settings.target]
    likely = others if len(others) == 1 else [name for name in others if named_like_prediction(name)]
    chosen = source.page_choices.get("columns", likely if len(likely) == 1 else [])
    source.page_choices["columns"] = [name for name in chosen if name in others]
    with predicted:
        meaning = "One column, or one for each class. Add a second model's to compare the two."
        columns: list[str] = page_choice(st.multiselect, "Predictions", source, "columns", [], others, help=meaning)
    with grouped:
        setting(st.selectbox, "Subject, if rows share one", source, "group", others, index=None, placeholder="None")
    return columns


def _show_score(source: Source, study: HoldoutStudy) -> None:
    first, *rest = study._sentences()
    headline(first)
    say(*rest)
    widgets.notices(study.notices, lambda remedy: source.change(**remedy.changes))
    study_choices.margin(
        source, study._metric.label, study._metric.default_margin(study.score.mean), study.target_margin
    )
    widgets.chart(study.figure(), "predictions")
    widgets.table(study._readable_curve(), "holdout_curve")
    widgets.download("Download as JSON", as_text(study.to_dict()).encode(), "holdout.json", "application/json")


def before_data() -> None:
    outcome = st.radio(
        "What will the model predict?", ("Yes or no", "A number"), horizontal=True, key="plan-outcome", **_KEPT
    )
    prevalence = _number("Share of rows that are events (the prevalence)", 0.1) if outcome == "Yes or no" else None
    st.subheader("Rows to train on", anchor=False)
    first, second, third = st.columns(3)
    meaning = "Every term that you will try. A category counts one for each level after its first."
    parameters = first.number_input("Parameters in the model", value=20, key="plan-parameters", help=meaning, **_KEPT)
    known = (
        "R²"
        if prevalence is None
        else second.selectbox("The score you know", ("AUC", "Cox-Snell R²"), key="plan-known", **_KEPT)
    )
    with second if prevalence is None else third:
        expected = _number(f"Expected {known}", {"AUC": 0.8, "R²": 0.3}.get(known, 0.1))
    auc, r2 = (expected, None) if known == "AUC" else (None, expected)
    with bad_input_shown():
        _show_plan(plan_training_rows(parameters=parameters, auc=auc, r2=r2, prevalence=prevalence), "training_rows")

    st.subheader("Rows to test on", anchor=False)
    first, second, third = st.columns(3)
    metrics = {"RMSE": "rmse"} if prevalence is None else {"AUC": "roc_auc", "Accuracy": "accuracy"}
    label = first.selectbox("What the test measures", list(metrics), key=f"plan-metric-{outcome}", **_KEPT)
    with second:
        score = _number(f"{label} expected on the test", {"AUC": 0.8, "Accuracy": 0.9, "RMSE": 10.0}[label])
    with third:
        margin = _number(f"Margin wanted for {label} (±)", 0.5 if label == "RMSE" else 0.02)
    with bad_input_shown():
        plan = plan_test_rows(metric=metrics[label], score=score, margin=margin, prevalence=prevalence)
        _show_plan(plan, "test_rows")
        widgets.chart(plans.margin_by_rows(plan), "plan")


def _number(label: str, default: float) -> float:
    return float(st.number_input(label, value=default, step=0.01, format="%g", key=f"plan-{label}", **_KEPT))


def _show_plan(plan: TrainingPlan | HoldoutPlan, name: str) -> None:
    headline(plans.plan_sentence(plan))
    aside(*plan.assumptions)
    with st.expander("Every criterion"):
        widgets.table(pd.DataFrame(plan.criteria.items(), columns=["So that", "Rows"]), name)
