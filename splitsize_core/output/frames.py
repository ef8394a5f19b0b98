"""A study's rows as DataFrames, for work in Python."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from splitsize_core.data import Dataset
from splitsize_core.modeling.own_data import own_labels
from splitsize_core.scheduling.measure import HeldOut

DROPPED_CLASS = -1


class SplitParts(NamedTuple):
    """A single split's rows. `validation` is empty where there are two parts."""

    train: pd.DataFrame
    validation: pd.DataFrame
    test: pd.DataFrame


def features_and_target(dataset: Dataset) -> tuple[pd.DataFrame, pd.Series]:
    every_row = np.arange(len(dataset.table.cells))
    features = dataset.features.set_axis(dataset.source_rows).reindex(every_row)
    for name in features.select_dtypes("datetime").columns:
        features[name] = (features[name] - pd.Timestamp(0)) / pd.Timedelta(days=1)
    missing = DROPPED_CLASS if dataset.summary.classes else np.nan
    target = pd.Series(dataset.y, index=dataset.source_rows, name=dataset.summary.target)
    return features, target.reindex(every_row, fill_value=missing)


def input_rows(dataset: Dataset, given: pd.DataFrame | None) -> pd.DataFrame:
    """The user's own DataFrame. A file's cells are text, so its used columns are given as the study read them."""
    if given is not None:
        return given
    cells = dataset.table.cells
    read = dataset.features.set_axis(dataset.source_rows)
    if not dataset.summary.classes:
        read = read.assign(**{f"{dataset.summary.target}": dataset.y})
    return cells.assign(**dict(read.reindex(cells.index).items()))


def predictions_table(dataset: Dataset, index: pd.Index, held_out: HeldOut) -> pd.DataFrame:
    in_input_order = np.argsort(held_out.rows)
    values, labels = held_out.predictions[in_input_order].astype(float), own_labels(dataset)
    if len(labels) == 2:
        values = np.column_stack([1 - values, values])
    rows = index[dataset.source_rows[held_out.rows[in_input_order]]]
    return pd.DataFrame(values, index=rows, columns=labels if len(labels) else [dataset.summary.target])
