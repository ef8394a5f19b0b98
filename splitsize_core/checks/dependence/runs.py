"""Blocks of neighbouring rows, for a file whose order is all that shows which rows belong together."""

from itertools import pairwise

import numpy as np
import pandas as pd

from splitsize_core.arrays import Rows, Values
from splitsize_core.checks.dependence.order import named_like_date
from splitsize_core.checks.dependence.quick_model import MOST_COLUMNS, SAMPLE_ROWS, QuickModel, ranks_of
from splitsize_core.datasets.suspicions import Gap
from splitsize_core.tables.cells import sample_positions

BLOCKS, FEWEST_BLOCKS = 40, 10
_LEAST_BLOCK_ROWS = 6
# Every fold needs rows of each class.
_LEAST_BLOCKS_OF_A_CLASS = 5
# A cut may move by this share of a block, and by at most this many rows, to where the rows change most.
_REACH, _MOST_REACH = 0.4, 200
# Blocks are made twice as long while that raises the error by this factor.
_STILL_RISING = 1.1
# In a column that is sorted within the values of another, this share of the steps may go the other way.
_RESTARTS = 0.05
_PAIRS, _STANDARD_ERRORS = 2_000, 3.5
# With this many different values for each row, the column that a file is sorted by leaves no order of its own.
_FIXES_ORDER = 0.3


def runs_of(features: pd.DataFrame, y: Values, count: int = BLOCKS) -> Rows:
    """Each row's block. In a file that is sorted by class, each class is cut into blocks of its own."""
    count = min(count, max(len(y) // _LEAST_BLOCK_ROWS, FEWEST_BLOCKS))
    starts, is_cut = _class_starts(y), np.zeros(len(y), dtype=bool)
    for start, end in pairwise([*starts, len(y)]):
        pieces = min(max(round(count * (end - start) / len(y)), _LEAST_BLOCKS_OF_A_CLASS), end - start)
        reach = int(min(_REACH * (end - start) / pieces, _MOST_REACH))
        cuts = start + np.arange(1, pieces) * (end - start) // pieces
        is_cut[[start, *_at_greatest_change(features, y, cuts, reach)]] = True
    return np.asarray(np.cumsum(is_cut) - 1)


def gap_by_runs(model: QuickModel, features: pd.DataFrame, y: Values) -> Gap | None:
    """None where the order shows nothing: neighbours are not alike, or the target or one feature fixes the order."""
    if not _neighbours_are_alike(features, y):
        return None
    sorted_by = _sorted_by(features, y)
    fixes_order = any(features[name].nunique() >= _FIXES_ORDER * len(y) for name in sorted_by)
    if fixes_order or (y.dtype.kind == "f" and _is_sorted(y, y)):
        return None
    return model.against_blocks(runs_of(features, y), without=sorted_by)


def long_enough_runs(features: pd.DataFrame, y: Values) -> Rows:
    """Blocks that are shorter than the dependence still flatter, so they are lengthened while the score falls."""
    model, without = QuickModel(features, y), _sorted_by(features, y)
    # Rows that are spread evenly over the file keep the blocks next to each other, as they will be in the study.
    rows, count = sample_positions(len(y), SAMPLE_ROWS), BLOCKS
    blocks = runs_of(features, y, count)
    error = model.against_blocks(blocks, without=without, rows=rows).by_blocks
    while (count := count // 2) >= FEWEST_BLOCKS:
        longer = runs_of(features, y, count)
        higher = model.against_blocks(longer, without=without, rows=rows).by_blocks
        if higher < _STILL_RISING * error:
            break
        blocks, error = longer, higher
    return blocks


def _neighbours_are_alike(features: pd.DataFrame, y: Values) -> bool:
    """Whether the target, or some feature, resembles its value in the row before more than chance explains."""
    rows = sample_positions(len(y) - 1, _PAIRS)
    names = sorted(features.columns)
    columns = (pd.Series(y), *(features[names[at]] for at in sample_positions(len(names), MOST_COLUMNS)))
    for column in columns:
        pairs = ranks_of(column.iloc[np.r_[rows, rows + 1]]).reshape(2, -1)
        if pairs.std(axis=1).all() and np.min(np.corrcoef(pairs)) > _STANDARD_ERRORS / np.sqrt(len(rows)):
            return True
    return False


def _class_starts(y: Values) -> list[int]:
    """Where each class begins if the file is sorted by class, or nearly so, and otherwise only the first row."""
    changes = (np.flatnonzero(np.diff(y)) + 1).tolist() if y.dtype.kind != "f" else []
    return [0, *changes] if changes and len(changes) < 2 * len(np.unique(y)) else [0]


def _at_greatest_change(features: pd.DataFrame, y: Values, cuts: Rows, reach: int) -> Rows:
    """Move each cut to where a row differs most from the one before it, which is often where a recording begins."""
    near = cuts[:, None] + np.arange(-reach - 1, reach + 1)
    rows = features.iloc[near.ravel()][sorted(features.columns)[:MOST_COLUMNS]]
    change = np.zeros((len(cuts), 2 * reach + 1))
    for column in (*(rows[name] for name in rows), pd.Series(y[near.ravel()])):
        if column.dtype.kind in "fM":
            change += np.abs(np.diff(ranks_of(column).reshape(near.shape)))
        else:
            change += np.diff(pd.factorize(column)[0].reshape(near.shape)) != 0
    return np.asarray(cuts - reach + change.argmax(axis=1))


def _sorted_by(features: pd.DataFrame, y: Values) -> list[str]:
    """The features that the file is sorted by. Holding out a run of such a feature's values lowers any score."""
    return [name for name, column in features.items() if not named_like_date(name) and _is_sorted_feature(column, y)]


def _is_sorted_feature(column: pd.Series, y: Values) -> bool:
    if column.dtype == "category":
        codes = column.cat.codes.to_numpy()
        return _is_sorted(codes, y) or _is_sorted(pd.factorize(codes)[0], y)
    values = column.to_numpy()
    steps = np.diff(values[:SAMPLE_ROWS])
    # Dates and even steps count the rows, so they are the order itself, and no explanation of it.
    is_clock = values.dtype.kind == "M" or (steps[0] != 0 and np.mean(np.isclose(steps, steps[0])) > 0.5)
    return not is_clock and _is_sorted(values, y)


def _is_sorted(values: Values, y: Values) -> bool:
    steps = np.delete(np.diff(values), np.array(_class_starts(y)[1:], dtype=np.intp) - 1)
    up, down = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return bool(min(up, down) <= _RESTARTS * (up + down))
