"""Numbers as people write them: decimal commas, thousands separators, signs and units."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from splitsize_core.arrays import Rows
from splitsize_core.tables.cells import Flags, matches
from splitsize_core.tables.values.unit_suffixes import UnitUse, without_units

PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
INFINITE = r"(?i)^[-+]?(inf|infinity)$"
EITHER_WAY = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
CURRENCY_CODES = "USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|BRL|MXN|ZAR|kr\\.?|zł|Kč|Rs\\.?"
SIGN = rf"(?:(?:US|[RACS]|NZ|HK)?[$£¥฿¢₠-₿]|%|‰|{CURRENCY_CODES})"
LOOKS_NUMERIC = re.compile(
    rf"[-+−–(]?\s*{SIGN}?\s*[-+−(]?[.,]?\d[\d.,'’\s]*([eE][-+]?\d+)?\s*{SIGN}?[-)]?|[-+]?(?i:inf|infinity)"
)
"""A loose test for one cell, enough to tell a row of data from a row of names."""

BOUND = r"^(?P<sign><=?|>=?|[≤≥＜＞]) ?(?P<limit>.*\d.*)$"
BELOW_DETECTION = r"(?i)^(< ?(l?lo[dq]|m?dl)|bdl|bl[dq])$"


@dataclass(frozen=True, eq=False)
class Numbers:
    values: NDArray[np.float64]
    """NaN where the text is no number."""
    either_way: str | None
    """An example such as 1,234, where nothing in the text says which mark is the decimal one."""
    signs: tuple[str, ...]
    """The currency and percent signs that were removed."""
    units: tuple[UnitUse, ...]
    """The units that were removed, the commonest first."""


def read_numbers(
    text: pa.Array, decimal: str, *, forced: bool = False, counts: Rows | None = None, surely: bool = False
) -> Numbers:
    """Parse trimmed text. Its own evidence of the decimal mark outranks `decimal`, unless that is forced.

    `counts` is the number of cells that hold each text, where that is not one. `surely` is as in `without_units`.
    """
    bare, signs = bare_numbers(text)
    bare, units = without_units(bare, text, counts, surely=surely)
    shown = None if forced else decimal_shown(bare)
    doubtful = np.flatnonzero(not (forced or shown) and matches(bare, EITHER_WAY))
    mark = shown or decimal
    grouped = matches(bare, _grouped(mark))
    if grouped.any():
        ungrouped = pc.replace_substring_regex(bare, r"[, ']" if mark == "." else r"[. ']", "")
        bare = pc.if_else(grouped, ungrouped, bare)
    if mark == ",":
        bare = pc.replace_substring(pc.replace_substring(bare, ".", "?"), ",", ".")
    readable = matches(bare, f"{PLAIN}|{INFINITE}")
    values = np.full(len(text), np.nan)
    values[readable] = bare.filter(readable).cast(pa.float64()).to_numpy()
    return Numbers(values, text[doubtful[0]].as_py() if len(doubtful) else None, signs, units)


def read_bounds(text: pa.Array, decimal: str, *, forced: bool, counts: Rows, surely: bool) -> tuple[Numbers, Flags]:
    """As `read_numbers`, with cells such as <3 and >100 too, and which those are.

    A value below a limit counts as half of it, as is usual in laboratories (Hornung and Reed 1990).
    """
    bounded = matches(text, BOUND)
    limits = pc.replace_substring_regex(text, BOUND, r"\2") if bounded.any() else text
    numbers = read_numbers(limits, decimal, forced=forced, counts=counts, surely=surely)
    values = numbers.values
    undetected = matches(text, BELOW_DETECTION)
    if undetected.any() and (values > 0).any():
        values[undetected] = values[values > 0].min() / 2
    values[bounded & matches(text, "^[<≤＜]") & (values > 0)] /= 2
    return numbers, (bounded | undetected) & ~np.isnan(values)


def plain_number(text: str) -> float:
    """One number as Python spells it, or with a decimal comma; NaN for anything else."""
    spelled = text.strip().replace("−", "-").replace(",", ".")
    return float(spelled) if re.match(PLAIN, spelled) else np.nan


def decimal_shown(bare: pa.Array) -> str | None:
    """Return the decimal mark with which more of these numbers are valid, or None for a tie."""
    marked = bare.filter(matches(bare, "[.,]"))
    if not len(marked):
        return None
    point, comma = (matches(marked, f"{_ungrouped(mark)}|{_grouped(mark)}") for mark in ".,")
    lead = int(point.sum()) - int(comma.sum())
    if lead == 0:
        return None
    return "." if lead > 0 else ","


def bare_numbers(text: pa.Array) -> tuple[pa.Array, tuple[str, ...]]:
    """The text without its currency and percent signs, with any minus in front; and the signs that it had."""
    dressed = matches(text, r"[^-+\d.,eE]|\d-$")
    if not dressed.any():
        return text, ()
    part = pc.utf8_normalize(text.filter(dressed), "NFKC")
    part = pc.replace_substring(pc.replace_substring_regex(part, "[−–]", "-"), "’", "'")
    found = pc.extract_regex(part.filter(matches(part, r"\d")), f"(?P<sign>{SIGN})").drop_null()
    for pattern, replacement in (
        (rf"^([-+(]?) ?{SIGN} ?| ?{SIGN}([-)]?)$", r"\1\2"),
        (r"^\(([\d.,' ]+)\)$|^([\d.,' ]+)-$", r"-\1\2"),
    ):
        part = pc.replace_substring_regex(part, pattern, replacement)
    signs = tuple(sorted(found.field("sign").unique().to_pylist()))
    return pc.replace_with_mask(text, pa.array(dressed), part), signs


def _ungrouped(mark: str) -> str:
    return rf"^[-+]?\d*[{mark}]\d*([eE][-+]?\d+)?$"


def _grouped(mark: str) -> str:
    """Thousands in threes, or in twos and a last three as in India."""
    gap = "[, ']" if mark == "." else "[. ']"
    lakhs = r"|[1-9]\d?(,\d\d)+,\d{3}" if mark == "." else ""
    return rf"^[-+]?([1-9]\d{{0,2}}({gap}\d{{3}})+{lakhs})([{mark}]\d*)?$"
