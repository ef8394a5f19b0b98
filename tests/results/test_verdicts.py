"""Verdicts on curves whose means and errors are known."""

import numpy as np
import pytest

from splitsize_core.engine.curves.evidence import Curves, Point, Size
from splitsize_core.results.advice.verdicts import compare, enough_rows

ROWS = (250, 500, 1_000, 2_000)


def curves(error, metric="roc_auc", rows=ROWS, **models):
    """Any two points differ with this standard error, though each alone is far less sure."""
    points, count = {}, len(rows) * len(models)
    for place, (label, means) in enumerate(models.items()):
        points[label] = tuple(
            Point(index=place * len(rows) + at, size=Size(fraction=n / 2_000, rows=n), fits=5, mean=mean, skew=0)
            for at, (n, mean) in enumerate(zip(rows, means, strict=True))
        )
    covariance = 0.01 + np.eye(count) * error**2 / 2
    return Curves(
        metric=metric,
        models=points,
        covariance=covariance,
        scored_rows=2_500,
        scored_units=2_500,
        effective_units=2_500,
        error_influence=0,
    )


@pytest.mark.parametrize(("error", "rows"), [(0.0001, 500), (0.001, 1_000), (0.01, 2_000)])
def test_enough_rows_allows_for_the_interval(error, rows):
    assert enough_rows(curves(error, main=[0.7, 0.796, 0.799, 0.8]), 0.005, 0.95).rows == rows


def test_a_comparison_gives_the_crossing_the_match_and_the_rows_to_tell_apart():
    both = curves(0.005, main=[0.75, 0.76, 0.77, 0.78], other=[0.70, 0.755, 0.795, 0.81])
    found = compare(both, "other", 0.005, 0.95)
    assert (found.crossing.from_rows, found.crossing.to_rows, found.crossing.ahead_after) == (500, 1_000, "other")
    assert found.crossing.clear
    assert (found.match.model, found.match.rows, found.match.other_rows) == ("other", 667, 2_000)
    assert found.rows_to_tell_apart == pytest.approx(2_500 * (2.8016 * 0.005 / 0.03) ** 2, abs=1)


def test_models_within_noise_cannot_be_told_apart():
    found = compare(curves(0.02, main=[0.7, 0.7, 0.7, 0.8], other=[0.7, 0.7, 0.7, 0.81]), "other", 0.005, 0.95)
    assert found.rows_to_tell_apart is None


@pytest.mark.slow
def test_a_compared_model_gets_the_fits_it_would_get_alone(made_up, quick):
    options = {"model": "xgboost", "model_params": {"n_estimators": 30}, "repeats": 2}
    both, linear = quick(made_up(), compare="linear", **options), quick(made_up(), repeats=2)
    paired = [line.mean for line in both.comparisons[0].differences]
    assert paired == pytest.approx((linear.training_curve["mean"] - both.training_curve["mean"]).tolist())
    assert any("flatters a later test" in notice.message for notice in both.notices)
