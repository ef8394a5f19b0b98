"""A leaderboard from many models' predictions."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from splitsize_core import SplitsizeError, size_holdout

QUICK = {"sizes": [1], "resamples": 256, "jobs": 1}


def searched(strengths, rows=600, seed=0):
    rng = np.random.default_rng(seed)
    y, shared = rng.integers(2, size=rows), rng.normal(size=rows)
    return y, {f"m{place}": each * y + shared + rng.normal(size=rows) for place, each in enumerate(strengths)}


def scores_of(result):
    return {line.name: line.mean for line in result.leaderboard}


@pytest.fixture(scope="module")
def five():
    y, models = searched([0.3, 2, 1, 2.02, 0.9])
    return y, models, size_holdout(y, models, sizes=[1], jobs=1)


def test_models_are_ranked_by_their_own_scores_and_the_close_ones_are_tied(five):
    y, models, result = five
    true = {name: metrics.roc_auc_score(y, scores) for name, scores in models.items()}
    assert list(scores_of(result)) == sorted(true, key=true.get, reverse=True)
    assert scores_of(result) == pytest.approx(true)
    assert {line.name for line in result.leaderboard if line.tied} == {"m1", "m3"}
    alone = size_holdout(y, models["m2"], sizes=[1]).score
    line = next(line for line in result.leaderboard if line.name == "m2")
    assert (line.low, line.high) == pytest.approx(alone[1:], abs=0.004)


def test_the_score_is_the_winners_corrected_one_and_the_first_two_are_compared(five):
    y, models, result = five
    first, second = result.leaderboard[:2]
    winner, document = result.winner, json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert (winner.name, winner.mean) == (first.name, pytest.approx(first.mean - winner.optimism))
    assert winner.optimism > 0
    assert tuple(result.score) == (winner.mean, winner.low, winner.high)
    assert document["winner"]["mean"] == document["score"]["mean"]
    pair = size_holdout(y, models[first.name], compare=models[second.name], sizes=[1]).difference
    rows = len(y) * 7.85 * (pair["standard_error"] / pair["mean"]) ** 2
    assert result.difference["rows_to_tell_apart"] is pair["rows_to_tell_apart"] is None
    said = result.verdict.partition("If the lead is real, separating the two takes about ")[2].split()[0]
    assert int(said.replace(",", "")) == pytest.approx(rows, rel=0.15)


@pytest.mark.slow
def test_the_best_of_many_coins_is_corrected_to_chance_and_all_are_tied():
    naive, corrected, all_tied = [], [], []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        result = size_holdout(rng.integers(2, size=300), dict(enumerate(rng.random((30, 300)))), **QUICK)
        naive.append(result.leaderboard[0].mean)
        corrected.append(result.winner.mean)
        all_tied.append(all(line.tied for line in result.leaderboard))
    assert np.mean(naive) > 0.555
    assert np.mean(corrected) == pytest.approx(0.5, abs=0.02)
    assert sum(all_tied) >= 10


def test_a_clear_winner_is_not_corrected():
    result = size_holdout(*searched([3, 0.5, 0.4]), **QUICK)
    assert (result.winner.optimism, [line.tied for line in result.leaderboard]) == (0, [True, False, False])
    assert "clearly better than every other model" in result.verdict


def test_the_least_loss_wins_and_its_correction_raises_it():
    y, *errors = np.random.default_rng(0).normal(size=(9, 300))
    models = {f"m{place}": y + 0.5 * error for place, error in enumerate(errors)}
    result = size_holdout(y, models, metric="rmse", **QUICK)
    least = min(metrics.root_mean_squared_error(y, each) for each in models.values())
    assert result.leaderboard[0].mean == pytest.approx(least)
    assert result.winner.mean == pytest.approx(least + result.winner.optimism)
    assert result.winner.optimism > 0


def test_two_named_models_give_what_a_comparison_gives():
    y, models = searched([1, 1.5])
    named, compared = size_holdout(y, models, **QUICK), size_holdout(y, models["m0"], compare=models["m1"], **QUICK)
    assert named.score == compared.score
    assert named.difference == compared.difference | {"model": "m1"}
    assert [line.tied for line in named.leaderboard] == [True, named.difference["low"] <= 0]
    assert named.leaderboard[1].low == named.score.low
    assert named.readable_leaderboard().empty


@pytest.mark.parametrize("role", ["groups", "times"])
def test_copies_within_a_subject_or_a_timestamp_separate_no_models(role):
    y, models = searched([1, 1.1, 1.2, 1.3], rows=150)
    copies = np.repeat(y, 20), {name: np.repeat(scores, 20) for name, scores in models.items()}
    once, together = size_holdout(y, models, **QUICK), size_holdout(*copies, **{role: np.arange(3_000) // 20}, **QUICK)
    assert [line.tied for line in together.leaderboard] == [line.tied for line in once.leaderboard]
    assert together.winner.optimism == pytest.approx(once.winner.optimism, abs=0.012)
    assert together.score.margin == pytest.approx(once.score.margin, rel=0.35)
    assert sum(line.tied for line in size_holdout(*copies, by="row", **QUICK).leaderboard) < sum(
        line.tied for line in once.leaderboard
    )


def test_the_result_is_the_same_for_any_jobs():
    y, models = searched([1, 1, 1])
    assert size_holdout(y, models, **QUICK).to_dict() == size_holdout(y, models, **QUICK | {"jobs": 2}).to_dict()


def three_classes(count, rows=300):
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=rows)
    logits = [(1 + place) * np.eye(3)[y] + 2 * rng.normal(size=(rows, 3)) for place in range(count)]
    return y, logits, {place: metrics.accuracy_score(y, each.argmax(axis=1)) for place, each in enumerate(logits)}


@pytest.mark.parametrize("form", ["labels", "arrays", "probabilities", "logits"])
def test_three_models_of_three_classes_are_not_one_models_scores(form):
    y, logits, true = three_classes(3)
    tables = [np.exp(each) / np.exp(each).sum(axis=1, keepdims=True) for each in logits]
    tables = dict(zip("xyz", logits if form == "logits" else tables, strict=True))
    given = {
        "labels": pd.DataFrame({name: table.argmax(axis=1) for name, table in tables.items()}),
        "arrays": tables,
    }.get(form, pd.DataFrame({f"{name}_{label}": tables[name][:, label] for label in range(3) for name in tables}))
    result = size_holdout(y, given, metric="accuracy", **QUICK)
    assert scores_of(result) == pytest.approx(dict(zip("xyz", true.values(), strict=True)))


def test_probabilities_for_each_class_stay_one_model_in_a_dict():
    y, [logits], true = three_classes(1)
    table = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    result = size_holdout(y, {f"p_{label}": table[:, label] for label in (2, 0, 1)}, metric="accuracy", **QUICK)
    assert (len(result.leaderboard), result.score.mean) == (1, pytest.approx(true[0]))


@pytest.mark.parametrize("count", [3, 5, 7])
def test_estimates_of_a_rating_are_not_scores_for_its_values(count):
    rng = np.random.default_rng(0)
    y = rng.integers(1, 6, 300)
    models = pd.DataFrame({f"m{place}": y + rng.normal(size=300) for place in range(count)})
    result = size_holdout(y, models, **QUICK)
    assert scores_of(result) == pytest.approx({name: metrics.r2_score(y, models[name]) for name in models})


def test_numbers_in_many_models_names_are_not_classes():
    y, models = searched([1, 1, 1, 1])
    frame = pd.DataFrame({f"p_{place}": scores for place, scores in enumerate(models.values())})
    result = size_holdout(y, frame, **QUICK)
    assert scores_of(result) == pytest.approx({name: metrics.roc_auc_score(y, frame[name]) for name in frame})
    assert [notice.code for notice in result.notices].count("class_columns") == 1


def test_columns_that_could_be_read_either_way_get_a_message():
    y, logits, _ = three_classes(3)
    with pytest.raises(SplitsizeError, match="not clear which of these 9 columns belong to one model"):
        size_holdout(y, np.hstack(logits), **QUICK)
    with pytest.raises(SplitsizeError, match="like one model's probabilities for 3 classes"):
        size_holdout(y > 0, np.random.default_rng(0).dirichlet(np.ones(3), len(y)), **QUICK)


def test_a_model_that_lacks_rows_is_named():
    y, models = searched([1, 1, 1])
    models["m1"][:50] = np.nan
    result = size_holdout(y, models, **QUICK)
    assert '"m1" lacks 50' in next(each.message for each in result.notices if each.code == "different_items")
    assert scores_of(result)["m0"] == pytest.approx(metrics.roc_auc_score(y[50:], models["m0"][50:]))


@pytest.mark.slow
def test_500_models_fit_one_chart_and_more_are_refused():
    y, models = searched(np.linspace(0.5, 2, 501), rows=60)
    with pytest.raises(SplitsizeError, match="501 models, and the limit is 500"):
        size_holdout(y, models, **QUICK)
    models["<b>$x$"] = models.pop("m0") + models.pop("m1") + 20 * y
    figure = size_holdout(y, models, **QUICK | {"resamples": 64}).figure("leaderboard")
    assert sum(len(trace.x) for trace in figure.data) == 501
    assert figure.layout.height < 900
    assert "&lt;b&gt;&#36;x&#36;" in figure.layout.yaxis.ticktext


def test_the_command_takes_a_pattern(command, tmp_path, five):
    y, models, result = five
    pd.DataFrame({"mark": y, **models}).to_csv(path := tmp_path / "p.csv", index=False)
    start = ("holdout", path, "--target", "mark")
    document = json.loads(command(*start, "--prediction", "m*", "--json")[1])
    assert document["winner"] == pytest.approx(result.to_dict()["winner"])
    assert "May be the best" in command(*start, "--prediction", *models)[1]
    assert "name the columns of predictions" in command(*start)[2]
