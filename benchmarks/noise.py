"""Check that default studies promise nothing where the target is pure noise.

    python benchmarks/noise.py [--trials N] [--store FOLDER]

Exits 1 if a target is missed.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

# Run as a file, this script has only its own folder on the path.
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks.store import Store, record_of, rng_for
from splitsize_core import Study, analyze
from splitsize_core.results.findings import Findings

TRIALS = 400
TARGETS = {"says yes": 0.03, "looks predictive": 0.025}
ROWS, COLUMNS = (100, 300, 600, 1_500), (3, 8, 20)
CLASS_SHARES = {"two classes": (0.5, 0.5), "a rare class": (0.85, 0.15), "three classes": (0.5, 0.3, 0.2)}
KINDS = (*CLASS_SHARES, "a number")


def noise_study(kind: str, number: int, seed: int) -> Study:
    rng = rng_for("noise", number, seed)
    rows = rng.choice(ROWS)
    frame = pd.DataFrame(rng.normal(size=(rows, rng.choice(COLUMNS))).round(3)).add_prefix("x")
    shares = CLASS_SHARES.get(kind)
    y = rng.normal(size=rows) if shares is None else rng.choice(len(shares), rows, p=shares)
    frame = frame.assign(colour=rng.choice(["red", "green", "blue"], rows), y=y)
    return analyze(frame, "y", seed=number, jobs=1, cache=False)


def trial(number: int, seed: int, store: Store) -> dict[str, Any]:
    kind = KINDS[number % len(KINDS)]
    study, _ = store.within("noise", f"seed-{seed}").study(str(number), lambda: (noise_study(kind, number, seed), {}))
    found = Findings(record_of(study))
    return {"target": kind, "says yes": found.doubling.verdict == "yes", "looks predictive": found.beats_guessing}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--trials", type=int, default=TRIALS, help="studies in all")
    parser.add_argument("--store", type=Path, metavar="FOLDER", help="keep the studies here, and resume")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with threadpool_limits(1):
        trials = pd.DataFrame([trial(number, options.seed, Store(options.store)) for number in range(options.trials)])
    shares = trials.groupby("target").mean()
    shares.loc["all"] = trials[list(TARGETS)].mean()
    missed = [name for name, most in TARGETS.items() if shares.loc["all", name] > most]
    print(f"{shares.round(3).to_string()}\n\nMissed: {', '.join(missed) or 'none'}.")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
