"""Sentences and charts that need no data: plans for rows to collect, and the 80/20 paper's argument."""

import numpy as np
import plotly.graph_objects as go

from splitsize_core.present.charts.drawing import COLOURS, NEUTRAL, mark_level, mark_size, new_figure, tint
from splitsize_core.present.sentences.rounding import share
from splitsize_core.results.advice.rules_of_thumb import gholamy_errors, gholamy_least_safe_share, gholamy_share
from splitsize_core.results.planning import ComparisonPlan, HoldoutPlan, TrainingPlan
from splitsize_core.results.planning.holdout_rows import CALIBRATION_LABELS
from splitsize_core.stats.metrics import METRICS


def plan_sentence(plan: TrainingPlan | HoldoutPlan | ComparisonPlan) -> str:
    if isinstance(plan, ComparisonPlan):
        return f"Score both models on {plan.rows:,} items, so that {plan.criterion}."
    part = "training" if isinstance(plan, TrainingPlan) else "test"
    events = f", {plan.events:,} of them events" if plan.events else ""
    return f"Collect {plan.rows:,} {part} rows{events}, so that {plan.criterion}."


def margin_by_rows(plan: HoldoutPlan) -> go.Figure:
    label = CALIBRATION_LABELS.get(plan.metric) or METRICS[plan.metric].label
    figure = new_figure("Halving the margin takes four times the rows", "Test rows", f"Margin of {label} (±)")
    rows = np.unique(np.geomspace(plan.rows / 8, plan.rows * 4, 120).round())
    figure.add_scatter(
        x=rows.tolist(),
        y=plan.margin_at(rows).tolist(),
        mode="lines",
        line={"color": COLOURS["test"], "width": 2.5},
        name="Margin",
        hovertemplate="%{x:,} rows: ±%{y:.2g}<extra></extra>",
    )
    # With a claim alone no margin was asked for, and the plan holds the one that its rows give.
    mark_level(figure, plan.margin, f"{'Wanted' if plan.claim is None else 'Margin'}: ±{plan.margin:g}")
    mark_size(figure, plan.rows, f"Needed: {plan.rows:,} rows")
    return figure.update_yaxes(rangemode="tozero")


def paper_sentence(rows: int, safety: float) -> str:
    best = gholamy_share(safety)
    return (
        f"With a safety factor of {safety:g}, the best training share is {best:.3g}: "
        f"{round(best * rows):,} rows to train and {rows - round(best * rows):,} to test."
    )


def paper_figure(rows: int, safety: float) -> go.Figure:
    best, shares = gholamy_share(safety), np.linspace(0.03, 0.985, 192)
    errors = gholamy_errors(shares, rows)
    figure = new_figure(
        f"Of the safe splits, training on {share(best)} has the least error",
        "Share that trains",
        "Error, in units of σ",
    )
    lines = {
        "Model's error": (errors.model, COLOURS["train"]),
        "Test's error": (errors.test, COLOURS["test"]),
        "Both together": (np.sqrt(errors.variance), NEUTRAL),
    }
    for name, (values, colour) in lines.items():
        figure.add_scatter(
            x=shares.tolist(),
            y=values.tolist(),
            mode="lines",
            line={"color": colour, "width": 2.5},
            name=name,
            hovertemplate="%{x:.0%}: %{y:.3g}",
        )
    safe = {"fillcolor": tint(COLOURS["validation"], 0.18), "line_width": 0, "opacity": 1}
    figure.add_vrect(gholamy_least_safe_share(safety), 1, **safe, name="Safe", showlegend=True)
    mark_size(figure, best, f"Best: {share(best)}")
    return figure.update_xaxes(tickformat=".0%", range=[0, 1]).update_yaxes(rangemode="tozero")
