"""Kinds of column, and the values read from their cells."""

import numpy as np
import pandas as pd
import pytest

from splitsize_core.api.data import column_profiles, read_table
from splitsize_core.settings import Settings


@pytest.fixture
def column(load):
    """The dataset of a file whose column "x" repeats these cells."""

    def run(cells, separator="\t", **choices):
        rows = [f'"{cells[at % len(cells)]}"{separator}{"ab"[at % 7 % 2]}' for at in range(max(60, len(cells)))]
        return load("\n".join([f"x{separator}y", *rows]), include=["x"], **choices)

    return run


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234", "5,5"], [1.234, 5.5]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1.234", "1.234.567"], [1234, 1234567]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["12,34,567.5", "1"], [1234567.5, 1]),
        (["−3", "１２", "+4", ".5"], [-3, 12, 4, 0.5]),
        (["1", "2", "None", "n/a", "-", "#DIV/0!"], [1, 2, *[np.nan] * 4]),
        (["01", "12"], [1, 12]),
    ],
)
def test_numbers(cells, values, column, notice):
    dataset = column(cells)
    np.testing.assert_array_equal(dataset.features["x"][: len(cells)], values)
    assert not notice(dataset, "values_unreadable")
    assert not notice(dataset, "ambiguous_numbers")


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        ("2024-03-31T14:05:09.5Z", "2024-03-31 14:05:09.5"),
        ("2024-03-31 14:05:09-03:30", "2024-03-31 17:35:09"),
        ("3/31/24 12:05 AM", "2024-03-31 00:05"),
        ("3/31/2024 2:05:09 PM", "2024-03-31 14:05:09"),
        ("31-03-2024 14.05.09", "2024-03-31 14:05:09"),
        ("Sun, 31st March 2024", "2024-03-31"),
        ("31MAR2024", "2024-03-31"),
        ("Sept. 3, 2024", "2024-09-03"),
        ("2024-03", "2024-03-01"),
        ("2024 Q2", "2024-04-01"),
    ],
)
@pytest.mark.many_cases
def test_dates(cell, moment, column):
    assert column([cell, "2020-01-01"]).features["x"][0] == pd.Timestamp(moment)


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "7", "120"],
        ["0", "1", "2", "3+"],
        ["1.2.10", "1.3.11"],
        ["10-19", "20-29"],
        ["Low", "NA", "None"],
        ["Marketing 2020", "Decision 2021"],
    ],
)
def test_codes_and_words_stay_levels(cells, column):
    assert list(column(cells).features["x"].cat.categories) == sorted(cells)


@pytest.mark.parametrize("stray", ["about 5", "inf", "-Infinity"])
def test_a_stray_is_missing_and_reported(stray, column, notice):
    dataset = column([*(str(at / 2) for at in range(99)), stray])
    assert dataset.features["x"].isna().tolist() == [False] * 99 + [True]
    assert '1 cell in "x"' in notice(dataset, "values_unreadable").message


@pytest.mark.parametrize(
    ("cells", "separator", "code", "guess", "other"),
    [
        (["1,234", "2,500"], ",", "ambiguous_numbers", 1234, 1.234),
        (["1,234", "2,500"], ";", "ambiguous_numbers", 1.234, 1234),
        (["1.234", "250"], ";", "ambiguous_numbers", 1.234, 1234),
        (["01/02/2024", "03/04/2024"], ",", "ambiguous_dates", *pd.to_datetime(["2024-01-02", "2024-02-01"])),
        (["01.02.2024", "03.04.2024"], ",", "ambiguous_dates", *pd.to_datetime(["2024-02-01", "2024-01-02"])),
    ],
)
def test_what_reads_two_ways_is_said_and_can_be_switched(cells, separator, code, guess, other, column, notice):
    dataset = column(cells, separator)
    doubt = notice(dataset, code)
    assert (dataset.features["x"][0], doubt.columns, doubt.severity) == (guess, ("x",), "warning")
    for remedy, value in zip(doubt.remedies, (other, guess), strict=True):
        settled = column(cells, separator, **remedy.changes)
        assert settled.features["x"][0] == value
        assert not notice(settled, code)


def test_spellings_of_one_label_merge_under_the_commonest(column, notice):
    dataset = column(["Café Noir", "Café Noir", "CAFÉ  NOIR", " Cafe\u0301 noir", "Tea"])
    assert list(dataset.features["x"].cat.categories) == ["Café Noir", "Tea"]
    assert notice(dataset, "labels_merged").columns == ("x",)


def test_mixed_currencies_are_reported(column, notice):
    assert "$ and €" in notice(column(["$5", "€7"]), "mixed_units").message


@pytest.mark.parametrize("number", ["20240131", "45322", "1706659200", "1706659200000"])
def test_numbers_can_be_declared_dates(number, column):
    assert column([number, ""], kinds={"X": "date"}).features["x"][0] == pd.Timestamp("2024-01-31")


def test_kinds_are_listed_with_overrides(orders):
    table = read_table(orders, Settings())
    kinds = {"city": "category", "day": "date", "amount": "number", "items": "number", "paid": "category"}
    for chosen in ({}, {"items": "category"}):
        profiles = column_profiles(table, Settings(kinds=chosen), None, {})
        assert {name: each.kind for name, each in profiles.items()} == kinds | chosen
