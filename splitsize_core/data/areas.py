"""Places on the globe as areas: squares of ground of one width.

The globe is cut into bands of latitude, and each band into as many squares as go round it. So an area has about the
same size at every latitude, and a band at a pole is not cut into slivers. `places` hold a latitude and a longitude in
degrees for each row. With `metres`, they hold a northing and an easting on a map's grid, which is flat.
"""

import numpy as np
import pandas as pd

from splitsize_core.arrays import Rows, Values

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
