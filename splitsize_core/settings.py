"""One frozen set of choices, shared by the dashboard, the command and Python."""

import math
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import MISSING, dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any

from splitsize_core.errors import SplitsizeError, not_one_of

MAX_BYTES = 500 * 1000**2
MAX_ROWS = 5_000_000
MAX_COLUMNS = 25_000
WIDE_FROM = 200
"""With more columns than this a table is wide: some column will show almost any pattern by chance."""
MAX_CLASSES = 100
MAX_GRID_SIZES = 50
MAX_REPEATS = 1_000
MAX_CANDIDATES = 1_000_000
# An area is wider than a metre, and narrower than the way from pole to pole.
NARROWEST_AREA_KM, WIDEST_AREA_KM = 0.001, 20_000

LEAST_HOLDOUT_ROWS = 100
LEAST_RARE_ROWS = 25
LEAST_HOLDOUT_GROUPS = 10

TENTHS = tuple(step / 10 for step in range(1, 11))
# A grid with no number under 1 is in percent, if it reaches this far. "1, 2" is more likely a slip.
_LEAST_TOP_PERCENT = 10
TASKS = ("binary", "multiclass", "regression")
KINDS = ("number", "category", "date", "text")
AUTO = "auto"
"""The name of the automatic model. It is the only one that uses free text unasked, so the dataset depends on it."""
CHOICES: dict[str, tuple[str, ...]] = {
    "task": TASKS,
    "method": ("rotating", "fixed"),
    "by": ("auto", "row", "blocks"),
    "duplicates": ("auto", "keep", "together", "drop"),
    "target_na": ("class", "missing"),
    "decimal": (".", ","),
    "date_order": ("day-first", "month-first"),
    "strategy": ("auto", "split", "cv_test", "cv"),
}
READING_FIELDS = ("sheet", "encoding", "separator", "skip_rows", "header_rows", "decimal", "date_order")
DATA_FIELDS = (
    *READING_FIELDS,
    *("target", "task", "positive", "target_na", "group", "time", "series", "gap", "horizon", "segment"),
    *("place", "area_km", "by"),
    *("exclude", "include", "kinds", "missing_codes", "duplicates"),
)
# These only change how finished measurements are read, so a saved study can revise them without its data.
ADVICE_FIELDS = (
    *("margin", "confidence", "tolerance", "parts", "max_holdout", "split"),
    *("strategy", "extra_rows", "row_cost", "claim", "candidates"),
)
_DIVIDING_COLUMNS = ("group", "time", "place")
_POSITIVE_FIELDS = ("tolerance", "max_holdout", "row_cost")
_TEXT_FIELDS = (
    *CHOICES,
    "sheet",
    "encoding",
    "separator",
    "target",
    "positive",
    "group",
    "time",
    "series",
    "segment",
    "split",
)


class _Default(float):
    """A default that can be told from the same number given by the user."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Everything that affects a result. `None` leaves a choice to the study, which reports what it chose."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    skip_rows: int | None = None
    header_rows: int | None = None
    decimal: str | None = None
    date_order: str | None = None

    target: str | None = None
    task: str | None = None
    positive: str | None = None
    target_na: str | None = None
    by: str = "auto"
    """How rows are divided where no group, time or place is given. With "auto", the study may choose one of those."""
    group: str | None = None
    time: str | None = None
    series: str | None = None
    gap: int = 0
    horizon: int | None = None
    place: tuple[str, str] | None = None
    """The columns of latitude and longitude."""
    area_km: float | None = None
    segment: str | None = None
    exclude: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    kinds: dict[str, str] = field(default_factory=dict)
    missing_codes: tuple[str, ...] = ()
    duplicates: str = "auto"

    model: Any = AUTO
    model_params: dict[str, int | float] = field(default_factory=dict)
    compare: tuple[Any, ...] = ()
    metric: Any = None
    """A name, or a scikit-learn scorer."""
    threshold: float = _Default(0.5)
    top: float = 0.1
    specificity: float = 0.9
    method: str = "rotating"
    grid: tuple[float, ...] | None = None
    repeats: int | None = None
    replace: bool = False
    seed: int = 0

    margin: Any = None
    """A number, or a percentage such as "2%". The settings of a result always hold the number."""
    confidence: float = 0.95
    tolerance: float | None = None
    parts: int = 3
    max_holdout: float | None = None
    split: str | None = None
    strategy: str = "auto"
    extra_rows: int | None = None
    row_cost: float | None = None
    claim: float | None = None
    candidates: int | None = None

    def __post_init__(self) -> None:
        for item in fields(self):
            if getattr(self, item.name) is None and item.default is not MISSING:
                object.__setattr__(self, item.name, item.default)
        for name, value in _tidied(self).items():
            object.__setattr__(self, name, value)
        for name, choices in CHOICES.items():
            if getattr(self, name) not in (None, *choices):
                raise not_one_of(name, getattr(self, name), choices)
        for column, kind in self.kinds.items():
            if kind not in KINDS:
                raise not_one_of(f'The kind of "{column}"', kind, KINDS)
        _check_combinations(self)

    @property
    def has_threshold(self) -> bool:
        """Without one, a user's classifier names the classes with its own `predict`."""
        return not isinstance(self.threshold, _Default)

    @property
    def division(self) -> str:
        """What the rows are divided by."""
        if self.group is not None:
            return "subject" if self.time is None else "subject and time"
        if self.time is not None:
            return "time"
        if self.place is not None:
            return "place"
        return "blocks" if self.by == "blocks" else "row"

    def change(self, **changes: Any) -> "Settings":
        """A copy with some choices changed."""
        names = [item.name for item in fields(self)]
        for name in changes:
            if name not in names:
                raise not_one_of("An option", name, names)
        if changes.get("by") in ("row", "blocks"):
            changes = dict.fromkeys(_DIVIDING_COLUMNS) | changes
        elif any(map(changes.get, _DIVIDING_COLUMNS)):
            changes = {"by": None} | changes
        if changes.get("time", "") is None:
            changes = {"series": None, "gap": 0} | changes  # A series and a gap need a time column.
        if changes.get("group") or changes.get("time"):
            changes = {"place": None} | changes  # A study by subject or by time cannot also be by place.
        # A horizon counts the timestamps of one column, and a width suits one set of places.
        for column, size in (("time", "horizon"), ("place", "area_km")):
            if column in changes and not _same_columns(changes[column], getattr(self, column)):
                changes = {size: None} | changes
        return replace(self, **changes)

    def pick(self, names: Iterable[str]) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names}


def as_asked(choices: Mapping[str, Any]) -> dict[str, Any]:
    """Giving `parts` asks for a single split, even where its value is the default."""
    if choices.get("parts") == Settings.parts and "strategy" not in choices:
        return {**choices, "strategy": "split"}
    return dict(choices)


def whole_number(name: str, value: object, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise SplitsizeError(f"{name} must be a whole number from {least:,} to {most:,}, not {value}.")
    return int(value)


def whole_number_from_environment(name: str, default: int) -> int:
    text = os.environ.get(name, "").strip() or str(default)
    return whole_number(name, int(text) if text.isdecimal() else text, 1, 10**9)


def number_between(name: str, value: object, above: float, below: float = math.inf) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not above < float(value) < below:
        limit = f" and below {below:g}" if math.isfinite(below) else ""
        raise SplitsizeError(f"{name} must be a number above {above:g}{limit}, not {value}.")
    return float(value)


def parse_grid(grid: object) -> tuple[float, ...]:
    """Ascending shares from numbers or text, free of float error.

    >>> parse_grid("50%, 0.1 1")
    (0.1, 0.5, 1.0)
    >>> parse_grid("10, 25, 50, 100")
    (0.1, 0.25, 0.5, 1.0)
    """
    advice = "Give shares above 0 and up to 1, such as 0.1,0.5,1."
    text = re.sub(r"\s+%", "%", grid) if isinstance(grid, str) else None
    items = re.split(r"[,;\s]+", text.strip(",; \t")) if text is not None else _as_tuple(grid)
    numbers = {}
    for item in filter(None, map(str, items)):
        try:
            numbers[item] = float(item.removesuffix("%"))
        except ValueError:
            raise SplitsizeError(f'The grid holds "{item}", which is not a number. {advice}') from None
    bare = [number for item, number in numbers.items() if not item.endswith("%")]
    in_percent = bool(bare) and min(bare) >= 1 and _LEAST_TOP_PERCENT <= max(bare) <= 100
    shares = set()
    for item, number in numbers.items():
        share = round(number / 100 if in_percent or item.endswith("%") else number, 10)
        if not 0 < share <= 1:
            raise SplitsizeError(f"The grid holds {item}, which is not a share of the rows. {advice}")
        shares.add(share)
    if not shares:
        raise SplitsizeError(f"The grid is empty. {advice}")
    if len(shares) > MAX_GRID_SIZES:
        raise SplitsizeError(f"The grid has {len(shares):,} sizes; the limit is {MAX_GRID_SIZES}. Use fewer.")
    return tuple(sorted(shares))


def parse_margin(margin: object) -> float | str:
    """A margin from a number or from text. A percentage stays text, as its meaning depends on the metric.

    >>> parse_margin("±0,02"), parse_margin("+/- 2.50 %")
    (0.02, '2.5%')
    """
    if not isinstance(margin, str):
        return number_between("margin", margin, 0)
    text = re.sub(r"^\s*(±|\+/?-)", "", margin).strip()
    in_percent = text.endswith("%")
    # In "1,500" the comma could mark thousands. In a percentage, or after a leading zero, it is a decimal mark.
    if in_percent or text.startswith("0,"):
        text = text.replace(",", ".")
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        raise SplitsizeError(
            f'margin must be a number, such as 0.02 or 1500, or a percentage, such as 2%, not "{margin}".'
        ) from None
    if in_percent:
        return f"{number_between('A margin in percent', number, 0, 100):.10g}%"
    return number_between("margin", number, 0)


def parse_ratio(text: str) -> tuple[float, float, float]:
    """Training, validation and test shares from text.

    >>> parse_ratio("75/25")
    (0.75, 0.0, 0.25)
    """
    try:
        parts = [float(part) for part in text.replace("%", "").replace(":", "/").replace("-", "/").split("/")]
    except ValueError:
        parts = []
    total = sum(parts)
    adds_up = any(math.isclose(total, whole, rel_tol=0.011) for whole in (1, 100)) or ":" in text
    if len(parts) not in (2, 3) or not all(0 < part < math.inf for part in parts) or not adds_up:
        raise SplitsizeError(
            f'"{text}" is not a split. Give two or three shares that add up to 100, such as 75/25 or 70/15/15.'
        )
    return parts[0] / total, parts[1] / total if len(parts) == 3 else 0.0, parts[-1] / total


def _as_tuple(value: Any) -> tuple[Any, ...]:
    if value is None:
        return ()
    several = isinstance(value, Iterable) and not isinstance(value, str) and not hasattr(value, "fit")
    return tuple(value) if several else (value,)


def _same_columns(first: object, second: object) -> bool:
    return _as_tuple(first) == _as_tuple(second)


def _two_columns(name: str, value: object) -> tuple[str, ...]:
    columns = tuple(map(str, _as_tuple(value)))
    if len(columns) != 2 or columns[0] == columns[1]:
        raise SplitsizeError(f"{name} must be two different columns, the latitude and then the longitude, not {value}.")
    return columns


def _as_dict(name: str, value: object) -> dict[str, Any]:
    if not isinstance(value, Mapping | None):
        raise SplitsizeError(f"{name} must be a dict of names and values, not {value!r}.")
    return {str(key): entry for key, entry in (value or {}).items()}


def _confidence(value: object) -> float:
    if not isinstance(value, Real) or not 0.5 <= float(value) <= 0.999:
        raise SplitsizeError(f"confidence must be a number from 0.5 to 0.999, such as 0.95, not {value}.")
    return float(value)


def _finite(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise SplitsizeError(f"{name} must be a number, such as 0.9, not {value}.")
    return float(value)


def _yes_or_no(name: str, value: object) -> bool:
    if value not in (True, False):
        raise SplitsizeError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def _tidied(settings: Settings) -> dict[str, Any]:
    """Each field in its one stored form, so that equal choices compare equal."""
    tidy: dict[str, Any] = {
        "compare": _as_tuple(settings.compare),
        "kinds": _as_dict("kinds", settings.kinds),
        "model_params": _as_dict("model_params", settings.model_params),
        "seed": whole_number("seed", settings.seed, 0, 2**31 - 1),
        "gap": whole_number("gap", settings.gap, 0, MAX_ROWS),
        **{name: number_between(name, getattr(settings, name), 0, 1) for name in ("top", "specificity")},
        "parts": whole_number("parts", settings.parts, 2, 3),
        "confidence": _confidence(settings.confidence),
        "replace": _yes_or_no("replace", settings.replace),
    }
    if settings.has_threshold:
        tidy["threshold"] = number_between("threshold", settings.threshold, 0, 1)
    for name in ("exclude", "include", "missing_codes"):
        tidy[name] = tuple(dict.fromkeys(str(item) for item in _as_tuple(getattr(settings, name))))
    optional: dict[str, Any] = {
        **dict.fromkeys(_TEXT_FIELDS, lambda _, text: str(text)),
        **dict.fromkeys(_POSITIVE_FIELDS, lambda name, x: number_between(name, x, 0)),
        "extra_rows": lambda name, count: whole_number(name, count, 1, 10 * MAX_ROWS),
        "metric": lambda _, metric: metric if callable(metric) else str(metric),
        "margin": lambda _, margin: parse_margin(margin),
        "claim": _finite,
        "candidates": lambda name, count: whole_number(name, count, 1, MAX_CANDIDATES),
        "horizon": lambda name, count: whole_number(name, count, 1, MAX_ROWS),
        "place": _two_columns,
        "area_km": lambda name, km: number_between(name, km, NARROWEST_AREA_KM, WIDEST_AREA_KM),
        "grid": lambda _, grid: parse_grid(grid),
        "repeats": lambda name, count: whole_number(name, count, 1, MAX_REPEATS),
        "skip_rows": lambda name, count: whole_number(name, count, 0, MAX_ROWS),
        "header_rows": lambda name, count: whole_number(name, count, 0, 5),
    }
    for name, convert in optional.items():
        if (value := getattr(settings, name)) is not None:
            tidy[name] = convert(name, value)
    return tidy


def _check_combinations(settings: Settings) -> None:
    if settings.group is not None and settings.series is not None:
        raise SplitsizeError(
            "Choose either a group column (new subjects) or a series column (the future of these same subjects)."
        )
    of_the_future = {"A series column": settings.series, "A gap": settings.gap, "A horizon": settings.horizon}
    for what, value in of_the_future.items():
        if value and settings.time is None:
            raise SplitsizeError(f"{what} belongs to a study of the future. Choose the time column too.")
    if settings.area_km is not None and settings.place is None:
        raise SplitsizeError("A width belongs to a study of new areas. Choose the latitude and longitude columns too.")
    by_column = settings.group is not None or settings.time is not None
    if settings.place is not None and by_column:
        raise SplitsizeError(
            "A study of new areas cannot also have a group or a time column. Choose what the model will predict: "
            "new areas, or else new subjects or the future."
        )
    if settings.by not in ("auto", settings.division):
        raise SplitsizeError(
            f'by="{settings.by}" asks for a split by {settings.by}, but the columns that you chose ask for one by '
            f"{settings.division}. Give only one of the two."
        )
    if settings.method == "fixed" and (settings.division != "row" or settings.duplicates == "together"):
        raise SplitsizeError(
            "The fixed method splits by row, so it cannot keep groups, areas, copies or time order apart. "
            "Use the rotating method."
        )
    if settings.replace and settings.method != "fixed":
        raise SplitsizeError("Drawing with replacement belongs to the fixed method. Choose that method too.")
    cap, most = settings.max_holdout, 1 / (settings.parts - 1)
    if cap is not None and cap >= most and (cap < 2 or not cap.is_integer()):
        raise SplitsizeError(f"max_holdout must be a share below {most:g} or a whole number of rows, not {cap:g}.")
    if settings.split is not None:
        parse_ratio(settings.split)
