"""Every control that starts a run keeps its choice, in a browser whose processor is throttled four times.

The example's button and the audit's buttons are throttled in their own tests.
"""

import numpy as np
import pytest
from playwright.sync_api import expect

EARLIER = "the page below shows the earlier study"


@pytest.fixture
def analyst(visit, server_with_brake, made_up, request):
    """With a finished study. Its rows are its own, so that no other test's cached fits shorten the runs."""
    frame = made_up(400, seed=len(request.node.name))
    frame.insert(0, "copy", frame["outcome"])
    frame.insert(0, "region", np.resize(["north", "south"], len(frame)))
    analyst = visit(server_with_brake)
    analyst.finish(frame)
    analyst.throttle()
    return analyst


def pick(analyst, label, option):
    """Unlike `choose`, it does not wait for the page to rest, which it never does during a run."""
    analyst.pick(label, option, typed=option)


def sees_for_good(analyst, text):
    """Opening the page again sends every value that the browser holds, and a stale one would start another run."""
    analyst.sees(text)
    with analyst.answered():
        title = analyst.page.title().removesuffix(" · splitsize")
        analyst.page.get_by_test_id("stSidebar").get_by_role("link", name=title).click()
    assert EARLIER not in analyst.main.inner_text()
    analyst.sees(text)


def test_a_remedy_a_metric_its_option_and_a_segment_stay_chosen(analyst):
    analyst.press('Put "copy" back')
    sees_for_good(analyst, "You chose to keep it")
    analyst.press('Leave out "copy"')
    sees_for_good(analyst, 'Not used to predict: "copy"')
    analyst.unfold("Metric, confidence and limits")
    pick(analyst, "Metric", "Precision in the top")
    sees_for_good(analyst, "measures precision in the top 10%")
    analyst.enter("Top share of the rows", "0.25")
    sees_for_good(analyst, "measures precision in the top 25%")
    analyst.go_to("Can we prove it?")
    pick(analyst, "Column of segments", "region")
    sees_for_good(analyst, "region = ")
    expect(analyst.picker("Column of segments")).to_have_value("region")
    settings = analyst.saved()["settings"]
    assert [settings[name] for name in ("exclude", "top", "segment")] == [["copy"], 0.25, "region"]


def test_a_segment_joins_a_resumed_comparison_and_goes_back_when_that_is_cancelled(analyst, brake):
    analyst.go_to("Or a different model?")
    analyst.choose("Models to compare", "Random forest")
    analyst.page.keyboard.press("Escape")
    with brake.held():
        analyst.press("Compare")
        expect(analyst.main).to_contain_text(EARLIER)
        analyst.press("Cancel")
        analyst.press("Resume the run")
        expect(analyst.main).to_contain_text(EARLIER)
        analyst.page.get_by_test_id("stSidebar").get_by_role("link", name="Can we prove it?").click()
        pick(analyst, "Column of segments", "region")
        analyst.await_polls(5)  # A value that came back from the browser would undo it by then.
        expect(analyst.picker("Column of segments")).to_have_value("region")
        analyst.press("Cancel")
        sees_for_good(analyst, "was cancelled, and can resume")
    expect(analyst.picker("Column of segments")).to_have_value("")


def test_the_choices_on_the_data_page_are_the_ones_that_run(analyst):
    analyst.go_to("Data and choices")
    pick(analyst, "Metric", "F1")
    analyst.press("Run the study")
    sees_for_good(analyst, "measures F1")
    analyst.go_to("Data and choices")
    pick(analyst, "Metric", "Log loss")
    analyst.go_to("The answer")
    analyst.press("Run the study")
    sees_for_good(analyst, "measures log loss")
