"""Several models' scores under one set of resampled rows, which is what ties and the winner's optimism come from."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from splitsize_core.arrays import Values
from splitsize_core.curves.evidence import Curves
from splitsize_core.curves.given import given_curves
from splitsize_core.intervals.choosing import winners_optimism
from splitsize_core.modeling.metrics import Metric
from splitsize_core.modeling.tally import Tally
from splitsize_core.sampling.resamples import Resampler, columns_at_once
from splitsize_core.sampling.units import Stream, Units
from splitsize_core.tasks import Outcome

# Large files get fewer resamples, so that about _DRAWS units are drawn in all for each model.
_DRAWS, _LEAST_RESAMPLES = 10**7, 256


@dataclass(frozen=True, eq=False)
class Contest:
    curves: Curves
    """One point for each model, in the order given."""
    drawn: Values
    """The resampled scores, with a line for each model. Their sign is turned so that higher is better."""
    optimism: float
    """How much the best score gains from having been chosen."""


def run_contest(
    metric: Metric,
    outcome: Outcome,
    tallies: Mapping[str, Tally],
    units: Units,
    resamples: int,
    seed: int,
    threads: int,
    advance: Callable[[float], None] = lambda share: None,
) -> Contest:
    """Each resample picks a winner on the rows that it drew, and scores that winner on the rows that it left out."""
    resampler = Resampler(units, needs_every_class=metric.needs_every_class)
    resamples = min(resamples, metric.most_resamples or max(_DRAWS // units.count, _LEAST_RESAMPLES))
    batch, count_dtype = columns_at_once(units), resampler.count_dtype(units.count)
    batches = -(-resamples // batch)
    models = [(tally, tally.by_unit(units.of_row, units.count, count_dtype)) for tally in tallies.values()]
    scores = {name: tally.score() for name, tally in tallies.items()}
    oriented = metric.sign * np.array(list(scores.values()))

    def score(model: int, weights: Values) -> Values:
        tally, matrix = models[model]
        return np.asarray(metric.sign * tally.finish((matrix @ weights).T))

    def score_batch(number: int) -> tuple[Values, Values]:
        weights = resampler.draw_weights(Stream.WEIGHTS.rng(seed, number), batch, count_dtype)
        drawn = np.array([score(model, weights) for model in range(len(models))])
        picked, unseen = drawn.argmax(axis=0), (weights == 0).astype(count_dtype)
        left_out = np.tile(score(int(oriented.argmax()), unseen), (2, 1))
        for model in set(picked.tolist()) - {oriented.argmax()}:
            left_out[1, picked == model] = score(model, unseen[:, picked == model])
        return drawn, left_out

    found = []
    with ThreadPoolExecutor(threads) as pool:
        for each in pool.map(score_batch, range(batches)):
            found.append(each)
            advance(1 / batches)
    drawn, left_out = (np.hstack(part) for part in zip(*found, strict=True))
    usable = np.isfinite(drawn).all(axis=0)
    return Contest(
        curves=given_curves(metric, outcome, scores, units, list(metric.sign * drawn)),
        drawn=drawn[:, usable],
        optimism=winners_optimism(oriented, drawn[:, usable], left_out[:, usable]),
    )
