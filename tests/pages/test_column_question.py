"""The question about one column, on the answer page."""

import pytest

from splitsize_core.api.study.access import facts, file_content

QUESTION = "Will you know it when you predict?"


@pytest.fixture
def asked(dashboard, made_up):
    dashboard.upload(made_up()).set("Model", "linear").set("Training sizes", "Typed").set("Shares", "25 50 100")
    return dashboard.press("Run the study").finish()


@pytest.mark.slow
def test_yes_is_recorded_without_a_run_and_outlives_the_next_one(asked, fits):
    assert asked.words.count(QUESTION) == 1 and 'The score rests most on "a"' in asked.words
    fits.clear()
    words, own = asked.press("Yes, it is known").words, asked.workspace
    assert not fits and own.run is None and not own.draft_differs
    assert QUESTION not in words and 'It was confirmed that "a"' in words
    own.amend(repeats=2)
    assert 'It was confirmed that "a"' in asked.finish().words and facts(own.study).settings.repeats == 2


@pytest.mark.slow
def test_no_runs_the_study_again_without_the_column(asked):
    saved = file_content(asked.workspace.study, "study.json")
    asked.press("No, leave it out").finish()
    assert facts(asked.workspace.study).data.excluded == {"a": "left out by you"}
    assert 'Without "a"' not in asked.words
    assert 'Without "a"' in asked.upload(saved, "study.json").go_to("answer").words
