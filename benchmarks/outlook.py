"""Check the outlook against large real files: a study sees some sites or months, and the others tell the truth.

    python benchmarks/outlook.py --sites PATH,TARGET,GROUP[,COLUMN TO LEAVE OUT…]
        --areas PATH,TARGET,LATITUDE,LONGITUDE[,…] --future PATH,TARGET,TIME[,…] [--store FOLDER] [--speed]

Each of the three may be given several times, or not at all. Exits 1 if a target is missed.
"""

import argparse
import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.special import logit
from threadpoolctl import threadpool_limits

# Run as a file, this script has only its own folder on the path.
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks.backtest import Z, measured_model
from benchmarks.real_populations import RealPopulation, Rng
from benchmarks.store import Store, record_of, rng_for
from splitsize_core import Study, analyze
from splitsize_core.api.data import prepare, read_table
from splitsize_core.arrays import Rows, Values
from splitsize_core.checks.dependence.subjects import LEAST_SITE_ROWS
from splitsize_core.engine.scheduling import measure
from splitsize_core.engine.scheduling.contrasts import Contrasts
from splitsize_core.settings import Settings
from splitsize_core.splitting.schemes import divide

Trial = tuple[Study, dict[str, Any]]

TRIALS = 20
# The groups in a sample, and a factor on its trials. Samples of few groups are cheap, and vary most.
GROUP_COUNTS = {4: 3, 8: 2, 30: 1}
LEAST_GROUP_ROWS = 30
MOST_TRUE_SITES = 100
# By place a study sees half the areas, thinned to about so many rows. By time it sees so many consecutive rows.
SAMPLE_ROWS = 3_000
AREA_KM = 5
# The outlook and the margin rest on the largest size, so two sizes will do.
GRID = (0.5, 1.0)
FURTHER_PERIODS = 70
SPEED_SAMPLES = 1


@dataclass(frozen=True, eq=False)
class Case:
    """A population, and the way of dividing its rows."""

    path: str
    target: str
    division: dict[str, Any]
    exclude: tuple[str, ...]
    model: str

    @cached_property
    def population(self) -> RealPopulation:
        settings = Settings(target=self.target, exclude=self.exclude, **self.division)
        table = read_table(self.path, settings)
        return RealPopulation(table.name.partition(".")[0], prepare(table, settings))

    @property
    def name(self) -> str:
        by = self.division.get("group") or ("time" if "time" in self.division else "place")
        return f"{self.population.name} by {by}"

    @cached_property
    def groups(self) -> list[Rows]:
        """The rows of each site or area."""
        found = divide(self.population.dataset, Settings(**self.division)).sites
        assert found is not None
        return list(pd.Series(found.of_row).groupby(found.of_row).indices.values())

    def study(self, sample: Rows, *, by_row: bool = False, **options: Any) -> Study:
        """By row, it has the same features, and so the group or time column is left out."""
        dataset = self.population.dataset
        frame = dataset.table.cells.iloc[dataset.source_rows[sample]].reset_index(drop=True)
        division = {"by": "row"} if by_row else self.division
        exclude = [name for name in frame if name not in (*dataset.features, self.target)] if by_row else self.exclude
        options |= {"task": self.population.task, "model": self.model, "jobs": 1, "cache": False}
        return analyze(frame, self.target, exclude=exclude, **division, **options)

    def score_together(self, study: Study, train: Rows, tests: list[Rows]) -> float:
        every = np.concatenate(tests)
        return self.population.score(every, self.population.predict(measured_model(study), train, every))

    def score_each(self, study: Study, train: Rows, tests: list[Rows]) -> list[float]:
        """A site's or an area's R² divides by the variance of the sample. Any other score needs targets that differ."""
        predictions = self.population.predict(measured_model(study), train, np.concatenate(tests))
        each = zip(tests, np.split(predictions, np.cumsum([len(rows) for rows in tests])[:-1]), strict=True)
        y = self.population.dataset.y
        if "time" not in self.division and not self.population.dataset.summary.classes:
            return [1 - float(np.mean((y[rows] - own) ** 2) / np.var(y[train])) for rows, own in each]
        return [self.population.score(rows, own) for rows, own in each if np.ptp(y[rows])]


def draw_sites(case: Case, count: int, rng: Rng) -> tuple[Rows, list[Rows]]:
    large = [rows for rows in case.groups if len(rows) >= LEAST_GROUP_ROWS]
    drawn = [large[place] for place in rng.permutation(len(large))]
    return np.concatenate(drawn[:count]), drawn[count:][:MOST_TRUE_SITES]


def draw_areas(case: Case, rng: Rng) -> tuple[Rows, list[Rows]]:
    """The new areas are thinned like those of the sample, so that their scores are as noisy."""
    kept = rng.random(len(case.population.dataset.y)) < 2 * SAMPLE_ROWS / len(case.population.dataset.y)
    drawn = [case.groups[place][kept[case.groups[place]]] for place in rng.permutation(len(case.groups))]
    half = len(drawn) // 2
    return np.concatenate(drawn[:half]), [rows for rows in drawn[half:] if len(rows) >= LEAST_SITE_ROWS]


def draw_history(case: Case, rng: Rng) -> tuple[Rows, list[Rows]]:
    """Consecutive rows, and all the rows after them."""
    order = np.argsort(np.asarray(case.population.dataset.times), kind="stable")
    rows = min(SAMPLE_ROWS, len(order) // 4)
    end = rng.integers(rows, len(order) - rows // 4)
    return order[end - rows : end], [order[end:]]


Draw = Callable[[Rng], tuple[Rows, list[Rows]]]


def only_the_curve() -> AbstractContextManager[Any]:
    """Leaves out the fits that follow the curve's. They change no interval that is judged here, and cost as much."""
    no_contrasts = type("NoContrasts", (Contrasts,), {"_measure": lambda *_: None})
    return patch.multiple(measure, remove_columns=lambda _: ((), []), Contrasts=no_contrasts)


def next_period_score(case: Case, study: Study, sample: Rows, later: Rows) -> list[float]:
    """Of the study's model, trained on the sample or on the window that the study advises."""
    times = np.asarray(case.population.dataset.times)[later]
    period = later[times <= np.unique(times)[: record_of(study).settings.horizon][-1]]
    return case.score_each(study, sample[-study.window.rows :] if study.window else sample, [period])


def further_periods(case: Case, trials: list[Trial], rng: Rng) -> list[float]:
    """A trial by time has one true score, and the central 95% of so few is too narrow. Each of these costs one fit."""
    scores = []
    for study, _ in islice(cycle(trials), FURTHER_PERIODS):
        sample, [later] = draw_history(case, rng)
        scores += next_period_score(case, study, sample, later)
    return scores


def run_trial(case: Case, draw: Draw, number: int, rng: Rng) -> Trial:
    sample, others = draw(rng)
    with only_the_curve():
        study = case.study(sample, grid=GRID, seed=number)
    if "time" in case.division:
        return study, {"true_scores": next_period_score(case, study, sample, others[0])}
    facts: dict[str, Any] = {"true_scores": case.score_each(study, sample, others)}
    if "group" in case.division:
        folds = list(study.revise(strategy="cv").cv.split())
        facts["in_a_fold"] = case.score_together(study, sample[folds[number % len(folds)][0]], others)
        facts["shipped"] = case.score_together(study, sample, others)
    return study, facts


def without_bound(scores: Any, task: str) -> Values:
    scores = np.asarray(scores, dtype=float)
    return np.asarray(-np.log(1 - scores) if task == "regression" else logit(scores))


def outlook_figures(trials: list[Trial], further: list[float], task: str) -> dict[str, float]:
    """A missing outlook counts as a miss. The `further` true scores count only towards the width that is needed."""
    held, widths = [], []
    for study, facts in trials:
        true, outlook = np.array(facts["true_scores"]), study.outlook
        held.append(float(np.mean((outlook.low <= true) & (true <= outlook.high))) if outlook else 0.0)
        widths += [np.ptp(without_bound([outlook.low, outlook.high], task))] if outlook else []
    every = without_bound(np.concatenate([further, *(facts["true_scores"] for _, facts in trials)]), task)
    needed = np.ptp(np.quantile(every, [0.025, 0.975]))
    return {"trials": len(trials), "outlook held": float(np.mean(held)), "outlook width": np.mean(widths) / needed}


def band_figures(trials: list[Trial]) -> dict[str, float]:
    """The band is for the mean true score of the folds' models. The margin is for the one model that is shipped."""
    bands = pd.DataFrame([study.training_curve.iloc[-1] for study, _ in trials]).reset_index(drop=True)
    true = np.mean([facts["in_a_fold"] for _, facts in trials])
    errors = bands["mean"] - [facts["shipped"] for _, facts in trials]
    margins = np.array([study.revise(strategy="cv").strategy.margin for study, _ in trials])
    return {
        "band held": ((bands["low"] <= true) & (true <= bands["high"])).mean(),
        "band width": (bands["high"] - bands["low"]).mean() / 2 / (Z * np.sqrt(((bands["mean"] - true) ** 2).mean())),
        "margin held": (errors.abs() <= margins).mean(),
        "margin width": margins.mean() / (Z * np.sqrt((errors**2).mean())),
    }


def processor_seconds(case: Case, draw: Draw, rng: Rng) -> dict[str, float]:
    """Of one sample's study with every default, and of the same rows' study by row."""
    sample, seconds = draw(rng)[0], {}
    for name, by_row in (("own", False), ("by row", True)):
        started = time.process_time()
        case.study(sample, by_row=by_row)
        seconds[name] = time.process_time() - started
    return seconds


def draws_of(case: Case) -> dict[int | None, Draw]:
    """By the number of groups in a sample, where that is set."""
    if "group" in case.division:
        return {count: partial(draw_sites, case, count) for count in GROUP_COUNTS}
    return {None: partial(draw_history if "time" in case.division else draw_areas, case)}


def run(case: Case, trials: int, seed: int, store: Store, *, speed: bool) -> list[dict[str, Any]]:
    lines = []
    for groups, draw in draws_of(case).items():
        own, place = store.within(case.name, case.model, f"seed-{seed}", groups or "all"), (case.name, groups, seed)
        done = [
            own.study(str(number), partial(run_trial, case, draw, number, rng_for(*place, number)))
            for number in range(trials * GROUP_COUNTS.get(groups or 0, 1))
        ]
        by_time = "time" in case.division
        further = own.value("further", partial(further_periods, case, done, rng_for(*place))) if by_time else []
        line = {"file": case.name, "groups": groups, **outlook_figures(done, further, case.population.task)}
        line |= band_figures(done) if groups else {}
        if speed:
            timed = pd.DataFrame(
                own.value(f"seconds-{number}", partial(processor_seconds, case, draw, rng_for(*place, number)))
                for number in range(SPEED_SAMPLES)
            )
            line["time against by row"] = timed["own"].sum() / timed["by row"].sum()
        is_rough = (groups or 8) < 8 or by_time
        lines.append(line | {"widest allowed": 2 if is_rough else 1.5})
    return lines


def missed(table: pd.DataFrame) -> list[str]:
    """Coverage is judged over all the lines together and, for the outlook, on each file. Widths are judged by line."""
    met = {
        "outlook held overall": table["outlook held"].mean() >= 0.88,
        "outlook held on each file": table.groupby("file")["outlook held"].mean().min() >= 0.8,
        "outlook width": (table["outlook width"] <= table["widest allowed"]).all(),
    }
    met |= {name: table[name].mean() >= 0.92 for name in ("band held", "margin held") if name in table}
    ratios = ("band width", "margin width", "time against by row")
    met |= {name: table[name].max() <= 1.5 for name in ratios if name in table}
    return [name for name, is_met in met.items() if not is_met]


def cases_from(options: argparse.Namespace) -> list[Case]:
    cases = []
    for path, target, group, *exclude in (each.split(",") for each in options.sites):
        cases.append(Case(path, target, {"group": group}, tuple(exclude), options.model))
    for path, target, latitude, longitude, *exclude in (each.split(",") for each in options.areas):
        division = {"place": (latitude, longitude), "area_km": AREA_KM}
        cases.append(Case(path, target, division, tuple(exclude), options.model))
    for path, target, column, *exclude in (each.split(",") for each in options.future):
        cases.append(Case(path, target, {"time": column}, tuple(exclude), options.model))
    return cases


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for kind in ("--sites", "--areas", "--future"):
        parser.add_argument(kind, action="append", default=[], metavar="POPULATION")
    parser.add_argument("--trials", type=int, default=TRIALS, help="for each file; samples of few groups get more")
    parser.add_argument("--model", default="auto", metavar="NAME")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--store", type=Path, metavar="FOLDER", help="keep the studies here, and resume")
    parser.add_argument("--speed", action="store_true", help="also time whole studies against studies by row")
    options = parser.parse_args()
    if not (cases := cases_from(options)):
        parser.error("name at least one population")
    with threadpool_limits(1):
        each = partial(run, trials=options.trials, seed=options.seed, store=Store(options.store), speed=options.speed)
        table = pd.DataFrame([line for case in cases for line in each(case)])
    print(table.round(3).to_string(index=False, na_rep=""))
    print(f"\nMissed: {', '.join(missed(table)) or 'none'}.")
    return int(bool(missed(table)))


if __name__ == "__main__":
    sys.exit(main())
