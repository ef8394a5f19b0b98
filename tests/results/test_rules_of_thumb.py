import numpy as np
import pytest

from splitsize_core.errors import SplitsizeError
from splitsize_core.results.advice.rules_of_thumb import (
    gholamy_errors,
    gholamy_least_safe_share,
    gholamy_share,
    joseph_test_share,
)


def test_the_papers_argument_gives_80_20():
    assert gholamy_share() == pytest.approx(0.8)
    assert gholamy_share(safety=3) == pytest.approx(0.9)


def test_equal_spreads_give_the_papers_variance():
    shares = np.array([0.1, 0.5, 0.8])
    assert gholamy_errors(shares, 1000).variance == pytest.approx(1 / (shares * (1 - shares) * 1000))


def test_the_errors_are_those_of_two_simulated_means():
    random = np.random.default_rng(0)
    model = random.normal(0, 0.5, (20_000, 70)).mean(axis=1)
    test = random.normal(0, 2.0, (20_000, 30)).mean(axis=1)
    simulated = (model.std(), test.std(), (model - test).var())
    assert gholamy_errors(0.7, 100, refit=0.5, holdout=2.0) == pytest.approx(simulated, rel=0.03)


@pytest.mark.parametrize("safety", [0.5, 1, 2, 3])
@pytest.mark.parametrize(("refit", "holdout"), [(1, 1), (0.05, 0.27), (3, 1)])
def test_the_shares_match_a_search_over_every_split(safety, refit, holdout):
    shares = np.arange(1, 100_000) / 100_000
    model, test, variance = gholamy_errors(shares, 500, refit, holdout)
    safe = safety * model <= test
    assert gholamy_least_safe_share(safety, refit, holdout) == pytest.approx(shares[safe][0], abs=2e-5)
    best = shares[safe][variance[safe].argmin()]
    assert gholamy_share(safety, refit, holdout) == pytest.approx(best, abs=2e-5)


def test_a_model_whose_refits_never_differ_needs_no_training_share_by_this_argument():
    assert gholamy_share(refit=0) == 0


@pytest.mark.parametrize(("rows", "share"), [(100, 0.240253), (10_000, 0.090909)])
def test_josephs_published_shares(rows, share):
    assert joseph_test_share(rows) == pytest.approx(share, abs=5e-7)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: gholamy_share(safety=0), "safety factor"),
        (lambda: gholamy_share(holdout=0), "hold-out noise"),
        (lambda: gholamy_share(refit=np.nan), "spread between refits"),
        (lambda: gholamy_errors([0.5, 1], 100), "training share"),
        (lambda: gholamy_errors(0.5, 0), "number of rows"),
        (lambda: joseph_test_share(0), "distinct rows"),
    ],
)
def test_impossible_input_names_its_cause(call, cause):
    with pytest.raises(SplitsizeError, match=cause):
        call()
