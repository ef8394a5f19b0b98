"""The score without each of the columns that matter most."""

import numpy as np
import plotly.graph_objects as go

from splitsize_core.present.charts.drawing import COLOURS, literal, mark_size, new_figure
from splitsize_core.present.sentences.reliance import ScoreReliance, named
from splitsize_core.present.sentences.rounding import with_range
from splitsize_core.present.sentences.words import capital
from splitsize_core.results.findings import Findings
from splitsize_core.wording import counted

_FRAME_PIXELS, _TITLE_LINE_PIXELS, _LINE_PIXELS = 130, 20, 36
_NAME_LETTERS = 20


def reliance(study: Findings) -> go.Figure:
    resting, metric = ScoreReliance.of(study), study.metric
    figure, labels = new_figure(resting.finding, f"{capital(metric.label)} without the column", ""), []
    for place, each in enumerate(resting.clear):
        ends = np.clip(study.score.mean - metric.sign * np.array([each.low, each.high]), *metric.bounds)
        figure.add_scatter(
            x=[each.score_without],
            y=[place],
            error_x={
                "array": [ends.max() - each.score_without],
                "arrayminus": [each.score_without - ends.min()],
                "color": COLOURS["train"],
            },
            mode="markers",
            marker={"color": COLOURS["train"], "size": 10},
            showlegend=False,
            hovertemplate=f"{literal(named(each))}: a loss of {with_range(each.loss_band)}<extra></extra>",
        )
        name = each.column if len(each.column) <= _NAME_LETTERS else f"{each.column[:_NAME_LETTERS]}…"
        twins = f" (and {counted(len(each.twins), 'twin')})" if each.twins else ""
        labels.append(f"<b>{literal(name)}</b>{twins} {resting.without(each)} ")
    mark_size(figure, study.score.mean, f"With all columns: {resting.with_all}")
    return figure.update_layout(
        height=_FRAME_PIXELS + _TITLE_LINE_PIXELS * figure.layout.title.text.count("<br>") + _LINE_PIXELS * len(labels),
        showlegend=True,
        xaxis={"tickformat": ""},
        yaxis={"tickvals": list(range(len(labels))), "ticktext": labels, "range": [len(labels) - 0.5, -0.5]},
    )
