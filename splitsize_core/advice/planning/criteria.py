"""From criteria to a number of rows, for both kinds of plan."""

import math
from bisect import bisect_left
from collections.abc import Callable

from splitsize_core.errors import SplitsizeError

MAX_PLANNED_ROWS = 10**12
INDEPENDENCE = "Rows are independent. Several rows from one customer or patient count for less."


def first_size(is_enough: Callable[[int], bool], start: int = 1) -> int:
    """The first size from `start` that is enough, given that every larger one is too."""
    sizes = range(start, MAX_PLANNED_ROWS + 1)
    position = bisect_left(sizes, True, key=is_enough)
    if position == len(sizes):
        raise too_many_rows()
    return sizes[position]


def round_up(rows: float) -> int:
    if rows > MAX_PLANNED_ROWS:
        raise too_many_rows()
    # Float error must not turn exactly 401 rows into 402.
    return max(1, math.ceil(round(rows, 7)))


def deciding(criteria: dict[str, int]) -> tuple[str, int]:
    return max(criteria.items(), key=lambda criterion: criterion[1])


def expected_events(rows: int, prevalence: float | None) -> int | None:
    return None if prevalence is None else round_up(rows * prevalence)


def too_many_rows() -> SplitsizeError:
    return SplitsizeError(
        f"That would take more than {MAX_PLANNED_ROWS:,} rows. "
        "Check that the score, the margin and the prevalence are not too close to their limits."
    )
