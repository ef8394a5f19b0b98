"""The gains curve, the confusion matrix, the errors and the calibration, against independent calculations."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit, ndtri
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, mean_absolute_error, roc_curve
from sklearn.svm import LinearSVC

from splitsize_core import SplitsizeError, load_study, plan_test_rows, size_holdout
from splitsize_core.engine.curves.behaviour import LEAST_BIN_ROWS, _bins, measure_behaviour
from splitsize_core.present import sections, sentences
from splitsize_core.results.advice.calibration import calibration, fault, rows_for_slope
from splitsize_core.stats.resampling import Units
from splitsize_core.tasks import Outcome

EITHER_WAY = pytest.mark.parametrize("weighted", [False, True], ids=["plain", "weighted"])


def risks(rows, seed=0, centre=-2.4):
    rng = np.random.default_rng(seed)
    risk = expit(rng.normal(centre, 1.1, rows))
    return (rng.random(rows) < risk).astype(int), risk


def weights_for(rows, weighted):
    return np.random.default_rng(9).lognormal(0, 0.6, rows) if weighted else None


def given(y, predictions, **options):
    return size_holdout(y, predictions, resamples=40, **options)


def measured(y, risk, groups=None):
    outcome = Outcome.of(y)
    return measure_behaviour(outcome, risk, Units.of(outcome, groups), risk)


def codes(result):
    return [notice.code for notice in result.notices]


@EITHER_WAY
def test_the_gains_curve_follows_from_the_roc_curve_even_with_ties(weighted):
    (y, risk), weights = risks(1_500), weights_for(1_500, weighted)
    false_rate, reached, _ = roc_curve(y, risk.round(2), sample_weight=weights, drop_intermediate=False)
    events = np.average(y, weights=weights)
    picked = events * reached + (1 - events) * false_rate
    result = given(y, risk.round(2), weights=weights)
    line = result.figure("gains").data[1]
    assert line.y == pytest.approx(np.interp(line.x, picked, reached))
    assert f"highest reaches {np.interp(0.1, picked, reached):.0%} (" in sentences.what_it_does(result._findings)


@EITHER_WAY
def test_the_confusion_matrix_is_scikit_learns_and_names_the_pair(weighted):
    rng, weights = np.random.default_rng(0), weights_for(600, weighted)
    y = rng.choice(["cat", "dog", "fox", "owl"], 600)
    predicted = np.where(rng.random(600) < 0.1, rng.permutation(y), y)
    predicted[(y == "fox") & (rng.random(600) < 0.3)] = "dog"
    result = given(y, predicted, weights=weights)
    assert list(result.data.classes) == ["cat", "dog", "fox", "owl"]
    expected = confusion_matrix(y, predicted, sample_weight=None if weights is None else weights / weights.mean())
    [drawn] = result.figure("confusion").data
    assert np.array(drawn.customdata) == pytest.approx(expected)
    assert np.array(drawn.z) == pytest.approx(expected / expected.sum(axis=1, keepdims=True))
    assert 'confuses "fox" with "dog"' in sentences.what_it_does(result._findings)


def test_a_label_that_the_target_lacks_counts_as_a_mistake():
    y = np.tile(["cat", "dog", "fox"], 20)
    result = given(y, np.r_[["emu"] * 6, y[6:]])
    assert "right class for 90% of the rows" in sentences.what_it_does(result._findings)
    assert result.figure("confusion").layout.xaxis.ticktext[-1] == "another label"


@EITHER_WAY
def test_the_errors_are_in_the_targets_unit(weighted):
    rng, weights = np.random.default_rng(0), weights_for(1_000, weighted)
    predicted = rng.normal(50_000, 9_000, 1_000)
    y = predicted + rng.normal(0, 4_000, 1_000)
    result = given(y, predicted, weights=weights)
    error = mean_absolute_error(y, predicted, sample_weight=weights)
    assert f"typically off by {round(error, -2):,.0f} " in sentences.what_it_does(result._findings)
    tenth, line = pd.qcut(predicted, 10, labels=False), result.figure("errors").data[1]
    means = [np.average(y, weights=(tenth == each) * (1 if weights is None else weights)) for each in range(10)]
    assert line.y == pytest.approx(means)
    low, high = np.array(line.customdata)[tenth].T
    assert np.average((low <= y) & (y <= high), weights=weights) == pytest.approx(0.8, abs=0.03)
    assert not set(np.ravel(line.customdata)) & set(y)


@EITHER_WAY
def test_the_calibration_figures_are_scikit_learns(weighted):
    (y, risk), weights = risks(2_000), weights_for(2_000, weighted)
    predicted = expit(1.5 * logit(risk) + 0.4)
    result = given(y, predicted, weights=weights)
    fit = LogisticRegression(C=np.inf, tol=1e-8).fit(logit(predicted)[:, None], y, sample_weight=weights)
    ratio = np.average(y, weights=weights) / np.average(predicted, weights=weights)
    assert result.calibration.slope.mean == pytest.approx(fit.coef_[0, 0], rel=1e-5)
    assert result.to_dict()["calibration"]["observed_to_expected"]["mean"] == pytest.approx(ratio)
    line, tenth = result.figure("calibration").data[1], pd.qcut(predicted, 10, labels=False)
    if weighted:
        expected = [[np.average(of, weights=weights * (tenth == each)) for each in range(10)] for of in (y, predicted)]
    else:
        expected = calibration_curve(y, predicted, n_bins=10, strategy="quantile")
    assert np.array([line.y, line.x]) == pytest.approx(np.array(expected))


def test_copies_of_a_subjects_row_narrow_no_band():
    y, risk = risks(600)
    once, copied = measured(y, risk), measured(y.repeat(5), risk.repeat(5), np.arange(600).repeat(5))
    before, after = (calibration(each.reliability, 0.95) for each in (once, copied))
    assert vars(after.slope) == pytest.approx(vars(before.slope), rel=0.03)
    assert vars(after.observed_to_expected) == pytest.approx(vars(before.observed_to_expected))
    for place in (-3, -10):
        assert copied.gains[place].band(0.95) == pytest.approx(once.gains[place].band(0.95))
    assert copied.reliability.bins[-1].band(0.95) == pytest.approx(once.reliability.bins[-1].band(0.95), rel=0.01)


def test_calibrated_files_are_seldom_warned_of_and_their_bands_hold_the_truth():
    y, risk = risks(400_000, seed=1_000)
    reached = y[risk > np.quantile(risk, 0.9)].sum() / y.sum()
    warned, held = [], []
    for seed in range(200):
        found = measured(*risks(800, seed))
        figures, top = calibration(found.reliability, 0.95), next(each for each in found.gains if each.at == 0.1)
        bands = {figures.slope: 1, figures.observed_to_expected: 1, top.band(0.95): reached}
        warned.append(fault(found.reliability) is not None)
        held.append([band.low <= truth <= band.high for band, truth in bands.items()])
    assert np.mean(warned) <= 0.05
    assert np.mean(held, axis=0) == pytest.approx(0.95, abs=0.04)


def test_predictions_that_average_35_where_11_happen_are_warned_of():
    y, risk = risks(1_000, centre=-2.5)
    predicted = expit(logit(risk) + 1.72)
    [warning] = [notice for notice in given(y, predicted).notices if notice.code == "miscalibrated"]
    assert (predicted.mean(), y.mean()) == pytest.approx((0.35, 0.11), abs=0.015)
    assert f"too high: they average {predicted.mean():.0%}, and it happens in {y.mean():.0%}" in warning.message
    assert warning.severity == "warning"
    assert "miscalibrated" not in codes(given(y, risk))


@pytest.mark.parametrize(
    ("slope", "shift", "expected"),
    [(1, -1, "too low"), (2, 0, "too extreme"), (0.5, 0, "too cautious"), (1.1, 0.1, None)],
)
def test_only_a_material_fault_is_named_however_clear(slope, shift, expected):
    y, risk = risks(50_000, centre=0)
    found = measured(y, expit(slope * logit(risk) + shift)).reliability
    assert fault(found) == expected
    assert any(not each.low <= 1 <= each.high for each in vars(calibration(found, 0.99)).values())


def test_only_probabilities_have_a_calibration(made_up, quick):
    y, risk = risks(400)
    for scores in (logit(risk), (risk > 0.2).astype(int)):
        result = given(y, scores)
        assert result.calibration is None
        assert result.figure("gains").data
    with pytest.raises(SplitsizeError, match="needs predicted probabilities"):
        result.figure("calibration")
    assert quick(made_up(200), model=LinearSVC()).calibration is None


def test_a_column_for_the_other_class_gives_the_same_calibration():
    y, risk = risks(400)
    labels = np.array(["no", "yes"])[y]
    other, own = given(labels, pd.DataFrame({"p_no": 1 - risk})).calibration, given(labels, risk).calibration
    assert other.slope.band == pytest.approx(own.slope.band)


def test_separated_classes_have_no_slope():
    y = np.tile([0, 0, 1], 30)
    result = given(y, 0.1 + 0.8 * y)
    assert result.calibration.slope is None
    assert "no calibration slope" in " ".join(sentences.calibration(result._findings))


def test_a_study_warns_of_balanced_class_weights_and_keeps_that_when_saved(made_up, quick, tmp_path):
    frame = made_up(1_000).assign(outcome=risks(1_000)[0], a=logit(risks(1_000)[1]))
    study = quick(frame, model=LogisticRegression(class_weight="balanced"))
    predicted = study.predictions().iloc[:, -1]
    assert study.calibration.observed_to_expected.mean == pytest.approx(frame["outcome"].mean() / predicted.mean())
    study.save(tmp_path / "study.json")
    opened = load_study(tmp_path / "study.json")
    assert opened.calibration == study.calibration
    assert "miscalibrated" in codes(opened)
    assert opened.revise(confidence=0.8).calibration.slope.low > study.calibration.slope.low
    opened.write_summary(tmp_path / "summary.html")
    assert sentences.what_it_does(study._findings) in (tmp_path / "summary.html").read_text(encoding="utf-8")


def test_the_sentence_names_a_rate_and_a_time_limit(made_up, quick):
    rng = np.random.default_rng(0)
    frame = made_up(300).assign(years=rng.uniform(0.5, 3, 300).round(2))
    counts = frame.assign(outcome=rng.poisson(frame["years"] * np.exp(1 + frame["a"] / 2)))
    assert '"outcome" for each unit of "years"' in sentences.what_it_does(quick(counts, exposure="years")._findings)
    assert "outcome = yes within" in sentences.what_it_does(quick(frame, follow_up="years", within=2)._findings)


def test_an_older_saved_study_shows_none_of_it():
    study = load_study(Path(__file__).parents[1] / "output" / "saved" / "format-1-rows.json")
    assert study.calibration is None
    assert sections.what_it_does(study._findings) == sections.calibration(study._findings) == []
    with pytest.raises(SplitsizeError, match="earlier release"):
        study.figure("gains")


def test_no_bin_holds_a_single_row():
    for values in (np.r_[np.zeros(199), 1], np.r_[0, np.ones(199)], np.r_[np.zeros(98), 1, np.full(101, 2)]):
        bins = _bins(values)
        assert min(map(len, bins)) >= LEAST_BIN_ROWS
        assert sorted(np.concatenate(bins)) == list(range(200))
    assert [point.at for point in measured(*risks(30, centre=0)).gains] == pytest.approx([0.2, 0.4, 0.6, 0.8, 1])


@pytest.mark.parametrize(("prevalence", "rows"), [(0.122, 3_650), (0.018, 17_100)])
@pytest.mark.many_cases
def test_the_plan_for_a_slope_agrees_with_the_method_and_with_measured_rows(prevalence, rows):
    plan = plan_test_rows(metric="calibration_slope", score=0.8, margin=0.1, prevalence=prevalence)
    assert plan.rows == pytest.approx(rows, rel=0.01)
    rng, spread = np.random.default_rng(0), 2**0.5 * ndtri(0.8)
    y = (rng.random(200_000) < prevalence).astype(int)
    risk = expit(logit(prevalence) + rng.normal((y - 0.5) * spread**2, spread))
    assert rows_for_slope(measured(y, risk).reliability, len(y), 0.95) == pytest.approx(rows, rel=0.08)


def test_the_command_plans_observed_over_expected(command):
    asked = "plan", "--metric", "observed_to_expected", "--auc", 0.8, "--prevalence", 0.018
    _, out, _ = command(*asked, "--margin", "10%", "--json")
    assert json.loads(out)["test"]["rows"] == pytest.approx(0.982 / 0.018 * (1.96 / 0.1) ** 2, abs=2)
    code, _, said = command(*asked, "--claim", 0.9)
    assert code
    assert "give a margin" in said
