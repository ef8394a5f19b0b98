"""Polars frames and series as pandas ones, which is what the rest of the code works on."""

import sys
from typing import Any

import pandas as pd


def from_polars(given: Any) -> Any:
    """A Polars DataFrame, LazyFrame or Series in its pandas form. Anything else is returned as it is."""
    # Polars is no dependency. Whoever holds one of its frames has already imported it.
    polars = sys.modules.get("polars")
    if polars is None or not isinstance(given, polars.DataFrame | polars.LazyFrame | polars.Series):
        return given
    if isinstance(given, polars.Series):
        return from_polars(given.to_frame()).iloc[:, 0].rename(given.name or None)
    source = given.lazy().collect()
    frame = source.to_pandas()
    for column in source:
        if column.dtype.is_integer() and column.has_nulls():
            # Whole numbers beside a null became floats, in which long IDs lose their last digits.
            frame[column.name] = pd.array(column.to_list(), dtype=str(column.dtype))
    return frame
