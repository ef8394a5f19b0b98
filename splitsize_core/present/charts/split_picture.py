"""The way to evaluate as one picture: a bar for a single split, and a bar for each fold otherwise."""

import plotly.graph_objects as go

from splitsize_core.present.charts.drawing import COLOURS, literal, new_figure
from splitsize_core.present.sentences import percentages
from splitsize_core.results.findings import Findings

_FOLD_PIXELS = 17


def split_bar(study: Findings) -> go.Figure:
    return _fold_bars(study) if study.strategy.folds else single_split_bar(study)


def _fold_bars(study: Findings) -> go.Figure:
    figure, test = new_figure("", "", ""), study.strategy.test
    plan, rest = study.scheme.fold_plan(study.record.layout, test), study.data.rows - test
    window = study.window.rows if study.window else study.data.rows
    held_out = round(sum(fold.end - fold.start for fold in plan) / len(plan))
    names = {
        "train": "Train",
        "validation": f"Held out in turn: about {held_out:,} rows",
        "test": f"{'Test' if study.scored_its_test else 'Untouched test'}: {test:,} rows",
    }
    spans: dict[str, list[tuple[str, int, int]]] = {part: [] for part in COLOURS}
    for number, (start, end, last) in enumerate(plan, start=1):
        fold = f"Fold {number}"
        spans["train"] += [(fold, max(last - window, 0), min(start, last)), (fold, end, last)]
        spans["validation"].append((fold, start, end))
        spans["test"].append((fold, rest, rest + test))
    for part, found in spans.items():
        if shown := [span for span in found if span[2] > span[1]]:
            figure.add_bar(
                y=[fold for fold, _, _ in shown],
                base=[start for _, start, _ in shown],
                x=[end - start for _, start, end in shown],
                orientation="h",
                name=names[part],
                marker={"color": COLOURS[part], "line": {"width": 0}},
                hovertemplate=f"%{{y}}: {names[part]}<extra></extra>",
            )
    folds = {"categoryarray": [f"Fold {number}" for number in range(len(plan), 0, -1)], "ticksuffix": " "}
    return _as_picture(figure, study).update_layout(
        barmode="overlay",
        bargap=0.15,
        height=50 + _FOLD_PIXELS * len(plan),
        yaxis={"visible": True, "showgrid": False, "dtick": 1, "tickfont": {"size": 11}, **folds},
    )


def single_split_bar(study: Findings) -> go.Figure:
    figure, split = new_figure("", "", ""), study.chosen
    for part, colour in COLOURS.items():
        if rows := getattr(split, part):
            portion = f"{percentages(split)[part]}%"
            name = f"{part.capitalize()}: {rows:,} rows"
            figure.add_bar(
                x=[rows],
                y=[0],
                orientation="h",
                name=name,
                marker={"color": colour},
                text=portion,
                textposition="inside",
                insidetextanchor="middle",
                textangle=0,
                textfont={"color": "black" if part == "validation" else "white", "size": 15},
                hovertemplate=f"{name} ({literal(portion)})<extra></extra>",
            )
    return _as_picture(figure, study).update_layout(barmode="stack", bargap=0, height=84)


def _as_picture(figure: go.Figure, study: Findings) -> go.Figure:
    return figure.update_layout(
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        xaxis={"visible": False, "fixedrange": True, "range": [0, study.data.rows]},
        yaxis={"visible": False, "fixedrange": True},
        legend={"traceorder": "normal", "itemclick": False, "itemdoubleclick": False, "font": {"size": 14}},
        uniformtext={"mode": "hide", "minsize": 12},
    )
