"""The areas, and which fold holds out each. It is a plain chart, so it asks no server for map tiles."""

import numpy as np
import plotly.graph_objects as go

from splitsize_core.present.charts.drawing import COLOURS, OTHER_MODELS, new_figure, tint
from splitsize_core.present.sentences import distance
from splitsize_core.results.findings import Findings
from splitsize_core.tables.places import KM_PER_DEGREE

# Each fold has a shape as well as a colour, for print and for readers who cannot tell the colours apart.
_COLOURS = (*COLOURS.values(), *OTHER_MODELS[:2])
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross")
_HEIGHT = 520
_FEW_AREAS = 200
_AREA_OPACITY = 0.3
# Towards a pole a degree of longitude shrinks to nothing, and a true scale would leave a map of no width.
_MOST_STRETCH = 5


def area_map(study: Findings) -> go.Figure:
    if (areas := study.layout.areas) is None:
        return new_figure("This study has no areas", "", "")
    title = f"Each of the {study.layout.cuts[-1].units:,} areas, {distance(areas.km)} wide, is held out in one fold"
    figure = new_figure(title, *(("Easting", "Northing") if areas.in_metres else ("Longitude", "Latitude")))
    if not areas.centres:
        return figure.update_xaxes(visible=False).update_yaxes(visible=False)
    latitude, longitude, folds = np.array(areas.centres).T
    across = longitude if areas.in_metres else _unbroken(longitude)
    unit, digits = (" m", ",.0f") if areas.in_metres else ("°", ".3f")
    for fold in np.unique(folds).astype(int).tolist():
        own = folds == fold
        outlines = _outlines(latitude[own], across[own], areas.km, areas.in_metres)
        fill = tint(_COLOURS[fold], _AREA_OPACITY)
        figure.add_shape(type="path", path=outlines, fillcolor=fill, opacity=1, line_width=0, layer="below")
        figure.add_scatter(
            x=across[own].tolist(),
            y=latitude[own].tolist(),
            customdata=longitude[own].tolist(),
            mode="markers",
            marker={"color": _COLOURS[fold], "symbol": _SYMBOLS[fold], "size": 9 if len(folds) < _FEW_AREAS else 5},
            name=f"Fold {fold + 1}",
            hovertemplate=f"Fold {fold + 1}<br>%{{y:{digits}}}{unit}, %{{customdata:{digits}}}{unit}<extra></extra>",
        )
    stretch = min(1 / max(float(np.cos(np.radians(np.median(latitude)))), 1e-9), _MOST_STRETCH)
    ticks = {"ticksuffix": unit, "tickformat": digits if areas.in_metres else "~g", "constrain": "domain"}
    return figure.update_layout(
        height=_HEIGHT,
        xaxis=ticks,
        yaxis=ticks | {"scaleanchor": "x", "scaleratio": 1 if areas.in_metres else stretch},
        legend={"itemsizing": "constant"},
    )


def _outlines(latitude: np.ndarray, longitude: np.ndarray, km: float, in_metres: bool) -> str:
    """The squares around these centres, as an SVG path."""
    up = km * (1_000 if in_metres else 1 / KM_PER_DEGREE) / 2
    aside = up if in_metres else np.minimum(up / np.cos(np.radians(latitude)), 180)
    sides = np.column_stack([longitude - aside, longitude + aside, latitude - up, latitude + up]).round(6).tolist()
    return "".join(f"M{west:f},{south:f}H{east:f}V{north:f}H{west:f}Z" for west, east, south, north in sides)


def _unbroken(longitude: np.ndarray) -> np.ndarray:
    """Longitudes that go on past 180° where the places lie on both sides of the date line."""
    eastwards = longitude % 360
    return eastwards if np.ptp(eastwards) < 0.8 * np.ptp(longitude) else longitude
