"""Time splitsize beside its peers, with a cold cache, and print each figure beside its target.

    pip install ".[benchmark]"
    python benchmarks/speed.py [PART ...] [--files PATH ...]

Run it on an otherwise idle machine. The dashboard's part needs chromium on PATH. Exits 1 if a target
is missed.
"""

import argparse
import io
import math
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import rapidstats
from playwright.sync_api import expect, sync_playwright
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict, learning_curve, train_test_split
from xgboost import XGBClassifier

from splitsize_core import analyze, estimate_impact_size, size_holdout
from splitsize_core.api.data import EXAMPLES, prepare, read_table
from splitsize_core.api.study import Study, run_study
from splitsize_core.engine.fitting.cache import clear_cache
from splitsize_core.engine.fitting.fitter import Runtime
from splitsize_core.engine.scheduling.column_removal import remove_columns
from splitsize_core.models.learner import Learner
from splitsize_core.settings import MAX_ROWS, TENTHS, Settings

COMMAND = Path(sys.executable).with_name("splitsize")
PROJECT = Path(__file__).resolve().parent.parent
ADULT = PROJECT / "splitsize_core" / "tables" / "adult.csv.gz"
ROUNDS = 3
DRY_BEAN = "Dry_Bean_Dataset.xlsx"
TIMES_XGBOOST = {ADULT.name: 1, "Telco-Customer-Churn.csv": 2, DRY_BEAN: 2}
# The target, the metric, and the least speed and lead in score against scikit-learn's boosting.
PEER_TARGETS = {ADULT.name: ("income", "roc_auc", 4, -0.002), "letters.csv.gz": ("lettr", "balanced_accuracy", 3.5, 0)}
TEXT_AND_WIDE = {"sms_spam.csv.gz": "type", "leukaemia.csv.gz": "cancer"}
# Public files under their usual names, with settings that keep leaks out. Without a target, it is the last column.
SOUND_SETTINGS: dict[str, dict[str, Any]] = {
    ADULT.name: {"target": "income"},
    DRY_BEAN: {"target": "Class"},
    "Telco-Customer-Churn.csv": {"target": "Churn"},
    "hmeq.csv": {"target": "BAD"},
    "bank-full.csv.gz": {"target": "term deposit"},
    "titanic_train.csv": {"target": "Survived"},
    "travel_insurance.csv": {"target": "Claim"},
    "parkinsons_updrs.data": {"target": "total_UPDRS", "group": "subject#", "exclude": ["motor_UPDRS"]},
    "hour.csv": {"target": "cnt", "time": "dteday", "exclude": ["casual", "registered"]},
    "AirQualityUCI.csv": {
        "target": "C6H6(GT)",
        "time": "Date",
        "missing_codes": ["-200"],
        "exclude": ["PT08.S2(NMHC)"],
    },
}


class Figure(NamedTuple):
    what: str
    value: float
    detail: str = ""
    least: float = -math.inf
    most: float = math.inf

    @property
    def met(self) -> bool:
        return self.least <= self.value <= self.most

    @property
    def target(self) -> str:
        limits = (("at least", self.least), ("at most", self.most))
        return ", ".join(f"{words} {limit:.3g}" for words, limit in limits if math.isfinite(limit))


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    peak_gigabytes: float


def command_cost(path: Path, *options: str) -> Cost:
    """Of `splitsize analyze`, in a process of its own."""
    started = time.perf_counter()
    quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    _, status, usage = os.wait4(subprocess.Popen([COMMAND, "analyze", path, *options], **quiet).pid, 0)
    assert status == 0, "the study failed"
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1_024) / 1e9
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak)


def race(work: str, seconds: float, against: str, their_seconds: float, least: float) -> Figure:
    detail = f"{seconds:.3g} s against {their_seconds:.3g} s"
    return Figure(f"{work}: times as fast as {against}", their_seconds / seconds, detail, least)


def share(what: str, seconds: float, whole_seconds: float, most: float) -> Figure:
    return Figure(what, seconds / whole_seconds, f"{seconds:.3g} s against {whole_seconds:.3g} s", most=most)


@cache
def adult() -> pd.DataFrame:
    return pd.read_csv(io.BytesIO(EXAMPLES["adult"].content()), compression="gzip")


def encoded() -> tuple[pd.DataFrame, pd.Series]:
    """The peers get their categories as codes beforehand, outside their time."""
    X = adult().apply(lambda column: column if column.dtype.kind == "i" else column.astype("category").cat.codes)
    return X.drop(columns="income"), X["income"]


def model(threads: int) -> XGBClassifier:
    return XGBClassifier(n_estimators=300, learning_rate=0.03, n_jobs=threads)


def timed(work: Callable[[], object], rounds: int = ROUNDS, *, cold: bool = True) -> float:
    """The median time."""
    times = []
    for _ in range(rounds):
        if cold:
            clear_cache()
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return median(times)


def in_turns(ours: Callable[[], object], theirs: Callable[[], object], rounds: int = ROUNDS) -> tuple[float, float]:
    """Median times, taken alternately so that a busy spell of the machine slows both."""
    our_times, their_times = zip(*((timed(ours, 1), timed(theirs, 1)) for _ in range(rounds)), strict=True)
    return median(our_times), median(their_times)


def whole_study(**options: Any) -> None:
    chosen: dict[str, Any] = {"model": "xgboost"} | options
    analyze(adult(), "income", **chosen).to_dict()


@cache
def cold_study_seconds() -> float:
    return timed(whole_study)


def automatic(files: list[Path]) -> Iterator[Figure]:
    """Whole studies, from the file to the JSON, of the automatic model and of XGBoost."""
    for path in files:
        if path.name in TIMES_XGBOOST:
            study = partial(analyze, path, **SOUND_SETTINGS[path.name])
            ours, theirs = (
                partial(lambda run, model: run(model=model).to_dict(), study, name) for name in ("auto", "xgboost")
            )
            rounds = 1 if path.name == DRY_BEAN else ROUNDS
            seconds = in_turns(ours, theirs, rounds)
            yield race(f"{path.name}: the automatic model", seconds[0], "XGBoost", seconds[1], TIMES_XGBOOST[path.name])


def text_and_width(files: list[Path]) -> Iterator[Figure]:
    """The automatic model on free text and on a wide table, by the processor time of the whole command."""
    paths = {path.name: path for path in files}
    if DRY_BEAN not in paths or not paths.keys() & TEXT_AND_WIDE.keys():
        return
    limit = command_cost(paths[DRY_BEAN], "--target", "Class", "--model", "xgboost", "--no-cache").processor_seconds
    for name in sorted(paths.keys() & TEXT_AND_WIDE.keys()):
        cost = command_cost(paths[name], "--target", TEXT_AND_WIDE[name], "--no-cache")
        yield share(f"{name}: processor time over XGBoost's on Dry Bean", cost.processor_seconds, limit, 1)
        yield Figure(f"{name}: peak GB", cost.peak_gigabytes, most=2)


@contextmanager
def timing_fits() -> Iterator[Counter[str]]:
    """The processor's nanoseconds in each model's fits."""
    spent: Counter[str] = Counter()
    fit = Learner.fit

    def timed_fit(learner: Learner, *rest: Any) -> Any:
        started = time.thread_time_ns()
        predictions = fit(learner, *rest)
        spent[learner.name] += time.thread_time_ns() - started
        return predictions

    with patch.object(Learner, "fit", timed_fit):
        yield spent


def one_file(path: Path) -> Iterator[Figure]:
    table, runtime = read_table(path, Settings()), Runtime(cache=False)
    settings = Settings(**{"target": table.cells.columns[-1], "model": "xgboost"} | SOUND_SETTINGS.get(path.name, {}))
    dataset = prepare(table, settings)
    early: list[tuple[float, Study]] = []
    started, processor = time.perf_counter(), time.process_time()
    with timing_fits() as spent:
        final = run_study(dataset, settings, runtime, provisionally=lambda it: early.append((time.perf_counter(), it)))
    seconds, processor, linear = time.perf_counter() - started, time.process_time() - processor, spent["linear"] / 1e9
    [(shown, provisional)] = early
    first, last = (study.strategy.name for study in (provisional, final))
    yield share(f"{path.name}: provisional answer, share of the run", shown - started, seconds, 0.5)
    yield Figure(f"{path.name}: strategies named", len({first, last}), f"{first}, then {last}", most=1)
    yield share(f"{path.name}: processor time added by the yardstick", linear, processor - linear, 0.1)


def ordinary(files: list[Path]) -> list[Path]:
    """Free text and wide tables have a part of their own."""
    return [path for path in files if path.name not in TEXT_AND_WIDE]


def each_file(files: list[Path]) -> Iterator[Figure]:
    whole_study(model="linear", grid=[0.1, 0.2], repeats=1)  # Loads the libraries.
    for path in files:
        yield from one_file(path)


def added_by_reliance(path: Path, model: str) -> Figure:
    """In processor time, so that other work on the machine matters little."""
    spent = []

    def timed_removal(schedule: Any) -> Any:
        started = time.process_time()
        found = remove_columns(schedule)
        spent.append(time.process_time() - started)
        return found

    options = SOUND_SETTINGS.get(path.name) or {"target": read_table(path, Settings()).cells.columns[-1]}
    started = time.process_time()
    with patch("splitsize_core.engine.scheduling.measure.remove_columns", timed_removal):
        analyze(path, model=model, cache=False, **options)
    rest = time.process_time() - started - spent[0]
    return share(f"{path.name}, {model}: processor time added by what the score rests on", spent[0], rest, 0.2)


def reliance(files: list[Path]) -> Iterator[Figure]:
    analyze(adult()[:300], "income", model="auto", grid=[0.5, 1], repeats=1)  # Loads the libraries.
    yield from (added_by_reliance(path, model) for path in files for model in ("auto", "xgboost"))


def fits() -> Iterator[Figure]:
    X, y = encoded()

    def plain_loop() -> None:
        pool, validation, y_pool, y_validation = train_test_split(X, y, test_size=0.2, random_state=123)
        for draw, share in enumerate([*TENTHS[:-1] * 30, 1.0]):
            rows = pool.sample(frac=share, random_state=draw)
            roc_auc_score(y_validation, model(-1).fit(rows, y_pool[rows.index]).predict_proba(validation)[:, 1])

    loop, against = timed(plain_loop, 1), "the post's fits as a plain loop"
    yield race("XGBoost's study", cold_study_seconds(), against, loop, 6)
    yield race("`estimate_impact_size`", timed(lambda: estimate_impact_size("train", X, y), 1), against, loop, 1.5)


def against_learning_curve() -> Iterator[Figure]:
    """The peer gets the study's sizes and as many of five folds, but need not fit the linear yardstick."""
    X, y = encoded()
    study = analyze(adult(), "income", model="xgboost", grid=TENTHS, repeats=1)
    folds = study.to_dict()["measurements"]["evidence"]["folds"]
    splits = list(StratifiedKFold(shuffle=True, random_state=0).split(X, y))[:folds]
    # A study draws its smallest size twice, to learn the spread between refits. This gives the peer that fit too.
    sizes = [0.099, *TENTHS]
    options = {"train_sizes": sizes, "cv": splits, "scoring": "roc_auc", "shuffle": True, "n_jobs": -1}
    ours, theirs = in_turns(
        lambda: whole_study(grid=TENTHS, repeats=1), lambda: learning_curve(model(1), X, y, **options)
    )
    yield race(f"a study of {folds * len(sizes)} fits", ours, "`learning_curve` with as many", theirs, 1.3)


def against_boosting(files: list[Path]) -> Iterator[Figure]:
    """The default study beside what a user would otherwise run, at its defaults. The peer's time omits reading."""
    for path in (path for path in files if path.name in PEER_TARGETS):
        target, scoring, times, lead = PEER_TARGETS[path.name]
        X = pd.read_csv(path)
        y, X = X.pop(target), X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))
        analyze(path, target, grid=(0.01, 0.02), repeats=1, model="linear", cache=False)  # It loads the libraries.
        started = time.perf_counter()
        study = analyze(path, target, cache=False)
        between = time.perf_counter()
        theirs = learning_curve(HistGradientBoostingClassifier(random_state=0), X, y, scoring=scoring)[2][-1].mean()
        yield race(path.name, between - started, "`learning_curve`", time.perf_counter() - between, times)
        ours = study.models[0].mean
        yield Figure(
            f"{path.name}: {scoring}, less the peer's", ours - theirs, f"{ours:.4f} against {theirs:.4f}", lead
        )


def resamples() -> Iterator[Figure]:
    X, labels = encoded()
    y, scores = labels.to_numpy(), cross_val_predict(model(-1), X, labels, method="predict_proba")[:, 1]
    ours, theirs = in_turns(
        lambda: size_holdout(y, scores, sizes=[len(y)]).to_dict(),
        lambda: rapidstats.Bootstrap(iterations=2_000).roc_auc(y, scores),
    )
    yield race("2,000 AUC resamples", ours, "rapidstats", theirs, 12)


def cached() -> Iterator[Figure]:
    cold = cold_study_seconds()
    study = analyze(adult(), "income", model="xgboost")

    def move_margin() -> None:
        revised = study.revise(margin=0.02)
        revised.to_dict()
        for name in ("split", "training_curve", "holdout_curve"):
            revised.figure(name)

    yield race("a cached study", timed(whole_study, 9, cold=False), "the cold study", cold, 20)
    yield race("another margin, with its charts", timed(move_margin, 9, cold=False), "the cold study", cold, 20)


@contextmanager
def served() -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command: list[Any] = [COMMAND, "--no-browser", "--port", str(port)]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    try:
        assert server.stdout is not None
        next(line for line in server.stdout if str(port).encode() in line)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()


def dashboard() -> Iterator[Figure]:
    """Each round has a new server and browser, so that nothing is loaded beforehand."""
    moments = (
        "document.querySelector('.js-plotly-plot .js-fill')",
        "document.querySelector('.st-key-provisional-2')",
        "document.querySelector('.st-key-holdout_curve') && !document.querySelector('[data-testid=stProgress]')",
    )
    times: dict[str, list[float]] = {moment: [] for moment in moments}
    expect.set_options(timeout=300_000)
    for _ in range(ROUNDS):
        clear_cache()
        with served() as address, sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page()
            page.goto(address)
            expect(page.get_by_role("button", name="Try the example")).to_be_visible()
            page.wait_for_timeout(3_000)  # A person reads the page first.
            started = time.perf_counter()
            page.get_by_role("button", name="Try the example").click()
            for moment in moments:
                page.wait_for_function(moment, polling=50, timeout=300_000)
                times[moment].append(time.perf_counter() - started)
    band, provisional, final = (median(times[moment]) for moment in moments)
    yield share("first band on screen, share of the wait for the final answer", band, final, 0.25)
    yield share("provisional answer on screen, share of that wait", provisional, final, 0.5)


def from_a_file(rows: int, decimals: int) -> tuple[float, float]:
    """The command's seconds and peak gigabytes on a made-up CSV of 20 number columns."""
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        # In pieces, as a child's peak memory counts its parent's.
        with (path := Path(folder, "made_up.csv")).open("wb") as file:
            for start in range(0, rows, 100_000):
                X = rng.normal(size=(20, 100_000))
                y = np.linspace(1, 0.2, 8) @ X[:8] + X[8] * X[9] + rng.logistic(size=X.shape[1]) > 1
                table = pa.table({f"x{place}": column for place, column in enumerate(X.round(decimals))} | {"y": y})
                pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(include_header=start == 0))
        cost = command_cost(path, "--target", "y")
    return cost.seconds, cost.peak_gigabytes


def scale() -> Iterator[Figure]:
    (small, _), (large, peak) = from_a_file(100_000, 4), from_a_file(1_000_000, 4)
    yield share("1,000,000 rows × 20 columns: time over that of 100,000 rows", large, small, 10)
    yield Figure("1,000,000 rows × 20 columns: peak GB", peak, most=2.5)


def limit() -> Iterator[Figure]:
    # With more decimals the file would pass the limit on bytes.
    seconds, peak = from_a_file(MAX_ROWS, 1)
    yield Figure(f"{MAX_ROWS:,} rows × 20 columns: peak GB", peak, f"{seconds:.3g} s", most=5)


def parts(files: list[Path]) -> dict[str, Callable[[], Iterator[Figure]]]:
    return {
        "peer": partial(against_boosting, files),
        "scale": scale,
        "limit": limit,
        "automatic": partial(automatic, files),
        "text_and_width": partial(text_and_width, files),
        "files": partial(each_file, ordinary(files)),
        "reliance": partial(reliance, ordinary(files)),
        "resamples": resamples,
        "fits": fits,
        "learning_curve": against_learning_curve,
        "cached": cached,
        "dashboard": dashboard,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help=f"all by default: {', '.join(parts([]))}")
    parser.add_argument("--files", nargs="+", type=Path, default=[], help=f"to study beside Adult, such as {DRY_BEAN}")
    arguments = parser.parse_args()
    known = parts([ADULT, *(path.resolve() for path in arguments.files)])
    names = arguments.parts or list(known)
    if unknown := set(names) - set(known):
        parser.error(f"no such part: {', '.join(unknown)}")
    print("| figure | measured | from | target | met |\n" + "|---" * 5 + "|")
    met = True
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SPLITSIZE_CACHE"] = folder
        for figure in (figure for name in names for figure in known[name]()):
            verdict = "yes" if figure.met else "NO"
            print(f"| {figure.what} | {figure.value:.3g} | {figure.detail} | {figure.target} | {verdict} |", flush=True)
            met &= figure.met
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
