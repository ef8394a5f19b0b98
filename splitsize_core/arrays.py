"""Names for the two kinds of array that travel between folders."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]
"""Positions of rows, or codes of the class, group or block that each row belongs to."""

Values = NDArray[Any]
"""Targets, predictions or scores."""
