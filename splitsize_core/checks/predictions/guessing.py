"""Predictions that score poorly because they were misread, or because their threshold flags almost nobody."""

import math
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from scipy.optimize import linear_sum_assignment

from splitsize_core.arrays import Values
from splitsize_core.datasets.dataset import Dataset, DataSummary
from splitsize_core.datasets.predictions.confidence_scores import may_be_confidence
from splitsize_core.datasets.predictions.pairing import ModelColumns, pairing_words
from splitsize_core.errors import Notice, Remedy
from splitsize_core.stats.metrics import METRICS, Metric
from splitsize_core.tasks import Outcome
from splitsize_core.wording import quoted

_STANDARD_ERRORS = 3
"""A model that only guesses scores this many standard errors below chance in about 1 of 700 files."""
_FAR_IN_AUC = 0.05
_FAR_IN_R2 = 0.25
"""Below these, a shortfall can come from a weak model on data that has drifted."""
_WEAK_AUC, _SURE = 0.7, 0.8
"""A model's confidence in its own label ranks no better than the first, and is above the second in some row."""


@dataclass(frozen=True)
class PredictionProblem:
    notice: Notice
    classes: dict[str, str] = field(default_factory=dict)
    """The pairing of columns with classes that fits the actual values, if another does."""


def worse_than_guessing(
    dataset: Dataset, model: ModelColumns, predictions: Values, units: float
) -> PredictionProblem | None:
    """`units` is the number of independent rows or groups."""
    y, labels = dataset.y, list(dataset.summary.classes)
    if not labels:
        return _of_amounts(dataset.outcome, model, predictions, units)
    shares = np.bincount(y) / len(y)
    # The standard error of an AUC under guessing, as in the Mann-Whitney test.
    errors = 1 / np.sqrt(12 * units * shares * (1 - shares))
    if len(labels) == 2:
        auc = _auc(y == 1, predictions)
        if doubt := _of_confidence(dataset, model, auc, errors[1]):
            return doubt
        return _of_two_classes(labels, model, auc) if _is_far(0.5 - auc, errors[1]) else None
    own = np.array([_auc(y == code, predictions[:, code]) for code in range(len(labels))])
    if model.classes and (doubt := _of_mixed_up_columns(y, labels, model, predictions, own, errors)):
        return doubt
    if not _is_far(0.5 - own.mean(), np.sqrt(np.mean(errors**2) / (len(labels) - 1))):
        return None
    remedy = "Check that it numbers or names the classes as the actual values do, and that the rows line up."
    return PredictionProblem(_notice(model, f"does far worse than guessing: its AUC is {own.mean():.3f}. {remedy}"))


def _auc(is_class: Values, scores: Values) -> float:
    return METRICS["roc_auc"].score(Outcome.of(is_class), scores)


def _is_far(shortfall: float, standard_error: float) -> bool:
    return bool(shortfall > max(_FAR_IN_AUC, _STANDARD_ERRORS * standard_error))


def _notice(model: ModelColumns, finding: str, *remedies: Remedy) -> Notice:
    return Notice("worse_than_guessing", f"{quoted(model.label)} {finding}", model.columns, "grave", remedies)


def _of_confidence(dataset: Dataset, model: ModelColumns, auc: float, error: float) -> PredictionProblem | None:
    """Scores from 0.5 to 1 that are far too high to be their class's probabilities, and hardly rank it."""
    if len(model.classes) != 1 or model.basis == "chosen" or auc > _WEAK_AUC + error:
        return None
    scores, label = dataset.features[model.columns[0]].to_numpy(), model.classes[0]
    share = dataset.summary.classes[label] / len(scores)
    if not may_be_confidence(scores) or scores.max() < _SURE or not _is_far(scores.mean() - share, error):
        return None
    message = (
        f"{quoted(model.label)} is never below 0.5, though {share:.0%} of the rows are {quoted(label)}. It is probably "
        f"the model's confidence in the label that it predicted, and then this score means nothing. Give the "
        f"probability of {quoted(label)}, or add a column of the predicted labels."
    )
    return PredictionProblem(Notice("confidence_scores", message, model.columns, "grave"))


def _of_two_classes(labels: list[str], model: ModelColumns, auc: float) -> PredictionProblem:
    finding = f"does far worse than guessing: its AUC is {auc:.3f}, where a coin gets 0.5."
    if not model.classes:
        return PredictionProblem(
            _notice(model, f"{finding} Its two labels are probably swapped. Correct them in the file.")
        )
    swapped = {column: labels[1 - labels.index(label)] for column, label in model.pairing.items()}
    finding += f" With {pairing_words(swapped)} it is {1 - auc:.3f}. If that is what was meant, change the pairing."
    if model.basis != "positive":
        return PredictionProblem(_notice(model, finding), swapped)
    remedy = Remedy(f"Make {quoted(labels[0])} the positive class", {"positive": labels[0]})
    return PredictionProblem(_notice(model, finding, remedy), swapped)


def _of_mixed_up_columns(
    y: Values, labels: list[str], model: ModelColumns, predictions: Values, own: Values, errors: Values
) -> PredictionProblem | None:
    """Look for class columns that are swapped. With many classes, the mean AUC can stay above 0.5 despite a swap."""
    ranks = predictions.argsort(axis=0).argsort(axis=0)
    mean_ranks = np.array([ranks[y == code].mean(axis=0) for code in range(len(labels))])
    _, best = linear_sum_assignment(mean_ranks, maximize=True)
    moved = np.flatnonzero(best != np.arange(len(labels)))
    better = np.array([_auc(y == code, predictions[:, best[code]]) for code in range(len(labels))])
    if not len(moved) or not _is_far((better - own)[moved].mean(), 2 * np.sqrt(np.mean(errors[moved] ** 2))):
        return None
    meant = {labels[source]: labels[code] for code, source in enumerate(best)}
    classes = {column: meant[label] for column, label in model.pairing.items()}
    finding = (
        f"looks paired with the wrong classes: its AUC is {own.mean():.3f}, and with {pairing_words(classes)} it is "
        f"{better.mean():.3f}. If that is what was meant, change the pairing."
    )
    return PredictionProblem(_notice(model, finding), classes)


def _of_amounts(outcome: Outcome, model: ModelColumns, predictions: Values, units: float) -> PredictionProblem | None:
    y, mean = outcome.y, partial(np.average, weights=outcome.weights)
    r2 = 1 - mean((y - predictions) ** 2) / outcome.variance
    # A sign test on the rows, which one huge error cannot decide.
    further = mean(np.abs(y - predictions) > np.abs(y - outcome.mean))
    excess = (y - predictions) ** 2 - (y - outcome.mean) ** 2
    in_errors = max((further - 0.5) * 2, mean(excess) / (excess.std() or 1)) * np.sqrt(units)
    if r2 > -_FAR_IN_R2 or in_errors < _STANDARD_ERRORS:
        return None
    finding = (
        f"does far worse than always guessing the average. Its values average {mean(predictions):.4g}, and the "
        f"actual ones {outcome.mean:.4g}. Check that both have one unit and scale (not logarithms), and that the rows "
        "line up."
    )
    return PredictionProblem(_notice(model, finding))


# A model flags almost nobody if it flags fewer rows than this share of the number of positive rows.
_ALMOST_NOBODY = 0.25


def threshold_notices(data: DataSummary, metric: Metric, outcome: Outcome, predictions: Values) -> list[Notice]:
    """Suggest the positive class's share as the threshold. That choice uses no score, so it cannot overfit."""
    if "threshold" not in metric.settings_used(f"{data.task}") or metric.name in ("accuracy", "profit"):
        return []
    is_flagged, cases = metric.as_read(predictions), int(outcome.y.sum())
    flagged, share = int(is_flagged.sum()), data.classes[f"{data.positive}"] / data.rows
    prevalence = float(f"{share if outcome.weights is None else outcome.mean:.2g}")
    flags_enough = outcome.weighted(is_flagged).sum() >= _ALMOST_NOBODY * outcome.weighted(outcome.y).sum()
    if flags_enough or metric.options.threshold <= prevalence:
        return []
    # Do not blame the threshold unless the AUC is two standard errors above chance (the Mann-Whitney standard error).
    auc = METRICS["roc_auc"].score(outcome, predictions)
    if not auc > 0.5 + 2 * math.sqrt((len(outcome) + 1) / (12 * cases * (len(outcome) - cases))):
        return []
    message = (
        f"The threshold is why {metric.label} says so little: at {metric.options.threshold:g} the model flags only "
        f"{flagged:,} of {len(outcome):,} rows, though {cases:,} have {data.target} = {data.positive} "
        f"and its AUC is {auc:.2f}."
    )
    remedy = Remedy(f"Flag rows above {prevalence:g}, the class's share", {"threshold": prevalence})
    return [Notice("threshold_flags_few", message, severity="grave", remedies=(remedy,))]
