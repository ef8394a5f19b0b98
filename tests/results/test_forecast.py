import numpy as np
import pandas as pd
import pytest

from splitsize_core.errors import SplitsizeError
from splitsize_core.results.forecast import Calibration, MeasuredCurve, RowsForScore, fit_forecast, forecast_curve

ROWS = np.arange(1, 11) * 500
EVERYWHERE = np.union1d(np.geomspace(1, 50_000, 600).round(), ROWS)
SHARE = {"bounds": (0, 1)}
LOSS = {"bounds": (0, np.inf), "higher_is_better": False}

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def rows_for_score(rows, scores, errors, target, *, bounds, higher_is_better=True, confidence=0.95):
    curve = MeasuredCurve.checked(rows, scores, errors, bounds, higher_is_better)
    return fit_forecast(curve, Calibration()).rows_for(target, confidence)


def power_law(rows, exponent=0.4):
    return 0.9 - 0.04 * (np.asarray(rows) / 5000) ** -exponent


CURVES = {
    "rising": power_law(ROWS),
    "flat": np.full(10, 0.8),
    "noisy": 0.7 + np.random.default_rng(0).normal(0, 0.03, 10),
    "falling": np.linspace(0.8, 0.7, 10),
    "late start": np.array([0.5, 0.5, 0.5, 0.6, 0.75, 0.82, 0.85, 0.86, 0.865, 0.87]),
    "nearly perfect": 1 - 0.3 * (ROWS / 500) ** -2.5,
    "reaches perfect": np.minimum(np.linspace(0.9, 1.03, 10), 1),
    "perfect": np.ones(10),
    "worthless": np.zeros(10),
}


@pytest.mark.parametrize("name", CURVES)
@pytest.mark.parametrize("errors", [0.01, 0, None, [0.02, np.nan] * 5])
@pytest.mark.parametrize("bounds", [(0, 1), (None, 1), (-np.inf, np.inf)])
@pytest.mark.many_cases
def test_any_curve_gets_an_orderly_forecast(name, errors, bounds):
    for confidence in (0.5, 0.999):
        table = forecast_curve(ROWS, CURVES[name], errors, EVERYWHERE, bounds=bounds, confidence=confidence)
        rows, mean, low, high = table[["rows", "mean", "low", "high"]].to_numpy().T
        assert np.isfinite([mean, low, high]).all()
        assert (low <= mean).all() and (mean <= high).all() and (high <= bounds[1]).all()
        assert bounds[0] is None or (low >= bounds[0]).all()
        assert (np.diff(mean) >= -1e-12).all()
        assert mean[rows == 5000] == CURVES[name][-1]
        width = (high - low)[rows >= 5000]
        assert width[0] > 0 and (np.diff(width) >= -1e-12).all()


@pytest.mark.parametrize("exponent", [0.2, 0.4, 0.6])
def test_a_power_law_is_followed_and_continued(exponent):
    at = np.array([750, 2500, 4200, 6250, 20_000, 50_000])
    table, truth = (forecast_curve(ROWS, power_law(ROWS, exponent), 0.001, at, **SHARE), power_law(at, exponent))
    assert (table["mean"] - 0.86).to_numpy() == pytest.approx(truth - 0.86, rel=0.2)
    assert table["mean"][:3].to_numpy() == pytest.approx(truth[:3], abs=0.001)
    assert ((table.low < truth) & (truth < table.high)).all()


def test_a_curve_that_is_no_power_law_is_still_followed_where_it_was_measured():
    table = forecast_curve(ROWS, CURVES["late start"], 0.005, ROWS, **SHARE)
    assert table["mean"].to_numpy() == pytest.approx(CURVES["late start"], abs=0.02)


def test_the_gain_from_one_more_row_changes_smoothly():
    scores = power_law(ROWS) + np.random.default_rng(0).normal(0, 0.0005, 10)
    gains = np.diff(forecast_curve(ROWS, scores, 0.01, np.arange(200, 8000), **SHARE)["mean"])
    assert gains[1:] / gains[:-1] == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("name", ["rising", "flat", "falling"])
def test_the_range_over_the_measured_sizes_is_the_measured_band_and_the_mean(name):
    errors = np.linspace(0.02, 0.01, 10)
    table = forecast_curve(ROWS, CURVES[name], errors, ROWS, **SHARE)
    assert table.high.to_numpy() == pytest.approx(CURVES[name] + 1.96 * errors, abs=1e-5)
    low = np.minimum(CURVES[name] - 1.96 * errors, table["mean"])
    assert table.low.to_numpy() == pytest.approx(low, abs=1e-5)


def test_the_range_holds_the_truth_of_noisy_curves():
    random, at, held = np.random.default_rng(0), np.array([5250, 10_000, 50_000]), []
    for _ in range(200):
        exponent, own_noise = random.uniform(0.1, 1), 0.001 * np.sqrt(5000 / ROWS)
        scores = power_law(ROWS, exponent) + random.normal(0, 0.004) + random.normal(0, own_noise)
        table = forecast_curve(ROWS, scores, np.hypot(0.004, own_noise), at, confidence=0.9, **SHARE)
        held.append((table.low <= power_law(at, exponent)) & (power_law(at, exponent) <= table.high))
    near, *further = np.mean(held, axis=0)
    assert 0.85 <= near <= 0.95
    assert min(further) >= 0.85


def test_two_sizes_give_a_wider_range_than_ten_and_it_holds_the_truth():
    two = forecast_curve(ROWS[-2:], power_law(ROWS[-2:]), 0.005, 20_000, **SHARE).iloc[0]
    ten = forecast_curve(ROWS, power_law(ROWS), 0.005, 20_000, **SHARE).iloc[0]
    assert two.high - two.low > 2 * (ten.high - ten.low)
    assert two.low < power_law(20_000) < two.high


def test_noise_between_two_close_sizes_is_not_taken_for_a_leap():
    forecast = forecast_curve([999, 1000], [0.80, 0.81], 0.01, 10_000, **SHARE).iloc[0]
    assert forecast["mean"] < 0.83
    assert forecast.low < 0.8


def test_a_falling_curve_stays_level_but_may_go_on_falling():
    forecast = forecast_curve(ROWS, CURVES["falling"], 0.002, 7500, **SHARE).iloc[0]
    assert forecast["mean"] == pytest.approx(0.7)
    assert forecast.low < 0.66


def test_more_confidence_widens_the_range_and_leaves_the_mean():
    tables = [
        forecast_curve(ROWS, CURVES["rising"], 0.005, [2000, 20_000], confidence=confidence, **SHARE)
        for confidence in (0.5, 0.9, 0.999)
    ]
    assert (np.diff([table.low for table in tables], axis=0) < 0).all()
    assert (np.diff([table.high for table in tables], axis=0) > 0).all()
    assert tables[0]["mean"].equals(tables[2]["mean"])


@pytest.mark.parametrize("unit", [1e-9, 1e9])
@pytest.mark.parametrize("error", [0, 0.01])
@pytest.mark.parametrize("bounds", [(0, None), (None, None)])
def test_the_unit_of_a_loss_changes_nothing(unit, error, bounds):
    def forecast(scale):
        losses = scale * (1 - CURVES["rising"])
        table = forecast_curve(ROWS, losses, scale * error, EVERYWHERE, bounds=bounds, higher_is_better=False)
        return table.drop(columns="rows").to_numpy() / scale

    assert forecast(unit) == pytest.approx(forecast(1), rel=1e-6)


def test_an_error_rate_mirrors_its_accuracy():
    accuracy = forecast_curve(ROWS, CURVES["rising"], 0.01, EVERYWHERE, **SHARE)
    errors = forecast_curve(ROWS, 1 - CURVES["rising"], 0.01, EVERYWHERE, higher_is_better=False, **SHARE)
    assert errors[["mean", "low", "high"]].to_numpy() == pytest.approx(1 - accuracy[["mean", "high", "low"]].to_numpy())


def test_neither_order_nor_company_changes_a_forecast():
    order, errors = np.random.default_rng(0).permutation(10), np.linspace(0.02, 0.01, 10)
    several = forecast_curve(ROWS, CURVES["noisy"], errors, [9000, 100, 50_000], **SHARE)
    alone = forecast_curve(ROWS[order], CURVES["noisy"][order], errors[order], 9000, **SHARE)
    assert list(several.rows) == [9000, 100, 50_000]
    pd.testing.assert_frame_equal(alone, several[:1])


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({"at": 4001}, "ten times the largest measured size, which is 4,000 rows, not 4,001"),
        ({"at": [500, 0]}, "above 0, not 0"),
        ({"at": np.nan}, "above 0, not nan"),
        ({"rows": [400], "scores": [0.8]}, "two sizes or more"),
        ({"rows": [400, 400]}, "400 is given twice"),
        ({"rows": [0.5, 1]}, "from 1 up"),
        ({"rows": [[200, 400]]}, "flat list"),
        ({"scores": [0.7, 0.8, 0.9]}, "2 sizes, 3 scores"),
        ({"scores": [0.7, np.nan]}, "finite"),
        ({"scores": ["low", "high"]}, "only numbers"),
        ({"scores": [70, 80]}, "within the bounds 0 to 1, not 70"),
        ({"standard_errors": [0.01, -0.01]}, "0 or more"),
        ({"bounds": (1, 0)}, "lowest and highest"),
        ({"bounds": 1}, "lowest and highest"),
        ({"confidence": 95}, "confidence"),
    ],
)
def test_bad_input_names_its_cause(inputs, cause):
    good = {"rows": [200, 400], "scores": [0.7, 0.8], "standard_errors": 0.01, "at": 800, **SHARE}
    with pytest.raises(SplitsizeError, match=cause):
        forecast_curve(**good | inputs)


@pytest.mark.parametrize("target", [0.5, 0.84, 0.862, 0.87, 0.89, 0.95])
def test_rows_for_a_score_match_a_search_over_every_size(target):
    table = forecast_curve(ROWS, CURVES["rising"], 0.002, np.arange(500, 50_001), **SHARE)
    searched = [next(iter(table.rows[table[edge] >= target]), None) for edge in ("high", "mean", "low")]
    assert rows_for_score(ROWS, CURVES["rising"], 0.002, target, **SHARE) == RowsForScore(*searched)


def test_rows_for_a_loss_surround_the_true_number():
    needed = rows_for_score(ROWS, 1 - CURVES["rising"], 0.0005, 1 - power_law(8000), **LOSS)
    assert needed.fewest < 8000 < needed.most
    assert needed.likely == pytest.approx(8000, rel=0.05)


def test_a_wide_band_at_a_small_size_does_not_promise_what_larger_sizes_rule_out():
    errors = [0.05] + [0.001] * 9
    assert rows_for_score(ROWS, CURVES["flat"], errors, 0.85, **SHARE) == RowsForScore(None, None, None)


@pytest.mark.parametrize(("target", "cause"), [(90, "from 0 to 1, not 90"), (np.nan, "target score")])
def test_an_impossible_target_is_refused(target, cause):
    with pytest.raises(SplitsizeError, match=cause):
        rows_for_score(ROWS, CURVES["rising"], 0.01, target, **SHARE)
