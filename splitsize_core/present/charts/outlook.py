"""A small chart of each held-out period's, site's or segment's score, which names the worst."""

import plotly.graph_objects as go

from splitsize_core.present.charts.drawing import COLOURS, NEUTRAL, OTHER_MODELS, literal, mark_level, new_figure, tint
from splitsize_core.present.sentences import capital
from splitsize_core.present.sentences.outlook import (
    has_a_range,
    outlook_score,
    where_used,
    worst_finding,
    worst_segment,
)
from splitsize_core.results.advice.outlook import HeldOutScore, worst_of
from splitsize_core.results.findings import Findings
from splitsize_core.wording import plural_of

# On a phone, the legend takes three lines and the labels are slanted.
_PIXELS, _LEGEND_PIXELS = 170, 130
_MOST_LABELS, _LABEL_LETTERS = 13, 16
_RANGE_OPACITY = 0.16


def outlook(study: Findings) -> go.Figure:
    scores = study.held_out_scores
    if not scores:
        return new_figure("No held-out period or site has a score of its own", "", "")
    if study.curves.periods:
        starts = [each.name.partition(" to ")[0] for each in scores]
        days = [start.partition(" ")[0] for start in starts]
        labels = days if len(set(days)) == len(days) else starts
        if study.scored_its_test and study.strategy.test and len(scores) == len(study.curves.periods):
            labels[-1] = f"Test: {labels[-1]}"
        figure = _scores_chart(study, worst_finding(study), scores, labels)
    else:
        scores = _worst_first(study, scores)
        figure = _scores_chart(study, worst_finding(study), scores, [each.name for each in scores])
    if len(scores) > _MOST_LABELS and not study.curves.periods:
        figure.update_xaxes(title_text=f"{capital(plural_of(study.unit_word))}, from the worst to the best")
    if study.outlook is not None and has_a_range(study):
        fill, name = tint(COLOURS["test"], _RANGE_OPACITY), f"To expect {where_used(study)}"
        ends = study.outlook.low, study.outlook.high
        figure.add_hrect(*ends, fillcolor=fill, opacity=1, line_width=0, layer="below", name=name, showlegend=True)
        # Plotly pads an axis around markers but not around shapes, so invisible markers are put at the ends of the
        # range.
        figure.add_scatter(x=[0, 0], y=ends, mode="markers", opacity=0, hoverinfo="skip", showlegend=False)
    if study.by_row is not None:
        line = {"color": COLOURS["train"], "dash": "dot", "width": 2}
        name = f"Split by row: {outlook_score(study, study.by_row.mean)}"
        figure.add_hline(study.by_row.mean, line=line, opacity=1, name=name, showlegend=True)
    return figure


def segment_scores(study: Findings) -> go.Figure:
    scores = _worst_first(study, study.scored_segments)
    figure = _scores_chart(study, worst_segment(study), scores, [each.name for each in scores])
    # The title gives the overall score, so its line needs no legend.
    return figure.update_layout(height=_PIXELS, showlegend=False)


def _worst_first(study: Findings, scores: list[HeldOutScore]) -> list[HeldOutScore]:
    return sorted(scores, key=lambda each: study.metric.sign * each.mean)


def _scores_chart(study: Findings, title: str, scores: list[HeldOutScore], labels: list[str]) -> go.Figure:
    figure, worst = new_figure(title, "", capital(study.metric.label)), worst_of(scores, study.metric)
    figure.add_scatter(
        x=list(range(len(scores))),
        y=[each.mean for each in scores],
        error_y={
            "array": [None if each.high is None else each.high - each.mean for each in scores],
            "arrayminus": [None if each.low is None else each.mean - each.low for each in scores],
            "color": NEUTRAL,
            "thickness": 1,
            "width": 0,
        },
        mode="markers",
        marker={
            "color": [OTHER_MODELS[0] if each is worst else COLOURS["test"] for each in scores],
            "size": [11 if each is worst or len(scores) <= _MOST_LABELS else 6 for each in scores],
            "line": {"width": 0},
            "opacity": 1,
        },
        hovertext=[": ".join(filter(None, (literal(each.name), outlook_score(study, each.mean)))) for each in scores],
        hoverinfo="text",
        showlegend=False,
    )
    mark_level(figure, study.score.mean, f"Overall: {outlook_score(study, study.score.mean)}")
    shown = labels if len(labels) <= _MOST_LABELS else []
    ticks = [literal(label if len(label) <= _LABEL_LETTERS else f"{label[:_LABEL_LETTERS]}…") for label in shown]
    across = {"tickvals": list(range(len(shown))), "ticktext": ticks, "showticklabels": bool(shown), "showgrid": False}
    padding = max(0.5, len(scores) / 50)
    figure.update_xaxes(**across, range=[-padding, len(scores) - 1 + padding])
    return figure.update_layout(height=_PIXELS + _LEGEND_PIXELS, showlegend=True)
