"""Reading a place, in degrees or in metres on a grid, and telling from a name which coordinate a column holds."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from splitsize_core.arrays import Values
from splitsize_core.data.cells import Flags
from splitsize_core.data.columns import ColumnReader
from splitsize_core.data.names import name_words
from splitsize_core.data.wording import exact_number, quoted
from splitsize_core.errors import SplitsizeError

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
