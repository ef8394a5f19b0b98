"""Weights from end to end, against scikit-learn with `sample_weight`."""

import math

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from splitsize_core import SplitsizeError, analyze, audit_split, load_study, size_holdout
from splitsize_core.api.data import read_table
from splitsize_core.api.holdout import study_item_scores, study_predictions
from splitsize_core.settings import Settings

ROWS = 400
RNG = np.random.default_rng(0)
A, W = RNG.normal(size=ROWS), RNG.lognormal(0, 0.8, ROWS)
Y, P = (A + RNG.logistic(size=ROWS) > 0).astype(int), 1 / (1 + np.exp(-A))
AMOUNTS, ESTIMATES = np.exp(A + RNG.normal(size=ROWS)), np.exp(A)
CLASSES, SHARES = np.digitize(A + RNG.normal(size=ROWS), [-0.5, 0.7]), RNG.dirichlet([1, 1, 1], ROWS)
FRAME = pd.DataFrame({"a": A, "b": RNG.normal(size=ROWS), "w": W, "y": Y})
QUICK = {"grid": [0.5, 1], "repeats": 1, "cache": False, "jobs": 1}


def kish(weights):
    return weights.sum() ** 2 / (weights**2).sum()


def rates(y, p, sample_weight):
    return metrics.roc_curve(y, p, sample_weight=sample_weight, drop_intermediate=False)[:2]


OF_PROBABILITIES = {
    "roc_auc": metrics.roc_auc_score,
    "average_precision": metrics.average_precision_score,
    "log_loss": metrics.log_loss,
    "brier": metrics.brier_score_loss,
    "gini": lambda *given, **weights: 2 * metrics.roc_auc_score(*given, **weights) - 1,
    "ks": lambda *given, **weights: np.abs(np.subtract(*rates(*given, **weights))).max(),
}
OF_LABELS = {
    "accuracy": metrics.accuracy_score,
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "f1": metrics.f1_score,
    "mcc": metrics.matthews_corrcoef,
    "precision": metrics.precision_score,
    "recall": metrics.recall_score,
    "specificity": lambda *given, **weights: metrics.recall_score(*given, pos_label=0, **weights),
}
OF_AMOUNTS = {
    "r2": metrics.r2_score,
    "rmse": metrics.root_mean_squared_error,
    "mae": metrics.mean_absolute_error,
    "mape": metrics.mean_absolute_percentage_error,
    "rmsle": metrics.root_mean_squared_log_error,
}
OF_SEVERAL = {
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "mcc": metrics.matthews_corrcoef,
    "f1": lambda *given, **weights: metrics.f1_score(*given, average="macro", **weights),
    "kappa": metrics.cohen_kappa_score,
    "quadratic_kappa": lambda *given, **weights: metrics.cohen_kappa_score(*given, weights="quadratic", **weights),
}
CASES = [
    *((name, Y, P, function(Y, P, sample_weight=W)) for name, function in OF_PROBABILITIES.items()),
    *((name, Y, P, function(Y, P > 0.5, sample_weight=W)) for name, function in OF_LABELS.items()),
    *((name, AMOUNTS, ESTIMATES, each(AMOUNTS, ESTIMATES, sample_weight=W)) for name, each in OF_AMOUNTS.items()),
    *((name, CLASSES, SHARES, each(CLASSES, SHARES.argmax(1), sample_weight=W)) for name, each in OF_SEVERAL.items()),
    ("roc_auc", CLASSES, SHARES, metrics.roc_auc_score(CLASSES, SHARES, multi_class="ovr", sample_weight=W)),
]


@pytest.mark.parametrize(("name", "y", "predictions", "expected"), CASES, ids=[case[0] for case in CASES])
def test_each_metric_equals_scikit_learns(name, y, predictions, expected):
    found = size_holdout(y, predictions, metric=name, weights=W, resamples=20, sizes=[1])
    assert found.score.mean == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("name", ["roc_auc", "f1", "precision_at_top", "lift_at_top", "recall_at_specificity"])
def test_the_unit_of_the_weights_changes_no_interval(name):
    small, large = (size_holdout(Y, P, metric=name, weights=W * by, resamples=100).score for by in (1e-6, 1e6))
    assert small == pytest.approx(large)


def numbers(frame, **options):
    study = analyze(frame, "y", **QUICK, **options)
    advice = [study.strategy.margin, study.recommendation.test, study.more_data.expected_gain]
    return [*study.training_curve[["mean", "low", "high"]].to_numpy().ravel(), *study.holdout_curve["low"], *advice]


def test_weights_of_one_change_no_number():
    assert numbers(FRAME.assign(w=1), weight="w") == numbers(FRAME.drop(columns="w"))


def test_multiplying_the_weights_changes_no_number():
    assert numbers(FRAME.assign(w=W * 3_700), weight="w") == pytest.approx(numbers(FRAME, weight="w"), rel=1e-6)


def test_accuracy_takes_more_rows_by_the_design_effect():
    plain, weighted = (size_holdout(Y, P, metric="accuracy", weights=each) for each in (None, W))
    assert weighted.rows_for_margin / plain.rows_for_margin == pytest.approx(ROWS / kish(W), rel=0.2)


def test_a_perfect_score_has_the_band_of_its_effective_rows():
    rows = round(kish(W))
    weighted = size_holdout(Y, Y, metric="accuracy", weights=W).score
    assert weighted.low == pytest.approx(size_holdout(Y[:rows], Y[:rows], metric="accuracy").score.low, abs=5e-4)


def test_weighting_a_whole_class_leaves_the_band_of_auc_alone():
    assert size_holdout(Y, P, weights=np.where(Y, 1, 200)).score == pytest.approx(size_holdout(Y, P).score, abs=0.002)


def test_the_smallest_sound_test_counts_effective_rows():
    found = size_holdout(AMOUNTS, ESTIMATES, metric="mae", weights=W, claim=100)
    assert found.claim.test_rows == math.ceil(100 * ROWS / kish(W))
    assert f"count for as much as {kish(W):.0f} of equal weight" in found.verdict


def test_a_leaderboard_of_items_and_its_segments_are_weighted():
    scores = pd.DataFrame({"one": Y, "two": (P > 0.5) * 1, "three": (P > 0.8) * 1})
    found = size_holdout(None, scores, weights=W, segments=np.where(A > 0.3, "high", "low"), resamples=50)
    expected = {name: np.average(column, weights=W) for name, column in scores.items()}
    assert {line["name"]: line["mean"] for line in found.to_dict()["leaderboard"]} == pytest.approx(expected)
    best = scores[max(expected, key=expected.get)]
    low = found.segments.set_index("name")["mean"]["low"]
    assert low == pytest.approx(np.average(best[A <= 0.3], weights=W[A <= 0.3]))


def test_items_in_long_form_keep_their_weights():
    long = pd.DataFrame({"item": np.arange(ROWS), "w": W, "x": Y, "z": 1 - Y})
    long = long.melt(["item", "w"], var_name="model", value_name="score")
    settings = Settings(weight="w")
    found = study_item_scores(read_table(long, settings), [], settings, resamples=50)
    assert found.score.mean == pytest.approx(np.average(Y, weights=W))
    with pytest.raises(SplitsizeError, match="differs between the rows of one item"):
        study_item_scores(read_table(long.assign(w=np.r_[W, W + 1]), settings), [], settings)


def test_an_unused_survey_weight_beside_predictions_is_pointed_out():
    settings = Settings(target="y")
    found = study_predictions(read_table(pd.DataFrame({"y": Y, "p": P, "svy_wt": W}), settings), ["p"], settings)
    [notice] = [each for each in found.notices if each.code == "possible_weight"]
    assert notice.remedies[0].changes == {"weight": "svy_wt"}


@pytest.fixture(scope="module")
def study():
    return analyze(FRAME, "y", weight="w", model=LogisticRegression(), **QUICK)


def test_the_estimator_and_the_scorer_take_the_weights(study):
    (X, y), weights = study.features_and_target(), study.sample_weight
    np.testing.assert_array_equal(weights, W)
    expected = []
    for train, test in study.cv.split():
        model = LogisticRegression().fit(X.iloc[train], Y[train], sample_weight=W[train] / W[train].mean())
        expected.append(metrics.roc_auc_score(Y[test], model.decision_function(X.iloc[test]), sample_weight=W[test]))
    given = {"cv": study.cv, "scoring": study.scorer}
    search = GridSearchCV(study.estimator, {"model__C": [1.0]}, **given).fit(X, y, sample_weight=weights)
    assert search.best_score_ == pytest.approx(np.mean(expected))
    with sklearn.config_context(enable_metadata_routing=True):
        routed = cross_val_score(study.estimator, X, y, params={"sample_weight": weights}, **given)
    assert routed == pytest.approx(expected)


@pytest.mark.parametrize("options", [{"strategy": "cv"}, {"strategy": "cv_test"}, {"parts": 2}, {"parts": 3}])
@pytest.mark.many_cases
def test_the_code_reports_the_weighted_score(study, options):
    names = {"study": study.revise(**options)}
    exec(names["study"].code.replace("grid = {}", "grid = {'model__C': [1.0]}"), names)
    rows = names["scored"]
    assert names["score"] == pytest.approx(metrics.roc_auc_score(Y[rows], names["predictions"], sample_weight=W[rows]))
    assert all("sample_weight" in line for line in names["study"].code.splitlines() if ".fit(" in line)


def test_a_saved_study_keeps_its_weights_worth(study, tmp_path):
    study.save(tmp_path / "study.json")
    opened = load_study(tmp_path / "study.json")
    assert opened.verdict == study.verdict
    assert f"the 400 rows count for as much as {kish(W):.0f}" in opened.verdict
    assert opened.revise(claim=0.3).claim.test_rows == math.ceil(100 * ROWS / kish(W))


def test_a_model_that_takes_no_weights_is_fitted_without_them_and_scored_with_them(study):
    found = analyze(FRAME, "y", weight="w", model=KNeighborsClassifier(), **QUICK)
    assert "fitted_without_weights" in [notice.code for notice in found.notices]
    assert "fitted_without_weights" not in [notice.code for notice in study.notices]
    expected = metrics.roc_auc_score(Y, found.predictions().iloc[:, -1], sample_weight=W)
    assert found.training_curve["mean"].iloc[-1] == pytest.approx(expected)


def test_a_scorer_that_takes_no_weights_is_refused():
    with pytest.raises(SplitsizeError, match=r"which the scorer .* does not take"):
        size_holdout(Y, P, weights=W, metric=metrics.make_scorer(lambda y, labels: np.mean(y == labels)))


@pytest.mark.parametrize(("name", "options"), [("w", {"weight": "w"}), ("survey_weight", {})])
def test_an_audit_fits_and_scores_with_the_weights(name, options):
    frame, X = FRAME.rename(columns={"w": name}), FRAME[["a", "b"]]
    audit = audit_split(frame[:250], frame[250:], target="y", model=LogisticRegression(), cache=False, **options)
    model = LogisticRegression().fit(X[:250], Y[:250], sample_weight=W[:250] / W[:250].mean())
    expected = metrics.roc_auc_score(Y[250:], model.decision_function(X[250:]), sample_weight=W[250:])
    assert audit.score.mean == pytest.approx(expected)
    assert "count for as much as" in audit.verdict


def test_an_audit_needs_no_weights_for_test_rows_without_a_target():
    frame = FRAME.assign(patient=np.arange(ROWS) // 2)
    test = frame[250:].assign(y=np.nan, w=np.nan)
    audit = audit_split(frame[:250], test, target="y", weight="w", group="patient", model="linear", cache=False)
    assert audit.to_dict()["data"]["effective_rows"] == pytest.approx(kish(W[:250]))


def test_the_threshold_that_is_suggested_is_the_weighted_share():
    weights = np.where(Y, 1, 20)
    found = size_holdout(Y, P / (P + 20 * (1 - P)), metric="f1", weights=weights, resamples=50)
    [notice] = [each for each in found.notices if each.code == "threshold_flags_few"]
    assert notice.remedies[0].changes["threshold"] == pytest.approx(np.average(Y, weights=weights), rel=0.02)


def test_predictions_of_the_weighted_mean_are_not_called_worse_than_guessing():
    weights = np.exp(-1.2 * A)
    found = size_holdout(A, np.average(A, weights=weights) + 0.01 * A, weights=weights, resamples=50)
    assert "worse_than_guessing" not in [notice.code for notice in found.notices]


def test_an_audit_leaves_out_a_survey_weight_that_changes_little():
    frame = FRAME.assign(w=W**0.2).rename(columns={"w": "fnlwgt"})
    data = audit_split(frame[:250], frame[250:], target="y", model="linear", cache=False).to_dict()["data"]
    assert (data["excluded"], data["effective_rows"]) == ({"fnlwgt": "a survey weight"}, None)


@pytest.mark.many_cases
@pytest.mark.parametrize("division", [{"group": "key"}, {"time": "key"}, {"method": "fixed"}, {"by": "blocks"}])
def test_every_division_scores_with_the_weights(division):
    frame = FRAME.assign(y=AMOUNTS, key=np.arange(ROWS) // 4)
    found = analyze(frame, "y", weight="w", metric="mae", model="linear", **QUICK, **division)
    predictions = found.predictions().iloc[:, -1]
    expected = metrics.mean_absolute_error(AMOUNTS[predictions.index], predictions, sample_weight=W[predictions.index])
    assert found.training_curve["mean"].iloc[-1] == pytest.approx(expected)
