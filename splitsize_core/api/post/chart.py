"""The chart of the fixed method's summary table."""

import pandas as pd
import plotly.graph_objects as go

from splitsize_core.errors import SplitsizeError
from splitsize_core.present.charts.drawing import COLOURS, NEUTRAL, add_band, new_figure, tint

_TABLE_LINE_PIXELS = 24
_CHART_PIXELS = 420


def plot_size_df(summary: pd.DataFrame, title: str | None = None, plot_std: bool = False) -> go.Figure:
    """The mean AUC at each size in its 2.5-97.5 percentile band, above the table itself.

    Parameters
    ----------
    summary : DataFrame
        The first table that `estimate_impact_size` returns.
    title : str, optional
        By default it names the size of the set that stays fixed.
    plot_std : bool
        Whether to draw ±2 standard deviations too.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from splitsize_core import estimate_impact_size
    >>> summary, _ = estimate_impact_size("test", *load_breast_cancer(return_X_y=True), model="linear", cache=False)
    >>> plot_size_df(summary).layout.xaxis.ticktext[:2]
    ('10%-17', '20%-34')
    """
    needed = ["Sample", "Valid_size", "Train_size", "AUC_mean", "AUC_std", "AUC_975", "AUC_025"]
    if not isinstance(summary, pd.DataFrame) or summary.empty or not set(needed) <= set(summary.columns):
        raise SplitsizeError("plot_size_df takes the summary: the first table that estimate_impact_size returns.")
    rows, mean, first = summary["Sample"], summary["AUC_mean"], summary.iloc[0]
    drawn_from = first["Sample"] / (float(summary.index[0].partition("%")[0]) / 100)
    refits = abs(drawn_from - first["Train_size"]) < abs(drawn_from - first["Valid_size"])
    varied, fixed, size = (
        ("Training", "validation", "Valid_size") if refits else ("Validation", "training", "Train_size")
    )
    colour = COLOURS["train" if refits else "validation"]
    default = f"AUC by {varied.lower()} size, with {first[size]:,.0f} {fixed} rows"
    figure = new_figure(title or default, f"{varied} rows (share and count)", "AUC")
    spread = "Spread between refits" if refits else "Resamples"
    add_band(
        figure, rows, summary["AUC_025"], summary["AUC_975"], f"{spread}, 2.5 to 97.5 percentile", tint(colour, 0.25)
    )
    if plot_std:
        twice = 2 * summary["AUC_std"].fillna(0)
        add_band(figure, rows, mean - twice, mean + twice, "±2 SD", tint(NEUTRAL, 0.2))
    figure.add_scatter(
        x=rows.tolist(),
        y=mean.tolist(),
        mode="lines+markers+text",
        text=[f"{value:.3f}" for value in mean],
        textposition="top center",
        line={"color": colour},
        name="Mean AUC",
    )
    table = summary.round(4).reset_index()
    table_pixels = _TABLE_LINE_PIXELS * (len(table) + 2)
    height = _CHART_PIXELS + table_pixels
    figure.add_table(
        header={"values": list(table.columns), "font": {"size": 10}, "line": {"color": "#DDD"}},
        cells={
            "values": table.astype(object).fillna("").T.to_numpy().tolist(),
            "font": {"size": 11},
            "line": {"color": "#DDD"},
        },
        domain={"y": [0, table_pixels / height]},
    )
    return figure.update_layout(
        height=height + 120,
        xaxis={"tickvals": rows.tolist(), "ticktext": list(summary.index)},
        yaxis={"domain": [(table_pixels + 80) / height, 1]},
    )
