"""A dataset in the user's own dtypes and labels, as their estimator would get it from `cross_val_score`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from splitsize_core.arrays import Values
from splitsize_core.datasets.dataset import Dataset
from splitsize_core.tables.cells import NO_VALUE, as_text, is_among, trimmed

_TYPED_FORMATS = ("frame", "parquet")
_BOOLEANS = {"true": True, "false": False}
_EXACT_IN_A_FLOAT = 2**53


@dataclass(frozen=True, eq=False, repr=False)
class OwnTypes:
    """What it takes to turn features as the study read them back into the user's own."""

    labels: Values
    """The user's label for each class code. Empty for regression."""
    dtypes: dict[str, Any]
    levels: dict[str, dict[str, Any]]
    """For each category, the user's own value for each level that the study spells otherwise."""
    with_gaps: tuple[str, ...]
    has_numbered_categories: bool
    """Whether an estimator that expects numbers would take a category, such as a postcode, for a quantity."""
    left_out: dict[str, Any]
    """One value of each column that is no feature. A pipeline that names such a column gets that value in every row."""

    def __repr__(self) -> str:
        return f"<your dtypes for {len(self.dtypes)} columns>"

    def restore(self, features: pd.DataFrame) -> "OwnData":
        parsed = _categories_as_objects(features)
        columns = {name: parsed[name].replace(self.levels.get(name) or {}) for name in parsed}
        for name, dtype in self.dtypes.items():
            if dtype.kind == "m":
                columns[name] = pd.to_timedelta(columns[name], unit="s")
            elif isinstance(dtype, pd.DatetimeTZDtype):
                columns[name] = columns[name].dt.tz_localize("UTC")
        # Whole numbers with a gap stay floats, as pandas would read them.
        frame = pd.DataFrame(columns).astype(self.dtypes, errors="ignore")
        return OwnData(frame, parsed, self)


@dataclass(frozen=True, eq=False)
class OwnData:
    frame: pd.DataFrame
    """The features as a DataFrame or Parquet file has them, or as pandas would read them from any other file."""
    parsed: pd.DataFrame
    """The features as the study read them: floats, dates, and categories as objects."""
    types: OwnTypes


def own_data(dataset: Dataset) -> OwnData:
    features = dataset.features.reset_index(drop=True)
    categories = features.select_dtypes("category").columns
    if dataset.table.reading.get("format") in _TYPED_FORMATS:
        frame = pd.DataFrame({name: _as_given(_cells(dataset, name), column) for name, column in features.items()})
    else:
        frame = pd.DataFrame({name: _as_pandas_reads(column) for name, column in features.items()})
    as_numbers = [pd.to_numeric(features[name].cat.categories, errors="coerce") for name in categories]
    types = OwnTypes(
        labels=own_labels(dataset),
        dtypes=dict(frame.dtypes),
        levels={name: _own_levels(features[name], frame[name]) for name in categories},
        with_gaps=tuple(features.columns[features.isna().any()]),
        has_numbered_categories=any(found.notna().all() for found in as_numbers),
        left_out={name: _one_value(dataset, name) for name in dataset.summary.excluded if name in dataset.table.cells},
    )
    return OwnData(frame, _categories_as_objects(features), types)


def _one_value(dataset: Dataset, name: str) -> Any:
    cells = _cells(dataset, name).dropna()
    if dataset.table.reading.get("format") not in _TYPED_FORMATS:
        cells = cells[cells != ""].head(1)
        numbers = pd.to_numeric(cells, errors="coerce")
        cells = numbers if numbers.notna().all() else cells
    return cells.iloc[0] if len(cells) and pd.api.types.is_scalar(cells.iloc[0]) else np.nan


def _categories_as_objects(features: pd.DataFrame) -> pd.DataFrame:
    return features.astype(dict.fromkeys(features.select_dtypes("category").columns, object))


def _own_levels(read: pd.Series, given: pd.Series) -> dict[str, Any]:
    firsts = read.notna() & ~read.duplicated()
    pairs = zip(read[firsts], given[firsts], strict=True)
    return {level: value for level, value in pairs if pd.api.types.is_scalar(value) and value != level}


def _cells(dataset: Dataset, name: str) -> pd.Series:
    return dataset.table.cells[name].iloc[dataset.source_rows].reset_index(drop=True)


def _as_given(cells: pd.Series, read: pd.Series) -> pd.Series:
    """The user's cells, under what the user chose for the study: a column's kind, and codes for missing."""
    if cells.dtype.kind in "iuf" and read.dtype.kind != "f":
        return read
    lost = (read.isna() & cells.notna()).to_numpy()
    if lost.any() and read.dtype == "category":
        # An empty text or a "?" is missing to the built-in models, and a value like any other to a pipeline.
        lost = lost & ~is_among(trimmed(as_text(cells)), NO_VALUE)
    return cells.mask(lost) if lost.any() else cells


def _as_pandas_reads(column: pd.Series) -> pd.Series:
    if column.dtype == "category":
        is_boolean = set(column.cat.categories.str.lower()) <= _BOOLEANS.keys() and column.notna().all()
        return column.astype("str").str.lower().eq("true") if is_boolean else column.astype("str")
    is_whole = column.dtype.kind == "f" and ((column % 1 == 0) & (column.abs() < _EXACT_IN_A_FLOAT)).all()
    return column.astype(np.int64) if is_whole else column


def own_labels(dataset: Dataset) -> Values:
    texts, target = list(dataset.summary.classes), str(dataset.summary.target)
    in_table = target in dataset.table.cells and target not in dataset.features
    # With a follow-up time, a row's class is not always its own cell.
    is_own_cell = in_table and dataset.summary.follow_up is None
    if texts and is_own_cell and dataset.table.reading.get("format") in _TYPED_FORMATS:
        _, first_rows = np.unique(dataset.y, return_index=True)
        labels = pd.Series(_cells(dataset, target).iloc[first_rows].tolist())
    elif {text.lower() for text in texts} == _BOOLEANS.keys():
        labels = pd.Series([_BOOLEANS[text.lower()] for text in texts])
    else:
        labels = pd.to_numeric(pd.Series(texts), errors="coerce")
    usable = labels.notna().all() and labels.is_unique and labels.map(type).nunique() == 1
    return np.asarray(labels.to_numpy() if usable else np.array(texts, dtype=object))
