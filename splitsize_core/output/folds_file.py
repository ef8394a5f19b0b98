"""The advised folds, as a table of every row."""

import numpy as np
import pandas as pd

from splitsize_core.advice.findings import Findings
from splitsize_core.data import Dataset
from splitsize_core.output.spreadsheets import safe_csv
from splitsize_core.sampling.cross_validation import CrossValidation


def cross_validation(study: Findings, dataset: Dataset) -> CrossValidation:
    """A single split keeps all its rows, so only the other two strategies follow the window."""
    window = study.window.rows if study.window and study.strategy.folds else None
    return CrossValidation(dataset, study.settings, study.strategies.test_split(study.strategy.name), window)


def folds_table(study: Findings, dataset: Dataset) -> pd.DataFrame:
    """The fold of every row read, numbered from 1 below the header. "train" rows are never held out."""
    cv = cross_validation(study, dataset)
    fold = np.full(len(dataset.table.cells), "dropped", dtype=object)
    for train in (cv.rows, *(train for train, _ in cv.split())):
        fold[train] = "train"
    fold[cv.test] = "test"
    for number, (_, held_out) in enumerate(cv.split(), start=1):
        fold[held_out] = str(number)
    return pd.DataFrame({"row": np.arange(len(fold)) + 1, "fold": fold})


def folds_csv(study: Findings, dataset: Dataset) -> bytes:
    return safe_csv(folds_table(study, dataset))[0]
