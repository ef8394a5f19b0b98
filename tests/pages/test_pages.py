"""The pages' logic, without a browser."""

import gc
import weakref

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, roc_auc_score

from pages.widgets.frame import PAGES
from splitsize_core import plan_training_rows
from splitsize_core.api.study.access import describe, facts
from splitsize_core.present import sentences


@pytest.fixture
def loaded(dashboard, made_up):
    return lambda frame=None: dashboard.upload(made_up() if frame is None else frame).set("Model", "linear")


@pytest.fixture
def answered(loaded):
    return loaded().press("Run the study").finish()


def test_a_page_without_data_says_what_to_do(dashboard):
    for name in ("data", "answer", "other_splits", "more_data", "other_models", "take_away"):
        assert "There is no" in dashboard.go_to(name).words
        assert any("Upload" in link.label for link in dashboard.app.main.get("page_link"))


def test_the_papers_page_gives_08_and_follows_the_safety_factor(dashboard):
    assert "the best training share is 0.8: 8,000 rows to train" in dashboard.go_to("why_80_20").words
    assert "the best training share is 0.9:" in dashboard.set("Safety factor", 3.0).words


@pytest.mark.slow
def test_every_page_shows_a_finished_study_and_holds_none_of_its_rows(answered):
    expected = {
        "answer": "Cross-validate on all 600 rows",
        "other_splits": "75/25 trains on 450 rows and tests on 150",
        "more_data": "Another 600 rows",
        "take_away": "No cell had to be changed",
        "why_80_20": "80/20 is not as good here as the advised cross-validation",
    }
    upload = answered.workspace.draft.upload
    for name in PAGES:
        assert expected.get(name, "") in answered.go_to(name).words
        assert not answered.app.error
        table = weakref.ref(answered.workspace.draft.table())
        answered.workspace.release_uploads()
        gc.collect()
        assert table() is None, name
        answered.workspace.open_data(upload)


@pytest.mark.slow
def test_the_margin_and_the_metric_refit_nothing(answered, fits):
    assert "the test set has 100 rows" in answered.set("Margin wanted", "±0.1").words
    assert "measures F1" in answered.set("Metric", "f1").finish().words
    assert answered.find("Margin wanted").value == "Automatic"
    assert answered.go_to("data").find("Metric").value == "f1"
    assert not fits


@pytest.mark.slow
def test_another_strategy_is_adopted_everywhere_and_given_up_again(answered):
    answered.app.button("adopt-cv_test").click().run()
    for name in ("answer", "other_splits", "take_away"):
        assert "Choose the model on 480 rows in five folds" in answered.go_to(name).words
    assert "Cross-validate on all" not in answered.words
    assert "Cross-validate on all" in answered.go_to("answer").press("Go back to the advice").go_to("take_away").words


@pytest.mark.slow
def test_extra_rows_are_priced_and_a_bad_price_is_named_by_its_label(answered):
    words = answered.go_to("more_data").set("Extra rows", 1_500).set("Price of a row", 2.5).words
    assert "Another 1,500 rows" in words
    assert "cost 3,750" in words
    assert " ".join(describe(answered.workspace.study, sentences.purchase)) in words
    assert "Another 600 rows" in answered.app.text[0].value + answered.app.text[1].value, "the verdict is on doubling"
    assert '"Price of a row" must be a number from 0 up' in answered.set("Price of a row", -1).words
    assert "Another 600 rows" in answered.set("Extra rows", None).words


@pytest.mark.slow
def test_a_comparison_opens_with_its_verdict(answered):
    answered.go_to("other_models").press("Compare").finish().go_to("other_models")
    assert answered.app.text[0].value.startswith(("Linear model wins", "Too close to call"))
    assert "on 480 training rows" in answered.app.text[0].value


@pytest.mark.slow
def test_the_model_in_use_is_not_offered_and_one_click_continues_with_the_winner(dashboard, made_up):
    dashboard.upload(made_up(300, "regression")).press("Run the study").finish().go_to("other_models")
    assert "Linear model predicts" in dashboard.words
    assert "Linear model" not in dashboard.find("Models to compare").options
    dashboard.go_to("data").set("Model", "forest").press("Run the study").finish().go_to("other_models")
    assert dashboard.find("Models to compare").value == ["linear"]
    dashboard.press("Compare").finish().go_to("other_models")
    assert dashboard.app.text[0].value.startswith("Linear model wins: it leads Random forest")
    assert "Linear model predicts" in dashboard.press("Continue with").finish().words


@pytest.mark.slow
def test_an_examples_code_runs_beside_the_file_that_the_page_hands_out(dashboard, tmp_path, monkeypatch):
    page = dashboard.press("A number").finish().go_to("take_away").app
    assert "Download diabetes.csv" in [button.proto.label for button in page.get("download_button")]
    upload, names = dashboard.workspace.studied.upload, {}
    (tmp_path / upload.name).write_bytes(upload.content)
    monkeypatch.chdir(tmp_path)
    exec(page.code[0].value, names)
    assert names["score"] == pytest.approx(facts(dashboard.workspace.study).score.mean, abs=0.05)


@pytest.mark.slow
def test_a_typed_ratio_that_is_refused_cannot_be_adopted(answered):
    assert "65/35 trains on 390 rows" in answered.go_to("other_splits").set("Or type", "65/35").words
    assert "is not a split" in answered.set("Or type", "65/45").words
    assert "Adopted" not in answered.press("Adopt").words


def test_a_grid_can_be_a_range_or_typed_and_a_bad_one_stops_the_run(loaded):
    dashboard = loaded().set("Training sizes", "A range").set("Steps", 3)
    assert "10%, 31.6%, 100%" in dashboard.set("Spacing", "Logarithmic").words
    assert "not a share" in dashboard.set("Training sizes", "Typed").set("Shares", "0.5, 7").words
    assert dashboard.button("Run the study").disabled
    assert not dashboard.set("Training sizes", "Standard").button("Run the study").disabled


def test_messages_name_what_is_on_screen(loaded, made_up):
    dashboard = loaded(made_up(task="multiclass"))
    assert 'Choose "Several classes"' in dashboard.set("Kind of target", "binary").words
    assert 'the kind "A number"' in dashboard.set("Kind of target", "regression").words
    dashboard.set("Kind of target", "multiclass").set("Method", "fixed").set("What will", "group")
    assert 'Set "Method" to "Rotating folds"' in dashboard.set("The column that names the subject", "colour").words


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"a,b\n1,2\n3,4\n", "Too few rows"), (b"a,b\n" + b"1,2\n" * 50 + b"1,2,3\n4,5\n", "Line 52")],
)
def test_a_bad_file_gets_one_message(dashboard, content, cause):
    assert cause in dashboard.upload(content).words
    assert len(dashboard.app.error) == 1


def test_planning_gives_rows_or_the_allowed_range(dashboard):
    dashboard.go_to("without_training").set("Share of rows", 0.018)
    assert "Collect 4,252 test rows" in dashboard.set("Margin wanted", "5%").words
    assert '"Margin wanted for AUC (±)" must be a number above 0' in dashboard.set("Margin wanted", "0").words
    rows = plan_training_rows(parameters=20, r2=0.3, mean=2, sd=30).rows
    dashboard.set("What will", "A number").set("Its mean", 2.0)
    assert f"Collect {rows:,} training rows" in dashboard.set("Its standard deviation", 30.0).words


@pytest.mark.parametrize("names", [("id", "actual", "score"), ("id", "y_true", "y_pred"), ("id", "churn", "xgb prob")])
@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.many_cases
def test_a_file_of_predictions_needs_no_choice_where_its_names_tell(dashboard, names, step, made_up):
    frame = made_up().reset_index()[["index", "outcome", "a"]].set_axis(names, axis=1)
    dashboard.upload(frame.iloc[:, ::step], page="without_training")
    assert f"AUC is {roc_auc_score(frame[names[1]], frame[names[2]]):.2f}" in dashboard.words


def test_columns_of_scores_can_be_given_other_classes(dashboard):
    rng, labels = np.random.default_rng(0), np.array(["cat", "ant", "bee"])
    scores = rng.dirichlet([0.3] * 3, 400)
    actual = labels[[rng.choice(3, p=row) for row in scores]]
    columns = ["first", "second", "third"]
    dashboard.upload(pd.DataFrame(scores, columns=columns).assign(actual=actual), page="without_training")
    dashboard.set("Predictions", columns).set("Metric", "accuracy")
    assert "Their names do not say" in dashboard.words
    dashboard.set('Class of "first"', "cat").set('Class of "second"', "ant")
    assert dashboard.find('Class of "third"').value == "bee"
    assert f"accuracy is {accuracy_score(actual, labels[scores.argmax(axis=1)]):.2f}" in dashboard.words
    assert not dashboard.app.error and not dashboard.app.warning
