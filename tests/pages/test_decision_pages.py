"""Measures, claims, segments, series and the provisional answer on the pages."""

import threading

import numpy as np
import pytest

from splitsize_core.api import jobs
from splitsize_core.api.study.access import describe, facts
from splitsize_core.present import sentences


@pytest.fixture
def loaded(dashboard, made_up):
    frame = made_up().assign(week=np.arange(600) // 10, store=np.arange(600) % 10)
    frame = frame[["week", "store", "a", "b", "colour", "outcome"]]
    return dashboard.upload(frame).set("Model", "linear").set("Training sizes", "Typed").set("Shares", "10 25 50 100")


@pytest.mark.slow
def test_a_measures_own_choice_shows_only_with_it_and_refits_nothing(loaded, fits):
    assert not loaded.find("Top share")
    questions = [option.partition(" · ")[2] for option in loaded.find("Metric").options]
    assert questions == sorted(questions, key=questions.index)
    loaded.press("Run the study").finish()
    fits.clear()
    loaded.set("Metric", "precision_at_top").finish()
    assert "measures precision in the top 25%" in loaded.set("Top share", 0.25).finish().words
    assert "only 6 rows" in loaded.set("Top share", 0.01).finish().words
    assert "precision in the top 25%" in loaded.words
    assert not fits


@pytest.mark.slow
def test_a_claim_and_segments_reach_the_first_screen(loaded, fits):
    loaded.press("Run the study").finish().go_to("prove_it")
    fits.clear()
    assert "above 0 and below 1" in loaded.set("We must show AUC above", 90.0).words
    assert "To show AUC above 0.85 four times in five" in loaded.set("We must show AUC above", 0.85).words
    words = loaded.set("Column of segments", "colour").finish().words
    assert "To show AUC above 0.85" in words
    assert "limits the test" in words
    assert "limits the test" in loaded.go_to("prove_it").words
    by_segment = describe(loaded.workspace.study, sentences.claim_by_segment)
    assert by_segment and by_segment in loaded.words
    assert not fits
    assert "To show" not in loaded.go_to("answer").set("Metric", "log_loss").finish().words


@pytest.mark.slow
def test_the_future_of_the_same_subjects_needs_the_time_and_finds_the_series(loaded):
    loaded.set("What will the model predict?", "series")
    assert loaded.button("Run the study").disabled
    assert "choose the date or time column" in loaded.words
    loaded.set("The date or time column", "week").set("Timestamps to leave out", 2)
    assert loaded.find("The column that names each series").value == "store"
    assert "the future of these same subjects" in loaded.press("Run the study").finish().words
    assert facts(loaded.workspace.study).settings.pick(("time", "series", "gap")) == {
        "time": "week",
        "series": "store",
        "gap": 2,
    }
    loaded.go_to("data").set("What will the model predict?", "rows")
    assert not loaded.button("Run the study").disabled


@pytest.mark.slow
def test_a_provisional_answer_shows_until_the_study_is_whole(loaded, monkeypatch):
    given, go_on, note = threading.Event(), threading.Event(), jobs.StudyJob._note_provisional

    def then_wait(job, record):
        note(job, record)
        given.set()
        assert go_on.wait(60)

    monkeypatch.setattr(jobs.StudyJob, "_note_provisional", then_wait)
    loaded.press("Run the study")
    assert given.wait(60)
    words = loaded.go_to("answer").words
    go_on.set()
    assert "Provisional: this rests on training sizes up to" in words
    assert "Testing on five folds measures AUC" in words
    assert "Provisional" not in loaded.finish().words


@pytest.mark.slow
def test_predictions_and_plans_take_a_claim(dashboard, made_up):
    frame = made_up()[["outcome", "a", "colour"]].rename(columns={"a": "score"})
    dashboard.upload(frame, page="without_training").set("We must show", 0.7).set("Column of segments", "colour")
    assert "To show AUC above 0.7" in dashboard.words
    assert "limits the test" in dashboard.words
    assert "so that the margin is at most ±0.02" in dashboard.set("Or prove AUC above", 0.75).words
    assert "so that the test shows AUC above 0.75" in dashboard.set("Margin wanted for AUC (±)", "").words
