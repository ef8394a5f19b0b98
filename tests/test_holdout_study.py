"""Sizing a hold-out from predictions."""

import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from splitsize_core import SplitsizeError, size_holdout
from splitsize_core.stats.metrics import metrics_for


def scored(seed=0, rows=2_000):
    rng = np.random.default_rng(seed)
    y = (rng.random(rows) < 0.3).astype(int)
    first = 1.3 * y + rng.normal(size=rows)
    return y, first, first + 0.4 * y + rng.normal(0, 0.5, rows)


def delong_covariance(y, *models):
    """DeLong, DeLong and Clarke-Pearson 1988."""
    wins = np.array([(np.sign(scores[y == 1, None] - scores[y == 0]) + 1) / 2 for scores in models])
    return np.cov(wins.mean(axis=2)) / y.sum() + np.cov(wins.mean(axis=1)) / (1 - y).sum()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.many_cases
def test_standard_errors_agree_with_delong(seed):
    y, first, second = scored(seed)
    first = first.round(1)
    study, covariance = size_holdout(y, first, compare=second), delong_covariance(y, first, second)
    variance = covariance[0, 0] + covariance[1, 1] - 2 * covariance[0, 1]
    difference = metrics.roc_auc_score(y, second) - metrics.roc_auc_score(y, first)
    assert study.score.mean == pytest.approx(metrics.roc_auc_score(y, first))
    assert study.standard_error == pytest.approx(covariance[0, 0] ** 0.5, rel=0.05)
    assert study.difference["mean"] == pytest.approx(difference)
    assert study.difference["standard_error"] == pytest.approx(variance**0.5, rel=0.05)
    assert study.difference["rows_to_tell_apart"] == pytest.approx(2_000 * variance * 7.85 / difference**2, rel=0.1)


def test_rows_for_an_accuracy_follow_the_binomial_formula():
    y = np.arange(5_000) % 2
    study = size_holdout(y, np.where(np.arange(5_000) < 500, 1 - y, y), metric="accuracy", margin=0.01)
    assert study.rows_for_margin == pytest.approx(3_458, rel=0.08)


def test_rows_for_an_rmse_follow_the_normal_formula():
    y, errors = np.random.default_rng(0).normal(size=(2, 20_000))
    study = size_holdout(y, y + 3 * errors, metric="rmse", margin=0.1)
    assert study.rows_for_margin == pytest.approx((1.96 * 3 / 0.1) ** 2 / 2, rel=0.08)


def test_copies_within_a_group_add_no_precision():
    y, first, _ = scored(rows=400)
    once, copied = size_holdout(y, first), [np.repeat(values, 9) for values in (y, first, np.arange(400))]
    grouped = size_holdout(*copied[:2], groups=copied[2])
    assert grouped.standard_error == pytest.approx(once.standard_error, rel=0.07)
    assert grouped.to_dict()["recommendation"]["groups_for_margin"] == pytest.approx(once.rows_for_margin, rel=0.15)
    assert size_holdout(*copied[:2], by="row").standard_error == pytest.approx(once.standard_error / 3, rel=0.07)


@pytest.mark.parametrize(
    ("task", "metric"), [(t, m) for t in ("binary", "multiclass", "regression") for m in metrics_for(t)]
)
@pytest.mark.many_cases
def test_every_metric_gives_a_narrowing_curve(task, metric):
    rng = np.random.default_rng(0)
    probabilities = rng.dirichlet(np.ones(2 if task == "binary" else 3), 800)
    y = rng.multinomial(1, probabilities).argmax(axis=1)
    if task == "regression":
        y = 1 + probabilities[:, 0] + rng.normal(0, 0.1, 800)
    predictions = {"binary": probabilities[:, 1], "multiclass": probabilities, "regression": 1 + probabilities[:, 0]}[
        task
    ]
    study = size_holdout(y, predictions, metric=metric, sizes=[200, 800], resamples=600)
    assert study.score.low < study.score.mean < study.score.high
    small, large = study.holdout_curve["high"] - study.holdout_curve["low"]
    assert small / large == pytest.approx(2, rel=0.2)
    assert json.loads(json.dumps(study.to_dict(), allow_nan=False))["data"]["task"] == task


def test_class_columns_are_matched_by_name():
    probabilities = pd.DataFrame(
        np.random.default_rng(0).dirichlet(np.ones(3), 90), columns=["p_dog", "p_ant", "p_cat"]
    )
    y = probabilities.idxmax(axis=1).str.removeprefix("p_")
    assert size_holdout(y, probabilities, metric="accuracy").score.mean == 1


def test_the_curve_is_the_same_for_any_jobs_and_other_sizes():
    y, first, _ = scored()
    alone, among = size_holdout(y, first, sizes=[500], jobs=1), size_holdout(y, first, sizes=[50, 500], jobs=2)
    assert alone.holdout_curve["sd"][0] == among.holdout_curve["sd"][1]


@pytest.mark.parametrize("metric", ["log_loss", "brier"])
def test_scores_outside_0_to_1_are_refused_where_they_must_be_probabilities(metric):
    with pytest.raises(SplitsizeError, match="needs probabilities, between 0 and 1"):
        size_holdout(*scored()[:2], metric=metric)


def test_hard_labels_for_auc_get_a_warning():
    y, first, _ = scored()
    words = np.array(["no", "yes"])
    for actual, predicted in product((y, words[y]), (first > 0.6, 1 * (first > 0.6), words[1 * (first > 0.6)])):
        study = size_holdout(actual, predicted)
        assert (study.notices[0].code, study.notices[0].severity) == ("hard_labels", "warning")
        assert study.score.mean == pytest.approx(metrics.roc_auc_score(y, first > 0.6))


def test_a_rare_class_is_named_and_resamples_without_it_are_counted():
    y, first, _ = scored()
    y[np.flatnonzero(y)[40:]] = 0
    study = size_holdout(y, first, sizes=[50, 170])
    assert '"1" is so rare' in next(each.message for each in study.notices if each.code == "drawn_within_classes")
    assert study.holdout_curve["unscored"].tolist() == [0, pytest.approx(2_000 * 0.98**170, rel=0.3)]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"predictions": [0.5] * 7}, "has 7 rows, but y_true has 2,000"),
        ({"y_true": [1] * 2_000}, "only one class"),
        ({"margin": 0}, "margin must be a number above 0"),
        ({"sizes": [-1]}, "share up to 1 or a whole number"),
        ({"metric": "rmse", "task": "binary"}, "does not suit"),
        ({"predictions": None}, "predictions"),
    ],
)
def test_bad_input_is_refused(changes, message):
    y, first, _ = scored()
    with pytest.raises(SplitsizeError, match=message):
        size_holdout(**{"y_true": y, "predictions": first} | changes)
