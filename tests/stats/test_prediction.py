"""The prediction interval for one new period's or site's score, against independent answers."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logit

from splitsize_core.stats.intervals.bands import prediction_interval, without_bounds
from splitsize_core.stats.metrics import METRICS

MANY_ROWS = 10**9


def textbook(values, confidence=0.95):
    scale = np.std(values, ddof=1) * np.sqrt(1 + 1 / len(values))
    return np.array([np.mean(values), *stats.t.interval(confidence, len(values) - 1, np.mean(values), scale)])


@pytest.mark.parametrize("confidence", [0.8, 0.95])
def test_auc_gets_students_interval_on_the_log_odds(confidence):
    scores = np.array([0.86, 0.84, 0.74, 0.65])
    found = prediction_interval(scores, MANY_ROWS, 1.0, METRICS["roc_auc"], confidence)
    assert found == pytest.approx(expit(textbook(logit(scores), confidence)))


def test_r2_and_a_loss_get_it_on_a_logarithm():
    scores = np.array([0.8, 0.75, -0.4, 0.6, 0.9])
    mean, high, low = 1 - np.exp(textbook(np.log(1 - scores)))
    assert prediction_interval(scores, MANY_ROWS, 0.0, METRICS["r2"], 0.95) == pytest.approx((mean, low, high))
    losses = np.array([31.0, 46.0, 52.0, 40.0])
    expected = np.exp(textbook(np.log(losses)))
    assert prediction_interval(losses, MANY_ROWS, 0.0, METRICS["mae"], 0.95) == pytest.approx(expected)


def test_a_scorer_without_known_bounds_gets_it_on_the_score_itself():
    scores, scale = np.array([-3.0, -5.0, -4.5, -8.0]), SimpleNamespace(bounds=(-np.inf, np.inf), best=np.inf)
    assert prediction_interval(scores, 100, 0.0, scale, 0.95) == pytest.approx(textbook(scores))


def test_an_accuracy_gets_the_empirical_log_odds():
    right, rows = np.array([40, 38, 35, 40]), 40
    values = without_bounds((0, 1), 0.5 / rows).forward(right / rows)
    assert values == pytest.approx(np.log((right + 0.5) / (rows - right + 0.5)))


@pytest.mark.parametrize("count", [4, 8, 30])
def test_it_holds_one_more_score_as_often_as_it_says(count):
    draws = expit(np.random.default_rng(count).normal(1.5, 0.6, size=(1_500, count + 1)))
    bands = [prediction_interval(each[1:], MANY_ROWS, 1.0, METRICS["roc_auc"], 0.9) for each in draws]
    held = np.mean([band.low <= each[0] <= band.high for band, each in zip(bands, draws, strict=True)])
    assert held == pytest.approx(0.9, abs=0.025)


@pytest.mark.parametrize("name", METRICS)
def test_perfect_scores_give_a_finite_range_within_the_metrics_bounds(name):
    metric = METRICS[name]
    influence = 0.0 if metric.reads == "values" else 1.0
    for scores in ([metric.best] * 4, [metric.best] * 3 + [metric.best - metric.sign * 0.1]):
        band = prediction_interval(np.array(scores), 50, influence, metric, 0.95)
        assert np.isfinite(band).all()
        assert metric.bounds[0] <= band.low <= band.mean <= band.high <= metric.bounds[1]
        assert band.margin > 0 or not influence
