"""Brings a study that an earlier release saved up to today's format. No other code knows of earlier releases."""

import math
import re
from typing import Any

import numpy as np

from splitsize_core.settings import Settings
from splitsize_core.tables.places import off_grid, on_grid

_RENAMED = {"ladder": "sd_per_row", "refit_freedom": "refit_degrees_of_freedom", "one_error": "error_influence"}
_MEASURED = ("mean", "variance", "skew", "sd", "score", "refit_noise", "error_step", "covariance", "draw_scores")
# By the code of each notice that quoted cells: a pattern for them, and what a forwarded file says instead.
_CELLS = {
    "values_unreadable": (r' \(such as ".*?"\)(?=, \d| and \d|\.$)', ""),
    "values_at_limit": (r' \(such as ".*?"\)', ""),
    "ambiguous_numbers": (r'(?<=^Numbers) such as ".*?"(?= in ")', ""),
    "ambiguous_dates": (r'(?<=^Dates) such as ".*?"(?= in ")', ""),
    "mixed_units": (r'"[^"]*"(?= in [\d,]+ cell)', "one unit"),
    "labels_merged": (r", such as .*", "."),
    "lines_skipped": (r", from .*", "."),
    "dominant_group": (r'(?<=^One subject), ".*"( in ".*"),(?= holds )', r"\1"),
    "possible_group": (r'(?<= seems to hold a subject): ".*"(?=\. ".*" looks like a key)', ""),
    "rare_class": (r"(?<= rows are left out): .*? rows?\)(?: and [\d,]+ more)?\.(?= Of [\d,]+ rows|$)", "."),
    "wild_value": (r'\S+ (in ".*?", row [\d,]+ below the header[^(]*?) \(the rest lie [^)]*\)', r"one \1"),
    "influential_rows": (r"(row [\d,]+) \(.*?\)(?=, row | and row |; also |\. On the other)", r"\1"),
    "fits_failed": (r"(?<=the others\.) .* said: .*", ""),
    "reliance_failed": (r"(?<=\.) .* said: .*", ""),
    "contrast_failed": (r"(?<=is left out): .*", "."),
}


def migrated(parts: dict[str, Any], version: int) -> dict[str, Any]:
    """`parts` has a key for each field of a `Record`."""
    return _from_format_1(parts) if version == 1 else parts


def _from_format_1(parts: dict[str, Any]) -> dict[str, Any]:
    evidence, layout = _as_named_today(parts["evidence"]), parts["layout"]
    if evidence.pop("edition", 1) == 1:
        main = evidence["curves"]["models"][next(iter(evidence["curves"]["models"]))]
        evidence |= {"predicted_rows": main[-1]["size"]["rows"], "test_may_lack_class": True}
    if areas := layout.get("areas"):
        dots = np.array(areas.pop("dots"))
        centres = off_grid(np.floor(on_grid(dots[:, :2], areas["km"])) + 0.5, areas["km"]).round(6)
        areas["centres"] = np.unique(np.column_stack([centres, dots[:, 2]]), axis=0).tolist()
    # A study of format 1 decided nothing by itself, so one without a column to divide by was by row.
    division = Settings(**{name: parts["settings"].get(name) for name in ("group", "time", "place")}).division
    settings = {"by": "row" if division == "row" else "auto"} | parts["settings"]
    # It kept the call of the audit that a study came from among the options for reading.
    audit = parts["data"]["reading"].pop("audit", None)
    parts = parts | {"settings": settings, "data": parts["data"] | {"by": division, "audit": audit}}
    return parts | {"evidence": evidence, "notices": [_with_forwarded(notice) for notice in parts["notices"]]}


def _as_named_today(saved: Any, name: str = "") -> Any:
    """Format 1 also wrote null for a number that is not finite."""
    if isinstance(saved, list):
        return [_as_named_today(item, name) for item in saved]
    if isinstance(saved, dict) and name == "models":
        return {label: _as_named_today(points) for label, points in saved.items()}
    if isinstance(saved, dict):
        return {_RENAMED.get(key, key): _as_named_today(value, key) for key, value in saved.items()}
    if saved is None and name == "degrees_of_freedom":
        return math.inf
    return math.nan if saved is None and name in _MEASURED else saved


def _with_forwarded(notice: dict[str, Any]) -> dict[str, Any]:
    if notice["code"] not in _CELLS:
        return notice
    forwarded, found = re.subn(*_CELLS[notice["code"]], notice["message"])
    return notice | {"forwarded": forwarded} if found else notice
