"""The segments that a score is wanted for, from any column."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from splitsize_core.arrays import Rows
from splitsize_core.datasets.dataset import Dataset
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.settings import Settings
from splitsize_core.tables.columns import ColumnReader
from splitsize_core.tables.table import find_column
from splitsize_core.wording import counted, listed, quoted

MOST_LEVELS = 200
# A segment with fewer rows gives no usable interval.
LEAST_SEGMENT_ROWS = 30
MISSING, POOLED = "(missing)", "(small segments)"


@dataclass(frozen=True, eq=False)
class Segments:
    names: list[str]
    """The largest first."""
    of_row: Rows
    notices: tuple[Notice, ...]


def read_segments(dataset: Dataset, settings: Settings) -> Segments | None:
    if settings.segment is None:
        return None
    name = find_column(dataset.table, settings.segment)
    if name == dataset.summary.target:
        raise SplitsizeError(f'"{name}" is the target, so it cannot also give the segments. Choose another column.')
    values = pd.Series(ColumnReader(dataset.table, settings).labels(name, dataset.source_rows))
    labels = values.astype("str").fillna(MISSING)
    rows = labels.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    if len(rows) > MOST_LEVELS:
        raise SplitsizeError(
            f'"{name}" has {len(rows):,} different values, which is too many to be segments; the limit is '
            f"{MOST_LEVELS}. Choose a column such as a region, or group its values first."
        )
    names = list(rows.index[rows >= LEAST_SEGMENT_ROWS])
    if not names:
        raise SplitsizeError(
            f'No value of "{name}" has {LEAST_SEGMENT_ROWS} rows. Choose a column with larger segments.'
        )
    small, notices = list(rows.index.difference(names, sort=False)), []
    if len(small) > 1:
        message = (
            f"{counted(len(small), 'segment')} of {quoted(name)} have under {LEAST_SEGMENT_ROWS} rows each, and are "
            f"scored as one, with {rows[small].sum():,} rows: {listed(small)}."
        )
        notices.append(Notice("segments_pooled", message, (name,)))
    of_row = pd.Index(names).get_indexer(labels)
    of_row[of_row < 0] = len(names)
    rest = [POOLED] if len(small) > 1 else small
    return Segments([*names, *rest], np.asarray(of_row, dtype=np.intp), tuple(notices))
