"""Whether a held-out part differs from training by more than a random split would, and by enough to matter.

Each column is cut into bins, and the bins are joined into sets: one level, all values up to a cut, both tails, or
the missing ones. Each set's share of the rows is compared between the parts.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from scipy import sparse

from splitsize_core.api.audit.parts import TRAIN
from splitsize_core.api.audit.rows import SplitRows
from splitsize_core.arrays import Rows, Values
from splitsize_core.results.audit_record import FALSE_ALARMS
from splitsize_core.tables.cells import sample_positions
from splitsize_core.tables.columns import Column

LEAST_SIZE = 0.12
"""Cohen's h of the set that differs most. A normal column reaches it when it moves by 0.15 SD."""
MOST_ROWS = 10_000
"""The most rows sampled from each part. With so many, a shift of LEAST_SIZE is almost always detected."""
PERMUTATIONS = 999

_CUTS = (0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_MOST_LEVELS = 30


@dataclass(frozen=True, eq=False)
class BinnedColumn:
    column: Column
    codes: Rows
    """Each row's bin. The last is for missing values."""
    tops: Values
    """A category's commonest levels, or the highest value in each bin but the last two."""

    @classmethod
    def of(cls, column: Column) -> "BinnedColumn":
        if column.kind == "category":
            tops = pd.Series(column.values).value_counts().index[:_MOST_LEVELS].to_numpy()
            codes = column.values.set_categories(tops).codes.astype(np.intp)
            codes[codes < 0] = len(tops)
        else:
            known = np.sort(column.values[~column.missing])
            tops = np.unique(known[(np.array(_CUTS) * len(known)).astype(int)]) if len(known) else known
            # A column that is nearly always at its highest value needs a cut just below that.
            below = known[known < known[-1]] if len(known) else known
            tops = tops if not len(below) or tops[-1] < known[-1] else np.union1d(tops[:-1], below[-1:])
            codes = np.searchsorted(tops, column.values)
        return cls(column, np.where(column.missing, len(tops) + 1, codes), tops)

    @property
    def bins(self) -> int:
        return len(self.tops) + 2

    def sets(self) -> Values:
        """A line for each bin and a column for each set, which is 1 where the set holds the bin."""
        bins = np.arange(self.bins)
        if self.column.kind == "category":
            return np.eye(self.bins)
        last = self.bins - 2
        up_to = [bins <= cut for cut in range(last + 1)]
        middles = [(bins > cut) & (bins < last - cut) for cut in range(last // 2)]
        return np.column_stack([*up_to, *middles]).astype(float)

    def shares(self, rows: Values) -> Values:
        counts = np.bincount(self.codes[rows], minlength=self.bins)
        return np.asarray(counts / counts.sum())


@dataclass(frozen=True, eq=False)
class Shift:
    binned: BinnedColumn
    part: int
    size: float
    """Cohen's h."""
    p_value: float
    """Adjusted for every column and part that was compared."""


def cohens_h(first: Values, second: Values) -> Values:
    """The difference between two shares, on a scale where it is as easy to detect near 0 as near a half."""
    return np.asarray(2 * np.abs(np.arcsin(np.sqrt(first.clip(0, 1))) - np.arcsin(np.sqrt(second.clip(0, 1)))))


def find_shifts(rows: SplitRows, columns: list[BinnedColumn], part: int, units: Rows | None) -> list[Shift]:
    """The largest first. `units` marks rows that the split moved together, such as a subject's."""
    sides = [np.flatnonzero(rows.part == each) for each in (TRAIN, part)]
    sample = np.concatenate([side[sample_positions(len(side), MOST_ROWS)] for side in sides])
    inside = rows.part[sample] == part
    rng = np.random.default_rng([rows.settings.seed, part])
    p_values = adjusted_p_values(columns, sample, inside, units, rng)
    shifts = []
    for binned, adjusted in zip(columns, p_values, strict=True):
        adjusted = np.minimum(adjusted * len(rows.held_out), 1)
        sizes = cohens_h(*(binned.shares(side) @ binned.sets() for side in sides))
        found = (adjusted <= FALSE_ALARMS) & (sizes >= LEAST_SIZE)
        if found.any():
            shifts.append(Shift(binned, part, float(sizes[found].max()), float(adjusted[found].min())))
    return sorted(shifts, key=lambda shift: -shift.size)


def adjusted_p_values(
    columns: list[BinnedColumn], sample: Rows, inside: Values, units: Rows | None, rng: np.random.Generator
) -> list[Values]:
    """For each column's sets. `inside` tells which rows of `sample` are held out."""
    if not columns:
        return []
    if units is None:
        return _exact(columns, sample, inside)
    return _permuted(columns, sample, inside, pd.factorize(units[sample])[0], rng)


def _exact(columns: list[BinnedColumn], sample: Rows, inside: Values) -> list[Values]:
    """Fisher's exact test of each set, with Bonferroni's correction."""
    # Importing scipy.stats takes half a second.
    from scipy.stats import hypergeom

    rows, held_out, p_values, tests = len(sample), int(inside.sum()), [], 0

    @cache  # The columns of a wide table ask for the same few counts again and again.
    def two_sided(found: int, everywhere: int) -> float:
        # The upper tail is the lower tail of the rows outside the set, which SciPy adds up sooner.
        tails = hypergeom.cdf([found, held_out - found], rows, [everywhere, rows - everywhere], held_out)
        return float(2 * tails.min())

    for binned in columns:
        everywhere, found = (
            (np.bincount(binned.codes[some], minlength=binned.bins) @ binned.sets()).astype(int)
            for some in (sample, sample[inside])
        )
        p_values.append(
            np.array([two_sided(*counts) for counts in zip(found.tolist(), everywhere.tolist(), strict=True)])
        )
        tests += int(np.count_nonzero((everywhere > 0) & (everywhere < rows)))
    return [np.minimum(adjusted * max(tests, 1), 1) for adjusted in p_values]


def _permuted(
    columns: list[BinnedColumn], sample: Rows, inside: Values, units: Rows, rng: np.random.Generator
) -> list[Values]:
    """A permutation test that reassigns whole units to the parts, adjusted by Westfall and Young's maxT method."""
    sizes = np.bincount(units)
    given = np.bincount(units, inside) > 0
    deals = np.column_stack([given, *(rng.permutation(given) for _ in range(PERMUTATIONS))]).astype(np.float32)
    held_out = sizes.astype(np.float32) @ deals
    statistics = []
    for binned in columns:
        ones = np.ones(len(sample), dtype=np.float32)
        counts = sparse.csr_array((ones, (binned.codes[sample], units)), shape=(binned.bins, len(sizes)))
        found, everywhere = binned.sets().T @ (counts @ deals), binned.sets().T @ counts.sum(axis=1)
        gaps = cohens_h(found / held_out, (everywhere[:, None] - found) / (len(sample) - held_out))
        statistics.append(gaps / np.maximum(np.sqrt(np.square(gaps).mean(axis=1, keepdims=True)), np.finfo(float).eps))
    largest = np.max([each.max(axis=0) for each in statistics], axis=0)
    return [(largest >= each[:, :1]).mean(axis=1) for each in statistics]
