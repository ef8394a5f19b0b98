"""A choice stays until the user changes it: during a run, over another target, and over another upload."""

import threading

import numpy as np
import pytest

from splitsize_core.api import jobs
from splitsize_core.api.study.access import facts, file_content


@pytest.fixture
def frame(made_up):
    return made_up(300).assign(store=np.arange(300) % 10, week=np.arange(300) // 10).iloc[:, [4, 5, 0, 1, 2, 3]]


@pytest.fixture
def loaded(dashboard, frame):
    dashboard.upload(frame).workspace.draft.change(model="linear", grid=(0.5, 1), repeats=1, exclude=["b"])
    return dashboard.go_to("data")


@pytest.fixture
def answered(loaded):
    return loaded.press("Run the study").finish()


@pytest.fixture
def gate(monkeypatch):
    """Runs that start from now on wait until it is set."""
    opened, run_study = threading.Event(), jobs.run_study
    monkeypatch.setattr(jobs, "run_study", lambda *arguments: opened.wait(90) and run_study(*arguments))
    yield opened
    opened.set()


@pytest.mark.slow
def test_choices_made_during_a_run_stay_on_show_and_add_up(answered, gate):
    assert answered.set("Metric", "f1").find("Metric").value == "f1"
    assert answered.go_to("prove_it").set("Column of segments", "colour").find("Column of").value == "colour"
    assert answered.go_to("answer").find("Metric").value == "f1"
    answered.workspace.amend(exclude=["b", "store"])
    answered.workspace.amend(exclude=["b", "week"])
    gate.set()
    about = facts(answered.finish().workspace.study)
    assert (about.settings.metric, about.settings.segment) == ("f1", "colour")
    assert set(about.data.excluded) == {"b", "store", "week"}


@pytest.mark.slow
def test_a_cancelled_choice_goes_back_under_a_key_that_the_old_value_cannot_reach(answered, gate):
    key = answered.set("Metric", "f1").find("Metric").key
    box = answered.press("Cancel").go_to("answer").find("Metric")
    assert (box.value, box.key == key) == ("roc_auc", False)


@pytest.mark.slow
def test_a_choice_about_the_earlier_study_does_not_cancel_a_run_of_the_draft(answered, gate):
    run = answered.go_to("data").set("Seed", 3).press("Run the study").workspace.run
    assert "is under way" in answered.go_to("answer").set("Metric", "f1").words
    assert answered.workspace.run is run


@pytest.mark.slow
def test_a_column_that_was_left_out_stays_out_after_a_turn_as_the_target(loaded):
    assert loaded.set("Target to predict", "b").workspace.draft.dataset().summary.target == "b"
    assert "Left out by you" not in [heading.value for heading in loaded.app.subheader]
    assert "b" not in loaded.set("Target to predict", "outcome").workspace.draft.dataset().features
    assert "Left out by you" in [heading.value for heading in loaded.app.subheader]
    assert "b" in loaded.press("Put it back").workspace.draft.dataset().features


@pytest.mark.parametrize(
    ("content", "may_open"),
    [
        (b"\x89PNG\r\n\x1a\n" + bytes(200), False),
        (b"", False),
        (b"x,y\n1,2\n3,4\n", True),
        (b"x,z,sold\n" + b"".join(b"%d,%d,no\n" % (row % 7, row % 11) for row in range(77)), True),
    ],
    ids=["image", "empty", "two rows", "one class"],
)
def test_a_refused_upload_keeps_the_draft_and_opens_only_if_choices_could_help(loaded, content, may_open):
    chosen = loaded.workspace.draft.settings
    assert "data.csv: 300 rows" in loaded.upload(content, "bad.csv").words
    assert loaded.workspace.draft.settings == chosen
    assert "Your earlier file and choices are kept" in loaded.go_to("start").words
    assert bool(loaded.button("Open it anyway")) == may_open
    if may_open:
        assert loaded.press("Open it anyway").workspace.draft.upload.name == "bad.csv"
        assert loaded.go_to("data").press("Go back to").workspace.draft.settings == chosen


def test_a_header_in_another_case_keeps_the_choices_and_their_note_goes_with_the_next_change(loaded, frame):
    words = loaded.upload(frame.rename(columns=str.upper), "v2.csv").words
    assert loaded.workspace.draft.settings.pick(("target", "exclude")) == {"target": "OUTCOME", "exclude": ("B",)}
    assert 'In force: leaving out "B".' in words and "Set aside" not in words
    assert "In force" not in loaded.press("Put it back").words


def test_files_without_a_header_are_versions_only_if_they_share_rows(dashboard, made_up):
    def draft_after(frame):
        return dashboard.upload(frame.to_csv(index=False, header=False).encode()).workspace.draft

    draft_after(made_up(200)).choose_target("column_4")
    assert draft_after(made_up(200)[:150]).settings.target == "column_4"
    assert draft_after(made_up(200, seed=1)).settings.target is None
    assert "new version" not in dashboard.words


def test_a_new_version_keeps_the_choices_that_apply_and_another_file_keeps_none(loaded, frame):
    loaded.workspace.draft.change(group="store", exclude=["b", "week"], positive="no")
    version = frame.drop(columns="week").assign(outcome=frame["outcome"].map({"no": 0, "yes": 1}), new=frame["a"] ** 2)
    words = loaded.upload(version, "data v2.csv").words
    kept = loaded.workspace.draft.settings.pick(("model", "target", "group", "exclude", "positive"))
    assert kept == {"model": "linear", "target": "outcome", "group": "store", "exclude": ("b",), "positive": None}
    assert 'do not apply: the positive class "no" and leaving out "week"' in words
    assert loaded.upload(version.drop(columns="store")).button("Run the study").disabled
    assert loaded.upload(frame.add_prefix("other ")).workspace.draft.settings.model != "linear"


@pytest.mark.slow
def test_a_file_of_predictions_keeps_its_choices_in_the_same_way(dashboard, frame):
    scores = frame[["outcome", "a", "b"]]
    dashboard.upload(scores, page="without_training").set("Predictions", ["b"]).set("Metric", "average_precision")
    assert "On these 300 rows" in dashboard.upload(b"", page="without_training").words
    assert "Your earlier file and choices are kept" in dashboard.words
    assert "On these 200 rows" in dashboard.upload(scores[:200], page="without_training").words
    assert (dashboard.find("Predictions").value, dashboard.find("Metric").value) == (["b"], "average_precision")


@pytest.mark.slow
def test_a_saved_studys_file_with_other_line_endings_is_said_to_differ(answered, frame):
    saved, later = file_content(answered.workspace.study, "study.json"), type(answered)()
    later.upload(saved, "study.json").upload(frame.to_csv(index=False, lineterminator="\r\n").encode())
    words = later.go_to("take_away").words
    assert "differs from the one that was studied" in words
    assert "is loaded" not in words and "again on the start page" not in words
    assert later.workspace.draft.settings.exclude == ("b",)


def test_a_series_key_is_shown_as_a_category(loaded):
    loaded.set("What will", "series").set("The date or time", "week").set("The column that names each", "store")
    [columns] = [table.value for table in loaded.app.dataframe if "Kind" in table.value]
    assert columns.set_index("Column")["Kind"]["store"] == "category"


@pytest.mark.slow
def test_every_margin_box_takes_a_percentage_and_refuses_more_than_the_range(answered, frame):
    def typed(text):
        box = answered.find("Margin wanted")
        box.options.append(text)  # Without a browser, an entry has to be one of the options.
        return box.set_value(text).run()

    for page in ("answer", "without_training"):
        if page == "without_training":
            answered.upload(frame[["outcome", "a"]].rename(columns={"a": "score"}), page=page)
        typed("2%")
        assert answered.find("Margin wanted").value == "±0.02"
        typed("2")
        assert "wider than the whole range of AUC" in answered.words
        assert answered.find("Margin wanted").value == "±0.02"
