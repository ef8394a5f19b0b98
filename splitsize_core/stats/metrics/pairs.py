"""AUC as Mann and Whitney's count of pairs, for all classes and many resamples at once.

Unweighted counts stay whole numbers, in their own type, so scores are exact and narrow types are quick.
"""

import math

import numpy as np
from scipy import sparse

from splitsize_core.arrays import Rows, Values
from splitsize_core.stats.metrics.tally import Tally


def area_under_curve(y: Values, predictions: Values) -> Tally:
    """Of the positive class's scores, or the mean over the classes present, each against the rest.

    A class's rows are put in steps from its highest score down. Each step has a cell for its own rows, and two for
    other rows: those above it but below the step before, and those tied with it. Rows below the last step beat
    none and are not counted, which with many classes spares most of the work.
    """
    if predictions.ndim == 1:
        rankings = [_steps(y == 1, predictions)]
    else:
        rankings = [_steps(y == label, predictions[:, label]) for label in np.unique(y)]
    own, own_sizes, others, other_sizes = (np.concatenate(part) for part in zip(*rankings, strict=True))
    steps = np.array([len(sizes) for _, sizes, _, _ in rankings])
    # Where all classes are scored, their own rows are all the rows. Otherwise the negatives are needed too.
    rest = np.flatnonzero(y != 1) if predictions.ndim == 1 else np.arange(0)
    count, firsts = len(own_sizes), steps.cumsum() - steps
    if not other_sizes[:, 1].any():
        other_sizes = other_sizes[:, :1]
    by_class = _cells(np.arange(count), steps, count)

    def formula(totals: Values) -> Values:
        totals = np.ascontiguousarray(totals.T)
        inside, outside = totals[:count], totals[count:-1].reshape(count, -1, totals.shape[1])
        beaten_by = _running_totals(outside, firsts, steps)
        # Twice the pairs of 2¹⁶ rows fit in 32 bits.
        wide = np.uint32 if totals.dtype == np.uint16 else np.float64 if totals.dtype.kind == "f" else np.int64
        # Rows above count twice, and tied rows once. Without ties, a step's first cell is also its last.
        twice_beaten = np.add(beaten_by[:, 0], beaten_by[:, -1], dtype=wide, casting="unsafe")
        twice_lost = by_class @ np.multiply(inside, twice_beaten, dtype=wide, casting="unsafe")
        positives = (by_class @ inside).astype(float)
        pairs = positives * (positives.sum(axis=0) + totals[-1] - positives)
        return np.asarray(((pairs - twice_lost / 2) / pairs).mean(axis=0))

    sizes = np.concatenate([own_sizes, other_sizes.ravel(), [len(rest)]])
    return Tally(_cells(np.concatenate([own, others, rest]), sizes, len(y)), len(sizes), formula)


def _steps(is_own: Values, scores: Values) -> tuple[Rows, Rows, Rows, Rows]:
    """The class's rows in order and how many each step has, then the same for the others' two cells."""
    scores = np.negative(scores, dtype=float)
    own = np.flatnonzero(is_own)
    if not len(own):
        return own, np.zeros(1, dtype=np.intp), own, np.zeros((1, 2), dtype=np.intp)
    own = own[scores[own].argsort()]
    others = np.flatnonzero(~is_own & (scores <= scores[own[-1]]))
    others = others[scores[others].argsort()]
    places, ranked = scores[own], scores[others]
    above, not_below = ranked.searchsorted(places, "left"), ranked.searchsorted(places, "right")
    # Neighbours with no other row between them share a step.
    is_last = np.ones(len(own), dtype=bool)
    is_last[:-1] = above[:-1] + not_below[:-1] != above[1:] + not_below[1:]
    lasts = np.flatnonzero(is_last)
    ends = np.column_stack([above[lasts], not_below[lasts]]).ravel()
    return own, _sizes(lasts + 1), others, _sizes(ends).reshape(-1, 2)


def _sizes(ends: Rows) -> Rows:
    sizes = ends.copy()
    sizes[1:] -= ends[:-1]
    return sizes


def _cells(members: Rows, sizes: Rows, rows: int) -> sparse.csr_array:
    """A line for each cell, which takes the next `sizes` of the members."""
    ones = np.ones(len(members), dtype=np.uint8)
    return sparse.csr_array((ones, members, np.r_[0, sizes.cumsum()]), shape=(len(sizes), rows))


def _running_totals(counts: Values, firsts: Rows, steps: Rows) -> Values:
    """Down the steps and their cells, starting again with each class.

    NumPy adds up one number at a time here, so neighbouring resamples are read as one long number. What
    overflows into a neighbour on the way is taken out again with the earlier classes' totals.
    """
    lines = counts.reshape(-1, counts.shape[2])
    if counts.dtype.kind == "u":
        lines = lines.view(f"u{math.gcd(lines[0].nbytes, 8)}")
    running = lines.cumsum(axis=0, dtype=lines.dtype)
    if len(firsts) > 1:
        starts = firsts * counts.shape[1]
        running -= np.repeat(running[starts] - lines[starts], steps * counts.shape[1], axis=0)
    return np.asarray(running.view(counts.dtype).reshape(counts.shape))
