"""Noticing when a metric of labels is poor only because its threshold flags almost nobody."""

import math

from splitsize_core.arrays import Values
from splitsize_core.data import DataSummary
from splitsize_core.errors import Notice, Remedy
from splitsize_core.modeling.metrics import METRICS, Metric
from splitsize_core.tasks import Outcome

# A model flags almost nobody if it flags fewer rows than this share of the number of positive rows.
_ALMOST_NOBODY = 0.25


def threshold_notices(data: DataSummary, metric: Metric, outcome: Outcome, predictions: Values) -> list[Notice]:
    """Suggest the positive class's share as the threshold. That choice uses no score, so it cannot overfit."""
    if "threshold" not in metric.settings_used(f"{data.task}") or metric.name == "accuracy":
        return []
    flagged, cases = int(metric.as_read(predictions).sum()), int(outcome.y.sum())
    prevalence = float(f"{data.classes[f'{data.positive}'] / data.rows:.2g}")
    if flagged >= _ALMOST_NOBODY * cases or metric.options.threshold <= prevalence:
        return []
    # Do not blame the threshold unless the AUC is two standard errors above chance (the Mann-Whitney standard error).
    auc = METRICS["roc_auc"].score(outcome, predictions)
    if not auc > 0.5 + 2 * math.sqrt((len(outcome) + 1) / (12 * cases * (len(outcome) - cases))):
        return []
    message = (
        f"The threshold is why {metric.label} says so little: at {metric.options.threshold:g} the model flags only "
        f"{flagged:,} of {len(outcome):,} rows, though {cases:,} have {data.target} = {data.positive} "
        f"and its AUC is {auc:.2f}."
    )
    remedy = Remedy(f"Flag rows above {prevalence:g}, the class's share", {"threshold": prevalence})
    return [Notice("threshold_flags_few", message, severity="grave", remedies=(remedy,))]
