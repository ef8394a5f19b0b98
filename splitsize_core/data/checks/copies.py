"""Rows that repeat another row."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from splitsize_core.data.table import Rows
from splitsize_core.data.wording import counted
from splitsize_core.errors import Notice, Remedy, Severity
from splitsize_core.settings import Settings

# Fewer copies than this cannot move a score by more than the usual margin.
NOTABLE_SHARE = 0.005


def first_copies(columns: Iterable[Any], count: int) -> Rows:
    """For each row, the position of the first row equal to it in every column."""
    rows, keys = np.arange(count), np.zeros(count, dtype=np.intp)
    for values in columns:
        # Only rows that still have a twin go on to the next column, which is soon very few.
        if not len(rows):
            break
        codes, distinct = pd.factorize(values[rows], use_na_sentinel=False)
        keys = pd.factorize(keys * len(distinct) + codes)[0]
        twinned = np.bincount(keys)[keys] > 1
        rows, keys = rows[twinned], keys[twinned]
    firsts = np.arange(count)
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    firsts[rows] = rows[first][which]
    return firsts


def copy_notices(copies: int, rows: int, settings: Settings) -> list[Notice]:
    if not copies:
        return []
    found = f"{counted(copies, 'row repeats', 'rows repeat')} an earlier row in every column used"
    keep = Remedy("Keep them as they are", {"duplicates": "keep"})
    if settings.duplicates == "drop":
        return [Notice("duplicate_rows", f"{found}; the repeats are left out.", remedies=(keep,))]
    if settings.duplicates == "together" or settings.group is not None or settings.time is not None:
        drop = Remedy("Drop the repeats", {"duplicates": "drop"})
        return [
            Notice("duplicate_rows", f"{found}. Copies stay on one side of each split.", remedies=(drop,))
        ]
    severity: Severity = "warning" if copies >= NOTABLE_SHARE * rows else "info"
    consequence = (
        "If they are the same case twice, copies on both sides of a split make the score look better than it is."
        if severity == "warning"
        else "They are kept, and are too few to matter much."
    )
    remedies = (
        Remedy("Keep copies on one side", {"duplicates": "together", "method": "rotating", "replace": False}),
        Remedy("Drop the repeats", {"duplicates": "drop"}),
    )
    return [Notice("duplicate_rows", f"{found} ({copies / rows:.1%}). {consequence}", (), severity, remedies)]
