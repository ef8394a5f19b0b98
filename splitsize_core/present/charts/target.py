"""The target's distribution, before any model is fitted."""

import numpy as np
import plotly.graph_objects as go

from splitsize_core.datasets.dataset import Dataset, DataSummary
from splitsize_core.present.charts.drawing import COLOURS, literal, new_figure
from splitsize_core.present.sentences.rounding import amount
from splitsize_core.tables.profiles import histogram
from splitsize_core.wording import class_words, quoted, whole_percent

_BINS, _MOST_CLASSES, _LONGEST_LABEL = 40, 30, 18


def target_distribution(dataset: Dataset) -> go.Figure:
    figure = _classes(dataset.summary) if dataset.summary.classes else _numbers(dataset)
    figure.update_traces(marker_color=COLOURS["train"])
    return figure.update_layout(height=240, showlegend=False)


def _classes(data: DataSummary) -> go.Figure:
    ranked = sorted(data.classes.items(), key=lambda each: -each[1])
    rarest, fewest = ranked[-1]
    which = f"{class_words(data.target, rarest)} in"
    if len(ranked) > 2:
        which = f"The rarest of {len(ranked):,} classes, {quoted(rarest)}, has"
    title = f"{which} {fewest:,} of the {data.rows:,} rows ({whole_percent(fewest / data.rows)})"
    shown = ranked[:_MOST_CLASSES]
    across = f"{data.target}" + (f": the {len(shown)} commonest classes" if len(shown) < len(ranked) else "")
    figure = new_figure(title, across, "Rows")
    places = list(range(len(shown)))
    figure.add_bar(
        x=places,
        y=[rows for _, rows in shown],
        hovertext=[literal(label) for label, _ in shown],
        hovertemplate="%{hovertext}: %{y:,} rows<extra></extra>",
    )
    labels = [literal(quoted(label, _LONGEST_LABEL)[1:-1]) for label, _ in shown]
    return figure.update_xaxes(tickvals=places, ticktext=labels)


def _numbers(dataset: Dataset) -> go.Figure:
    values = dataset.y
    least, low, high, most = np.quantile(values, [0, 0.25, 0.75, 1], method="nearest")
    title = f"Half of the rows lie from {amount(low, 4)} to {amount(high, 4)}"
    if low == high:
        title = f"{whole_percent(float(np.mean(values == low)))} of the rows are {amount(low, 4)}"
    title += f", and all lie from {amount(least, 4)} to {amount(most, 4)}"
    counts, start, width = histogram(values, _BINS)
    across, exposure = f"{dataset.summary.target}", dataset.summary.exposure
    if exposure:
        title, across = f"As rates, {title[0].lower()}{title[1:]}", f"{across} per unit of {exposure}"
    figure = new_figure(title, across, "Rows")
    figure.add_bar(
        x=(start + width * (np.arange(len(counts)) + 0.5)).tolist(),
        y=counts,
        hovertemplate="About %{x:,.4~r}: %{y:,} rows<extra></extra>",
    )
    return figure.update_layout(bargap=0.05)
