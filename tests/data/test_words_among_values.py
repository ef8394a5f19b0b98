"""Names that are also values, remarks among numbers, and durations in words."""

import numpy as np
import pandas as pd
import pytest

ROWS = 200
AMOUNTS = np.random.default_rng(1).gamma(4, 100, ROWS).round()
IS_REMARK = np.arange(ROWS) % 5 < 3
REMARKS = np.where(np.arange(ROWS) % 2, "Weighed elsewhere", [f"See DN-{row} (ID#:{row * 7})" for row in range(ROWS)])
MINUTES = np.random.default_rng(2).integers(1, 60, ROWS) * 15


def table(**columns):
    return pd.DataFrame({"x": np.random.default_rng(0).normal(size=ROWS), **columns}).to_csv(index=False)


@pytest.mark.parametrize("more", [{}, {"amount": AMOUNTS}, {"red": ["red", "", "", "red"] * 50}])
def test_a_header_whose_name_is_also_a_value(load, more):
    summary = load(table(**more, churn=["stay", "churn"] * 100), target="churn").summary
    assert summary.classes == {"churn": 100, "stay": 100}


def test_a_first_row_with_one_of_the_datas_own_words_is_data(load):
    rows = [f"{'unknown' if row % 20 == 0 else row * 1.5},{'ab'[row % 2]}" for row in range(ROWS)]
    assert load("\n".join(rows)).summary.rows == ROWS


def test_numbers_among_many_remarks_are_a_number_with_gaps(load, notice):
    dataset = load(table(weight=np.where(IS_REMARK, REMARKS, AMOUNTS.astype(str))), target="x")
    np.testing.assert_array_equal(dataset.features["weight"], np.where(IS_REMARK, np.nan, AMOUNTS))
    assert '120 cells in "weight"' in notice(dataset, "values_unreadable").message


@pytest.mark.parametrize("task", [None, "regression"])
def test_rows_whose_target_is_a_remark_are_dropped_and_counted(load, task):
    dataset = load(table(freight=np.where(IS_REMARK, REMARKS, AMOUNTS.astype(str))), task=task)
    np.testing.assert_array_equal(dataset.y, AMOUNTS[~IS_REMARK])
    assert dataset.summary.dropped == {"missing target": 120}


def test_codes_of_which_some_are_all_digits_are_no_number(load):
    tickets = np.where(IS_REMARK, [f"PC {17_000 + row}" for row in range(ROWS)], AMOUNTS.astype(int).astype(str))
    assert load(table(ticket=tickets), target="x", include=["ticket"]).summary.features == {"ticket": "category"}


@pytest.mark.parametrize("form", ["{}h {}m", "{} hours and {} mins", "{} hr, {} min", "PT{}H{}M", "{}h{:02}"])
def test_hours_and_minutes_are_a_duration(load, form):
    typed = [form.format(*divmod(each, 60)) if each % 60 else f"{each // 60}h" for each in MINUTES]
    np.testing.assert_array_equal(load(table(trip=typed), target="x").features["trip"], MINUTES * 60)


@pytest.mark.parametrize("form", ["{}yrs {}mon", "{}y {}m"])
def test_years_and_months_are_a_duration(load, form):
    seconds = load(table(age=[form.format(*divmod(each, 12)) for each in MINUTES]), target="x").features["age"]
    np.testing.assert_allclose(seconds / (365.25 * 86_400), MINUTES / 12)


@pytest.mark.parametrize("unit", ["m", " min", "h"])
def test_numbers_with_one_unit_stay_in_that_unit(load, unit):
    np.testing.assert_array_equal(
        load(table(a=[f"{each}{unit}" for each in MINUTES]), target="x").features["a"], MINUTES
    )
