"""The rows that are given to a study's estimator, read by the same `ColumnReader` as the study's own file."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from splitsize_core.arrays import Rows, Values
from splitsize_core.datasets.dataset import DataSummary
from splitsize_core.errors import SplitsizeError
from splitsize_core.settings import Settings
from splitsize_core.tables.columns import Column, ColumnReader
from splitsize_core.tables.reading.header import unique_names
from splitsize_core.tables.reading.typed_tables import from_polars, read_frame
from splitsize_core.tables.table import Table, folded
from splitsize_core.tables.values.dates import MOST_SPREADSHEET_DAYS
from splitsize_core.tables.values.missing_codes import Code, declared_codes
from splitsize_core.tables.values.numbers import read_numbers
from splitsize_core.tasks import Task, task_for
from splitsize_core.wording import joined, quoted

DROPPED_CLASS = -1
DAY = pd.Timedelta(days=1)
_MANY_UNKNOWN = 0.2
# Levels that `pandas.read_csv` turns into blanks.
_BLANK_TO_PANDAS = ("none", "na", "n/a", "null")


@dataclass(frozen=True, repr=False)
class Reading:
    """What a study found out about its cells. It holds no rows, so a saved study can give it too."""

    kinds: dict[str, str]
    target: str
    task: Task
    left_out: tuple[str, ...]
    all_columns: tuple[str, ...]
    """The input's columns in their order, without the target. Empty for a saved study."""
    spelling: dict[str, Any]
    """The decimal mark and the order of day and month that the file showed."""
    chosen: dict[str, Any]
    """Those two, where the user chose them."""
    codes: tuple[Code, ...]
    durations: tuple[str, ...]

    @classmethod
    def of(cls, data: DataSummary, settings: Settings, table: Table | None, durations: tuple[str, ...]) -> Self:
        target = str(data.target)
        names = pd.DataFrame(columns=list(dict.fromkeys([*data.features, *data.excluded, target])))
        searched, decimal = table or Table("", "", names, None, {}), data.reading.get("decimal", ".")
        return cls(
            kinds=data.features,
            target=target,
            task=task_for(data.classes, settings.metric),
            left_out=(*data.excluded, target),
            all_columns=tuple(name for name in table.cells if name != target) if table else (),
            spelling={key: data.reading.get(key) for key in ("decimal", "date_order")},
            chosen=settings.pick(("decimal", "date_order")),
            codes=tuple(code for each in settings.missing_codes for code in declared_codes(searched, each, decimal)),
            durations=durations,
        )

    def __repr__(self) -> str:
        return f"<the study's reading of {len(self.kinds)} columns>"

    def named(self, X: Any, *layouts: tuple[str, ...]) -> pd.DataFrame:
        """X under the study's spelling of its names. Unnamed columns take those of the first layout that fits."""
        frame = pd.DataFrame(from_polars(X))
        raw = read_frame(frame)
        names, _ = unique_names(raw.headers or ())
        if all(isinstance(name, int) for name in frame.columns) and not set(names) & self.kinds.keys():
            fitting = (each for each in (*layouts, tuple(self.kinds), self.all_columns) if len(each) == len(names))
            names = list(next(fitting, names))
        spellings = {folded(name): name for name in {*self.kinds, *self.left_out} - set(names)}
        names = [spellings.pop(folded(name), name) for name in names]
        return raw.cells.set_axis(names, axis=1).infer_objects()

    def column(self, name: str, cells: pd.Series, kind: str | None) -> Column:
        if kind == "number" and cells.dtype.kind == "b":
            cells = cells.astype("Float64")
        table = Table("", "", cells.to_frame(name), None, self.spelling)
        settings = Settings(**self.chosen, kinds={name: kind} if kind else {})
        return ColumnReader(table, settings, self.codes, self.durations).read(name)


class FittedReading:
    """Turns any later rows into the features that an estimator was fitted on."""

    def __init__(self, reading: Reading, table: pd.DataFrame) -> None:
        """A column that the study left out is ignored, and one that it never saw has the kind that it looks like."""
        self._reading = reading
        self.kinds = {
            name: reading.kinds.get(name) or reading.column(name, table[name], None).kind
            for name in table
            if name not in reading.left_out
        }
        if not self.kinds:
            raise SplitsizeError("X has none of the columns that the study used.")
        self._levels: dict[str, pd.Index] = {}
        self._usual_dates: dict[str, pd.Timestamp] = {}
        self._gaps: dict[str, float] = {}
        for name, kind in self.kinds.items():
            values = pd.Series(self._read(name, table[name]).values)
            self._gaps[name] = values.isna().mean()
            if kind == "category":
                self._levels[name] = values.cat.categories
            elif kind == "date" and values.notna().any():
                self._usual_dates[name] = values.median()

    def features(self, table: pd.DataFrame) -> pd.DataFrame:
        """Numbers, categories and dates, as in a study's dataset. It warns where it knows few of a column's cells."""
        if missing := [name for name in self.kinds if name not in table]:
            raise SplitsizeError(f'X has no column "{missing[0]}", which the model was fitted on.')
        columns, unknown = {}, []
        for name in self.kinds:
            column = self._read(name, table[name])
            columns[name], count, example = column.values, column.unreadable, column.stray
            usual = self._gaps[name]
            if name in self._levels:
                columns[name] = self._as_fitted_levels(name, column.values, table[name])
                is_new = pd.isna(columns[name]) & ~column.missing
                count, example, usual = int(is_new.sum()), column.values[is_new.argmax()], 0
            if count > (_MANY_UNKNOWN + usual) * len(table):
                unknown.append(f"{count:,} of {len(table):,} in {quoted(name)} (such as {quoted(example)})")
        if unknown:
            warnings.warn(f"Cells that are unknown to the model count as missing: {joined(unknown)}.", stacklevel=5)
        return pd.DataFrame(columns)

    def _read(self, name: str, cells: pd.Series) -> Column:
        kind = self.kinds[name]
        if kind == "category" and isinstance(cells.dtype, pd.CategoricalDtype) and len(cells.cat.categories):
            # The levels that these rows happen to lack keep their places, as in each of the study's fits.
            levels = self._reading.column(name, pd.Series(cells.cat.categories), kind).values
            return Column(name, kind, levels.take(cells.cat.codes.to_numpy(), allow_fill=True))
        column = self._reading.column(name, cells, kind)
        if kind == "date" and cells.dtype.kind in "iuf" and self._are_days(name, cells, column.values):
            # Rounded to the millisecond, as float error would otherwise move a full hour into the one before.
            milliseconds = (cells * (DAY / pd.Timedelta(milliseconds=1))).round().astype("Int64")
            return Column(name, kind, pd.to_datetime(milliseconds, unit="ms").to_numpy("datetime64[us]"))
        return column

    def _are_days(self, name: str, numbers: pd.Series, as_in_a_file: Values) -> bool:
        """Whether numbers are the days since 1970 of `features_and_target`, and no dates such as 202437 or 45292."""
        if numbers.isna().all() or abs(numbers.median()) > MOST_SPREADSHEET_DAYS:
            return False
        if name not in self._usual_dates:
            return bool(numbers.dtype.kind == "f")
        usual, other = ((at - pd.Timestamp(0)) / DAY for at in (self._usual_dates[name], pd.Series(as_in_a_file)))
        return not abs(other.median() - usual) < abs(numbers.median() - usual)

    def _as_fitted_levels(self, name: str, labels: pd.Categorical, cells: pd.Series) -> pd.Categorical:
        levels = self._levels[name]
        blank = -1
        if not self._gaps[name] and not isinstance(cells.dtype, pd.CategoricalDtype):
            blank = next((at for at, level in enumerate(levels) if level.lower() in _BLANK_TO_PANDAS), -1)
        codes = np.r_[_places_among(levels, labels.categories), -1][labels.codes]
        return pd.Categorical.from_codes(np.where(cells.isna(), blank, codes), levels)


def given_weights(sample_weight: Any, rows: int) -> Values:
    """scikit-learn's `sample_weight` as an array, with ones for None."""
    weights = np.ones(rows) if sample_weight is None else np.asarray(sample_weight, dtype=float)
    if weights.shape != (rows,):
        raise SplitsizeError(f"sample_weight must hold one number for each of the {rows:,} rows of y.")
    if not (np.isfinite(weights) & (weights >= 0)).all() or not weights.any():
        raise SplitsizeError("sample_weight must not be missing or negative in any row, nor 0 in all of them.")
    return weights


def _places_among(levels: pd.Index, labels: pd.Index) -> Rows:
    """Each label's level, or −1. pandas reads 007 as 7, or as 7.0 beside a blank, so equal numbers match too."""
    places = levels.get_indexer(labels)
    for keys_of in (lambda texts: texts.map(folded), _values_of):
        if (places < 0).any() and len(levels):
            known = pd.Series(np.arange(len(levels)), keys_of(levels))
            known = known[known.index.notna() & ~known.index.duplicated()]
            places = np.where(places < 0, known.reindex(keys_of(labels), fill_value=-1), places)
    return np.asarray(places)


def _values_of(labels: pd.Index) -> Values:
    spelled = pd.Series(labels.str.lower()).replace({"true": "1", "false": "0"})
    return read_numbers(pa.array(spelled.tolist(), pa.large_string()), ".").values
