"""The pictures of the columns and of the target."""

import numpy as np
import pandas as pd
import pytest

from splitsize_core.api.data import column_profiles, prepare, read_table
from splitsize_core.present import sections
from splitsize_core.settings import Settings
from splitsize_core.tables.profiles import BARS, histogram


def test_the_bins_are_numpys():
    numbers = np.random.default_rng(0).lognormal(size=1_000)
    counts, edges = np.histogram(numbers, BARS)
    assert histogram(numbers, BARS) == (counts.tolist(), edges[0], pytest.approx(edges[1] - edges[0]))


def test_evenly_spread_whole_numbers_show_no_peaks():
    assert histogram(np.arange(1.0, 19), BARS).counts == [2] * 9


def test_each_kind_of_column_has_its_bars_and_its_gaps():
    lines = ["size,city,day,same,empty", "1,Rome,2024-01-01,5,", "3,Oslo,2024-12-31,5,", ",Oslo,,5,", "3,,,5,"]
    frame = pd.DataFrame([line.split(",") for line in lines[1:]], columns=lines[0].split(","))
    found = column_profiles(read_table(frame, Settings()), Settings(), None, {})
    assert found["size"] == ("number", [1, 0, 2], 0.25, "1 to 3")
    assert found["city"] == ("category", [2, 1], 0.25, "2 values")
    assert found["day"] == ("date", [1, *[0] * (BARS - 2), 1], 0.5, "2024-01-01 to 2024-12-31")
    assert found["same"].counts == [4]
    assert (found["empty"].counts, found["empty"].gaps) == ([], 1)


def test_columns_that_a_study_has_read_look_the_same(made_up):
    settings = Settings(target="outcome")
    table = read_table(made_up(200), settings)
    dataset = prepare(table, settings)
    known = column_profiles(table, settings, dataset.features, dataset.summary.features)
    assert known == column_profiles(table, settings, None, {})


@pytest.mark.parametrize("task", ["binary", "regression"])
def test_the_targets_picture_holds_every_row(made_up, task):
    frame, settings = made_up(200, task), Settings(target="outcome")
    [chart] = sections.target(prepare(read_table(frame, settings), settings))
    outcome = frame["outcome"]
    expected = outcome.value_counts() if task == "binary" else np.histogram(outcome, 40)[0]
    assert list(chart.draw().data[0].y) == list(expected)
