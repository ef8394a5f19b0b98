"""Planning how many rows to collect, before there are any."""

from typing import Any

import pandas as pd
import streamlit as st

from pages.state.forms import Form
from pages.widgets import elements
from pages.widgets.frame import bad_input_shown
from pages.widgets.inputs import page_choice
from pages.widgets.text import aside, headline
from splitsize_core import HoldoutPlan, TrainingPlan, plan_comparison_rows, plan_test_rows, plan_training_rows
from splitsize_core.present.sentences import plans

_PREVALENCE = "Share of rows that are events (the prevalence)"
_PARAMETERS = "Parameters in the model"
_CALIBRATION = {"Calibration slope": "calibration_slope", "Observed over expected": "observed_to_expected"}
_MEAN_LABELS = {
    "mean": "Its mean, if known",
    "sd": "Its standard deviation",
    "mean_margin": "Margin for the mean (a share)",
}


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
    with st.expander("Items to show a difference between two models"):
        _comparison_rows(form)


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
    given: dict[str, Any] = {"auc" if known == "AUC" else "r2": expected}
    with st.container():
        if prevalence is None:
            given |= _about_the_mean(form)
    with (
        st.container(),
        bad_input_shown(
            {"parameters": _PARAMETERS, "prevalence": _PREVALENCE, "auc": label, "r2": label} | _MEAN_LABELS
        ),
    ):
        _show_plan(plan_training_rows(parameters=parameters, prevalence=prevalence, **given), "training_rows")


def _about_the_mean(form: Form) -> dict[str, float | None]:
    """All three may stay empty, which leaves out the criterion that the mean be known well."""
    given = {}
    for column, (name, label) in zip(st.columns(3), _MEAN_LABELS.items(), strict=True):
        with column:
            usual = "0.1" if name == "mean_margin" else "Optional"
            given[name] = page_choice(
                st.number_input, label, form, name, None, value=None, format="%g", placeholder=usual
            )
    return given


def _test_rows(form: Form, prevalence: float | None) -> None:
    first, second, third, fourth = st.columns(4)
    metrics = {"RMSE": "rmse"} if prevalence is None else {"AUC": "roc_auc", "Accuracy": "accuracy", **_CALIBRATION}
    with first:
        usual = next(iter(metrics))
        metric = page_choice(st.selectbox, "What the test measures", form, f"metric-{usual}", usual, list(metrics))
    of_calibration = metric in _CALIBRATION
    scored_by, named = ("AUC", metric.lower()) if of_calibration else (metric, metric)
    labels = {"score": f"{scored_by} expected on the test", "margin": f"Margin wanted for {named} (±)"}
    with second:
        score = _number(form, labels["score"], {"AUC": 0.8, "Accuracy": 0.9, "RMSE": 10.0}[scored_by])
    with third:
        meaning = "A number such as 0.02, or a percentage such as 2%. With a claim too, the test must meet both."
        usual = "0.5" if metric == "RMSE" else "0.1" if of_calibration else "0.02"
        margin = page_choice(st.text_input, labels["margin"], form, labels["margin"], usual, help=meaning).strip()
    labels["claim"] = f"Or prove {metric} {'below' if metric == 'RMSE' else 'above'}"
    with fourth:
        claim = None
        if not of_calibration:
            looks: dict[str, Any] = {"value": None, "format": "%g", "placeholder": "No claim"}
            claim = page_choice(st.number_input, labels["claim"], form, labels["claim"], None, **looks)
    with bad_input_shown(labels | {"prevalence": _PREVALENCE}):
        plan = plan_test_rows(
            metric=metrics[metric], score=score, prevalence=prevalence, margin=margin or None, claim=claim
        )
        _show_plan(plan, "test_rows")
        elements.chart(plans.margin_by_rows(plan), "plan")


def _comparison_rows(form: Form) -> None:
    first, second, third = st.columns(3)
    labels = {
        "difference": "Difference to show",
        "accuracy": "The models' accuracy",
        "variance": "Or the variance of the difference",
    }
    with first:
        meaning = "The smallest difference in mean score that matters, such as 0.03 or 3%."
        difference = page_choice(st.text_input, labels["difference"], form, "difference", "0.03", help=meaning)
    with second:
        accuracy = _number(form, labels["accuracy"], 0.8)
    with third:
        meaning = "Of one model's score less the other's, from item to item. If you give it, the accuracy is not used."
        looks: dict[str, Any] = {"value": None, "format": "%g", "placeholder": "Not known", "help": meaning}
        variance = page_choice(st.number_input, labels["variance"], form, "variance", None, **looks)
    with bad_input_shown(labels):
        plan = plan_comparison_rows(difference=difference, variance=variance, accuracy=accuracy)
        headline(plans.plan_sentence(plan))
        aside(*plan.assumptions)


def _number(form: Form, label: str, default: float) -> float:
    return float(page_choice(st.number_input, label, form, label, default, step=0.01, format="%g"))


def _show_plan(plan: TrainingPlan | HoldoutPlan, name: str) -> None:
    headline(plans.plan_sentence(plan))
    aside(*plan.assumptions)
    with st.expander("Every criterion"):
        elements.table(pd.DataFrame(plan.criteria.items(), columns=["So that", "Rows"]), name)
