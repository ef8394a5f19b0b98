"""Cells as Arrow text, and the spellings of "no value"."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from splitsize_core.arrays import Rows
from splitsize_core.data.spelling import TEXT, spelled

Flags = NDArray[np.bool_]

NO_VALUE = (
    *("", "?", ".", "nan", "nat", "<na>", "\\n", "#n/a", "#na", "#value!", "#div/0!"),
    *("#ref!", "#name?", "#num!", "#null!", "#nv", "#wert!"),
)
"""Missing in every kind of column."""
NOT_AVAILABLE = ("na", "n/a", "n.a.", "n.a", "null")
NO_NUMBER = (*NO_VALUE, *NOT_AVAILABLE, "none", "nil", "missing", "-", "--", "---", "–", "—", "..", "...")
"""Missing among numbers or dates. Among text the words are real levels: "NA" may be North America."""


@dataclass(frozen=True, eq=False)
class Spellings:
    """A column as its distinct texts, so that each is parsed once however many rows hold it."""

    typed: pa.Array
    trimmed: pa.Array
    codes: Rows
    counts: Rows


def as_text(cells: pd.Series) -> pa.Array:
    """Each cell as a CSV file would hold it."""
    text = pa.array((cells if cells.dtype == TEXT else spelled(cells)).array)
    if isinstance(text, pa.ChunkedArray):
        text = text.chunk(0) if text.num_chunks == 1 else text.combine_chunks()
    return text.fill_null("") if text.null_count else text


def spellings_of(cells: pd.Series) -> Spellings:
    if is_typed(cells):
        codes, distinct = pd.factorize(cells, use_na_sentinel=False)
        typed = as_text(pd.Series(distinct))
    else:
        encoded = as_text(cells).dictionary_encode()
        codes, typed = encoded.indices.to_numpy().astype(np.intp), encoded.dictionary
    return Spellings(typed, trimmed(typed), codes, np.bincount(codes, minlength=len(typed)))


def is_typed(cells: pd.Series) -> bool:
    """Whether the cells are numbers, moments or durations already, as in a frame or a Parquet file."""
    if isinstance(cells.dtype, pd.ArrowDtype):
        return cells.dtype.kind in "iufm"
    return cells.dtype.kind in "iufmM"


def trimmed(text: pa.Array) -> pa.Array:
    # Zero-width marks and NULs are padding too, though Unicode does not call them spaces.
    return pc.utf8_trim_whitespace(pc.utf8_trim(text, " \0\u200b\ufeff\u200e\u200f"))


def is_among(text: pa.Array, words: tuple[str, ...]) -> Flags:
    return flags(pc.is_in(pc.utf8_lower(text), pa.array(words, text.type)))


def matches(text: pa.Array, pattern: str) -> Flags:
    return flags(pc.match_substring_regex(text, pattern))


def flags(array: pa.Array) -> Flags:
    return np.asarray(array.to_numpy(zero_copy_only=False), dtype=bool)


def sample_positions(count: int, most: int) -> NDArray[Any]:
    """Sample up to `most` of `count` positions, in ascending order.

    The sample is random, so that no pattern in the order of the rows can bias it, and seeded, so that it repeats.
    """
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))
