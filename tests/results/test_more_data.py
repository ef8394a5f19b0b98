"""The gain from the next rows, the yardstick, and the sizes that a verdict needs."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier

from splitsize_core import Yardstick
from splitsize_core.present import sentences
from splitsize_core.results.forecast import Calibration, MeasuredCurve, fit_forecast

ROWS = np.arange(1, 11) * 200


@pytest.fixture(scope="module")
def waves():
    """A surface that neighbours learn slowly, and a line not at all."""
    X = np.random.default_rng(0).random((1_000, 3))
    return pd.DataFrame(X).assign(outcome=np.sin(7 * X).prod(axis=1))


@pytest.mark.parametrize(("sign", "level"), [(1, 0.95), (-1, 0.05)])
def test_the_gain_of_a_power_law_is_forecast_whatever_the_doubt_about_its_level(sign, level):
    def true(rows):
        return level - sign * 2 * rows**-0.4

    gain, error = fit_forecast(MeasuredCurve.checked(ROWS, true(ROWS), 0.02, (0, 1), sign > 0), Calibration()).gain(
        2_500, 5_000
    )
    assert gain == pytest.approx(abs(true(5_000) - true(2_500)), rel=0.15)
    assert error < 0.01


def test_a_steep_curve_says_yes_and_a_level_one_little(waves, quick, study):
    assert quick(waves, model=KNeighborsRegressor()).more_data.verdict == "yes"
    assert study.more_data.verdict == "little"


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.many_cases
def test_noise_gets_no_yes(seed, quick):
    rng = np.random.default_rng(seed)
    noise = pd.DataFrame(rng.normal(size=(400, 5))).assign(outcome=rng.integers(2, size=400))
    assert quick(noise).more_data.verdict != "yes"


def test_a_purchase_is_priced_and_agrees_with_the_forecast(waves, quick):
    study = quick(waves, model=KNeighborsRegressor(), extra_rows=3_000, row_cost=2.5)
    more, forecast = study.more_data, study.forecast.set_index("rows")["mean"]
    assert (more.extra_rows, more.cost) == (3_000, 7_500)
    assert more.expected_gain == pytest.approx(forecast[4_000] - forecast[1_000])
    assert more.expected_low < more.expected_gain < more.expected_high
    assert more.margin_after == pytest.approx(study.strategy.margin / 2)
    assert "they cost 7,500" in " ".join(sentences.purchase(study._findings))
    assert 0 < study.revise(extra_rows=10).more_data.expected_gain < 0.005
    assert study.revise(extra_rows=10).more_data.verdict == "little"

    far = study.revise(extra_rows=50_000)
    assert (far.more_data.verdict, far.more_data.expected_gain) == ("yes", None)
    findings = [each.to_dict()["more_data"]["finding"] for each in (study, study.revise(extra_rows=10), far)]
    assert findings == ["clear gain", "too little gain", "not known"]
    assert "beyond a forecast's reach" in sentences.purchase(far._findings)[0]


def test_extra_rows_are_counted_in_subjects_too(made_up, quick):
    study = quick(made_up().assign(shop=np.arange(600) // 10), group="shop", extra_rows=250)
    assert study.more_data.extra_groups == 25
    assert "250 rows (25 groups)" in sentences.purchase(study._findings)[0]


@pytest.mark.slow
def test_the_yardstick_is_the_linear_models_own_score_and_comes_before_a_purchase(made_up, quick, waves):
    tree, linear = quick(made_up(), model=DecisionTreeClassifier()), quick(made_up())
    top = linear.training_curve["mean"].iloc[-1]
    assert tree.yardstick.mean == pytest.approx(top)
    assert tree.yardstick.lead == pytest.approx(top - tree.training_curve["mean"].iloc[-1])
    assert sentences.doubling(tree._findings)[0].startswith("A linear model beats")
    assert tree.to_dict()["yardstick"]["verdict"] == "ahead"
    assert (linear.yardstick, tree.comparisons) == (None, [])
    assert not sentences.yardstick(quick(waves, model=KNeighborsRegressor())._findings)


@pytest.mark.parametrize(
    ("lead", "words"),
    [(0.004, "it leads by 0.004 (−0.016 to 0.024)"), (-0.004, "it trails by 0.004 (−0.016 to 0.024)")],
)
def test_a_linear_model_that_matches_is_said_to_lead_or_to_trail(lead, words, study):
    linear = Yardstick(rows=1_600, mean=0.8, lead=lead, low=lead - 0.02, high=lead + 0.02, verdict="level")
    findings = study.revise(tolerance=0.005)._findings
    findings.yardstick = linear
    assert words in sentences.yardstick(findings)


@pytest.mark.slow
def test_a_coarse_grid_gets_a_size_that_stays_out_of_its_curve(waves, quick):
    coarse, full = (quick(waves, model=KNeighborsRegressor(), grid=grid) for grid in ("10%, 100%", None))
    assert coarse.training_curve["rows"].tolist() == [80, 800]
    assert (coarse.more_data.verdict, coarse.more_data.from_rows) == ("yes", 400)
    widths = [np.ptp(study.training_curve[["low", "high"]].iloc[-1]) for study in (coarse, full)]
    assert widths[0] == pytest.approx(widths[1], rel=0.15)
    assert any("50% of the training rows was fitted too" in notice.message for notice in coarse.notices)


def test_a_size_that_learns_nothing_does_not_hide_the_spread_between_refits(made_up, quick):
    study = quick(made_up(), model=DecisionTreeClassifier(min_samples_split=30), grid=(0.05, 0.3, 0.5, 1), repeats=1)
    smallest, *_, largest = study.training_curve.itertuples()
    assert smallest.mean == pytest.approx(0.5, abs=0.01)
    assert largest.refit_high - largest.refit_low > 0.02


def test_a_loss_is_never_called_a_gain_nor_a_search_limit_an_estimate(study):
    findings = study.revise(margin=1e-9)._findings
    assert findings.recommendation.rows_for_margin is None
    assert "more rows than anyone could collect" in study.revise(margin=1e-9, strategy="split").verdict
    findings.doubling = replace(findings.doubling, gain=-0.03, low=-0.05, high=-0.01)
    assert "worsened AUC by 0.03 (0.01 to 0.05)" in sentences.last_doubling(findings)
