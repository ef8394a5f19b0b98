"""Times of day and durations, as seconds."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from splitsize_core.tables.cells import matches

WITH_SECONDS = r"^(-?\d{1,5} days?,? \+?)?\d{1,4}:[0-5]\d:[0-5]\d(\.\d+)?$"
HOURS_AND_MINUTES = r"^\d\d?:[0-5]\d$"

# Fewer values such as "3 days" and "2 weeks" are a list of levels.
_LEAST_VALUES = 20
_MINUTE, _HOUR, _DAY, _MONTH, _YEAR = 60, 3_600, 86_400, 2_629_800, 31_557_600
_UNITS = {
    1: "s sec secs second seconds sek",
    _MINUTE: "m min mins minute minutes minuten",
    _HOUR: "h hr hrs hour hours std",
    _DAY: "d day days",
    7 * _DAY: "w wk wks week weeks",
    _MONTH: "mo mos mon mth mths month months",
    _YEAR: "y yr yrs year years",
}
_SECONDS_IN = {word: seconds for seconds, words in _UNITS.items() for word in words.split()}
_PART = rf"(\d+(?:[.,]\d\d?)?) ?({'|'.join(sorted(_SECONDS_IN, key=len, reverse=True))})\.?"
# As in 2h 50m, "1 hour and 5 minutes", 2h50 and ISO 8601's PT2H50M.
_WORDED = rf"(?i)^(?:pt?)?(?:{_PART}(?:[,:t]? ?| and ))+$|^\d+h[0-5]\d$"


def read_seconds(text: pa.Array, *, surely: bool = False) -> NDArray[np.float64]:
    """NaN where trimmed text is not like 08:30, 08:30:15, 2 days 08:30:15 or 2h 50m.

    Numbers that all have the same unit, as in "90 min", are measurements in that unit, unless `surely` durations.
    """
    seconds = _from_clocks(text) if matches(text, ":").any() else np.full(len(text), np.nan)
    worded = matches(text, _WORDED)
    if worded.any():
        seconds[worded] = _from_words(pc.utf8_lower(text.filter(worded)).to_pylist(), surely)
    return seconds


def _from_words(texts: list[str], surely: bool) -> list[float]:
    parts = [re.findall(_PART, re.sub(r"(h\d\d)$", r"\1min", text)) for text in texts]
    words = {word for each in parts for _, word in each}
    sizes = {_SECONDS_IN[word] for word in words - {"m"}}
    # An "m" is a minute beside hours or seconds, and a month beside years. Elsewhere it may be a metre or a million.
    seconds_in = _SECONDS_IN | ({"m": _MONTH} if _YEAR in sizes and not sizes & {1, _HOUR} else {})
    is_clear = "m" not in words or sizes & {1, _HOUR, _YEAR}
    # Sizes and seats such as 10M, 12S and 14D are codes.
    is_varied = len({seconds_in[word] for word in words if len(word) > 1}) > 1 and len(texts) >= _LEAST_VALUES
    if not (surely or (is_clear and (is_varied or any(len(each) > 1 for each in parts)))):
        return [np.nan] * len(texts)
    return [sum(float(number.replace(",", ".")) * seconds_in[word] for number, word in each) for each in parts]


def _from_clocks(text: pa.Array) -> NDArray[np.float64]:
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
