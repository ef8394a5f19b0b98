"""A pair of coordinates, which hint that the model may be used in new areas."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from splitsize_core.datasets.suspicions import Suspicions
from splitsize_core.errors import Notice, Remedy
from splitsize_core.settings import Settings
from splitsize_core.tables.names import name_words
from splitsize_core.tables.places import holds_degrees, holds_metres, impossible, named_axis
from splitsize_core.wording import quoted

# Fewer places than this are sites with names, and are too few to be dealt into folds.
LEAST_PLACES = 10
# An x and a y can be any two measurements. A map's grid has its origin at least this many metres from most places.
_LEAST_METRES = 10_000
_PARTNERS = {"latitude": "longitude", "easting": "northing"}
_GRID_WORD = re.compile(r"coord|koord|grid|proj|point|pos|loc|cent(er|re|roid)|map|geo|m$")


def find_places(columns: dict[str, pd.Series]) -> tuple[tuple[str, str], ...]:
    """Pairs whose names agree, as "pickup_lat" and "pickup_lon" do, and whose values are places on the globe."""
    pairs = []
    for axis, first, second in _named_pairs(name for name, column in columns.items() if column.dtype.kind == "f"):
        if axis == "latitude":
            # A file's own labels can be the wrong way round, and then only the values show it.
            orders = [(first, second), (second, first)]
            pairs += [order for order in orders if _are_places(*(columns[name].to_numpy() for name in order))][:1]
        elif _are_on_a_grid(columns[first], columns[second], first):
            pairs.append((first, second))
    return tuple(pairs)


def _named_pairs(names: Iterable[str]) -> Iterator[tuple[str, str, str]]:
    """The first name's axis, and the two names. Among several that differ only in a number, it must agree too."""
    alike: dict[tuple[str, tuple[str, ...]], dict[str, str]] = defaultdict(dict)
    for name in names:
        if named := named_axis(name):
            alike[named][re.sub(r"\D", "", name)] = name
    for (axis, words), firsts in alike.items():
        seconds = alike.get((_PARTNERS.get(axis, ""), words), {})
        if len(firsts) == len(seconds) == 1:
            yield axis, next(iter(firsts.values())), next(iter(seconds.values()))
        else:
            yield from ((axis, name, seconds[number]) for number, name in firsts.items() if number in seconds)


def _are_on_a_grid(east: pd.Series, north: pd.Series, name: str) -> bool:
    words = name_words(name)
    is_sure = any(word.startswith(("easting", "rechtswert")) or "utm" in word for word in words)
    # Joining two tables leaves pairs such as "income_x" and "income_y", and there are "sales_east" and "sales_north".
    if not (is_sure or len(words) == 1 or any(map(_GRID_WORD.match, words))):
        return False
    if not holds_metres(east.to_numpy(), north.to_numpy()):
        return False
    places = pd.DataFrame({"east": east, "north": north}).dropna()
    if 2 * len(places) < len(east) or len(places.drop_duplicates()) < LEAST_PLACES:
        return False
    return is_sure or bool((places.abs().median() >= _LEAST_METRES).all())


def _are_places(latitude: np.ndarray, longitude: np.ndarray) -> bool:
    if not (holds_degrees(latitude, "latitude") and holds_degrees(longitude, "longitude")):
        return False
    places = pd.DataFrame({"latitude": latitude, "longitude": longitude})
    places = places[~impossible(latitude, "latitude") & ~impossible(longitude, "longitude")].dropna()
    return 2 * len(places) >= len(latitude) and len(places.drop_duplicates()) >= LEAST_PLACES


def place_notices(found: Suspicions, settings: Settings) -> list[Notice]:
    if not found.places or settings.place is not None:
        return []
    latitude, longitude = found.places[0]
    message = (
        f"{quoted(latitude)} and {quoted(longitude)} hold places. Is the model for the areas that were sampled, or for "
        "new areas? A split by row is right for filling in between the sampled places. For new areas it flatters the "
        "model, which learns from each row's neighbours."
    )
    by_area = {"group": None, "time": None, "method": "rotating", "replace": False}
    remedies = tuple(
        Remedy(f"New areas, using {quoted(pair[0])} and {quoted(pair[1])}", {"place": list(pair), **by_area})
        for pair in found.places[:3]
    )
    has_answered = settings.group is not None or settings.time is not None
    return [Notice("possible_place", message, found.places[0], "info" if has_answered else "warning", remedies)]
