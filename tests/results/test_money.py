"""Profit, the worth of a purchase, and which class to buy."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix

from splitsize_core import SplitsizeError, audit_split, load_study, size_holdout
from splitsize_core.api.study.access import describe
from splitsize_core.engine.curves.evidence import ClassGains, RareClass
from splitsize_core.engine.scheduling.rare_class import auc_variances
from splitsize_core.present import sections, sentences
from splitsize_core.results.advice.purchase import class_to_buy
from splitsize_core.settings import Settings
from splitsize_core.stats.resampling import Units
from splitsize_core.tasks import Outcome

MONEY = {"hit_value": 100, "flag_cost": 20}


def profit(y, probabilities, weights=None, cost=20):
    (_, false_alarms), (_, hits) = confusion_matrix(
        y, probabilities > cost / 100, sample_weight=weights, normalize="all"
    )
    return 100 * hits - cost * (hits + false_alarms)


def many_columns(rows, shift, seed=0):
    """Thirty weak columns, so that the model is still learning."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 30))
    return pd.DataFrame(X).add_prefix("x").assign(outcome=(X.sum(axis=1) / 3 + rng.logistic(size=rows) > shift) * 1)


@pytest.fixture(scope="module")
def learning(quick):
    return quick(many_columns(500, 1), **MONEY)


@pytest.mark.parametrize(("weight", "cost"), [(None, 20), ("w", 20), ("w", 70)])
@pytest.mark.many_cases
def test_a_study_scores_profit_against_the_better_of_all_and_none(weight, cost, made_up, quick):
    frame = made_up()
    y = (frame["outcome"] == "yes").to_numpy()
    weights = np.random.default_rng(1).uniform(1, 3, len(y)) * (1 + y) if weight else None
    study = quick(frame.assign(w=weights) if weight else frame, weight=weight, hit_value=100, flag_cost=cost)
    share, predicted = np.average(y, weights=weights), study.predictions().iloc[:, -1].to_numpy()
    assert study.to_dict()["settings"]["metric"] == "profit"
    assert study.training_curve["mean"].iloc[-1] == pytest.approx(profit(y, predicted, weights, cost))
    assert study.to_dict()["baseline"]["mean"] == pytest.approx(max(100 * share - cost, 0))
    assert study.recommendation.target_margin == pytest.approx(0.02 * share * (100 - cost))
    assert describe(study, sentences.baseline_words) == f"acting on {'every' if cost == 20 else 'no'} case"


@pytest.mark.parametrize("is_weighted", [False, True])
def test_given_predictions_are_scored_in_profit(is_weighted):
    rng = np.random.default_rng(0)
    chance = rng.beta(1, 3, 800)
    y, weights = rng.random(800) < chance, rng.uniform(1, 5, 800) if is_weighted else None
    found = size_holdout(y, chance, weights=weights, **MONEY)
    assert found.score.mean == pytest.approx(profit(y, chance, weights))


@pytest.mark.slow
def test_an_audit_and_the_handed_over_model_act_at_the_cost_over_the_value(quick):
    frame = many_columns(500, 1)
    train, test, X = frame[:350], frame[350:], frame.drop(columns="outcome")
    by_hand = LogisticRegression().fit(X[:350], train["outcome"]).predict_proba(X[350:])[:, 1]
    audit = audit_split(train, test, target="outcome", model=LogisticRegression(), cache=False, **MONEY)
    assert audit.score.mean == pytest.approx(profit(test["outcome"], by_hand))
    study = quick(frame, model=LogisticRegression(), **MONEY)
    fitted = study.estimator.fit(X[:350], train["outcome"])
    assert (fitted.predict(X[350:]) == (by_hand > 0.2)).all()
    assert study.scorer(fitted, X[350:], test["outcome"]) == pytest.approx(profit(test["outcome"], by_hand))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hit_value": 100}, "needs both"),
        ({"metric": "profit"}, "needs both"),
        ({"hit_value": 20, "flag_cost": 20}, "could never pay"),
        (MONEY | {"metric": "f1"}, "make the metric profit"),
        (MONEY | {"threshold": 0.7}, "which is 0.2"),
        (MONEY | {"claim": 60}, "must lie above -20 and below"),
        ({"row_cost": -1}, "from 0 up"),
    ],
)
def test_figures_that_make_no_sense_are_refused(options, message, made_up, quick):
    with pytest.raises(SplitsizeError, match=message):
        quick(made_up(), **options)


def test_profit_needs_two_classes(made_up, quick):
    with pytest.raises(SplitsizeError, match="two classes"):
        quick(made_up(task="multiclass"), **MONEY)


def test_the_amounts_and_the_metric_come_and_go_together():
    in_money = Settings(metric="f1", threshold=0.3).change(**MONEY)
    assert (in_money.metric, in_money.cut, in_money.change(flag_cost=40).cut) == ("profit", 0.2, 0.4)
    assert in_money.change(metric="f1") == Settings(metric="f1")
    assert in_money.change(hit_value=None) == Settings()


def test_the_best_purchase_is_worth_the_most_and_shrinks_with_the_price(learning):
    priced = [learning.revise(cases=100_000, row_cost=price) for price in (0, 20, 100, 1e6)]
    best = [each.more_data.worth.best_rows for each in priced]
    assert best[0] == 3_500 > best[1] > best[2] > best[3] == 0
    more = priced[1].more_data
    gains = np.array([more.expected_gain, more.expected_low, more.expected_high])
    assert [more.worth.mean, more.worth.low, more.worth.high] == pytest.approx(100_000 * gains - 20 * 500)
    at = [priced[1].revise(extra_rows=round(best[1] * factor)).more_data.worth.mean for factor in (0.8, 1, 1.2)]
    assert at[1] == max(at) > 0
    said = [describe(each, sentences.purchase)[0] for each in priced]
    assert "they cost nothing" in said[0]
    assert said[1].startswith(f"Buy about {best[1]:,} rows: they cost {20 * best[1]:,} and should earn")
    assert said[3].startswith("Buy no rows: ")
    figure = describe(priced[1], sections.purchase)[-1].draw()
    assert figure.layout.shapes[1].x0 == best[1]
    assert max(figure.data[-1].y) == pytest.approx(at[1], rel=0.001)
    far = priced[1].revise(extra_rows=10**6).more_data.worth
    assert (far.mean, far.best_rows) == (None, best[1])


def test_no_rows_are_bought_for_a_model_of_noise(quick):
    frame = many_columns(500, 1).assign(outcome=np.random.default_rng(5).random(500) < 0.18)
    more = quick(frame, cases=10**9, row_cost=0.01, **MONEY).more_data
    assert (more.worth.best_rows, more.buy) == (0, None)


def test_without_every_figure_a_purchase_only_gets_its_break_even(learning, quick):
    no_cases, in_auc = learning.revise(row_cost=2), quick(many_columns(500, 1), row_cost=2, cases=1_000)
    for study in (no_cases, in_auc, learning.revise(cases=1_000)):
        assert study.more_data.worth is None
        assert "worth it" not in " ".join(describe(study, sentences.purchase)).lower()
    cases = float(f"{1_000 / no_cases.more_data.expected_gain:.2g}")
    assert f"must decide about {cases:,.0f} cases" in describe(no_cases, sentences.purchase)[-1]
    worth = float(f"{10 / in_auc.more_data.expected_gain:.2g}")
    assert f"each 0.01 of AUC must be worth about {worth:,.0f}," in describe(in_auc, sentences.purchase)[-1]


def test_a_saved_study_keeps_its_money(learning, tmp_path):
    learning.save(tmp_path / "study.json")
    opened, advice = load_study(tmp_path / "study.json"), {"cases": 50_000, "row_cost": 5}
    assert opened.revise(**advice).more_data == learning.revise(**advice).more_data


@pytest.mark.parametrize(("shift", "group"), [(4, None), (-4, None), (4, "site")])
@pytest.mark.many_cases
def test_the_rare_rows_limit_a_model_of_many_columns(shift, group, quick):
    frame = many_columns(1_500, shift)
    study = quick(frame.assign(site=np.arange(1_500) % 30) if group else frame, group=group)
    label, said = int(shift > 0), " ".join(describe(study, sentences.which_rows))
    assert study.more_data.buy == "rare"
    assert f"It is the {(frame['outcome'] == label).sum()} rows with outcome = {label} that limit the model." in said
    assert "recalibrate" in said
    assert "rests mostly on the" in said
    assert ("more sites" in said) == bool(group)


@pytest.mark.parametrize(
    ("rare", "common", "named"), [(0.01, 0, "rare"), (0, 0.01, None), (0, 0.03, "common"), (0.001, -0.01, None)]
)
def test_the_common_class_needs_more_evidence_than_the_rare(rare, common, named, learning):
    measured = RareClass("1", 0.9, ClassGains(rare, common, variance=0.01**2))
    assert class_to_buy(replace(learning._findings.record.evidence, rare_class=measured)) == named


def test_no_fit_is_spent_where_no_class_is_rare(made_up, quick, fits):
    assert quick(made_up()).more_data.buy is None
    assert set(fits) == {120, 240, 480}


def test_each_class_causes_the_variance_that_resampling_it_shows():
    rng = np.random.default_rng(0)
    y = np.arange(300) < 50
    scores, weights = (rng.normal(size=300) + y).round(1), rng.uniform(1, 3, 300)
    found = auc_variances(Outcome.of(y, weights), scores, Units.of(Outcome.of(y)))
    for code in (0, 1):
        own, others = np.flatnonzero(y == code), np.flatnonzero(y != code)
        pairs = (1 + np.sign(scores[own, None] - scores[others])) / 2 @ weights[others] / weights[others].sum()
        drawn = rng.integers(len(own), size=(5_000, len(own)))
        resampled = np.average(pairs[drawn], weights=weights[own][drawn], axis=1)
        assert found[code] == pytest.approx(np.var(resampled), rel=0.1)
