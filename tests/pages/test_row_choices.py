"""The Data page's line for a weight, an exposure and a follow-up time."""

import numpy as np
import pandas as pd
import pytest

from splitsize_core.api.study.access import facts

TIME, WITHIN, WEIGHT, EXPOSURE = "Follow-up time", "Event within", "Column of weights", "Column of exposures"


def shown(dashboard):
    labels = {box.label for box in (*dashboard.app.selectbox, *dashboard.app.number_input)}
    return labels & {TIME, WITHIN, WEIGHT, EXPOSURE}


def opened(dashboard, frame, target):
    dashboard.upload(frame).workspace.draft.choose_target(target)
    return dashboard.go_to("data")


def cohort():
    rng = np.random.default_rng(0)
    age = rng.normal(65, 10, 400).round(1)
    until_event, until_lost = rng.exponential(1_500 * np.exp((65 - age) / 10)), rng.uniform(0, 3_000, 400)
    times = np.minimum(until_event, until_lost).round()
    return pd.DataFrame({"age": age, "futime": times, "death": (until_event < until_lost).astype(int)})


def test_an_ordinary_file_has_no_such_line(dashboard, made_up):
    assert not shown(dashboard.upload(made_up(200, "regression")))


def test_the_time_limit_is_preselected_and_can_be_changed_refused_and_undone(dashboard):
    draft = opened(dashboard, cohort(), "death").workspace.draft
    assert shown(dashboard) == {TIME, WITHIN} and dashboard.find(TIME).value == "futime"
    assert dashboard.find(WITHIN).value == draft.dataset().summary.within
    assert "within 365" in dashboard.set(WITHIN, 365.0).words
    assert "Too few rows were followed" in dashboard.set(WITHIN, 9_000.0).words and dashboard.find(WITHIN).value == 365
    assert shown(dashboard.set(TIME, None)) == {TIME}
    assert (len(draft.dataset().y), list(draft.dataset().features)) == (400, ["age"])
    assert dashboard.set(TIME, "futime").workspace.draft.dataset().summary.follow_up == "futime"
    assert not shown(dashboard.set("Target to predict", "age"))


def test_one_click_turns_the_time_as_the_target_into_the_event(dashboard):
    assert not shown(opened(dashboard, cohort(), "futime"))
    dashboard.press('Predict "death" within a given time')
    assert (dashboard.find("Target to predict").value, dashboard.find(TIME).value) == ("death", "futime")


def test_a_survey_weight_is_preselected_and_stays_off_once_emptied(dashboard, made_up):
    frame = made_up(600, "regression").assign(survey_weight=np.random.default_rng(0).lognormal(5, 1.2, 600).round())
    assert opened(dashboard, frame, "outcome").find(WEIGHT).value == "survey_weight"
    dataset = dashboard.set(WEIGHT, None).workspace.draft.dataset()
    assert dashboard.find(WEIGHT).value is None and dataset.outcome.weights is None
    assert "survey_weight" not in dataset.features


@pytest.mark.slow
def test_the_answer_names_the_limit_and_can_drop_it(dashboard):
    opened(dashboard, cohort(), "death").workspace.draft.change(model="linear", grid=(0.5, 1), repeats=1)
    assert "for the event within" in dashboard.press("Run the study").finish().words
    data = facts(dashboard.press("Ask whether it ever happened").finish().workspace.study).data
    assert (data.within, data.rows, list(data.features)) == (None, 400, ["age"])


def test_an_exposure_is_preselected_and_stays_off_once_emptied(dashboard):
    rng = np.random.default_rng(0)
    age, years = rng.normal(size=2_000).round(2), rng.uniform(0.05, 1, 2_000).round(3)
    frame = pd.DataFrame({"age": age, "exposure": years, "claims": rng.poisson(years * np.exp(age / 2))})
    assert opened(dashboard, frame, "claims").find(EXPOSURE).value == "exposure"
    assert dashboard.set(EXPOSURE, None).workspace.draft.dataset().outcome.weights is None
    assert dashboard.set(EXPOSURE, "exposure").workspace.draft.dataset().outcome.weights is not None
