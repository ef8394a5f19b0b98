"""Seeded properties of folds, training subsets and resamples."""

from itertools import pairwise, product

import numpy as np
import pytest
from scipy.signal import lfilter

from splitsize_core.errors import SplitsizeError
from splitsize_core.splitting.folds import FOLDS, RotatingDesign, share_of
from splitsize_core.splitting.periods import TimeDesign
from splitsize_core.splitting.schemes.fixed import FixedDesign
from splitsize_core.stats.resampling import Resampler, Units, time_blocks
from splitsize_core.tasks import Outcome

SEEDS = range(12)
FRACTIONS = (0.1, 0.35, 0.8, 1.0)


def labels(rng):
    return rng.choice(3, rng.integers(200, 900), p=(0.7, 0.25, 0.05))


def test_shares_are_free_of_float_error():
    assert [share_of(0.7, 3_000), share_of(0.29, 100), share_of(0.57, 100)] == [2_100, 29, 57]


@pytest.mark.parametrize("seed", SEEDS)
def test_each_row_is_held_out_once_and_sizes_are_stratified_prefixes(seed):
    y = labels(np.random.default_rng(seed))
    design = RotatingDesign(Units.of(Outcome.of(y)), seed)
    assert sorted(np.concatenate(design.held_out)) == list(range(len(y)))
    for fold, draw in product(range(FOLDS), range(2)):
        assert np.abs(np.bincount(y[design.held_out[fold]], minlength=3) - np.bincount(y) / FOLDS).max() < 1
        subsets = [design.training_rows(fold, draw, fraction) for fraction in FRACTIONS]
        assert all(set(small) < set(large) for small, large in pairwise(subsets))
        assert set(subsets[-1]) == set(range(len(y))) - set(design.held_out[fold])
        shares = np.bincount(y[subsets[-1]]) / len(subsets[-1])
        for rows in subsets:
            assert np.abs(np.bincount(y[rows], minlength=3) - shares * len(rows)).max() < 1.5
    assert set(design.training_rows(0, 0, 0.5)) != set(design.training_rows(0, 1, 0.5))


@pytest.mark.parametrize("seed", SEEDS)
def test_no_group_is_on_two_sides_or_cut_in_two(seed):
    rng = np.random.default_rng(seed)
    y = labels(rng)
    groups = rng.geometric(0.04, len(y))
    design = RotatingDesign(Units.of(Outcome.of(y), groups), seed)
    assert sorted(np.concatenate(design.held_out)) == list(range(len(y)))
    for fold, fraction in product(range(FOLDS), FRACTIONS):
        train = design.training_rows(fold, 0, fraction)
        assert not set(groups[train]) & set(groups[design.held_out[fold]])
        assert np.isin(groups, groups[train]).sum() == len(train)


@pytest.mark.parametrize("seed", SEEDS)
def test_training_rows_are_the_latest_before_their_period(seed):
    rng = np.random.default_rng(seed)
    times = rng.integers(rng.integers(60, 5_000), size=1_000)
    design = TimeDesign(times, np.arange(len(times)), 0, None)
    assert sum(map(len, design.held_out)) == pytest.approx(400, abs=20)
    assert all(times[early].max() < times[late].min() for early, late in pairwise(design.held_out))
    for fold, fraction in product(range(FOLDS), FRACTIONS):
        train, start = design.training_rows(fold, 0, fraction), times[design.held_out[fold]].min()
        assert set(train) == set(np.flatnonzero((times >= times[train].min()) & (times < start)))
        assert len(train) == pytest.approx(600 * fraction, abs=20)


def test_too_few_groups_or_times_are_refused(made_up, quick):
    with pytest.raises(SplitsizeError, match="All the rows belong to one store"):
        quick(made_up(100).assign(store="north"), group="store")
    with pytest.raises(SplitsizeError, match=r"too few distinct values \(3\)"):
        quick(made_up(99).assign(day=np.arange(99) % 3), time="day")


def test_the_fixed_method_draws_without_replacement_unless_asked():
    without, replaced = (FixedDesign(1_000, 0.2, 0, replace=each).training_rows(0, 0, 0.9) for each in (False, True))
    assert len(without) == len(replaced) == len(set(without)) == 720
    assert len(set(replaced)) == pytest.approx(800 * (1 - np.exp(-0.9)), rel=0.06)


def test_resamples_are_drawn_within_classes_where_over_5_percent_would_lack_one():
    y = (np.arange(1_000) < 20).astype(int)
    resampler = Resampler(Units.of(Outcome.of(y)), needs_every_class=True)
    # 0.98^148 is just over 5%.
    assert (resampler.too_rare(148), resampler.too_rare(149)) == (1, None)
    assert (y[resampler.draw(np.random.default_rng(0), 0, 100, 50, within=True)].sum(axis=0) == 2).all()
    free = resampler.draw(np.random.default_rng(0), 0, 1_000, 200, within=False)
    assert resampler.weights(free).sum(axis=1).var() == pytest.approx(200, rel=0.15)


def test_blocks_grow_with_a_series_memory():
    shocks = np.random.default_rng(0).normal(size=5_000)
    lengths = [np.bincount(time_blocks(lfilter([1], [1, -memory], shocks))).mean() for memory in (0, 0.8, 0.97)]
    assert lengths == sorted(lengths)
    assert lengths[0] < 30 < 3 / (1 - 0.97) < lengths[2]


@pytest.mark.slow
def test_the_test_set_of_a_few_groups_holds_both_classes(quick, made_up):
    site = np.arange(600) // 100
    frame = made_up(600).assign(site=site)
    frame.loc[site < 3, "outcome"] = "no"
    frame.loc[site == 3, "outcome"] = "yes"
    for seed in range(6):
        assert quick(frame, group="site", seed=seed, grid=(0.5, 1), repeats=1).parts()[2]["outcome"].nunique() == 2
