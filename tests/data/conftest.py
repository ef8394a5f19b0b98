"""A small clean table, and the short way from any input to a dataset."""

import numpy as np
import pandas as pd
import pytest

from splitsize_core.api.data import prepare, read_table
from splitsize_core.settings import Settings


@pytest.fixture
def make_orders():
    def make(seed=0, rows=80):
        rng = np.random.default_rng(seed)
        return pd.DataFrame(
            {
                "city": rng.choice(["Zürich", "New York", "Oslo", "None"], rows),
                "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 360, rows), "D"),
                "amount": rng.normal(900, 2000, rows).round(2),
                "items": rng.integers(1, 40, rows),
                "paid": rng.choice(["yes", "no"], rows),
            }
        )

    return make


@pytest.fixture
def orders(make_orders):
    return make_orders()


@pytest.fixture
def load():
    """Prepare text, bytes or a frame. The target is the last column unless it is named."""

    def run(source, **choices):
        settings = Settings(**choices)
        table = read_table(source.encode() if isinstance(source, str) else source, settings)
        return prepare(table, settings.change(target=settings.target or table.cells.columns[-1]))

    return run


@pytest.fixture
def notice():
    """A dataset's one notice with this code, or None."""

    def find(dataset, code):
        found = [notice for notice in dataset.notices if notice.code == code]
        assert len(found) <= 1
        return found[0] if found else None

    return find


@pytest.fixture
def assert_same():
    def check(found, expected):
        pd.testing.assert_frame_equal(found.features, expected.features, check_like=True, check_exact=True)
        np.testing.assert_array_equal(found.y, expected.y)
        assert found.summary.classes == expected.summary.classes
        assert found.summary.rows_read == found.summary.rows + sum(found.summary.dropped.values())
        assert (len(set(found.source_rows)), len(found.table.cells)) == (found.summary.rows, found.summary.rows_read)

    return check
