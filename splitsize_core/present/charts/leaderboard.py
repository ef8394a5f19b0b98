"""The leaderboard as a table, and as one chart with the winner's corrected score above the others."""

from dataclasses import asdict

import pandas as pd
import plotly.graph_objects as go

from splitsize_core.present.charts.drawing import COLOURS, NEUTRAL, OTHER_MODELS, literal, new_figure, tint
from splitsize_core.present.sentences.holdout import leaderboard_finding
from splitsize_core.present.sentences.rounding import with_range
from splitsize_core.present.sentences.words import capital
from splitsize_core.present.tables import readable
from splitsize_core.results.advice.leaderboard import Standing, Winner
from splitsize_core.results.holdout_findings import HoldoutFindings

# Up to 25 models each get a line and a name. With more, the first 12 do, and the rest share the height of 10 lines.
_MOST_NAMED, _NAMED_AMONG_MANY, _LINES_FOR_THE_REST = 25, 12, 10
_LINE_PIXELS, _NAME_LETTERS = 24, 22
# A few very poor models must not squeeze the others into a corner.
_WIDEST_AXIS = 12


def readable_leaderboard(study: HoldoutFindings) -> pd.DataFrame:
    if not study.shows_leaderboard:
        return pd.DataFrame()
    lines = [
        asdict(line) | {"rank": rank, "tied": "yes" if line.tied else "no"}
        for rank, line in enumerate(study.leaderboard, start=1)
    ]
    headings = {"rank": "Rank", "name": "Model", "mean": capital(study.metric.label), "low": "Low", "high": "High"}
    # The models' scores lie closer together than their ranges are wide, so they get one more decimal.
    return readable(lines, headings | {"tied": "May be the best"}, study.score.margin / 5)


def leaderboard(study: HoldoutFindings) -> go.Figure:
    lines = study.leaderboard
    named = len(lines) if len(lines) <= _MOST_NAMED else _NAMED_AMONG_MANY
    rest = len(lines) - named
    places = [*range(named), *(named + 0.5 + _LINES_FOR_THE_REST * step / rest for step in range(rest))]
    ticks: dict[float, str] = {place: _short(line.name) for place, line in enumerate(lines[:named])}
    for rank in {named + 1, (named + len(lines)) // 2, len(lines)} if rest else ():
        ticks[places[rank - 1]] = f"Rank {rank:,}"

    low, high, unseen = _axis(study)
    off_the_axis = f" ({unseen:,} of the worst are off the axis)" if unseen else ""
    figure = new_figure(leaderboard_finding(study), f"{capital(study.metric.label)} and its range{off_the_axis}", "")
    if len(lines) > 1:
        ticks[-1.3] = "<b>Winner, corrected</b>"
        _add_ranges(figure, [(-1.3, study.winner)], "Expected on new data", OTHER_MODELS[0], symbol="diamond")
    for tied, name, colour in ((True, "May be the best", COLOURS["train"]), (False, "Clearly behind", NEUTRAL)):
        own: list[tuple[float, Standing | Winner]] = [
            (place, line) for place, line in zip(places, lines, strict=True) if line.tied == tied
        ]
        large, small = ([pair for pair in own if (pair[0] < named) == is_named] for is_named in (True, False))
        _add_ranges(figure, large, name, colour, symbol="circle" if tied else "circle-open")
        _add_ranges(figure, small, None if large else name, colour, crowded=True)
    return figure.update_layout(
        height=round(190 + _LINE_PIXELS * (places[-1] + 3)),
        showlegend=True,
        xaxis={"tickformat": "", "range": [low, high], "showgrid": True},
        yaxis={
            "tickvals": list(ticks),
            "ticktext": list(ticks.values()),
            "range": [places[-1] + 0.7, -2],
            "showgrid": False,
            "ticksuffix": " ",
        },
    )


def _short(name: str) -> str:
    """Long names of settings often differ only at their end, so the middle is cut."""
    half = _NAME_LETTERS // 2
    return literal(name if len(name) <= _NAME_LETTERS + 1 else f"{name[:half]}…{name[-half:]}")


def _axis(study: HoldoutFindings) -> tuple[float, float, int]:
    """Its two ends, and how many models lie beyond them. The better three quarters are always within."""
    lines, leader = study.leaderboard, study.leaderboard[0]
    reach = max(_WIDEST_AXIS * (leader.high - leader.low), abs(leader.mean - lines[len(lines) * 3 // 4].mean))
    near = [line for line in lines if abs(line.mean - leader.mean) <= reach]
    shown: list[Standing | Winner] = [study.winner, *(near if len(lines) > _MOST_NAMED else lines)]
    low, high = min(line.low for line in shown), max(line.high for line in shown)
    low, high = low - 0.03 * (high - low), high + 0.03 * (high - low)
    return low, high, sum(not low <= line.mean <= high for line in lines)


def _add_ranges(
    figure: go.Figure,
    placed: list[tuple[float, Standing | Winner]],
    name: str | None,
    colour: str,
    *,
    symbol: str = "circle",
    crowded: bool = False,
) -> None:
    if not placed:
        return
    places, lines = zip(*placed, strict=True)
    figure.add_scatter(
        x=[line.mean for line in lines],
        y=places,
        error_x={
            "array": [line.high - line.mean for line in lines],
            "arrayminus": [line.mean - line.low for line in lines],
            "color": tint(colour, 0.35) if crowded else colour,
            "thickness": 1 if crowded else 2,
            "width": 0,
        },
        mode="markers",
        marker={
            "color": colour,
            "size": 4 if crowded else 10,
            "symbol": symbol,
            "line": {"width": 0 if crowded else 2, "color": colour},
        },
        name=name,
        showlegend=name is not None,
        hovertext=[f"{literal(line.name)}: {with_range(line.band)}" for line in lines],
        hoverinfo="text",
    )
