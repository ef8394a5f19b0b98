"""Users' own estimators predict as they do in scikit-learn's cross-validation, on the same folds."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor, RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder, StandardScaler
from sklearn.svm import LinearSVC
from xgboost import XGBClassifier

from splitsize_core.api.data import prepare, read_table
from splitsize_core.models.encoding import encode
from splitsize_core.models.learner import choose_learner
from splitsize_core.settings import Settings
from splitsize_core.stats.metrics import METRICS

ROWS = 300
FOLDS = list(KFold(2).split(range(ROWS)))
SCORERS = {"binary": "roc_auc", "multiclass": "balanced_accuracy", "regression": "r2"}


def customers():
    rng = np.random.default_rng(0)
    plan, region, member = rng.integers(0, 3, ROWS), rng.integers(0, 4, ROWS), rng.random(ROWS) < 0.5
    spend, visits, angry = rng.normal(size=ROWS).round(3), rng.integers(0, 9, ROWS), rng.random(ROWS) < 0.4
    signal = 1.5 * (plan == 1) + (region == 2) + member + spend + visits / 4 + 2 * angry + rng.normal(size=ROWS)
    return pd.DataFrame(
        {
            "plan": pd.Categorical.from_codes(plan, ["small", "medium", "large"], ordered=True),
            "region": pd.Categorical(np.array([10, 20, 30, 40])[region]),
            "shop": pd.Series(rng.choice(["north", "south", "?"], ROWS), dtype=object),
            "member": member,
            "visits": visits,
            "spend": spend,
            "income": np.where(rng.random(ROWS) < 0.2, np.nan, spend + rng.normal(size=ROWS)),
            "review": [f"order {row} was {'late and broken' if bad else 'just fine'}" for row, bad in enumerate(angry)],
            "word": np.where(signal > 3.6, "churned", "stayed"),
            "number": np.where(signal > 3.6, 1, 2),
            "level": np.array(["low", "middle", "high"])[np.digitize(signal, [2.2, 4])],
            "amount": np.exp(signal / 3),
        }
    )


def score(estimator, data, target, **options):
    settings = Settings(target=target, **options)
    dataset = prepare(read_table(data, settings), settings)
    task, problem = dataset.summary.task, encode(dataset, keep_frame=True)
    metric = METRICS[SCORERS[task]]
    learner = choose_learner(estimator, {}, task, metric)
    return [metric.tally(problem.outcome[test], learner.fit(problem, train, test, 0)).score() for train, test in FOLDS]


def reference(estimator, X, y):
    task = "regression" if not is_classifier(estimator) else "binary" if y.nunique() == 2 else "multiclass"
    return pytest.approx(cross_val_score(estimator, X, y, cv=FOLDS, scoring=SCORERS[task], error_score="raise"))


def picking(model, *steps):
    return make_pipeline(make_column_transformer(*steps), model)


def of_dtype(*dtypes):
    return make_column_selector(dtype_include=list(dtypes))


def trees(kind, **params):
    return kind(max_iter=8, random_state=0, **params)


ONE_HOT, WEIGHTS = OneHotEncoder(handle_unknown="ignore"), {"churned": 5, "stayed": 1}
NUMBERS, TABLE = ["visits", "spend"], ["plan", "region", "shop", "member", "visits", "spend"]
CASES = {
    "categories by dtype": (picking(LogisticRegression(), (ONE_HOT, of_dtype("category"))), TABLE, "word"),
    "objects and booleans": (picking(LogisticRegression(), (ONE_HOT, of_dtype(object, bool))), TABLE, "word"),
    "integers by dtype": (picking(LogisticRegression(), (StandardScaler(), of_dtype("int64"))), TABLE, "level"),
    "ordered codes": (
        picking(Ridge(), (FunctionTransformer(lambda X: X.cat.codes.to_frame()), "plan")),
        TABLE,
        "amount",
    ),
    "ordinal encoding": (picking(Ridge(), (OrdinalEncoder(), ["plan", "region"])), TABLE, "amount"),
    "native categories": (trees(HistGradientBoostingClassifier), ["plan", "region", "income"], "word"),
    "named categories": (trees(HistGradientBoostingRegressor, categorical_features=["shop", "plan"]), TABLE, "amount"),
    "xgboost's categories": (XGBClassifier(n_estimators=5, enable_categorical=True), ["plan", "income"], "member"),
    "native gaps": (RandomForestClassifier(5, random_state=0), ["income", "visits"], "level"),
    "own imputer": (make_pipeline(SimpleImputer(), LogisticRegression()), ["income", "visits"], "word"),
    "weights by word": (LogisticRegression(class_weight=WEIGHTS), NUMBERS, "word"),
    "weights by number": (LogisticRegression(class_weight={1: 9}), NUMBERS, "number"),
    "weights of many": (LinearSVC(class_weight={"middle": 4}), NUMBERS, "level"),
    "calibrated": (CalibratedClassifierCV(LinearSVC(), cv=2), NUMBERS, "word"),
    "search": (GridSearchCV(LogisticRegression(), {"class_weight": [None, WEIGHTS]}, cv=2), NUMBERS, "word"),
    "logarithm": (TransformedTargetRegressor(Ridge(), func=np.log, inverse_func=np.exp), NUMBERS, "amount"),
    "text": (picking(LogisticRegression(), (TfidfVectorizer(), "review")), ["review", "spend"], "word"),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.many_cases
def test_a_pipeline_scores_as_in_cross_val_score(case):
    (estimator, columns, target), frame = CASES[case], customers()
    found = score(estimator, frame[[*columns, target]], target, include=columns)
    assert found == reference(estimator, frame[columns], frame[target])


@pytest.mark.parametrize("case", ["integers by dtype", "weights by word", "weights by number", "text"])
def test_a_file_gives_the_dtypes_and_labels_that_pandas_reads(case, tmp_path):
    (estimator, columns, target), path = CASES[case], tmp_path / "data.csv"
    customers()[[*columns, target]].to_csv(path, index=False)
    frame = pd.read_csv(path)
    assert score(estimator, path, target, include=columns) == reference(estimator, frame[columns], frame[target])


def test_a_lone_text_column_reaches_a_vectorizer():
    frame, estimator = customers(), make_pipeline(TfidfVectorizer(), LogisticRegression())
    found = score(estimator, frame[["review", "word"]], "word", include="review")
    assert found == reference(estimator, frame["review"], frame["word"])


class NearestMean(ClassifierMixin, BaseEstimator):
    """Written for labels of 0 and 1 only."""

    def fit(self, X, y):
        self.classes_, self.weights_ = np.array([0, 1]), np.asarray(X).T @ (y - y.mean())
        return self

    def decision_function(self, X):
        return np.asarray(X) @ self.weights_


@pytest.mark.parametrize(
    "estimator",
    [
        XGBClassifier(n_estimators=5),
        LogisticRegression(class_weight={0: 1, 1: 4}),
        GridSearchCV(LogisticRegression(), {"C": [1e-6, 1]}, scoring="f1", cv=2),
        NearestMean(),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
@pytest.mark.many_cases
def test_an_estimator_that_needs_0_and_1_gets_them(estimator):
    frame = customers()
    found = score(estimator, frame[[*NUMBERS, "word"]], "word", positive="churned")
    assert found == reference(estimator, frame[NUMBERS], (frame["word"] == "churned").astype(int))


def test_a_bare_estimator_gets_imputed_and_encoded_columns():
    frame, columns = customers(), ["income", "plan", "region"]
    impute = SimpleImputer(strategy="median", add_indicator=True)
    by_hand = picking(Ridge(), (impute, ["income"]), (ONE_HOT, ["plan", "region"]))
    found = score(Ridge(), frame[[*columns, "amount"]], "amount", kinds={"region": "category"})
    assert found == reference(
        by_hand, frame[columns].astype({"income": np.float32, "plan": str}).astype({"income": float}), frame["amount"]
    )


def test_a_declared_missing_code_is_missing_to_a_pipeline():
    frame, estimator = customers()[["income", "amount"]], make_pipeline(SimpleImputer(), Ridge())
    found = score(estimator, frame.fillna(-999), "amount", missing_codes=["-999"])
    assert found == reference(estimator, frame[["income"]], frame["amount"])


def test_other_dtypes_or_labels_are_another_problem_to_the_cache():
    frame, settings = customers()[["plan", "visits", "word"]], Settings(target="word")
    forms = [frame, frame.astype({"plan": object}), frame.astype({"visits": float}), frame.replace("stayed", "still")]
    assert len({encode(prepare(read_table(form, settings), settings), keep_frame=True).sha256 for form in forms}) == 4
