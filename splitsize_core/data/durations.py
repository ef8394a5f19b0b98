"""Times of day and durations, as seconds."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from splitsize_core.data.cells import matches

WITH_SECONDS = r"^(-?\d{1,5} days?,? \+?)?\d{1,4}:[0-5]\d:[0-5]\d(\.\d+)?$"
HOURS_AND_MINUTES = r"^\d\d?:[0-5]\d$"


def read_seconds(text: pa.Array) -> NDArray[np.float64]:
    """NaN where trimmed text is not like 08:30, 08:30:15 or 2 days 08:30:15."""
    readable = matches(text, WITH_SECONDS)
    # Beside 1:02:03, 59:30 could be minutes and seconds, so the short form counts only where it is the only one.
    if not readable.any():
        readable = matches(text, HOURS_AND_MINUTES)
        text = pc.replace_substring_regex(text, r":(\d\d)$", r":\1:00")
    # In Python's "-1 day, 23:00:00" the hours count forwards, which pandas needs to be told.
    text = pc.replace_substring_regex(text, r"^(-\d+ days?),? \+?", r"\1 +")
    seconds = np.full(len(text), np.nan)
    seconds[readable] = pd.to_timedelta(text.filter(readable).to_pylist(), errors="coerce").total_seconds()
    return seconds
