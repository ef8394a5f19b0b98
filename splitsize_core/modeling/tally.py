"""A metric reduced to sums over rows, so that thousands of resamples are scored at once.

Sorting and ties are dealt with once, when each row is given its cells. Scoring a resample is then only
adding rows into cells and a short formula over the totals.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from splitsize_core.arrays import Rows, Values


@dataclass(frozen=True, eq=False)
class Tally:
    cells: Rows
    """A line for each thing that rows count towards, holding the cell that each row goes into."""
    width: int
    formula: Callable[[Values], Values]
    """Totals, a line for each resample, to scores."""
    amounts: Values | None = None
    """What each row adds to its cells, where that is not 1."""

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
        places = self.cells.take(drawn, axis=1)
        places += np.arange(resamples) * self.width
        amounts = None if self.amounts is None else self.amounts.take(drawn, axis=1).ravel()
        totals = np.bincount(places.ravel(), amounts, minlength=resamples * self.width)
        return totals.reshape(resamples, self.width)

    def by_unit(self, unit_of_row: Rows, units: int) -> sparse.csc_array:
        """The matrix that turns weights, a line for each unit and a column for each resample, into totals."""
        amounts = np.ones(self.cells.size) if self.amounts is None else self.amounts.ravel()
        places = (self.cells.ravel(), np.tile(unit_of_row, len(self.cells)))
        return sparse.csc_array((amounts, places), shape=(self.width, units))


def sums(columns: Sequence[Values], formula: Callable[..., Values]) -> Tally:
    """A tally whose formula takes the number of rows, then the sum of each column."""
    rows = len(columns[0])
    amounts = np.vstack([np.ones(rows), *columns])
    cells = np.repeat(np.arange(len(amounts))[:, None], rows, axis=1)
    return Tally(cells, len(amounts), lambda totals: formula(*totals.T), amounts)


def mean_of(tallies: Sequence[Tally]) -> Tally:
    """The average of several counting tallies over the same rows."""
    starts = np.cumsum([0, *(tally.width for tally in tallies)])
    placed = list(zip(tallies, starts, strict=False))

    def formula(totals: Values) -> Values:
        scores = [tally.formula(totals[:, start : start + tally.width]) for tally, start in placed]
        return np.asarray(np.mean(scores, axis=0))

    cells = np.vstack([tally.cells + start for tally, start in placed])
    return Tally(cells, int(starts[-1]), formula)


def average(values: Values) -> Tally:
    return sums([values], lambda rows, total: total / rows)
