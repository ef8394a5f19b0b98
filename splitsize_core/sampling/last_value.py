"""The forecast that needs no model: each series stays where it was last seen."""

import numpy as np
import pandas as pd

from splitsize_core.arrays import Rows, Values
from splitsize_core.tasks import Outcome

LAST_VALUE = "last value"


def last_values(past: Outcome, past_series: Rows, past_times: Values, series: Rows) -> Values:
    """Predictions for rows of these series, from all that is known.

    Several rows at a series' last timestamp are averaged, and a new series gets the average of all rows.
    """
    is_last = past_times == pd.Series(past_times).groupby(past_series).transform("max").to_numpy()
    last, usual = past[is_last], past.task.baseline(past)
    totals, weights = (
        pd.DataFrame(last.weighted(values.T).T).groupby(past_series[is_last]).sum().reindex(series).to_numpy()
        for values in (last.task.perfect(last.y), np.ones(len(last)))
    )
    means: Values = np.divide(totals, weights, out=np.tile(usual, (len(series), 1)), where=weights > 0)
    return np.reshape(means, (len(series), *usual.shape))
