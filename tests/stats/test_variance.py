"""Each part of a variance against an answer that was found in another way."""

import numpy as np
import pytest
from scipy import stats
from scipy.spatial import KDTree
from scipy.special import expit, logit

from benchmarks.populations import NearestRow, Population, amounts, classes
from benchmarks.store import record_of
from splitsize_core import SplitsizeError
from splitsize_core.engine.curves.evidence import Size
from splitsize_core.engine.curves.given import score_given
from splitsize_core.engine.curves.scoreboard import Predictions, Scoreboard
from splitsize_core.models.learner import choose_learner
from splitsize_core.stats.intervals import holdout_noise, variance
from splitsize_core.stats.intervals.bands import Estimate
from splitsize_core.stats.intervals.variance import VariancePart
from splitsize_core.stats.metrics import METRICS
from splitsize_core.stats.resampling import Units
from splitsize_core.tasks import Outcome


def curves_of_folds(metric, y, predictions):
    """The curves that a study would make of these held-out predictions."""
    learner, found = choose_learner("linear", {}, metric.tasks[0], metric), Predictions()
    folds = np.array_split(np.arange(len(y)), 5)
    for fold, rows in enumerate(folds):
        found.found[learner, 1.0, fold] = {0: predictions[rows]}
    units = Units.of(Outcome.of(y))
    board = Scoreboard(metric, Outcome.of(y), folds, units, {"no model": [np.zeros(len(rows)) for rows in folds]}, 0)
    return board.curves(found, [Size(fraction=1.0, rows=len(y))], [learner])


def test_the_bootstrap_of_means_gives_their_textbook_covariance_and_skew():
    rng, units = np.random.default_rng(0), 8
    values = rng.exponential(size=(2, units)).cumsum(axis=0)
    resampled = values[:, rng.integers(units, size=(100_000, units))].mean(axis=2)
    resampled[0, :10] = np.nan
    covariance, skewness = variance.bootstrap_moments(resampled, units)
    assert covariance == pytest.approx(np.cov(values) / units, rel=0.02)
    assert skewness == pytest.approx(stats.skew(values, axis=1) / np.sqrt(units), abs=0.03)


def test_resamples_without_scores_give_a_message():
    with pytest.raises(SplitsizeError, match="too few, or too alike"):
        variance.bootstrap_moments(np.array([[0.5, np.nan], [np.nan, 0.5]]), 10)


@pytest.mark.parametrize("fraction", [0.1, 0.8])
def test_overlapping_draws_give_the_variance_between_fresh_training_sets(fraction):
    """The score here is the mean of the training rows, whose variance on fresh rows is 1 / rows."""
    rng, rows = np.random.default_rng(0), round(100 * fraction)
    pools = rng.normal(size=(2_000, 100))
    scores = np.array([rng.permuted(pools, axis=1)[:, :rows].mean(axis=1) for _ in range(4)])
    assert variance.refit_variance(scores, fraction) == pytest.approx(1 / rows, rel=0.06)


def test_the_draws_part_is_how_the_mean_varies_while_the_pools_stay_the_same():
    rng = np.random.default_rng(0)
    pools = stats.zscore(rng.normal(size=(5, 60)), axis=1, ddof=1)
    means = rng.permuted(np.broadcast_to(pools, (4_000, 2, 5, 60)), axis=3)[..., :15].mean(axis=(1, 2, 3))
    assert variance.draws_variance(1 / 15, 0.25, 10) == pytest.approx(means.var(), rel=0.07)


def test_the_pools_part_is_how_the_mean_of_all_possible_draws_varies():
    """That mean is the mean of the pools. Pools that share some of their rows have that share as their correlation."""
    rng, shared = np.random.default_rng(0), round(60 * variance.POOL_CORRELATION)
    pools = rng.normal(size=(6_000, 5, 60))
    pools[:, :, :shared] = pools[:, :1, :shared]
    assert variance.pools_variance(1 / 15, 0.25, 5) == pytest.approx(pools.mean(axis=(1, 2)).var(), rel=0.06)


@pytest.mark.slow
def test_the_variance_of_an_unstable_model_covers_that_of_its_score_on_fresh_data(quick):
    """Two rows that are each other's nearest neighbour are right or wrong together, which no bootstrap sees."""
    rng, rows = np.random.default_rng(0), 300
    fold = np.arange(rows) % 5

    def accuracy(X, y):
        nearest = KDTree(X).query(X, k=10)[1]
        in_another_fold = (fold[nearest] != fold[:, None]).argmax(axis=1)
        return np.mean(y[nearest[np.arange(rows), in_another_fold]] == y)

    true = np.var([accuracy(rng.normal(size=(rows, 2)), rng.integers(2, size=rows)) for _ in range(1_200)])
    frames = [classes(rng, rows, apart=0, columns=2) for _ in range(4)]
    studies = [quick(frame, "y", model=NearestRow(), metric="accuracy", grid=(0.5, 1), repeats=4) for frame in frames]
    every = [record_of(study).evidence.curves for study in studies]
    assert np.mean([curves.row_variance(curves.largest) for curves in every]) < 0.8 * true
    # Equation 7 is empirical and errs wide here, so it is held to the calibration's target for a band's width.
    width = np.sqrt(np.mean([curves.estimate(curves.largest).variance for curves in every]) / true)
    assert 1 <= width <= Population.most_width


@pytest.mark.slow
def test_the_shift_for_the_class_share_gives_the_variance_of_recall_on_fresh_data():
    """The model knows its slope, and learns only its intercept, from the share of positives."""
    rng = np.random.default_rng(0)

    def sample():
        y = (rng.random(1_000) < 0.1).astype(int)
        return y, expit(rng.normal(size=len(y)) + y - 0.5 + logit(y.mean()))

    samples = [sample() for _ in range(3_000)]
    true = np.var([np.mean(probabilities[y == 1] > 0.5) for y, probabilities in samples])
    every = [curves_of_folds(METRICS["recall"], *each) for each in samples[:30]]
    assert np.mean([curves.row_variance(curves.largest) for curves in every]) == pytest.approx(true, rel=0.15)


def test_drift_is_the_variance_between_periods_that_their_rows_do_not_explain():
    rng = np.random.default_rng(0)
    steady = rng.normal(size=(20_000, 5))
    drifting = steady + 10 * rng.normal(size=steady.shape)
    none, much = (
        np.array([variance.drift_variance(each, 1 / 5, 3) for each in scores.var(axis=1, ddof=1) / 5])
        for scores in (steady, drifting)
    )
    assert np.mean(none > 0) == pytest.approx(stats.chi2.sf(3 * 4, 4), abs=0.004)
    assert 1 / 5 + much.mean() == pytest.approx(drifting.mean(axis=1).var(), rel=0.05)


def test_a_difference_of_two_parts_has_welchs_interval():
    rng = np.random.default_rng(0)
    first, second = rng.normal(size=6), 3 * rng.normal(size=15)
    summed = variance.total(*(VariancePart(stats.sem(each) ** 2, len(each) - 1) for each in (first, second)))
    band = Estimate(first.mean() - second.mean(), *summed).t_interval(0.9)
    assert band[1:] == pytest.approx(stats.ttest_ind(first, second, equal_var=False).confidence_interval(0.9))


def test_the_band_of_a_count_of_losses_is_the_score_interval_for_a_poisson_mean():
    _, low, high = Estimate(7, 7, np.inf).score_band(METRICS["mae"], 0.95)
    assert [(7 - end) / np.sqrt(end) for end in (low, high)] == pytest.approx(stats.norm.ppf([0.975, 0.025]))


def test_a_study_and_given_predictions_have_the_same_band_for_rmse():
    y = amounts(np.random.default_rng(0), 300, degrees_of_freedom=3)["y"].to_numpy(copy=True)
    y[0], predictions = 25, np.zeros(len(y))
    studied = curves_of_folds(METRICS["rmse"], y, predictions)
    given, _ = score_given(METRICS["rmse"], Outcome.of(y), {"a": predictions}, Units.of(Outcome.of(y)), [], 4_000, 0, 1)
    assert studied.largest.skew > 0.2
    assert given.largest.skew == pytest.approx(studied.largest.skew, rel=0.25)
    assert given.band(given.largest, 0.95) == pytest.approx(studied.band(studied.largest, 0.95), rel=0.02)


def test_a_few_wild_resamples_do_not_swell_the_margin_of_r2_on_four_subjects(monkeypatch):
    rng, metric = np.random.default_rng(0), METRICS["r2"]

    def draw(count):
        subject = np.repeat(np.arange(count), 10)
        y = rng.normal(size=count)[subject] + 0.1 * rng.normal(size=len(subject))
        return y, y + 0.5 * rng.normal(size=count)[subject], subject

    def margin(y, predictions, subject):
        _, noise = score_given(
            metric, Outcome.of(y), {"a": predictions}, Units.of(Outcome.of(y), subject), [4], 1_000, 0, 1
        )
        return noise.margin(40, metric, 0.95)

    fresh = [1 - np.mean((y - predictions) ** 2) / y.var() for y, predictions, _ in map(draw, [4] * 3_000)]
    true, samples = np.ptp(np.quantile(fresh, [0.025, 0.975])) / 2, [draw(40) for _ in range(20)]
    limited = np.mean([margin(*sample) for sample in samples])
    monkeypatch.setattr(holdout_noise, "MOST_SD_RATIO", 1e9)
    assert true < limited < 0.85 * np.mean([margin(*sample) for sample in samples])
