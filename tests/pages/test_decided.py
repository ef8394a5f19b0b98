"""What a study decides by itself is preselected, can be undone, and never passes for the user's choice."""

import numpy as np
import pytest

from splitsize_core.api.study.access import facts, file_content

QUESTION, SUBJECT = "What will the model predict?", "The column that names the subject"


@pytest.fixture
def visits(made_up):
    """Each patient has a level of their own that the weight gives away, and "copy" is the target in another unit."""
    rng, patient = np.random.default_rng(0), np.repeat(np.arange(40), 10)
    frame = made_up(400, "regression").assign(patient=[f"P{each}" for each in patient])
    frame["weight"] = rng.normal(70, 10, 40).round(1)[patient]
    frame["outcome"] += 4 * rng.normal(size=40)[patient]
    return frame.assign(copy=2 * frame["outcome"]).sample(frac=1, random_state=0)


@pytest.fixture
def loaded(dashboard, visits):
    dashboard.upload(visits).workspace.draft.change(model="linear", grid=(0.5, 1), repeats=1)
    return dashboard.go_to("data")


def test_the_data_page_preselects_each_decision_and_undoes_it(loaded):
    draft = loaded.workspace.draft
    assert (loaded.find(QUESTION).value, loaded.find(SUBJECT).value) == ("group", "patient")
    assert loaded.words.count('Left out "copy"') == 1
    assert loaded.set(QUESTION, "rows").workspace.draft.settings.by == draft.dataset().summary.by == "row"
    assert "copy" in loaded.press('Put "copy" back').workspace.draft.dataset().features
    assert loaded.set(QUESTION, "group").button("Run the study").disabled
    assert loaded.set(SUBJECT, "patient").workspace.draft.dataset().summary.by == "subject"


def test_a_decision_reaches_neither_another_target_nor_a_new_version(loaded, visits):
    assert loaded.set("Target to predict", "colour").find(QUESTION).value == "rows"
    assert "copy" in loaded.workspace.draft.dataset().features
    loaded.set("Target to predict", "outcome").upload(visits.assign(copy=visits["b"] ** 2), "v2.csv")
    assert 'In force: the target "outcome".' in loaded.words
    assert "copy" in loaded.workspace.draft.dataset().features


def test_a_size_for_a_time_that_the_study_chose_makes_that_time_the_users(dashboard, made_up):
    frame = made_up(400, "regression").assign(date=np.datetime64("2024-01-01") + np.arange(400))
    frame["outcome"] += np.random.default_rng(0).normal(size=400).cumsum()
    assert dashboard.upload(frame).find(QUESTION).value == "time"
    assert dashboard.workspace.draft.settings.time is None
    chosen = dashboard.set("How far ahead", 30).workspace.draft.settings
    assert (chosen.time, chosen.horizon, dashboard.find(QUESTION).value) == ("date", 30, "time")


@pytest.mark.slow
def test_the_answer_says_what_was_decided_above_the_cards_and_undoes_each_part(loaded):
    texts = [each.value for each in loaded.press("Run the study").finish().app.text]
    assert 'by "patient"' in texts[0] and 'Left out "copy"' in texts[0] and texts[1] == "How should we evaluate?"
    data = facts(loaded.press("Split by row").finish().workspace.study).data
    assert data.by == "row" and "copy" not in data.features and loaded.app.warning
    assert loaded.workspace.draft.settings.exclude == ()
    assert "copy" in facts(loaded.press('Put "copy" back').finish().workspace.study).data.features


@pytest.mark.slow
def test_a_saved_study_hands_on_only_the_users_choices_and_still_takes_its_rows_back(loaded, visits):
    saved = file_content(loaded.press("Run the study").finish().workspace.study, "study.json")
    later = type(loaded)().upload(saved, "study.json")
    assert later.workspace.draft.settings.pick(("group", "exclude")) == {"group": None, "exclude": ()}
    assert facts(later.upload(visits).workspace.study).has_rows and not later.workspace.draft_differs
