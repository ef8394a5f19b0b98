"""A shift in all features at once: how well a model tells the test rows from the training rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from splitsize_core.api.audit.checks import Checks
from splitsize_core.api.audit.parts import TEST, TRAIN
from splitsize_core.api.audit.scoring import SplitScoring
from splitsize_core.api.audit.shift import BinnedColumn, adjusted_p_values
from splitsize_core.errors import Notice
from splitsize_core.models.built_in import MODELS
from splitsize_core.models.encoding import encode
from splitsize_core.models.learner import choose_learner
from splitsize_core.results.audit_record import FALSE_ALARMS
from splitsize_core.splitting.folds import Folds
from splitsize_core.stats.metrics import choose_metric
from splitsize_core.tables.cells import sample_positions
from splitsize_core.tables.columns import Column
from splitsize_core.tasks import Outcome

LEAST_AUC = 0.56
"""The AUC that results when one normally distributed column shifts by 0.2 standard deviations."""
_LEAST_ROWS, _MOST_ROWS = 40, 4_000
"""The fewest rows that each part must have, and the most that are sampled from it."""
# Small and quick: they only have to notice a difference.
_MODELS: dict[str, dict[str, float]] = {
    "xgboost": {"n_estimators": 40, "learning_rate": 0.2, "max_depth": 4},
    "forest": {"n_estimators": 25, "min_samples_leaf": 5},
}


def tell_parts_apart(checks: Checks, scoring: SplitScoring) -> tuple[float | None, list[Notice]]:
    """The AUC on the half of the rows that the model did not see, and a notice if no one column has shown the shift."""
    rows, units = checks.rows, checks.units[TEST]
    sides = [np.flatnonzero(rows.part == part) for part in (TRAIN, TEST)]
    columns = checks.compared
    if min(map(len, sides)) < _LEAST_ROWS or not columns:
        return None, []
    sample = np.concatenate([side[sample_positions(len(side), _MOST_ROWS)] for side in sides])
    in_test = (rows.part[sample] == TEST).astype(np.intp)
    together = np.arange(len(sample)) if units is None else pd.factorize(units[sample])[0]
    rng = np.random.default_rng(rows.settings.seed)
    unseen = (rng.permutation(together.max() + 1) % 2 == 1)[together]
    if not all(0 < in_test[half].mean() < 1 for half in (unseen, ~unseen)):
        return None, []
    features = pd.DataFrame({column.name: column.values[sample] for column in columns})
    problem = replace(encode(replace(rows.dataset, features=features), keep_frame=False), outcome=Outcome.of(in_test))
    auc = choose_metric("roc_auc", "binary")
    model = next(name for name in _MODELS if not MODELS[name].trouble())
    learner = choose_learner(model, _MODELS[model], "binary", auc)
    folds = Folds([np.flatnonzero(~unseen)], [np.flatnonzero(unseen)])
    guesses = scoring.predict(problem, learner, folds)
    found = auc.score(problem.outcome[unseen], guesses)
    if found < LEAST_AUC or any(shift["column"] != rows.target.name for shift in checks.shifts):
        return found, []
    # The model's predictions are tested for a shift in the same way as any feature.
    guessed, kept = BinnedColumn.of(Column("", "number", guesses)), None if units is None else together[unseen]
    [adjusted] = adjusted_p_values([guessed], np.arange(len(guesses)), in_test[unseen] == 1, kept, rng)
    if adjusted.min() > FALSE_ALARMS:
        return found, []
    message = (
        "No one feature has shifted, but together they have: a model tells test rows from training rows with "
        f"AUC {found:.2f}, where a random split gives 0.5."
    )
    return found, [Notice("feature_shift", message, severity="warning")]
