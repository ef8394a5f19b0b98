"""A leaderboard from each model's score on each item, with no target."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from splitsize_core import SplitsizeError, plan_comparison_rows, size_holdout

ITEMS = 600
QUICK = {"sizes": [1], "resamples": 1_000, "jobs": 1}


@pytest.fixture
def wide():
    rng = np.random.default_rng(0)
    ease = rng.normal(size=ITEMS)
    skills = {"small": 0.0, "large": 1.0, "tuned": 1.05}
    return pd.DataFrame({name: 1 * (skill + ease + rng.normal(size=ITEMS) > 0) for name, skill in skills.items()})


def long_form(wide, names=("item", "model", "score")):
    return wide.rename_axis(names[0]).reset_index().melt(names[0], var_name=names[1], value_name=names[2])


def scores_of(result):
    return {line.name: line.mean for line in result.leaderboard}


def message(result, code):
    return next(notice.message for notice in result.notices if notice.code == code)


def test_right_and_wrong_get_wilsons_interval_and_millers_items(wide):
    result = size_holdout(None, wide, margin=0.03, **QUICK)
    assert scores_of(result) == pytest.approx(wide.mean().to_dict())
    for line in result.leaderboard:
        wilson = stats.binomtest(wide[line.name].sum(), ITEMS).proportion_ci(method="wilson")
        assert (line.low, line.high) == pytest.approx(tuple(wilson), abs=0.003)
    assert [line.tied for line in result.leaderboard] == [True, True, False]
    share, variance = result.leaderboard[0].mean, (wide["large"] - wide["tuned"]).var()
    assert result.rows_for_margin == pytest.approx(1.96**2 * share * (1 - share) / 0.03**2, rel=0.12)
    assert result.difference["rows_for_difference"] == pytest.approx(7.85 * variance / 0.03**2, rel=0.12)
    assert "rows" not in result.verdict


def test_grades_get_students_interval_and_a_loss_reverses_the_order(wide):
    grades = 3 + wide + np.random.default_rng(0).normal(size=wide.shape)
    result = size_holdout(None, dict(grades[["small", "large"]].items()), sizes=[1], resamples=10_000)
    paired = stats.ttest_rel(grades["large"], grades["small"]).confidence_interval()
    assert (result.difference["low"], result.difference["high"]) == pytest.approx(tuple(paired), abs=0.01)
    assert result.score.margin == pytest.approx(1.96 * grades["small"].sem(), rel=0.08)
    assert size_holdout(None, grades, metric="mean_loss", **QUICK).winner.name == "small"


@pytest.mark.parametrize("score", [0, 1])
def test_a_model_with_one_score_throughout_still_has_a_range(score):
    result = size_holdout(None, [score] * 50, **QUICK)
    assert result.score.mean == score
    assert result.score.margin > 0.03


@pytest.mark.parametrize("names", [("item", "model", "score"), ("q", "who", "ok"), ("question_id", "Model name", "x")])
def test_the_long_form_gives_what_the_wide_one_does(wide, names):
    long = size_holdout(None, long_form(wide, names), **QUICK)
    assert long.leaderboard == size_holdout(None, wide, **QUICK).leaderboard
    assert "600 items" in message(long, "long_form")


def test_words_are_scores_and_the_items_numbers_are_not(wide):
    words = wide.map(lambda right: "Correct" if right else "wrong").assign(id=7 * wide.index, n=wide.index, note="x")
    assert scores_of(size_holdout(None, words, **QUICK)) == pytest.approx(wide.mean().to_dict())


def test_repeated_runs_are_averaged_and_add_no_precision(wide):
    result = size_holdout(None, pd.concat([long_form(wide)] * 3), **QUICK)
    assert result.leaderboard == size_holdout(None, wide, **QUICK).leaderboard
    assert "averaged" in message(result, "repeated_scores")


def test_items_of_one_passage_count_together(wide, command, tmp_path):
    copies = long_form(wide.loc[wide.index.repeat(4)].reset_index(drop=True))
    copies.assign(passage=copies["item"] // 4, item=copies["item"] % 4).to_csv(path := tmp_path / "s.csv", index=False)
    document = json.loads(command("holdout", path, "--group", "passage", "--json")[1])
    assert document["data"]["rows"] == 4 * ITEMS
    assert document["score"]["standard_error"] == pytest.approx(wide[document["winner"]["name"]].sem(), rel=0.08)
    assert '"passage"' in message(size_holdout(None, wide.assign(passage=wide.index // 5), **QUICK), "possible_group")


def test_models_are_compared_on_the_items_that_they_share(wide):
    result = size_holdout(None, {"small": wide["small"][100:], "large": wide["large"]}, **QUICK)
    assert scores_of(result) == pytest.approx(wide[["small", "large"]][100:].mean().to_dict())
    assert '"small" lacks 100' in message(result, "different_items")


def test_models_that_share_few_items_are_scored_on_their_own(wide):
    own = {"small": wide["small"][:500], "large": wide["large"][500:], "perfect": pd.Series(1, index=range(12))}
    result = size_holdout(None, own, **QUICK)
    assert "each is scored on its own items" in message(result, "different_items")
    for line in result.leaderboard:
        wilson = stats.binomtest(own[line.name].sum(), len(own[line.name])).proportion_ci(method="wilson")
        assert (line.mean, line.low) == pytest.approx((own[line.name].mean(), wilson.low), abs=0.07)


def test_a_few_lucky_items_do_not_rule_out_another_model():
    own = {"few": pd.Series([1] * 10), "many": pd.Series([1] * 900 + [0] * 100, index=range(10, 1_010))}
    assert [line.tied for line in size_holdout(None, own, **QUICK).leaderboard] == [True, True]


def test_a_column_on_another_scale_is_pointed_out(wide):
    result = size_holdout(None, wide.assign(tokens=np.arange(ITEMS) % 90 + 40), **QUICK)
    assert '"tokens"' in message(result, "different_scales")


@pytest.mark.parametrize(
    ("scores", "options", "text"),
    [
        ({"a": ["cat", "dog"] * 10}, {}, "which are not scores"),
        ({"a": [1, 0] * 10, "b": [1, 0] * 9}, {}, "Where a model lacks an item, give NaN"),
        ({"a": [1, 0] * 10, "b": [1] + [None] * 19}, {}, '"b" has a score for only 1 item'),
        ({"a": [1, 3] * 10}, {"metric": "accuracy"}, "right or wrong"),
        ({"a": [1, 0] * 10}, {"metric": "roc_auc"}, "With no target, the metric must be one of"),
        (pd.DataFrame({"model": ["a", "b"] * 10, "score": [1, 0] * 10}), {}, "no column names the item"),
        ({}, {}, "at least one model"),
    ],
)
def test_bad_scores_are_refused(scores, options, text):
    with pytest.raises(SplitsizeError, match=text):
        size_holdout(None, scores, **options)


def test_the_plan_gives_millers_969_items(command):
    assert plan_comparison_rows(difference="3%", variance=1 / 9).rows == 969
    document = json.loads(command("plan", "--difference", "0.03", "--variance", 1 / 9, "--json")[1])
    assert document["comparison"]["rows"] == 969
    assert "give --variance too" in command("plan", "--difference", "0.03")[2]


def test_the_planned_items_show_the_difference_four_times_in_five():
    items = plan_comparison_rows(difference=0.1, accuracy=0.75).rows
    worse, better = 1.0 * (np.random.default_rng(0).random((2, 2_000, items)) < [[[0.7]], [[0.8]]])
    assert np.mean(stats.ttest_rel(better, worse, axis=1).pvalue < 0.05) == pytest.approx(0.8, abs=0.03)


@pytest.mark.parametrize("spelling", [("1", "0"), ("TRUE", "FALSE"), ("C", "I")], ids=str)
@pytest.mark.parametrize("is_long", [False, True])
def test_an_error_in_place_of_a_score_is_a_wrong_answer_and_is_named(wide, spelling, is_long):
    cells = wide.map(lambda right: spelling[1 - right])
    cells.loc[:40, "tuned"], cells.loc[7, "large"] = "error", "timed out"
    wide.loc[:40, "tuned"], wide.loc[7, "large"] = 0, 0
    result = size_holdout(None, long_form(cells) if is_long else cells, **QUICK)
    assert scores_of(result) == pytest.approx(wide.mean().to_dict())
    assert '1 cell of "large" ("timed out") and 41 cells of "tuned" ("error")' in message(result, "failed_items")


def test_an_error_among_grades_is_missing_as_no_worst_grade_is_known(wide):
    grades = (3 + wide).astype("str")
    grades.loc[0, "large"] = "error"
    result = size_holdout(None, grades, **QUICK)
    assert scores_of(result) == pytest.approx((3 + wide[1:]).mean().to_dict())
    assert '"error"' in message(result, "values_unreadable")


def test_every_column_that_is_not_scored_is_named(wide):
    others = {"answer": list("ABCD") * 150, "status": ["success"] * 599 + ["error"], "empty": None}
    result = size_holdout(None, wide.assign(**others, flawless=["1"] * 599 + ["error"]), **QUICK)
    assert set(scores_of(result)) == {*wide, "flawless"}
    assert '"answer", "status" and "empty" are not scored' in message(result, "columns_unused")
    long = long_form(wide).assign(judge=list("xyz") * ITEMS, hint="none given").sample(frac=1, random_state=0)
    assert '"judge" and "hint" are not' in message(size_holdout(None, long, **QUICK), "columns_unused")


@pytest.mark.parametrize(("key", "item"), [("model", "set {}"), ("name", "task_{}"), (None, "q{}")])
def test_a_table_with_models_in_rows_gives_what_the_upright_one_does(wide, key, item):
    upright = wide[:40]
    sideways = upright.T.rename(columns=item.format).assign(Average=upright.mean(), context=[4096, 8192, 512])
    result = size_holdout(None, sideways.rename_axis(key).reset_index() if key else sideways, **QUICK)
    assert result.leaderboard == size_holdout(None, upright, **QUICK).leaderboard
    assert '"Average" and "context"' in message(result, "columns_unused")


def test_the_user_can_say_that_rows_named_like_models_are_items(wide, command, tmp_path):
    wide[:50].assign(model=[f"car {n}" for n in range(50)]).to_csv(path := tmp_path / "s.csv", index=False)
    assert "as the item column" in command("holdout", path)[2]
    assert "the 3 models on these 50 items" in command("holdout", path, "--item-column", "model")[1]
