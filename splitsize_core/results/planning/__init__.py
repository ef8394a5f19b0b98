"""How many rows to collect before any exist, from published formulas."""

from splitsize_core.results.planning.comparison_rows import ComparisonPlan, plan_comparison_rows
from splitsize_core.results.planning.holdout_rows import PLAN_METRICS, HoldoutPlan, plan_test_rows
from splitsize_core.results.planning.training_rows import (
    MAX_PARAMETERS,
    MAX_PLANNED_ROWS,
    TrainingPlan,
    cox_snell_from_auc,
    plan_training_rows,
)

__all__ = [
    "MAX_PARAMETERS",
    "MAX_PLANNED_ROWS",
    "PLAN_METRICS",
    "ComparisonPlan",
    "HoldoutPlan",
    "TrainingPlan",
    "cox_snell_from_auc",
    "plan_comparison_rows",
    "plan_test_rows",
    "plan_training_rows",
]
