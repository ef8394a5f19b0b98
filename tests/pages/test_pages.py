"""The pages' logic, without a browser."""

from pathlib import Path

import pytest
from sklearn.metrics import roc_auc_score
from streamlit.testing.v1 import AppTest

from pages.shell.frame import PAGES

ROOT = Path(__file__).parents[2]


def start():
    return AppTest.from_file(str(ROOT / "app.py"), default_timeout=90).run()


def words(app):
    assert not app.exception
    kinds = ("text", "caption", "markdown", "error", "warning", "info")
    return " ".join(element.value for kind in kinds for element in getattr(app, kind))


def widget(widgets, label):
    return next(each for each in widgets if each.label.startswith(label))


def go_to(app, name):
    return app.switch_page("app.py" if name == "start" else f"pages/{name}.py").run()


def upload(app, content):
    go_to(app, "start").file_uploader[0].upload("data.csv", content).run()
    return go_to(app, "data")


@pytest.fixture
def finish(wait_until):
    def wait(app):
        wait_until(lambda: "Cancel" not in [button.label for button in go_to(app, "answer").button])
        return app

    return wait


@pytest.fixture
def loaded(made_up):
    def load(frame=None):
        app = upload(start(), (made_up() if frame is None else frame).to_csv(index=False).encode())
        return widget(app.selectbox, "Model").set_value("linear").run()

    return load


@pytest.fixture
def answered(loaded, finish):
    return finish(widget(loaded().button, "Run the study").click().run())


@pytest.mark.parametrize("name", ["data", "answer", "other_splits", "more_data", "other_models", "take_away"])
def test_a_page_without_data_says_what_to_do(name):
    app = go_to(start(), name)
    assert "There is no" in words(app)
    assert any("Upload" in link.label for link in app.main.get("page_link"))


def test_the_papers_page_gives_08_and_follows_the_safety_factor():
    app = go_to(start(), "why_80_20")
    assert "the best training share is 0.8: 8,000 rows to train" in words(app)
    assert "the best training share is 0.9:" in words(app.slider[0].set_value(3.0).run())


def test_every_page_shows_a_finished_study(answered):
    expected = {
        "answer": "Train on 360 rows",
        "other_splits": "75/25 trains on 450 rows and tests on 150",
        "more_data": "Going from 240 to 480 training rows",
        "take_away": "No cell had to be changed",
        "why_80_20": "By the same argument",
    }
    for name in PAGES:
        assert expected.get(name, "") in words(go_to(answered, name))
        assert not answered.error


def test_the_margin_and_the_metric_refit_nothing(answered, finish, fits):
    assert "test on 100" in words(answered.select_slider[0].set_value(0.1).run())
    assert "measures F1" in words(finish(widget(answered.selectbox, "Metric").set_value("f1").run()))
    assert not fits


def test_changed_choices_or_a_new_file_never_show_the_old_answer(answered, made_up):
    widget(go_to(answered, "data").number_input, "Seed").set_value(1).run()
    for name in ("answer", "take_away"):
        assert "choices have changed" in words(go_to(answered, name))
        assert "Train on" not in words(answered)
    widget(go_to(answered, "data").number_input, "Seed").set_value(0).run()
    assert "Train on 360" in words(go_to(answered, "answer"))
    upload(answered, made_up(seed=1).to_csv(index=False).encode())
    assert "has not been studied yet" in words(go_to(answered, "answer"))


def test_a_leak_follows_the_result_until_one_click_settles_it(loaded, made_up, finish):
    app = finish(widget(loaded(made_up().assign(copy=lambda frame: frame["outcome"])).button, "Run").click().run())
    assert "worked out almost exactly" in app.error[0].value
    assert not finish(widget(app.button, 'Leave out "copy"').click().run()).error
    assert "Train on" in words(app)


def test_a_typed_ratio_is_judged_or_refused(answered):
    app = go_to(answered, "other_splits")
    assert "65/35 trains on 390 rows" in words(app.text_input[0].set_value("65/35").run())
    assert "is not a split" in words(app.text_input[0].set_value("65/45").run())


def test_a_grid_can_be_a_range_or_typed_and_a_bad_one_stops_the_run(loaded):
    app = widget(loaded().selectbox, "Training sizes").set_value("A range").run()
    widget(app.number_input, "Steps").set_value(3).run()
    assert "10%, 31.6%, 100%" in words(widget(app.selectbox, "Spacing").set_value("Logarithmic").run())
    widget(app.selectbox, "Training sizes").set_value("Typed").run()
    assert "not a share" in words(widget(app.text_input, "Shares").set_value("0.5, 7").run())
    assert widget(app.button, "Run the study").disabled


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"a,b\n1,2\n3,4\n", "Too few rows"), (b"a,b\n" + b"1,2\n" * 50 + b"1,2,3\n4,5\n", "Line 52")],
)
def test_a_bad_file_gets_one_message(content, cause):
    app = upload(start(), content)
    assert cause in words(app)
    assert len(app.error) == 1


def test_planning_gives_rows_or_the_allowed_range():
    app = go_to(start(), "without_training")
    widget(app.number_input, "Share of rows").set_value(0.018).run()
    assert "Collect 4,252 test rows" in words(widget(app.number_input, "Margin wanted").set_value(0.05).run())
    assert "above 0" in widget(app.number_input, "Margin wanted").set_value(0).run().error[0].value


@pytest.mark.parametrize("names", [("id", "actual", "score"), ("id", "y_true", "y_pred"), ("id", "churn", "xgb prob")])
@pytest.mark.parametrize("step", [1, -1])
def test_a_file_of_predictions_needs_no_choice_where_its_names_tell(names, step, made_up):
    frame = made_up().reset_index()[["index", "outcome", "a"]].set_axis(names, axis=1)
    app = go_to(start(), "without_training")
    app.file_uploader[0].upload("scores.csv", frame.iloc[:, ::step].to_csv(index=False).encode()).run()
    assert f"AUC is {roc_auc_score(frame[names[1]], frame[names[2]]):.2f}" in words(app)
