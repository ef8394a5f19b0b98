"""Zeros that stand for missing, and different cases whose rows happen to be equal."""

import numpy as np
import pandas as pd
import pytest

ROWS = 500
RNG = np.random.default_rng(0)
BELL, SKEWED = RNG.normal(72, 12, ROWS).round(), RNG.lognormal(4.8, 0.9, ROWS).round()
Y = RNG.integers(0, 2, ROWS)


def with_zeros(values, every):
    return np.where(np.arange(ROWS) % every, values, 0)


@pytest.mark.parametrize(
    ("name", "values", "is_code"),
    [
        ("blood_pressure", with_zeros(BELL, 20), True),
        ("Blutdruck", with_zeros(BELL, 100), True),
        ("column_3", with_zeros(BELL, 3), True),
        ("longitude", with_zeros(-BELL, 20), True),
        ("cholesterol", with_zeros(SKEWED, 2), False),
        ("gust_max", with_zeros(BELL, 3), False),
        ("hours_per_week", with_zeros(BELL, 10), False),
        ("MonthlyCharges", with_zeros(BELL, 10), False),
        ("n_pages", with_zeros(BELL, 10), False),
        ("x", with_zeros(SKEWED, 5), False),
        ("x", BELL - with_zeros(BELL, 10), False),
        ("x", RNG.poisson(4, ROWS), False),
        ("x", RNG.integers(0, 60, ROWS), False),
        ("x", RNG.choice([0, 24, 36, 48], ROWS), False),
        ("temperature", BELL - 60, False),
    ],
)
def test_zero_is_a_code_only_in_a_measurement_that_is_never_near_it(name, values, is_code, load, notice):
    assert bool(notice(load(pd.DataFrame({name: values, "y": Y})), "possible_missing_code")) == is_code


def test_a_skewed_measure_of_the_body_follows_the_other_columns(load, notice):
    columns = {"Insulin": with_zeros(SKEWED, 2), "x": with_zeros(SKEWED[::-1], 2), "pressure": with_zeros(BELL, 20)}
    assert notice(load(pd.DataFrame(columns).assign(y=Y)), "possible_missing_code").columns == ("Insulin", "pressure")


def test_the_remedy_leaves_a_class_called_zero_alone(load, notice):
    frame = pd.DataFrame({name: with_zeros(RNG.permutation(BELL), 20) for name in "abc"}).assign(y=Y)
    [remedy] = notice(load(frame), "possible_missing_code").remedies
    mended = load(frame, **remedy.changes)
    assert (mended.summary.rows, mended.features.isna().sum().tolist()) == (ROWS, [25, 25, 25])


def survey(name, ids, ages=4):
    rng = np.random.default_rng(1)
    answers = {"pool": rng.choice(["yes", "no"], 120), "age": 20 + rng.integers(0, ages, 120), "y": Y[:120]}
    return pd.DataFrame({name: ids, **answers})


@pytest.mark.parametrize("ages", [4, 70])
@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("RespondentID", 3_292_879_000 + 37 * np.arange(120)),
        ("id", np.arange(120) + 1),
        ("Respondent", np.arange(120) + 1),
        ("code", [f"R_{number}x" for number in range(120)]),
    ],
)
def test_respondents_who_answer_alike_are_not_dropped(name, ids, ages, load, notice):
    dataset = load(survey(name, ids, ages), duplicates="drop")
    found = notice(dataset, "duplicate_rows")
    assert (dataset.summary.rows, found.severity) == (120, "info")
    assert f'They differ in "{name}"' in found.message


def test_a_respondent_who_comes_twice_is_dropped_once(load):
    frame = survey("RespondentID", 1_000 + 37 * np.arange(120))
    assert load(pd.concat([frame, frame[:7]]), duplicates="drop").summary.dropped == {"repeated row": 7}


def test_a_row_number_tells_no_rows_apart(load):
    frame = survey("index", np.arange(120), ages=70)
    assert load(frame, duplicates="drop").summary.rows == len(frame.drop(columns="index").drop_duplicates()) < 120


def test_measurements_that_repeat_under_a_new_id_are_copies(load):
    frame = pd.DataFrame(RNG.normal(size=(100, 3))).assign(y=Y[:100])
    frame = pd.concat([frame, frame[:20]]).assign(id=1_000 + 37 * np.arange(120))
    assert load(frame, target="y", duplicates="drop").summary.rows == 100
