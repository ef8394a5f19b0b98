import numpy as np
import pytest
from scipy import stats
from scipy.special import ndtri
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score

from splitsize_core.errors import SplitsizeError
from splitsize_core.results.planning import plan_test_rows, plan_training_rows


@pytest.mark.parametrize(
    ("inputs", "criteria", "events", "deciding"),
    [
        ({"parameters": 24, "r2": 0.288, "prevalence": 0.174}, [623, 662, 221], 116, "flatter"),
        ({"parameters": 36, "r2": 0.288, "prevalence": 0.174}, [934, 992, 221], 173, "flatter"),
        ({"parameters": 25, "r2": 0.2}, [918, 401, 259], None, "overfitting"),
    ],
)
def test_published_training_sizes(inputs, criteria, events, deciding):
    plan = plan_training_rows(**inputs)
    assert list(plan.criteria.values()) == criteria
    assert plan.rows == plan.criteria[plan.criterion] == max(criteria)
    assert plan.events == events
    assert deciding in plan.criterion
    assert any("Boosted trees" in sentence for sentence in plan.assumptions)


@pytest.mark.parametrize(("parameters", "r2"), [(1, 0.3), (2, 0.01), (3, 0.05), (40, 0.7), (1000, 0.99)])
def test_every_size_from_the_continuous_plan_up_shrinks_little(parameters, r2):
    rows = np.arange(parameters + 2, 20_000)
    apparent = (r2 * (rows - parameters - 1) + parameters) / (rows - 1)
    too_few = rows[1 + (parameters - 2) / (rows * np.log(1 - apparent)) < 0.9]
    planned = next(iter(plan_training_rows(parameters=parameters, r2=r2).criteria.values()))
    assert planned == too_few.max(initial=parameters + 1) + 1


@pytest.mark.parametrize(("auc", "prevalence"), [(0.7, 0.5), (0.8, 0.1), (0.97, 0.8)])
def test_an_auc_converts_to_the_r2_of_a_fitted_logistic_model(auc, prevalence):
    rows = 150_000
    events = np.arange(rows) < rows * prevalence
    score = np.random.default_rng(0).normal(size=rows) + np.sqrt(2) * ndtri(auc) * events
    probabilities = LogisticRegression().fit(score[:, None], events).predict_proba(score[:, None])
    gain = log_loss(events, np.full(rows, prevalence)) - log_loss(events, probabilities)

    plan = plan_training_rows(parameters=10, auc=roc_auc_score(events, score), prevalence=prevalence)

    assert plan.r2 == pytest.approx(1 - np.exp(-2 * gain), rel=0.02)
    assert plan.rows == plan_training_rows(parameters=10, r2=plan.r2, prevalence=prevalence).rows
    assert any("normal with the same spread" in sentence for sentence in plan.assumptions)


def test_a_near_perfect_auc_converts_to_just_under_the_largest_r2():
    assert 0.749 < plan_training_rows(parameters=5, auc=1 - 1e-9, prevalence=0.5).r2 < 0.75


@pytest.mark.parametrize(
    ("inputs", "rows", "events"),
    [
        ({"metric": "roc_auc", "score": 0.8, "margin": 0.05, "prevalence": 0.018}, 4252, 77),
        ({"metric": "accuracy", "score": 0.9, "margin": 0.01}, 3458, None),
        ({"metric": "rmse", "score": 50, "margin": 1}, 4802, None),
    ],
)
def test_check_values_for_test_sizes(inputs, rows, events):
    plan = plan_test_rows(**inputs)
    assert (plan.rows, plan.events) == (rows, events)
    one_fewer, enough = plan.margin_at([rows - 1, rows])
    assert one_fewer > inputs["margin"] >= enough
    assert "margin" in plan.criterion


def simulated_aucs(random, rows):
    events = rows // 5
    scores = random.normal(size=(4000, rows))
    scores[:, :events] += np.sqrt(2) * ndtri(0.8)
    ranks = scores.argsort().argsort()[:, :events]
    return (ranks.mean(axis=1) - (events - 1) / 2) / (rows - events)


@pytest.mark.parametrize("confidence", [0.8, 0.95])
@pytest.mark.parametrize(
    ("inputs", "simulate"),
    [
        ({"metric": "roc_auc", "score": 0.8, "margin": 0.05, "prevalence": 0.2}, simulated_aucs),
        (
            {"metric": "accuracy", "score": 0.9, "margin": 0.01},
            lambda random, rows: random.binomial(rows, 0.9, 4000) / rows,
        ),
        (
            {"metric": "rmse", "score": 3, "margin": 0.2},
            lambda random, rows: np.sqrt(np.mean(random.normal(0, 3, (4000, rows)) ** 2, axis=1)),
        ),
    ],
)
def test_planned_test_sets_land_within_the_margin_as_often_as_promised(inputs, simulate, confidence):
    plan = plan_test_rows(**inputs, confidence=confidence)
    scores = simulate(np.random.default_rng(0), plan.rows)
    assert np.mean(abs(scores - plan.score) <= plan.margin) == pytest.approx(confidence, abs=0.03)


@pytest.mark.parametrize(
    ("prevalence", "rows", "deciding"),
    [(None, 100, "100 rows"), (0.5, 100, "100 rows"), (0.01, 2500, "rarest"), (0.9, 250, "rarest")],
)
def test_a_loose_margin_still_gets_the_least_holdout(prevalence, rows, deciding):
    plan = plan_test_rows(metric="accuracy", score=0.999, margin=0.05, prevalence=prevalence)
    assert plan.rows == rows
    assert deciding in plan.criterion


def test_an_accuracy_with_hardly_any_errors_gets_a_warning():
    def assumptions(score):
        return " ".join(plan_test_rows(metric="accuracy", score=score, margin=0.01).assumptions)

    assert "nearly even from 10,000 rows" in assumptions(0.999)
    assert "lopsided" not in assumptions(0.9)


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"r2": 0.7, "prevalence": 0.174}, "above 0 and below 0.603"),
        ({"r2": 1}, "above 0 and below 1"),
        ({"r2": 0.2, "prevalence": 17}, "prevalence must be a number above 0 and below 1"),
        ({"auc": 0.5, "prevalence": 0.2}, "above 0.5 and below 1"),
        ({"auc": 0.5 + 1e-12, "prevalence": 0.2}, "more than 1,000,000,000,000 rows"),
        ({"r2": 1e-15}, "more than 1,000,000,000,000 rows"),
        ({"auc": 0.8}, "needs the prevalence"),
        ({"auc": 0.8, "r2": 0.2, "prevalence": 0.2}, "either r2 or auc"),
        ({}, "either r2 or auc"),
        ({"r2": 0.2, "parameters": 0}, "whole number from 1"),
    ],
)
def test_impossible_training_plans_say_what_is_allowed(inputs, message):
    with pytest.raises(SplitsizeError, match=message):
        plan_training_rows(**{"parameters": 10} | inputs)


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"margin": 0}, "margin must be a number above 0 and below 0.5"),
        ({"margin": 1e-9}, "more than 1,000,000,000,000 rows"),
        ({"score": 90}, "score must be a number above 0 and below 1"),
        ({"score": np.nan}, "score must be"),
        ({"confidence": 95}, "confidence must be"),
        ({"metric": "auc"}, 'Did you mean "roc_auc"'),
        ({"metric": "roc_auc"}, "needs the prevalence"),
        ({"metric": "rmse", "margin": 2}, "above 0 and below 0.9"),
        ({"metric": "rmse", "prevalence": 0.2}, "no prevalence"),
    ],
)
def test_impossible_test_plans_say_what_is_allowed(inputs, message):
    with pytest.raises(SplitsizeError, match=message):
        plan_test_rows(**{"metric": "accuracy", "score": 0.9, "margin": 0.01} | inputs)


@pytest.mark.parametrize(("mean", "sd", "margin"), [(1.9, 0.6, 0.1), (1.9, 2, 0.1), (0.5, 2, 0.1), (-40, 90, 0.05)])
def test_the_mean_is_estimated_to_within_its_margin(mean, sd, margin):
    plan = plan_training_rows(parameters=25, r2=0.2, mean=mean, sd=sd, mean_margin=margin)
    rows = np.arange(27, 20_000)
    half_widths = stats.t.ppf(0.975, rows - 26) * np.sqrt(sd**2 * 0.8 / rows)
    assert plan.rows == max(918, rows[half_widths <= margin * abs(mean)][0])
    assert ("the mean" in plan.criterion) == (plan.rows > 918)
