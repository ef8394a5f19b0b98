"""An audit's charts: the two scores, and each shifted column."""

from typing import Any

import plotly.graph_objects as go

from splitsize_core.present.charts.drawing import COLOURS, OTHER_MODELS, literal, new_figure
from splitsize_core.present.sentences import audit as sentences
from splitsize_core.present.sentences.rounding import with_range
from splitsize_core.present.sentences.words import capital
from splitsize_core.results.audit_record import AuditRecord
from splitsize_core.wording import quoted

_LABEL_LETTERS = 24
_MOST_BINS = 16


def score_figure(audit: AuditRecord) -> go.Figure | None:
    """Only where there are two scores to set side by side."""
    if audit.score is None or audit.fair_score is None:
        return None
    label = audit.metric.label
    figure = new_figure(f"{capital(label)} as this split shows it, and {sentences.fair_test(audit)}", label, "")
    for name, band, colour in (("Fair", audit.fair_score, COLOURS["test"]), ("Shown", audit.score, OTHER_MODELS[0])):
        figure.add_scatter(
            x=[band.mean],
            y=[name],
            error_x={"array": [band.high - band.mean], "arrayminus": [band.mean - band.low], "thickness": 2.5},
            mode="markers",
            marker={"color": colour, "size": 13},
            hovertemplate=f"{name}: {with_range(band)}<extra></extra>",
        )
    figure.update_yaxes(range=[-0.6, 1.6])
    return figure.update_layout(showlegend=False, height=220)


def shift_figure(shift: dict[str, Any]) -> go.Figure:
    bins = shift["bins"]
    if len(bins) > _MOST_BINS:
        widest = sorted(bins, key=lambda each: -abs(each["held_out"] - each["train"]))[:_MOST_BINS]
        bins = [each for each in bins if each in widest]
    figure = new_figure(shift["words"], shift["column"], "share of the part's rows")
    for key, name, colour in (("train", "training", "train"), ("held_out", shift["part"], shift["part"])):
        figure.add_bar(
            x=list(range(len(bins))),
            y=[each[key] for each in bins],
            customdata=[literal(each["bin"]) for each in bins],
            name=capital(name),
            marker_color=COLOURS[colour],
            hovertemplate=f"%{{customdata}}: %{{y:.1%}} of {name} rows<extra></extra>",
        )
    ticks = [literal(quoted(each["bin"], _LABEL_LETTERS)[1:-1]) for each in bins]
    figure.update_xaxes(tickvals=list(range(len(bins))), ticktext=ticks)
    return figure.update_yaxes(tickformat=".0%").update_layout(height=380)
