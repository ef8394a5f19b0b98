"""Rows that were made from their neighbours: points on a line between two others, and tight clusters.

Neighbours are looked for within the leaves of a random projection tree (Dasgupta and Freund, 2008), so the time
grows about linearly with the rows. The limits here are judgements, which benchmarks/audit.py measures.
"""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist

from splitsize_core.arrays import Rows, Values

LEAST_MADE_ROWS = 10
LEAST_MADE_SHARE = 0.03
LEAST_NOISY_COLUMNS = 3

_LEAF_ROWS, _NEIGHBOURS, _MOST_TREES = 400, 24, 16
# How far off a line a value may be, in units of its column's last digit. Whole numbers are often cut, not rounded.
_ROUNDING = 1.2
# A row counts as on a line if a fit this close would occur by chance less than once in this many tries.
_ODDS = 1e5
# A cluster is tight if the next row is this many times as far away as its own farthest row.
_TIGHT, _LOOSE = 3.0, 1.5
_NOISY_SHARE = 0.7
# The cosine from which two directions count as one line.
_IN_LINE = 0.95


def enough(made: int, rows: int) -> bool:
    return made >= max(LEAST_MADE_ROWS, LEAST_MADE_SHARE * rows)


def lie_on_a_curve(points: Values, rng: np.random.Generator) -> bool:
    """Whether most rows are in line with their two nearest neighbours, as those of a smooth time series are."""
    in_line = 0
    for leaf, near, distances in _near(points, rng):
        products = ((points[near[:, 0]] - points[leaf]) * (points[near[:, 1]] - points[leaf])).sum(axis=1)
        in_line += int((np.abs(products) > _IN_LINE * distances[:, 0] * distances[:, 1]).sum())
    return in_line > len(points) / 2


def interpolated(points: Values, steps: Values, grain: Values, rng: np.random.Generator) -> Rows:
    """Lines of three positions: a row, and the two rows between which it lies, as SMOTE (Chawla et al., 2002) makes it.

    `steps` is the unit of each column's last digit, and `grain` the usual distance from each cell to the next value.
    """
    left, found, idle = np.arange(len(points)), [np.zeros((0, 3), dtype=np.intp)], 0
    scale = np.maximum(points.std(axis=0), steps)
    for tree in range(_MOST_TREES):
        # SMOTE may have chosen its neighbours with or without scaling the columns.
        space = points[left] / scale if tree % 2 else points[left]
        lines = [_on_lines(left[leaf], left[near], points, scale, steps, grain) for leaf, near, _ in _near(space, rng)]
        new = np.concatenate([found[0], *lines])
        found.append(new)
        # The ends of a line are never taken out, and they come into view once the rows between them are gone.
        left = np.setdiff1d(left, new[:, 0])
        idle = 0 if len(new) else idle + 1
        if idle == 2 or (tree > 0 and not enough(2 * (len(points) - len(left)), len(points))):
            break
    return np.concatenate(found)


def _on_lines(rows: Rows, near: Rows, points: Values, scale: Values, steps: Values, grain: Values) -> Rows:
    """Each row is tried against the two of its neighbours that lie most nearly on opposite sides of it."""
    towards = (points[near] - points[rows, None]) / scale
    towards /= np.maximum(np.linalg.norm(towards, axis=2, keepdims=True), np.finfo(float).tiny)
    cosines = (towards @ towards.transpose(0, 2, 1)).reshape(len(rows), -1)
    first, second = (near[np.arange(len(rows)), at] for at in np.divmod(cosines.argmin(axis=1), near.shape[1]))
    line, offset = ((points[end] - points[first]) / steps for end in (second, rows))
    along = (line * offset).sum(axis=1) / np.maximum(np.square(line).sum(axis=1), 1)
    fits = (np.abs(offset - along[:, None] * line) <= _ROUNDING).all(axis=1) & (along > 0) & (along < 1)
    # A value fits by chance with a probability of 1 over the number of values that it could have had. One column is not
    # counted, because it determines `along`.
    places = np.log(np.maximum(np.abs(line) * steps / (2 * _ROUNDING * grain[rows]), 1))
    surprising = places.sum(axis=1) - places.max(axis=1) >= np.log(_ODDS)
    # Two columns are in line wherever one is a multiple of the other, as a total is of a price.
    varied = (places > 0).sum(axis=1) >= min(LEAST_NOISY_COLUMNS, points.shape[1])
    return np.column_stack([rows, first, second]).compress(fits & surprising & varied, axis=0)


def clustered(points: Values, rng: np.random.Generator) -> Rows:
    """Pairs of positions of rows that are far closer together than the other rows, as copies with noise are."""
    sample, pairs = points, [np.zeros((0, 2), dtype=np.intp)]
    # If a row has more copies than the neighbours that are examined, its cluster shows only in a smaller sample. In a
    # sample, at least half of the rows must then be in clusters.
    while (radius := _cluster_radius(sample, rng, least_share=0 if sample is points else 0.5)) is None:
        if len(sample) < 8 * 2 * _NEIGHBOURS:
            return pairs[0]
        sample = rng.permutation(sample)[: len(sample) // 8]
    for _ in range(_MOST_TREES // 2):
        for leaf, near, distances in _near(points, rng):
            row, place = np.nonzero(distances <= radius)
            pairs.append(np.column_stack([leaf[row], near[row, place]]))
    return np.concatenate(pairs)


def _cluster_radius(points: Values, rng: np.random.Generator, least_share: float) -> float | None:
    """The distance within which rows are one cluster, if tight clusters are more than dense data would have."""
    radii, loose = [], 0
    for leaf, near, distances in _near(points, rng):
        jumps = distances[:, 1:] / np.maximum(distances[:, :-1], np.finfo(float).eps)
        # Noise touches nearly every number. Rows that agree exactly in many are real cases with much in common.
        changed = (points[near[:, 0]] != points[leaf]).sum(axis=1)
        noisy = changed >= max(LEAST_NOISY_COLUMNS, _NOISY_SHARE * points.shape[1])
        tight = noisy & (jumps.max(axis=1) >= _TIGHT)
        # The last wide jump, as two copies within a cluster may be close by chance.
        last = jumps.shape[1] - 1 - (jumps[:, ::-1] >= _TIGHT).argmax(axis=1)
        radii += distances[tight, last[tight]].tolist()
        loose += int((~tight & (jumps.max(axis=1) >= _LOOSE)).sum())
    if not enough(len(radii), len(points)) or len(radii) < least_share * len(points):
        return None
    # Among uniform points in d dimensions, the next neighbour is at least r times as far away with probability r ** -d.
    # The share of loose jumps estimates d, which gives the share of tight jumps to expect by chance.
    by_chance = (loose / max(len(points) - len(radii), 1)) ** (np.log(_TIGHT) / np.log(_LOOSE))
    if len(radii) < min(5 * by_chance * len(points), 3 * loose):
        return None
    return 2 * float(np.median(radii))


def _near(points: Values, rng: np.random.Generator) -> Iterator[tuple[Rows, Rows, Values]]:
    """For each leaf of one tree: its rows, each one's nearest others in the leaf, and their distances."""
    branches = [np.arange(len(points))] if len(points) > 2 else []
    while branches:
        rows = branches.pop()
        if len(rows) > _LEAF_ROWS:
            one, other = points[rng.choice(rows, 2, replace=False)]
            branches += np.array_split(rows[np.argpartition(points[rows] @ (one - other), len(rows) // 2)], 2)
            continue
        distances = cdist(points[rows], points[rows])
        np.fill_diagonal(distances, np.inf)
        near = np.argsort(distances, axis=1)[:, : min(_NEIGHBOURS, len(rows) - 1)]
        yield rows, rows[near], np.take_along_axis(distances, near, axis=1)
