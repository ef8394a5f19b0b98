"""The study: from a file to an answer."""

from splitsize_core.study.calls import analyze, load_study
from splitsize_core.study.recording import expected_seconds, run_study
from splitsize_core.study.result import NEEDS_DATA, Study

__all__ = ["NEEDS_DATA", "Study", "analyze", "expected_seconds", "load_study", "run_study"]
