"""Every built-in model, one entry each. The study and `study.estimator` both fit through these entries.

The libraries are imported inside the fits, so that a command which fits nothing starts quickly.
"""

from splitsize_core.models.built_in.automatic import AUTOMATIC, CANDIDATES
from splitsize_core.models.built_in.boosting import xgboost_trouble
from splitsize_core.models.built_in.entry import STOP, Params, Stopped
from splitsize_core.models.built_in.named import NAMED
from splitsize_core.settings import AUTO

__all__ = ["AUTO", "CANDIDATES", "ENTRIES", "MODELS", "STOP", "Params", "Stopped", "xgboost_trouble"]

MODELS = {**NAMED, AUTO: AUTOMATIC}
"""The models that users can choose."""
ENTRIES = MODELS | CANDIDATES
