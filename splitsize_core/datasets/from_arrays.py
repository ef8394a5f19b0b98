"""scikit-learn's X and y as one table."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from splitsize_core.errors import SplitsizeError

_USUAL_NAME = "target"


def as_one_frame(X: Any, y: Any) -> tuple[pd.DataFrame, str]:
    """The table, under the index of X or else of y, and the name of its target column. Rows pair by position."""
    if sparse.issparse(X):
        raise SplitsizeError("X is a sparse matrix. Give a DataFrame or a dense array, such as X.toarray().")
    if np.ndim(X) != 2:
        raise SplitsizeError("X must be a DataFrame or an array with a line for each row, or else the path of a file.")
    if np.ndim(y) == 0:
        raise SplitsizeError(f"An array has no column {y!r}. Give the targets themselves, as in analyze(X, y).")
    if np.ndim(y) > 2 or (np.ndim(y) == 2 and np.shape(y)[1] != 1):
        raise SplitsizeError(f"y must be one column of targets, not an array of shape {np.shape(y)}.")
    if len(y) != len(X):
        raise SplitsizeError(f"y has {len(y):,} rows, but X has {len(X):,}. They must match, row for row.")
    frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X).add_prefix("x").infer_objects()
    targets = y.iloc[:, 0] if isinstance(y, pd.DataFrame) else y
    if not isinstance(targets, pd.Series):
        targets = pd.Series(targets if np.ndim(targets) == 1 else np.ravel(targets), index=frame.index)
    elif not isinstance(X, pd.DataFrame):
        frame = frame.set_axis(targets.index)
    elif not targets.index.equals(frame.index) and set(targets.index) == set(frame.index):
        raise SplitsizeError(
            "X and y have the same index in another order, so their rows would be paired wrongly. "
            "Give y.loc[X.index], or y.to_numpy() to pair them by position."
        )
    name, taken = _USUAL_NAME if targets.name is None else str(targets.name), [str(column) for column in frame.columns]
    if name in taken and np.array_equal(frame.iloc[:, taken.index(name)].astype("str"), targets.astype("str")):
        raise SplitsizeError(
            f'X still holds the target column "{name}", which would give the answer away. Drop it from X.'
        )
    while name.casefold() in map(str.casefold, taken):
        name += "_"
    return frame.assign(**{name: targets.array}), name
