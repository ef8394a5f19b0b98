"""The question about what the model will predict."""

import numpy as np
import pandas as pd
import pytest

from splitsize_core.api.study.access import facts

QUESTION = "What will the model predict?"


def measurements():
    return pd.DataFrame(np.random.default_rng(0).normal(size=(300, 3)), columns=["a", "b", "outcome"])


def test_only_answers_that_the_file_has_columns_for_are_offered(dashboard):
    assert dashboard.upload(measurements()).find(QUESTION).options == ["New rows like these"]
    dashboard.find("Offer every answer", ["checkbox"]).check().run()
    assert len(dashboard.find(QUESTION).options) == 7


@pytest.mark.slow
def test_the_future_takes_the_only_date_and_a_horizon_in_its_unit(dashboard):
    days = pd.date_range("2020-01-01", periods=300)
    dashboard.upload(measurements().assign(year=days.year, month=days.month, day=days.day)).set(QUESTION, "time")
    assert dashboard.workspace.draft.settings.time == "year+month+day"
    assert dashboard.find("How far ahead, in days").placeholder == "Auto: 21"
    assert "at most 90" in dashboard.set("How far ahead", 200).words and not dashboard.button("Run the study")
    dashboard.set("How far ahead", 28).set("Model", "linear").press("Run the study")
    assert "The horizon is 28 days" in dashboard.finish().words


@pytest.mark.slow
def test_new_areas_take_the_coordinates_and_a_width(dashboard):
    places = np.random.default_rng(1).uniform(47, 48, (2, 300))
    dashboard.upload(measurements().assign(lat=places[0], lon=places[1])).set(QUESTION, "place")
    assert "seem to be swapped" in dashboard.set("The latitude column", "lon").words
    dashboard.set("The latitude column", "lat").set("Width of an area", 25.0).set("Model", "linear")
    assert "each a square 25 km wide" in dashboard.press("Run the study").finish().words
    assert facts(dashboard.workspace.study).settings.place == ("lat", "lon")
    dashboard.go_to("data").set(QUESTION, "rows")
    assert dashboard.workspace.draft.settings.pick(("place", "area_km")) == {"place": None, "area_km": None}
