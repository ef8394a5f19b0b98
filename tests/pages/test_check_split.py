"""The page that checks a split, without a browser."""

import gc
import threading
import weakref

import pytest

from splitsize_core.models.learner import Learner


@pytest.fixture
def rows(made_up):
    return made_up(500)


def add(dashboard, frame, name):
    return dashboard.upload(frame, name, page="check_split")


def checked(dashboard, button="Check the split"):
    dashboard.press(button)
    assert dashboard.workspace.check.job.ended.wait(90)
    return dashboard.go_to("check_split")


@pytest.mark.slow
def test_an_answer_stands_only_for_the_choices_that_gave_it(dashboard, rows):
    rows = rows.assign(copy=rows["outcome"])[["copy", "a", "b", "outcome"]]
    add(add(dashboard, rows[:400], "train.csv"), rows[400:], "test.csv").set("Model", "linear")
    assert '"copy" gives the answer away' in checked(dashboard).words
    assert "This split is sound" in checked(dashboard, "Leave out").words
    assert "It shows accuracy" in checked(dashboard.set("Metric", "accuracy")).words
    assert "This split" not in dashboard.set("Columns left out", ["copy", "a"]).words


@pytest.mark.slow
def test_an_answered_page_keeps_no_rows_past_the_idle_limit(dashboard, rows):
    checked(add(add(dashboard, rows[:400], "train.csv"), rows[400:], "test.csv").set("Model", "linear"))
    assert "This split is sound" in dashboard.words
    check = dashboard.workspace.check
    tables = [weakref.ref(check.audit._audited.repair.table), weakref.ref(check.files["train"].table())]
    dashboard.workspace.release_uploads()
    gc.collect()
    assert [table() for table in tables] == [None, None]


def test_sizing_from_predictions_says_what_it_cannot_see_and_links_here(dashboard, rows):
    dashboard.upload(rows[["outcome", "a"]], page="without_training")
    assert "cannot see the training rows" in dashboard.words
    assert any("behind these predictions" in link.proto.label for link in dashboard.app.get("page_link"))


def test_one_file_finds_its_part_column_and_a_competition_pair_its_target(dashboard, rows):
    add(dashboard, rows.assign(set=["train"] * 400 + ["test"] * 100), "all.csv").set("Model", "linear")
    assert "Its 100 test rows" in checked(dashboard).words
    dashboard.press("Remove")
    add(add(dashboard, rows[:400], "train.csv"), rows[400:].drop(columns="b"), "test.csv")
    assert dashboard.find("Target").value == "b" and "has no target" in checked(dashboard).words


def test_the_check_waits_for_a_target_and_keeps_only_one_that_the_user_picked(dashboard, rows):
    rows = rows.rename(columns={"outcome": "sold"})
    add(add(dashboard, rows[:400], "train.csv"), rows[400:].drop(columns="b"), "test.csv")
    assert dashboard.find("Target").value == "b"
    dashboard.app.button("remove-test").click().run()
    assert dashboard.find("Target").value is None and dashboard.button("Check the split").disabled
    dashboard.set("Target", "sold").press("Remove")
    assert add(dashboard, rows.rename(columns=str.upper), "v2.csv").find("Target").value == "SOLD"
    assert add(dashboard.press("Remove"), rows.add_prefix("x"), "other.csv").find("Target").value is None


def test_an_answer_with_charts_is_drawn(dashboard, rows):
    rows = rows.assign(copy=rows["outcome"])[["copy", "a", "b", "outcome"]]
    add(add(dashboard, rows[:400], "train.csv"), rows[400:].assign(b=rows["b"] + 2), "test.csv").set("Model", "linear")
    assert "has shifted" in checked(dashboard).words and len(dashboard.app.get("plotly_chart")) == 2


def test_the_same_file_twice_gets_a_message(dashboard, rows):
    assert "same file" in add(add(dashboard, rows, "a.csv"), rows, "b.csv").press("Check the split").words


def test_a_check_can_be_cancelled_and_its_rows_expire(dashboard, rows, monkeypatch):
    go_on, fit = threading.Event(), Learner.fit
    monkeypatch.setattr(Learner, "fit", lambda *arguments: go_on.wait(30) and fit(*arguments))
    add(add(dashboard, rows[:400], "train.csv"), rows[400:], "test.csv").press("Check the split")
    dashboard.press("Cancel")
    go_on.set()
    assert dashboard.workspace.check.job.ended.wait(90)
    assert "was cancelled" in dashboard.go_to("check_split").words
    dashboard.workspace.release_uploads()
    assert "expired" in dashboard.go_to("check_split").words and dashboard.workspace.check.job is None
