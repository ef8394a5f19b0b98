"""How should I split this data, and do I have enough? Everything outside `__all__` is private."""

from splitsize_core.advice.forecast import forecast_curve
from splitsize_core.advice.planning import plan_test_rows, plan_training_rows
from splitsize_core.curves.fixed import estimate_impact_size
from splitsize_core.errors import SplitsizeError
from splitsize_core.holdout_study import HoldoutStudy, size_holdout
from splitsize_core.output.post_chart import plot_size_df
from splitsize_core.study import Study, analyze, load_study

__all__ = [
    "HoldoutStudy",
    "SplitsizeError",
    "Study",
    "analyze",
    "estimate_impact_size",
    "forecast_curve",
    "load_study",
    "plan_test_rows",
    "plan_training_rows",
    "plot_size_df",
    "size_holdout",
]
