"""Every metric against scikit-learn, by each route that scores a resample."""

from functools import partial

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from splitsize_core.errors import SplitsizeError
from splitsize_core.stats.metrics import METRICS, MetricOptions, choose_metric, metric_named
from splitsize_core.tasks import Outcome

ROWS = 120


def of_labels(score, **options):
    return lambda y, p: score(y, (p > 0.5).astype(int) if p.ndim == 1 else p.argmax(axis=1), **options)


def precision_at_top(y, p, top=0.1):
    """Rows above the cut count whole, and those at it share what is left."""
    wanted = top * len(y)
    cut = np.sort(p)[::-1][int(np.ceil(round(wanted, 9))) - 1]
    return (y[p > cut].sum() + (wanted - (p > cut).sum()) * y[p == cut].mean()) / wanted


def recall_at_specificity(y, p, specificity=0.9):
    false_alarms, recall, _ = metrics.roc_curve(y, p, drop_intermediate=False)
    return recall[false_alarms <= 1 - specificity + 1e-12].max()


REFERENCE = {
    ("binary", "precision"): of_labels(metrics.precision_score, zero_division=0),
    ("binary", "recall"): of_labels(metrics.recall_score),
    ("binary", "specificity"): of_labels(metrics.recall_score, pos_label=0),
    ("binary", "mcc"): of_labels(metrics.matthews_corrcoef),
    ("binary", "gini"): lambda y, p: stats.somersd(y, p).statistic,
    ("binary", "ks"): lambda y, p: stats.ks_2samp(p[y == 0], p[y == 1], method="asymp").statistic,
    ("binary", "precision_at_top"): precision_at_top,
    ("binary", "lift_at_top"): lambda y, p: precision_at_top(y, p) / y.mean(),
    ("binary", "recall_at_specificity"): recall_at_specificity,
    ("multiclass", "mcc"): of_labels(metrics.matthews_corrcoef),
    ("multiclass", "kappa"): of_labels(metrics.cohen_kappa_score),
    ("multiclass", "quadratic_kappa"): of_labels(metrics.cohen_kappa_score, weights="quadratic"),
    ("regression", "mape"): metrics.mean_absolute_percentage_error,
    ("regression", "rmsle"): metrics.root_mean_squared_log_error,
    ("binary", "roc_auc"): metrics.roc_auc_score,
    ("binary", "average_precision"): metrics.average_precision_score,
    ("binary", "log_loss"): metrics.log_loss,
    ("binary", "profit"): lambda y, p: (np.sum((p > 0.5) & (y == 1)) - 0.5 * np.sum(p > 0.5)) / len(y),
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
    ("regression", "poisson_d2"): partial(metrics.d2_tweedie_score, power=1),
    ("regression", "tweedie_d2"): partial(metrics.d2_tweedie_score, power=1.5),
    ("regression", "rmse"): metrics.root_mean_squared_error,
    ("regression", "mae"): metrics.mean_absolute_error,
}


def predictions_for(task, rng, ties, level=1e6):
    if task == "regression":
        y = level + rng.normal(size=ROWS).round(0 if ties else 9)
        return y, y + rng.normal(size=ROWS)
    classes = 2 if task == "binary" else 4
    y = rng.permutation(ROWS) % classes
    weights = rng.integers(0, 3, (ROWS, classes)) if ties else 2 * rng.random((ROWS, classes))
    weights = weights + np.eye(classes)[np.where(rng.random(ROWS) < 0.7, y, 0)]
    probabilities = weights / weights.sum(axis=1, keepdims=True)
    return y, probabilities[:, 1] if classes == 2 else probabilities


def test_every_metric_has_a_reference():
    assert {(task, name) for name, metric in METRICS.items() for task in metric.tasks} == set(REFERENCE)


@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize(("task", "name"), REFERENCE)
@pytest.mark.many_cases
def test_resampled_rows_and_groups_score_as_in_scikit_learn(task, name, ties):
    for seed in range(4):
        rng = np.random.default_rng(seed)
        y, predictions = predictions_for(task, rng, ties, 1e6 if name in ("r2", "rmse", "mae") else 9)
        tally, reference = METRICS[name].tally(Outcome.of(y), predictions), REFERENCE[task, name]
        assert tally.score() == pytest.approx(reference(y, predictions), abs=1e-8)

        drawn = rng.integers(ROWS, size=(90, 3))
        expected = [reference(y[rows], predictions[rows]) for rows in drawn.T]
        assert tally.finish(tally.totals_of_rows(drawn)) == pytest.approx(expected, abs=1e-8)

        group, weights = rng.integers(30, size=ROWS), rng.poisson(1, (30, 3))
        repeated = [np.repeat(np.arange(ROWS), times[group]) for times in weights.T]
        expected = [reference(y[rows], predictions[rows]) for rows in repeated]
        assert tally.finish((tally.by_unit(group, 30) @ weights).T) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("seed", range(10))
def test_shares_and_thresholds_are_honoured(seed):
    rng = np.random.default_rng(seed)
    (y, p), share = predictions_for("binary", rng, ties=seed % 2), rng.choice([0.05, 0.25, 0.333, 0.5, 0.95])

    def ours(name, **options):
        return metric_named(name, MetricOptions(**options)).tally(Outcome.of(y), p).score()

    assert ours("precision_at_top", top=share) == pytest.approx(precision_at_top(y, p, share))
    assert ours("recall_at_specificity", specificity=share) == pytest.approx(recall_at_specificity(y, p, share))
    assert ours("f1", threshold=share) == pytest.approx(metrics.f1_score(y, p > share))
    assert ours("mcc", threshold=share) == pytest.approx(metrics.matthews_corrcoef(y, p > share))


@pytest.mark.parametrize("lacking", [0, 1])
@pytest.mark.parametrize("name", [name for name, metric in METRICS.items() if metric.needs_every_class])
def test_a_resample_that_lacks_a_class_has_no_score(name, lacking):
    y, predictions = predictions_for("binary", np.random.default_rng(0), ties=False)
    tally = METRICS[name].tally(Outcome.of(y), predictions)
    assert np.isnan(tally.finish(tally.totals_of_rows(np.flatnonzero(y != lacking)[:, None]))).all()


def test_a_metric_must_suit_the_task():
    with pytest.raises(SplitsizeError, match=r"does not suit a regression task.*r2, rmse, mae"):
        choose_metric("roc_auc", "regression")
    with pytest.raises(SplitsizeError, match='Did you mean "roc_auc"'):
        choose_metric("rocauc", "binary")
