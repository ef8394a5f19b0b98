"""Metrics of the order in which a model puts the rows."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from splitsize_core.arrays import Values
from splitsize_core.errors import SplitsizeError
from splitsize_core.stats.metrics.metric import Metric, MetricOptions, no_ranking
from splitsize_core.stats.metrics.pairs import area_under_curve
from splitsize_core.stats.metrics.tally import Tally, average, ratio

LEAST_TOP_ROWS = 10
_ORDER = "How well does it rank?"
_CUT = "What does a cut-off catch?"


def _by_rank(is_positive: Values, scores: Values, formula: Callable[[Values, Values], Values]) -> Tally:
    """A tally whose formula takes the negatives and the positives at each score, from the lowest up.

    Neighbouring scores of one class share a cell, as no cut between them does better than one at an end.
    """
    _, rank = np.unique(scores, return_inverse=True)
    share = np.bincount(rank, is_positive) / np.bincount(rank)
    tied = (share > 0) & (share < 1)
    starts_run = np.r_[True, (share[1:] != share[:-1]) | tied[1:]]
    run = np.cumsum(starts_run) - 1
    runs = int(run[-1]) + 1
    return Tally(
        (run[rank] + runs * is_positive)[None], 2 * runs, lambda totals: formula(totals[:, :runs], totals[:, runs:])
    )


def _gini(y: Values, predictions: Values) -> Tally:
    auc = area_under_curve(y, predictions)
    return replace(auc, formula=lambda totals: 2 * auc.formula(totals) - 1)


def _share_reached(counts: Values) -> Values:
    reached = counts.cumsum(axis=1)
    return np.asarray(reached / reached[:, -1:])


def _ks(y: Values, predictions: Values) -> Tally:
    def widest_gap(negatives: Values, positives: Values) -> Values:
        return np.asarray(np.abs(_share_reached(negatives) - _share_reached(positives)).max(axis=1))

    return _by_rank(y == 1, predictions, widest_gap)


def _recall_at_specificity(y: Values, predictions: Values, specificity: float) -> Tally:
    def best_cut(negatives: Values, positives: Values) -> Values:
        cleared = _share_reached(negatives)
        # Float error must not turn exactly 90 of 100 into a miss.
        first = (cleared >= specificity - 1e-12).argmax(axis=1)[:, None]
        missed = np.take_along_axis(_share_reached(positives), first, axis=1)[:, 0]
        return np.where(np.isnan(cleared[:, -1]), np.nan, 1 - missed)

    return _by_rank(y == 1, predictions, best_cut)


def _found_at_top(negatives: Values, positives: Values, top: float) -> Values:
    """The share of all rows that are positives within the top share. Rows tied at the cut count in proportion."""
    rows = negatives + positives
    reached = rows.cumsum(axis=1)
    inside = np.clip(reached - (1 - top) * reached[:, -1:], 0, rows)
    return np.asarray(ratio(positives * inside, rows).sum(axis=1) / reached[:, -1])


def _precision_at_top(y: Values, predictions: Values, top: float) -> Tally:
    return _by_rank(y == 1, predictions, lambda negatives, positives: _found_at_top(negatives, positives, top) / top)


def _lift_at_top(y: Values, predictions: Values, top: float) -> Tally:
    def lift(negatives: Values, positives: Values) -> Values:
        prevalence = positives.sum(axis=1) / (negatives + positives).sum(axis=1)
        return np.where(prevalence < 1, _found_at_top(negatives, positives, top) / top / prevalence, np.nan)

    return _by_rank(y == 1, predictions, lift)


def _check_top(y: Values, options: MetricOptions) -> None:
    if round(options.top * len(y), 6) < LEAST_TOP_ROWS:
        raise SplitsizeError(
            f"The top {100 * options.top:.4g}% of {len(y):,} rows is only {options.top * len(y):.3g} rows, and "
            f"it takes {LEAST_TOP_ROWS} to measure anything. Choose a larger top share."
        )


def _average_precision(y: Values, predictions: Values) -> Tally:
    """Precision changes the score only at a positive's threshold, so those are the cells."""
    thresholds = np.unique(-predictions[y == 1])
    steps = len(thresholds) + 1

    def formula(totals: Values) -> Values:
        negatives, positives = totals[:, :steps], totals[:, steps:]
        found, wrong = positives.cumsum(axis=1), negatives.cumsum(axis=1)
        area = np.einsum("ij,ij->i", positives, ratio(found, found + wrong))
        return np.where(wrong[:, -1] > 0, area / found[:, -1], np.nan)

    cells = np.searchsorted(thresholds, -predictions) + steps * (y == 1)
    return Tally(cells[None], 2 * steps, formula)


ENTRIES = (
    Metric(
        name="roc_auc",
        label="AUC",
        meaning="how often the model ranks $one_above_another: 0.5 is chance, 1 is perfect",
        question=_ORDER,
        reduce=area_under_curve,
        reads="ranking",
        needs_every_class=True,
        error_influence=lambda shares, _: 0.5 / (shares.min() * (1 if len(shares) == 2 else len(shares))),
        within_classes=True,
        guess=no_ranking,
    ),
    Metric(
        name="average_precision",
        label="average precision",
        meaning="how many of the cases that the model ranks highest are real: 1 is perfect",
        question=_ORDER,
        reduce=_average_precision,
        reads="ranking",
        needs_every_class=True,
        error_influence=lambda shares, _: (1 - shares[1]) / shares[1],
        guess=no_ranking,
    ),
    Metric(
        name="gini",
        label="Gini",
        meaning="twice the AUC less one, so how well the model ranks cases: 0 is chance, 1 is perfect",
        question=_ORDER,
        reduce=_gini,
        reads="ranking",
        bounds=(-1.0, 1.0),
        margin=0.02,
        needs_every_class=True,
        error_influence=lambda shares, _: 1 / shares.min(),
        within_classes=True,
        guess=no_ranking,
    ),
    Metric(
        name="ks",
        label="KS",
        meaning="the widest gap between the shares of the two classes under a cut-off: 0 is none, 1 is perfect",
        question=_ORDER,
        reduce=_ks,
        reads="ranking",
        margin=0.02,
        needs_every_class=True,
        error_influence=lambda shares, _: 1 / shares.min(),
        within_classes=True,
        # KS is a maximum, so it exceeds 0 even for random scores. The baseline uses random scores to include that bias.
        guess=lambda pool, rows, rng: rng.random(rows),
    ),
    Metric(
        name="precision_at_top",
        label="precision in the top {top}",
        meaning="the share of $cases among the {top} of rows that the model ranks highest: 1 is perfect",
        question=_CUT,
        reduce=_precision_at_top,
        takes=("top",),
        reads="ranking",
        margin=0.02,
        error_influence=lambda _, options: 1 / options.top,
        guess=no_ranking,
        check=_check_top,
    ),
    Metric(
        name="lift_at_top",
        label="lift in the top {top}",
        meaning="how many times more $cases the top {top} holds than a random pick would: 1 is chance",
        question=_CUT,
        reduce=_lift_at_top,
        takes=("top",),
        reads="ranking",
        bounds_for=lambda options: (0.0, 1 / options.top),
        margin=0.1,
        needs_every_class=True,
        error_influence=lambda shares, options: 1 / (options.top * shares[1]),
        guess=no_ranking,
        check=_check_top,
    ),
    Metric(
        name="recall_at_specificity",
        label="recall at {specificity} specificity",
        meaning="the share of $cases found at the cut-off that clears {specificity} of the others: 1 is perfect",
        question=_CUT,
        reduce=_recall_at_specificity,
        takes=("specificity",),
        reads="ranking",
        margin=0.02,
        needs_every_class=True,
        error_influence=lambda shares, _: 1 / shares[1],
        within_classes=True,
        by_chance=lambda predictions, options: average(np.full(len(predictions), 1 - options.specificity)),
    ),
)
