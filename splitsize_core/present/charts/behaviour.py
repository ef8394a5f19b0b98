"""Charts of what the model does: the gains curve, the calibration curve, the confusion matrix and the errors."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from splitsize_core.engine.curves.behaviour import USUAL_SHARE, Share
from splitsize_core.errors import SplitsizeError
from splitsize_core.present.charts.drawing import COLOURS, NEUTRAL, OTHER_MODELS, add_band, literal, new_figure, tint
from splitsize_core.present.sentences.behaviour import amount_words, calibration_finding, most_confused, top_gain
from splitsize_core.present.sentences.rounding import amount, share
from splitsize_core.present.sentences.words import event_words
from splitsize_core.results.score_findings import ScoreFindings
from splitsize_core.wording import quoted, whole_percent

_COLOUR, _MARK = COLOURS["test"], OTHER_MODELS[0]
_FILL = tint(_COLOUR, 0.28)
_NAME_LETTERS = 20
_MOST_WITH_COUNTS = 10


def _lacking(name: str, needs: str) -> SplitsizeError:
    return SplitsizeError(
        f'There is no figure "{name}" here. It needs {needs}, and a study that an earlier release saved lacks it.'
    )


def _add_line(figure: go.Figure, curve: pd.DataFrame, name: str, band: str, hover: str) -> None:
    """A line of `mean` against `at`, in a band from `low` to `high`."""
    add_band(figure, curve["at"], curve["low"], curve["high"], band, _FILL)
    figure.add_scatter(
        x=curve["at"].tolist(),
        y=curve["mean"].tolist(),
        customdata=curve[["low", "high"]].to_numpy().tolist(),
        mode="lines+markers",
        line={"color": _COLOUR, "width": 2.5},
        marker={"size": 5},
        name=name,
        hovertemplate=f"{hover}<extra></extra>",
    )


def _add_diagonal(figure: go.Figure, ends: list[float], name: str) -> None:
    line = {"color": NEUTRAL, "dash": "dashdot", "width": 1.5}
    figure.add_scatter(x=ends, y=ends, mode="lines", line=line, name=name, hoverinfo="skip")


def _shares(points: Sequence[Share], confidence: float) -> pd.DataFrame:
    return pd.DataFrame([{"at": point.at, **point.band(confidence)._asdict()} for point in points])


def gains(study: ScoreFindings) -> go.Figure:
    if not study.behaviour.gains:
        raise _lacking("gains", "a target with two classes")
    top, confidence = top_gain(study), study.settings.confidence
    title = f"The top {share(top.at)} holds {top.mean / top.at:.1f} times its share of {event_words(study.data)}"
    figure = new_figure(title, "Rows picked, highest ranked first", "Cases reached")
    curve = _shares(study.behaviour.gains, confidence)
    # Picking no row reaches none, and picking every row reaches all, without doubt.
    curve = pd.concat([0 * curve[:1], curve[:-1], 0 * curve[:1] + 1], ignore_index=True)
    hover = "The top %{x:.0%} reaches %{y:.0%} (%{customdata[0]:.0%} to %{customdata[1]:.0%})"
    _add_line(figure, curve, "The model", f"{share(confidence)} confidence band", hover)
    _add_diagonal(figure, [0, 1], "Picking at random")
    figure.add_scatter(
        x=[top.at],
        y=[top.mean],
        mode="markers",
        marker={"color": _MARK, "size": 11},
        name=f"{share(top.at)} reaches {whole_percent(top.mean)}",
        hoverinfo="skip",
    )
    return figure.update_xaxes(tickformat=".0%", range=[0, 1.01]).update_yaxes(tickformat=".0%", range=[0, 1.03])


def calibration(study: ScoreFindings) -> go.Figure:
    if (found := study.behaviour.reliability) is None:
        raise _lacking("calibration", "predicted probabilities of two classes")
    figure = new_figure(
        calibration_finding(study), f"Predicted probability of {event_words(study.data)}", "Share observed"
    )
    confidence = study.settings.confidence
    curve = _shares(found.bins, confidence)
    hover = "Predicted %{x:.1%}, observed %{y:.1%} (%{customdata[0]:.1%} to %{customdata[1]:.1%})"
    _add_line(figure, curve, "Rows with similar predictions", f"{share(confidence)} confidence band", hover)
    _add_diagonal(figure, [0, float(curve[["at", "high"]].max().max())], "Perfect calibration")
    axis = {"tickformat": ".1~%", "rangemode": "tozero"}
    return figure.update_xaxes(**axis).update_yaxes(**axis)


def confusion(study: ScoreFindings) -> go.Figure:
    if not study.behaviour.confusion:
        raise _lacking("confusion", "a target with more than two classes")
    counts, labels, pair = np.array(study.behaviour.confusion), list(study.data.classes), most_confused(study)
    title = "No class is taken for another"
    if pair is not None:
        title = f"{quoted(labels[pair[0]], 30)} and {quoted(labels[pair[1]], 30)} are confused most often"
    figure = new_figure(title, "Predicted class", "Actual class")
    totals, predicted = counts.sum(axis=1, keepdims=True), [*labels, "another label"][: counts.shape[1]]
    has_room = len(labels) <= _MOST_WITH_COUNTS
    figure.add_heatmap(
        z=np.divide(counts, totals, out=np.zeros_like(counts), where=totals > 0).tolist(),
        text=[[f"{count:,.0f}" if count else "" for count in line] for line in counts],
        texttemplate="%{text}" if has_room else None,
        showscale=has_room,
        customdata=counts.tolist(),
        hovertext=[[literal(f"{actual}, predicted as {other}") for other in predicted] for actual in labels],
        hovertemplate="%{hovertext}: %{customdata:,.0f} rows, %{z:.0%} of the class<extra></extra>",
        # An opaque scale lets Plotly choose a legible colour for each count, on a light page and a dark one.
        colorscale=[[0, "#F2F7F5"], [0.15, "#BFE5D9"], [1, "#00694D"]],
        zmin=0,
        zmax=1,
        colorbar={
            "title": {"text": "Share of the actual class", "side": "right"},
            "tickformat": ".0%",
            "thickness": 10,
        },
        xgap=1,
        ygap=1,
    )
    for actual, other in (pair, pair[::-1]) if pair else ():
        corners = {"x0": other - 0.5, "x1": other + 0.5, "y0": actual - 0.5, "y1": actual + 0.5}
        figure.add_shape(
            type="rect", **corners, line={"color": _MARK, "width": 2.5}, fillcolor=tint(_MARK, 0), opacity=1
        )

    def axis(names: list[str]) -> dict[str, object]:
        short = [literal(name if len(name) <= _NAME_LETTERS else f"{name[:_NAME_LETTERS]}…") for name in names]
        font = {} if has_room else {"tickfont": {"size": 9}}
        return {"tickvals": list(range(len(names))), "ticktext": short, "showgrid": False, "ticks": "", **font}

    height = int(np.clip(200 + 16 * len(labels), 340, 720))
    return figure.update_layout(height=height, xaxis=axis(predicted), yaxis=axis(labels) | {"autorange": "reversed"})


def errors(study: ScoreFindings) -> go.Figure:
    if (found := study.behaviour.errors) is None:
        raise _lacking("errors", "a target that is a number")
    title = f"Predicted against actual {amount_words(study)}: the typical error is {amount(found.mean)}"
    figure = new_figure(title, "Predicted", "Actual")
    curve = pd.DataFrame(found.bins).rename(columns={"predicted": "at", "actual": "mean"})
    hover = "Predicted %{x:,.4~r}, actual %{y:,.4~r} (mostly %{customdata[0]:,} to %{customdata[1]:,})"
    _add_line(figure, curve, "Average of similar predictions", f"Where {share(USUAL_SHARE)} of the rows fall", hover)
    ends = curve[["at", "mean"]].to_numpy()
    _add_diagonal(figure, [float(ends.min()), float(ends.max())], "Perfect prediction")
    return figure.update_xaxes(tickformat=",~r").update_yaxes(tickformat=",~r")


BEHAVIOUR_FIGURES: dict[str, Callable[[ScoreFindings], go.Figure]] = {
    "gains": gains,
    "calibration": calibration,
    "confusion": confusion,
    "errors": errors,
}
