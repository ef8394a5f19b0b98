"""The automatic model answers for the best of its candidates."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score
from sklearn.model_selection import cross_val_predict

from splitsize_core import SplitsizeError, analyze, load_study
from splitsize_core.engine.curves.evidence import Curves, Point, Rival, Size
from splitsize_core.models.built_in.automatic import simplest_good
from splitsize_core.present.sentences import winner
from splitsize_core.present.sentences.answers import three_answers
from splitsize_core.results.advice.candidates import BestModel
from splitsize_core.stats.metrics import METRICS

ONCE = {"model": "auto", "repeats": 1}


def table(rows=500):
    rng = np.random.default_rng(0)
    a, b, noise = rng.uniform(-2, 2, rows), rng.uniform(-2, 2, rows), rng.normal(0, 0.5, rows)
    return pd.DataFrame({"a": a, "b": b, "outcome": a - b + noise})


@pytest.fixture(scope="module")
def straight(quick):
    return quick(table(), **ONCE)


@pytest.fixture(scope="module")
def curved(quick):
    frame = table()
    return quick(frame.assign(outcome=frame["outcome"] / 2 + 2 * np.cos(2 * frame["a"])), **ONCE)


def test_it_answers_for_the_candidate_that_suits_the_truth(straight, curved):
    for study, name in ((straight, "Linear model"), (curved, "Gradient boosting")):
        chosen, *others = study.models
        assert (chosen.name, [each.chosen for each in study.models]) == (name, [True, False, False])
        assert (chosen.mean, chosen.low, chosen.high) == tuple(study.training_curve.iloc[-1][["mean", "low", "high"]])
        assert chosen.mean >= max(each.mean for each in others) - 0.0025
        assert name.lower() in winner(study._findings).lower()
        assert winner(study._findings) in study.verdict
        assert study.yardstick is None
        assert sum("not chosen" in f"{trace.name}" for trace in study.figure().data) == 2


def test_each_candidates_score_is_that_of_its_estimator(straight):
    X, y = straight.features_and_target()
    names = {"Linear model": "auto_linear", "Gradient boosting": "auto_trees", "Blended model": "auto_blend"}
    assert straight.estimator.model == "auto_linear"
    for candidate in straight.models:
        estimator = type(straight.estimator)(names[candidate.name], reading=straight.estimator.reading)
        found = r2_score(y, cross_val_predict(estimator, X, y, cv=straight.cv))
        # The trees sample their rows, and the study gives each fold another seed.
        assert found == pytest.approx(candidate.mean, abs=1e-6 if candidate.chosen else 0.01)
    assert r2_score(y, straight.predictions()) == pytest.approx(straight.models[0].mean)


def test_the_blend_costs_no_fit(quick, curve_fits):
    quick(table(200), grid=(0.25, 0.5, 1), **ONCE)
    # Two models, five folds and three sizes, with a second draw of the smallest.
    assert len(curve_fits) == 2 * 5 * 4


@pytest.mark.parametrize(
    ("metric", "scores", "place"),
    [
        ("roc_auc", [0.848, 0.850, 0.849], 0),
        ("roc_auc", [0.840, 0.850, 0.851], 1),
        ("roc_auc", [np.nan, 0.7, np.nan], 1),
        ("rmse", [101, 100, 90], 2),
        ("rmse", [90.2, 100, 90], 0),
    ],
)
def test_the_simpler_candidate_wins_a_near_tie(metric, scores, place):
    assert simplest_good(scores, METRICS[metric]) == place


def known_curves(baseline, *shortfalls):
    """R² curves without noise, from each candidate's shortfall from 1 as a function of its rows."""
    sizes = [Size(fraction=rows / 1_000, rows=rows) for rows in (100, 200, 400, 700, 1_000)]
    points = [
        tuple(
            Point(index=1 + 5 * place + step, size=size, fits=5, mean=1 - shortfall(size.rows), skew=0)
            for step, size in enumerate(sizes)
        )
        for place, shortfall in enumerate(shortfalls)
    ]
    return Curves(
        metric="r2",
        models={"first": points[0]},
        rivals=tuple(Rival("second", each) for each in points[1:]),
        no_model=Point(index=0, size=Size(fraction=0, rows=0), fits=5, mean=baseline, skew=0),
        covariance=tuple(map(tuple, 1e-6 * np.eye(11))),
        scored_rows=1_250,
        scored_units=1_250,
        effective_units=1_250,
        error_influence=0,
    )


def test_more_data_is_about_the_best_model_at_each_size():
    def flat(rows):
        return 0.3 + 0.5 / rows

    def rising(rows):
        return 0.1 + 7 / rows**0.5

    alone, both = BestModel(known_curves(0, flat)), BestModel(known_curves(0, flat, rising))
    assert alone.gain(1_000, 4_000)[0] < 0.002
    assert alone.overtaking(0.005) is None
    # A third of the trailing candidate's forecast lead counts, and the whole lead is within the gain's range.
    gain, error = both.gain(1_000, 4_000)
    whole_lead = flat(1_000) - rising(4_000)
    assert gain == pytest.approx(whole_lead / 3, abs=0.004)
    assert whole_lead < gain + 1.96 * error
    # The curves are three times 0.005 apart at 1,426 rows.
    assert both.overtaking(0.005) == ("second", pytest.approx(1_426, rel=0.06))


def test_the_linear_candidate_is_forecast_to_level_off_sooner_than_another_model():
    curves = known_curves(0, lambda rows: 0.3 + 2 / rows**0.5)
    curves = replace(curves, covariance=tuple(map(tuple, 4e-4 * np.eye(11))))
    linear = replace(curves, models={"Linear model": curves.main}, chosen="auto_linear")
    assert 0 < BestModel(linear).gain(1_000, 4_000)[0] < 0.9 * BestModel(curves).gain(1_000, 4_000)[0]


def test_a_perfect_score_on_few_rows_may_still_gain(quick):
    rng = np.random.default_rng(0)
    sick = np.arange(60) % 2
    study = quick(pd.DataFrame({"marker": 9 * sick + rng.normal(size=60), "outcome": sick}), **ONCE)
    today = study.training_curve.iloc[-1]
    assert today["mean"] == 1
    assert 0 < study.more_data.expected_high <= 1 - today["low"]


def test_no_gain_is_promised_for_catching_up_with_guessing(quick):
    rng = np.random.default_rng(0)
    study = quick(pd.DataFrame(rng.normal(size=(150, 40))).assign(outcome=rng.normal(size=150)))
    assert study.training_curve["mean"].iloc[-1] < -0.3
    assert study.more_data.gain > 0.3
    assert (study.more_data.expected_gain, study.more_data.verdict == "yes") == (0, False)
    assert "not expected to make the model better than guessing" in three_answers(study._findings)[2].sentence


@pytest.mark.slow
def test_a_named_model_that_clearly_loses_offers_the_automatic_one(command, tmp_path):
    table().to_csv(path := tmp_path / "rows.csv", index=False)
    weak = ("analyze", path, "--target", "outcome", "--grid", "0.5,1", "--repeats", "1")
    assert "automatic model: --model auto" in command(*weak, "--model", "xgboost", "--param", "n_estimators=5")[1]
    document = json.loads(command(*weak, "--json")[1])
    assert [set(each) for each in document["models"]] == [{"name", "mean", "low", "high", "chosen"}] * 3
    assert "better_model" not in [notice["code"] for notice in document["notices"]]


def test_it_is_saved_and_compared_like_any_other(straight, quick, tmp_path):
    straight.save(tmp_path / "study.json")
    opened = load_study(tmp_path / "study.json")
    assert (opened.to_dict(), opened.estimator.model) == (straight.to_dict(), "auto_linear")
    compared = quick(table(200), compare="linear", **ONCE)
    assert [each.model for each in compared.comparisons] == ["Linear model (2)"]


@pytest.mark.parametrize(
    ("name", "advice"),
    [("n_estimators", 'model="xgboost"'), ("min_samples_leaf", "--model forest"), ("trees", r"name a model too\.$")],
)
def test_a_setting_without_a_model_names_a_model_that_takes_it(name, advice):
    with pytest.raises(SplitsizeError, match=advice):
        analyze(table(200), "outcome", model_params={name: 2})
