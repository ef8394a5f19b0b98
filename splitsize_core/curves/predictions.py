"""Curves from a model's own predictions, with no fitting here."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Real

from splitsize_core.curves.evidence import Curves, Segment
from splitsize_core.curves.given import score_given
from splitsize_core.curves.holdout_resamples import holdout_notices
from splitsize_core.curves.segments import score_segments
from splitsize_core.data import Dataset
from splitsize_core.data.pairing import ModelColumns
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.intervals.holdout_noise import HoldoutNoise
from splitsize_core.modeling.checks.guessing import Doubt, worse_than_guessing
from splitsize_core.modeling.checks.influential_rows import influential_row_notices
from splitsize_core.modeling.checks.prediction_columns import read_predictions
from splitsize_core.modeling.checks.threshold import threshold_notices
from splitsize_core.modeling.metrics import Metric
from splitsize_core.sampling.folds import FOLDS, share_of
from splitsize_core.sampling.schemes import Scheme
from splitsize_core.sampling.units import Units
from splitsize_core.settings import MAX_GRID_SIZES, MAX_ROWS, TENTHS


@dataclass(frozen=True)
class ScoredPredictions:
    curves: Curves
    """One point for each model."""
    holdout: HoldoutNoise
    segments: tuple[Segment, ...]
    notices: tuple[Notice, ...]
    doubts: tuple[Doubt, ...]


def score_predictions(
    dataset: Dataset,
    scheme: Scheme,
    columns: list[ModelColumns],
    metric: Metric,
    sizes: Iterable[float] | None,
    resamples: int,
    threads: int,
    advance: Callable[[float], None],
) -> ScoredPredictions:
    notices: list[Notice] = []
    models = {model.label: read_predictions(dataset, model, metric, notices) for model in columns}
    if len(models) > 2:
        raise SplitsizeError(
            f"These columns hold {len(models)} models' predictions. Give one model, or two to compare."
        )
    if metric.name == "rmsle" and (lowest := min(predictions.min() for predictions in models.values())) < 0:
        message = f"Some predictions are negative, down to {lowest:g}. RMSLE takes logarithms, so they count as 0."
        notices.append(Notice("negative_predictions", message, severity="warning"))
    order = scheme.in_order()
    y, ordered = dataset.y[order], {label: predictions[order] for label, predictions in models.items()}
    first = next(iter(ordered.values()))
    units = scheme.units(order, first)
    if units.count < FOLDS:
        raise SplitsizeError(f"The rows fall into only {units.count} groups; an interval needs at least {FOLDS}.")
    counts = _unit_counts(TENTHS if sizes is None else sizes, units)
    curves, holdout = score_given(metric, y, ordered, units, counts, resamples, scheme.seed, threads, advance)
    segments, about_segments = score_segments(scheme, dataset.summary, metric, order, first, threads)
    notices += [*holdout_notices(holdout, counts, list(dataset.summary.classes)), *about_segments, *scheme.caveats]
    notices += threshold_notices(dataset.summary, metric, y, first)
    for label, predictions in ordered.items():
        notices += influential_row_notices(dataset, metric, order, predictions, label)
    doubts = [worse_than_guessing(dataset, model, models[model.label], units.effective_count) for model in columns]
    return ScoredPredictions(curves, holdout, segments, tuple(notices), tuple(filter(None, doubts)))


def _unit_counts(sizes: Iterable[float], units: Units) -> list[int]:
    wanted = list(sizes) if isinstance(sizes, Iterable) else [sizes]
    if not 0 < len(wanted) <= MAX_GRID_SIZES:
        raise SplitsizeError(f"Give from 1 to {MAX_GRID_SIZES} hold-out sizes, not {len(wanted):,}.")
    for size in wanted:
        if not isinstance(size, Real) or not 0 < size <= MAX_ROWS or (size > 1 and size % 1):
            raise SplitsizeError(
                f"A hold-out size is a share up to 1 or a whole number of rows up to {MAX_ROWS:,}, not {size}."
            )
    return [max(share_of(size, units.count) if size <= 1 else round(size / units.mean_size), 2) for size in wanted]
