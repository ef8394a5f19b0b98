import numpy as np
import pytest
import xgboost
from scipy.optimize import root
from scipy.special import expit
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from splitsize_core.api.data import prepare, read_table
from splitsize_core.errors import SplitsizeError
from splitsize_core.models.built_in.named import NAMED
from splitsize_core.models.encoding import encode
from splitsize_core.models.learner import choose_learner
from splitsize_core.settings import Settings
from splitsize_core.stats.metrics import METRICS, choose_metric
from splitsize_core.tasks import TASKS

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning", "error::FutureWarning")

TRAIN, HELD_OUT = np.arange(400), np.arange(400, 600)


def fitted(frame, model, **params):
    settings = Settings(target="outcome")
    dataset = prepare(read_table(frame, settings), settings)
    metric = choose_metric(None, dataset.summary.task)
    learner = choose_learner(model, params, dataset.summary.task, metric)
    problem = encode(dataset, keep_frame=not learner.built_in)
    predictions = learner.fit(problem, TRAIN, HELD_OUT, 0)
    return predictions, metric.tally(problem.outcome[HELD_OUT], predictions).score()


def awkward(frame):
    """Gaps, a level that only the held-out rows have, a value beyond float32, and names that XGBoost refuses."""
    frame.loc[::9, "a"], frame.loc[::11, "colour"], frame.loc[590, "colour"] = np.nan, None, "mauve"
    frame["noise"] = np.r_[1e300, np.inf, np.random.default_rng(0).normal(size=len(frame) - 2)]
    return frame.rename(columns={"a": "a[<1]"})


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("model", NAMED)
@pytest.mark.many_cases
def test_every_model_learns_every_task_from_awkward_data(model, task, made_up):
    _, score = fitted(awkward(made_up(task=task)), model)
    assert score > {"binary": 0.82, "multiclass": 0.55, "regression": 0.5}[task]


@pytest.mark.parametrize("decimals", [1, 9], ids=["rows sorted", "rows as given"])
def test_xgboost_defaults_to_300_trees_at_rate_003(made_up, decimals):
    frame = made_up().drop(columns="colour").round(decimals)
    X, y = frame[["a", "b"]].to_numpy(), (frame["outcome"] == "yes").to_numpy()
    reference = xgboost.XGBClassifier(n_estimators=300, learning_rate=0.03, n_jobs=1).fit(X[TRAIN], y[TRAIN])
    assert fitted(frame, "xgboost")[0] == pytest.approx(reference.predict_proba(X[HELD_OUT])[:, 1], abs=1e-6)


@pytest.mark.parametrize(("model", "name"), [(model, name) for model in NAMED for name in NAMED[model].params])
@pytest.mark.many_cases
def test_each_setting_changes_the_fit(model, name, made_up):
    param = NAMED[model].params[name]
    other = 2 if isinstance(param.default, int) else 10 * param.default
    assert not np.array_equal(fitted(made_up(), model)[0], fitted(made_up(), model, **{name: other})[0])


@pytest.mark.parametrize("penalty", [0.1, 1.0, 50.0])
def test_the_logistic_penalty_weighs_half_the_squared_weights(penalty, made_up):
    frame = made_up().drop(columns="colour")
    X, y = frame[["a", "b"]].to_numpy(), (frame["outcome"] == "yes").to_numpy()
    X = np.column_stack([np.ones(len(X)), (X - X[TRAIN].mean(axis=0)) / X[TRAIN].std(axis=0)])
    weights = root(lambda w: X[TRAIN].T @ (expit(X[TRAIN] @ w) - y[TRAIN]) + penalty * w * [0, 1, 1], np.zeros(3)).x
    assert fitted(frame, "linear", penalty=penalty)[0] == pytest.approx(expit(X[HELD_OUT] @ weights), abs=2e-3)


def test_nothing_is_learned_from_the_held_out_rows(made_up):
    frame = awkward(made_up())
    moved = frame.copy()
    moved.loc[500:, "a[<1]"] += 50
    assert np.array_equal(fitted(frame, "linear")[0][:100], fitted(moved, "linear")[0][:100])


def test_column_order_does_not_change_a_fit(made_up):
    frame = made_up()
    assert np.array_equal(fitted(frame, "forest")[0], fitted(frame.iloc[:, ::-1], "forest")[0])


@pytest.mark.parametrize(
    "estimator",
    [
        LogisticRegression(),
        LinearSVC(),
        DecisionTreeClassifier(min_samples_leaf=15),
        make_pipeline(
            make_column_transformer((OneHotEncoder(), ["colour"]), remainder="passthrough"), LogisticRegression()
        ),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_estimators_and_pipelines_take_categories(estimator, made_up):
    assert fitted(made_up(), estimator)[1] > 0.82


@pytest.mark.parametrize(
    ("model", "params", "metric", "message"),
    [
        ("xgbost", {}, "roc_auc", 'Did you mean "xgboost"'),
        ("xgboost", {"n_estimators": 0}, "roc_auc", "whole number from 1 to 5000"),
        ("linear", {"depth": 2}, "roc_auc", "must be one of penalty"),
        (LogisticRegression, {}, "roc_auc", "an instance"),
        (LinearRegression(), {}, "roc_auc", "does not suit a binary task"),
        (LinearSVC(), {}, "log_loss", "gives no probabilities"),
    ],
)
def test_an_unsuitable_model_is_refused(model, params, metric, message):
    with pytest.raises(SplitsizeError, match=message):
        choose_learner(model, params, "binary", METRICS[metric])


def test_a_fingerprint_follows_settings_and_is_withheld_from_editable_code():
    def of(estimator):
        return choose_learner(estimator, {}, "binary", METRICS["roc_auc"]).fingerprint

    assert of(LogisticRegression(C=2)) == of(LogisticRegression(C=2)) != of(LogisticRegression(C=3))
    assert of(make_pipeline(FunctionTransformer(np.abs), LogisticRegression())) is not None
    assert of(make_pipeline(FunctionTransformer(lambda X: X), LogisticRegression())) is None
