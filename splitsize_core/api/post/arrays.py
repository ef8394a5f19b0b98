"""A dataset from features and labels that the caller has already chosen."""

import hashlib
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from splitsize_core.datasets.dataset import Dataset, make_dataset
from splitsize_core.datasets.selection import Selection
from splitsize_core.errors import SplitsizeError
from splitsize_core.settings import MAX_CLASSES, Settings
from splitsize_core.tables.columns import ColumnReader
from splitsize_core.tables.reading.header import unique_names
from splitsize_core.tables.reading.typed_tables import fingerprint, from_polars, read_frame
from splitsize_core.tables.table import Table
from splitsize_core.tasks import Outcome, task_for


def dataset_from_arrays(X: Any, y: Any) -> Dataset:
    """Every row and column of `X`, unchecked, to classify `y`. The greater of two labels is positive."""
    X, y = from_polars(X), from_polars(y)
    if not isinstance(X, pd.DataFrame):
        X = X.toarray() if hasattr(X, "toarray") else X
        if np.ndim(X) not in (1, 2):
            raise SplitsizeError("X must be a table, with one row for each label.")
        X = pd.DataFrame(X).rename(columns=lambda name: f"column_{name + 1}" if isinstance(name, int) else name)
    if 0 in X.shape:
        raise SplitsizeError("X is empty. Give it at least one column, and one row for each label.")
    outcome = _classes(y, len(X))
    grid = read_frame(X)
    names, _ = unique_names(grid.headers or ())
    table = Table("data", fingerprint(grid), grid.cells.set_axis(names, axis=1), grid.headers, grid.reading)
    labels = repr(outcome.classes).encode() + outcome.y.tobytes()
    table = replace(table, sha256=hashlib.sha256(table.sha256.encode() + labels).hexdigest())
    declared = [name for name, dtype in zip(names, X.dtypes, strict=True) if isinstance(dtype, pd.CategoricalDtype)]
    settings = Settings(target="y", kinds=dict.fromkeys(declared, "category"))
    reader, selection = ColumnReader(table, settings), Selection(table)
    columns = [reader.read(name) for name in names]
    features = pd.DataFrame({column.name: column.values for column in columns}, copy=False)
    return make_dataset(table, selection, settings, outcome, features, {column.name: column.kind for column in columns})


def _classes(y: Any, rows: int) -> Outcome:
    labels = np.asarray(y, dtype=None if hasattr(y, "dtype") else object)
    labels = labels[:, 0] if labels.ndim == 2 and labels.shape[1] == 1 else labels
    if labels.shape != (rows,):
        raise SplitsizeError(f"X has {rows:,} rows but y has {labels.size:,} labels. Give one label for each row.")
    codes, distinct = pd.factorize(labels, sort=True)
    if (codes < 0).any():
        raise SplitsizeError(f"y has no label at position {(codes < 0).argmax()}. Drop the rows that lack one.")
    if not 2 <= len(distinct) <= MAX_CLASSES:
        found = "only one class" if len(distinct) == 1 else f"{len(distinct):,} different values"
        raise SplitsizeError(f"y has {found}. Give it from 2 to {MAX_CLASSES} classes.")
    task = task_for(distinct)
    if len(set(task.labels)) < len(distinct):
        raise SplitsizeError("y holds the same label both as a number and as text. Give its labels one type.")
    return Outcome(task, codes)
