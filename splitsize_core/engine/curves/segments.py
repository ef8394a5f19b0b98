"""Each segment's score and hold-out noise, from one model's held-out predictions."""

import numpy as np

from splitsize_core.arrays import Rows, Values
from splitsize_core.datasets.dataset import DataSummary
from splitsize_core.engine.curves.evidence import Segment
from splitsize_core.engine.curves.given import score_given
from splitsize_core.errors import Notice, SplitsizeError
from splitsize_core.splitting.folds import FOLDS
from splitsize_core.splitting.schemes import Scheme
from splitsize_core.stats.metrics import Metric
from splitsize_core.stats.resampling import Units

_RESAMPLES = 1_000


def score_segments(
    scheme: Scheme, data: DataSummary, metric: Metric, scored: Rows, predictions: Values, threads: int
) -> tuple[tuple[Segment, ...], list[Notice]]:
    """`predictions` are for the rows in `scored`."""
    if (segments := scheme.segments) is None:
        return (), []
    found, has_few_groups = [], scheme.layout().has_few_groups
    for code, name in enumerate(segments.names):
        inside, rows = segments.of_row[scored] == code, int((segments.of_row == code).sum())
        outcome = scheme.outcome[scored[inside]]
        try:
            _require_a_score(data, metric, outcome.y)
            units = scheme.units(scored[inside], predictions[inside])
            if has_few_groups and units.count == 1:
                # The segment lies within one site, so it is scored as a site is.
                units = Units.of(outcome)
            if units.count < FOLDS and not has_few_groups:
                raise SplitsizeError(f"Its rows fall into fewer than {FOLDS} groups, which give no interval.")
            counts = [max(units.count // part, 2) for part in (2, 5)]
            models = {name: predictions[inside]}
            curves, holdout = score_given(metric, outcome, models, units, counts, _RESAMPLES, scheme.seed, threads)
            found.append(Segment(name=name, rows=rows, curves=curves, holdout=holdout))
        except SplitsizeError as error:
            found.append(Segment(name=name, rows=rows, trouble=str(error)))
    notices = [*segments.notices]
    for segment in found:
        if segment.trouble:
            message = f'The segment "{segment.name}" has no {metric.label}. {segment.trouble}'
            notices.append(Notice("segment_unscored", message, severity="warning"))
    return tuple(found), notices + _lacking_classes(scheme, data, found)


def _absent(data: DataSummary, y: Values) -> list[str]:
    return [f"{data.target} = {label}" for code, label in enumerate(data.classes) if code not in y]


def _require_a_score(data: DataSummary, metric: Metric, y: Values) -> None:
    if len(y) < FOLDS:
        raise SplitsizeError(f"Only {len(y)} of its rows were held out.")
    if metric.needs_every_class and len(np.unique(y)) < 2:
        raise SplitsizeError(f"It lacks a class: none of its held-out rows has {_absent(data, y)[0]}.")
    metric.check(y, metric.options)


def _lacking_classes(scheme: Scheme, data: DataSummary, found: list[Segment]) -> list[Notice]:
    assert scheme.segments is not None
    notices = []
    for code, segment in enumerate(found):
        if not segment.trouble and (absent := _absent(data, scheme.y[scheme.segments.of_row == code])):
            message = f'The segment "{segment.name}" has no row with {absent[0]}, so its score leaves that class out.'
            notices.append(Notice("segment_lacks_class", message, severity="warning"))
    return notices
