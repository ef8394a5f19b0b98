import numpy as np
import pandas as pd
import pytest

from splitsize_core import analyze
from splitsize_core.data import prepare, read_table
from splitsize_core.output.document import inspection
from splitsize_core.scheduling import effort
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


@pytest.fixture(scope="module")
def large_and_unsteady():
    """With 150 columns, a linear model on 2% of these rows is mostly luck."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(13_000, 150))
    return pd.DataFrame(X).add_prefix("x").assign(y=X[:, :4].sum(axis=1) + rng.normal(size=len(X)))


def test_an_unsteady_smallest_size_does_not_buy_draws_for_a_large_file(large_and_unsteady):
    options = {"model": "linear", "grid": effort.STEEP_GRID, "cache": False}
    chosen, once = (analyze(large_and_unsteady, "y", repeats=repeats, **options) for repeats in (None, 1))
    fits = chosen.training_curve["fits"]
    draws = (fits / fits.iloc[-1]).tolist()
    assert draws[:2] == [2, 1]
    assert draws[2] > 1
    assert (once.training_curve["fits"] <= fits).all()
