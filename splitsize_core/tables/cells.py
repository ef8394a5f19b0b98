"""Cells as text, with nothing rounded or cut short, and the spellings of a missing value."""

import json
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from splitsize_core.arrays import Rows

TEXT = pd.StringDtype("pyarrow", na_value=np.nan)

# What `infer_dtype` calls the object columns for which `str` is exact.
PLAIN_OBJECTS = ("string", "integer", "floating", "mixed-integer-float", "boolean", "date", "datetime", "time", "empty")


def spelled(cells: pd.Series) -> pd.Series:
    """The column with the dtype `TEXT`. Missing cells stay missing."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        levels = spelled(pd.Series(cells.cat.categories)).array
        return pd.Series(levels.take(cells.cat.codes.to_numpy(), allow_fill=True), index=cells.index)
    if isinstance(cells.dtype, pd.ArrowDtype):
        return pd.Series(_from_arrow(pa.array(cells.array)), index=cells.index, dtype=TEXT)
    if cells.dtype == object and pd.api.types.infer_dtype(cells) not in PLAIN_OBJECTS:
        cells = cells.map(_from_object, na_action="ignore")
    return cells.astype(TEXT)


def _from_arrow(values: pa.Array) -> Any:
    if pa.types.is_dictionary(values.type):
        return _from_arrow(values.cast(values.type.value_type))
    if pa.types.is_duration(values.type) or pa.types.is_timestamp(values.type):
        return values.to_pandas().astype(TEXT).array
    if pa.types.is_temporal(values.type) and not pa.types.is_interval(values.type):
        # Python's own dates end at the year 9999, and its times at microseconds.
        return TEXT.__from_arrow__(pc.replace_substring_regex(values.cast(pa.large_string()), r"\.0+$", ""))
    if pa.types.is_string(values.type) or pa.types.is_large_string(values.type) or pa.types.is_integer(values.type):
        return TEXT.__from_arrow__(values.cast(pa.large_string()))
    return [None if value is None else _from_object(value) for value in values.to_pylist()]


def _from_object(value: object) -> str:
    if isinstance(value, bytes | bytearray | memoryview):
        return _from_bytes(bytes(value))
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, np.ndarray | list | dict):
        # NumPy would print a long array as [1 2 ... 9], to eight digits.
        # JSON has only text for keys, so a dict with others is written as Python writes it.
        with suppress(TypeError):
            return json.dumps(value, ensure_ascii=False, default=_for_json)
    return str(value)


def _for_json(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind not in "mM":
        return value.tolist()
    return list(value) if isinstance(value, np.ndarray) else _from_object(value)


def _from_bytes(value: bytes) -> str:
    """Older Parquet writers store text as bytes. Anything else is written in hexadecimal."""
    text = value.decode(errors="surrogateescape")
    return text if text.isprintable() else f"0x{value.hex()}"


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
