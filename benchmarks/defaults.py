"""What a study decides when only the target is named.

python -m benchmarks.defaults [FOLDER] [--studies] [--trials N]

FOLDER is searched for the files that are named below. With --studies, each is also studied, and its split is audited.
The last part counts how often made-up independent rows leave the split by row. It exits with 1 if a target is missed.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from splitsize_core import Study, analyze, audit_split
from splitsize_core.api.data import prepare, read_table
from splitsize_core.checks.preparation import prepare_unchecked
from splitsize_core.settings import Settings

MOST_FALSE_ALARMS = 0.02
ORDERS = ("unsorted", "target", "number", "category", "category and number")


class Case(NamedTuple):
    file: str
    target: str
    by: tuple[str, ...] = ("row",)
    """The divisions that a careful analyst would accept."""
    without: tuple[str, ...] = ()
    """The columns that must be left out. No other may be."""
    copies: bool = False


SUBJECT, TIME, BLOCKS = ("subject",), ("time",), ("blocks",)
TRAPS = (
    Case("sleep_study.csv", "Reaction", SUBJECT),
    Case("milk.csv", "protein", SUBJECT),
    Case("wage_panel.csv", "wage", SUBJECT + TIME),
    Case("wheeze.csv", "resp", SUBJECT),
    Case("gapminder.csv", "lifeExp", SUBJECT + TIME),
    Case("economics.csv", "unemploy", TIME),
    Case("concrete.csv", "compressive_strength", BLOCKS),
    Case("stock_market.csv", "Direction", without=("Today",)),
    Case("credit_card.csv", "card", without=("expenditure", "share")),
    Case("wages.csv", "wage", without=("lwage",)),
    Case("hour.csv", "cnt", TIME, ("casual", "registered")),
    Case("parkinsons_updrs.data", "total_UPDRS", SUBJECT),
    Case("AirQualityUCI.csv", "C6H6(GT)", TIME, ("PT08.S2(NMHC)",)),
    Case("whas500.csv", "fstat", without=("lenfol",)),
    Case("winequality-white.csv", "quality", copies=True),
    Case("overlapping_windows.csv", "activity", BLOCKS),
    Case("recipe_without_id.csv", "strength", BLOCKS),
    Case("recipe_with_id.csv", "strength", SUBJECT),
    Case("winner_from_two_scores.csv", "result", without=("home_goals", "away_goals")),
    Case("target_from_two_dates.csv", "days_late", without=("paid", "due", "issued")),
    Case("target_is_a_product.csv", "emissions", without=("floor_area", "intensity")),
    Case(
        "leak_in_two_units.csv",
        "emissions",
        without=("gas_kbtu", "gas_therms", "power_kbtu", "power_kwh", "steam_kbtu"),
    ),
    Case("iso_weeks.csv", "sales", TIME),
    Case("yearweek_number.csv", "sales", TIME),
    Case("panel_by_year.csv", "life_span", SUBJECT + TIME),
    Case("previous_close.csv", "close", TIME),
    Case("stores_by_week.csv", "y", TIME),
)
CLEAN = (
    *(Case("credit.csv", "Status"), Case("college.csv", "Private"), Case("penguins.csv", "species")),
    *(Case("car_seats.csv", "Sales"), Case("cars.csv", "mpg"), Case("crabs.csv", "sp"), Case("athletes.csv", "sex")),
    *(Case("arrests.csv", "released"), Case("mortgages.csv", "deny"), Case("list_of_uses.csv", "energy")),
    *(Case("sorted_by_category.csv", "spend"), Case("projected_grid.csv", "moisture"), Case("adult.data", "column_15")),
    *(Case("Telco-Customer-Churn.csv", "Churn"), Case("titanic_train.csv", "Survived")),
    Case("Dry_Bean_Dataset.xlsx", "Class"),
)


def judge(path: Path, case: Case, *, study_it: bool) -> dict[str, object]:
    settings = Settings(target=case.target)
    table, started = read_table(path, settings), time.perf_counter()
    dataset, prepared = prepare(table, settings), time.perf_counter()
    prepare_unchecked(table, settings)
    decided, checking = dataset.decided, 2 * prepared - started - time.perf_counter()
    left_out = {*decided.get("exclude", ()), decided.get("follow_up")} - {None}
    right = dataset.summary.by in case.by and left_out == set(case.without)
    line = {
        "file": case.file,
        "by": dataset.summary.by,
        "left out": len(left_out),
        "right": right and ("duplicates" in decided) == case.copies,
        "warnings": sum(notice.severity != "info" for notice in dataset.notices),
        "checks (s)": round(checking, 2),
    }
    if not study_it:
        return line
    started = time.perf_counter()
    study = analyze(path, case.target, cache=False)
    seconds, with_them = time.perf_counter() - started, audit_own_split(study, case.target, decided)
    return line | {
        "study (s)": round(seconds, 1),
        "score": round(study.training_curve["mean"].iloc[-1], 2),
        "sound": with_them,
    }


def audit_own_split(study: Study, target: str, decided: dict[str, Any]) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        study.write_split(folder)
        train, validation, test = (Path(folder, f"{part}.csv") for part in ("train", "validation", "test"))
        parts: dict[str, Any] = {"validation": validation} if validation.exists() else {}
        return audit_split(train, test, target, cache=False, **parts, **decided).sound


def independent_rows(trials: int) -> Iterator[tuple[str, pd.DataFrame]]:
    """Tables with an unrelated customer and date, and with weak to very strong features."""
    for seed in range(trials):
        rng = np.random.default_rng(seed)
        rows, levels = int(rng.choice([300, 1_000, 3_000])), int(rng.choice([3, 8, 25, 60]))
        kind, x = rng.integers(levels, size=rows), rng.normal(size=(rows, 4))
        x[:, 1] += x[:, 0] * rng.choice([0, 1, 4])
        signal = (
            x[:, 0] + np.sin(2 * x[:, 1]) + x[:, 2] * x[:, 3] / 2 + rng.normal(size=levels)[kind] * rng.choice([0.3, 2])
        )
        y = signal + rng.normal(size=rows) * rng.choice([0.2, 1, 3])
        frame = pd.DataFrame(x.round(3), columns=list("abcd")).assign(kind=[f"kind {each}" for each in kind])
        frame["y"] = y.round(3) if seed % 2 else np.digitize(y, np.quantile(y, [0.7] if seed % 4 else [0.3, 0.6]))
        if seed % 3 == 0:
            frame["customer_id"] = rng.integers(rows // 4, size=rows)
            frame["date"] = np.datetime64("2020-01-01") + rng.integers(900, size=rows)
        order = ORDERS[seed % len(ORDERS)]
        keys = {"target": ["y"], "number": ["a"], "category": ["kind"], "category and number": ["kind", "a"]}
        yield order, frame.sort_values(keys[order], kind="stable") if order in keys else frame


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--studies", action="store_true")
    parser.add_argument("--trials", type=int, default=500)
    args, passed = parser.parse_args(), True
    found = [
        (path, case) for case in (*TRAPS, *CLEAN) for path in (args.folder.rglob(case.file) if args.folder else ())
    ]
    if found:
        prepare(read_table(found[0][0], Settings()), Settings(target=found[0][1].target))  # It loads the libraries.
        files = pd.DataFrame([judge(path, case, study_it=args.studies) for path, case in found])
        print(files.to_string(index=False))
        passed = bool(files.filter(["right", "sound"]).all(axis=None))
    if args.trials:
        settings = Settings(target="y")
        left = [
            (order, prepare(read_table(frame, settings), settings).summary.by != "row")
            for order, frame in independent_rows(args.trials)
        ]
        alarms = pd.DataFrame(left, columns=["sorted by", "left the split by row"])
        print(alarms.groupby("sorted by").agg(["sum", "count"]).to_string())
        passed &= bool(alarms["left the split by row"].mean() <= MOST_FALSE_ALARMS)
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
