"""The code to copy reproduces the study's score."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import cohen_kappa_score, f1_score, fbeta_score, make_scorer
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from splitsize_core.models.built_in import MODELS
from splitsize_core.tasks import TASKS

pytestmark = pytest.mark.filterwarnings("ignore:The study dropped", "ignore::sklearn.exceptions.ConvergenceWarning")

SMALL = {
    "xgboost": {"n_estimators": 12, "learning_rate": 0.3, "max_depth": 3},
    "forest": {"n_estimators": 8},
    "neural": {"epochs": 10, "hidden_units": 16, "learning_rate": 0.02},
}
DIVISIONS = {
    "row": {},
    "subject": {"group": "it's shop"},
    "time": {"time": "day", "gap": 2},
    "horizon": {"time": "day", "horizon": 64},
    "subject and time": {"time": "day", "group": "it's shop"},
    "area": {"place": ("lat", "lon")},
    "copies": {"duplicates": "together"},
    "fixed": {"method": "fixed"},
}


def run(study, grid=None):
    found, code = {"study": study}, study.code
    with threadpool_limits(1):
        exec(code if grid is None else code.replace("grid = {}", f"grid = {grid}"), found)
    return found


def with_keys(frame):
    rows = len(frame)
    frame = frame.assign(day=pd.date_range("2024-01-01", periods=rows), **{"it's shop": np.arange(rows) // 8})
    frame.loc[5, "outcome"] = frame.loc[6, "a"] = None
    return frame


@pytest.mark.parametrize("division", DIVISIONS)
@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.many_cases
def test_the_score_is_as_promised_for_every_model_task_and_division(model, task, division, made_up, quick):
    options = {"model": model, "model_params": SMALL.get(model), "grid": (0.5, 1), "repeats": 1}
    frame = with_keys(made_up(320, task))
    if division == "area":
        frame[["lat", "lon"]] = np.random.default_rng(0).uniform(40, 41, (len(frame), 2))
    study = quick(frame, **options, **DIVISIONS[division])
    score, top, strategy = run(study)["score"], study.training_curve.iloc[-1], study.strategy
    if strategy.name == "cv":
        assert top["low"] <= score <= top["high"]
    elif division == "fixed":
        # The fixed method has no confidence band. This range is its promise about the test set.
        assert study.recommendation.expected_low <= score <= study.recommendation.expected_high
    else:
        # A small test set has noise of its own, which the band leaves out.
        assert top["low"] - strategy.margin <= score <= top["high"] + strategy.margin


@pytest.mark.parametrize(
    ("task", "options"),
    [
        ("binary", {"group": "it's shop", "model": "xgboost", "model_params": {"n_estimators": 5}}),
        ("regression", {"time": "day", "metric": "mae"}),
        ("multiclass", {"strategy": "cv_test", "model": "forest", "model_params": {"n_estimators": 3}}),
        ("binary", {"strategy": "split", "metric": "f1"}),
        ("regression", {"parts": 2, "metric": "neg_median_absolute_error"}),
    ],
    ids=str,
)
@pytest.mark.many_cases
@pytest.mark.slow
def test_the_code_of_a_file_runs_as_it_stands_and_with_a_grid(
    task, options, made_up, quick, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    with_keys(made_up(400, task)).to_csv('my "data".csv', sep=";", decimal=",", index=False)
    study = quick('my "data".csv', cache=True, **options)
    for grid in (None, MODELS[options.get("model", "linear")].grid):
        found = run(study, grid)
        assert found["study"] is not study
        assert found["study"].strategy.test == study.strategy.test
        assert found["score"] == pytest.approx(study.strategy.expected_score, abs=2 * study.strategy.margin)
        assert capsys.readouterr().out == f"Score to report: {found['score']:.4g} ± {study.strategy.margin:.2g}\n"


def weekend_effect(rng):
    day = pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(0, 900, 400), "D")
    frame = pd.DataFrame({"day": day, "outcome": 3.0 * (day.day_of_week > 4) + rng.normal(0, 0.4, 400)})
    return frame, {"model": "xgboost", "model_params": SMALL["xgboost"]}, 0.8


def large_target(rng):
    size = rng.normal(size=400)
    return pd.DataFrame({"size": size, "outcome": 3e5 + 5e4 * size + rng.normal(0, 1e4, 400)}), {"model": "neural"}, 0.9


def telling_blanks(rng):
    outcome = rng.integers(2, size=400)
    income = np.where(rng.random(400) < 0.1 + 0.7 * outcome, np.nan, rng.normal(size=400))
    return pd.DataFrame({"income": income, "outcome": outcome}), {}, 0.75


def ordered_grades(rng):
    a = rng.normal(size=400)
    grades = pd.Categorical.from_codes(np.digitize(a + rng.normal(0, 0.5, 400), [-1, 0, 1]), list("dbac"), ordered=True)
    return pd.DataFrame({"a": a, "outcome": grades}), {"metric": "quadratic_kappa"}, 0.7


@pytest.mark.parametrize("case", [weekend_effect, large_target, telling_blanks, ordered_grades])
@pytest.mark.many_cases
def test_the_code_prepares_the_data_as_the_study_does(case, quick):
    frame, options, least = case(np.random.default_rng(0))
    study = quick(frame, strategy="cv", grid=(0.5, 1), repeats=1, **options)
    found = run(study)
    assert found["score"] == pytest.approx(study.training_curve["mean"].iloc[-1], abs=0.01)
    assert found["score"] > least
    if case is ordered_grades:
        place = np.array(["dbac".index(label) for label in study.predictions().columns])
        actual, named = place[found["y"][found["scored"]]], place[found["predictions"].argmax(axis=1)]
        assert found["score"] == pytest.approx(cohen_kappa_score(actual, named, weights="quadratic"))


@pytest.mark.parametrize("metric", ["balanced_accuracy", "accuracy", "roc_auc", "log_loss"])
@pytest.mark.parametrize("first_row", [300, 370])
@pytest.mark.many_cases
def test_a_class_that_first_appears_late(first_row, metric, made_up, quick):
    frame = with_keys(made_up(400, "multiclass"))
    frame.loc[first_row::3, "outcome"] = "brand new"
    study = quick(frame, time="day", metric=metric, model="xgboost", model_params=SMALL["xgboost"])
    found = run(study)
    assert found["predictions"].shape == (study.strategy.test, 4)
    assert np.isfinite(found["score"])
    assert found["final_model"].classes_.tolist() == [0, 1, 2, 3]


def test_by_time_the_last_refit_takes_the_gap_too(made_up, quick):
    frame = with_keys(made_up(300, "regression"))
    study = quick(frame, time="day", gap=10)
    found = run(study)
    assert len(study.cv.rows) + len(study.cv.test) == 289
    on_all_rows = study.estimator.fit(found["X"].drop(5), found["y"].drop(5))
    assert found["final_model"].predict(found["X"]) == pytest.approx(on_all_rows.predict(found["X"]))


@pytest.mark.parametrize(
    "options",
    [
        {"model": LinearSVC(class_weight={"yes": 3})},
        {"model": FixedThresholdClassifier(LogisticRegression(), threshold=0.2), "metric": "recall"},
        {"metric": make_scorer(fbeta_score, beta=2, pos_label="yes"), "threshold": 0.3},
    ],
    ids=["own labels", "own predict", "own scorer"],
)
@pytest.mark.many_cases
def test_the_code_uses_the_users_own_model_and_scorer(options, made_up, quick):
    study = quick(made_up(300), strategy="cv", grid=(0.5, 1), repeats=1, **options)
    assert run(study)["score"] == pytest.approx(study.training_curve["mean"].iloc[-1])


def test_the_code_runs_with_a_scorer_of_amounts(made_up, quick):
    def share_close(actual, predicted):
        return np.mean(np.abs(actual - predicted) < 1)

    frame = made_up(300, "regression")
    found = run(quick(frame, metric=make_scorer(share_close)))
    assert found["score"] == pytest.approx(share_close(frame["outcome"][found["scored"]], found["predictions"]))


def test_tuning_scores_at_the_studys_own_threshold(made_up, quick):
    study = quick(made_up(), metric="f1", threshold=0.2)
    X, y = study.features_and_target()
    for model, columns in ((study.estimator, X), (LogisticRegression(), X[["a", "b"]])):
        flagged = model.fit(columns, y).predict_proba(columns)[:, 1] > 0.2
        assert study.scorer(model, columns, y) == pytest.approx(f1_score(y, flagged))
    assert study.estimator.fit(X, y).predict(X).sum() > y.sum() * 1.2


@pytest.mark.slow
def test_tuning_on_noise_does_not_flatter_the_reported_score(quick):
    rng = np.random.default_rng(0)
    study = quick(pd.DataFrame(rng.normal(size=(300, 60))).assign(outcome=rng.integers(2, size=300)))
    found = run(study, {"penalty": [0.1, 100]})
    assert found["score"] == pytest.approx(0.5, abs=study.strategy.margin)
    assert found["final_model"].score(found["X"], found["y"]) > 0.65
