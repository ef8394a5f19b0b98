"""Numbers with units, quarters, and a spreadsheet's day counts."""

import numpy as np
import pandas as pd
import pytest

ROWS = 200
AMOUNTS = np.random.default_rng(0).uniform(10, 200, ROWS).round(2)


@pytest.fixture
def with_column(load):
    def run(cells, name="x", **choices):
        frame = pd.DataFrame({name: cells, "other": np.resize(AMOUNTS, len(cells))[::-1]})
        y = np.random.default_rng(1).choice(["a", "b"], len(cells))
        return load(frame.assign(y=y).to_csv(index=False), **choices)

    return run


@pytest.mark.parametrize(
    "unit", ["平米", "㎡", " кв. м", " м²", "℃", " किलो", " كغ", " ตร.ม.", " τ.μ.", " sq ft", " l/100km", " µg/m³", "₴"]
)
def test_a_unit_may_be_in_any_script(unit, with_column, notice):
    dataset = with_column([f"{amount}{unit}" for amount in AMOUNTS])
    np.testing.assert_array_equal(dataset.features["x"], AMOUNTS)
    assert not notice(dataset, "mixed_units")


def test_a_unit_goes_with_decimal_commas_and_thousands(with_column):
    cells = [f"{100 * amount + 0.5:,.1f} м²".replace(",", " ").replace(".", ",") for amount in AMOUNTS]
    np.testing.assert_allclose(with_column(cells).features["x"], 100 * AMOUNTS + 0.5)


def test_the_spellings_of_one_unit_are_not_mixed_units(with_column, notice):
    dataset = with_column([f"{amount}{(' kg', 'Kg', ' kgs', ' KG.')[at % 4]}" for at, amount in enumerate(AMOUNTS)])
    np.testing.assert_array_equal(dataset.features["x"], AMOUNTS)
    assert not notice(dataset, "mixed_units")


@pytest.mark.parametrize(("every", "amounts"), [(50, AMOUNTS), (2, AMOUNTS), (20, np.resize(AMOUNTS[:13], ROWS))])
def test_mixed_units_are_numbers_with_a_warning(every, amounts, with_column, notice):
    dataset = with_column([f"{amount} {'kmpl' if at % every else 'km/kg'}" for at, amount in enumerate(amounts)])
    np.testing.assert_array_equal(dataset.features["x"], amounts)
    assert f'"km/kg" in {ROWS // every} cells' in notice(dataset, "mixed_units").message


def test_the_cells_in_a_rare_unit_can_be_made_missing(with_column, notice):
    cells = [f"{amount} {'kg' if at % 50 else 'lb'}" for at, amount in enumerate(AMOUNTS)]
    [remedy] = notice(with_column(cells), "mixed_units").remedies
    mended = with_column(cells, **remedy.changes)
    np.testing.assert_array_equal(mended.features["x"], np.where(np.arange(ROWS) % 50, AMOUNTS, np.nan))
    assert not notice(mended, "mixed_units")


@pytest.mark.parametrize(
    ("numbers", "suffixes"),
    [
        (range(1, 31), ["A", "B", "C"]),
        (range(1, 31), [" Main St", " Oak Ave", " High St"]),
        (range(1, 31), [" Jan", " Feb", " Mar"]),
        ([1.2, 1.4, 1.6, 1.8, 2.0, 2.5, 3.0], [" TDI", " TSI"]),
        (range(1, 7), [" days", " weeks", " months"]),
        ([1, 2, 3, 4], ["室"]),
    ],
)
def test_codes_and_levels_that_begin_with_a_number_stay_categories(numbers, suffixes, with_column):
    cells = np.resize([f"{number}{suffix}" for number in numbers for suffix in suffixes], ROWS)
    assert with_column(cells).summary.features["x"] == "category"


@pytest.mark.parametrize(
    "form",
    [
        *("Q{q} {year}", "q{q}-{year}", "Q{q}/{year}", "Q{q}{year}", "{year}-Q{q}", "{year}Q{q}", "{year}/Q{q}"),
        *("{q}Q{year}", "{q}Q{short}", "Q{q}'{short}", "Q{q}-{short}", "Qtr {q} {year}", "Quarter {q}, {year}"),
        *("FY{short} Q{q}", "Q{q} FY{year}"),
    ],
)
@pytest.mark.many_cases
def test_a_quarter_is_the_day_on_which_it_begins(form, with_column, notice):
    quarters = pd.period_range("2013Q1", periods=8, freq="Q").repeat(10)
    dataset = with_column([form.format(q=each.quarter, year=each.year, short=each.year % 100) for each in quarters])
    assert list(dataset.features["x"]) == list(quarters.start_time)
    assert notice(dataset, "possible_time").columns == ("x",)


@pytest.mark.parametrize("form", ["Q{}", "Q{}12", "Q{}_10", "Q{}.15"])
def test_the_code_of_a_question_is_no_quarter(form, with_column):
    assert with_column([form.format(at % 4 + 1) for at in range(80)]).summary.features["x"] == "category"


@pytest.mark.parametrize("names", [["Q1 2013", "Q2 2013", "Q3 2013"], ["Jan 2013", "Feb 2013", "Mar 2013"]])
def test_dates_above_numbers_are_the_names_of_columns(names, load):
    frame = pd.DataFrame(AMOUNTS[:180].reshape(60, 3), columns=names, index=[f"shop {n}" for n in range(60)])
    assert load(frame.to_csv(index_label="shop")).table.headers == ("shop", *names)


@pytest.mark.parametrize(
    ("name", "is_date"),
    [
        *((name, True) for name in ("Date", "orderdate", "Bestelldatum", "created_at", "sale_day", "Week of", "日期")),
        *((name, False) for name in ("salary", "sales_per_day", "pay_month", "run_time", "candidate", "birth_date")),
    ],
)
@pytest.mark.many_cases
def test_day_counts_under_the_name_of_a_date_are_a_possible_time(name, is_date, with_column, notice):
    days = np.random.default_rng(0).integers(44_000, 45_000, ROWS)
    found = notice(with_column(days, name), "possible_time")
    assert bool(found) == is_date
    if found:
        np.testing.assert_array_equal(with_column(days, name, **found.remedies[0].changes).times, days)


def test_a_few_empty_dates_stored_as_zero_do_not_hide_the_day_counts(with_column, notice):
    assert notice(with_column([44_000 + at if at % 40 else 0 for at in range(ROWS)], "date"), "possible_time")
