"""The rows' weights reach every metric, baseline, fit and resample. A whole weight must act as so many copies."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import fbeta_score, make_scorer
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from splitsize_core.api.data import prepare, read_table
from splitsize_core.api.study.recording import run_study
from splitsize_core.engine.fitting.fitter import Runtime
from splitsize_core.models.built_in import MODELS
from splitsize_core.models.encoding import encode
from splitsize_core.models.learner import choose_learner
from splitsize_core.settings import Settings
from splitsize_core.splitting.periods import last_values
from splitsize_core.stats.metrics import METRICS, choose_metric
from splitsize_core.stats.resampling import Units
from splitsize_core.tasks import TASKS, Outcome

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

ROWS = 90
PAIRS = [(name, metric) for name, task in TASKS.items() for metric in task.metrics]


def scored(task):
    """An outcome with tiny weights, its predictions with ties, and the copies that the weights stand for."""
    rng = np.random.default_rng(0)
    copies = rng.integers(4, size=ROWS)
    if task == "regression":
        y = 9 + rng.normal(size=ROWS)
        predictions = y + rng.normal(size=ROWS)
    else:
        classes = 2 if task == "binary" else 3
        y = rng.permutation(ROWS) % classes
        odds = rng.integers(1, 5, (ROWS, classes)) + 2 * np.eye(classes)[y]
        predictions = (odds / odds.sum(axis=1, keepdims=True))[:, 1 if classes == 2 else slice(None)]
    return Outcome.of(y, copies / 1_000), predictions, copies


def repeated(outcome, copies):
    rows = np.repeat(np.arange(len(outcome)), copies)
    return replace(outcome[rows], weights=None), rows


def test_tasks_list_only_metrics_that_exist():
    assert {metric for _, metric in PAIRS} == set(METRICS)
    assert all(task.default_metric in task.metrics for task in TASKS.values())


@pytest.mark.parametrize(("task", "metric"), [*PAIRS, ("binary", make_scorer(fbeta_score, beta=2))])
def test_a_weight_scores_as_copies_do_in_every_resample(task, metric):
    (outcome, predictions, copies), metric = scored(task), choose_metric(metric, task)
    tally = metric.tally(outcome, predictions)

    def expected(times):
        plain, rows = repeated(outcome, copies * times)
        return pytest.approx(metric.score(plain, predictions[rows]))

    assert tally.score() == expected(1)
    group, drawn = np.arange(ROWS) // 3, np.random.default_rng(1).poisson(1, (ROWS // 3, 1)).astype(np.uint8)
    assert tally.finish((tally.by_unit(group, ROWS // 3, np.uint16) @ drawn).T)[0] == expected(drawn[group, 0])


@pytest.mark.parametrize(("task", "name"), [pair for pair in PAIRS if pair != ("multiclass", "f1")])
def test_a_baseline_follows_the_weights(task, name):
    outcome, _, copies = scored(task)
    weighted, plain = (
        METRICS[name].guess(pool, 2, np.random.default_rng(0)) for pool in (outcome, repeated(outcome, copies)[0])
    )
    assert weighted == pytest.approx(plain)


def test_the_last_value_is_a_weighted_mean():
    past = Outcome.of(np.array([9.0, 1.0, 5.0, 2.0]), np.array([1.0, 3.0, 1.0, 5.0]))
    found = last_values(past, np.array([0, 0, 0, 1]), np.array([1, 2, 2, 1]), np.array([1, 0, 7]))
    assert found == pytest.approx([2.0, 2.0, 2.7])


def test_uneven_weights_count_for_fewer_rows():
    assert Units.of(Outcome.of(np.zeros(3), np.array([1.0, 1.0, 2.0]))).effective_count == 16 / 6


def with_weights(frame, weights, settings):
    dataset = prepare(read_table(frame, settings), settings)
    return replace(dataset, outcome=replace(dataset.outcome, weights=weights(dataset.y)))


PIPELINE = make_pipeline(StandardScaler(), LogisticRegression())
SEARCH = GridSearchCV(PIPELINE, {"logisticregression__C": [1]}, cv=2)


@pytest.mark.filterwarnings("ignore:.*sample_weight")
@pytest.mark.parametrize("model", [*(name for name in MODELS if name != "auto"), PIPELINE, SEARCH])
@pytest.mark.many_cases
def test_a_fit_follows_the_weights_and_has_its_own_key(model, made_up):
    frame, rows, settings = made_up(200), np.arange(200), Settings(target="outcome")
    learner = choose_learner(model, {}, "binary", METRICS["roc_auc"])
    plain, tilted = (
        encode(with_weights(frame, weights, settings), keep_frame=not learner.built_in)
        for weights in (lambda y: None, lambda y: 1 + 9.0 * y)
    )
    assert plain.sha256 != tilted.sha256
    before, after = (learner.fit(problem, rows[:150], rows[150:], 0).mean() for problem in (plain, tilted))
    assert after > before


def test_an_estimator_that_takes_no_weights_is_fitted_without_them(made_up):
    dataset = with_weights(made_up(100), lambda y: 1.0 + y, Settings(target="outcome"))
    learner, rows = choose_learner(KNeighborsClassifier(), {}, "binary", METRICS["roc_auc"]), np.arange(100)
    plain = replace(dataset, outcome=replace(dataset.outcome, weights=None))
    found = [learner.fit(encode(each, keep_frame=True), rows[:80], rows[80:], 0) for each in (dataset, plain)]
    assert np.array_equal(*found)


def test_a_study_is_unchanged_by_even_weights_and_less_sure_under_uneven_ones(made_up):
    settings = Settings(target="outcome", model="linear", grid=(0.5, 1))
    uneven = np.random.default_rng(0).lognormal(sigma=1.2, size=600)

    def largest(weights):
        dataset = with_weights(made_up(600), lambda _: weights, settings)
        point = run_study(dataset, settings, Runtime(jobs=1, cache=False)).to_dict()["training_curve"][-1]
        return point["mean"], point["high"] - point["low"]

    plain = largest(None)
    assert largest(np.full(600, 0.25)) == pytest.approx(plain)
    assert largest(uneven)[1] > 1.2 * plain[1]
