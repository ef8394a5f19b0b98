"""The pages for many models: the leaderboard, scores of single items, and the number of models to try."""

import json

import numpy as np
import pandas as pd
import pytest


def right_or_wrong():
    rng = np.random.default_rng(0)
    return pd.DataFrame({name: 1 * (rng.random(200) < share) for name, share in (("a", 0.5), ("b", 0.9), ("c", 0.6))})


def test_many_predictions_are_chosen_with_one_press(dashboard):
    rng = np.random.default_rng(0)
    actual = rng.integers(2, size=200)
    scores = {f"model_{place}": place * actual + rng.normal(size=200) for place in range(4)}
    dashboard.upload(pd.DataFrame({"actual": actual, **scores}), page="without_training").press("Use all 4")
    assert '"model_3" leads the 4 models on these 200 rows' in dashboard.words


@pytest.mark.slow
def test_item_scores_open_wide_or_long_with_no_choice(dashboard):
    wide = right_or_wrong().rename_axis("question").reset_index()
    assert '"b" leads the 3 models on these 200 items' in dashboard.upload(wide, page="without_training").words
    assert '"a" leads the 3 models' in dashboard.set("Which score is better", "Lower").words
    long = wide.melt("question", var_name="model", value_name="correct")
    assert '"b" leads the 3 models on these 200 items' in dashboard.upload(long, page="without_training").words
    assert "leads the" not in dashboard.set("The file holds", "Actual values and predictions").words
    assert '"b" leads the 3 models' in dashboard.set("The file holds", "Each model's score on each item").words


@pytest.mark.slow
def test_a_file_whose_names_do_not_tell_can_be_called_item_scores_and_back(dashboard):
    dashboard.upload(right_or_wrong(), page="without_training").set("The file holds", "Each model's score on each item")
    assert '"b" leads the 3 models' in dashboard.words
    assert "Choose the column" in dashboard.set("The file holds", "Actual values and predictions").words


def test_the_plan_gives_the_items_for_a_difference(dashboard):
    assert "969 items" in dashboard.go_to("without_training").set("Or the variance", 1 / 9).words
    assert '"Difference to show" must be a number' in dashboard.set("Difference to show", "some").words


@pytest.mark.slow
def test_the_number_of_models_revises_the_answer(dashboard, study):
    dashboard.upload(json.dumps(study.to_dict()).encode(), "study.json").go_to("answer")
    assert "Choosing among" not in dashboard.words
    assert "Choosing among 50 models" in dashboard.set("Models or settings", 50).words
    assert "must be a whole number from 1" in dashboard.set("Models or settings", 0).words


@pytest.mark.many_cases
@pytest.mark.parametrize("shape", ["judged", "named like models", "models in rows"])
def test_no_model_is_taken_for_the_actual_values(dashboard, shape):
    scores = right_or_wrong().rename_axis("id")
    tables = {
        "judged": scores.map(lambda right: "right" if right else "wrong").reset_index(),
        "named like models": scores.add_prefix("model ").reset_index(),
        "models in rows": scores[:30].T.add_prefix("task ").rename_axis("name").reset_index(),
    }
    assert 'b" leads the 3 models' in dashboard.upload(tables[shape], page="without_training").words


def test_a_guessed_truth_among_columns_of_right_and_wrong_is_doubted(dashboard):
    dashboard.upload(right_or_wrong(), page="without_training").press("Use all 2")
    assert "If it is a model too" in dashboard.words


def test_repeats_are_taken_together_until_a_button_undoes_that(dashboard):
    rng = np.random.default_rng(0)
    cases = pd.DataFrame({"row": range(60), "actual": rng.integers(2, size=60), "prob": rng.random(60)})
    assert "The rows repeat 60 cases" in dashboard.upload(pd.concat([cases] * 4), page="without_training").words
    assert "The rows repeat" not in dashboard.press("Take each row by itself").words
    assert "The rows repeat 60 cases" in dashboard.press("Take repeats together").words
