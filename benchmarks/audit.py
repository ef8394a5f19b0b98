"""How often an audit raises a false alarm, how often it finds a planted fault, and how long it takes.

python -m benchmarks.audit [adult] [PATH,TARGET[,COLUMN_TO_LEAVE_OUT...] ...] [--trials 20] [--speed]
    [--near-copies] [--scaling]
"""

import argparse
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits

from benchmarks.real_populations import RealPopulation, Rng
from splitsize_core import analyze, audit_split
from splitsize_core.api.audit.checks import check_split
from splitsize_core.api.audit.joint_shift import tell_parts_apart
from splitsize_core.api.audit.near_copies import find_near_copies
from splitsize_core.api.audit.rows import SplitRows, read_rows
from splitsize_core.api.audit.scoring import SplitScoring
from splitsize_core.api.audit.split_audit import open_split
from splitsize_core.engine.fitting.fitter import Runtime
from splitsize_core.engine.scheduling.tracker import Tracker
from splitsize_core.errors import Notice
from splitsize_core.models.learner import choose_learner
from splitsize_core.settings import Settings
from splitsize_core.stats.metrics import choose_metric
from splitsize_core.stats.resampling import stratified_order

SIZES = (300, 1_000, 3_000, 10_000, 30_000)
SCALING = (4_000, 16_000, 64_000)
TEST_SHARE = 0.2
PLANTED_ROWS = 2_500
"""Which leaves 500 for the test."""
SUBJECTS = 100
TARGET = "outcome"

Split = tuple[pd.DataFrame, pd.DataFrame]


class Rows:
    """A real file without its repeated rows."""

    def __init__(self, described: str) -> None:
        population = RealPopulation.open(described)
        features = population.dataset.features
        self.name, self.task = population.name, population.task
        self.frame = features.assign(**{TARGET: population.dataset.y})[~features.duplicated()]

    def sample(self, rows: int, rng: Rng) -> pd.DataFrame:
        return self.frame.iloc[rng.permutation(len(self.frame))[:rows]]

    def split(self, frame: pd.DataFrame, rng: Rng, *, stratified: bool = False) -> Split:
        strata = np.zeros(len(frame), dtype=np.intp)
        if stratified:
            outcome = frame[TARGET]
            strata = (outcome.rank(pct=True) * 5 if self.task == "regression" else outcome).to_numpy(dtype=np.intp)
        order, test = stratified_order(strata, rng), round(TEST_SHARE * len(frame))
        return frame.iloc[order[test:]], frame.iloc[order[:test]]

    def check(self, split: Split, *, joint: bool = True) -> tuple[bool, list[Notice], int]:
        """Whether it could be unsound, its notices and its shared rows: an audit without the scores' fits."""
        settings = Settings(target=TARGET, task=self.task)
        checks = check_split(open_split({"train": split[0], "test": split[1]}, None, settings, None), settings)
        notices = checks.notices
        if joint:
            metric = choose_metric(None, self.task)
            learner = choose_learner("linear", {}, self.task, metric)
            scoring = SplitScoring(learner, metric, 0, Runtime(jobs=1, cache=False), Tracker(len(split[0])))
            notices = [*notices, *tell_parts_apart(checks, scoring)[1]]
        copies = sum(shared.count for shared in checks.shared_rows if not shared.coincide)
        return bool(checks.faults or copies), notices, copies


def is_alarm(rows: Rows, split: Split) -> bool:
    unsound, notices, _ = rows.check(split)
    return unsound or any(notice.code in ("target_shift", "feature_shift") for notice in notices)


def finds_copies(rows: Rows, rng: Rng) -> bool:
    train, test = rows.split(rows.sample(PLANTED_ROWS, rng), rng)
    copied = round(0.02 * len(test))
    return rows.check((train, pd.concat([test.iloc[copied:], train.iloc[:copied]])), joint=False)[2] == copied


def finds_shift(rows: Rows, rng: Rng) -> bool:
    train, test = rows.split(rows.sample(PLANTED_ROWS, rng), rng)
    name = rng.choice([name for name in train.select_dtypes("float") if name != TARGET and train[name].std() > 0])
    moved = test.assign(**{name: test[name] + rng.choice([-0.5, 0.5]) * train[name].std()})
    notices = rows.check((train, moved), joint=False)[1]
    return any(notice.code == "feature_shift" and name in notice.columns for notice in notices)


def oversampled(rows: Rows, rng: Rng, noise: float | None) -> Split:
    """The rarest class three times over, by SMOTE or with noise of so many SD. For an amount, a third of the rows."""
    frame = rows.sample(PLANTED_ROWS, rng)
    numbers = [name for name in frame.select_dtypes("float") if name != TARGET]
    frame = frame.fillna(frame[numbers].median())
    rare = frame[TARGET] == frame[TARGET].value_counts().index[-1]
    real = frame[: len(frame) // 3] if rows.task == "regression" else frame[rare]
    values = real[numbers].to_numpy()
    parents = rng.integers(len(real), size=2 * len(real))
    if noise is None:
        moves = smote_moves(values, parents, rng)
    else:
        moves = noise * frame[numbers].std().to_numpy() * rng.normal(size=(len(parents), len(numbers)))
    made = real.iloc[parents].copy()
    made[numbers] = values[parents] + moves
    return rows.split(pd.concat([frame, made]), rng)


def smote_moves(values: np.ndarray, parents: np.ndarray, rng: Rng) -> np.ndarray:
    """A random part of the way from each parent to one of its five nearest neighbours."""
    nearest = NearestNeighbors(n_neighbors=5).fit(values).kneighbors(return_distance=False)
    others = nearest[parents, rng.integers(5, size=len(parents))]
    return np.asarray(rng.random((len(parents), 1)) * (values[others] - values[parents]))


def split_rows(split: Split, task: str) -> SplitRows:
    settings = Settings(target=TARGET, task=task)
    return read_rows(open_split({"train": split[0], "test": split[1]}, None, settings, None), settings, [])


def measure_near_copies(rows: Rows, trials: int, rng: Rng) -> dict[str, str]:
    splits: dict[str, Callable[[], Split]] = {
        "false alarms": lambda: rows.split(rows.sample(PLANTED_ROWS, rng), rng),
        "found: noise of 0.02 SD": lambda: oversampled(rows, rng, 0.02),
    }
    if rows.task == "binary":
        splits["found: SMOTE"] = lambda: oversampled(rows, rng, None)
    found = {}
    for name, split in splits.items():
        given = (split_rows(split(), rows.task) for _ in range(trials))
        copies = (find_near_copies(each, each.features, None) for each in given)
        found[name] = f"{sum(bool(each and each.overlaps) for each in copies)} of {trials}"
    return found


def near_copy_seconds(count: int, rng: Rng) -> dict[str, str]:
    """The search alone, on ten columns of noise in which a tenth of the rows was oversampled to a half."""
    real = rng.normal(size=(count * 5 // 9, 10))
    rare = real[: len(real) // 10]
    parents = rng.integers(len(rare), size=count - len(real))
    made = {
        "none": rng.normal(size=(len(parents), 10)),
        "SMOTE": rare[parents] + smote_moves(rare, parents, rng),
        "noise": rare[parents] + rng.normal(0, 0.02, (len(parents), 10)),
    }
    found = {}
    for kind, values in made.items():
        frame = pd.DataFrame(np.r_[real, values]).add_prefix("x")
        frame = frame.assign(**{TARGET: (frame.index < len(rare)) | (frame.index >= len(real))})
        frame = frame.sample(frac=1, random_state=0)
        rows = split_rows((frame[count // 5 :], frame[: count // 5]), "binary")
        started = time.process_time()
        copies = find_near_copies(rows, rows.features, None)
        found[kind] = f"{time.process_time() - started:.1f} s, {copies.made.sum() if copies else 0:,} found"
    return {"made": f"{len(parents):,}"} | found


def with_subjects(rows: Rows, rng: Rng) -> pd.DataFrame:
    """Real rows in made-up subjects, whose rows are alike in the target and in one feature."""
    frame = rows.sample(PLANTED_ROWS, rng)
    name = rng.choice([name for name in frame.select_dtypes("float") if name != TARGET])
    likeness = frame[[TARGET, name]].rank(pct=True).fillna(0.5).sum(axis=1) + rng.normal(0, 0.2, len(frame))
    subject = ((likeness.rank(method="first") - 1) * SUBJECTS // len(frame)).astype(int)
    return frame.assign(unit=rng.permutation(SUBJECTS)[subject])


def finds_subjects(rows: Rows, rng: Rng) -> bool:
    notices = rows.check(rows.split(with_subjects(rows, rng), rng), joint=False)[1]
    return any(notice.code == "shared_groups" and notice.severity == "grave" for notice in notices)


def is_alarm_by_subject(rows: Rows, rng: Rng) -> bool:
    frame = with_subjects(rows, rng)
    held_out = frame["unit"] < TEST_SHARE * SUBJECTS
    return is_alarm(rows, (frame[~held_out], frame[held_out]))


def measure(rows: Rows, trials: int, rng: Rng) -> dict[str, str]:
    found = {}
    for size in dict.fromkeys(min(size, len(rows.frame)) for size in SIZES):
        splits = (rows.split(rows.sample(size, rng), rng, stratified=trial % 2 == 1) for trial in range(trials))
        found[f"false alarms, {size:,} rows"] = sum(is_alarm(rows, split) for split in splits)
    planted = {
        "false alarms, split by subject": is_alarm_by_subject,
        "found: 2% copied": finds_copies,
        "found: shared subjects": finds_subjects,
        "found: half-SD shift": finds_shift,
    }
    for name, trial in planted.items() if len(rows.frame) >= PLANTED_ROWS else ():
        found[name] = sum(trial(rows, rng) for _ in range(trials))
    return {name: f"{count} of {trials}" for name, count in found.items()}


def core_seconds(work: Callable[..., Any], *arguments: Any, **options: Any) -> str:
    started = time.process_time()
    work(*arguments, jobs=1, cache=False, **options)
    return f"{time.process_time() - started:.1f}"


def measure_speed(rows: Rows, rng: Rng) -> dict[str, str]:
    """The faulty split has a third of its test rows copied, which takes the most fits."""
    frame = rows.sample(PLANTED_ROWS, rng)
    train, test = rows.split(frame, rng)
    faulty = pd.concat([test, train.iloc[: len(test) // 2]])
    return {
        "core-seconds, sound split": core_seconds(audit_split, train, test, TARGET, task=rows.task),
        "core-seconds, faulty split": core_seconds(audit_split, train, faulty, TARGET, task=rows.task),
        "core-seconds, default study": core_seconds(analyze, frame, TARGET, task=rows.task),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", default=["adult"])
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--speed", action="store_true", help="also time whole audits against the default study")
    parser.add_argument("--near-copies", action="store_true", help="measure the search for near copies alone")
    parser.add_argument("--scaling", action="store_true", help="only time the search for near copies, by rows")
    args = parser.parse_args()
    if args.scaling:
        with threadpool_limits(1):
            print(pd.DataFrame({count: near_copy_seconds(count, np.random.default_rng(0)) for count in SCALING}).T)
        return
    for described in args.files:
        rows, rng = Rows(described), np.random.default_rng(0)
        found = (measure_near_copies if args.near_copies else measure)(rows, args.trials, rng)
        found |= measure_speed(rows, rng) if args.speed else {}
        print(f"{rows.name}\n{pd.Series(found).to_string()}\n", flush=True)


if __name__ == "__main__":
    main()
