import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import binom
from sklearn.metrics import roc_auc_score

from splitsize_core import size_holdout
from splitsize_core.stats.metrics import METRICS
from splitsize_core.stats.resampling import Resampler, Units
from splitsize_core.tasks import Outcome


def resampler_of(rows, groups=None):
    return Resampler(Units.of(Outcome.of(np.zeros(rows)), groups), needs_every_class=False)


@pytest.mark.parametrize("decimals", [1, 12])
@pytest.mark.parametrize("resamples", [3, 6, 8])
@pytest.mark.parametrize(("classes", "total"), [(2, 65_535), (2, 400_000), (12, 65_535), (12, 400_000)])
def test_auc_is_exact_up_to_the_limit_of_its_counters(classes, total, resamples, decimals):
    rng, rows = np.random.default_rng(0), 300
    y = np.arange(rows) % classes
    # Worse than guessing, so that most rows are counted and the running totals overflow.
    scores = (rng.normal(size=(rows, classes)) - 2 * np.eye(classes)[y]).round(decimals)
    count_dtype = resampler_of(rows).count_dtype(total)
    weights = rng.multinomial(total, np.full(rows, 1 / rows), resamples).T.astype(count_dtype)
    tally = METRICS["roc_auc"].tally(Outcome.of(y), scores[:, 1] if classes == 2 else scores)
    scored = [1] if classes == 2 else range(classes)
    expected = np.mean([roc_auc_score(y == k, scores[:, k], sample_weight=weights[:, -1]) for k in scored])
    found = tally.finish((tally.by_unit(np.arange(rows), rows, count_dtype) @ weights).T)
    assert found[-1] == pytest.approx(expected, abs=1e-12)


def test_counters_hold_a_resample_of_the_largest_group_alone():
    resampler = resampler_of(1_100, np.r_[np.zeros(1_000), np.arange(1, 101)])
    assert np.iinfo(resampler.count_dtype(101)).max >= 101 * 1_000


def test_whole_weights_are_those_of_drawing_every_unit():
    rows = 5_000
    weights = resampler_of(rows).whole_weights(np.random.default_rng(0), 202)
    assert (weights.sum(axis=0) == rows).all()
    shares = np.bincount(weights.ravel())[:6] / weights.size
    assert shares == pytest.approx(binom.pmf(range(6), rows, 1 / rows), abs=0.002)
    assert weights.sum(axis=1).var() == pytest.approx(202, rel=0.08)


def test_auc_of_many_rows_has_delongs_standard_error():
    rng = np.random.default_rng(0)
    y = (rng.random(5_000) < 0.2).astype(int)
    scores = rng.normal(size=len(y)) + y
    wins = scores[y == 1, None] > scores[y == 0]
    delong = np.sqrt(wins.mean(axis=1).var() / y.sum() + wins.mean(axis=0).var() / (1 - y).sum())
    assert size_holdout(y, scores, sizes=[1]).standard_error == pytest.approx(delong, rel=0.05)


def test_models_of_unlike_skill_are_compared_on_the_same_resamples():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=900)
    noise = rng.normal(size=(900, 3))
    weak, better = (softmax(noise + skill * np.eye(3)[y], axis=1) for skill in (0.5, 0.8))
    result = size_holdout(y, weak, compare=better, metric="roc_auc", sizes=[1], resamples=400)
    assert result.difference["standard_error"] < result.standard_error / 4
