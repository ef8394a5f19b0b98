"""What the model does in a manager's terms, and whether its probabilities can be believed."""

import numpy as np

from splitsize_core.engine.curves.behaviour import USUAL_SHARE, Share
from splitsize_core.errors import Notice
from splitsize_core.present.sentences.rounding import amount, share, with_range
from splitsize_core.present.sentences.words import at_least_sound, event_words
from splitsize_core.results.advice.calibration import SLOPE_MARGIN, fault, observed_share, rows_for_slope
from splitsize_core.results.score_findings import ScoreFindings
from splitsize_core.wording import listed, quoted, whole_percent

_TOP_SHARE = 0.1
# The slopes, and the ratios of observed to expected events, that a manager would call right.
_NEAR_ONE = (0.8, 1.25)


def percent(fraction: float) -> str:
    """For two rates that are compared: to two figures, or to more where it would otherwise read as 100%.

    >>> percent(0.3049), percent(0.0154), percent(0.9971), percent(1)
    ('30%', '1.5%', '99.7%', '100%')
    """
    figures = next((count for count in (2, 3, 4) if float(f"{fraction:.{count}g}") < 1), 2)
    return f"{amount(round(100 * fraction, 4), figures)}%"


def amount_words(study: ScoreFindings) -> str:
    """With an exposure, the model predicts a rate."""
    per = f" for each unit of {quoted(study.data.exposure, 30)}" if study.data.exposure else ""
    return quoted(study.data.target, 30) + per


def top_gain(study: ScoreFindings) -> Share:
    """The point of the gains curve that is quoted."""
    return next(point for point in study.behaviour.gains if point.at >= _TOP_SHARE)


def most_confused(study: ScoreFindings) -> tuple[int, int] | None:
    """The two classes with the most rows taken for each other. The first is the one more often taken for the second."""
    counts = np.array(study.behaviour.confusion)[:, : len(study.data.classes)]
    np.fill_diagonal(counts, 0)
    if not counts.any():
        return None
    first, second = divmod(int((counts + counts.T).argmax()), len(counts))
    return (first, second) if counts[first, second] >= counts[second, first] else (second, first)


def what_it_does(study: ScoreFindings) -> str:
    """One sentence. Empty where nothing was measured."""
    behaviour = study.behaviour
    if behaviour.gains:
        top = top_gain(study)
        mean, low, high = map(whole_percent, top.band(study.settings.confidence))
        return (
            f"Picking the {share(top.at)} of rows that the model ranks highest reaches {mean} ({low} to {high}) of "
            f"those with {event_words(study.data)}."
        )
    if behaviour.confusion:
        return _confusion(study)
    if (errors := behaviour.errors) is None:
        return ""
    return (
        f"A prediction of {amount_words(study)} is typically off by {amount(errors.mean)} (the mean absolute "
        f"error), and {share(USUAL_SHARE)} of them are within {amount(errors.usual)}."
    )


def _confusion(study: ScoreFindings) -> str:
    counts, labels = np.array(study.behaviour.confusion), list(study.data.classes)
    right = f"The model names the right class for {whole_percent(counts.trace() / counts.sum())} of the rows"
    if (pair := most_confused(study)) is None:
        return f"{right}, and takes no class for another."
    first, second = pair
    part = (counts[first, second] + counts[second, first]) / (counts.sum() - counts.trace())
    return (
        f"{right}, and most often confuses {quoted(labels[first])} with {quoted(labels[second])}, which makes "
        f"{whole_percent(part)} of its mistakes."
    )


def calibration_finding(study: ScoreFindings) -> str:
    """The answer in a few words, which is also the chart's title."""
    found, measured = study.behaviour.reliability, study.calibration
    assert found is not None
    assert measured is not None
    if wrong := fault(found):
        return f"The probabilities are {wrong}"
    both = (measured.observed_to_expected, measured.slope)
    if all(each and _NEAR_ONE[0] <= each.low and each.high <= _NEAR_ONE[1] for each in both):
        return "The probabilities are close to what happens"
    if any(each and not each.low <= 1 <= each.high for each in both):
        return "The probabilities seem to be off"
    return "The probabilities show no clear fault, but these rows cannot rule one out"


def calibration(study: ScoreFindings) -> list[str]:
    """Observed against expected, the slope, and the test that the slope needs. Empty without probabilities."""
    found, measured = study.behaviour.reliability, study.calibration
    if found is None or measured is None:
        return []
    said = [
        f"The model expects {event_words(study.data)} in {percent(found.expected)} of the rows, and it happens in "
        f"{percent(observed_share(found))}: observed over expected is {with_range(measured.observed_to_expected.band)}."
    ]
    if measured.slope is None:
        return [*said, "There is no calibration slope, as the predictions of the two classes do not overlap or vary."]
    said.append(
        f"The calibration slope is {with_range(measured.slope.band)}, where 1 is right and less means that the "
        "probabilities are too extreme."
    )
    if rows := rows_for_slope(found, study.curves.scored_rows, study.settings.confidence):
        said.append(f"A test that measures a slope near 1 to ±{SLOPE_MARGIN:g} takes {at_least_sound(study, rows)}.")
    return said


def calibration_notices(study: ScoreFindings, *, has_skill: bool = True, columns: tuple[str, ...] = ()) -> list[Notice]:
    """`columns` hold the user's own predictions. A model without skill has a slope near 0, and a graver notice."""
    found, measured = study.behaviour.reliability, study.calibration
    if found is None or measured is None or (wrong := fault(found)) is None:
        return []
    if wrong in ("too high", "too low"):
        shown = (
            f"they average {percent(found.expected)}, and it happens in {percent(observed_share(found))} of the rows"
        )
    elif has_skill and measured.slope:
        shown = f"their calibration slope is {with_range(measured.slope.band)}, where 1 is right"
    else:
        return []
    where = f" in {listed(columns)}" if columns else ""
    message = (
        f"The probabilities of {event_words(study.data)}{where} are {wrong}: {shown}. Recalibrate them before you read "
        "them as risks or cut them at a threshold. Using them to rank the rows is not affected."
    )
    return [Notice("miscalibrated", message, columns, "warning")]
