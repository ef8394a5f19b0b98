"""The way to evaluate, and carrying it out."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_predict

from splitsize_core import SplitsizeError, load_study
from splitsize_core.present import sentences
from splitsize_core.present.sentences.rounding import plus_minus

DESIGNS = {"rows": {}, "subjects": {"group": "shop"}, "time": {"time": "shop"}}


@pytest.fixture(scope="module")
def shops(made_up):
    frame = made_up(600).assign(shop=np.random.default_rng(0).integers(60, size=600))
    frame.loc[[3, 77], "outcome"] = None
    return frame


@pytest.fixture(scope="module")
def studies(shops, quick):
    return {name: quick(shops, **options) for name, options in DESIGNS.items()}


def test_the_margin_wanted_leads_from_cross_validation_to_one_split(study):
    prices = study.strategies.set_index("name")
    assert prices[["train", "test", "folds"]].to_numpy().tolist() == [[1_200, 400, 0], [1_600, 400, 5], [2_000, 0, 5]]
    assert prices.loc["cv", "margin"] == pytest.approx(prices.loc["split", "margin"] / 5**0.5, rel=0.2)
    assert study.strategy.name == "cv"
    assert "1,200 / 400 / 400" in study.verdict

    middle = study.revise(margin=float(prices.loc["split", "margin"]) * 0.9)
    assert (middle.strategy.name, middle.strategy.test) == ("cv_test", middle.recommendation.rows_for_margin)
    assert middle.strategy.margin == pytest.approx(middle.recommendation.target_margin, rel=0.01)
    assert study.revise(margin=0.04).strategy.name == "split"
    assert study.revise(margin=0.04, tolerance=1e-9).strategy.name == "cv"


@pytest.mark.parametrize("asked", [{"split": "75/25"}, {"parts": 2}, {"parts": 3}, {"max_holdout": 0.1}], ids=str)
def test_asking_for_a_single_split_gets_one(asked, study):
    assert study.revise(**asked).strategy.name == "split"
    assert study.revise(**asked).verdict.startswith("Train on")


def test_another_strategy_can_be_adopted_and_changes_no_single_split(study):
    adopted = study.revise(strategy="cv_test")
    assert (adopted.strategy.name, adopted.strategy.recommended) == ("cv_test", "cv")
    assert "You chose" in adopted.strategy.reason
    assert adopted.assignment().equals(study.assignment())
    assert "Untouched test: 400 rows" in [bar.name for bar in adopted.figure("split").data]


def test_the_future_is_tested_on_the_latest_rows(studies):
    assert studies["time"].strategy.name == "cv_test"
    assert "The worst period, " in studies["time"].verdict


@pytest.mark.parametrize("strategy", ["split", "cv_test", "cv"])
@pytest.mark.parametrize("design", DESIGNS)
def test_the_folds_keep_their_promises(design, strategy, studies, shops, tmp_path):
    study = studies[design].revise(strategy=strategy)
    study.write_folds(tmp_path / "folds.csv")
    written = pd.read_csv(tmp_path / "folds.csv", dtype={"fold": str})
    fold, shop = written["fold"].to_numpy(), shops["shop"].to_numpy()
    assert written["row"].tolist() == list(range(1, 601))
    assert np.flatnonzero(fold == "dropped").tolist() == [3, 77]
    assert (fold == "test").sum() == study.strategy.test
    assert ("train" in fold) == (design == "time")
    assert study.cv.get_n_splits() == (study.strategy.folds or (4 if design == "time" else 5))
    for number, (train, held_out) in enumerate(study.cv.split(shops), start=1):
        assert held_out.tolist() == np.flatnonzero(fold == str(number)).tolist()
        assert not {"test", "dropped", str(number)} & set(fold[train])
        inner = [(train[first], train[second]) for first, second in study.cv.within(train)]
        for first, second in [(train, held_out), (train, study.cv.test), *inner]:
            assert not set(first) & set(second)
            if design == "subjects":
                assert not set(shop[first]) & set(shop[second])
            if design == "time" and len(second):
                assert shop[first].max() < shop[second].min()


def test_few_timestamps_give_as_many_folds_as_were_promised(made_up, quick):
    study = quick(made_up(400).assign(month=np.arange(400) % 8), time="month")
    assert study.strategy.folds == study.cv.get_n_splits() == len(study.to_dict()["periods"]) - 1 == 3


def test_scikit_learn_on_the_folds_gives_the_studys_score(made_up, quick):
    frame = made_up().drop(columns="colour")
    study, X, y = quick(frame, model=LogisticRegression()), frame[["a", "b"]], frame["outcome"]
    predictions = cross_val_predict(LogisticRegression(), X, y, cv=study.cv, method="predict_proba")[:, 1]
    assert study.training_curve["mean"].iloc[-1] == pytest.approx(roc_auc_score(y, predictions))
    assert GridSearchCV(LogisticRegression(), {"tol": [1e-4, 1]}, cv=study.cv).fit(X, y).n_splits_ == 5
    with pytest.raises(SplitsizeError, match="600 rows in their order, but were given 599"):
        study.cv.split(X.iloc[1:])


def test_a_saved_study_has_the_advice_but_not_the_folds(study, tmp_path):
    study.save(tmp_path / "study.json")
    opened = load_study(tmp_path / "study.json")
    assert opened.strategy == study.strategy
    with pytest.raises(SplitsizeError, match="the folds need the data"):
        opened.write_folds(tmp_path / "folds.csv")


@pytest.mark.parametrize("strategy", ["cv", "split"])
def test_another_ratio_is_held_against_the_advice(study, strategy):
    said = sentences.alternative(study.revise(strategy=strategy)._findings, study.alternative("75/25"))
    assert f"The advice gives {plus_minus(study.strategy.margin)}" in said
