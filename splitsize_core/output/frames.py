"""A study's rows as DataFrames, for work in Python."""

import numpy as np
import pandas as pd

from splitsize_core.data import Dataset

DROPPED_CLASS = -1


def features_and_target(dataset: Dataset) -> tuple[pd.DataFrame, pd.Series]:
    every_row = np.arange(len(dataset.table.cells))
    features = dataset.features.set_axis(dataset.source_rows).reindex(every_row)
    for name in features.select_dtypes("datetime").columns:
        features[name] = (features[name] - pd.Timestamp(0)) / pd.Timedelta(days=1)
    missing = DROPPED_CLASS if dataset.summary.classes else np.nan
    target = pd.Series(dataset.y, index=dataset.source_rows, name=dataset.summary.target)
    return features, target.reindex(every_row, fill_value=missing)
