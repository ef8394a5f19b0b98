"""Every value of a typed source reaches the split files unchanged, and every type is used or left out."""

import csv
import datetime
import io
import json
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from splitsize_core.present.files.spreadsheets import safe_csv

ROWS = 40
BIG = 2**53 + 1
DAY = datetime.date(2024, 1, 1)

# The Arrow type, the value of row n, how the written text is read back, and the kind (None: left out as an ID).
TYPES = {
    "int64": (pa.int64(), lambda n: BIG + 2 * n, int, None),
    "uint64": (pa.uint64(), lambda n: 2**64 - 1 - n % 4, int, "category"),
    "small": (pa.int8(), lambda n: n % 5 - 2, int, "number"),
    "float": (pa.float64(), lambda n: n / 7 - 2, float, "number"),
    "decimal": (pa.decimal128(38, 20), lambda n: Decimal(n) / 10**19, Decimal, "number"),
    "bool": (pa.bool_(), lambda n: n % 2 == 0, lambda text: {"True": True, "False": False}[text], "category"),
    "bytes": (pa.binary(), lambda n: bytes([255, 0, n]), lambda text: bytes.fromhex(text[2:]), None),
    "16 bytes": (pa.binary(16), lambda n: bytes([n % 3] * 16), lambda text: bytes.fromhex(text[2:]), "category"),
    "levels": (pa.dictionary(pa.int32(), pa.string()), lambda n: "ab"[n % 2], str, "category"),
    "days": (pa.duration("s"), lambda n: datetime.timedelta(n % 4), pd.Timedelta, "number"),
    "text as bytes": (pa.binary(), lambda n: "äb"[n % 2].encode(), str.encode, "category"),
    "time": (pa.time64("us"), lambda n: datetime.time(n % 24, n, 0, n % 2), datetime.time.fromisoformat, "number"),
    "duration": (pa.duration("us"), lambda n: datetime.timedelta(hours=7.3 * n - 9), pd.Timedelta, "number"),
    "date": (pa.date32(), lambda n: DAY.replace(year=(1, 9999, 2024)[n % 3]), datetime.date.fromisoformat, "date"),
    "moment": (pa.timestamp("ns"), lambda n: pd.Timestamp(DAY) + pd.Timedelta(n * 10**13 + 1), pd.Timestamp, "date"),
    "zoned": (pa.timestamp("us", "UTC"), lambda n: pd.Timestamp(2024, 1, 1 + n % 9, tz="UTC"), pd.Timestamp, "date"),
    "list": (pa.list_(pa.int64()), lambda n: [BIG + n, None] * 600, json.loads, "text"),
    "struct": (pa.struct({"a": pa.int64()}), lambda n: {"a": BIG + n % 2}, json.loads, "category"),
}


def written(dataset):
    content, changed = safe_csv(dataset.table.cells, dataset.table.headers)
    assert changed == 0
    return [row[0] for row in csv.reader(io.StringIO(content.decode(), newline=""))][1:]


def with_others(column):
    return pa.table({"x": column, "a": np.arange(ROWS) / 3 % 1, "y": ["yes", "no", "no", "yes"] * (ROWS // 4)})


def parquet(table, **options):
    pyarrow.parquet.write_table(table, out := io.BytesIO(), **options)
    return out.getvalue()


SOURCES = {
    "parquet": parquet,
    "arrow-backed": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
    "parquet from pandas": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype).to_parquet(),
    "objects": lambda table: (
        table.drop(["x"]).to_pandas().assign(x=pd.Series(table["x"].to_pylist(), dtype=object))[["x", "a", "y"]]
    ),
}


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("name", TYPES)
@pytest.mark.many_cases
def test_a_column_of_any_type_is_read_and_written_back_exactly(name, source, load):
    arrow_type, value, parse, kind = TYPES[name]
    values = [None, *map(value, range(1, ROWS))]
    # Years 1 and 9999 would be read as codes for missing.
    dataset = load(SOURCES[source](with_others(pa.array(values, arrow_type))), include=["x"] if kind == "date" else [])
    assert [parse(text) if text else None for text in written(dataset)] == values
    assert dataset.summary.features.get("x") == kind
    if kind:
        assert dataset.features["x"].isna().tolist() == [value is None for value in values]


def test_a_frame_keeps_its_own_dtypes(orders, load):
    frame = orders.assign(city=orders["city"].astype("category"), big=orders["items"] > 9, wait=orders["day"].diff())
    dataset = load(frame.astype({"paid": object, "items": "Int16"}), target="paid")
    pd.testing.assert_frame_equal(dataset.table.cells, frame.astype({"paid": object, "items": "Int16"}))
    np.testing.assert_array_equal(dataset.features["wait"], frame["wait"].dt.total_seconds())


def test_far_timestamps_from_spark_count_as_missing_and_can_be_kept_as_stored(load, notice):
    moments = [datetime.datetime(9999, 12, 31, 23, 59), *pd.date_range("2024-01-01", periods=ROWS - 1)]
    content = parquet(with_others(pa.array(moments, pa.timestamp("us"))), use_deprecated_int96_timestamps=True)
    cleared = load(content)
    assert load(content, **notice(cleared, "far_date").undo).features["x"].tolist() == moments
    assert cleared.features["x"].isna().tolist() == [True] + [False] * (ROWS - 1)


def test_excel_cells_are_written_back_as_stored(load):
    cells = {
        7.31e18: "7310000000000000000",
        0.1234567890123456: "0.1234567890123456",
        "007": "007",
        datetime.date(9999, 12, 31): "9999-12-31",
        datetime.time(8, 30): "08:30:00",
        datetime.timedelta(hours=30): "1 day, 6:00:00",
    }
    book = openpyxl.Workbook()
    book.active.append(["x", "a", "y"])
    for at, cell in enumerate(list(cells) * 6):
        book.active.append([cell, at / 4, "ab"[at % 2]])
    book.save(out := io.BytesIO())
    assert written(load(out.getvalue())) == list(cells.values()) * 6
