"""A metric reduced to sums over rows, so that thousands of resamples are scored at once.

Sorting and ties are dealt with once, when each row is given its cells. Scoring a resample is then only
adding rows into cells and a short formula over the totals.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from splitsize_core.arrays import Floats, Rows, Values

_TINY = np.finfo(float).tiny


@dataclass(frozen=True, eq=False)
class Tally:
    cells: Rows | sparse.csr_array
    """Says which totals (cells) each data row is added to, in one of two forms.

    An array has a column for each data row, which holds the numbers of that row's cells. A sparse matrix, used where a
    row adds to many cells, has a line for each cell with a 1, or the weight, for each of its rows.
    """
    width: int
    formula: Callable[[Values], Values]
    """Turns the cells' totals, with a line for each resample, into one score for each resample."""
    amounts: Values | None = None
    """What each row adds to its cells, where that is not 1."""
    weighted_formula: Callable[[Values], Values] | None = None
    """In place of `formula` where rows have weights, if that one takes only whole counts."""

    def weighted(self, weights: Floats | None) -> "Tally":
        """The tally in which each row adds its weight times as much. Every resample of it is weighted too."""
        if weights is None:
            return self
        formula = self.weighted_formula or self.formula
        if isinstance(self.cells, sparse.csr_array):
            entries = weights[self.cells.indices], self.cells.indices, self.cells.indptr
            return replace(self, formula=formula, cells=sparse.csr_array(entries, shape=self.cells.shape))
        amounts = np.ones(self.cells.shape) if self.amounts is None else self.amounts
        return replace(self, formula=formula, amounts=amounts * weights)

    @property
    def is_matrix(self) -> bool:
        return isinstance(self.cells, sparse.csr_array)

    def finish(self, totals: Values) -> Values:
        """Scores, NaN where a resample has none."""
        with np.errstate(divide="ignore", invalid="ignore"):
            scores = self.formula(totals)
        return np.where(np.isfinite(scores), scores, np.nan)

    def score(self) -> float:
        every_row = np.arange(self.cells.shape[1])[:, None]
        return float(self.finish(self.totals_of_rows(every_row))[0])

    def totals_of_rows(self, drawn: Rows) -> Values:
        """Totals for drawn rows, given as a column for each resample."""
        resamples = drawn.shape[1]
        if isinstance(self.cells, sparse.csr_array):
            weights = np.column_stack([np.bincount(rows, minlength=self.cells.shape[1]) for rows in drawn.T])
            return np.asarray((self.cells @ weights).T)
        places = self.cells.take(drawn, axis=1)
        places += np.arange(resamples) * self.width
        amounts = None if self.amounts is None else self.amounts.take(drawn, axis=1).ravel()
        totals = np.bincount(places.ravel(), amounts, minlength=resamples * self.width)
        return totals.reshape(resamples, self.width)

    def by_unit(self, unit_of_row: Rows, units: int, count_dtype: DTypeLike = np.intp) -> sparse.sparray:
        """The matrix that turns weights, a line for each unit and a column for each resample, into totals.

        `count_dtype` must be able to hold the number of rows in any resample. A narrower type is quicker.
        """
        if isinstance(self.cells, sparse.csr_array):
            dtype = float if self.cells.dtype.kind == "f" else count_dtype
            entries = self.cells.data.astype(dtype), unit_of_row[self.cells.indices], self.cells.indptr.copy()
            matrix = sparse.csr_array(entries, shape=(self.width, units))
            if units < len(unit_of_row):
                matrix.sum_duplicates()
            return matrix
        amounts = np.ones(self.cells.size) if self.amounts is None else self.amounts.ravel()
        places = (self.cells.ravel(), np.tile(unit_of_row, len(self.cells)))
        return sparse.csc_array((amounts, places), shape=(self.width, units))


def sums(columns: Sequence[Values], formula: Callable[..., Values]) -> Tally:
    """A tally whose formula takes the number of rows, then the sum of each column."""
    rows = len(columns[0])
    amounts = np.vstack([np.ones(rows), *columns])
    cells = np.repeat(np.arange(len(amounts))[:, None], rows, axis=1)
    return Tally(cells, len(amounts), lambda totals: formula(*totals.T), amounts)


def ratio(part: Values, whole: Values) -> Values:
    """0 where both are 0."""
    return np.asarray(part / np.maximum(whole, _TINY))


def average(values: Values) -> Tally:
    return sums([values], lambda rows, total: total / rows)
