"""A few number columns whose weighted sum is the target, or decides its class."""

import numpy as np
from numpy.typing import NDArray

from splitsize_core.arrays import Floats

# These thresholds were set by judgement. The leaks and the honest columns in tests/data test them.
MOST_STEPS = 20
ROWS_FOR_EACH_STEP = 5
MOST_TERMS = 4
LEAST_ROWS = 30
# The share of the target's variance that a sum may leave unexplained. Equal weights point to a bookkeeping total, which
# is strong evidence in itself, so such a sum may be less exact.
EXACT = 1e-4
EXACT_FOR_TOTALS = 5e-3
EQUAL_WEIGHTS_WITHIN = 0.02
# The median error of a sum, as a share of the target's median deviation.
USUAL_ERROR = 0.1
LEAST_RULE_ROWS = 100
# A pass mark has many rows close to it. Within NEAR_THE_CUT standard deviations of the cut-off there must be at least
# CROWD_SHARE times as many rows as the rarer class has.
CROWD_SHARE, NEAR_THE_CUT = 0.15, 0.2
# A column is kept if it leaves this share of the rows without gaps.
LEAST_COMPLETE_SHARE = 0.1

# Numerical limits and tolerances.
_SQUARES_OVERFLOW = 1e100
_COLLINEAR = 1e-10
_NEWTON_STEPS, _NEWTON_TOLERANCE = 25, 1e-3


def find_sum(numbers: dict[str, Floats], y: Floats) -> tuple[str, ...]:
    names, x, y = _complete(numbers, y)
    if len(names) < 2 or len(y) < LEAST_ROWS or np.ptp(y) == 0:
        return ()
    y = y - y.mean()
    chosen = _forward(x, y, min(MOST_STEPS, len(y) // ROWS_FOR_EACH_STEP))
    if (best := _unexplained(x[:, chosen], y)) > EXACT_FOR_TOTALS:
        return ()
    while len(chosen) > 1:
        fewer = min(([at for at in chosen if at != out] for out in chosen), key=lambda c: _unexplained(x[:, c], y))
        if _unexplained(x[:, fewer], y) > max(2 * best, 1e-12):
            break
        chosen = fewer
    weights = np.linalg.lstsq(x[:, chosen], y)[0]
    total = np.ptp(np.abs(weights)) <= EQUAL_WEIGHTS_WITHIN * np.abs(weights).max()
    exact = len(chosen) <= MOST_TERMS and best <= EXACT
    # A missing-value code that many columns share can imitate a sum, so the median error must be small too.
    errors = np.abs(y - x[:, chosen] @ weights)
    usual = np.median(errors) <= USUAL_ERROR * np.median(np.abs(y - np.median(y))) + 1e-6 * y.std()
    return tuple(names[at] for at in sorted(chosen)) if (total or exact) and usual else ()


def find_rule(numbers: dict[str, Floats], y: NDArray[np.intp]) -> tuple[str, ...]:
    """Columns whose sum is above a cut-off in one class and below it in the other, as with a pass mark."""
    names, x, labels = _complete(numbers, y.astype(float))
    if len(names) < 2 or len(labels) < LEAST_RULE_ROWS or min(labels.sum(), (1 - labels).sum()) < LEAST_ROWS:
        return ()
    order = _forward(x, labels - labels.mean(), MOST_TERMS)
    for count in range(2, len(order) + 1):
        part = x[:, order[:count]]
        score = _logistic_score(part / part.std(axis=0), labels)
        gap = score[labels == 1].min() - score[labels == 0].max()
        # A rule has many rows close to its cut-off. Classes that are only easy to separate have few rows between them.
        near_the_cut = np.mean(np.abs(score) < NEAR_THE_CUT * score.std())
        crowded = near_the_cut >= CROWD_SHARE * min(labels.mean(), 1 - labels.mean())
        if gap > 0 and crowded:
            return tuple(names[at] for at in sorted(order[:count]))
    return ()


def _complete(numbers: dict[str, Floats], y: Floats) -> tuple[list[str], Floats, Floats]:
    """Keep as many columns as still leave enough complete rows. Return their names, centred values and targets."""
    rows = np.ones(len(y), dtype=bool)
    names = []
    for name in sorted(numbers, key=lambda name: np.isnan(numbers[name]).sum()):
        both = rows & (np.abs(numbers[name]) < _SQUARES_OVERFLOW)
        if both.sum() >= min(max(2 * LEAST_ROWS, LEAST_COMPLETE_SHARE * len(y)), len(y)):
            rows = both
            names.append(name)
    names = sorted(name for name in names if np.ptp(numbers[name][rows]) > 0)
    x = np.array([numbers[name][rows] for name in names]).reshape(len(names), rows.sum()).T
    return names, x - x.mean(axis=0), y[rows]


def _forward(x: Floats, y: Floats, steps: int) -> list[int]:
    """Forward selection: each step takes the column that explains most of what the others left."""
    x = x / np.linalg.norm(x, axis=0)
    left, sizes = x.T @ y, np.ones(x.shape[1])
    basis = np.zeros((0, x.shape[1]))
    chosen: list[int] = []
    for _ in range(min(steps, x.shape[1])):
        gains = np.where(sizes > _COLLINEAR, left**2 / np.maximum(sizes, _COLLINEAR), 0)
        best = int(gains.argmax())
        if chosen and gains[best] <= 1e-14 * (y @ y):
            break
        chosen.append(best)
        direction = (x.T @ x[:, best] - basis.T @ basis[:, best]) / np.sqrt(sizes[best])
        left = left - direction * left[best] / np.sqrt(sizes[best])
        sizes, basis = sizes - direction**2, np.vstack([basis, direction])
    return chosen


def _unexplained(x: Floats, y: Floats) -> float:
    x = x / np.linalg.norm(x, axis=0)
    errors = y - x @ np.linalg.lstsq(x.T @ x, x.T @ y)[0]
    return float(errors @ errors / (y @ y))


def _logistic_score(x: Floats, y: Floats) -> Floats:
    """Log odds by Newton's method, which on separable classes heads for the line between them."""
    x = np.column_stack([x, np.ones(len(x))])
    weights = np.zeros(x.shape[1])
    for _ in range(_NEWTON_STEPS):
        # The logistic function. Importing SciPy for it would slow every `inspect` of a yes/no target.
        probability = 0.5 + 0.5 * np.tanh(x @ weights / 2)
        curvature = (x.T * (probability * (1 - probability))) @ x + 1e-9 * np.eye(x.shape[1])
        step = np.linalg.solve(curvature, x.T @ (y - probability))
        weights += step
        if np.abs(step).max() < _NEWTON_TOLERANCE:
            break
    return x @ weights
