"""The columns that the score of a given split rests on."""

from dataclasses import replace
from itertools import islice

import numpy as np

from splitsize_core.advice.reliance import ColumnReliance, reliance
from splitsize_core.arrays import Rows
from splitsize_core.audit.scoring import SplitScoring
from splitsize_core.curves.evidence import Removal
from splitsize_core.curves.given import score_given
from splitsize_core.data import Dataset
from splitsize_core.modeling.column_probes import PermutationRanking
from splitsize_core.modeling.encoding import encode
from splitsize_core.sampling.folds import Folds
from splitsize_core.sampling.schemes import Scheme
from splitsize_core.sampling.units import Stream, Units, stratified_order
from splitsize_core.scheduling.column_removal import COLUMNS_REMOVED

FITS = 2 + COLUMNS_REMOVED
_MOST_TRAINING_ROWS = 3_000
_RESAMPLES = 300


def columns_relied_on(
    scoring: SplitScoring, dataset: Dataset, scheme: Scheme, given: Folds, score: float, confidence: float
) -> list[ColumnReliance]:
    """As in a study, but on the given test set. It is empty for one feature, where there is nothing to rank."""
    if len(dataset.summary.features) < 2:
        return []
    [training], [test], model = given.training, given.held_out, scoring.learner
    folds = Folds([_sample(dataset, training, scoring.seed)], [test])
    problem, shuffling = encode(dataset, keep_frame=not model.built_in), PermutationRanking.of(model, dataset)
    whole, y, removals = scoring.predict(problem, model, folds), dataset.y[test], []
    units = scheme.units(test, whole)
    if units.count < 2:
        units = Units.of(y, None, classes=len(dataset.summary.classes))
    for refit in islice(shuffling.refits(scoring.predict(problem, shuffling, folds), dataset), COLUMNS_REMOVED):
        # Under the model's own label, a notice about its cache is given only once.
        pair = {"with": whole, "without": scoring.predict(problem, replace(refit, label=model.label), folds)}
        curves, _ = score_given(scoring.metric, y, pair, units, [], _RESAMPLES, scoring.seed, scoring.runtime.threads)
        removals.append(Removal(refit.feature, curves, refit.twins))
    return [replace(each, training_rows=len(folds.training[0])) for each in reliance(removals, score, confidence)]


def _sample(dataset: Dataset, training: Rows, seed: int) -> Rows:
    """A large training set is cut down, with its classes in their shares, so that the audit stays quick."""
    if len(training) <= _MOST_TRAINING_ROWS:
        return training
    strata = Units.of(dataset.y[training], None, classes=len(dataset.summary.classes)).strata
    return training[np.sort(stratified_order(strata, Stream.DRAWS.rng(seed))[:_MOST_TRAINING_ROWS])]
