"""New areas: rows are grouped into squares of ground, and each square's rows move together."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from splitsize_core.arrays import Rows, Values
from splitsize_core.datasets.dataset import Dataset
from splitsize_core.errors import SplitsizeError
from splitsize_core.settings import Settings
from splitsize_core.splitting.final_split import LEAST_ROWS_DRAWN, Areas, Layout
from splitsize_core.splitting.folds import FOLDS, Design
from splitsize_core.splitting.schemes.by_subject import BySubject
from splitsize_core.tables.columns import ColumnReader
from splitsize_core.tables.places import (
    KM_PER_DEGREE,
    Places,
    area_codes,
    default_width,
    nearest_km,
    off_grid,
    on_grid,
    read_places,
)
from splitsize_core.tables.table import find_column
from splitsize_core.wording import counted

_MOST_AREAS_DRAWN = 2_000
_MOST_ROWS_MEASURED = 100_000
_WIDE_AREAS = 3 * FOLDS


def _read(dataset: Dataset, settings: Settings) -> tuple[Places, Rows]:
    """The places of all the data rows, and the position among them of each row in use."""
    assert settings.place is not None
    reader = ColumnReader(dataset.table, settings)
    places = read_places(reader, *(find_column(dataset.table, name) for name in settings.place))
    return places, np.searchsorted(reader.rows, dataset.source_rows)


def _places_of(dataset: Dataset, settings: Settings) -> tuple[Values, bool]:
    """How far north and east each row in use lies, and whether that is in metres."""
    places, used = _read(dataset, settings)
    return places.coordinates[used], places.in_metres


def wide_areas(dataset: Dataset, settings: Settings) -> tuple[Rows, float]:
    """Of a dataset that was prepared without a place: the rows that have one, and a width that gives few areas.

    Areas that are narrower than the reach of a row's influence still flatter the model.
    """
    places, used = _read(dataset, settings)
    rows = np.flatnonzero(~np.any(list(places.unusable.values()), axis=0)[used])
    return rows, default_width(places.coordinates[used[rows]], places.in_metres, _WIDE_AREAS)


class ByArea(BySubject):
    outlook_unit = "area"

    def __init__(self, dataset: Dataset, settings: Settings) -> None:
        self._places, self._metres = _places_of(dataset, settings)
        self._km = settings.area_km or default_width(self._places, self._metres)
        super().__init__(replace(dataset, groups=area_codes(self._places, self._km, self._metres)), settings)

    @staticmethod
    def defaults(dataset: Dataset, settings: Settings) -> dict[str, Any]:
        return {"area_km": settings.area_km or default_width(*_places_of(dataset, settings))}

    def design(self) -> Design:
        count, places = len(np.unique(self._groups)), len(np.unique(self._places, axis=0))
        if count < FOLDS <= places:
            raise SplitsizeError(
                f"At a width of {self._km:g} km the rows fall into only {counted(count, 'area')}, and it takes "
                f"{FOLDS}. Choose a smaller width."
            )
        if count < FOLDS:
            raise SplitsizeError(
                f"The rows come from only {counted(places, 'place')}, and a study of new areas takes {FOLDS}. To hold "
                "out each place in turn, take a column that names it and use it as a group column."
            )
        return super().design()

    def _names(self, rows: Rows) -> list[str]:
        """An area is named by its centre, with as many decimals as tell it from the next."""
        centres = self._centres_of(rows)
        if self._metres:
            return [f"{east:.0f} E {north:.0f} N" for north, east in centres.tolist()]
        places = max(math.ceil(math.log10(2 * KM_PER_DEGREE / self._km)), 0)
        return [
            f"{abs(north):.{places}f}°{'NS'[north < 0]} {abs(east):.{places}f}°{'EW'[east < 0]}"
            for north, east in centres.tolist()
        ]

    def _centres_of(self, rows: Rows) -> Values:
        return off_grid(np.floor(on_grid(self._places[rows], self._km, self._metres)) + 0.5, self._km, self._metres)

    def layout(self) -> Layout:
        return replace(super().layout(), areas=self._areas)

    @cached_property
    def _areas(self) -> Areas:
        fold_of_row = np.zeros(len(self.y), dtype=np.intp)
        for fold, rows in enumerate(self.design().held_out):
            fold_of_row[rows] = fold
        return Areas(self._km, self._nearest_km(fold_of_row), self._centres(fold_of_row), self._metres)

    def _nearest_km(self, fold_of_row: Rows) -> float:
        step = len(self.y) // _MOST_ROWS_MEASURED + 1
        distances = [
            nearest_km(
                self._places[fold_of_row == fold][::step], self._places[fold_of_row != fold][::step], self._metres
            )
            for fold in np.unique(fold_of_row)
        ]
        return float(f"{np.median(np.concatenate(distances)):.3g}")

    def _centres(self, fold_of_row: Rows) -> tuple[tuple[float, float, int], ...]:
        _, rows, sizes = np.unique(self._groups, return_index=True, return_counts=True)
        rows = rows[sizes >= LEAST_ROWS_DRAWN]
        rows = rows[:: len(rows) // _MOST_AREAS_DRAWN + 1]
        latitude, longitude = self._centres_of(rows).round(6).T.tolist()
        return tuple(zip(latitude, longitude, fold_of_row[rows].tolist(), strict=True))
