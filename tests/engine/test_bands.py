import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.svm import LinearSVC

from benchmarks.calibration import calibrate
from splitsize_core import size_holdout
from splitsize_core.engine.curves.evidence import Size
from splitsize_core.engine.curves.scoreboard import Predictions, Scoreboard
from splitsize_core.models.learner import choose_learner
from splitsize_core.splitting.folds import RotatingDesign
from splitsize_core.stats.intervals.bands import Estimate
from splitsize_core.stats.intervals.variance import draws_variance, pools_variance
from splitsize_core.stats.metrics import METRICS, metrics_for
from splitsize_core.stats.resampling import Units
from splitsize_core.tasks import Outcome


@pytest.mark.parametrize(("right", "rows"), [(50, 100), (950, 1_000), (997, 1_000), (10, 10), (0, 40)])
def test_the_band_of_an_accuracy_is_wilsons_interval(right, rows):
    share = right / rows
    band = Estimate(share, share * (1 - share) / rows, np.inf, 1 / rows).score_band(METRICS["accuracy"], 0.95)
    assert band[1:] == pytest.approx(stats.binomtest(right, rows).proportion_ci(method="wilson"), rel=0.02, abs=1e-9)


@pytest.mark.parametrize("mean", [0, 1e-9, 1 - 1e-9, 1])
@pytest.mark.parametrize("metric", ["accuracy", "f1", "log_loss", "r2"])
def test_refits_that_vary_around_a_flawless_score_give_a_band_of_their_size(metric, mean):
    band = Estimate(mean, 0.01**2, np.inf, 0.001).score_band(METRICS[metric], 0.95)
    assert 0.0196 <= band.high - band.low <= 0.06


@pytest.mark.parametrize(("metric", "mean", "skew"), [("r2", -0.65, -2), ("rmse", 1.65, 2)])
def test_a_skew_stretches_the_worse_end_of_a_band_and_leaves_the_better(metric, mean, skew):
    _, low, high = Estimate(mean, 0.3**2, np.inf, 0, skew).score_band(METRICS[metric], 0.95)
    best, worst = (1 - high, 1 - low) if metric == "r2" else (low, high)
    on_a_log_scale = 1.65 * np.exp(np.array([-1.96, 1.96]) * 0.3 / 1.65)
    assert best == pytest.approx(on_a_log_scale[0], rel=0.01)
    assert worst > on_a_log_scale[1] + 0.5


def test_refit_noise_follows_the_calibrated_formula():
    assert draws_variance(1, 0.3, 10) + pools_variance(1, 0.3, 5) == pytest.approx(0.7 / 10 + 0.8 * 0.3 / 3)


@pytest.mark.slow
def test_a_band_allows_for_folds_whose_models_use_other_scales(made_up, quick):
    class Shifted(LinearSVC):
        def decision_function(self, X):
            return super().decision_function(X) + 9 * np.sin(1e4 * self.coef_[0, 0])

    plain, shifted = (quick(made_up(2_000), model=kind()).training_curve.iloc[-1] for kind in (LinearSVC, Shifted))
    assert shifted["mean"] < plain["low"] - 0.05
    assert shifted["high"] > plain["mean"]


def test_one_large_group_counts_as_little_evidence():
    assert Units.of(Outcome.of(np.zeros(100)), np.arange(100) // 10).effective_count == 10
    assert Units.of(Outcome.of(np.zeros(100)), np.maximum(np.arange(100), 90)).effective_count == 100**2 / (91**2 + 9)


def test_a_size_scores_the_predictions_pooled_over_the_folds(made_up, quick):
    frame = made_up(task="regression").drop(columns="colour")
    X, y, pooled = frame[["a", "b"]].to_numpy(), frame["outcome"].to_numpy(), np.empty(len(frame))
    for held_out in RotatingDesign(Units.of(Outcome.of(y)), 0).held_out:
        pooled[held_out] = (
            LinearRegression().fit(np.delete(X, held_out, 0), np.delete(y, held_out)).predict(X[held_out])
        )
    assert quick(frame, model=LinearRegression()).training_curve["mean"].iloc[-1] == pytest.approx(r2_score(y, pooled))


def test_a_fold_of_alike_targets_does_not_swell_the_refit_noise_of_r2():
    rng, learner, predictions = (
        np.random.default_rng(0),
        choose_learner("linear", {}, "regression", METRICS["r2"]),
        Predictions(),
    )
    y, folds = rng.normal(size=500) * np.repeat([0.01, 1, 1, 1, 1], 100), list(np.arange(500).reshape(5, 100))
    guesses = y + rng.normal(size=(400, 500))
    for fold, rows in enumerate(folds):
        predictions.found[learner, 0.5, fold] = dict(enumerate(guesses[:, rows]))
    board = Scoreboard(
        METRICS["r2"], Outcome.of(y), folds, Units.of(Outcome.of(y)), {"no model": [np.zeros(100)] * 5}, 0
    )
    point = board.curves(predictions, [Size(fraction=0.5, rows=200)], [learner]).main[0]
    pooled = [r2_score(y, guess) for guess in guesses]
    assert point.refit_variance * (1 - 0.5) / 5 == pytest.approx(np.var(pooled), rel=0.2)


@pytest.mark.parametrize("metric", metrics_for("binary"))
@pytest.mark.many_cases
def test_a_perfect_model_has_bands_in_range_that_do_not_collapse(metric, quick):
    y = np.arange(300) % 2
    frame = pd.DataFrame({"x": 100 * y + np.random.default_rng(0).random(300), "outcome": y})
    study = quick(frame, metric=metric, grid=(0.1, 1))
    least, most = METRICS[metric].bounds
    for curve in (study.training_curve, study.holdout_curve):
        assert ((least <= curve["low"]) & (curve["low"] <= curve["mean"]) & (curve["high"] <= most)).all()
        assert (curve["high"] - curve["low"] > 0.003).all()
    assert study.recommendation.margin > 0.01


def test_ten_rows_without_an_error_do_not_claim_a_tight_margin():
    y = np.arange(2_000) % 2
    found = size_holdout(y, np.r_[1 - y[:2], y[2:]], metric="accuracy", sizes=[10]).holdout_curve.iloc[0]
    assert found["low"] == pytest.approx(stats.binomtest(10, 10).proportion_ci(method="wilson").low, abs=0.005)


@pytest.mark.slow
def test_bands_hold_the_truth_and_margins_are_real():
    """A quick run of the benchmark. Its limits allow for the noise of so few trials."""
    results = [calibrate(name, 30, truth_fits=40) for name in ("balanced", "regression", "groups", "series")]
    assert np.mean([result.coverage for result in results]) >= 0.9
    assert np.mean([result.width for result in results[:3]]) <= 1.3
    assert np.mean([result.margin for result in results[:3]]) == pytest.approx(1, abs=0.15)
    assert np.mean([result.fixed_coverage for result in results[:2]]) < 0.8
