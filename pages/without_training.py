"""Sizing a split from a model's own predictions, or before any data exists."""

import streamlit as st

from pages.shell import sizing_tabs
from pages.shell.frame import bad_input_shown, page

with page("without_training", "Size a split without training here") as own:
    predictions, no_data = st.tabs(["I have predictions", "I have no data yet"])
    with predictions, bad_input_shown():
        sizing_tabs.from_predictions(own)
    with no_data:
        sizing_tabs.before_data()
