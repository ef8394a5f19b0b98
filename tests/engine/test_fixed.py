"""The post's procedure, tables and chart."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

from splitsize_core import estimate_impact_size, plot_size_df
from splitsize_core.api.data import EXAMPLES


@pytest.fixture
def arrays(made_up):
    frame = made_up(1_000)
    return frame[["a", "b"]], (frame["outcome"] == "yes").astype(int)


def test_the_published_table_is_reproduced():
    adult = pd.read_csv(io.BytesIO(EXAMPLES["adult"].content()), compression="gzip").sample(10_000, random_state=0)
    X = adult.drop(columns=["income", "fnlwgt", "education_num"])
    summary, _ = estimate_impact_size("test", X, adult["income"], np.arange(0.1, 1, 0.1), range(300))
    assert list(summary.index) == [f"{10 * step}%-{300 * step}" for step in range(1, 10)]
    assert summary["AUC_mean"].to_numpy() == pytest.approx(0.924, abs=0.015)
    assert (summary["AUC_std"] * summary["Sample"] ** 0.5).between(0.22, 0.34).all()


@pytest.mark.parametrize(("what", "held_out"), [("train", 0.2), ("test", 0.3)])
def test_the_whole_share_is_one_score_on_the_posts_split(what, held_out, arrays):
    X_train, X_valid, y_train, y_valid = train_test_split(*arrays, test_size=held_out, random_state=123)
    expected = roc_auc_score(y_valid, LogisticRegression().fit(X_train, y_train).predict_proba(X_valid)[:, 1])
    _, raw = estimate_impact_size(what, *arrays, [1.0], model=LogisticRegression())
    assert raw["AUC"].tolist() == pytest.approx([expected])
    assert (raw["Train_size"][0], raw["Valid_size"][0]) == (len(y_train), len(y_valid))


def test_the_tables_have_the_posts_columns_and_labels(arrays):
    summary, raw = estimate_impact_size("train", *arrays, [1, 0.29, 0.05], range(6), model=LogisticRegression())
    assert list(raw) == ["Percentage", "Sample", "AUC", "Valid_size", "Train_size", "Bootstraps"]
    assert list(summary) == [
        *("Sample", "Valid_size", "Train_size", "Bootstraps", "AUC_mean", "AUC_std", "AUC_975", "AUC_025"),
        *("975VSmean_%", "025VSmean_%"),
    ]
    assert summary["Bootstraps"].to_dict() == {"5%-40": 6, "29%-232": 6, "100%-800": 1}
    scores, first = raw.loc[raw["Sample"] == 40, "AUC"], summary.iloc[0]
    assert first["AUC_025"] == pytest.approx(np.percentile(scores, 2.5))
    assert first["975VSmean_%"] == pytest.approx(100 * (np.percentile(scores, 97.5) - scores.mean()) / scores.mean())


def test_a_wrong_what_names_the_two_choices(arrays):
    with pytest.raises(ValueError, match='"train" or "test"'):
        estimate_impact_size("valid", *arrays)


def test_samples_without_a_score_are_counted(arrays):
    with pytest.warns(UserWarning, match="samples have no AUC"):
        summary, raw = estimate_impact_size("test", *arrays, [0.01, 0.5], model=LogisticRegression())
    assert len(raw) == 60
    assert summary["Bootstraps"].iloc[0] == raw["AUC"][:30].count() < 30


@pytest.mark.parametrize(("what", "fixed"), [("train", "200 validation rows"), ("test", "700 training rows")])
def test_the_chart_shows_the_summary(what, fixed, arrays):
    summary, _ = estimate_impact_size(what, *arrays, [0.2, 0.6, 1], range(4), model=LogisticRegression())
    figure = plot_size_df(summary, plot_std=True)
    band, twice, mean, table = figure.data
    assert fixed in figure.layout.title.text
    assert list(mean.y) == summary["AUC_mean"].tolist()
    assert list(band.y) == [*summary["AUC_975"], *summary["AUC_025"][::-1]]
    assert twice.y[0] == pytest.approx(summary["AUC_mean"].iloc[0] + 2 * summary["AUC_std"].iloc[0])
    assert list(figure.layout.xaxis.ticktext) == list(table.cells.values[0]) == list(summary.index)
    assert plot_size_df(summary, "Mine").layout.title.text == "Mine"


def test_a_fixed_study_calls_its_band_a_spread(made_up, quick):
    study = quick(made_up(), method="fixed", repeats=5)
    assert study.training_curve["fits"].tolist() == [5, 5, 1]
    assert study.holdout_curve["rows"].tolist() == [45, 90, 180]
    names = [trace.name for trace in study.figure().data]
    assert "Spread between refits" in names
    assert not any("confidence" in (name or "") for name in names)
