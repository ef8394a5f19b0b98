"""The hold-out study: sizing a test set from a model's own predictions."""

from splitsize_core.holdout_study.calls import size_holdout
from splitsize_core.holdout_study.procedure import study_predictions
from splitsize_core.holdout_study.result import HoldoutStudy

__all__ = ["HoldoutStudy", "size_holdout", "study_predictions"]
