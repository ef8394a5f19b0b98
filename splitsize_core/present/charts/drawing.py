"""What all charts share: colours, layout, bands, and keeping users' text as text."""

import html
import re
import textwrap

import pandas as pd
import plotly.graph_objects as go

from splitsize_core.present.sentences.rounding import places_for

# From Okabe and Ito's colour-blind-safe set, with the blue lightened to read on a dark page too.
COLOURS = {"train": "#2B87C8", "validation": "#E69F00", "test": "#009E73"}
OTHER_MODELS = ("#D55E00", "#CC79A7", "#56B4E9", "#B8A800")
NEUTRAL = "#8A8F98"
# In characters: what fits across a 390-pixel phone, since Plotly wraps no text by itself.
_TITLE_WIDTH, _LEGEND_WIDTH = 38, 40
# A fill alone fades into a dark page, so a band also has edges.
_FILL_OPACITY, _FORECAST_OPACITY, _EDGE_OPACITY = 0.28, 0.16, 0.65


def literal(text: str) -> str:
    """Plotly reads tags, formulas between dollar signs, and %{...} in hovers."""
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%", "&#37;")


def _wrap(text: str, width: int) -> list[str]:
    return textwrap.wrap(text, width, break_on_hyphens=False, break_long_words=False)


def _even_lines(text: str, width: int) -> list[str]:
    """As few lines as fit the width, with no lone word left for the last."""
    count = len(_wrap(text, width))
    narrowest = next(narrow for narrow in range(width // 2, width + 1) if len(_wrap(text, narrow)) <= count)
    return [literal(line) for line in _wrap(text, narrowest)]


def _legend_name(name: str) -> str:
    return "<br>".join(_even_lines(name, _LEGEND_WIDTH))


def title_of(figure: go.Figure) -> str:
    """As plain text, for a page that would rather wrap it to its own width."""
    return html.unescape((figure.layout.title.text or "").replace("<br>", " "))


def new_figure(title: str, across: str, up: str) -> go.Figure:
    lines = _even_lines(title, _TITLE_WIDTH)
    return go.Figure(
        layout={
            "template": "none",
            "title": {"text": "<br>".join(lines), "x": 0, "xref": "container", "pad": {"l": 4}, "font": {"size": 15}},
            "xaxis": {"title": {"text": literal(across)}, "tickformat": ",", "automargin": True, "zeroline": False},
            "yaxis": {"title": {"text": literal(up)}, "automargin": True, "zeroline": False},
            "legend": {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "x": 0, "maxheight": 1},
            "margin": {"l": 10, "r": 20, "t": 34 + 22 * len(lines), "b": 10},
            "hovermode": "closest",
            "height": 400,
        }
    )


def tint(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def _edge(fill: str) -> str:
    return re.sub(r"[\d.]+\)$", f"{_EDGE_OPACITY})", fill)


def add_band(figure: go.Figure, x: pd.Series, low: pd.Series, high: pd.Series, name: str | None, fill: str) -> None:
    figure.add_scatter(
        x=[*x, *x[::-1]],
        y=[*high, *low[::-1]],
        # A lone point has no area to fill, so its band is drawn as a thick line.
        line={"width": 12, "color": fill} if len(x) == 1 else {"width": 1, "color": _edge(fill)},
        mode="lines",
        fill="toself",
        fillcolor=fill,
        name=name and _legend_name(name),
        showlegend=name is not None,
        hoverinfo="skip",
        # Behind every line, also those of curves that were added before it.
        zorder=-1,
    )


def add_curve(
    figure: go.Figure, curve: pd.DataFrame, name: str, colour: str, *, band: str | None, dashed: bool = False
) -> None:
    """A line of `mean` against `rows`, in a band from `low` to `high`."""
    add_band(
        figure,
        curve["rows"],
        curve["low"],
        curve["high"],
        band,
        tint(colour, _FORECAST_OPACITY if dashed else _FILL_OPACITY),
    )
    places = max(places_for(float((curve["high"] - curve["low"]).median()) / 4), 0)
    value, low, high = (f"%{{{field}:,.{places}f}}" for field in ("y", "customdata[0]", "customdata[1]"))
    figure.add_scatter(
        x=curve["rows"].tolist(),
        y=curve["mean"].tolist(),
        customdata=curve[["low", "high"]].to_numpy().tolist(),
        mode="lines" if dashed else "lines+markers",
        line={"color": colour, "dash": "dash" if dashed else "solid", "width": 2.5},
        name=_legend_name(name),
        hovertemplate=f"{literal(name)}<br>%{{x:,}} rows: {value} ({low} to {high})<extra></extra>",
    )


def mark_size(figure: go.Figure, rows: float, name: str, colour: str = NEUTRAL, dash: str = "dot") -> None:
    """Named in the legend, where its label cannot be clipped or overlap the curve."""
    line = {"color": colour, "dash": dash, "width": 2}
    figure.add_vline(rows, line=line, opacity=1, name=_legend_name(name), showlegend=True)


def mark_level(figure: go.Figure, level: float, name: str) -> None:
    line = {"color": NEUTRAL, "dash": "dashdot", "width": 1.5}
    figure.add_hline(level, line=line, opacity=1, name=_legend_name(name), showlegend=True)
