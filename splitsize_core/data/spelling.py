"""Values of any type as the text of a CSV file, with nothing rounded or cut short."""

import json
from contextlib import suppress
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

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
