"""How should I split this data, and do I have enough? Everything outside `__all__` is private."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from splitsize_core.errors import SplitsizeError

if TYPE_CHECKING:
    from splitsize_core.advice.claims import Claim
    from splitsize_core.advice.forecast import RowsForScore, forecast_curve
    from splitsize_core.advice.more_data import MoreData
    from splitsize_core.advice.planning import (
        ComparisonPlan,
        HoldoutPlan,
        TrainingPlan,
        plan_comparison_rows,
        plan_test_rows,
        plan_training_rows,
    )
    from splitsize_core.advice.splits import Alternative, Recommendation
    from splitsize_core.advice.strategies import ChosenStrategy
    from splitsize_core.advice.verdicts import Comparison, Yardstick
    from splitsize_core.audit.split_audit import SplitAudit, audit_split
    from splitsize_core.errors import Notice, Remedy
    from splitsize_core.holdout_study import HoldoutStudy, size_holdout
    from splitsize_core.intervals.bands import Band
    from splitsize_core.output.frames import SplitParts
    from splitsize_core.output.post_chart import plot_size_df
    from splitsize_core.sampling.cross_validation import CrossValidation
    from splitsize_core.scheduling.post_experiment import estimate_impact_size
    from splitsize_core.study import Study, analyze, load_study

__all__ = [
    "Alternative",
    "Band",
    "ChosenStrategy",
    "Claim",
    "Comparison",
    "ComparisonPlan",
    "CrossValidation",
    "HoldoutPlan",
    "HoldoutStudy",
    "MoreData",
    "Notice",
    "Recommendation",
    "Remedy",
    "RowsForScore",
    "SplitAudit",
    "SplitParts",
    "SplitsizeError",
    "Study",
    "TrainingPlan",
    "Yardstick",
    "analyze",
    "audit_split",
    "estimate_impact_size",
    "forecast_curve",
    "load_study",
    "plan_comparison_rows",
    "plan_test_rows",
    "plan_training_rows",
    "plot_size_df",
    "size_holdout",
]

# Loaded at first use, so that the command can handle Ctrl-C before the libraries load.
_MODULES = {
    "Alternative": "advice.splits",
    "Band": "intervals.bands",
    "ChosenStrategy": "advice.strategies",
    "Claim": "advice.claims",
    "Comparison": "advice.verdicts",
    "ComparisonPlan": "advice.planning",
    "CrossValidation": "sampling.cross_validation",
    "HoldoutPlan": "advice.planning",
    "MoreData": "advice.more_data",
    "Notice": "errors",
    "Recommendation": "advice.splits",
    "Remedy": "errors",
    "RowsForScore": "advice.forecast",
    "SplitAudit": "audit.split_audit",
    "SplitParts": "output.frames",
    "TrainingPlan": "advice.planning",
    "Yardstick": "advice.verdicts",
    "HoldoutStudy": "holdout_study",
    "Study": "study",
    "analyze": "study",
    "audit_split": "audit.split_audit",
    "estimate_impact_size": "scheduling.post_experiment",
    "forecast_curve": "advice.forecast",
    "load_study": "study",
    "plan_comparison_rows": "advice.planning",
    "plan_test_rows": "advice.planning",
    "plan_training_rows": "advice.planning",
    "plot_size_df": "output.post_chart",
    "size_holdout": "holdout_study",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("splitsize")
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
