"""Sizing a split from a model's own predictions, or before any data exists."""

import streamlit as st

from pages.widgets.frame import bad_input_shown, page
from pages.widgets.plan_tab import before_data
from pages.widgets.predictions_tab import from_predictions

with page("without_training", "Size a split without training here") as own:
    predictions, no_data = st.tabs(["I have predictions", "I have no data yet"], key="tab", bind="query-params")
    with predictions, bad_input_shown():
        from_predictions(own)
    with no_data:
        before_data(own.plan)
