"""From a grid of shares to the training sizes that can be measured."""

from functools import partial

import numpy as np

from splitsize_core.arrays import Rows
from splitsize_core.curves.evidence import Size
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.sampling.folds import Design
from splitsize_core.sampling.schemes import Scheme

LARGE_FILE_ROWS = 250_000
_LEAST_TOP = 0.5
# A size within this factor of a wanted one serves in its place.
_NEAR = 1.35


def percent(fraction: float) -> str:
    """
    >>> percent(0.29), percent(0.125)
    ('29%', '12.5%')
    """
    return f"{round(100 * fraction, 6):g}%"


def usable_size(scheme: Scheme, design: Design, fraction: float) -> Size | None:
    """None where this share of the rows is too small to fit a model to."""
    folds = range(len(design.held_out))
    needed = [_classes_in(scheme, design.training_rows(fold, 0, 1.0)) for fold in folds]
    subsets = [design.training_rows(fold, 0, fraction) for fold in folds]
    held = [_classes_in(scheme, rows) for rows in subsets]
    # Groups and periods can lack a class by chance at any size, so a size is skipped only if most folds lack one.
    if min(held) < 2 or np.mean(np.less(held, needed)) > 0.5:
        return None
    return Size(fraction=fraction, rows=round(np.mean([len(rows) for rows in subsets])), **scheme.extent(subsets))


def supporting_sizes(scheme: Scheme, design: Design, sizes: list[Size]) -> list[Size]:
    """What a verdict on more data needs besides these: a size near all the rows, its half, and a third size."""
    fractions = [size.fraction for size in sizes]
    # On a very large file, a grid of small shares is a way to save time, which this must not undo.
    if max(fractions) < _LEAST_TOP and len(scheme.y) <= LARGE_FILE_ROWS:
        fractions.append(1.0)
    top = max(fractions)
    if not any(1 / _NEAR <= fraction / (top / 2) <= _NEAR for fraction in fractions):
        fractions.append(top / 2)
    if len(fractions) < 3:
        fractions.append(top / 4)
    added = (usable_size(scheme, design, fraction) for fraction in fractions[len(sizes) :])
    return [size for size in added if size and size.rows not in [other.rows for other in sizes]]


def usable_sizes(scheme: Scheme, design: Design, grid: tuple[float, ...]) -> tuple[list[Size], list[Notice]]:
    measure = partial(usable_size, scheme, design)
    measured = {fraction: measure(fraction) for fraction in grid}
    sizes = {size.rows: size for size in measured.values() if size is not None}
    notices, purpose = [], "hold every class" if scheme.class_rows else "fit a model"
    if small := [percent(fraction) for fraction, size in measured.items() if size is None]:
        notices.append(
            Notice("size_skipped", f"Skipped as too small to {purpose}: {', '.join(small)} of the training rows.")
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
        raise SplitsizeError(
            f"Too few rows for this grid: fewer than two of its sizes are large enough to {purpose} in each fold. "
            "Use larger shares, or more rows."
        )
    return sorted(sizes.values(), key=lambda size: size.rows), notices


def _classes_in(scheme: Scheme, rows: Rows) -> int:
    """The number of classes in these rows. For regression it is 2 if there are enough rows to fit, and else fewer."""
    return int(np.count_nonzero(np.bincount(scheme.y[rows]))) if scheme.class_rows else min(len(rows), 2)
