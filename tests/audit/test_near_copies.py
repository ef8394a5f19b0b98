"""Rows that were made from other rows before the split."""

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors


def noise(rows=900, columns=8):
    """Features that say nothing about a rare class."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("v")
    return frame.assign(outcome=(rng.random(rows) < 0.08).astype(int))


def oversampled(frame, how, times=8):
    rng = np.random.default_rng(1)
    rare = frame[frame["outcome"] == 1].drop(columns="outcome")
    parents = rng.integers(len(rare), size=times * len(rare))
    made = rare.to_numpy()[parents]
    if how == "smote":
        nearest = NearestNeighbors(n_neighbors=5).fit(rare).kneighbors(return_distance=False)
        others = rare.to_numpy()[nearest[parents, rng.integers(5, size=len(parents))]]
        made += rng.random((len(made), 1)) * (others - made)
    else:
        made += rng.normal(0, 0.03, made.shape)
    return pd.concat([frame, pd.DataFrame(made, columns=rare.columns).assign(outcome=1)], ignore_index=True)


def at_random(frame):
    frame = frame.sample(frac=1, random_state=0)
    return frame[: len(frame) * 3 // 4], frame[len(frame) * 3 // 4 :]


@pytest.mark.parametrize("decimals", [3, 15])
@pytest.mark.parametrize("how", ["smote", "noise"])
@pytest.mark.many_cases
@pytest.mark.slow
def test_oversampling_before_the_split_is_found_priced_and_repaired(audit, notice, tmp_path, how, decimals):
    found = audit(*at_random(oversampled(noise(), how).round(decimals)), model=KNeighborsClassifier(3))
    assert not found.sound and notice(found, "near_copies").severity == "grave"
    assert found.score.low > 0.85 and found.fair_score.low < 0.5 < found.fair_score.high
    study = found.study(grid=(0.5, 1), repeats=1, model="linear", jobs=1, cache=False)
    assert study.to_dict()["data"]["rows"] == pytest.approx(900, abs=5)
    study.write_split(tmp_path)
    assert audit(tmp_path / "train.csv", tmp_path / "test.csv").sound


@pytest.mark.parametrize("how", ["smote", "noise"])
@pytest.mark.many_cases
def test_oversampling_the_training_set_alone_is_sound(audit, notice, how):
    train, test = at_random(noise())
    found = audit(oversampled(train, how), test)
    assert found.sound and not notice(found, "near_copies")
    # A new split of all the rows would part the made rows from their parents.
    study = found.study(grid=(0.5, 1), repeats=1, jobs=1, cache=False)
    assert study.to_dict()["data"]["rows"] == pytest.approx(900, abs=5)


def test_smote_is_found_in_two_columns_and_in_columns_of_unlike_sizes(audit, notice):
    for real in (noise(columns=2), noise() * [1e5, 1e3, 1, 1, 1, 1e-2, 1, 1, 1]):
        assert notice(audit(*at_random(oversampled(real, "smote", times=2))), "near_copies")


@pytest.mark.parametrize("how", ["smote", "noise"])
def test_a_hundred_rows_made_from_each_real_one_are_found(audit, notice, how):
    assert notice(audit(*at_random(oversampled(noise(250), how, times=100))), "near_copies")


def test_noisy_copies_of_rows_with_an_amount_are_found(audit, notice):
    real = noise(400).assign(outcome=np.random.default_rng(2).normal(size=400))
    copies = real + np.random.default_rng(3).normal(0, 0.02, real.shape)
    assert notice(audit(*at_random(pd.concat([real, copies]))), "near_copies")


SHAPES = {
    "dense": lambda rng, steps: steps[:, :3],
    "discrete": lambda rng, steps: rng.integers(0, 40, steps.shape) / 4,
    "skewed": lambda rng, steps: np.exp(2 * steps),
    "tight classes": lambda rng, steps: 0.02 * steps + rng.normal(size=(6, 4))[rng.integers(6, size=len(steps))],
    "totals": lambda rng, steps: np.c_[steps[:, :2], steps[:, 0] * rng.integers(1, 4, len(steps)), steps[:, :2].sum(1)],
    "random walk": lambda rng, steps: steps.cumsum(axis=0),
    "smooth series": lambda rng, steps: steps.cumsum(axis=0).cumsum(axis=0).round(2),
    "bursts": lambda rng, steps: np.sin(np.cumsum(rng.exponential(size=len(steps)) ** 3)[:, None] / [500, 900, 1700]),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.many_cases
def test_rows_that_are_merely_close_are_no_copies(audit, notice, shape):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(SHAPES[shape](rng, rng.normal(size=(1500, 4)))).add_prefix("v")
    frame["outcome"] = frame["v0"] > frame["v0"].quantile(0.8)
    assert not notice(audit(*at_random(frame), include=list(frame.columns[:-1])), "near_copies")
