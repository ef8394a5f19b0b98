"""Counts, skewed amounts and exposure: what is recognised, what is fitted, and what is handed over."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import PoissonRegressor, QuantileRegressor

from splitsize_core import SplitsizeError, analyze
from splitsize_core.api.data import prepare, read_table
from splitsize_core.models.encoding import encode
from splitsize_core.models.learner import built_in_learner
from splitsize_core.settings import Settings
from splitsize_core.stats.metrics import METRICS
from splitsize_core.tasks import Outcome

ROWS = 1_200
QUICK = {"grid": "0.5,1", "repeats": 1, "cache": False, "jobs": 1}


def table(seed=0):
    rng = np.random.default_rng(seed)
    return rng, pd.DataFrame(rng.normal(size=(ROWS, 3)), columns=["a", "b", "c"])


def policies(name="claims", exposure="exposure", power=1, rate=0.2):
    rng, frame = table()
    years = rng.uniform(0.05, 1, ROWS).round(3)
    counts = np.minimum(rng.poisson(rate * np.exp(0.5 * frame.a) * years**power), 2)
    return frame.assign(**{exposure: years, "offset": np.log(years), name: counts})


def costs():
    rng, frame = table()
    return frame.assign(cost=(rng.random(ROWS) < 0.8) * np.exp(4 + 0.5 * frame.a + 1.4 * rng.normal(size=ROWS)))


def prepared(frame, **options):
    settings = Settings(target=frame.columns[-1], **options)
    return prepare(read_table(frame, settings), settings)


def notice(found, code):
    [only] = [each for each in found.notices if each.code == code]
    return only


@pytest.mark.parametrize(("name", "power"), [("poisson_d2", 1), ("tweedie_d2", 1.5)])
def test_a_deviance_with_zeros_and_weights_is_scikit_learns(name, power):
    rng = np.random.default_rng(0)
    y, predictions, weights = rng.poisson(0.4, 300).astype(float), rng.uniform(0.1, 1, 300), rng.uniform(0.1, 3, 300)
    expected = metrics.d2_tweedie_score(y, predictions, sample_weight=weights, power=power)
    outcome = Outcome.of(y, weights)
    assert METRICS[name].score(outcome, predictions) == pytest.approx(expected, abs=1e-10)
    assert METRICS[name].on_scale_of(outcome).score(outcome, predictions) == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize(("name", "exposure"), [("claims", "exposure"), ("y", "PolicyYears")])
def test_counts_beside_an_exposure_become_a_weighted_rate(name, exposure):
    frame = policies(name, exposure)
    dataset = prepared(frame)
    assert dataset.decided == {"exposure": exposure, "metric": "poisson_d2"}
    assert list(dataset.features) == ["a", "b", "c"]
    np.testing.assert_allclose(dataset.y, frame[name] / frame[exposure])
    np.testing.assert_allclose(dataset.outcome.weights, frame[exposure])
    undone = prepared(frame, **notice(dataset, "possible_exposure").undo)
    assert exposure in undone.features
    assert undone.outcome.weights is None


def test_an_exposure_that_the_counts_ignore_is_only_offered():
    dataset = prepared(policies(power=0))
    assert "exposure" in dataset.features
    assert notice(dataset, "possible_exposure").remedies[0].changes == {"exposure": "exposure"}


def test_a_price_that_grows_with_the_area_is_no_rate():
    rng, frame = table()
    area = np.exp(rng.normal(4.5, 0.9, ROWS)).round()
    found = prepared(frame.assign(floor_area=area, price=area * np.exp(8 + 0.3 * frame.a + rng.normal(0, 0.2, ROWS))))
    assert not found.decided and "floor_area" in found.features


def test_an_exposure_multiplies_the_weights():
    frame = policies()
    frame.insert(0, "w", 1.0 + frame.index % 3)
    np.testing.assert_allclose(prepared(frame, weight="w").outcome.weights, frame.w * frame.exposure)


def test_an_exposure_of_0_is_dropped_without_events_and_refused_with_them():
    frame = policies()
    frame.loc[frame.index[frame.claims == 0][:3], "exposure"] = 0
    assert prepared(frame, exposure="exposure").summary.dropped == {"exposure of 0": 3}
    frame.loc[frame.index[frame.claims > 0][0], "exposure"] = 0
    with pytest.raises(SplitsizeError, match='is 0 in 1 row where "claims" is above 0'):
        prepared(frame, exposure="exposure")
    assert "is 0 in 1 row" in notice(prepared(frame), "possible_exposure").message


def test_a_column_that_holds_the_rate_is_a_leak():
    frame = policies(rate=1)
    frame.insert(0, "d", frame.claims / frame.exposure)
    assert "d" not in prepared(frame).features


@pytest.mark.parametrize(
    "options",
    [{"claim": 0.1}, {"margin": 0.05}, {"tolerance": 0.01}, {"model": PoissonRegressor()}, {"metric": "r2"}],
    ids=lambda options: next(iter(options)),
)
def test_nothing_switches_under_the_users_own_choices(options):
    assert prepared(costs(), **options).decided == prepared(policies(), **options).decided == {}


def test_skewed_amounts_get_a_deviance_and_other_quantities_keep_r2():
    rng, frame = table()
    slip = frame.a + 20 + 3 * rng.normal(size=ROWS)
    slip[0] = 1e6
    others = {
        "price": np.exp(12 + frame.a + 0.3 * rng.normal(size=ROWS)),
        "cnt": rng.poisson(np.exp(2 + frame.a)),
        "stars": rng.choice(5, ROWS, p=[0.5, 0.2, 0.1, 0.1, 0.1]),
        "health": rng.choice(5, ROWS, p=[0.35, 0.3, 0.2, 0.1, 0.05]) + 1,
        "with_a_slip": slip,
    }
    assert [name for name, y in others.items() if prepared(frame.assign(**{name: y})).decided] == []
    assert prepared(costs()).decided == {"metric": "tweedie_d2"}


def predicted(frame, model, metric):
    problem, rows = encode(prepared(frame, metric=metric), keep_frame=False), np.arange(ROWS)
    return built_in_learner(model, {}).fit(problem, rows[:900], rows[900:], 0)


@pytest.mark.parametrize("metric", ["mae", "mape", "rmsle", "tweedie_d2"])
@pytest.mark.parametrize("model", ["auto_linear", "auto_trees"])
def test_a_model_trained_for_the_metric_beats_least_squares(model, metric):
    frame = costs().assign(cost=lambda frame: frame.cost + 1)
    outcome, scoring = Outcome.of(frame.cost.to_numpy()[900:]), METRICS[metric]
    own, squares = (scoring.score(outcome, predicted(frame, model, each)) for each in (metric, "r2"))
    assert scoring.sign * (own - squares) > 0


def test_the_linear_model_for_mae_is_a_median_regression():
    frame = costs()
    X, y = frame[["a", "b", "c"]], frame.cost
    exact = QuantileRegressor(alpha=0).fit(X[:900], y[:900]).predict(X[900:])
    errors = [metrics.mean_absolute_error(y[900:], each) for each in (predicted(frame, "linear", "mae"), exact)]
    assert errors[0] == pytest.approx(errors[1], rel=0.005)


@pytest.mark.parametrize("model", ["linear", "xgboost", "forest", "neural"])
@pytest.mark.many_cases
def test_a_log_link_stays_above_0_and_below_the_largest_value(model):
    frame = costs()
    frame.loc[ROWS - 1, "a"] = 40
    predictions = predicted(frame, model, "tweedie_d2")
    assert 0 < predictions.min() <= predictions.max() <= frame.cost[:900].max() * (1 + 1e-9)


def test_a_blend_averages_in_the_targets_own_units():
    linear, trees, blend = (predicted(costs(), f"auto_{name}", "rmsle") for name in ("linear", "trees", "blend"))
    np.testing.assert_allclose(blend, linear / 3 + 2 * trees / 3, rtol=1e-6)


def test_the_estimator_predicts_rates_that_add_up_to_the_claims():
    frame = policies()
    study = analyze(frame, "claims", model="linear", **QUICK)
    X, y = study.features_and_target()
    rates = study.estimator.fit(X, y, sample_weight=study.sample_weight).predict(X)
    assert (rates * frame.exposure).sum() == pytest.approx(frame.claims.sum(), rel=1e-3)
    assert rates.min() > 0
    held_out = study.predictions()["claims"]
    expected = metrics.d2_tweedie_score(y, held_out, sample_weight=frame.exposure, power=1)
    assert study.training_curve["mean"].iloc[-1] == pytest.approx(expected, abs=1e-6)


def test_the_smallest_test_set_holds_25_events():
    frame = policies(rate=0.25)
    study = analyze(frame, "claims", model="linear", metric="poisson_d2", margin=0.9, parts=2, **QUICK)
    in_test = study.assignment()["part"] == "test"
    assert (frame.claims[in_test] > 0).sum() == study.recommendation.rare_rows >= 25
