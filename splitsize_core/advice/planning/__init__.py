"""How many rows to collect before any exist, from published formulas."""

from splitsize_core.advice.planning.comparison_rows import ComparisonPlan, plan_comparison_rows
from splitsize_core.advice.planning.criteria import MAX_PLANNED_ROWS
from splitsize_core.advice.planning.holdout_rows import PLAN_METRICS, HoldoutPlan, plan_test_rows
from splitsize_core.advice.planning.training_rows import (
    MAX_PARAMETERS,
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
