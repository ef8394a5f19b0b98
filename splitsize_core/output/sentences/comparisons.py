"""Sentences that hold one model against another."""

from splitsize_core.advice.findings import Findings
from splitsize_core.advice.score_findings import ScoreFindings
from splitsize_core.advice.verdicts import Comparison, Match
from splitsize_core.curves.evidence import Point
from splitsize_core.intervals.bands import Band, negated
from splitsize_core.output.rounding import about, with_range
from splitsize_core.output.sentences.candidates import winner
from splitsize_core.output.sentences.words import at_least_sound

CHOOSING_FLATTERS = "Choosing a model on all the rows, as this comparison does, flatters a later test slightly."


def _is_in_use(study: Findings, label: str) -> bool:
    """Whether a model that was named for comparison is the candidate that the automatic model went on to choose."""
    return study.curves.chosen is not None and label.startswith(f"{study.model_label} (")


def models_tried(study: Findings) -> list[str]:
    """The labels of the model in use and, for the automatic model, of its other candidates."""
    return list(study.curves.candidates)


def ranking(study: Findings) -> dict[str, Point]:
    """By label and best first, each model at the largest size that all of them reached. Empty if there is none."""
    curves = study.curves.models | {study.model_label: study.curves.all_points}
    by_size = {
        label: {point.size: point for point in points}
        for label, points in curves.items()
        if not _is_in_use(study, label)
    }
    shared = [size for size in by_size[study.model_label] if all(size in points for points in by_size.values())]
    if len(by_size) < 2 or not shared:
        return {}
    points = {label: found[shared[-1]] for label, found in by_size.items()}
    return dict(sorted(points.items(), key=lambda item: -study.metric.sign * item[1].mean))


def comparison_headline(study: Findings) -> str:
    """The best model against the one in use or, where that is the best, against the next best."""
    if not (points := ranking(study)):
        if study.comparisons and all(_is_in_use(study, other.model) for other in study.comparisons):
            return f"{study.model_label} is already in use, as the automatic model chose it. {winner(study)}"
        return "No two models finished the same training size, so there is no winner."
    first, second, *_ = points
    if first != study.model_label:
        second = study.model_label
    gain = study.curves.gain(points[first], points[second], study.settings.confidence)
    by = f"{with_range(gain)} in {study.metric.label}, on {points[first].size.rows:,} training rows"
    if gain.low > 0:
        return f"{first} wins: it leads {second} by {by}."
    return f"Too close to call: {first} leads {second} by only {by}."


def comparison(study: Findings, other: Comparison) -> list[str]:
    if _is_in_use(study, other.model):
        return []
    last = other.differences[-1]
    at = f"On {last.rows:,} training rows, "
    found = [at + two_models(study, other.model, study.model_label, last.band, other.rows_to_tell_apart)]
    # Where neither leads beyond doubt, "matches on fewer rows" would name a winner that the data does not.
    if other.match and other.rows_to_tell_apart is not None:
        found.append(f"{matching(other.match)}.")
    if crossing := other.crossing:
        doubt = "" if crossing.clear else ", though that may be noise"
        found.append(
            f"The curves cross between {crossing.from_rows:,} and {crossing.to_rows:,} rows, with "
            f"{crossing.ahead_after} ahead after that{doubt}."
        )
    else:
        found.append("The curves do not cross at the sizes measured.")
    return found


def matching(match: Match) -> str:
    return f"{match.model} on {about(match.rows)} rows about matches {match.other_model} on {about(match.other_rows)}"


def two_models(study: ScoreFindings, first: str, second: str, gain: Band, rows: int | None) -> str:
    """`gain` is how much better the first is."""
    if gain.mean < 0:
        first, second, gain = second, first, negated(gain)
    leads = f"{first} leads {second} by {with_range(gain)} in {study.metric.label}."
    if rows is None:
        return f"{leads} That may be chance: this data cannot tell them apart."
    if rows < study.layout.least_test_rows:
        return f"{leads} Telling them apart takes {at_least_sound(study, rows)}."
    return f"{leads} Telling them apart takes about {about(rows)} validation rows."
