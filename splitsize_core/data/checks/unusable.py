"""Columns that a model cannot learn from: IDs, row counters, names, free text, constants and empty columns."""

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from splitsize_core.data.checks.free_text import LEAST_WORDS, MOST_PHRASES, SAMPLE_LEVELS, is_free_text
from splitsize_core.data.names import name_words, named_like_id
from splitsize_core.data.wording import joined, listed, quoted
from splitsize_core.errors import Notice, Remedy
from splitsize_core.settings import WIDE_FROM, Settings

EMPTY, CONSTANT = "empty", "the same in every row"
ID, COUNTER, FREE_TEXT = "looks like an ID", "looks like a row counter", "free text"
NAMES = "looks like names, addresses or codes"
WORDED = (FREE_TEXT, NAMES)
HOW_TO_USE_TEXT = 'The automatic model uses free text, and so does any other once the column has the kind "text".'
LEAST_ROWS = 10
NEARLY_ALL = 0.9
# With under two rows for each level, a model learns nothing from most of them. A short list is kept all the same.
MOSTLY_DISTINCT = 0.5
MOST_LEVELS = 200
# Where 12 repeated values are expected, chance gives 3 or fewer in about 1 of 400 columns. Each further 12 makes that
# about a hundred times rarer, so a wide table needs 12 more for each tenfold increase in its columns.
LEAST_REPEATS_EXPECTED = 12


def are_whole(values: NDArray[np.float64]) -> bool:
    return all(not (np.floor(part) < part).any() for part in (values[:100], values))


def why_unusable(name: str, column: pd.Series, among: int = 1) -> str | None:
    """`among` is the number of columns that are judged. In a wide table, an ID takes stronger evidence."""
    is_category = isinstance(column.dtype, pd.CategoricalDtype)
    values = column.cat.codes.to_numpy() if is_category else column.to_numpy()
    missing = values < 0 if is_category else pd.isna(values)
    known = values[~missing] if missing.any() else values
    if not len(known):
        return EMPTY
    # A column with one value and some gaps is not constant: a model can learn from which rows are missing.
    if not missing.any() and known.min() == known.max():
        return CONSTANT
    if len(known) < LEAST_ROWS:
        return None
    if is_category:
        return _why_text(name, column, len(known))
    return _why_whole_number(name, known, among) if known.dtype.kind == "f" and are_whole(known) else None


def unusable_notices(reasons: dict[str, str], settings: Settings) -> list[Notice]:
    notices = []
    for code, kinds in (("possible_id", (ID, COUNTER, *WORDED)), ("constant_column", (CONSTANT, EMPTY))):
        if names := sorted(name for name, reason in reasons.items() if reason in kinds):
            message = f"Left out {joined(f'{quoted(name)} ({reasons[name]})' for name in names)}."
            texts = [name for name in names if reasons[name] == FREE_TEXT]
            remedies = tuple(
                Remedy(f"Put {quoted(name)} back", {"include": [*settings.include, name]})
                for name in names[:5]
                if reasons[name] != EMPTY
            )
            if texts:
                message += f" {HOW_TO_USE_TEXT}"
                kinds_with_text = settings.kinds | dict.fromkeys(texts, "text")
                remedies = (Remedy(f"Use {listed(texts)} as text", {"kinds": kinds_with_text}), *remedies)
            notices.append(Notice(code, message, tuple(names), remedies=remedies))
    return notices


def _why_text(name: str, column: pd.Series, rows: int) -> str | None:
    levels = column.cat.categories
    share = len(levels) / rows
    if share <= MOSTLY_DISTINCT:
        return None
    words = np.mean([len(level.split()) for level in levels[:: max(len(levels) // SAMPLE_LEVELS, 1)]])
    if words >= LEAST_WORDS and (share >= NEARLY_ALL or len(levels) > MOST_PHRASES):
        return FREE_TEXT if is_free_text(name, column) else NAMES
    if share >= NEARLY_ALL or named_like_id(name) or len(levels) > MOST_LEVELS:
        # Text in a script without spaces gets here.
        return FREE_TEXT if is_free_text(name, column) else ID
    return None


def _why_whole_number(name: str, values: NDArray[np.float64], among: int) -> str | None:
    rows, distinct = len(values), len(pd.unique(values))
    if distinct <= rows / 2:
        return None
    if np.ptp(values) + 1 == distinct == rows:
        return COUNTER
    if named_like_id(name) and (distinct >= NEARLY_ALL * rows or "id" in name_words(name)):
        return ID
    if distinct < NEARLY_ALL * rows:
        return None
    # Measurements in so narrow a range would often be equal by chance (the birthday problem). Serial numbers never are.
    low, high = np.quantile(values, [0.25, 0.75])
    crowding = rows / (2 * (high - low) + 1)
    expected_repeats = rows * (1 + math.expm1(-crowding) / crowding)
    least = LEAST_REPEATS_EXPECTED * (1 + math.log10(max(among / WIDE_FROM, 1)))
    if expected_repeats >= least and rows - distinct <= expected_repeats / 4:
        return COUNTER if (np.diff(values) >= 0).all() else ID
    return None
