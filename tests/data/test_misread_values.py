"""Cells that look like one thing and mean another."""

import datetime
import io

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline

from splitsize_core.datasets.target import asks_for_classes
from splitsize_core.errors import SplitsizeError
from splitsize_core.settings import Settings
from splitsize_core.stats.metrics import METRICS

NOW = datetime.date.today().year


def table(cells, name="x"):
    """A file whose first column repeats these cells."""
    rows = np.arange(max(len(cells), 60))
    columns = {name: [cells[at % len(cells)] for at in rows], "a": rows / 8, "y": np.where(rows % 7 % 2, "u", "v")}
    return pd.DataFrame(columns).to_csv(index=False, sep="\t")


@pytest.mark.parametrize("form", ["%d/%m/%y", "%d-%b-%y", "%m/%d/%y 10:30"])
@pytest.mark.parametrize(
    ("name", "first", "last"),
    [("x", -86, -29), ("x", -99, 0), ("x", -5, 12), ("x", -40, -1), ("date_of_birth", -98, -85)],
)
@pytest.mark.many_cases
def test_two_digit_years_get_the_century_that_keeps_them_near(form, name, first, last, load, notice):
    days = pd.to_datetime([f"{year}-03-25" for year in range(NOW + first, NOW + last + 1)])
    dataset = load(table(days.strftime(form), name))
    assert dataset.features[name].dt.normalize()[: len(days)].tolist() == days.tolist()
    assert f"{NOW + first} to {NOW + last}" in notice(dataset, "two_digit_years").message


@pytest.mark.parametrize(("form", "order"), [("%d/%m/%Y", "day-first"), ("%m/%d/%Y", "month-first")])
def test_dates_that_excel_half_swapped_are_reported_and_swapped_back(form, order, orders, load, notice):
    def saved(cells):
        orders.assign(day=cells).to_excel(out := io.BytesIO(), index=False)
        return out.getvalue()

    days = orders["day"]
    content = saved([day.strftime(form) if day.day > 12 else day.replace(month=day.day, day=day.month) for day in days])
    swapped = notice(load(content, time="day"), "swapped_dates")
    assert (swapped.columns, swapped.severity, swapped.remedies[0].changes) == (
        ("day",),
        "grave",
        {"date_order": order},
    )
    mended = load(content, date_order=order)
    assert mended.features["day"].tolist() == days.tolist()
    assert notice(mended, "swapped_dates").severity == "info"
    merely_mixed = saved([day.strftime(form) if at % 2 else day for at, day in enumerate(days)])
    assert not notice(load(merely_mixed), "swapped_dates")


@pytest.mark.parametrize("far", ["9999-12-31", "31/12/9999", "9999-12-31 23:59:59"])
def test_far_dates_in_text_are_dates(far, load, notice):
    content = table([far, "2024-01-15", "2024-02-20"])
    dataset = load(content)
    assert dataset.features["x"].isna().sum() == 20
    assert load(content, **notice(dataset, "far_date").undo).features["x"].dt.year[:2].tolist() == [9999, 2024]


@pytest.mark.parametrize("form", ["{}xx", "{}XX", "{}0x", "{}**", "xxxx{}"])
def test_masked_codes_are_categories(form, load):
    cells = [form.format(code) for code in range(100, 900, 40)]
    assert load(table(cells)).features["x"][:20].tolist() == cells


def test_factors_are_still_numbers(load):
    assert load(table([f"{factor}x" for factor in range(1, 21)])).features["x"][:20].tolist() == list(range(1, 21))


@pytest.mark.parametrize(
    ("cell", "value"), [("<3", 1.5), ("< 0,5", 0.25), ("<=3", 1.5), ("≤3", 1.5), (">100", 100), ("<LOD", 1.625)]
)
def test_a_measurement_with_many_cells_at_a_limit_is_a_number(cell, value, load, notice):
    measured = [f"{whole}{',' if ',' in cell else '.'}25" for whole in range(3, 18)]
    content = table([cell] * 15 + measured)
    dataset = load(content)
    assert dataset.features["x"][14:16].tolist() == [value, 3.25]
    limit = notice(dataset, "values_at_limit")
    assert '30 cells in "x"' in limit.message
    assert load(content, **limit.remedies[0].changes).features["x"].isna().sum() == 30


@pytest.mark.parametrize("cells", [["<18", "18-40", ">40"], ["0", "1", "2", ">2"], ["<=50K", ">50K"]])
def test_bands_are_still_categories(cells, load):
    assert load(table(cells)).summary.features["x"] == "category"


@pytest.mark.parametrize(
    ("cells", "seconds"), [(["08:30", "17:05"], [30_600, 61_500]), (["0:00:01.5", "-1 day, 2:00:00"], [1.5, -79_200])]
)
def test_times_are_numbers_of_seconds(cells, seconds, load, notice):
    dataset = load(table(cells))
    assert dataset.features["x"][:2].tolist() == seconds
    assert load(table(cells), **notice(dataset, "times_in_seconds").remedies[0].changes).features["x"][0] == cells[0]


def target_of(counts, name="y"):
    values = np.repeat(list(counts), list(counts.values()))
    return pd.DataFrame({"a": np.random.default_rng(0).random(len(values)), name: values})


RATINGS = dict(zip(range(3, 9), (10, 53, 681, 638, 199, 18), strict=True))


@pytest.mark.parametrize(
    ("counts", "name", "task"),
    [
        (RATINGS, "y", "regression"),
        ({0: 200, 1: 80, 2: 30, 3: 9, 4: 11, 7: 1}, "y", "regression"),
        ({1: 60, 2: 20, 3: 30, 4: 70, 5: 200}, "stars", "regression"),
        ({0: 90, 1: 40, 2: 20}, "n_claims", "regression"),
        ({0: 608, 1: 209, 2: 28, 3: 16, 4: 18, 5: 5, 8: 7}, "y", "regression"),
        ({0: 300, 1: 30, 2: 55, 3: 60, 4: 45, 5: 25, 6: 12, 7: 3}, "y", "regression"),
        (RATINGS, "cover_type", "multiclass"),
        ({1: 70, 2: 76, 3: 17, 5: 13, 6: 9, 7: 29}, "y", "multiclass"),
        ({1: 491, 2: 33, 3: 5, 4: 40, 5: 60}, "y", "multiclass"),
        ({0: 59, 1: 71, 2: 48}, "y", "multiclass"),
        (pd.Series(datasets.load_digits().target).value_counts().to_dict(), "y", "multiclass"),
        ({0: 90, 1: 40}, "count", "binary"),
    ],
)
@pytest.mark.many_cases
def test_counts_and_ratings_are_quantities_and_class_codes_are_not(counts, name, task, load):
    summary = load(target_of(counts, name)).summary
    assert (summary.task, summary.rows_dropped) == (task, 0)


@pytest.mark.parametrize(
    ("choices", "task"),
    [
        ({"metric": "accuracy"}, "multiclass"),
        ({"positive": "6"}, "multiclass"),
        ({"model": make_pipeline(LogisticRegression())}, "multiclass"),
        ({"compare": [LogisticRegression()]}, "multiclass"),
        ({"kinds": {"y": "category"}}, "multiclass"),
        ({"model": Ridge(), "metric": "mae"}, "regression"),
    ],
)
@pytest.mark.many_cases
def test_a_choice_that_needs_classes_still_gets_them(choices, task, load):
    assert load(target_of(RATINGS), **choices).summary.task == task


def test_every_metric_is_known_to_be_for_classes_or_not():
    for name, metric in METRICS.items():
        money = {"hit_value": 10, "flag_cost": 3} if name == "profit" else {}
        assert asks_for_classes(Settings(metric=name, **money)) == ("regression" not in metric.tasks)


@pytest.mark.parametrize(
    ("entry", "missing"),
    [
        *((entry, ["-200", "-999"]) for entry in ("-200, -999", "-200,-999", "-200; -999", "-200 -999")),
        ("x=-200, -999", ["-200", "-999"]),
        ("a=-200, x=-999", ["-999"]),
        ("98,99", ["98", "99"]),
        ("-99,9", ["-99.9"]),
        ("-9,9", []),
    ],
)
def test_one_entry_may_hold_several_codes_for_missing(entry, missing, load):
    cells = ["-200", "-999", "98", "99", "-99.9", "9"]
    found = load(table(cells), missing_codes=[entry], include=["x"]).features["x"]
    assert [cell for cell, value in zip(cells, found, strict=False) if np.isnan(value)] == missing


def test_a_comma_within_a_code_does_not_divide_it(load):
    numbers = load(table(["-200,0", "-200", "0", "1,5", "1", "5"]), missing_codes=["-200,0, 1,5"]).features["x"]
    assert numbers.isna()[:6].tolist() == [True, True, False, True, False, False]
    words = load(table(["No, never", "No", "Yes"]), missing_codes=["No, never"]).features["x"]
    assert words.isna()[:3].tolist() == [True, False, False]


def test_a_code_for_no_such_column_is_quoted(load):
    with pytest.raises(SplitsizeError, match=r'"age=0" cannot be used\. There is no column "age"'):
        load(table(["1", "2"]), missing_codes=["age=0"])
