"""A user's pipeline that names a column which the study left out."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def pipeline(numbers, categories):
    return make_pipeline(make_column_transformer((StandardScaler(), numbers), (OneHotEncoder(), categories)), Ridge())


@pytest.mark.parametrize("as_file", [False, True])
@pytest.mark.slow
def test_it_runs_and_learns_nothing_from_a_leak_or_the_subject(as_file, made_up, quick, tmp_path):
    rows, patient = made_up(task="regression"), np.arange(600) // 10
    rows["outcome"] += np.random.default_rng(1).normal(0, 3, 60)[patient]
    rows = rows.assign(cents=rows["outcome"] * 100, patient=[f"P{each}" for each in patient])
    rows.to_csv(tmp_path / "rows.csv", index=False)
    source = tmp_path / "rows.csv" if as_file else rows

    study = quick(source, model=pipeline(["a", "b", "cents"], ["colour", "patient"]))
    honest = quick(source, model=pipeline(["a", "b"], ["colour"]))
    assert study.to_dict()["data"]["excluded"].keys() == {"cents", "patient"}
    assert study.training_curve["mean"].tolist() == pytest.approx(honest.training_curve["mean"].tolist(), abs=1e-4)

    X, y = study.features_and_target()
    expected = pipeline(["a", "b"], ["colour"]).fit(rows, rows["outcome"]).predict(rows)
    assert study.estimator.fit(X, y).predict(pd.read_csv(tmp_path / "rows.csv")) == pytest.approx(expected, abs=1e-3)
