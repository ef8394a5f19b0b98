"""The table of options. The keywords, flags, labels and checks of every front end come from it."""

import inspect
import math
import os
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import MISSING, dataclass, fields, replace
from numbers import Real
from typing import Any, TypeVar

from splitsize_core.errors import SplitsizeError, not_one_of
from splitsize_core.options import (
    COLUMN,
    PRICE,
    SWITCH,
    Needs,
    Option,
    Value,
    as_tuple,
    named,
    number_between,
    one_of,
    option,
    real,
    text,
    texts,
    whole,
    whole_number,
)
from splitsize_core.tasks import TASKS

_Function = TypeVar("_Function", bound=Callable[..., Any])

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
KINDS = ("number", "category", "date", "text")
AUTO = "auto"
"""The name of the automatic model. It is the only one that uses free text unasked, so the dataset depends on it."""
PROFIT = "profit"
MONEY_FIELDS = ("hit_value", "flag_cost")
"""The two amounts that make the metric profit."""
_DIVIDING_COLUMNS = ("group", "time", "place")
_OF_THE_FUTURE = "belongs to a study of the future. Choose the time column too."
_OF_NEW_AREAS = "belongs to a study of new areas. Choose the latitude and longitude columns too."


class _Default(float):
    """A default that can be told from the same number given by the user."""


def _two_columns(name: str, value: object) -> tuple[str, ...]:
    columns = tuple(map(str, as_tuple(value)))
    if len(columns) != 2 or columns[0] == columns[1]:
        raise SplitsizeError(f"{name} must be two different columns, the latitude and then the longitude, not {value}.")
    return columns


def _kind(column: str, kind: str) -> str:
    if kind not in KINDS:
        raise not_one_of(f'The kind of "{column}"', kind, KINDS)
    return kind


def _confidence(name: str, value: object) -> float:
    if not isinstance(value, Real) or not 0.5 <= float(value) <= 0.999:
        raise SplitsizeError(f"{name} must be a number from 0.5 to 0.999, such as 0.95, not {value}.")
    return float(value)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Everything that affects a result. `None` leaves a choice to the study, which reports what it chose."""

    sheet: str | None = option(
        None,
        "reading",
        text("NAME"),
        label="Sheet",
        meaning="The Excel sheet. Like the next six options, it is detected from the file by default.",
        also="inspect audit holdout-file",
    )
    encoding: str | None = option(
        None,
        "reading",
        text("NAME"),
        label="Text encoding",
        meaning="The text encoding, such as cp1251.",
        also="inspect audit holdout-file",
    )
    separator: str | None = option(
        None,
        "reading",
        text("CHAR"),
        label="Separator",
        meaning="The one character that stands between cells.",
        also="inspect audit holdout-file",
    )
    skip_rows: int | None = option(
        None,
        "reading",
        whole(0, MAX_ROWS),
        label="Lines above the table",
        meaning="The number of lines above the table.",
        also="inspect audit holdout-file",
    )
    header_rows: int | None = option(
        None,
        "reading",
        whole(0, 5),
        label="Rows of column names",
        meaning="The number of rows of column names, or 0 for none.",
        also="inspect audit holdout-file",
    )
    decimal: str | None = option(
        None,
        "reading",
        one_of(".", ","),
        label="Decimal mark",
        meaning="The decimal mark.",
        also="inspect audit holdout-file",
    )
    date_order: str | None = option(
        None,
        "reading",
        one_of("day-first", "month-first"),
        label="Dates",
        meaning="How to read a date such as 01/02/2024.",
        also="inspect audit holdout-file",
    )

    target: str | None = option(
        None, "data", COLUMN, label="Target to predict", meaning="The column to predict.", also="inspect audit holdout"
    )
    task: str | None = option(
        None,
        "data",
        one_of(*TASKS),
        label="Kind of target",
        meaning="The kind of prediction. By default it is inferred from the target, and a notice says which was "
        "chosen.",
        also="inspect audit holdout",
        of_target=True,
    )
    positive: str | None = option(
        None,
        "data",
        text("LABEL"),
        label="Positive class",
        meaning="The positive class of a binary target. By default it is the label that means yes, or else the rarer "
        "label.",
        also="inspect audit holdout",
        of_target=True,
    )
    target_na: str | None = option(
        None,
        "data",
        one_of("class", "missing"),
        label="Missing targets",
        meaning='What "NA" means in the target. By default it is missing among numbers or a yes/no pair, and '
        "otherwise a class.",
        also="inspect audit holdout-file",
        of_target=True,
    )
    weight: str | None = option(
        None,
        "data",
        COLUMN,
        label="Column of weights",
        meaning="The column that says how much each row counts, such as a survey's weight.",
        also="inspect audit holdout",
    )
    exposure: str | None = option(
        None,
        "data",
        COLUMN,
        label="Column of exposures",
        meaning="What a count or an amount is counted over, such as years insured. The target is then a rate for each "
        "unit of it, and each row counts by its exposure.",
        also="inspect audit",
        of_target=True,
    )
    follow_up: str | None = option(
        None,
        "data",
        COLUMN,
        label="Follow-up time",
        meaning="Where the target flags an event: the column of how long each row was followed, until the event or "
        "until it was lost. The question is then whether the event happens within the time `within`.",
        also="inspect audit",
        of_target=True,
    )
    within: float | None = option(
        None,
        "data",
        real(0, metavar="T"),
        label="Event within",
        meaning="The time within which the event is predicted, in the unit of `follow_up`. By default it is the "
        "longest round time by which at most a quarter of the rows are lost.",
        also="inspect audit",
        of_target=True,
    )
    by: str = option(
        "auto",
        "data",
        one_of("auto", "row", "blocks"),
        label="What the model will predict",
        meaning='How the rows are divided where you give no `group`, `time` or `place`. With "auto", the study '
        "divides by subject, by time or by blocks of neighbouring rows wherever a split by row would flatter the "
        "model.",
        also="inspect audit holdout",
        meaning_in={
            "audit": 'With "row", the model is for rows like these, so shared subjects, dates and neighbours are no'
            ' fault. With "blocks", runs of neighbouring rows must stay on one side.',
            "holdout": "What is resampled where no groups or times are given. By default, rows that are found to "
            'repeat one case count as one. "row" takes each row by itself, and "blocks" takes blocks of neighbouring '
            "rows.",
        },
    )
    group: str | None = option(
        None,
        "data",
        COLUMN,
        label="The column that names the subject",
        meaning="The column of subjects, if the model will predict for new subjects. All rows of one subject stay in "
        "the same fold or part. Join several columns with +.",
        also="inspect audit holdout",
        meaning_in={
            "audit": "The column of subjects that must stay on one side. By default a likely key is looked for.",
            "holdout": "The column of subjects, each of which is resampled whole.",
        },
    )
    time: str | None = option(
        None,
        "data",
        COLUMN,
        label="The date or time column",
        meaning="The column of dates, where the model is for the future. No fit trains on later rows.",
        also="inspect audit holdout",
        meaning_in={
            "audit": "The column by which the test must come after training.",
            "holdout": "The column of dates. Rows are then resampled in blocks of time.",
        },
    )
    series: str | None = option(
        None,
        "data",
        COLUMN,
        label="The column that names each series",
        meaning="With `time`: the column of subjects whose own future is predicted, so that they may be on both sides. "
        "Join several columns with +.",
        also="inspect audit",
        needs=Needs("time", f"A series column {_OF_THE_FUTURE}"),
    )
    gap: int = option(
        0,
        "data",
        whole(0, MAX_ROWS),
        label="Timestamps to leave out as a gap",
        meaning="With `time`: the timestamps left out before each held-out part.",
        needs=Needs("time", f"A gap {_OF_THE_FUTURE}"),
    )
    horizon: int | None = option(
        None,
        "data",
        whole(1, MAX_ROWS),
        label="How far ahead",
        meaning="With `time`: the timestamps that one fit must predict, such as 28 for four weeks of daily rows. Each"
        " period and the advised test are this long. By default they hold about 8% of the rows.",
        needs=Needs("time", f"A horizon {_OF_THE_FUTURE}", sized_by_it=True),
    )
    place: tuple[str, str] | None = option(
        None,
        "data",
        Value(_two_columns, "pair of str", "LATITUDE LONGITUDE", words=2),
        label="The latitude and longitude columns",
        meaning="The columns of latitude and longitude in degrees, where the model is for new areas.",
        also="inspect",
    )
    area_km: float | None = option(
        None,
        "data",
        real(NARROWEST_AREA_KM, WIDEST_AREA_KM, "KM"),
        label="Width of an area, in km",
        meaning="With `place`: the width of an area. By default it is the width that gives some dozens of areas.",
        also="inspect",
        needs=Needs("place", f"A width {_OF_NEW_AREAS}", sized_by_it=True),
    )
    segment: str | None = option(
        None,
        "data",
        COLUMN,
        label="Column of segments",
        meaning="A column whose every value gets a score and a margin of its own.",
        also="holdout",
    )
    exclude: tuple[str, ...] = option(
        (), "data", texts("COL"), label="Columns left out", meaning="Columns to leave out.", also="inspect audit"
    )
    include: tuple[str, ...] = option(
        (),
        "data",
        texts("COL"),
        label="Columns put back",
        meaning="Columns to use although a check objects to them, for example as IDs or as leaks.",
        also="inspect audit",
        meaning_in={
            "audit": "Columns to keep in spite of the checks. This also settles a key or a date that was only "
            "guessed at."
        },
    )
    kinds: dict[str, str] = option(
        {},
        "data",
        named("COL=KIND", str, _kind),
        label="Kinds of columns",
        meaning='By column name, the kind of a column: "number", "category", "date" or "text". By default it is '
        "inferred.",
        also="inspect audit holdout-file",
        flag="--kind",
    )
    missing_codes: tuple[str, ...] = option(
        (),
        "data",
        texts("[COL=]CODE"),
        label="Values that stand for missing",
        meaning='Values that stand for missing: -999 applies to every column, and "age=0" to one.',
        also="inspect audit holdout-file",
        flag="--missing-code",
    )
    duplicates: str = option(
        "auto",
        "data",
        one_of("auto", "keep", "together", "drop"),
        label="Repeated rows",
        meaning='What to do with duplicate rows. "together" keeps all copies of a row in the same fold or part. With '
        '"auto", the study decides.',
        also="inspect audit",
        meaning_in={
            "audit": 'With "keep", equal rows are separate cases, which may be on both sides. A sound split follows'
            " this."
        },
    )

    model: Any = option(
        AUTO,
        "fit",
        Value(lambda _, model: model, "str or estimator", "MODEL"),
        label="Model",
        meaning='The model to fit. "auto" measures a linear model, boosted trees and their blend, and answers for the'
        " best.",
        also="audit",
        in_python='The others are "xgboost", "linear", "forest", "neural", or a scikit-learn estimator or pipeline.',
    )
    model_params: dict[str, int | float] = option(
        {},
        "fit",
        named("NAME=VALUE", float),
        label="Model settings",
        meaning="Settings of a named model, such as max_depth=4.",
        also="audit",
        flag="--param",
    )
    compare: tuple[Any, ...] = option(
        (),
        "fit",
        Value(lambda _, models: as_tuple(models), "str, estimator or list of these", "MODEL", words="+"),
        label="Models to compare",
        meaning="Other models to fit on the same rows, and to compare with `model`.",
    )
    metric: Any = option(
        None,
        "fit",
        Value(lambda _, metric: metric if callable(metric) else str(metric), "str or scorer", "NAME"),
        label="Metric",
        meaning="How the model is scored. The default is AUC for two classes, balanced accuracy for several, and R² "
        "for a number. A study or an audit gives a deviance to a count or a skewed amount that R² serves badly.",
        also="inspect audit holdout",
        in_python="Give the name of a built-in metric, or a scikit-learn scorer or its name.",
        of_target=True,
    )
    threshold: float = option(
        _Default(0.5),
        "fit",
        real(0, 1),
        label="Flag a row above this probability",
        meaning="For a metric of two labels, such as F1: a row is predicted positive when its probability is above "
        "this.",
        also="audit holdout",
        in_python="If you pass your own classifier and no threshold, its `predict` gives the labels.",
        of_target=True,
    )
    hit_value: float | None = option(
        None,
        "fit",
        real(0, metavar="H"),
        label="Value of a caught case",
        meaning="For two classes: what acting on a positive row earns, before the cost of acting. With `flag_cost`, it "
        "makes the metric the profit per case of acting wherever the probability is above their ratio.",
        also="audit holdout",
        of_target=True,
    )
    flag_cost: float | None = option(
        None,
        "fit",
        real(0, metavar="C"),
        label="Cost of acting on a case",
        meaning="With `hit_value`: what acting on a row costs, whether or not it is positive.",
        also="audit holdout",
        of_target=True,
    )
    top: float = option(
        0.1,
        "fit",
        real(0, 1),
        label="Top share of the rows",
        meaning='The share of the highest-scored rows, for the metrics "precision_at_top" and "lift_at_top".',
        also="audit holdout",
    )
    specificity: float = option(
        0.9,
        "fit",
        real(0, 1),
        label="Specificity to hold",
        meaning='The specificity at which "recall_at_specificity" is measured.',
        also="audit holdout",
    )
    method: str = option(
        "rotating",
        "fit",
        one_of("rotating", "fixed"),
        label="Method",
        meaning='"rotating" cross-validates. "fixed" uses one split, and its band is only the spread between refits.',
    )
    grid: tuple[float, ...] | None = option(
        None,
        "fit",
        Value(lambda _, grid: parse_grid(grid), "list of float or str", "SHARES"),
        label="Training sizes",
        meaning="The training sizes to measure, as shares of a fold's training rows, such as 0.1,0.5,1. By default "
        "the study chooses them.",
    )
    repeats: int | None = option(
        None,
        "fit",
        whole(1, MAX_REPEATS),
        label="Repeats of each size",
        meaning="How many random training sets are fitted for each fold and size. By default the study chooses, and "
        "the fixed method fits 30.",
    )
    replace: bool = option(
        False,
        "fit",
        SWITCH,
        label="Draw with replacement",
        meaning="With the fixed method: draw the training rows with replacement.",
    )
    seed: int = option(
        0,
        "fit",
        whole(0, 2**31 - 1),
        label="Seed",
        meaning="The same seed gives the same numbers.",
        also="audit holdout",
    )

    margin: Any = option(
        None,
        "advice",
        Value(lambda _, margin: parse_margin(margin), "float or str", "X"),
        label="Margin wanted",
        meaning='The margin wanted: half the width of the score\'s interval, such as 0.02. "2%" means 0.02 for a score'
        " whose best value is 1, and 2% of the measured value for a loss. The default is 0.01 for AUC, and 2% of a "
        "loss.",
        also="audit holdout",
        of_target=True,
    )
    confidence: float = option(
        0.95,
        "advice",
        Value(_confidence, "float", "X", float),
        label="Confidence",
        meaning="The level of every interval, from 0.5 to 0.999.",
        also="audit holdout",
    )
    tolerance: float | None = option(
        None,
        "advice",
        real(0),
        label="A gain too small to matter",
        meaning="A difference in score that is too small to matter. By default it is half of the metric's default "
        "margin.",
        also="audit",
        of_target=True,
    )
    parts: int = option(
        3,
        "advice",
        whole(2, 3, "2|3"),
        label="Parts of a single split",
        meaning="Ask for a single split into training and test (2), or into training, validation and test (3).",
        only_if_given=True,
    )
    max_holdout: float | None = option(
        None,
        "advice",
        real(0),
        label="Largest hold-out",
        meaning="Ask for a single split whose validation and test sets are each at most this share, or this number of"
        " rows.",
    )
    split: str | None = option(
        None,
        "advice",
        text("RATIO"),
        label="Split",
        meaning='Ask for a single split in this ratio, such as "75/25" or "70/15/15".',
    )
    strategy: str = option(
        "auto",
        "advice",
        one_of("auto", "split", "cv_test", "cv"),
        label="Strategy",
        meaning="The way to evaluate: one split, cross-validation with a test set, or cross-validation alone. By "
        "default the study recommends one.",
        only_if_given=True,
    )
    extra_rows: int | None = option(
        None,
        "advice",
        whole(1, 10 * MAX_ROWS),
        label="Extra rows",
        meaning="How many rows you could add. The study says what they would gain. By default it is as many as you "
        "have.",
    )
    row_cost: float | None = option(
        None, "advice", PRICE, label="Price of a row", meaning="The price of one more row, which may be 0."
    )
    cases: int | None = option(
        None,
        "advice",
        whole(1, 10**12),
        label="Cases to decide",
        meaning="How many cases the model will decide. With profit and `row_cost`, it gives the rows to buy.",
    )
    claim: float | None = option(
        None,
        "advice",
        real(),
        label="Level to prove",
        meaning='A level to prove, such as 0.8 for "AUC is above 0.8". For a loss, the score must be below it.',
        also="holdout",
        of_target=True,
    )
    candidates: int | None = option(
        None,
        "advice",
        whole(1, MAX_CANDIDATES, "K"),
        label="Models or settings that you will try",
        meaning="How many models or settings you will try. The validation set is then sized for choosing among them, "
        "and the study says what the choice costs.",
    )

    def __post_init__(self) -> None:
        for item in fields(self):
            value = getattr(self, item.name)
            if value is None and item.default is not MISSING:
                value = item.default
            if value is not item.default and not isinstance(value, _Default):
                value = OPTIONS[item.name].value.check(item.name, value)
            object.__setattr__(self, item.name, value)
        if self.metric is None and self.hit_value is not None:
            object.__setattr__(self, "metric", PROFIT)
        _check_combinations(self)

    @property
    def has_threshold(self) -> bool:
        """Without one, a user's classifier names the classes with its own `predict`."""
        return self.metric == PROFIT or not isinstance(self.threshold, _Default)

    @property
    def cut(self) -> float:
        """The threshold in force. Acting on a row pays once its probability is above the cost over the value."""
        return self.flag_cost / self.hit_value if self.flag_cost and self.hit_value else self.threshold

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
        for name in changes:
            if name not in OPTIONS:
                raise not_one_of("An option", name, OPTIONS)
        if changes.get("by") in ("row", "blocks"):
            changes = dict.fromkeys(_DIVIDING_COLUMNS) | changes
        elif any(map(changes.get, _DIVIDING_COLUMNS)):
            changes = {"by": None} | changes
        if changes.get("group") or changes.get("time"):
            changes = {"place": None} | changes  # A study by subject or by time cannot also be by place.
        # The two amounts and the metric profit come and go together.
        if any(map(changes.get, MONEY_FIELDS)):
            changes = {"metric": None, "threshold": None} | changes
        elif self.metric == PROFIT and (changes.get("metric", PROFIT) != PROFIT or changes.keys() & MONEY_FIELDS):
            changes = dict.fromkeys(("metric", *MONEY_FIELDS)) | changes
        for name, needs in NEEDS.items():
            if needs.name in changes:
                before, after = as_tuple(getattr(self, needs.name)), as_tuple(changes[needs.name])
                if not after or (needs.sized_by_it and after != before):
                    changes = {name: None} | changes
        return replace(self, **changes)

    def pick(self, names: Iterable[str]) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names}


OPTIONS: dict[str, Option] = {item.name: item.metadata["option"] for item in fields(Settings)}
NEEDS = {name: entry.needs for name, entry in OPTIONS.items() if entry.needs}


def taken_by(*entry_points: str) -> tuple[str, ...]:
    return tuple(name for name, entry in OPTIONS.items() if set(entry_points) & set(entry.also.split()))


READING_FIELDS = tuple(name for name, entry in OPTIONS.items() if entry.stage == "reading")
DATA_FIELDS = tuple(name for name, entry in OPTIONS.items() if entry.stage in ("reading", "data"))
ADVICE_FIELDS = tuple(name for name, entry in OPTIONS.items() if entry.stage == "advice")
COLUMN_FIELDS = tuple(name for name, entry in OPTIONS.items() if entry.value is COLUMN)
SIZE_FIELDS = tuple(name for name, needs in NEEDS.items() if needs.sized_by_it)
AUDIT_FIELDS, HOLDOUT_FIELDS = taken_by("audit"), taken_by("holdout")


def lists_options(entry_point: str, names: Iterable[str]) -> Callable[[_Function], _Function]:
    """Shows a function's `**options` as keywords: in its signature, and where its docstring says `{options}`."""

    def listing(function: Any) -> Any:
        signature, keywords, described = inspect.signature(function), [], []
        for name in sorted(names, key=lambda name: name in READING_FIELDS):
            if name in signature.parameters:
                continue
            entry = OPTIONS[name]
            default = None if entry.only_if_given else getattr(Settings, name, None)
            # In `revise`, None restores the default, so it cannot also stand for an option that was left out.
            shown = ... if entry_point == "revise" else default
            keywords.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=shown))
            described.append(f"{name} : {entry.value.in_python}{', optional' if default is None else ''}")
            meaning = f"{entry.help(entry_point)} {entry.in_python}"
            described += textwrap.wrap(meaning, 112, initial_indent="    ", subsequent_indent="    ")
        own = [each for each in signature.parameters.values() if each.name != "options"]
        first = [each for each in own if each.kind is each.POSITIONAL_OR_KEYWORD]
        function.__signature__ = signature.replace(parameters=[*first, *keywords, *own[len(first) :]])
        function.__doc__ = inspect.cleandoc(function.__doc__ or "").replace("{options}", "\n".join(described))
        return function

    return listing


def as_asked(choices: Mapping[str, Any]) -> dict[str, Any]:
    """Giving `parts` asks for a single split, even where its value is the default."""
    if choices.get("parts") == Settings.parts and "strategy" not in choices:
        return {**choices, "strategy": "split"}
    return dict(choices)


def whole_number_from_environment(name: str, default: int) -> int:
    text = os.environ.get(name, "").strip() or str(default)
    return whole_number(name, int(text) if text.isdecimal() else text, 1, 10**9)


def parse_grid(grid: object) -> tuple[float, ...]:
    """Ascending shares from numbers or text, free of float error.

    >>> parse_grid("50%, 0.1 1")
    (0.1, 0.5, 1.0)
    >>> parse_grid("10, 25, 50, 100")
    (0.1, 0.25, 0.5, 1.0)
    """
    advice = "Give shares above 0 and up to 1, such as 0.1,0.5,1."
    text = re.sub(r"\s+%", "%", grid) if isinstance(grid, str) else None
    items = re.split(r"[,;\s]+", text.strip(",; \t")) if text is not None else as_tuple(grid)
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


def _check_money(settings: Settings) -> None:
    value, cost = settings.hit_value, settings.flag_cost
    if value is None and cost is None and settings.metric != PROFIT:
        return
    if value is None or cost is None:
        raise SplitsizeError(
            "Profit needs both hit_value and flag_cost: what a caught case is worth, and what acting on a case costs."
        )
    if cost >= value:
        raise SplitsizeError(
            f"Acting on a case costs {cost:,.10g} and a caught case is worth {value:,.10g}, so acting could never pay. "
            "Give the value of a caught case before the cost of acting is taken off."
        )
    if settings.metric != PROFIT:
        raise SplitsizeError(
            "hit_value and flag_cost make the metric profit. Leave out either them or the other metric."
        )
    if settings.threshold not in (Settings.threshold, settings.cut):
        raise SplitsizeError(
            f"Profit flags a row above the cost over the value, which is {settings.cut:.3g}. Leave out the threshold."
        )


def _check_combinations(settings: Settings) -> None:
    _check_money(settings)
    if settings.group is not None and settings.series is not None:
        raise SplitsizeError(
            "Choose either a group column (new subjects) or a series column (the future of these same subjects)."
        )
    for name, needs in NEEDS.items():
        if getattr(settings, name) and getattr(settings, needs.name) is None:
            raise SplitsizeError(needs.refusal)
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
