"""Reading a place, in degrees or in metres on a grid, and cutting the ground into areas of one width.

The globe is cut into bands of latitude, and each band into as many squares as go round it. So an area has about the
same size at every latitude, and a band at a pole is not cut into slivers. `places` hold a latitude and a longitude in
degrees for each row. With `metres`, they hold a northing and an easting on a map's grid, which is flat.
"""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from splitsize_core.arrays import Rows, Values
from splitsize_core.errors import SplitsizeError
from splitsize_core.tables.cells import Flags
from splitsize_core.tables.columns import ColumnReader
from splitsize_core.tables.names import name_words
from splitsize_core.wording import exact_number, quoted

# With their common misspellings, and their names in some other languages.
AXIS_WORDS = {
    "latitude": re.compile(r"lat|lats|lat+it+ud(e|es|ine)?|breite(ngrad)?|широта|纬度|緯度|위도"),
    "longitude": re.compile(
        r"lon|lons|long|lng|lon?g(i|ti|a)?t+ud(e|es|ine)?|l(ä|ae)nge(ngrad)?|долгота|经度|経度|경도"
    ),
    "northing": re.compile(r"northings?|north|hochwert|(utm|coord)?y(coord|utm)?|utmn"),
    "easting": re.compile(r"eastings?|east|rechtswert|(utm|coord)?x(coord|utm)?|utme"),
}
# Some files count longitudes eastwards from 0 to 360.
RANGES = {"latitude": (-90, 90), "longitude": (-180, 360)}
# No grid's numbers are larger than the way round the Earth.
MOST_METRES = 4e7
# With more impossible values than this, they are not slips: the column holds something other than degrees.
MOST_IMPOSSIBLE = 0.2
# Geocoders give 0, 0 for an address that they cannot find. It is a true place only among others this near to it.
_NEAR_ZERO_DEGREES = 3
_MISSING, _OFF_THE_GLOBE = "missing coordinates", "coordinates that are not on the globe"
_AT_ZERO = "coordinates of 0, 0, which stand for an unknown place"


@dataclass(frozen=True, eq=False)
class Places:
    coordinates: Values
    """For each data row, how far north and how far east it lies."""
    in_metres: bool
    """Whether the coordinates are metres on a map's grid, and not degrees."""
    unusable: dict[str, Flags]
    """The rows that have no place, by the reason."""


def named_axis(name: str) -> tuple[str, tuple[str, ...]] | None:
    """The coordinate that a name stands for, and the other words of the name.

    >>> named_axis("pickup_lattitude"), named_axis("Lng"), named_axis("latency")
    (('latitude', ('pickup',)), ('longitude', ()), None)
    """
    words = name_words(name)
    for axis, spelling in AXIS_WORDS.items():
        if any(map(spelling.fullmatch, words)):
            return axis, tuple(word for word in words if not spelling.fullmatch(word))
    return None


def impossible(values: Values, axis: str) -> Flags:
    least, most = RANGES[axis]
    return np.asarray((values < least) | (values > most))


def holds_degrees(values: Values, axis: str) -> bool:
    known = values[~np.isnan(values)]
    return bool(len(known) and impossible(known, axis).mean() <= MOST_IMPOSSIBLE)


def holds_metres(first: Values, second: Values) -> bool:
    """Whether a pair of columns is too large for degrees in either order, and small enough for a map's grid."""
    for latitude, longitude in ((first, second), (second, first)):
        if holds_degrees(latitude, "latitude") and holds_degrees(longitude, "longitude"):
            return False
    return all(np.mean(np.abs(values) > MOST_METRES) <= MOST_IMPOSSIBLE for values in (first, second))


def read_places(reader: ColumnReader, latitude_name: str, longitude_name: str) -> Places:
    """The names may also be those of an easting and a northing, in either order."""
    names = {"latitude": latitude_name, "longitude": longitude_name}
    latitude, longitude = (_read_coordinate(reader, name, axis) for axis, name in names.items())
    named = [(named_axis(name) or [None])[0] for name in names.values()]
    if not RANGES.keys() & named and holds_metres(latitude, longitude):
        north_first = named[0] == "northing" or named[1] == "easting"
        return _on_a_grid(np.column_stack([latitude, longitude] if north_first else [longitude, latitude]))
    # Names that are the wrong way round are believed only where the values allow it.
    fit_swapped = holds_degrees(longitude, "latitude") and holds_degrees(latitude, "longitude")
    if fit_swapped and (named == ["longitude", "latitude"] or not holds_degrees(latitude, "latitude")):
        raise SplitsizeError(
            f"The coordinates seem to be swapped: {quoted(latitude_name)} holds longitudes. Give the latitude first: "
            f"{quoted(longitude_name)}, and then {quoted(latitude_name)}."
        )
    for (axis, name), values in zip(names.items(), (latitude, longitude), strict=True):
        if not holds_degrees(values, axis):
            example, (least, most) = values[impossible(values, axis)][0], RANGES[axis]
            raise SplitsizeError(
                f"The {axis} column {quoted(name)} holds values such as {exact_number(example)}, and a {axis} lies "
                f"between {least} and {most} degrees. If these are metres on a grid, name the columns "
                '"easting" and "northing".'
            )
    at_zero = (latitude == 0) & (longitude == 0)
    if (np.hypot(latitude, longitude)[~at_zero] < _NEAR_ZERO_DEGREES).any():
        at_zero[:] = False
    unusable = {
        _MISSING: np.isnan(latitude) | np.isnan(longitude),
        _OFF_THE_GLOBE: impossible(latitude, "latitude") | impossible(longitude, "longitude"),
        _AT_ZERO: at_zero,
    }
    return Places(np.column_stack([latitude, longitude]), False, unusable)


def _on_a_grid(metres: Values) -> Places:
    missing, too_far = np.isnan(metres).any(axis=1), (np.abs(metres) > MOST_METRES).any(axis=1)
    at_zero = (metres == 0).all(axis=1)
    others = metres[~(missing | too_far | at_zero)]
    # A plot's own grid may well begin at 0, 0.
    if len(others) and np.hypot(*others.T).min() < np.ptp(others, axis=0).max() / 10:
        at_zero[:] = False
    return Places(metres, True, {_MISSING: np.asarray(missing), _OFF_THE_GLOBE: np.asarray(too_far), _AT_ZERO: at_zero})


def _read_coordinate(reader: ColumnReader, name: str, axis: str) -> Values:
    column = reader.read(name)
    if column.kind == "category":
        as_numbers = reader.read(name, "number")
        column = column if as_numbers.unreadable > MOST_IMPOSSIBLE * len(column.values) else as_numbers
    if column.kind != "number" or column.missing.all():
        example = pd.Series(column.values).dropna().head(1).tolist()
        found = f"values such as {quoted(example[0])}" if example else "nothing"
        raise SplitsizeError(
            f"The {axis} column {quoted(name)} holds {found}. Choose a column of decimal degrees, such as 47.61 or "
            "-122.33, or of metres on a grid."
        )
    if hemispheres := sorted({unit.name for unit in column.units} & {"S", "W", "°S", "°W", "° S", "° W"}):
        raise SplitsizeError(
            f"The {axis} column {quoted(name)} marks a hemisphere with {quoted(hemispheres[0])}. Write degrees south "
            "and west as negative numbers instead."
        )
    return np.asarray(column.values)


EARTH_RADIUS_KM = 6_371.0
KM_PER_DEGREE = EARTH_RADIUS_KM * np.pi / 180
_WIDTHS_KM = [float(f"{digits}e{power}") for power in range(3, -3, -1) for digits in (7.5, 5, 4, 3, 2.5, 2, 1.5, 1)]
_AREAS_WANTED = 30
# One area with more of the rows than this would unbalance the folds. Narrower areas are tried, up to this many.
_LARGEST_SHARE, _MOST_AREAS = 0.2, 100
_ROWS_TRIED = 20_000


def on_grid(places: Values, km: float, metres: bool = False) -> Values:
    """Each place's band and its square within that band. The fractions say where in the square it lies."""
    if metres:
        return places / (1_000 * km)
    latitude, longitude = places.T
    band = np.minimum(latitude + 90, 180 - 1e-9) * KM_PER_DEGREE / km
    return np.column_stack([band, (longitude + 180) % 360 / 360 * _squares_in(band, km)])


def off_grid(grid: Values, km: float, metres: bool = False) -> Values:
    """The inverse of `on_grid`."""
    if metres:
        return grid * (1_000 * km)
    band, square = grid.T
    return np.column_stack([np.minimum(band * km / KM_PER_DEGREE - 90, 90), square / _squares_in(band, km) * 360 - 180])


def _squares_in(band: Values, km: float) -> Values:
    middle = np.radians((np.floor(band) + 0.5) * km / KM_PER_DEGREE - 90)
    return np.asarray(np.maximum(np.round(360 * KM_PER_DEGREE * np.cos(middle) / km), 1))


def area_codes(places: Values, km: float, metres: bool = False) -> Rows:
    """Each row's area, numbered from 0, from south to north and then from west to east."""
    band, square = np.floor(on_grid(places, km, metres)).astype(np.int64).T
    square = square - square.min(initial=0)
    return np.asarray(pd.factorize(band * (square.max(initial=0) + 1) + square, sort=True)[0], dtype=np.intp)


def default_width(places: Values, metres: bool = False, wanted: int = _AREAS_WANTED) -> float:
    """The widest round width that gives so many areas or, for a few places, that keeps them all apart."""
    if not len(places):
        return 1.0
    # Sorting first makes the choice independent of the order of the rows.
    places = places[np.lexsort(places.T)[:: len(places) // _ROWS_TRIED + 1]]
    counts = {}
    for km in _WIDTHS_KM:
        sizes = np.bincount(area_codes(places, km, metres))
        counts[km] = len(sizes)
        if len(sizes) >= _MOST_AREAS or (len(sizes) >= wanted and sizes.max() <= _LARGEST_SHARE * len(places)):
            return km
    return max(counts, key=counts.__getitem__)


def nearest_km(places: Values, others: Values, metres: bool = False) -> Values:
    """For each place, the distance over the ground to the nearest of the others."""
    from scipy.spatial import KDTree

    if metres:
        return np.asarray(KDTree(np.unique(others, axis=0)).query(places)[0] / 1_000)
    chords, _ = KDTree(np.unique(_on_sphere(others), axis=0)).query(_on_sphere(places))
    return np.asarray(2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(chords / 2, 1)))


def _on_sphere(places: Values) -> Values:
    latitude, longitude = np.radians(places).T
    across = np.cos(latitude)
    return np.column_stack([across * np.cos(longitude), across * np.sin(longitude), np.sin(latitude)])
