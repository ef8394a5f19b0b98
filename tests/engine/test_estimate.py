import numpy as np
import pandas as pd
import pytest

from splitsize_core import analyze
from splitsize_core.api.data import prepare, read_table
from splitsize_core.api.study import expected_seconds
from splitsize_core.engine.scheduling import effort
from splitsize_core.settings import Settings

SETTINGS = Settings(target="outcome", model="xgboost", grid=(0.25, 0.5, 1))


def test_the_estimate_grows_with_the_work_and_falls_with_the_threads(made_up):
    data = prepare(read_table(made_up(2_000), SETTINGS), SETTINGS).summary
    usual = expected_seconds(data, SETTINGS, 1)
    assert expected_seconds(data, SETTINGS.change(model_params={"n_estimators": 3_000}), 1) > 5 * usual
    assert expected_seconds(data, SETTINGS.change(model="linear"), 1) < usual
    assert expected_seconds(data, SETTINGS, 4) < usual / 2


@pytest.fixture(scope="module")
def large_and_unsteady():
    """With 150 columns, a linear model on 2% of these rows is mostly luck."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(13_000, 150))
    return pd.DataFrame(X).add_prefix("x").assign(y=X[:, :4].sum(axis=1) + rng.normal(size=len(X)))


@pytest.mark.slow
def test_an_unsteady_smallest_size_does_not_buy_draws_for_a_large_file(large_and_unsteady):
    options = {"model": "linear", "grid": effort.STEEP_GRID, "cache": False}
    chosen, once = (analyze(large_and_unsteady, "y", repeats=repeats, **options) for repeats in (None, 1))
    fits = chosen.training_curve["fits"]
    draws = (fits / fits.iloc[-1]).tolist()
    assert draws[:2] == [2, 1]
    assert draws[2] > 1
    assert (once.training_curve["fits"] <= fits).all()
