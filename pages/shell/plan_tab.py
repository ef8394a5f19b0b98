"""Planning how many rows to collect, before there are any."""

from typing import Any

import pandas as pd
import streamlit as st

from pages.shell import widgets
from pages.shell.forms import Form
from pages.shell.frame import bad_input_shown
from pages.shell.inputs import page_choice
from pages.shell.text import aside, headline
from splitsize_core.advice.planning import HoldoutPlan, TrainingPlan, plan_test_rows, plan_training_rows
from splitsize_core.output import plans
from splitsize_core.settings import number_between

_PREVALENCE = "Share of rows that are events (the prevalence)"
_PARAMETERS = "Parameters in the model"


def before_data(form: Form) -> None:
    outcomes = ("Yes or no", "A number")
    outcome = page_choice(
        st.radio, "What will the model predict?", form, "outcome", outcomes[0], outcomes, horizontal=True
    )
    with st.container():
        prevalence = _number(form, _PREVALENCE, 0.1) if outcome == "Yes or no" else None
    st.subheader("Rows to train on", anchor=False)
    _training_rows(form, prevalence)
    st.subheader("Rows to test on", anchor=False)
    _test_rows(form, prevalence)


def _training_rows(form: Form, prevalence: float | None) -> None:
    first, second, third = st.columns(3)
    with first:
        meaning = "Every term that you will try. A category counts one for each level after its first."
        parameters = page_choice(st.number_input, _PARAMETERS, form, "parameters", 20, step=1, help=meaning)
    with second:
        known = "R²"
        if prevalence is not None:
            known = page_choice(st.selectbox, "The score you know", form, "known", "AUC", ("AUC", "Cox-Snell R²"))
    label = f"Expected {known}"
    with second if prevalence is None else third:
        expected = _number(form, label, {"AUC": 0.8, "R²": 0.3}.get(known, 0.1))
    score: dict[str, Any] = {"auc" if known == "AUC" else "r2": expected}
    with (
        st.container(),
        bad_input_shown({"parameters": _PARAMETERS, "prevalence": _PREVALENCE, "auc": label, "r2": label}),
    ):
        _show_plan(plan_training_rows(parameters=parameters, prevalence=prevalence, **score), "training_rows")


def _test_rows(form: Form, prevalence: float | None) -> None:
    first, second, third = st.columns(3)
    metrics = {"RMSE": "rmse"} if prevalence is None else {"AUC": "roc_auc", "Accuracy": "accuracy"}
    with first:
        usual = next(iter(metrics))
        metric = page_choice(st.selectbox, "What the test measures", form, f"metric-{usual}", usual, list(metrics))
    labels = {"score": f"{metric} expected on the test", "margin": f"Margin wanted for {metric} (±)"}
    with second:
        score = _number(form, labels["score"], {"AUC": 0.8, "Accuracy": 0.9, "RMSE": 10.0}[metric])
    with third:
        margin = _number(form, labels["margin"], 0.5 if metric == "RMSE" else 0.02)
    with bad_input_shown(labels | {"prevalence": _PREVALENCE}):
        if metric == "AUC" and score < 0.5:
            # Guessing scores 0.5, so less is a slip of the hand.
            number_between("score", score, 0.5, 1)
        plan = plan_test_rows(metric=metrics[metric], score=score, margin=margin, prevalence=prevalence)
        _show_plan(plan, "test_rows")
        widgets.chart(plans.margin_by_rows(plan), "plan")


def _number(form: Form, label: str, default: float) -> float:
    return float(page_choice(st.number_input, label, form, label, default, step=0.01, format="%g"))


def _show_plan(plan: TrainingPlan | HoldoutPlan, name: str) -> None:
    headline(plans.plan_sentence(plan))
    aside(*plan.assumptions)
    with st.expander("Every criterion"):
        widgets.table(pd.DataFrame(plan.criteria.items(), columns=["So that", "Rows"]), name)
