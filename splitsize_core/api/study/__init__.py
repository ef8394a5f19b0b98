"""The study: from a file to an answer."""

from splitsize_core.api.study.calls import Destinations, analyze, load_study
from splitsize_core.api.study.recording import expected_seconds, run_study
from splitsize_core.api.study.result import Study
from splitsize_core.engine.fitting.fitter import Runtime

__all__ = ["Destinations", "Runtime", "Study", "analyze", "expected_seconds", "load_study", "run_study"]
