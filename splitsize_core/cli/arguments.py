"""The command's arguments."""

import argparse
from collections.abc import Callable
from importlib import metadata
from typing import Any, NoReturn

from splitsize_core.audit import FIELDS
from splitsize_core.choices import METRICS, MODELS, PLAN_METRICS
from splitsize_core.errors import SplitsizeError
from splitsize_core.output.command import flag
from splitsize_core.settings import CHOICES, KINDS, READING_FIELDS

Option = tuple[Callable[[str], Any], str, str]


def pair(text: str) -> tuple[str, str]:
    name, equals, value = text.rpartition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f'"{text}" must be written as NAME=VALUE')
    return name, value


def setting(text: str) -> tuple[str, float]:
    name, value = pair(text)
    return name, float(value)


def _choice(name: str, meaning: str) -> Option:
    return str, "|".join(CHOICES[name]), meaning


_OPTIONS: dict[str, Option] = {
    "sheet": (str, "NAME", "the Excel sheet"),
    "encoding": (str, "NAME", "the text encoding, such as cp1251"),
    "separator": (str, "CHAR", "the one character that stands between cells"),
    "skip_rows": (int, "N", "lines above the table"),
    "header_rows": (int, "N", "rows of column names; 0 for none"),
    "decimal": _choice("decimal", "the decimal mark"),
    "date_order": _choice("date_order", "how to read 01/02/2024"),
    "task": _choice("task", "inferred by default"),
    "positive": (str, "LABEL", "the positive class of a binary task"),
    "target_na": _choice("target_na", "what NA means in the target"),
    "by": _choice("by", "divide by row, or by blocks of neighbouring rows (auto: as the data needs)"),
    "group": (str, "COL", "predict new subjects: keep each value's rows on one side"),
    "time": (str, "COL", "predict the future: train only on earlier rows"),
    "series": (str, "COL", "with --time: predict the future of these same subjects"),
    "gap": (int, "N", "with --time: timestamps left out before each held-out part (0)"),
    "horizon": (int, "N", "with --time: the timestamps that one fit must predict (about 8%% of the rows)"),
    "place": (str, "LATITUDE LONGITUDE", "predict new areas: keep the rows of each square of ground on one side"),
    "area_km": (float, "KM", "with --place: the width of an area (one that gives some dozens of areas)"),
    "segment": (str, "COL", "also score each value of this column on its own"),
    "exclude": (str, "COL", "columns to leave out"),
    "include": (str, "COL", "columns to keep in spite of the checks"),
    "kinds": (pair, "COL=KIND", f"a column's kind: {', '.join(KINDS)}"),
    "missing_codes": (str, "[COL=]CODE", "a value that stands for missing, such as -999"),
    "duplicates": _choice("duplicates", "what to do with repeated rows (keep)"),
    "model": (str, "|".join(MODELS), "the model (auto)"),
    "model_params": (setting, "NAME=VALUE", "a setting of a named model, such as n_estimators=100"),
    "compare": (str, "MODEL", "other models to run on the same rows"),
    "metric": (str, "NAME", f"one of {', '.join(METRICS)}"),
    "threshold": (float, "X", "the probability above which a row is flagged (0.5)"),
    "top": (float, "X", "the share of rows for precision_at_top and lift_at_top (0.1)"),
    "specificity": (float, "X", "the specificity for recall_at_specificity (0.9)"),
    "method": _choice("method", "rotating folds (default), or one fixed split"),
    "grid": (str, "SHARES", "training sizes as shares, such as 0.1,0.5,1 (the study chooses)"),
    "repeats": (int, "N", "draws for each fold and size (the study chooses; fixed: 30)"),
    "seed": (int, "N", "the same seed gives the same numbers (0)"),
    "margin": (str, "X", "the test margin wanted, such as 0.02 or 2%% (by the metric: 0.01 for AUC, 2%% of a loss)"),
    "confidence": (float, "X", "the level of every interval (0.95)"),
    "tolerance": (float, "X", "a difference in score too small to matter (half the default margin)"),
    "parts": (int, "2|3", "train/test, or train/validation/test (3)"),
    "max_holdout": (float, "X", "the largest hold-out, as a share or as rows (0.2; 0.3 for two parts)"),
    "split": (str, "RATIO", "adopt a ratio such as 75/25 in place of the recommendation"),
    "strategy": _choice("strategy", "one split, cross-validation with a test set, or cross-validation alone (auto)"),
    "extra_rows": (int, "N", "say what this many more rows would gain"),
    "claim": (float, "X", "a level that the test must show the score to clear"),
    "candidates": (int, "K", "how many models or settings you will try; sizes the validation set for choosing"),
    "row_cost": (float, "X", "the cost of one more row"),
}
_REPEATABLE = ("exclude", "include", "kinds", "missing_codes", "model_params", "compare")
_TARGET = ("task", "positive", "target_na", "group", "missing_codes", "kinds")
_CHECKS = ("by", "time", "series", "place", "area_km", "exclude", "include", "duplicates")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SplitsizeError(f"{message}. See: {self.prog} --help")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="splitsize",
        description="How should I split this data, and do I have enough? With no command, serves the dashboard.",
    )
    parser.add_argument("--version", action="version", version=f"splitsize {metadata.version('splitsize')}")
    parser.add_argument("--port", type=int, metavar="N", help="the dashboard's port (8501)")
    parser.add_argument("--address", metavar="HOST", help="the address to listen on (127.0.0.1)")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="fit on this Dask cluster")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, purpose: str, *options: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=purpose, description=f"{purpose.capitalize()}.", allow_abbrev=False)
        if options:
            sub.add_argument("file", metavar="FILE", help="delimited text (also .gz), Excel or Parquet")
            needs_target = name not in ("inspect", "holdout")
            sub.add_argument("--target", metavar="COL", required=needs_target, help="the column to predict")
        for option in options:
            convert, metavar, meaning = _OPTIONS[option]
            values: dict[str, Any] = {"metavar": metavar}
            if option in _REPEATABLE:
                values |= {"action": "extend", "nargs": "+"}
            elif len(words := metavar.split()) > 1:
                values = {"metavar": tuple(words), "nargs": len(words)}
            sub.add_argument(flag(option), dest=option, type=convert, help=meaning, **values)
        if name != "cache":
            sub.add_argument("--json", action="store_true", help="print JSON")
        return sub

    command("inspect", "show how a file reads, and its notices", *READING_FIELDS, *_TARGET, *_CHECKS, "metric")

    analyze = command("analyze", "run a study and advise how to evaluate", *_OPTIONS)
    analyze.add_argument("--replace", action="store_true", help="fixed method: draw training rows with replacement")
    analyze.add_argument("--scheduler", metavar="ADDRESS", default=argparse.SUPPRESS, help="fit on this Dask cluster")
    analyze.add_argument("--summary", metavar="FILE.html", help="write the one-page summary")
    analyze.add_argument("--folds", metavar="FILE.csv", help="write each row's cross-validation fold")
    analyze.add_argument("--split-dir", metavar="DIR", help="write the split's files")
    analyze.add_argument("--tables-dir", metavar="DIR", help="write the tables as CSV")

    audit = command("audit", "check a split that someone else made", "group", *(f for f in FIELDS if f != "target"))
    audit.add_argument("test", nargs="?", metavar="TEST", help="the test file, where FILE is the training file")
    audit.add_argument("--validation", metavar="FILE", help="the validation file, if there is one")
    audit.add_argument("--part-column", metavar="COL", help="where FILE has every row: says train, validation or test")
    audit.add_argument("--strict", action="store_true", help="exit with 1 if the split is not sound")
    audit.add_argument("--split-dir", metavar="DIR", help="study all the rows, and write a sound split's files")
    for fitting in (analyze, audit):
        fitting.add_argument("--report", metavar="FILE.html", help="write the report")
        fitting.add_argument("--overwrite", action="store_true", help="replace files that exist")
        fitting.add_argument("--jobs", type=int, default=-1, metavar="N", help="fits at once (one on each core)")
        fitting.add_argument("--no-cache", action="store_true", help="neither read nor write the cache")

    scoring = ("time", "segment", "metric", "threshold", "top", "specificity", "margin", "claim", "confidence", "seed")
    holdout = command(
        "holdout",
        "size a test set, or rank models, from predictions or item scores",
        *READING_FIELDS,
        *_TARGET,
        "by",
        *scoring,
    )
    holdout.add_argument(
        "--prediction",
        metavar="COL[=CLASS]",
        action="extend",
        nargs="+",
        help="for each of up to 500 models, one column or one for each class; * matches any text. A column is for "
        "the class that its name holds, unless you give one. Without --target, each column is a model's score on "
        "each item, and by default all such columns are used",
    )
    holdout.add_argument("--item-column", metavar="COL", help="item scores in long form: names each row's item")
    holdout.add_argument("--model-column", metavar="COL", help="item scores in long form: names each row's model")

    plan = command("plan", "work out the rows to collect, before there is any data")
    plan.add_argument("--parameters", type=int, metavar="N", help="the model's parameters, for training rows")
    plan.add_argument("--r2", type=float, metavar="X", help="the expected R² (Cox-Snell, with a prevalence)")
    plan.add_argument("--auc", type=float, metavar="X", help="the expected AUC")
    plan.add_argument("--prevalence", type=float, metavar="X", help="the share of rows that are events")
    plan.add_argument("--mean", type=float, metavar="X", help="a number's expected mean, to estimate that well too")
    plan.add_argument("--sd", type=float, metavar="X", help="its standard deviation")
    plan.add_argument("--mean-margin", type=float, metavar="X", help="how well, as a share of the mean (0.1)")
    plan.add_argument("--margin", metavar="X", help="the margin wanted, for test rows, such as 0.02 or 2%%")
    plan.add_argument("--claim", type=float, metavar="X", help=_OPTIONS["claim"][2])
    plan.add_argument("--metric", default="roc_auc", metavar="|".join(PLAN_METRICS), help="what the test measures")
    plan.add_argument("--score", type=float, metavar="X", help="its expected value (--auc, for roc_auc)")
    plan.add_argument("--difference", metavar="X", help="a difference between two models to show, such as 0.03 or 3%%")
    plan.add_argument("--variance", type=float, metavar="X", help="the variance of that difference from item to item")
    plan.add_argument("--confidence", type=float, default=0.95, metavar="X", help=_OPTIONS["confidence"][2])

    command("cache", "show the cache's place and size").add_argument("--clear", action="store_true", help="empty it")
    return parser
