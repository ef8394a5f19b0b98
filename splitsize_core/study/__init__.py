"""The study: from a file to an answer."""

from splitsize_core.fitting.fitter import Runtime
from splitsize_core.study.calls import analyze, load_study
from splitsize_core.study.destinations import Destinations
from splitsize_core.study.recording import expected_seconds, run_study
from splitsize_core.study.result import Study

__all__ = ["Destinations", "Runtime", "Study", "analyze", "expected_seconds", "load_study", "run_study"]
