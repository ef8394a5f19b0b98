"""`study.estimator` is the model that the study measured, and users' models score as in scikit-learn."""

import pickle

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.base import clone, is_classifier
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer, hinge_loss, make_scorer, mean_squared_error, recall_score, roc_auc_score
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

from splitsize_core import SplitsizeError, load_study
from splitsize_core.api.data import prepare, read_table
from splitsize_core.models.built_in import ENTRIES
from splitsize_core.models.encoding import encode
from splitsize_core.models.handover import estimator_for, features_and_target
from splitsize_core.models.learner import built_in_learner
from splitsize_core.models.own_models import _seeded
from splitsize_core.settings import Settings
from splitsize_core.tasks import TASKS

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

ONCE = {"grid": (0.5, 1), "repeats": 1, "strategy": "cv"}
# The automatic model has no fit of its own, and takes extra trees only for many classes.
FITTED = [
    (model, task)
    for model in ENTRIES
    for task in TASKS
    if model != "auto" and ("extra" not in model or task == "multiclass")
]


@pytest.mark.parametrize(("model", "task"), FITTED)
@pytest.mark.many_cases
def test_the_estimator_predicts_as_the_studys_own_fit(model, task, made_up):
    rng = np.random.default_rng(0)
    frame = made_up(300, task).assign(
        when=pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 9_000, 300), "h")
    )
    frame.loc[::9, "a"], frame.loc[::11, "colour"], frame.loc[290, "colour"] = np.nan, None, "mauve"
    frame.loc[0, "when"] = pd.Timestamp("2020-01-01")
    params = {"n_estimators": 10} if "n_estimators" in ENTRIES[model].params else {}
    settings = Settings(target="outcome", model=model, model_params=params, seed=7)
    dataset = prepare(read_table(frame, settings), settings)
    train, test = np.arange(200), np.arange(200, 300)
    inside = built_in_learner(model, params).fit(encode(dataset, keep_frame=False), train, test, 7)
    X, y = features_and_target(dataset)
    estimator = pickle.loads(pickle.dumps(clone(estimator_for(dataset.summary, settings))))
    fitted = pickle.loads(pickle.dumps(estimator.fit(X.iloc[train], y.iloc[train])))
    assert is_classifier(fitted) == (task != "regression")
    # New rows come as the user has them: dates as dates, and categories as text.
    for rows in (X.iloc[test], frame.iloc[test]):
        found = fitted.predict(rows) if task == "regression" else fitted.predict_proba(rows)
        assert (found[:, 1] if task == "binary" else found) == pytest.approx(inside, abs=1e-5)


@pytest.mark.slow
def test_a_search_over_all_rows_ignores_the_dropped_ones(made_up, quick):
    frame = made_up()
    frame.loc[::20, "outcome"] = None
    study = quick(frame, **ONCE)
    with pytest.warns(UserWarning, match="dropped 30 rows.*study.cv.within"):
        X, y = study.features_and_target()
    search = GridSearchCV(study.estimator, {"penalty": [1, 1e4]}, scoring=study.scorer, cv=study.cv).fit(X, y)
    assert search.classes_.tolist() == [0, 1]
    assert len(set(search.cv_results_["mean_test_score"])) == 2
    assert roc_auc_score(y[y >= 0], search.predict_proba(X)[y >= 0, 1]) > 0.85
    rows = study.cv.rows
    pooled = cross_val_predict(
        study.estimator, X.iloc[rows], y.iloc[rows], cv=study.cv.within(rows), method="predict_proba"
    )
    assert pooled == pytest.approx(study.predictions().to_numpy())
    careless = LogisticRegression().fit(X[["a", "b"]].fillna(0), y)
    with pytest.raises(SplitsizeError, match="without the dropped rows"):
        study.scorer(careless, X[["a", "b"]].iloc[rows], y.iloc[rows])


def test_a_real_class_of_minus_one_is_kept(made_up, study):
    frame = made_up()
    assert study.estimator.fit(frame[["a", "b"]], np.where(frame["outcome"] == "yes", 1, -1)).classes_.tolist() == [
        -1,
        1,
    ]


@pytest.mark.slow
def test_a_users_pipeline_gets_its_own_dtypes_and_labels_back(made_up, quick):
    frame = made_up().assign(region=pd.Categorical(np.arange(600) % 3 * 10), member=np.arange(600) % 7 < 3)
    regions = OneHotEncoder(categories=[[0, 10, 20]])
    columns = make_column_transformer((regions, ["region"]), ("passthrough", ["a", "b", "member"]))
    model = make_pipeline(columns, LogisticRegression(class_weight={"yes": 4}))
    study = quick(frame, model=model, positive="no", **ONCE)
    X, y = study.features_and_target()
    found = cross_val_predict(study.estimator, X, y, cv=study.cv, method="predict_proba")
    assert found[:, 1] == pytest.approx(study.predictions()["no"])
    train, test = next(study.cv.split())
    by_hand = model.fit(frame.iloc[train], frame["outcome"].iloc[train]).predict_proba(frame.iloc[test])
    assert found[test, 1] == pytest.approx(by_hand[:, 0])


@pytest.mark.slow
def test_a_gap_that_only_the_scored_rows_have(made_up, quick):
    frame = made_up().drop(columns="colour")
    frame.loc[3, "a"] = np.nan
    study = quick(frame, model=LogisticRegression(), **ONCE)
    found = cross_val_predict(study.estimator, *study.features_and_target(), cv=study.cv, method="predict_proba")
    assert found == pytest.approx(study.predictions().to_numpy(), abs=1e-4)


@pytest.mark.slow
def test_what_a_saved_or_pickled_study_can_hand_out(made_up, quick, study, tmp_path):
    study.save(tmp_path / "built-in.json")
    assert load_study(tmp_path / "built-in.json").estimator.get_params()["penalty"] == 1
    frame = made_up().drop(columns="colour")
    own = quick(frame, model=LogisticRegression(), **ONCE)
    assert type(pickle.loads(pickle.dumps(own)).estimator.model) is LogisticRegression
    own.save(tmp_path / "own.json")
    with_lambda = quick(frame, model=make_pipeline(FunctionTransformer(lambda X: X), LogisticRegression()), **ONCE)
    for without in (load_study(tmp_path / "own.json"), pickle.loads(pickle.dumps(with_lambda))):
        with pytest.raises(SplitsizeError, match="own estimator is not saved"):
            _ = without.estimator


@pytest.mark.parametrize(
    "model",
    [FixedThresholdClassifier(LogisticRegression(), threshold=0.2), KNeighborsClassifier(2)],
    ids=["cut", "ties"],
)
@pytest.mark.parametrize("positive", ["yes", "no"])
@pytest.mark.many_cases
@pytest.mark.slow
def test_labels_come_from_predict_unless_a_threshold_is_given(model, positive, made_up, quick):
    frame = made_up().drop(columns="colour")
    X, y = frame[["a", "b"]], frame["outcome"]
    own, cut = (
        quick(frame, model=model, metric="recall", positive=positive, **ONCE, **t) for t in ({}, {"threshold": 0.5})
    )
    named = cross_val_predict(model, X, y, cv=own.cv)
    flagged = cross_val_predict(model, X, y == positive, cv=own.cv, method="predict_proba")[:, 1] > 0.5
    assert own.training_curve["mean"].iloc[-1] == pytest.approx(recall_score(y, named, pos_label=positive))
    assert cut.training_curve["mean"].iloc[-1] == pytest.approx(recall_score(y == positive, flagged))


@pytest.mark.parametrize("positive", ["yes", "no"])
@pytest.mark.slow
def test_a_scorer_gets_the_response_that_it_asks_for(positive, made_up, quick):
    frame, hinge = (
        made_up().drop(columns="colour"),
        make_scorer(hinge_loss, response_method="decision_function", greater_is_better=False),
    )
    study = quick(frame, model=LinearSVC(), metric=hinge, positive=positive, **ONCE)
    decisions = cross_val_predict(
        LinearSVC(), frame[["a", "b"]], frame["outcome"], cv=study.cv, method="decision_function"
    )
    assert study.training_curve["mean"].iloc[-1] == pytest.approx(-hinge_loss(frame["outcome"], decisions), rel=1e-4)
    for model, metric, message in (
        (LinearSVC(), "neg_log_loss", "gives no probabilities"),
        (LinearSVC(), get_scorer("neg_brier_score"), "gives no probabilities"),
        (KNeighborsClassifier(), hinge, "has no decision_function"),
        ("linear", hinge, "has no decision_function"),
    ):
        with pytest.raises(SplitsizeError, match=message):
            quick(frame, model=model, metric=metric)


@pytest.mark.parametrize(
    ("task", "function"), [("regression", mean_squared_error), ("multiclass", lambda y, named: np.mean(y != named))]
)
def test_a_loss_that_claims_to_be_a_score_is_refused(task, function, made_up, quick):
    with pytest.raises(SplitsizeError, match="greater_is_better=False"):
        quick(made_up(task=task), metric=make_scorer(function))


def test_lightgbm_is_seeded_and_held_to_one_thread():
    params = _seeded(make_pipeline(StandardScaler(), LGBMClassifier()), 5)[-1].get_params()
    assert (params["random_state"], params["n_jobs"]) == (5, 1)
    assert _seeded(LGBMClassifier(random_state=1), 5).random_state == 1


def test_catboost_is_seeded_and_held_to_one_thread(made_up, quick, tmp_path, monkeypatch, capfd):
    model = pytest.importorskip("catboost").CatBoostClassifier(iterations=5)
    params = _seeded(make_pipeline(StandardScaler(), model), 5)[-1].get_params()
    assert (params["random_seed"], params["thread_count"]) == (5, 1)
    monkeypatch.chdir(tmp_path)
    assert quick(made_up(), model=model, metric="accuracy", **ONCE).training_curve["mean"].iloc[-1] > 0.7
    assert (capfd.readouterr().out, list(tmp_path.iterdir())) == ("", [])
