"""What a purchase of rows would earn, less what it costs."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from splitsize_core.present.charts.drawing import COLOURS, OTHER_MODELS, add_curve, mark_level, mark_size, new_figure
from splitsize_core.present.sentences.purchase import how_many_rows
from splitsize_core.results.findings import Findings

_STEPS = 30
# The chart runs to this multiple of the best number of rows, as the losses far beyond it would flatten the peak.
_BEYOND_BEST = 3


def purchase(study: Findings) -> go.Figure:
    """For a study whose purchase has a worth."""
    market, more = study.market, study.more_data
    assert market is not None and more.worth is not None
    best, named = more.worth.best_rows, study.settings.extra_rows
    end = max(min(max(_BEYOND_BEST * best or more.extra_rows, named or 0), market.gains.most_rows), 0)
    bought = np.union1d(np.linspace(0, end, _STEPS).round(), best).astype(int).tolist()
    curve = pd.DataFrame([market.net(rows) if rows else (0, 0, 0) for rows in bought], columns=["mean", "low", "high"])
    figure = new_figure(how_many_rows(study), "Rows bought", "Gain less cost")
    name = f"Forecast for {market.cases:,} cases"
    add_curve(figure, curve.assign(rows=bought), name, COLOURS["train"], band="Forecast range", dashed=True)
    mark_level(figure, 0, "Break even")
    mark_size(figure, best, f"Best number: {best:,}", COLOURS["test"], dash="solid")
    if named is not None and named <= end:
        mark_size(figure, named, f"Your extra rows: {named:,}", OTHER_MODELS[0])
    return figure.update_yaxes(tickformat=",")
