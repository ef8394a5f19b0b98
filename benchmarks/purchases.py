"""Check the advice on buying rows against large real files of two classes, as backtest.py checks the rest.

    python benchmarks/purchases.py PATH,TARGET[,COLUMN TO LEAVE OUT…] … [--rows N] [--trials N] [--store FOLDER]

Exits 1 if a target is missed.
"""

import argparse
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

# Run as a file, this script has only its own folder on the path.
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks.real_populations import MOST_TEST_ROWS, RealPopulation, true_curve
from benchmarks.store import Store, rng_for
from splitsize_core import Study
from splitsize_core.arrays import Rows
from splitsize_core.engine.scheduling.rare_class import rare_code
from splitsize_core.models.built_in import AUTO
from splitsize_core.stats.resampling import stratified_order

HIT_VALUE, CASES = 100, 100_000
# Each cost of acting is this multiple of the one at which acting on every case breaks even.
COSTS = (0.75, 1.5)
# The true curve is measured at these multiples of a sample, which span the forecast's reach.
MULTIPLES = (1, 2, 4, 8)
# Each price is one at which doubling the rows costs this share of the most that could be earned.
PRICES = (0.001, 0.003, 0.01, 0.03, 0.1)
# A class truly leads where doubling it gains this much more AUC than doubling the other, and twice as much.
CLEAR_LEAD = 0.004
ROUNDS = 16


def flag_costs(population: RealPopulation) -> list[float]:
    return [float(f"{HIT_VALUE * multiple * population.dataset.y.mean():.2g}") for multiple in COSTS]


def round_of_fits(population: RealPopulation, rows: int, number: int) -> list[dict[str, Any]]:
    """Each candidate's true scores on nested samples, and on samples in which only one class is doubled."""
    y, rare = population.dataset.y, rare_code(population.dataset.outcome)
    order = stratified_order(y, rng_for(population.name, "purchases", rows, number))
    test, doubled = order[MULTIPLES[-1] * rows :][:MOST_TEST_ROWS], order[: 2 * rows]
    samples: dict[Any, Rows] = {multiple * rows: order[: multiple * rows] for multiple in MULTIPLES}
    if rare is not None:
        for name, code in (("rare", rare), ("common", 1 - rare)):
            samples[name] = np.union1d(order[:rows], doubled[y[doubled] == code])
    lines = []
    for name, train in samples.items():
        for model in population.candidates:
            predictions = population.predict(model, train, test)
            line = {"sample": name, "model": model, "auc": population.score(test, predictions)}
            for cost in flag_costs(population):
                flagged = predictions > cost / HIT_VALUE
                line[str(cost)] = float(HIT_VALUE * y[test][flagged].sum() - cost * flagged.sum()) / len(test)
            lines.append(line)
    return lines


def sampled_study(population: RealPopulation, rows: int, number: int, cost: float) -> tuple[Study, dict[str, Any]]:
    """The cache lets the studies of one sample at several costs share their fits."""
    sample, _ = population.draw(rows, rng_for(population.name, "sample", rows, number))
    return population.study(sample, AUTO, hit_value=HIT_VALUE, flag_cost=cost, jobs=1, seed=number), {}


def true_class(auc: pd.Series, rows: int) -> str | None:
    if "rare" not in auc:
        return None
    gains = (auc[["rare", "common"]] - auc[rows]).sort_values()
    return str(gains.index[1]) if gains.iloc[1] >= max(gains.iloc[0] + CLEAR_LEAD, 2 * gains.iloc[0]) else None


def run(population: RealPopulation, rows: int, trials: int, store: Store) -> Iterator[dict[str, Any]]:
    rounds = [store.value(f"truth-{n}", partial(round_of_fits, population, rows, n)) for n in range(ROUNDS)]
    means = pd.DataFrame([line for lines in rounds for line in lines]).groupby(["sample", "model"], sort=False).mean()
    truth, share = means.groupby("sample", sort=False).max(), population.dataset.y.mean()
    for number in range(trials):
        for cost in flag_costs(population):
            study, _ = store.study(f"{number}-{cost}", partial(sampled_study, population, rows, number, cost))
            # A model that earns less than acting on all or on none would not be used.
            sizes = [multiple * rows for multiple in MULTIPLES]
            curve = pd.Series(truth[str(cost)].loc[sizes].to_numpy(), sizes).clip(max(HIT_VALUE * share - cost, 0))
            most = CASES * share * (HIT_VALUE - cost)
            for price in PRICES:
                more = study.revise(cases=CASES, row_cost=price * most / rows).more_data
                assert more.worth is not None
                bought = np.array([rows, more.worth.best_rows])
                doubling, advice = (
                    CASES * (true_curve(curve, rows + bought) - curve[rows]) - price * most * bought / rows
                )
                yield {
                    "file": population.name,
                    "cost": cost,
                    "price": price,
                    "held": more.worth.low <= doubling <= more.worth.high,
                    "advice": 100 * advice / most,
                    "doubling": 100 * doubling / most,
                    "buy": more.buy,
                    "true class": true_class(truth["auc"], rows),
                }


def report(lines: pd.DataFrame) -> int:
    studies = lines[lines["price"] == PRICES[0]]
    # The studies of one sample name the same class at every cost.
    clear = studies[studies["cost"] == studies.groupby("file")["cost"].transform("min")].dropna(subset="true class")
    clear = clear.assign(right=clear["buy"] == clear["true class"])
    clear = clear.assign(wrong=clear["buy"].notna() & ~clear["right"])
    print("Earnings are in percent of the most that could be earned. Never buying earns 0.")
    for by in (["file", "cost"], ["price"]):
        print(lines.groupby(by)[["held", "advice", "doubling"]].mean().round(3).to_string(), end="\n\n")
    print(clear.groupby(["file", "true class"])[["right", "wrong"]].mean().round(3).to_string(), end="\n\n")
    found = {**lines[["held", "advice", "doubling"]].mean(), **clear[["right", "wrong"]].mean()}
    print(f"{len(studies)} studies, and {len(clear)} samples with a clear class:")
    print(", ".join(f"{name} {value:.3f}" for name, value in found.items()))
    met = {
        "worth held": found["held"] >= 0.88,
        "advice earns most": found["advice"] > max(found["doubling"], 0),
        "class right": not found["right"] < 0.5,
        "class wrong": not found["wrong"] > 0.05,
    }
    print(f"Missed: {', '.join(name for name, is_met in met.items() if not is_met) or 'none'}.")
    return int(not all(met.values()))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("populations", nargs="+", metavar="POPULATION")
    parser.add_argument("--rows", type=int, default=1_000, help="the rows of a sample")
    parser.add_argument("--trials", type=int, default=20, help="samples of each file")
    parser.add_argument("--store", type=Path, metavar="FOLDER", help="keep true scores and studies here, and resume")
    options = parser.parse_args()
    lines: list[dict[str, Any]] = []
    with threadpool_limits(1):
        for population in map(RealPopulation.open, options.populations):
            store = Store(options.store).within(population.name, f"purchases-{options.rows}")
            lines += run(population, options.rows, options.trials, store)
    return report(pd.DataFrame(lines))


if __name__ == "__main__":
    sys.exit(main())
