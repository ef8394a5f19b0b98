"""What a metric's entry holds. It is all that the rest of the code knows about a metric."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from splitsize_core.arrays import Values
from splitsize_core.settings import Settings
from splitsize_core.stats.metrics.tally import Tally
from splitsize_core.tasks import TASKS, Outcome

Guess = Callable[[Outcome, int, np.random.Generator], Values]
# The default margin, as a share of the score, for a loss and for any other score that has no fixed scale.
RELATIVE_MARGIN = 0.02


def _usual_outcome(pool: Outcome, rows: int, _: np.random.Generator) -> Values:
    usual = pool.task.baseline(pool)
    return np.broadcast_to(usual, (rows, *usual.shape))


def no_ranking(pool: Outcome, rows: int, rng: np.random.Generator) -> Values:
    return np.full_like(_usual_outcome(pool, rows, rng), 1 / pool.task.class_count)


@dataclass(frozen=True, kw_only=True)
class MetricOptions:
    """What a metric needs besides its name. A saved study keeps them."""

    threshold: float = Settings.threshold
    top: float = Settings.top
    specificity: float = Settings.specificity
    hit_value: float = 1.0
    """For profit, whose threshold is the cost of acting divided by this."""
    prevalence: float = 1.0
    """The positive class's share of all rows, for a metric whose ceiling depends on it."""
    ranks: tuple[int, ...] = ()
    """Each class's place in the order of the labels. Empty where the classes are numbered in that order."""
    best: float | None = None
    """The highest value of a user's scorer, if it is known."""


@dataclass(frozen=True, kw_only=True)
class Metric:
    name: str
    label: str
    meaning: str
    """It may hold $cases, $one_above_another, $variation and $units, which become the file's own words."""
    """Like `label`, it may use the options, as in {top}."""
    question: str
    """The question that the metric answers. Front ends group the metrics by this question."""
    reduce: Callable[..., Tally]
    """Builds the metric's `Tally` from the targets, the predictions and the options named in `takes`.

    The rows' weights are applied afterwards, so its formula must hold for totals that are not whole numbers.
    """
    takes: tuple[str, ...] = ()
    reads: Literal["ranking", "probabilities", "labels", "values"]
    scorer_methods: tuple[str, ...] = ()
    """For a user's scorer, the methods of an estimator whose answer it takes."""
    bounds: tuple[float, float] = (0.0, 1.0)
    bounds_for: Callable[[MetricOptions], tuple[float, float]] | None = None
    """In place of `bounds`, where they depend on the options."""
    ceiling_for: Callable[[MetricOptions], float] | None = None
    """What a flawless model would score on all rows, where that is less than a part of the rows could score."""
    higher_is_better: bool = True
    margin: float | None = 0.01
    """The default margin. None means `RELATIVE_MARGIN` times the score's `scale`."""
    needs_every_class: bool = False
    error_influence: Callable[[Values, MetricOptions], float] = lambda shares, options: 0.0
    """From the classes' shares: how far one more wrong row moves the score, multiplied by the number of rows."""
    within_classes: bool = False
    """Whether it compares only rates within each class, so that weighting a whole class up does not change it."""
    guess: Guess = _usual_outcome
    """The best predictions without a model, from the training rows and the number of rows to predict."""
    guesses_with_hindsight: bool = False
    """Whether the guess is made from the scored rows themselves, so that no other constant scores better on them."""
    by_chance: Callable[[Values, MetricOptions], Tally] | None = None
    """Where no blind guess is a fair baseline: what the model's own predictions would score on shuffled targets."""
    divisor: Callable[[Outcome], float] = lambda outcome: 1.0
    """From the targets: what the score divides its errors by."""
    with_divisor: Callable[[Values, Values, float], Tally] | None = None
    """In place of `reduce`, where the divisor is given and does not come from the rows that are scored."""
    check: Callable[[Values, MetricOptions], None] = lambda y, options: None
    """Raises an error for targets that the metric cannot score."""
    most_resamples: int | None = None
    """Set where resamples must be scored one by one."""
    options: MetricOptions = field(default_factory=MetricOptions)

    @cached_property
    def tasks(self) -> tuple[str, ...]:
        """The names of the tasks that list it."""
        return tuple(name for name, task in TASKS.items() if self.name in task.metrics)

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1

    @property
    def best(self) -> float:
        return self.bounds[1] if self.higher_is_better else self.bounds[0]

    @property
    def attainable(self) -> tuple[float, float]:
        """The bounds of the score on all rows."""
        return self.bounds if self.ceiling_for is None else (self.bounds[0], self.ceiling_for(self.options))

    def scale(self, score: float) -> float:
        """What a relative margin is a share of. Profit can be near 0, so it takes the most that could be earned."""
        return abs(score) if self.ceiling_for is None else self.attainable[1]

    @property
    def widest_margin(self) -> float:
        """The margin of an interval that covers the whole range."""
        return (self.bounds[1] - self.bounds[0]) / 2

    def goal_words(self, level: float) -> str:
        """A claim about it, as in "AUC above 0.9"."""
        return f"{self.label} {'above' if self.higher_is_better else 'below'} {level:g}"

    @property
    def methods(self) -> tuple[str, ...]:
        """The methods of a scikit-learn estimator that can give its predictions."""
        others = {"ranking": ("predict_proba", "decision_function", "predict"), "probabilities": ("predict_proba",)}
        return self.scorer_methods or others.get(self.reads, ("predict",))

    @property
    def takes_only_decisions(self) -> bool:
        """Whether it needs `decision_function`, as the hinge loss does. No built-in model has that method."""
        return self.methods == ("decision_function",)

    def settings_used(self, task: str) -> tuple[str, ...]:
        """The fields of `Settings` that change it."""
        cut = ("threshold",) if self.reads == "labels" and task in TASKS and TASKS[task].has_threshold else ()
        return tuple(dict.fromkeys((*cut, *(name for name in self.takes if hasattr(Settings, name)))))

    def tally(self, outcome: Outcome, predictions: Values) -> Tally:
        taken: dict[str, Any] = {name: getattr(self.options, name) for name in self.takes}
        return self.reduce(outcome.y, self.as_read(predictions), **taken).weighted(outcome.weights)

    def score(self, outcome: Outcome, predictions: Values) -> float:
        return self.tally(outcome, predictions).score()

    def on_scale_of(self, outcome: Outcome) -> "Metric":
        """For scoring a part of these rows, so that every part and the whole divide their errors by the same."""
        if (with_divisor := self.with_divisor) is None:
            return self
        divisor = self.divisor(outcome)
        return replace(self, reduce=lambda part, predictions: with_divisor(part, predictions, divisor))

    def as_read(self, predictions: Values) -> Values:
        """Binary probabilities cut at the threshold, for a metric of labels. Scores of items have no task, and stay."""
        if self.reads == "labels" and predictions.ndim == 1 and self.tasks:
            return (predictions > self.options.threshold).astype(float)
        return predictions

    def default_margin(self, score: float) -> float:
        return RELATIVE_MARGIN * self.scale(score) if self.margin is None else self.margin

    def default_tolerance(self, score: float) -> float:
        return self.default_margin(score) / 2

    def with_options(self, options: MetricOptions) -> "Metric":
        words = {name: f"{100 * getattr(options, name):.4g}%" for name in ("top", "specificity", "threshold")}
        words["hit_value"] = f"{options.hit_value:,.10g}"
        words["flag_cost"] = f"{options.hit_value * options.threshold:,.10g}"
        bounds = self.bounds if self.bounds_for is None else self.bounds_for(options)
        return replace(
            self, options=options, bounds=bounds, label=self.label.format(**words), meaning=self.meaning.format(**words)
        )
