"""The hold-out study: sizing a test set and ranking models, from their predictions or their scores on items."""

from splitsize_core.api.holdout.calls import size_holdout
from splitsize_core.api.holdout.procedure import study_item_scores, study_predictions
from splitsize_core.api.holdout.result import HoldoutStudy, behaviour, forwarded
from splitsize_core.datasets.predictions.item_scores import score_columns
from splitsize_core.datasets.predictions.long_scores import find_long_form, looks_like_item_scores, named_like_actual
from splitsize_core.datasets.predictions.sideways_scores import find_models_in_rows, item_columns

__all__ = [
    "HoldoutStudy",
    "behaviour",
    "find_long_form",
    "find_models_in_rows",
    "forwarded",
    "item_columns",
    "looks_like_item_scores",
    "named_like_actual",
    "score_columns",
    "size_holdout",
    "study_item_scores",
    "study_predictions",
]
