"""Every metric against scikit-learn, by each route that scores a resample."""

from functools import partial

import numpy as np
import pytest
from sklearn import metrics

from splitsize_core.errors import SplitsizeError
from splitsize_core.modeling.metrics import METRICS, choose_metric

ROWS = 120


def of_labels(score, **options):
    return lambda y, p: score(y, (p > 0.5).astype(int) if p.ndim == 1 else p.argmax(axis=1), **options)


REFERENCE = {
    ("binary", "roc_auc"): metrics.roc_auc_score,
    ("binary", "average_precision"): metrics.average_precision_score,
    ("binary", "log_loss"): metrics.log_loss,
    ("binary", "brier"): metrics.brier_score_loss,
    ("binary", "accuracy"): of_labels(metrics.accuracy_score),
    ("binary", "balanced_accuracy"): of_labels(metrics.balanced_accuracy_score),
    ("binary", "f1"): of_labels(metrics.f1_score),
    ("multiclass", "roc_auc"): partial(metrics.roc_auc_score, multi_class="ovr"),
    ("multiclass", "log_loss"): metrics.log_loss,
    ("multiclass", "accuracy"): of_labels(metrics.accuracy_score),
    ("multiclass", "balanced_accuracy"): of_labels(metrics.balanced_accuracy_score),
    ("multiclass", "f1"): of_labels(metrics.f1_score, average="macro"),
    ("regression", "r2"): metrics.r2_score,
    ("regression", "rmse"): metrics.root_mean_squared_error,
    ("regression", "mae"): metrics.mean_absolute_error,
}


def predictions_for(task, rng, ties):
    if task == "regression":
        y = 1e6 + rng.normal(size=ROWS).round(0 if ties else 9)
        return y, y + rng.normal(size=ROWS)
    classes = 2 if task == "binary" else 4
    y = rng.permutation(ROWS) % classes
    weights = rng.integers(0, 3, (ROWS, classes)) if ties else 2 * rng.random((ROWS, classes))
    weights = weights + np.eye(classes)[np.where(rng.random(ROWS) < 0.7, y, 0)]
    chances = weights / weights.sum(axis=1, keepdims=True)
    return y, chances[:, 1] if classes == 2 else chances


def test_every_metric_has_a_reference():
    assert {(task, name) for name, metric in METRICS.items() for task in metric.tasks} == set(REFERENCE)


@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize(("task", "name"), REFERENCE)
def test_resampled_rows_and_groups_score_as_in_scikit_learn(task, name, ties):
    for seed in range(4):
        rng = np.random.default_rng(seed)
        y, predictions = predictions_for(task, rng, ties)
        tally, reference = METRICS[name].tally(y, predictions), REFERENCE[task, name]
        assert tally.score() == pytest.approx(reference(y, predictions), abs=1e-8)

        drawn = rng.integers(ROWS, size=(90, 3))
        expected = [reference(y[rows], predictions[rows]) for rows in drawn.T]
        assert tally.finish(tally.totals_of_rows(drawn)) == pytest.approx(expected, abs=1e-8)

        group, weights = rng.integers(30, size=ROWS), rng.poisson(1, (30, 3))
        repeated = [np.repeat(np.arange(ROWS), times[group]) for times in weights.T]
        expected = [reference(y[rows], predictions[rows]) for rows in repeated]
        assert tally.finish((tally.by_unit(group, 30) @ weights).T) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("lacking", [0, 1])
@pytest.mark.parametrize("name", [name for name, metric in METRICS.items() if metric.needs_every_class])
def test_a_resample_that_lacks_a_class_has_no_score(name, lacking):
    y, predictions = predictions_for("binary", np.random.default_rng(0), ties=False)
    tally = METRICS[name].tally(y, predictions)
    assert np.isnan(tally.finish(tally.totals_of_rows(np.flatnonzero(y != lacking)[:, None]))).all()


def test_a_metric_must_suit_the_task():
    with pytest.raises(SplitsizeError, match=r"does not suit a regression task.*r2, rmse, mae"):
        choose_metric("roc_auc", "regression")
    with pytest.raises(SplitsizeError, match='Did you mean "roc_auc"'):
        choose_metric("rocauc", "binary")
