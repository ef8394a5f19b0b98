"""Tables that come with types: pandas and Polars frames, and Parquet files."""

import hashlib
import sys
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from splitsize_core.errors import NotATableError
from splitsize_core.tables.cells import TEXT, as_text, is_typed, spelled
from splitsize_core.tables.reading.raw_table import RawTable, arrow_reader, check_bytes, check_shape

NULLABLE_INTEGERS = ("Int8", "Int16", "Int32", "Int64", "UInt8", "UInt16", "UInt32", "UInt64")
# Arrow cannot pick rows from these.
VIEWS = (pa.string_view(), pa.binary_view())
LEFT_IN_ARROW = (
    *(pa.types.is_nested, pa.types.is_dictionary, pa.types.is_fixed_size_binary),
    *(pa.types.is_time, pa.types.is_date),
)


def read_frame(frame: pd.DataFrame, form: str = "frame") -> RawTable:
    """Every column keeps its own type."""
    check_shape(*frame.shape)
    columns = {}
    for place in range(frame.shape[1]):
        cells = frame.iloc[:, place].reset_index(drop=True)
        if isinstance(cells.dtype, pd.SparseDtype):
            cells = cells.sparse.to_dense()
        elif isinstance(cells.dtype, pd.ArrowDtype) and cells.dtype.pyarrow_dtype in VIEWS:
            cells = spelled(cells)
        columns[place] = cells
    headers = tuple(_header(name) for name in frame.columns)
    return RawTable(pd.DataFrame(columns, copy=False), headers, {"format": form})


def read_parquet(content: bytes) -> RawTable:
    try:
        # Spark's and Impala's timestamps would overflow as nanoseconds, turning the year 9999 into 1816.
        file = pyarrow.parquet.ParquetFile(arrow_reader(content), coerce_int96_timestamp_unit="us")
        about = file.metadata
        check_shape(about.num_rows, len(file.schema_arrow))
        # Repeated values are stored once, so the stated size can be far below the size in memory.
        stated = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        check_bytes(stated, unpacked=True)
        batches, size = [], 0
        for batch in file.iter_batches(batch_size=16_384):
            batches.append(batch)
            check_bytes(size := size + batch.nbytes, unpacked=True)
        frame = _exact_frame(pa.Table.from_batches(batches, file.schema_arrow))
    except (pa.ArrowException, OSError):
        raise NotATableError("The Parquet file is damaged or cut short. Export it again.") from None
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    grid = read_frame(frame.reset_index(named) if named else frame, "parquet")
    # As in other formats, every value that is neither a number nor a timestamp becomes text, which any page can show.
    columns = {place: cells if is_typed(cells) else spelled(cells) for place, cells in grid.cells.items()}
    return replace(grid, cells=pd.DataFrame(columns, copy=False))


def _exact_frame(table: pa.Table) -> pd.DataFrame:
    """Convert to pandas without loss. By default, integers beside a null become floats and times lose precision."""
    nullable = {pa.type_for_alias(name.lower()): pd.api.types.pandas_dtype(name) for name in NULLABLE_INTEGERS}
    with_blanks = [column.type for column in table.columns if column.null_count and pa.types.is_integer(column.type)]

    def dtype_for(kind: pa.DataType) -> object:
        if any(is_kind(kind) for is_kind in LEFT_IN_ARROW):
            return pd.ArrowDtype(kind)
        return nullable[kind] if kind in with_blanks else None

    return table.to_pandas(types_mapper=dtype_for)


def fingerprint(grid: RawTable) -> str:
    """The SHA-256 of every name and cell."""
    digest = hashlib.sha256(repr((grid.headers, grid.cells.shape)).encode())
    for _, cells in grid.cells.items():
        digest.update(str(cells.dtype if is_typed(cells) else TEXT).encode())
        if is_typed(cells) and isinstance(cells.dtype, np.dtype):
            digest.update(np.ascontiguousarray(cells.to_numpy()).view(np.uint8).data)
        elif len(cells):
            text = as_text(cells)
            digest.update(pc.binary_length(text).to_numpy().tobytes())
            whole = pa.LargeListArray.from_arrays([0, len(text)], text)
            digest.update(pc.binary_join(whole, pa.scalar("", text.type))[0].as_buffer())
    return digest.hexdigest()


def _header(name: object) -> str:
    parts = name if isinstance(name, tuple) else (name,)
    return " ".join(str(part) for part in parts if part is not None and part == part and part != "")


def from_polars(given: Any) -> Any:
    """A Polars DataFrame, LazyFrame or Series in its pandas form. Anything else is returned as it is."""
    # Polars is no dependency. Whoever holds one of its frames has already imported it.
    polars = sys.modules.get("polars")
    if polars is None or not isinstance(given, polars.DataFrame | polars.LazyFrame | polars.Series):
        return given
    if isinstance(given, polars.Series):
        return from_polars(given.to_frame()).iloc[:, 0].rename(given.name or None)
    source = given.lazy().collect()
    frame = source.to_pandas()
    for column in source:
        if column.dtype.is_integer() and column.has_nulls():
            # Whole numbers beside a null became floats, in which long IDs lose their last digits.
            frame[column.name] = pd.array(column.to_list(), dtype=str(column.dtype))
    return frame
