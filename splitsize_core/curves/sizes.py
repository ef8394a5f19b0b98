"""From a grid of shares to the training sizes that can be measured."""

import numpy as np

from splitsize_core.arrays import Rows
from splitsize_core.curves.evidence import Size
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.sampling.folds import Design
from splitsize_core.sampling.schemes import Scheme
from splitsize_core.settings import TENTHS

LARGE_FILE_ROWS = 250_000
# On a very large file the curve bends in the first tenth, and the later tenths cost most of the time.
LARGE_FILE_GRID = (0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1.0)


def default_grid(rows: int) -> tuple[float, ...]:
    return LARGE_FILE_GRID if rows > LARGE_FILE_ROWS else TENTHS


def percent(fraction: float) -> str:
    """
    >>> percent(0.29), percent(0.125)
    ('29%', '12.5%')
    """
    return f"{round(100 * fraction, 6):g}%"


def usable_sizes(scheme: Scheme, design: Design, grid: tuple[float, ...]) -> tuple[list[Size], list[Notice]]:
    folds = range(len(design.held_out))
    needed = [_classes_in(scheme, design.training_rows(fold, 0, 1.0)) for fold in folds]

    def measure(fraction: float) -> Size | None:
        subsets = [design.training_rows(fold, 0, fraction) for fold in folds]
        held = [_classes_in(scheme, rows) for rows in subsets]
        # Groups and periods can lack a class by chance at any size, so most folds decide.
        if min(held) < 2 or np.mean(np.less(held, needed)) > 0.5:
            return None
        return Size(fraction=fraction, rows=round(np.mean([len(rows) for rows in subsets])), **scheme.extent(subsets))

    measured = {fraction: measure(fraction) for fraction in grid}
    sizes = {size.rows: size for size in measured.values() if size is not None}
    notices = []
    if small := [percent(fraction) for fraction, size in measured.items() if size is None]:
        reason = "hold every class" if scheme.class_rows else "fit a model"
        notices.append(
            Notice("size_skipped", f"Skipped as too small to {reason}: {', '.join(small)} of the training rows.")
        )
    if same := [percent(size.fraction) for size in measured.values() if size and size not in sizes.values()]:
        notices.append(Notice("size_skipped", f"Skipped as giving the same rows as the next size: {', '.join(same)}."))
    if len(sizes) == 1:
        [only] = sizes.values()
        added = measure(only.fraction / 2) or measure(1.0)
        if added is not None and added.rows not in sizes:
            sizes[added.rows] = added
            message = f"A curve needs two sizes, so {percent(added.fraction)} of the training rows was measured too."
            notices.append(Notice("size_added", message))
    if len(sizes) < 2:
        lack = "hold every class" if scheme.class_rows else "fit a model"
        raise SplitsizeError(
            f"Too few rows for this grid: fewer than two of its sizes are large enough to {lack} in each fold. "
            "Use larger shares, or more rows."
        )
    return sorted(sizes.values(), key=lambda size: size.rows), notices


def _classes_in(scheme: Scheme, rows: Rows) -> int:
    """For regression, 2 stands for enough rows to fit."""
    return int(np.count_nonzero(np.bincount(scheme.y[rows]))) if scheme.class_rows else min(len(rows), 2)
