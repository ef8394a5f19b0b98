"""Columns that hold the target's own mean, and subjects that fix the label."""

import numpy as np
import pandas as pd
import pytest

ROWS = 900


def streets(seed, size=4, task="binary"):
    rng = np.random.default_rng(seed)
    y = {"binary": rng.integers(0, 2, ROWS), "three": rng.integers(0, 3, ROWS), "amount": rng.lognormal(5, 1, ROWS)}
    return pd.DataFrame({"age": rng.normal(size=ROWS), "y": y[task]}), rng.integers(0, ROWS // size, ROWS)


def smoothed(by_street, y):
    return (by_street.transform("sum") + 2 * y.mean()) / (by_street.transform("size") + 2)


@pytest.mark.parametrize(
    ("task", "size", "encode"),
    [
        ("binary", 4, lambda by_street, y: by_street.transform("mean").round(2)),
        ("binary", 20, lambda by_street, y: (100 * by_street.transform("mean")).round()),
        ("binary", 4, lambda by_street, y: 1 - by_street.transform("mean")),
        ("binary", 20, smoothed),
        ("three", 5, lambda by_street, y: by_street.transform(lambda own: (own == 2).mean())),
        ("amount", 3, lambda by_street, y: by_street.transform("mean").round()),
    ],
)
def test_the_mean_of_the_target_is_a_leak(task, size, encode, load, notice):
    frame, street = streets(0, size, task)
    frame["rate"] = encode(frame["y"].groupby(street), frame["y"])
    dataset = load(frame, target="y")
    found = notice(dataset, "possible_leak")
    assert (found.applied, list(dataset.features)) == ({"exclude": ["rate"]}, ["age"])
    assert 'the mean of "y" itself' in found.message
    assert "rate" in load(frame, target="y", **found.undo).features


@pytest.mark.parametrize("seed", range(5))
def test_true_probabilities_and_means_of_other_rows_are_no_leak(seed, load, notice):
    rng = np.random.default_rng(seed)
    street = rng.integers(0, 60, ROWS)
    chance = rng.beta(2, 2, 60)[street]
    y, last_year = (pd.Series(rng.random(ROWS) < chance).astype(int) for _ in range(2))
    columns = {f"risk_{digits}": chance.round(digits) for digits in (1, 2, 6)}
    columns["last_year"] = last_year.groupby(street).transform("mean")
    columns["of_three_large_groups"] = y.groupby(np.arange(ROWS) % 3).transform("mean")
    assert not notice(load(pd.DataFrame(columns).assign(y=y)), "possible_leak")


def test_a_close_estimate_whose_gaps_were_filled_with_the_mean_is_no_leak(load, notice):
    rng = np.random.default_rng(0)
    y = rng.normal(200, 50, ROWS)
    estimate = np.where(np.arange(ROWS) % 3, (y + rng.normal(0, 8, ROWS)).round(1), y[::3].mean())
    assert not notice(load(pd.DataFrame({"estimate": estimate, "y": y})), "possible_leak")


def compounds(count, alike=True):
    rng = np.random.default_rng(0)
    compound = np.repeat(np.arange(count), 6)
    centres = rng.normal(size=(count, 5))[compound] * alike
    frame = pd.DataFrame(centres + rng.normal(0, 0.3, centres.shape)).add_prefix("f")
    return frame.assign(y=rng.permutation(np.arange(count) % 2)[compound]), compound


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize(("count", "name"), [(70, "cmp-{}".format), (20, lambda n: chr(97 + n) + "ol"), (40, int)])
@pytest.mark.many_cases
def test_a_subject_that_fixes_the_label_divides_the_rows(count, name, shuffled, load, notice):
    frame, compound = compounds(count)
    frame["compound"] = [name(number) for number in compound]
    frame["shape"] = [f"{number}_{at % 6 // 3}+{at % 3}" for at, number in enumerate(compound)]
    frame = frame.sample(frac=1, random_state=0) if shuffled else frame
    dataset = load(frame, target="y")
    assert notice(dataset, "possible_group").applied == {"group": "compound"}
    assert not notice(dataset, "possible_leak")
    assert not notice(load(frame, target="y", group="compound"), "possible_leak")


def test_a_fine_code_of_the_outcome_is_still_a_leak(load, notice):
    frame, reason = compounds(60, alike=False)
    frame = frame.assign(reason=[f"R{number}" for number in reason], f0=frame["f0"] + 0.5 * frame["y"])
    dataset = load(frame.sample(frac=1, random_state=0), target="y")
    assert notice(dataset, "possible_leak").columns == ("reason",)
    assert not notice(dataset, "possible_group")


def test_sensors_that_share_a_code_for_missing_are_no_subjects(load, notice):
    rng = np.random.default_rng(0)
    air = rng.normal(size=(ROWS, 1))
    frame = pd.DataFrame((1_000 + 40 * air + rng.normal(0, 10, (ROWS, 4))).round()).add_prefix("sensor_")
    frame["y"] = rng.normal(1, 0.2, ROWS)
    frame.iloc[::20] = -200
    frame["clock"] = np.arange(ROWS) / 7
    assert not notice(load(frame, target="y"), "possible_group")
