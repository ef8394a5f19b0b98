"""Time splitsize beside its peers, on Adult with a cold cache, and print the ratios.

    pip install ".[benchmark]"
    python benchmarks/speed.py [fits] [learning_curve] [resamples] [dashboard] [cached] [scale]

Run it on an otherwise idle machine. The dashboard's part needs chromium on PATH. Exits 1 if a target is missed.
"""

import argparse
import io
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import rapidstats
from playwright.sync_api import expect, sync_playwright
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict, learning_curve, train_test_split
from xgboost import XGBClassifier

from splitsize_core import analyze, estimate_impact_size, size_holdout
from splitsize_core.data import EXAMPLES
from splitsize_core.fitting.cache import clear_cache
from splitsize_core.settings import TENTHS

COMMAND = Path(sys.executable).with_name("splitsize")
MOST_GIGABYTES = 2.5
ROUNDS = 3


class Race(NamedTuple):
    work: str
    seconds: float
    against: str
    their_seconds: float
    least_ratio: float
    """Their time over ours."""
    gigabytes: float | None = None

    @property
    def met(self) -> bool:
        return self.their_seconds / self.seconds >= self.least_ratio and (self.gigabytes or 0) <= MOST_GIGABYTES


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


def in_turns(ours: Callable[[], object], theirs: Callable[[], object]) -> tuple[float, float]:
    """Median times, taken alternately so that a busy spell of the machine slows both."""
    our_times, their_times = zip(*((timed(ours, 1), timed(theirs, 1)) for _ in range(ROUNDS)), strict=True)
    return median(our_times), median(their_times)


def whole_study(**options: Any) -> None:
    analyze(adult(), "income", **options).to_dict()


@cache
def cold_study_seconds() -> float:
    return timed(whole_study)


def fits() -> Iterator[Race]:
    X, y = encoded()

    def plain_loop() -> None:
        pool, validation, y_pool, y_validation = train_test_split(X, y, test_size=0.2, random_state=123)
        for draw, share in enumerate([*TENTHS[:-1] * 30, 1.0]):
            rows = pool.sample(frac=share, random_state=draw)
            roc_auc_score(y_validation, model(-1).fit(rows, y_pool[rows.index]).predict_proba(validation)[:, 1])

    loop, against = timed(plain_loop, 1), "the post's fits as a plain loop"
    yield Race("the default study", cold_study_seconds(), against, loop, 6)
    yield Race("`estimate_impact_size`", timed(lambda: estimate_impact_size("train", X, y), 1), against, loop, 1.5)


def against_learning_curve() -> Iterator[Race]:
    # A study draws its smallest size twice, to learn the spread between refits. This gives the peer that fit too.
    options = {"train_sizes": [0.099, *TENTHS], "cv": 5, "scoring": "roc_auc", "shuffle": True, "n_jobs": -1}
    ours, theirs = in_turns(lambda: whole_study(repeats=1), lambda: learning_curve(model(1), *encoded(), **options))
    yield Race("a study of 55 fits (`repeats=1`)", ours, "`learning_curve`, 55 fits", theirs, 1.3)


def resamples() -> Iterator[Race]:
    X, labels = encoded()
    y, scores = labels.to_numpy(), cross_val_predict(model(-1), X, labels, method="predict_proba")[:, 1]
    ours, theirs = in_turns(
        lambda: size_holdout(y, scores, sizes=[len(y)]).to_dict(),
        lambda: rapidstats.Bootstrap(iterations=2_000).roc_auc(y, scores),
    )
    yield Race("2,000 AUC resamples", ours, "rapidstats", theirs, 5)


def cached() -> Iterator[Race]:
    cold = cold_study_seconds()
    study = analyze(adult(), "income")

    def move_margin() -> None:
        revised = study.revise(margin=0.02)
        revised.to_dict()
        for name in ("split", "training_curve", "holdout_curve"):
            revised.figure(name)

    yield Race("a cached study", timed(whole_study, 9, cold=False), "the cold study", cold, 20)
    yield Race("another margin, with its charts", timed(move_margin, 9, cold=False), "the cold study", cold, 20)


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


def dashboard() -> Iterator[Race]:
    """Each round has a new server and browser, so that nothing is loaded beforehand."""
    firsts, wholes = [], []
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
            page.wait_for_function("document.querySelector('.js-plotly-plot .js-fill')", polling=50, timeout=0)
            firsts.append(time.perf_counter() - started)
            page.wait_for_function("document.querySelector('.st-key-holdout_curve')", polling=50, timeout=0)
            wholes.append(time.perf_counter() - started)
    yield Race("first band on screen", median(firsts), "the whole answer on screen", median(wholes), 4)


def scale() -> Iterator[Race]:
    def from_a_file(rows: int, folder: str) -> tuple[float, float]:
        rng = np.random.default_rng(0)
        X = rng.normal(size=(rows, 20))
        y = X[:, :8] @ np.linspace(1, 0.2, 8) + X[:, 8] * X[:, 9] + rng.logistic(size=rows) > 1
        pd.DataFrame(X.round(4)).add_prefix("x").assign(y=y).to_csv(path := Path(folder, "made_up.csv"), index=False)
        started = time.perf_counter()
        quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        _, status, usage = os.wait4(subprocess.Popen([COMMAND, "analyze", path, "--target", "y"], **quiet).pid, 0)
        assert status == 0, "the study failed"
        return time.perf_counter() - started, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1_024) / 1e9

    with tempfile.TemporaryDirectory() as folder:
        (small, _), (large, peak) = from_a_file(100_000, folder), from_a_file(1_000_000, folder)
    yield Race(f"1,000,000 rows × 20 columns ({peak:.2f} GB at peak)", large, "100,000 rows", small, 1 / 10, peak)


PARTS = {
    "fits": fits,
    "learning_curve": against_learning_curve,
    "resamples": resamples,
    "dashboard": dashboard,
    "cached": cached,
    "scale": scale,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help="all by default")
    names = parser.parse_args().parts or list(PARTS)
    if unknown := set(names) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    print("| work | seconds | against | seconds | times as fast | target | met |\n" + "|---" * 7 + "|")
    met = True
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SPLITSIZE_CACHE"] = folder
        for race in (race for name in names for race in PARTS[name]()):
            print(
                f"| {race.work} | {race.seconds:.3g} | {race.against} | {race.their_seconds:.3g} | "
                f"{race.their_seconds / race.seconds:.3g} | {race.least_ratio:g} | {'yes' if race.met else 'NO'} |",
                flush=True,
            )
            met &= race.met
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
