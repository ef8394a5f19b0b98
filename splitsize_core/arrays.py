"""Names for the kinds of array that travel between folders."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]
"""Positions of rows, or codes of the class, group or block that each row belongs to."""

Floats = NDArray[np.float64]

Values = NDArray[Any]
"""Targets, predictions or scores."""
