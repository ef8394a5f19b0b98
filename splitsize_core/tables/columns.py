"""A column's kind (number, category, date or text) and its values."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from splitsize_core.arrays import Rows
from splitsize_core.settings import Settings
from splitsize_core.tables.cells import (
    NO_NUMBER,
    NO_VALUE,
    Flags,
    Spellings,
    as_text,
    is_among,
    is_typed,
    matches,
    spellings_of,
)
from splitsize_core.tables.derived import JOIN, derive, find_derived, find_joined
from splitsize_core.tables.table import Table, find_column
from splitsize_core.tables.values.categories import read_labels
from splitsize_core.tables.values.dates import are_periods, dates_from_numbers, read_dates
from splitsize_core.tables.values.durations import read_seconds
from splitsize_core.tables.values.missing_codes import Code, declared_codes
from splitsize_core.tables.values.numbers import plain_number, read_bounds, read_numbers
from splitsize_core.tables.values.unit_suffixes import UnitUse

PADDED_CODE = r"^0\d\d+$"
BARE = re.compile(r"[-+\d.,eE ]*")
DIGITS = r"[0-9０-９]|^-?[iI]nf"
CELLS_SAMPLED = 50
_NOTHING = pa.scalar("", pa.large_string())
MASKED_CODE = r"^\d+(?i:x+|\*+)$|^(?i:x+|\*+)\d+$"
# From this size on, a float64 cannot hold every whole number exactly.
LARGEST_EXACT = 2**53
# With fewer different numbers, <1 and >5 are more likely the ends of a list of levels.
LEAST_VALUES_WITH_BOUNDS = 8
# Measurements with many different values may have words in a quarter of their cells, if the words are few.
MOST_STRAYS = 0.25
LEAST_VARIED_VALUES = 10
VALUES_PER_STRAY_WORD = 5
# In a column with few distinct values, a word is a level, unless it is rare enough to be a typing error.
FEW_SLIPS, FEW_SLIPS_SHARE = 3, 0.02
# A remark, such as "see note 12", begins with a word. A code, such as "PC 17599", does not.
REMARK = r"^\W*[A-Za-z]*[a-z]{2}|^[^\d]+$"
LEAST_VALUES_AMONG_REMARKS = 20


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: str
    values: Any
    """One for each data row: a float64 array, a datetime64 array or a `pd.Categorical`."""
    unreadable: int = 0
    """The number of cells that are not empty, but could not be read and so count as missing."""
    stray: str | None = None
    """An example of an unreadable cell."""
    either_way: str | None = None
    merged: tuple[str, str] | None = None
    signs: tuple[str, ...] = ()
    units: tuple[UnitUse, ...] = ()
    bounds: tuple[str, ...] = ()
    """The spellings such as <3 that were given a value, the commonest first."""
    bounded: int = 0
    """The number of cells that hold one of the `bounds`."""
    in_seconds: bool = False
    short_years: tuple[int, int] | None = None
    half_swapped: str | None = None
    is_text: bool = False
    """Whether models take it as free text. Its kind is still "category", as checks only ask which values are equal."""

    @property
    def missing(self) -> Flags:
        return np.asarray(pd.isna(self.values))

    @property
    def feature_kind(self) -> str:
        return "text" if self.is_text else self.kind

    def as_text(self) -> "Column":
        return replace(self, is_text=True, merged=None)


class ColumnReader:
    """Reads a table's data rows column by column, under one set of choices."""

    def __init__(
        self, table: Table, settings: Settings, codes: Iterable[Code] = (), durations: Collection[str] = ()
    ) -> None:
        """For new rows, `codes` for missing and the columns of `durations` are those that a study found."""
        self.table = table
        self.settings = settings
        self.rows = table.data_rows()
        self.kinds = {find_column(table, name): kind for name, kind in settings.kinds.items()}
        self.decimal: str = settings.decimal or table.reading.get("decimal") or "."
        # Files are separated by semicolons mostly in countries where 1.234 may mean 1,234.
        unsure = "decimal" in table.guessed and table.reading.get("separator") == ";"
        self._points_in_doubt = self.decimal == "," or (unsure and settings.decimal is None)
        self._codes = [code for entry in settings.missing_codes for code in declared_codes(table, entry, self.decimal)]
        self._codes += codes
        self._durations = durations

    def cells(self, name: str) -> pd.Series:
        if name not in self.table.cells and (derived := find_derived(self.table, name)):
            return derive(self.cells(derived[0]), derived[1])
        cells = self.table.cells[name]
        return cells.iloc[self.rows] if self.table.set_aside else cells

    def labels(self, name: str, source_rows: Rows) -> pd.Categorical:
        """The column as categories, for these positions in the table. Rows that were set aside have no value."""
        column = self.key(name) if self._parts_of(name) else self.read(name, "category")
        return pd.Categorical(column.values)[np.searchsorted(self.rows, source_rows)]

    def key(self, name: str) -> Column:
        """Subjects, as numbers where that is exact, so that 7 and 7.0 are one; long IDs would collide as floats.

        A key of several columns is missing where any of them is.
        """
        if parts := self._parts_of(name):
            return Column(name, "category", _combinations([self.key(part) for part in parts]))
        if name not in self.table.cells:
            return self.read(name, "category")
        column = self.read(name)
        too_long = column.kind == "number" and (np.abs(column.values) >= LARGEST_EXACT).any()
        return self.read(name, "category") if too_long or column.unreadable or column.bounded else column

    def _parts_of(self, name: str) -> list[str] | None:
        return None if find_derived(self.table, name) else find_joined(self.table, name)

    def read(self, name: str, kind: str | None = None) -> Column:
        """The column as `kind`, else as the kind that the user chose, else as what it looks like."""
        cells, kind = self.cells(name), kind or self.kinds.get(name)
        if kind == "text":
            return self._as_labels(name, spellings_of(cells)).as_text()
        if is_typed(cells) and cells.dtype.kind == "M" and kind in (None, "date") and not self._codes_of(name):
            moments = pd.to_datetime(cells, utc=True).dt.tz_localize(None)
            return Column(name, "date", moments.to_numpy().astype("datetime64[us]"))
        column = self._read(name, cells, kind)
        # A user's own estimator expects the numbers that the user has.
        may_be_dated = kind is None and (isinstance(self.settings.model, str) or name == self.settings.time)
        if may_be_dated and column.kind == "number" and are_periods(column.values, name):
            return self._read(name, cells, "date")
        if kind is None and column.kind == "number" and (np.abs(column.values) >= LARGEST_EXACT).any():
            spellings = spellings_of(cells)
            if _are_long_keys(spellings, column.values):
                return self._as_labels(name, spellings, NO_NUMBER)
        return column

    def _read(self, name: str, cells: pd.Series, kind: str | None) -> Column:
        if kind in (None, "number") and (plain := self._plain_numbers(cells)) is not None:
            return self._without_infinities(Column(name, "number", plain, in_seconds=cells.dtype.kind == "m"))
        spellings = spellings_of(cells)
        if kind == "category" or (kind is None and not matches(spellings.trimmed, DIGITS).any()):
            return self._as_labels(name, spellings)
        return (
            self._as_seconds(name, spellings, kind)
            or self._as_numbers(name, spellings, kind)
            or self._as_dates(name, spellings, kind)
            or self._as_labels(name, spellings)
        )

    def numbers(self, spellings: Spellings) -> NDArray[np.float64]:
        forced = self.settings.decimal is not None
        return read_numbers(spellings.trimmed, self.decimal, forced=forced, counts=spellings.counts).values

    def declared_missing(self, name: str, spellings: Spellings) -> Flags:
        """Which spellings the user has declared to mean missing."""
        codes = self._codes_of(name)
        if not codes:
            return np.zeros(len(spellings.typed), dtype=bool)
        by_value = np.isin(self.numbers(spellings), _code_values(codes))
        days = pc.replace_substring_regex(spellings.trimmed, r"^(\d{4}-\d\d-\d\d)[ T].*", r"\1")
        words = tuple(code.lower() for code in codes)
        return is_among(spellings.trimmed, words) | is_among(days, words) | by_value

    def _codes_of(self, name: str) -> list[str]:
        return [code for column, code in self._codes if column in (None, name)]

    def _plain_numbers(self, cells: pd.Series) -> NDArray[np.float64] | None:
        """The fast path, for a column that holds nothing but bare numbers and blanks."""
        if is_typed(cells):
            if cells.dtype.kind == "M":
                return None
            if cells.dtype.kind == "m":
                return np.asarray(cells.dt.total_seconds().to_numpy(np.float64, na_value=np.nan))
            if cells.dtype.kind == "f" and cells.dtype.itemsize == 4:
                # Through text, so that 0.1 is 0.1 as in the frame's CSV, not 0.10000000149.
                narrow = pa.array(cells.to_numpy(np.float32, na_value=np.nan))
                return np.array(narrow.cast(pa.string()).cast(pa.float64()))
            return np.asarray(cells.to_numpy(np.float64, na_value=np.nan))
        text = as_text(cells)
        if not all(BARE.fullmatch(cell) for cell in text[:CELLS_SAMPLED].to_pylist()):
            return None
        text = pc.ascii_trim_whitespace(text)
        if self._points_in_doubt and _any_holds(text, "."):
            return None
        if self.decimal == "," and _any_holds(text, ","):
            if not matches(text[:CELLS_SAMPLED], r",(\d\d?|\d{4,})$").any():
                return None
            text = pc.replace_substring(text, ",", ".")
        if any(re.match(PADDED_CODE, cell) for cell in _whole_from_zero(text)):
            return None
        blank = pc.equal(text, _NOTHING)
        try:
            return np.array((pc.if_else(blank, None, text) if blank.true_count else text).cast(pa.float64()))
        except pa.ArrowInvalid:
            return None

    def _without_infinities(self, column: Column) -> Column:
        values = column.values
        if codes := self._codes_of(column.name):
            values = np.where(np.isin(values, _code_values(codes)), np.nan, values)
        infinite = np.isinf(values)
        if not infinite.any():
            return replace(column, values=values)
        return replace(
            column,
            values=np.where(infinite, np.nan, values),
            unreadable=column.unreadable + int(infinite.sum()),
            stray=column.stray or str(values[infinite][0]),
        )

    def _as_seconds(self, name: str, spellings: Spellings, kind: str | None) -> Column | None:
        if kind == "date":
            return None
        seconds = read_seconds(spellings.trimmed, surely=name in self._durations)
        read = ~np.isnan(seconds)
        strays = self._strays(name, spellings, read)
        if name not in self._durations and not _few_strays(spellings, read, strays):
            return None
        seconds[self.declared_missing(name, spellings)] = np.nan
        return _with_unreadable(Column(name, "number", seconds[spellings.codes], in_seconds=True), spellings, strays)

    def _as_numbers(self, name: str, spellings: Spellings, kind: str | None) -> Column | None:
        if kind == "date" or (kind is None and (_are_padded_codes(spellings) or _are_masked_codes(spellings))):
            return None
        declared = self.declared_missing(name, spellings)
        counts, forced = np.where(declared, 0, spellings.counts), self.settings.decimal is not None
        surely = self.kinds.get(name) == "number"
        numbers, bounded = read_bounds(spellings.trimmed, self.decimal, forced=forced, counts=counts, surely=surely)
        if kind is None and (~np.isnan(numbers.values) & ~bounded).sum() < LEAST_VALUES_WITH_BOUNDS:
            numbers.values[bounded] = np.nan
        read = ~np.isnan(numbers.values)
        strays = self._strays(name, spellings, read)
        if kind is None and not _few_strays(spellings, read, strays):
            return None
        numbers.values[declared] = np.nan
        bounds = np.flatnonzero(bounded & ~np.isnan(numbers.values))
        bounds = bounds[np.argsort(-spellings.counts[bounds], kind="stable")]
        either_way = numbers.either_way if self._points_in_doubt or "," in (numbers.either_way or "") else None
        column = Column(
            name,
            "number",
            numbers.values[spellings.codes],
            either_way=either_way,
            signs=numbers.signs,
            units=tuple(unit for unit in numbers.units if unit.cells),
            bounds=tuple(spellings.trimmed.take(bounds).to_pylist()),
            bounded=int(spellings.counts[bounds].sum()),
        )
        return self._without_infinities(_with_unreadable(column, spellings, strays))

    def _as_dates(self, name: str, spellings: Spellings, kind: str | None) -> Column | None:
        order = self.settings.date_order or self.table.reading.get("date_order") or "month-first"
        forced = self.settings.date_order is not None
        dates = read_dates(spellings.trimmed, order, forced=forced, name=name)
        values = dates.values
        if kind == "date" and np.isnat(values).all():
            values = dates_from_numbers(self.numbers(spellings), name)
        read = ~np.isnat(values)
        strays = self._strays(name, spellings, read)
        if kind is None and not _few_strays(spellings, read, strays):
            return None
        codes = read_dates(pa.array(self._codes_of(name), pa.large_string()), order).values
        declared = self.declared_missing(name, spellings) | np.isin(values, codes)
        values = np.where(declared, np.datetime64("NaT", "us"), values)
        settled = "date_order" in self.table.reading and "date_order" not in self.table.guessed
        column = Column(name, "date", values[spellings.codes], either_way=None if settled else dates.either_way)
        column = replace(column, short_years=dates.short_years, half_swapped=dates.half_swapped)
        return _with_unreadable(column, spellings, strays)

    def _as_labels(self, name: str, spellings: Spellings, no_value: tuple[str, ...] = NO_VALUE) -> Column:
        missing = is_among(spellings.trimmed, no_value) | self.declared_missing(name, spellings)
        labels = read_labels(spellings, missing)
        return Column(name, "category", labels.values, merged=labels.merged)

    def _strays(self, name: str, spellings: Spellings, read: Flags) -> Flags:
        return ~(read | is_among(spellings.trimmed, NO_NUMBER) | self.declared_missing(name, spellings))


def _combinations(parts: list[Column]) -> pd.Categorical:
    values = pd.DataFrame({place: part.values for place, part in enumerate(parts)}).dropna()
    labels = [
        f" {JOIN} ".join(f"{each:.16g}" if isinstance(each, float) else str(each) for each in row)
        for row in values.drop_duplicates().itertuples(index=False)
    ]
    codes = np.full(len(parts[0].values), -1)
    codes[values.index] = values.groupby(list(values), sort=False, observed=True).ngroup()
    return pd.Categorical(labels).take(codes, allow_fill=True)


def _whole_from_zero(text: pa.Array) -> list[str]:
    """The distinct cells of digits that begin with 0. Arrow would compile a pattern anew for each column."""
    return list(text.filter(pc.and_(pc.starts_with(text, "0"), pc.ascii_is_decimal(text))).unique().to_pylist())


def _any_holds(text: pa.Array, mark: str) -> bool:
    return bool(pc.match_substring(text, mark).true_count)


def _few_strays(spellings: Spellings, read: Flags, strays: Flags) -> bool:
    """Whether the words among the values are slips or remarks, rather than levels like the "3+" in 0, 1, 2, 3+."""
    if read.sum() >= LEAST_VALUES_AMONG_REMARKS:
        # Any number of cells may say why they have no value, if they do so in a few ways.
        remarks = strays & matches(spellings.trimmed, REMARK)
        wordings = pc.replace_substring_regex(pc.utf8_lower(spellings.trimmed.filter(remarks)), r"\d+", "").unique()
        if read.sum() >= VALUES_PER_STRAY_WORD * len(wordings):
            strays = strays & ~remarks
    good, bad = int(spellings.counts[read].sum()), int(spellings.counts[strays].sum())
    if good == 0 or bad > MOST_STRAYS * (good + bad):
        return False
    varied = int(read.sum()) > max(LEAST_VARIED_VALUES, VALUES_PER_STRAY_WORD * int(strays.sum()))
    return varied or bad <= max(FEW_SLIPS, FEW_SLIPS_SHARE * (good + bad))


def _are_padded_codes(spellings: Spellings) -> bool:
    """Whether the digits are codes such as 007 or 02134, whose zeros belong to them."""
    text = spellings.trimmed
    return bool(matches(text, PADDED_CODE).any() and not matches(text, r"\d[.,]\d|^-\d").any())


def _are_masked_codes(spellings: Spellings) -> bool:
    """Whether some digits are hidden, as in 860xx. Unlike the factors 2x and 10x, such codes have one length."""
    masked = spellings.trimmed.filter(matches(spellings.trimmed, MASKED_CODE))
    lengths = pc.utf8_length(masked).unique().to_pylist()
    return len(masked) > 1 and (bool(matches(masked, r"\D\D").any()) or (len(lengths) == 1 and lengths[0] > 3))


def _are_long_keys(spellings: Spellings, values: NDArray[np.float64]) -> bool:
    """Whether huge whole numbers name things: they have one length, or floats would not tell them apart."""
    written = spellings.trimmed.filter(matches(spellings.trimmed, r"\d")).unique()
    if not matches(written, r"^-?\d+$").all():
        return False
    one_length = len(pc.utf8_length(written).unique()) == 1
    return one_length or len(pd.unique(values[~np.isnan(values)])) < len(written)


def _with_unreadable(column: Column, spellings: Spellings, strays: Flags) -> Column:
    if not strays.any():
        return column
    example = spellings.trimmed[int(strays.argmax())].as_py()
    return replace(column, unreadable=int(spellings.counts[strays].sum()), stray=example)


def _code_values(codes: Iterable[str]) -> NDArray[np.float64]:
    return np.array([plain_number(code) for code in codes])
