"""A study's rows as DataFrames, for work in Python."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from splitsize_core.data import Dataset
from splitsize_core.modeling.own_data import own_labels
from splitsize_core.scheduling.measure import HeldOut


class SplitParts(NamedTuple):
    """A single split's rows. `validation` is empty where there are two parts."""

    train: pd.DataFrame
    validation: pd.DataFrame
    test: pd.DataFrame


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
