"""Free text and the columns of a wide table are learned from inside each fit."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline

from splitsize_core import audit_split, load_study
from splitsize_core.api.data import prepare, read_table
from splitsize_core.models.encoding import encode
from splitsize_core.models.handover import estimator_for, features_and_target
from splitsize_core.models.learner import built_in_learner
from splitsize_core.settings import Settings

ONCE = {"grid": (0.5, 1), "repeats": 1, "strategy": "cv"}
TRAIN, TEST = np.arange(400), np.arange(400, 600)


def reviews(letters="abcdefghijklmnop", gap=" "):
    """The amount is the sum of a number, of the effects of a text's words, and of a little noise."""
    rng = np.random.default_rng(0)
    words = np.array(["".join(rng.choice(list(letters), 4)) for _ in range(60)])
    drawn, x = rng.integers(0, 60, (600, 8)), rng.normal(size=600)
    amount = x + rng.normal(size=60)[drawn].sum(axis=1) / 2 + rng.normal(0, 0.3, 600)
    return pd.DataFrame({"review": [gap.join(row) for row in words[drawn]], "x": x, "outcome": amount})


def predicted(frame, model, **choices):
    settings = Settings(target="outcome", model=model, **choices)
    dataset = prepare(read_table(frame, settings), settings)
    model = "auto_blend" if model == "auto" else model
    return dataset, settings, built_in_learner(model, {}).fit(encode(dataset, keep_frame=False), TRAIN, TEST, 0)


@pytest.mark.parametrize("script", [{}, {"letters": "快递很慢但是质量不错谢客服好坏大小新旧", "gap": ""}])
def test_text_beside_a_number_predicts_a_quantity(script):
    frame = reviews(**script)
    assert r2_score(frame["outcome"][TEST], predicted(frame, "auto")[2]) > 0.8
    assert r2_score(frame["outcome"][TEST], predicted(frame, "linear")[2]) < 0.5


def test_a_text_that_says_nothing_does_little_harm():
    frame = reviews()
    frame["outcome"] = frame["x"] + np.random.default_rng(1).logistic(size=600) > 0
    with_text, without = (
        roc_auc_score(frame["outcome"][TEST], predicted(frame, "linear", kinds=kinds)[2])
        for kinds in ({"review": "text"}, {})
    )
    assert with_text == pytest.approx(without, abs=0.02)


@pytest.mark.parametrize(("model", "classes"), [("auto_blend", 0), ("linear", 2), ("forest", 3), ("auto_blend", 3)])
@pytest.mark.many_cases
def test_the_estimator_never_saw_the_held_out_texts_and_predicts_as_the_study(model, classes):
    frame = reviews()
    frame.loc[::9, "review"] = None
    if classes:
        frame["outcome"] = pd.qcut(frame["outcome"], classes, labels=list("abc")[:classes])
    dataset, settings, inside = predicted(frame, model, kinds={"review": "text"})
    _, y = features_and_target(dataset)
    X = frame.drop(columns="outcome")
    fitted = pickle.loads(pickle.dumps(estimator_for(dataset.summary, settings).fit(X.iloc[TRAIN], y.iloc[TRAIN])))
    found = fitted.predict_proba(X.iloc[TEST]) if classes else fitted.predict(X.iloc[TEST])
    assert (found[:, 1] if classes == 2 else found) == pytest.approx(inside, abs=1e-5)


@pytest.mark.slow
def test_a_study_of_text_is_handed_over_saved_and_audited(quick, tmp_path):
    frame = reviews().assign(outcome=lambda rows: rows["outcome"] > rows["outcome"].median())
    study = quick(frame, kinds={"review": "text"}, **ONCE)
    found = cross_val_predict(study.estimator, *study.features_and_target(), cv=study.cv, method="predict_proba")
    assert found == pytest.approx(study.predictions().to_numpy(), abs=1e-4)
    assert "reliance_failed" not in [each.code for each in study.notices]
    study.save(tmp_path / "study.json")
    assert load_study(tmp_path / "study.json").estimator.reading.kinds["review"] == "text"
    audit = audit_split(frame.iloc[TRAIN], frame.iloc[TEST], "outcome", model="auto", cache=False)
    codes = {each.code for each in audit.notices}
    assert audit.sound
    assert "free_text" in codes
    assert not codes & {"unseen_levels", "feature_shift"}


@pytest.mark.parametrize(
    ("model", "choices"),
    [
        (make_pipeline(TfidfVectorizer(), LogisticRegression()), {"include": ["review"]}),
        (make_pipeline(TfidfVectorizer(), LogisticRegression()), {"kinds": {"review": "text"}}),
        (LogisticRegression(), {"kinds": {"review": "text"}}),
    ],
)
@pytest.mark.many_cases
def test_a_users_estimator_gets_the_text(model, choices, quick):
    frame = reviews().assign(outcome=lambda rows: rows["outcome"] > rows["outcome"].median()).drop(columns="x")
    study = quick(frame, model=model, **choices, **ONCE)
    assert roc_auc_score(frame["outcome"], study.predictions()[True]) > 0.8


@pytest.mark.slow
def test_trees_find_the_few_columns_that_matter_and_none_in_noise():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(600, 500))).add_prefix("g")
    signal = frame["g3"] + frame["g400"] ** 2 + rng.normal(0, 0.3, 600)
    assert r2_score(signal[TEST], predicted(frame.assign(outcome=signal), "auto_trees")[2]) > 0.7
    coins = rng.integers(0, 2, 600)
    # The standard error is 0.04. Columns chosen on all rows would lift the score.
    assert roc_auc_score(coins[TEST], predicted(frame.assign(outcome=coins), "auto_trees")[2]) < 0.6
