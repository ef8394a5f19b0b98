"""The equations for choosing among many models, against simulations with a known truth."""

import numpy as np
import pytest

from splitsize_core.stats.intervals import choosing


@pytest.mark.parametrize(("count", "published"), [(2, 0.56419), (10, 1.53875), (100, 2.50759), (1_000, 3.24144)])
def test_the_expected_maximum_is_the_tabulated_one(count, published):
    assert choosing.expected_maximum(count) == pytest.approx(published, abs=1e-5)


def test_the_bounds_hold_for_any_spread_of_true_scores_and_are_reached():
    quality, luck = np.random.default_rng(0).normal(size=(2, 10_000, 40))
    regrets, flattery = [], []
    for spread in (0, 0.3, 0.8, 2, 5):
        true = spread * quality
        winners = np.arange(len(true)), (true + luck).argmax(axis=1)
        regrets.append(np.mean(true.max(axis=1) - true[winners]))
        flattery.append(luck[winners].mean())
    assert max(regrets) == pytest.approx(choosing.regret_bound(40, 1), rel=0.03)
    assert max(flattery) == pytest.approx(choosing.optimism_bound(40, 1), rel=0.01)


def test_the_error_rate_holds_over_all_the_models_together():
    rng, true = np.random.default_rng(0), np.r_[np.zeros(10), np.full(5, -9)]
    found = []
    for scores in true + rng.normal(size=(600, 15)):
        drawn = scores[:, None] + rng.normal(size=(15, 400))
        found.append(choosing.tied_with_best(scores, drawn, np.full((15, 15), 2**0.5), np.inf, 0.95))
    assert np.mean([tied[:10].all() for tied in found]) == pytest.approx(0.95, abs=0.025)
    assert np.mean([tied[10:] for tied in found]) < 0.01


def test_where_the_rows_left_out_give_no_score_the_rows_drawn_stand_in():
    drawn = np.random.default_rng(0).normal(size=(10, 4_000))
    optimism = choosing.winners_optimism(np.zeros(10), drawn, np.full((2, 4_000), np.nan))
    assert optimism == pytest.approx(1.539, abs=0.05)
