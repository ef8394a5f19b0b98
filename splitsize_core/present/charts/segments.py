"""Every segment's score, margin and need for rows, in one chart."""

import plotly.graph_objects as go

from splitsize_core.datasets.segments import POOLED
from splitsize_core.present.charts.drawing import COLOURS, OTHER_MODELS, literal, mark_size, new_figure
from splitsize_core.present.sentences.rounding import about, amount
from splitsize_core.present.sentences.words import capital, margin_against
from splitsize_core.results.advice.segments import SegmentScore, limiting_segment
from splitsize_core.results.score_findings import ScoreFindings
from splitsize_core.wording import counted

_LINE_PIXELS = 50
_MOST_LINES = 12
_NAME_LETTERS = 24
_CLAIM_WORDS = {"holds": "the claim holds", "fails": "the claim fails", "open": "the claim is open"}


def segments(study: ScoreFindings) -> go.Figure:
    scores, column, metric, target = study.segments, study.settings.segment, study.metric, study.target_margin
    overall = study.predicted_at.mean
    worst = limiting_segment(scores)
    title = f"{column} = {worst.name} needs the largest test" if worst else "No segment has a score"
    level, scored = study.settings.claim, [each for each in scores if each.mean is not None]
    marked = [worst]
    if level is not None and scored:
        marked = [each for each in scored if each.claim != "holds"]
        own = [each for each in scores if each.name != POOLED]
        holding = f"{sum(each.claim == 'holds' for each in own)} of {counted(len(own), 'segment')}"
        holding += " that are scored alone" if len(own) < len(scores) else ""
        title = f"{capital(metric.goal_words(level))} is shown in {holding}"
    if len(scores) > _MOST_LINES:
        title += f" (the weakest {_MOST_LINES} are drawn)"
        scores = sorted(
            scored or scores,
            key=lambda each: (each.claim != "fails", each not in marked, metric.sign * (each.mean or 0)),
        )[:_MOST_LINES]
    figure = new_figure(title, f"{capital(metric.label)}, with its band", "")
    for place, each in enumerate(scores):
        if each.mean is not None and each.low is not None and each.high is not None:
            colour = OTHER_MODELS[0] if each in marked else COLOURS["test"]
            figure.add_scatter(
                x=[each.mean],
                y=[place],
                error_x={"array": [each.high - each.mean], "arrayminus": [each.mean - each.low], "color": colour},
                mode="markers",
                marker={"color": colour, "size": 10},
                showlegend=False,
                hovertemplate=f"{literal(each.name)}: %{{x:.3g}} on {each.rows:,} rows<extra></extra>",
            )
    mark_size(figure, overall, "All rows")
    if level is not None:
        mark_size(figure, level, f"Claim: {metric.goal_words(level)}", COLOURS["train"], dash="solid")
    ticks = {"tickvals": list(range(len(scores))), "ticktext": [_label(each, target) for each in scores]}
    return figure.update_layout(
        height=190 + _LINE_PIXELS * len(scores),
        showlegend=True,
        xaxis={"tickformat": ""},
        yaxis={**ticks, "range": [len(scores) - 0.5, -0.5]},
    )


def _label(segment: SegmentScore, target: float) -> str:
    name = segment.name if len(segment.name) <= _NAME_LETTERS else f"{segment.name[:_NAME_LETTERS]}…"
    if segment.margin is None:
        return f"<b>{literal(name)}</b><br>no score"
    needs = f"±{amount(target)} takes {about(segment.rows_for_margin)} rows" if segment.rows_for_margin else ""
    if segment.margin <= target:
        needs = f"±{amount(target)} is met"
    if segment.claim is not None:
        needs = _CLAIM_WORDS[segment.claim]
    return f"<b>{literal(name)}</b> {margin_against(segment.margin, target)}<br>{needs}"
