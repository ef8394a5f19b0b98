"""Estimators and scorers that need care: they are seeded, silent, and not refused."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.linear_model import PoissonRegressor
from sklearn.metrics import make_scorer, mean_poisson_deviance
from sklearn.model_selection import GridSearchCV, KFold, ShuffleSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier


@pytest.mark.slow
def test_a_scorer_that_refuses_the_linear_model_still_scores_the_users(quick):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=300)})
    frame["outcome"] = rng.poisson(np.exp(1.2 * frame["x"]))
    options = {"task": "regression", "metric": "neg_mean_poisson_deviance", "grid": [0.5, 1], "repeats": 1}
    study = quick(frame, model=PoissonRegressor(alpha=0), **options)
    expected = -mean_poisson_deviance(frame["outcome"], study.predictions().iloc[:, 0])
    assert study.training_curve["mean"].iloc[-1] == pytest.approx(expected)
    assert study.yardstick.mean == pytest.approx(expected, abs=0.05)
    # The study cannot see which loss this function is, so its linear model predicts negative counts.
    options["metric"] = make_scorer(lambda y, predicted: -mean_poisson_deviance(y, predicted))
    study = quick(frame, model=PoissonRegressor(alpha=0), **options)
    assert study.training_curve["mean"].iloc[-1] == pytest.approx(expected)
    assert study.yardstick is None
    assert [each.severity for each in study.notices if each.code == "no_yardstick"] == ["info"]


def test_lightgbm_prints_nothing(made_up, quick, capfd):
    quick(made_up(300), model=LGBMClassifier(n_estimators=5))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("cv", [KFold(2, shuffle=True), ShuffleSplit(1)], ids=["KFold", "ShuffleSplit"])
@pytest.mark.many_cases
@pytest.mark.slow
def test_the_folds_of_a_search_are_seeded(cv, made_up, quick):
    search = GridSearchCV(DecisionTreeClassifier(), {"max_depth": [2, 3, 5]}, cv=cv)
    frame = made_up(200).drop(columns="colour")
    first, second = (quick(frame, model=search, grid=[0.5, 1], repeats=1).predictions() for _ in range(2))
    assert first.equals(second)
    assert cv.random_state is None


@pytest.mark.parametrize("in_a_pipeline", [False, True])
def test_catboost_takes_lists_and_dicts(in_a_pipeline, made_up, quick):
    settings = {"iterations": 5, "cat_features": ["colour"], "class_weights": {"no": 1, "yes": 2}}
    model = pytest.importorskip("catboost").CatBoostClassifier(**settings)
    study = quick(made_up(300), model=make_pipeline(model) if in_a_pipeline else model, grid=[0.5, 1], repeats=1)
    assert cross_val_score(study.estimator, *study.features_and_target(), cv=study.cv, scoring="roc_auc").mean() > 0.8
    assert model.get_params() == settings
