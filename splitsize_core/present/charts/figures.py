"""A study's charts, each with a title that states its finding."""

from collections.abc import Callable
from itertools import cycle

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from splitsize_core.engine.curves.evidence import Curves
from splitsize_core.present import sentences, tables
from splitsize_core.present.charts.area_map import area_map as area_map
from splitsize_core.present.charts.behaviour import BEHAVIOUR_FIGURES
from splitsize_core.present.charts.drawing import (
    COLOURS,
    NEUTRAL,
    OTHER_MODELS,
    add_band,
    add_curve,
    literal,
    mark_level,
    mark_size,
    new_figure,
    tint,
)
from splitsize_core.present.charts.leaderboard import leaderboard
from splitsize_core.present.charts.outlook import outlook as outlook
from splitsize_core.present.charts.reliance import reliance as reliance
from splitsize_core.present.charts.segments import segments as segments
from splitsize_core.present.charts.split_picture import single_split_bar as single_split_bar
from splitsize_core.present.charts.split_picture import split_bar as split_bar
from splitsize_core.present.sentences import capital
from splitsize_core.present.sentences.rounding import about, amount, score, share
from splitsize_core.results.advice.splits import Alternative, Splits
from splitsize_core.results.findings import Findings
from splitsize_core.results.holdout_findings import HoldoutFindings
from splitsize_core.results.score_findings import ScoreFindings

_RIVAL_OPACITY = 0.6


def measured_curves(curves: Curves, confidence: float, title: str, *, every_model: bool) -> go.Figure:
    figure = new_figure(title, "Training rows", capital(curves.definition.label))
    band = "Spread between refits" if curves.fixed else f"{share(confidence)} confidence band"
    colours = [COLOURS["train"], *(colour for colour, _ in zip(cycle(OTHER_MODELS), curves.models))]
    for (label, points), colour in zip(curves.models.items(), colours if every_model else colours[:1], strict=False):
        if points:
            curve = pd.DataFrame(tables.training_lines(curves, points, confidence))
            add_curve(figure, curve, label, colour, band=band if points is curves.main else None)
    for rival, colour in zip(curves.rivals, OTHER_MODELS[1::2], strict=False):
        figure.add_scatter(
            x=[point.size.rows for point in rival.points],
            y=[point.mean for point in rival.points],
            mode="lines",
            line={"color": tint(colour, _RIVAL_OPACITY), "width": 1.5},
            name=f"{rival.label} (not chosen)",
            hovertemplate=f"{rival.label}<br>%{{x:,}} rows: %{{y:.3g}}<extra></extra>",
        )
    if beyond := tuple(point for point in curves.support if point.size.rows > curves.main[-1].size.rows):
        curve = pd.DataFrame(tables.training_lines(curves, (curves.main[-1], *beyond), confidence))
        add_curve(figure, curve, "Also measured, beyond your grid", COLOURS["train"], band=None)
        figure.data[-1].update(line_width=1, marker={"symbol": "circle-open", "size": 9})
    return figure


def training_curve(study: Findings, *, refit_spread: bool = False) -> go.Figure:
    figure = measured_curves(study.curves, study.settings.confidence, sentences.curve_finding(study), every_model=False)
    curve, train = pd.DataFrame(tables.training_curve(study)), study.strategy.train
    if refit_spread and not study.curves.fixed and curve["refit_low"].notna().all():
        add_band(
            figure, curve["rows"], curve["refit_low"], curve["refit_high"], "Spread between refits", tint(NEUTRAL, 0.3)
        )
    if train > study.curves.largest.size.rows + 1:
        rows = np.linspace(study.curves.largest.size.rows, train, 8).round()
        projected = study.splits.smooth_curve(rows).assign(rows=rows)
        add_curve(figure, projected, "Projected", COLOURS["train"], band=None, dashed=True)
    if (linear := study.yardstick) is not None and sentences.yardstick(study):
        figure.add_scatter(
            x=[linear.rows],
            y=[linear.mean],
            mode="markers",
            marker={"color": OTHER_MODELS[0], "size": 10, "symbol": "diamond"},
            name=f"Linear model: {score(linear.mean, study.score.margin)}",
            hoverinfo="name",
        )
    mark_size(figure, train, f"Final model: {train:,} rows")
    _mark_baseline(figure, study, min(curve["low"].min(), study.score.low), max(curve["high"].max(), study.score.high))
    return figure


def _holdout_figure(study: ScoreFindings, title: str) -> go.Figure:
    figure = new_figure(title, "Test rows", capital(study.metric.label))
    if lines := tables.holdout_curve(study):
        band = f"Where {share(study.settings.confidence)} of tests fall"
        add_curve(figure, pd.DataFrame(lines), "Average test", COLOURS["test"], band=band)
    return figure


def rows_for_margin(study: HoldoutFindings) -> go.Figure:
    rows, goal = study.needs.rows_for_margin, f"{study.metric.label} to ±{amount(study.target_margin)}"
    rows = rows and max(rows, study.layout.least_test_rows)
    unit = "items" if study.is_of_items else "rows"
    title = f"About {about(rows)} test {unit} measure {goal}" if rows else f"No test measures {goal}"
    figure = _holdout_figure(study, title).update_xaxes(title_text=f"Test {unit}")
    if rows and rows <= 2 * study.data.rows:
        mark_size(figure, rows, f"Needed: about {about(rows)} {unit}")
    return figure


def holdout_curve(study: Findings) -> go.Figure:
    split = study.strategies.test_split(study.strategy.name) or study.chosen
    title = f"A test of {split.test:,} rows {sentences.measures(study, split)}"
    lines = tables.holdout_curve(study)
    figure = _holdout_figure(study, title)
    if lines and split.test < lines[0]["rows"]:
        rows, mean = np.geomspace(split.test, lines[0]["rows"], 12).round(), lines[0]["mean"]
        low, high = (np.clip(mean + side * study.splits.margin(rows), *study.metric.bounds) for side in (-1, 1))
        smaller = pd.DataFrame({"rows": rows, "mean": mean, "low": low, "high": high})
        add_curve(figure, smaller, "Margin of smaller tests", COLOURS["test"], band=None, dashed=True)
    mark_size(figure, split.test, f"{'Test set' if study.strategy.test else _choice(study)}: {split.test:,} rows")
    return figure


def tradeoff(study: Findings, selected: Alternative | None = None) -> go.Figure:
    three_way, advice = study.settings.parts == 3, study.recommendation
    figure = new_figure(sentences.tradeoff_finding(study), "Test rows", f"Expected {study.metric.label}")
    reach = max(0.35, advice.test / study.data.rows)
    steps = study.splits.tradeoff(reach if three_way else max(reach, 0.55))
    mean, margin = steps["expected_score"], steps["margin"]
    curve = pd.DataFrame({"rows": steps["test"], "mean": mean, "low": mean - margin, "high": mean + margin})
    curve[["low", "high"]] = curve[["low", "high"]].clip(*study.metric.bounds)
    add_curve(figure, curve, "Expected score", COLOURS["test"], band="Test margin", dashed=True)
    if selected is not None and bool(selected.validation) != three_way:
        other = study.settings.change(parts=3 if selected.validation else 2, max_holdout=None)
        steps = Splits(study.record.evidence, study.layout, other).tradeoff(max(reach, selected.test / study.data.rows))
        figure.add_scatter(
            x=steps["test"].tolist(),
            y=steps["expected_score"].tolist(),
            mode="lines",
            line={"color": OTHER_MODELS[0], "dash": "dash", "width": 1.5},
            name=f"With{'' if selected.validation else 'out'} a validation set",
            hoverinfo="skip",
        )
    for split, colour, symbol in ((advice, COLOURS["train"], "circle"), (selected, OTHER_MODELS[0], "diamond")):
        if split is not None and study.gives_score(split):
            words = f"{score(split.expected_score, split.margin)} {sentences.margin_words(study, split.margin)}"
            figure.add_scatter(
                x=[split.test],
                y=[split.expected_score],
                error_y={"array": [split.margin], "color": colour},
                mode="markers",
                marker={"color": colour, "size": 12, "symbol": symbol},
                name=literal(f"{'Best single split' if split is advice else split.name}: {words}"),
                hoverinfo="name",
                hoverlabel={"namelength": -1},
            )
    _mark_baseline(figure, study, curve["low"].min(), curve["high"].max())
    return figure


def forecast(study: Findings) -> go.Figure:
    figure = measured_curves(
        study.curves, study.settings.confidence, sentences.forecast_finding(study), every_model=False
    )
    rows = np.geomspace(study.forecast["rows"].min(), study.forecast["rows"].max(), 40).round()
    add_curve(figure, study.splits.smooth_curve(rows), "Forecast", COLOURS["train"], band="Forecast range", dashed=True)
    if (ahead := study.overtaking) is not None:
        mark_size(figure, ahead.rows, f"{ahead.model} overtakes: about {about(ahead.rows)} rows", OTHER_MODELS[1])
    mark_size(figure, study.data.rows, f"All your rows: {study.data.rows:,}")
    if study.settings.extra_rows is not None:
        total = study.data.rows + study.settings.extra_rows
        mark_size(figure, total, f"With {study.settings.extra_rows:,} extra rows: {total:,}", OTHER_MODELS[0])
    ticks = [step * 10**power for power in range(9) for step in (1, 3)]
    return figure.update_xaxes(type="log", tickvals=ticks, title_text="Training rows (logarithmic scale)")


def comparison(study: Findings) -> go.Figure:
    title = "The models' curves, on the same folds and rows"
    return measured_curves(study.curves, study.settings.confidence, title, every_model=True)


def _choice(study: Findings) -> str:
    return "Your split" if study.adopted else "Best single split"


def _mark_baseline(figure: go.Figure, study: Findings, low: float, high: float) -> None:
    """A far-off baseline would flatten the curve, so it then gets a strip of its own, past a break in the axis."""
    level = study.curves.baseline.mean
    value, name = sentences.baseline_score(study), capital(sentences.baseline_words(study))
    if not study.beats_guessing or 2 * low - high <= level <= 2 * high - low:
        mark_level(figure, level, f"{name}: {value}")
        return
    across = [x for trace in figure.data for x in trace.x]
    figure.add_scatter(
        x=[min(across), max(across)],
        y=[level, level],
        yaxis="y2",
        mode="lines",
        line={"color": NEUTRAL, "dash": "dashdot", "width": 1.5},
        name=f"{name}: {value} (not to scale)",
        hoverinfo="skip",
    )
    strip, rest = ([0, 0.08], [0.13, 1]) if level < low else ([0.92, 1], [0, 0.87])
    figure.update_layout(
        xaxis={"anchor": "free", "position": 0},
        yaxis={"domain": rest},
        yaxis2={
            "domain": strip,
            "anchor": "x",
            "tickvals": [level],
            "ticktext": [value],
            "showgrid": False,
            "zeroline": False,
        },
    )


FIGURES: dict[str, Callable[[Findings], go.Figure]] = {
    "split": split_bar,
    "single_split": single_split_bar,
    "training_curve": training_curve,
    "holdout_curve": holdout_curve,
    "outlook": outlook,
    "map": area_map,
    "tradeoff": tradeoff,
    "forecast": forecast,
    "comparison": comparison,
    "segments": segments,
    "reliance": reliance,
    **BEHAVIOUR_FIGURES,
}
HOLDOUT_FIGURES: dict[str, Callable[[HoldoutFindings], go.Figure]] = {
    "holdout_curve": rows_for_margin,
    "leaderboard": leaderboard,
    "segments": segments,
    **BEHAVIOUR_FIGURES,
}
