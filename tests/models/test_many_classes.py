"""With ten classes or more, the automatic model tries extra trees in place of boosting."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import balanced_accuracy_score

from splitsize_core import analyze, load_study


@pytest.fixture(scope="module")
def rings():
    x = np.random.default_rng(0).normal(size=(500, 2))
    return pd.DataFrame(x, columns=["a", "b"]).assign(ring=pd.qcut(np.hypot(*x.T), 10, labels=list("abcdefghij")))


@pytest.mark.slow
def test_the_estimator_is_the_extra_trees_that_were_scored(rings, tmp_path):
    study = analyze(rings, "ring", grid=(0.5, 1), repeats=1, include=["a", "b"])
    assert {model.name for model in study.models} == {"Linear model", "Extra-trees model", "Blended model"}
    X, y = study.features_and_target()
    predicted = np.empty(len(y))
    for train, test in study.cv.split():
        predicted[test] = clone(study.estimator).fit(X.iloc[train], y.iloc[train]).predict(X.iloc[test])
    assert 0.5 < study.models[0].mean == pytest.approx(balanced_accuracy_score(y, predicted), abs=0.04)
    study.save(tmp_path / "study.json")
    assert load_study(tmp_path / "study.json").estimator.model == study.estimator.model


@pytest.mark.slow
def test_a_loss_keeps_the_trees_that_are_trained_for_it(rings):
    study = analyze(rings[:200], "ring", metric="log_loss", grid=(0.5, 1), repeats=1, include=["a", "b"])
    assert "Gradient boosting" in [model.name for model in study.models]
