"""Reading a latitude and a longitude, and telling from a column's name which of the two it holds."""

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
}
# Some files count longitudes eastwards from 0 to 360.
RANGES = {"latitude": (-90, 90), "longitude": (-180, 360)}
# With more impossible values than this, they are not slips: the column holds something other than degrees.
MOST_IMPOSSIBLE = 0.2
# Geocoders give 0, 0 for an address that they cannot find. It is a true place only among others this near to it.
_NEAR_ZERO_DEGREES = 3


@dataclass(frozen=True, eq=False)
class Places:
    degrees: Values
    """A latitude and a longitude for each data row."""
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


def read_places(reader: ColumnReader, latitude_name: str, longitude_name: str) -> Places:
    names = {"latitude": latitude_name, "longitude": longitude_name}
    latitude, longitude = (_read_degrees(reader, name, axis) for axis, name in names.items())
    named = [(named_axis(name) or [None])[0] for name in names.values()]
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
                f"between {least} and {most} degrees. Convert map coordinates to degrees, or choose another column."
            )
    at_zero = (latitude == 0) & (longitude == 0)
    if (np.hypot(latitude, longitude)[~at_zero] < _NEAR_ZERO_DEGREES).any():
        at_zero[:] = False
    unusable = {
        "missing coordinates": np.isnan(latitude) | np.isnan(longitude),
        "coordinates that are not on the globe": impossible(latitude, "latitude") | impossible(longitude, "longitude"),
        "coordinates of 0, 0, which stand for an unknown place": at_zero,
    }
    return Places(np.column_stack([latitude, longitude]), unusable)


def _read_degrees(reader: ColumnReader, name: str, axis: str) -> Values:
    column = reader.read(name)
    if column.kind == "category":
        as_numbers = reader.read(name, "number")
        column = column if as_numbers.unreadable > MOST_IMPOSSIBLE * len(column.values) else as_numbers
    if column.kind != "number" or column.missing.all():
        example = pd.Series(column.values).dropna().head(1).tolist()
        found = f"values such as {quoted(example[0])}" if example else "nothing"
        raise SplitsizeError(
            f"The {axis} column {quoted(name)} holds {found}. Choose a column of decimal degrees, such as 47.61 or "
            "-122.33."
        )
    if hemispheres := sorted({unit.name for unit in column.units} & {"S", "W", "°S", "°W", "° S", "° W"}):
        raise SplitsizeError(
            f"The {axis} column {quoted(name)} marks a hemisphere with {quoted(hemispheres[0])}. Write degrees south "
            "and west as negative numbers instead."
        )
    return np.asarray(column.values)
