"""Classes that are bands of a number, as with a pass mark, or of a sum of numbers, as with the winner of a match."""

from itertools import pairwise

import numpy as np

from splitsize_core.arrays import Floats, Rows
from splitsize_core.checks.leaks.formulas import Match, Numbers, weighted_sums

# These thresholds were set by judgement. The leaks and the honest columns in tests/data/test_leaks.py test them.
LEAST_ROWS, LEAST_CLASS_ROWS = 30, 8
# Shares of the smaller class: those that may be mistyped, and those that may be rounded onto the cut-off.
MISTYPED, ON_THE_CUT = 0.08, 0.15
# The rows next to a cut-off on each side, as a share of the smaller class and at the least.
NEAR, LEAST_NEAR = 0.3, 6
# A cut-off runs through a crowd: the rows lie at least this densely there, compared with the middles of the classes.
# Classes that are only easy to separate have few rows between them.
# The best of many sums is more often crowded by luck than one column is.
CROWDED, CROWDED_IN_A_SUM = 0.55, 0.75
# A class that piles up on one value, such as 0, counts as only so many times denser than the other.
MOST_DENSER = 5
# Half of a tail's rows lie within this share of its length. A class of its own has its middle halfway or beyond.
TAIL_MIDDLE = 0.45
MOST_TERMS, MOST_COLUMNS, MOST_CLASSES = 5, 40, 20
# Fitted weights can separate classes that no rule made, so they need more rows. They are only fitted where least
# squares already puts all but the share PROMISING of the rows in order.
LEAST_ROWS_TO_FIT, LEAST_CLASS_ROWS_TO_FIT, PROMISING = 80, 20, 0.15
# A further column can mend a few wrong rows by luck. So the search ends once fewer than these are wrong, in number or
# as a share of the rows outside the largest class.
LEAST_MENDED, LEAST_SHARE_MENDED = 10, 0.05

_NEWTON_STEPS, _NEWTON_TOLERANCE = 25, 1e-3


def bands_of(score: Floats, y: Rows, least_crowding: float = CROWDED) -> Floats | None:
    """The class that cut-offs on the score give each row, if the classes were made that way."""
    known = np.isfinite(score)
    if known.sum() < LEAST_ROWS:
        return None
    order = _class_order(score[known], y[known])
    cuts, crowded = [], []
    for lower, upper in pairwise(order):
        below, above = np.sort(score[known & (y == lower)]), np.sort(score[known & (y == upper)])
        if (cut := _clean_cut(below, above)) is None:
            return None
        cuts.append(cut)
        if min(len(below), len(above)) >= LEAST_CLASS_ROWS:
            crowded.append(_crowding(below, above, cut) >= least_crowding or _is_a_tail(below, above, cut))
    if not crowded or np.mean(crowded) <= 0.5:
        return None
    return np.where(known, order[np.searchsorted(cuts, score)], np.nan)


def find_rule(numbers: Numbers, y: Rows) -> Match | None:
    """A few columns whose sum, difference, product or ratio is cut into the classes. The likeliest come first."""
    names = list(numbers)[:MOST_COLUMNS]
    if len(names) < 2 or not 2 <= len(np.unique(y)) <= MOST_CLASSES:
        return None
    plain = np.array([numbers[name] for name in names]).T
    for x in (plain, np.log(np.where(plain > 0, plain, np.nan))):
        wrong = len(y)
        for chosen, weights, _ in weighted_sums(x, _places(x, y)[y]):
            if len(chosen) > MOST_TERMS or wrong < max(
                LEAST_MENDED, LEAST_SHARE_MENDED * (len(y) - np.bincount(y).max())
            ):
                break
            complete = np.isfinite(x[:, chosen]).all(axis=1)
            part, classes = x[:, chosen], y[complete]
            astray = _misplacement(part[complete] @ weights, classes)
            wrong = int(np.count_nonzero(astray))
            if len(chosen) < 2 or wrong > PROMISING * len(classes):
                continue
            # Rounded, so that equal sums are equal as floating-point numbers too.
            fitted = bands_of((part @ np.sign(weights)).round(9), y, CROWDED_IN_A_SUM)
            sound = astray <= PROMISING * len(classes)
            if (
                fitted is None
                and (refined := _logistic_weights(part[complete][sound], classes[sound], weights)) is not None
            ):
                fitted = bands_of(part @ refined, y, CROWDED_IN_A_SUM)
            if fitted is not None:
                return Match(tuple(sorted(names[at] for at in chosen)), fitted)
    return None


def _class_order(score: Floats, y: Rows) -> Rows:
    classes = np.flatnonzero(np.bincount(y))
    return classes[np.argsort([np.median(score[y == label]) for label in classes], kind="stable")]


def _clean_cut(below: Floats, above: Floats) -> float | None:
    """The highest score of the lower class, if the rows on the wrong side of it look like typing errors.

    Typing errors fall anywhere, while noise puts its errors next to the cut-off.
    """
    values = np.union1d(below, above)
    errors = len(below) - np.searchsorted(below, values, "right") + np.searchsorted(above, values, "right")
    at, fewer = int(errors.argmin()), min(len(below), len(above))
    cut = float(values[at])
    wrong = np.concatenate([below[below > cut], above[above <= cut]])
    both = np.sort(np.concatenate([below, above]))
    # Rounding can leave both classes on one value at the border, which is no error unless many rows have it.
    border = max(values[at : at + 2], key=lambda value: np.sum(wrong == value))
    if border in below and border in above and np.sum(both == border) <= ON_THE_CUT * fewer:
        wrong = wrong[wrong != border]
    if len(wrong) > MISTYPED * fewer or at == len(values) - 1:
        return None
    low, high = _near(both, cut, fewer)
    near, wrong_near = np.sum((both >= low) & (both <= high)), np.sum((wrong >= low) & (wrong <= high))
    far_rate = (len(wrong) - wrong_near) / max(len(both) - int(near), 1)
    # On a coarse scale, such as goals, most rows are next to the cut-off, and so are most typing errors.
    excused = MISTYPED * fewer / 2 if np.isin(both, values[at : at + 2]).sum() > 2 * NEAR * fewer else 0
    return cut if wrong_near <= max(np.ceil(2 * far_rate * near), excused) else None


def _near(both: Floats, cut: float, fewer: int) -> tuple[float, float]:
    count, at = max(LEAST_NEAR, int(NEAR * fewer)), int(np.searchsorted(both, cut, "right"))
    return both[max(at - count, 0)], both[min(at + count, len(both)) - 1]


def _crowding(below: Floats, above: Floats, cut: float) -> float:
    both = np.sort(np.concatenate([below, above]))
    step = np.diff(np.unique(both)).min()

    def density(values: Floats, low: float, high: float) -> float:
        return float(np.sum((values >= low) & (values <= high)) / (high - low + step))

    thin, dense = sorted(density(side, side[len(side) // 4], side[-1 - len(side) // 4]) for side in (below, above))
    usual = thin * np.sqrt(min(dense / thin, MOST_DENSER))
    return float(density(both, *_near(both, cut, min(len(below), len(above)))) / usual)


def _is_a_tail(below: Floats, above: Floats, cut: float) -> bool:
    """Whether the smaller class is the other's tail: it is densest at the cut-off, and the other is as dense there."""
    rare, common = sorted((np.sort(np.abs(side - cut)) for side in (below, above)), key=len)
    half = len(rare) // 2
    is_rare, thins_out = len(rare) <= NEAR * len(common), rare[half] <= TAIL_MIDDLE * rare[-1]
    return bool(is_rare and thins_out and common[half] <= 2 * rare[half] and rare[0] <= rare[half] / 2)


def _places(x: Floats, y: Rows) -> Floats:
    """A number for each class, such that a weighted sum of the columns predicts it best (optimal scoring)."""
    counts = np.maximum(np.bincount(y), 1)
    if len(counts) == 2:
        return np.arange(2.0)
    known = np.abs(x) < 1e100
    x = np.where(known, x - np.where(known, x, 0).sum(axis=0) / np.maximum(known.sum(axis=0), 1), 0)
    x = x / np.maximum(np.linalg.norm(x, axis=0), 1e-12)
    totals = x.T @ np.eye(len(counts))[y] / np.sqrt(counts)
    return np.asarray(np.linalg.eigh(totals.T @ np.linalg.lstsq(x.T @ x, totals)[0])[1][:, -1] / np.sqrt(counts))


def _misplacement(score: Floats, y: Rows) -> Rows:
    """By how many places each row lies outside its class, when the rows are sorted by the score."""
    order, counts = _class_order(score, y), np.bincount(y)
    ends = np.zeros_like(counts)
    ends[order] = np.cumsum(counts[order])
    places = np.argsort(np.argsort(score, kind="stable"))
    return np.asarray(np.abs(places - np.clip(places, (ends - counts)[y], ends[y] - 1)))


def _logistic_weights(x: Floats, y: Rows, start: Floats) -> Floats | None:
    """Ordinal logistic regression by Newton's method, which on separable classes heads for the lines between them."""
    order = _class_order(x @ start, y)
    if len(y) < LEAST_ROWS_TO_FIT or len(order) < 2 or np.sort(np.bincount(y))[-2] < LEAST_CLASS_ROWS_TO_FIT:
        return None
    spread, cuts = x.std(axis=0) + 1e-12, np.eye(len(order) - 1)
    sides = [(at, np.flatnonzero(np.isin(y, pair)), pair[1]) for at, pair in enumerate(pairwise(order))]
    scaled = (x - x.mean(axis=0)) / spread
    design = np.vstack([np.hstack([scaled[rows], cuts[[at] * len(rows)]]) for at, rows, _ in sides])
    above = np.concatenate([y[rows] == upper for _, rows, upper in sides])
    weights = np.zeros(design.shape[1])
    for _ in range(_NEWTON_STEPS):
        # The logistic function. Importing SciPy for it would slow every `inspect` of a yes/no target.
        probability = 0.5 + 0.5 * np.tanh(design @ weights / 2)
        curvature = (design.T * (probability * (1 - probability))) @ design + 1e-9 * np.eye(len(weights))
        step = np.linalg.lstsq(curvature, design.T @ (above - probability))[0]
        weights += step
        if np.abs(step).max() < _NEWTON_TOLERANCE:
            break
    return np.asarray(weights[: len(spread)] / spread)
