"""The recommendation and the other splits."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.tree import DecisionTreeRegressor

from splitsize_core import SplitsizeError


def sizes(split):
    return split.train, split.validation, split.test


def test_a_small_file_is_limited_by_the_cap_and_told_what_it_lacks(study):
    advice = study.recommendation
    assert (*sizes(advice), advice.limited_by) == (1_200, 400, 400, "cap")
    assert advice.rows_for_margin == pytest.approx(400 * (advice.margin / 0.01) ** 2, rel=0.1)
    assert advice.cross_validation_margin == pytest.approx(advice.margin / 5**0.5, rel=0.15)
    assert "cannot spare" in study.revise(strategy="split", margin=0.01).verdict


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"parts": 2}, (1_400, 0, 600)),
        ({"max_holdout": 0.1}, (1_600, 200, 200)),
        ({"max_holdout": 50}, (1_900, 50, 50)),
    ],
)
def test_the_cap_follows_the_settings(changes, expected, study):
    assert sizes(study.revise(**changes).recommendation) == expected


def test_the_hold_out_stops_at_the_margin_wanted_but_not_under_100_rows(study):
    advice = study.revise(margin=0.04).recommendation
    assert (advice.limited_by, advice.test) == ("margin", advice.rows_for_margin)
    assert advice.margin == pytest.approx(0.04, rel=0.01)
    assert study.revise(margin=0.5).recommendation.test == 100


def test_the_hold_out_starts_at_25_of_the_rarest_class(made_up, quick):
    frame = made_up(3_000)
    frame["outcome"] = frame["a"] + frame["b"] + np.random.default_rng(1).normal(size=3_000) > 2.7
    assert quick(frame, margin=0.5).recommendation.rare_rows == 25


def test_a_steep_curve_is_limited_by_the_score_unless_the_margin_was_set(quick):
    X = np.random.default_rng(0).random((3_000, 3))
    frame = pd.DataFrame(X).assign(outcome=np.sin(7 * X).prod(axis=1))
    study = quick(frame, model=DecisionTreeRegressor())
    assert study.recommendation.limited_by == "score"
    assert study.recommendation.test < 600
    assert study.revise(margin=0.01).recommendation.limited_by == "cap"
    assert study.more_data.verdict == "yes"
    assert study.alternative("50/50").score_given_up > 0.02


def test_a_margin_scales_with_the_confidence(study):
    ratio = study.revise(confidence=0.8).recommendation.margin / study.recommendation.margin
    assert ratio == pytest.approx(norm.ppf(0.9) / norm.ppf(0.975))


def test_the_margin_does_not_depend_on_the_grid(study, made_up, quick):
    assert quick(made_up(2_000), grid=(0.07, 1)).recommendation.margin == study.recommendation.margin


def test_a_loss_has_a_margin_of_2_percent(made_up, quick):
    study = quick(made_up(task="regression"), metric="rmse")
    assert study.recommendation.target_margin == pytest.approx(0.02 * study.training_curve["mean"].iloc[-1])
    assert study.recommendation.rows_for_margin == pytest.approx((1.96 / 0.02) ** 2 / 2, rel=0.2)


def test_the_usual_ratios_and_the_two_rules_are_listed(study):
    others = study.alternatives.set_index("name")
    assert (others[["train", "validation", "test"]].sum(axis=1) == 2_000).all()
    assert others.loc[["50/50", "75/25", "70/15/15", "80/20 paper's rule"], "test"].tolist() == [1_000, 500, 300, 400]
    assert others.loc["Joseph's rule", "test"] == round(2_000 / (2_000**0.25 + 1))
    assert others.loc["50/50", "margin"] == pytest.approx(others.loc["75/25", "margin"] / 2**0.5, rel=0.1)
    assert others["projected"].equals(others["train"] > 1_601)


def test_any_ratio_can_be_adopted(study):
    adopted = study.revise(split="65/35")
    assert adopted.verdict.startswith("Train on 1,300 rows and test on 700")
    assert adopted.assignment()["part"].value_counts()["test"] == 700
    assert adopted.recommendation == study.recommendation
    with pytest.raises(SplitsizeError, match="add up to 100"):
        study.alternative("70/40")
