"""How should I split this data, and do I have enough? Everything outside `__all__` is private."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from splitsize_core.errors import SplitsizeError

if TYPE_CHECKING:
    from splitsize_core.api.audit.split_audit import SplitAudit, audit_split
    from splitsize_core.api.holdout import HoldoutStudy, size_holdout
    from splitsize_core.api.post.chart import plot_size_df
    from splitsize_core.api.post.experiment import estimate_impact_size
    from splitsize_core.api.study import Study, analyze, load_study
    from splitsize_core.errors import Notice, Remedy
    from splitsize_core.present.files.split_files import SplitParts
    from splitsize_core.results.advice.claims import Claim
    from splitsize_core.results.advice.more_data import MoreData
    from splitsize_core.results.advice.splits import Alternative, Recommendation
    from splitsize_core.results.advice.strategies import ChosenStrategy
    from splitsize_core.results.advice.verdicts import Comparison, Yardstick
    from splitsize_core.results.forecast import RowsForScore, forecast_curve
    from splitsize_core.results.planning import (
        ComparisonPlan,
        HoldoutPlan,
        TrainingPlan,
        plan_comparison_rows,
        plan_test_rows,
        plan_training_rows,
    )
    from splitsize_core.splitting.cross_validation import CrossValidation
    from splitsize_core.stats.intervals.bands import Band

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
    "Alternative": "results.advice.splits",
    "Band": "stats.intervals.bands",
    "ChosenStrategy": "results.advice.strategies",
    "Claim": "results.advice.claims",
    "Comparison": "results.advice.verdicts",
    "ComparisonPlan": "results.planning",
    "CrossValidation": "splitting.cross_validation",
    "HoldoutPlan": "results.planning",
    "MoreData": "results.advice.more_data",
    "Notice": "errors",
    "Recommendation": "results.advice.splits",
    "Remedy": "errors",
    "RowsForScore": "results.forecast",
    "SplitAudit": "api.audit.split_audit",
    "SplitParts": "present.files.split_files",
    "TrainingPlan": "results.planning",
    "Yardstick": "results.advice.verdicts",
    "HoldoutStudy": "api.holdout",
    "Study": "api.study",
    "analyze": "api.study",
    "audit_split": "api.audit.split_audit",
    "estimate_impact_size": "api.post.experiment",
    "forecast_curve": "results.forecast",
    "load_study": "api.study",
    "plan_comparison_rows": "results.planning",
    "plan_test_rows": "results.planning",
    "plan_training_rows": "results.planning",
    "plot_size_df": "api.post.chart",
    "size_holdout": "api.holdout",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("splitsize")
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
