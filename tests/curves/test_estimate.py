import numpy as np
import pandas as pd
import pytest

from splitsize_core.curves import effort
from splitsize_core.data import prepare, read_table
from splitsize_core.output.document import inspection
from splitsize_core.settings import Settings
from splitsize_core.study import expected_seconds

SETTINGS = Settings(target="y")


def summary(decimals):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(1_000, 12)).round(decimals)).add_prefix("x")
    return prepare(read_table(frame.assign(y=rng.integers(2, size=1_000)), SETTINGS), SETTINGS).summary


def test_graded_columns_and_a_slow_machine_change_the_estimate_but_not_the_grid(monkeypatch):
    coarse, graded = summary(0), summary(3)
    grid, seconds = effort.default_grid(coarse, SETTINGS), expected_seconds(graded, SETTINGS, 1)
    assert seconds > 2 * expected_seconds(coarse, SETTINGS, 1)
    slow = 10 * effort.slowness()
    monkeypatch.setattr(effort, "slowness", lambda: slow)
    assert expected_seconds(graded, SETTINGS, 1) == pytest.approx(10 * seconds)
    assert effort.default_grid(graded, SETTINGS) == grid
    assert "mean_values" not in inspection(graded, [])["data"]
