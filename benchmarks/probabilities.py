"""How often given predictions get the warning `miscalibrated`, and how often the bands hold the truth.

Run it with `python -m benchmarks.probabilities`. Each file's outcomes are drawn from known risks.
"""

import argparse
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtr

from splitsize_core.arrays import Values
from splitsize_core.engine.curves.behaviour import measure_behaviour
from splitsize_core.results.advice.calibration import calibration, fault
from splitsize_core.stats.resampling import Units
from splitsize_core.tasks import Outcome

_POPULATION = 500_000


@dataclass(frozen=True)
class Design:
    rows: int
    centre: float = -2.5
    """The mean log-odds of the risks."""
    spread: float = 1.1
    weighted: bool = False
    rows_per_subject: int = 1
    shares_one_draw: bool = False
    """Whether half of a subject's rows share one random draw. Otherwise their normal draws correlate by 0.3."""
    decimals: int = 15
    shift: float = 0.0
    stretch: float = 1.0
    """With `shift`, how the predicted log-odds differ from the true ones."""

    def draw(self, rows: int, rng: np.random.Generator) -> tuple[Outcome, Values, Units]:
        """A subject's rows share half the variance of their risks, and some of their luck."""
        subject = np.arange(rows) // self.rows_per_subject
        risk = expit(self.centre + self.spread * (rng.normal(size=rows)[subject] + rng.normal(size=rows)) / 2**0.5)
        luck = np.where(rng.random(rows) < 0.5, rng.random(rows)[subject], rng.random(rows))
        if not self.shares_one_draw and self.rows_per_subject > 1:
            luck = ndtr(0.3**0.5 * rng.normal(size=rows)[subject] + 0.7**0.5 * rng.normal(size=rows))
        outcome = Outcome.of(luck < risk, rng.lognormal(0, 0.8, rows) if self.weighted else None)
        predicted = expit(self.stretch * logit(risk) + self.shift).round(self.decimals)
        return outcome, predicted, Units.of(outcome, subject)


DESIGNS = {
    "100 rows, 11% events": Design(100),
    "300 rows": Design(300),
    "1,000 rows": Design(1_000),
    "10,000 rows": Design(10_000),
    "half are events": Design(300, centre=0),
    "1.3% are events": Design(1_000, centre=-4.9),
    "97% are events": Design(500, centre=4),
    "a weak model": Design(1_000, spread=0.3),
    "a strong model": Design(300, spread=5),
    "rounded to two decimals": Design(3_000, spread=3, decimals=2),
    "weights": Design(1_000, weighted=True),
    "100 subjects": Design(1_000, rows_per_subject=10),
    "20 subjects": Design(1_000, rows_per_subject=50),
    "10 subjects": Design(1_000, rows_per_subject=100),
    "10 subjects, each sharing one draw": Design(1_000, rows_per_subject=100, shares_one_draw=True),
    "35% predicted, 11% happen, 100 rows": Design(100, shift=1.72),
    "35% predicted, 11% happen, 300 rows": Design(300, shift=1.72),
    "35% predicted, 11% happen, 10 subjects": Design(1_000, rows_per_subject=100, shift=1.72),
    "log-odds twice too large": Design(1_000, centre=0, stretch=2),
}


def run(design: Design, trials: int) -> dict[str, float]:
    rng = np.random.default_rng(0)
    everyone, predicted, _ = design.draw(_POPULATION, rng)
    truths = {
        "observed_to_expected": everyone.y.mean() / predicted.mean() if design.shift or design.stretch != 1 else 1,
        "slope": 1 / design.stretch,
        "gains": everyone.y[np.argsort(-predicted)[: _POPULATION // 10]].sum() / everyone.y.sum(),
    }
    lines = []
    for _ in range(trials):
        outcome, predicted, units = design.draw(design.rows, rng)
        found = measure_behaviour(outcome, predicted, units, predicted)
        if found.reliability is not None:
            bands = vars(calibration(found.reliability, 0.95)).copy()
            bands["gains"] = next((point.band(0.95) for point in found.gains if point.at == 0.1), None)
            held = {name: float(band.low <= truths[name] <= band.high) for name, band in bands.items() if band}
            lines.append({"warned": float(fault(found.reliability) is not None), **held})
    return {"files": len(lines), **{str(name): mean for name, mean in pd.DataFrame(lines).mean().items()}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=400)
    trials = parser.parse_args().trials
    table = pd.DataFrame.from_dict({name: run(design, trials) for name, design in DESIGNS.items()}, orient="index")
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
