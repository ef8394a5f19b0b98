"""Curves from a model's own predictions, with no fitting here."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Real

import numpy as np

from splitsize_core.arrays import Rows, Values
from splitsize_core.checks.predictions.guessing import PredictionProblem, threshold_notices, worse_than_guessing
from splitsize_core.checks.predictions.influential_rows import influential_row_notices
from splitsize_core.checks.predictions.prediction_columns import read_predictions
from splitsize_core.datasets.dataset import Dataset
from splitsize_core.datasets.predictions.pairing import ModelColumns
from splitsize_core.engine.curves.behaviour import Behaviour, measure_behaviour
from splitsize_core.engine.curves.evidence import Curves, Segment
from splitsize_core.engine.curves.given import Contest, run_contest, score_given
from splitsize_core.engine.curves.holdout_resamples import holdout_notices
from splitsize_core.engine.curves.segments import score_segments
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.settings import MAX_GRID_SIZES, MAX_ROWS, TENTHS
from splitsize_core.splitting.folds import FOLDS, share_of
from splitsize_core.splitting.schemes import Scheme
from splitsize_core.stats.intervals.holdout_noise import HoldoutNoise
from splitsize_core.stats.metrics import METRICS, Metric
from splitsize_core.stats.metrics.losses import out_of_range_notices
from splitsize_core.stats.resampling import Units
from splitsize_core.wording import quoted


@dataclass(frozen=True)
class ScoredPredictions:
    curves: Curves
    """The main model's point, and that of a second model to compare with it. Of many models, the best is the main."""
    holdout: HoldoutNoise
    segments: tuple[Segment, ...]
    notices: tuple[Notice, ...]
    doubts: tuple[PredictionProblem, ...]
    contest: Contest | None
    """None for one model."""
    own_rows: dict[str, tuple[int, float]]
    """For each model that lacks some items: the items that it has, and their effective number of units."""
    behaviour: Behaviour

    @property
    def every_model(self) -> Curves:
        """A point for each model, in the order given."""
        if self.contest is None or len(self.curves.models) == len(self.contest.curves.models):
            return self.curves
        return self.contest.curves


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
    notices += out_of_range_notices(metric, min(predictions.min() for predictions in models.values()))
    order = scheme.in_order()
    outcome, ordered = dataset.outcome[order], {label: predictions[order] for label, predictions in models.items()}
    tallies = {label: metric.tally(outcome, predictions) for label, predictions in ordered.items()}
    are_many = len(models) > 2
    main = max(tallies, key=lambda label: metric.sign * tallies[label].score()) if are_many else next(iter(models))
    units = _units(scheme, order, np.nan_to_num(ordered[main]))

    # Only scores of single items can be missing. The hold-out curve is then for the main model's own items.
    present = {label: found for label, scores in ordered.items() if not (found := np.isfinite(scores)).all()}
    own_units = {label: _units(scheme, order[rows], ordered[label][rows], label) for label, rows in present.items()}
    own_rows = {label: (len(each.of_row), each.effective_count) for label, each in own_units.items()}
    rows, main_units = present.get(main, slice(None)), own_units.get(main, units)
    shown = {label: ordered[label][rows] for label in ([main] if are_many or present else models)}
    counts = _unit_counts(TENTHS if sizes is None else sizes, main_units)
    for_curve, for_contest = (_ignore, advance) if are_many else (advance, _ignore)
    curves, holdout = score_given(
        metric, outcome[rows], shown, main_units, counts, resamples, scheme.seed, threads, for_curve
    )
    contest = None
    if len(models) > 1:
        contest = run_contest(metric, outcome, tallies, units, resamples, scheme.seed, threads, for_contest)

    segments, about_segments = score_segments(scheme, dataset.summary, metric, order[rows], shown[main], threads)
    notices += [*holdout_notices(holdout, counts, list(dataset.summary.classes)), *about_segments]
    doubts, behaviour = [], Behaviour()
    if dataset.summary.target is not None:
        notices += threshold_notices(dataset.summary, metric, outcome, ordered[main])
        for model in columns:
            if model.label == main:
                behaviour = measure_behaviour(outcome, ordered[main], units, _probabilities(dataset, model, order))
            if doubt := worse_than_guessing(dataset, model, models[model.label], units.effective_count):
                doubts.append(doubt)
            if model.label in shown:
                notices += influential_row_notices(dataset, metric, order, shown[model.label], model.label)
    return ScoredPredictions(curves, holdout, segments, tuple(notices), tuple(doubts), contest, own_rows, behaviour)


def _probabilities(dataset: Dataset, model: ModelColumns, rows: Rows) -> Values | None:
    """The predictions as the log loss would read them. None for other scores, which it refuses."""
    try:
        return read_predictions(dataset, model, METRICS["log_loss"], [])[rows]
    except SplitsizeError:
        return None


def _ignore(share: float) -> None:
    """The progress bar follows only the longer of the two kinds of resampling."""


def _units(scheme: Scheme, rows: Rows, predictions: Values, model: str | None = None) -> Units:
    units = scheme.units(rows, predictions)
    if units.count < FOLDS:
        whose = "The rows" if model is None else f"The items of {quoted(model)}"
        raise SplitsizeError(f"{whose} fall into only {units.count} groups; an interval needs at least {FOLDS}.")
    return units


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
