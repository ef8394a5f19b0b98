"""Rows of predictions that repeat one case, as those of a repeated cross-validation do."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from splitsize_core.arrays import Rows, Values
from splitsize_core.datasets.dataset import Dataset
from splitsize_core.datasets.predictions.item_scores import ITEM_WORDS
from splitsize_core.tables.columns import ColumnReader
from splitsize_core.tables.names import name_words, named_like_id

# A column with fewer values is a category, such as a fold or a region.
_LEAST_CASES = 20
_MOST_REPEATS = 200
# The repeats must raise the score's variance by this factor, and by this many standard errors.
_LEAST_EFFECT, _STANDARD_ERRORS = 1.1, 3.5


class Cases(NamedTuple):
    column: str | None
    """None where only the order of the rows shows them."""
    of_row: Rows


def find_cases(dataset: Dataset, merit: Callable[[], Values]) -> Cases | None:
    """The cases within which the models do most alike, if they do so beyond chance.

    `merit` gives how well the models do on each row, as a deviation from the mean.
    """
    merit = cache(merit)
    for candidates in (_by_column(dataset), _by_order(dataset.y)):
        effects = [(_design_effect(cases.of_row, merit()), cases) for cases in candidates]
        effect, cases = max(effects, key=lambda found: found[0], default=(1.0, None))
        if effect >= _LEAST_EFFECT:
            return cases
    return None


def _design_effect(case: Rows, merit: Values) -> float:
    """The variance of the mean over whole cases, divided by that over single rows. It is 1 where chance explains it."""
    sums, squares, fourths = (np.bincount(case, merit**power) for power in (1, 2, 4))
    excess = (sums**2 - squares).sum()
    is_clear = excess > _STANDARD_ERRORS * np.sqrt(2 * max((squares**2 - fourths).sum(), 0)) > 0
    return float(1 + excess / squares.sum()) if is_clear else 1.0


def _by_column(dataset: Dataset) -> Iterator[Cases]:
    """A column that is named like a key, or one that has the same actual value in all the rows of each of its own."""
    reader, y = ColumnReader(dataset.table, dataset.choices), dataset.y
    for name in dataset.table.cells.columns:
        if name in dataset.features or name in dataset.choices.pick(("target", "segment", "weight")).values():
            continue
        if not _LEAST_CASES <= reader.cells(name).nunique() < len(reader.rows):
            continue
        case = reader.labels(name, dataset.source_rows).codes.astype(np.intp)
        # A row without a key is a case of its own.
        case = pd.factorize(np.where(case < 0, -1 - np.arange(len(case)), case))[0]
        sizes = np.bincount(case)
        if len(sizes) < _LEAST_CASES:
            continue
        if named_like_id(name) or ITEM_WORDS & set(name_words(name)):
            yield Cases(name, case)
        elif _fixes(case, y):
            # A column that was worked out from the target, such as its logarithm or an error, fixes it too.
            column = reader.read(name)
            is_measure = column.kind == "number" and (column.values % 1 > 0).any()
            if not is_measure and (sizes.min() == sizes.max() or len(sizes) > len(np.unique(y))):
                yield Cases(name, case)


def _by_order(y: Values) -> Iterator[Cases]:
    """Actual values that start over several times, or that each stand several times in a row."""
    place = np.arange(len(y))
    repeats = [count for count in range(min(_MOST_REPEATS, len(y) // 2), 1, -1) if len(y) % count == 0]
    rounds = next((count for count in repeats if (y.reshape(count, -1) == y[: len(y) // count]).all()), None)
    if rounds and len(y) // rounds >= _LEAST_CASES and not _is_regular(y[: len(y) // rounds]):
        yield Cases(None, place % (len(y) // rounds))
    runs = next((count for count in repeats if (y[::count] == y.reshape(-1, count).T).all()), None)
    if runs and len(y) // runs >= _LEAST_CASES and not _is_regular(y[::runs]):
        yield Cases(None, place // runs)


def _is_regular(y: Values) -> bool:
    """Whether the values are sorted or follow a short cycle, and so would repeat whatever the cases."""
    is_sorted = np.count_nonzero(np.diff(y)) < len(np.unique(y)) < _LEAST_CASES
    return bool(is_sorted) or any((y[step:] == y[:-step]).all() for step in range(1, _LEAST_CASES // 2))


def _fixes(case: Rows, y: Values) -> bool:
    of_case = np.empty(case.max() + 1, dtype=y.dtype)
    of_case[case] = y
    return bool(y.min() < y.max() and (of_case[case] == y).all())
