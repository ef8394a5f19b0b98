"""The forecast that needs no model: each series stays where it was last seen."""

import numpy as np
import pandas as pd

from splitsize_core.arrays import Rows, Values

LAST_VALUE = "last value"


def last_values(past: pd.DataFrame, series: Rows, classes: int) -> Values:
    """Predictions for rows of these series, from the columns series, time and y of all that is known.

    Several rows at a series' last timestamp are averaged, and a new series gets the average of all rows.
    """
    outcomes = pd.DataFrame(np.eye(classes)[past["y"]]) if classes else past[["y"]]
    is_last = past["time"] == past.groupby("series")["time"].transform("max")
    last = outcomes[is_last].groupby(past["series"][is_last]).mean().reindex(series).fillna(outcomes.mean())
    return np.asarray(last.to_numpy() if classes > 2 else last.iloc[:, -1].to_numpy())
