"""The command's arguments."""

import argparse
import re
from collections.abc import Iterable
from importlib import metadata
from typing import Any, NoReturn

from splitsize_core.api.choices import METRICS, MODELS, PLAN_METRICS
from splitsize_core.errors import SplitsizeError
from splitsize_core.present.files.command import flag
from splitsize_core.settings import AUDIT_FIELDS, OPTIONS, READING_FIELDS, Settings, taken_by

_BUILT_IN = {"model": list(MODELS), "metric": list(METRICS)}


def _help(name: str, command: str) -> str:
    said = re.sub(r"`(\w+)`", lambda other: flag(other[1]), OPTIONS[name].help(command))
    if name in _BUILT_IN:
        said += f" One of: {', '.join(_BUILT_IN[name])}."
    default = getattr(Settings, name, None)
    if default not in (None, ()) and OPTIONS[name].value.words and not OPTIONS[name].only_if_given:
        said += f" Default: {default}."
    return said.replace("%", "%%")  # argparse reads a help text as a format.


def _add_options(parser: argparse.ArgumentParser, command: str, names: Iterable[str]) -> None:
    for name in sorted(names, key=lambda name: name in READING_FIELDS):
        value = OPTIONS[name].value
        form: dict[str, Any] = {"type": value.from_text, "metavar": value.metavar}
        if value.words == 0:
            form = {"action": "store_true"}
        elif value.words == "+":
            form |= {"action": "extend", "nargs": "+"}
        elif value.words > 1:
            form |= {"metavar": tuple(value.metavar.split()), "nargs": value.words}
        required = name == "target" and command in ("analyze", "audit")
        parser.add_argument(flag(name), dest=name, required=required, help=_help(name, command), **form)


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
            _add_options(sub, name, options)
        if name != "cache":
            sub.add_argument("--json", action="store_true", help="print JSON")
        return sub

    command("inspect", "show how a file reads, and its notices", *taken_by("inspect"))

    analyze = command("analyze", "run a study and advise how to evaluate", *OPTIONS)
    analyze.add_argument("--scheduler", metavar="ADDRESS", default=argparse.SUPPRESS, help="fit on this Dask cluster")
    analyze.add_argument("--details", action="store_true", help="print the evidence and the tables too")
    analyze.add_argument("--summary", metavar="FILE.html", help="write the one-page summary")
    analyze.add_argument("--folds", metavar="FILE.csv", help="write each row's cross-validation fold")
    analyze.add_argument("--split-dir", metavar="DIR", help="write the split's files")
    analyze.add_argument("--tables-dir", metavar="DIR", help="write the tables as CSV")

    audit = command("audit", "check a split that someone else made", *AUDIT_FIELDS)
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

    purpose = "size a test set, or rank models, from predictions or item scores"
    holdout = command("holdout", purpose, *taken_by("holdout", "holdout-file"))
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
    plan.add_argument("--claim", type=float, metavar="X", help=_help("claim", "plan"))
    plan.add_argument("--metric", default="roc_auc", metavar="|".join(PLAN_METRICS), help="what the test measures")
    plan.add_argument("--score", type=float, metavar="X", help="its expected value, or for calibration the AUC")
    plan.add_argument("--difference", metavar="X", help="a difference between two models to show, such as 0.03 or 3%%")
    plan.add_argument("--variance", type=float, metavar="X", help="the variance of that difference from item to item")
    plan.add_argument("--confidence", type=float, default=0.95, metavar="X", help=_help("confidence", "plan"))

    command("cache", "show the cache's place and size").add_argument("--clear", action="store_true", help="empty it")
    return parser
