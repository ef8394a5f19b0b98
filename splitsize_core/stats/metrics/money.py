"""What acting on a model's predictions earns."""

from splitsize_core.arrays import Values
from splitsize_core.settings import PROFIT
from splitsize_core.stats.metrics.metric import Metric, MetricOptions
from splitsize_core.stats.metrics.tally import Tally, average


def _profit(y: Values, flagged: Values, hit_value: float, threshold: float) -> Tally:
    """The net benefit of Vickers and Elkin (2006), in money. The threshold is the cost of acting over `hit_value`."""
    return average(hit_value * flagged * (y - threshold))


def _earned_by_one(options: MetricOptions) -> tuple[float, float]:
    """By a false alarm, and by a hit."""
    return -options.hit_value * options.threshold, options.hit_value * (1 - options.threshold)


ENTRIES = (
    Metric(
        name=PROFIT,
        label="profit per case",
        meaning="what acting above a probability of {threshold} earns on average for each case decided, where a caught "
        "case is worth {hit_value} and acting costs {flag_cost}",
        question="What does acting on it earn?",
        reduce=_profit,
        takes=("hit_value", "threshold"),
        reads="labels",
        bounds_for=_earned_by_one,
        ceiling_for=lambda options: options.prevalence * _earned_by_one(options)[1],
        margin=None,
        error_influence=lambda _, options: max(map(abs, _earned_by_one(options))),
        guesses_with_hindsight=True,
    ),
)
