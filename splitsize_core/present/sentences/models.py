"""Sentences that hold models against each other: which one leads, and what choosing among many costs."""

from splitsize_core.engine.curves.evidence import Point
from splitsize_core.errors import Notice, Remedy
from splitsize_core.models.built_in import AUTO
from splitsize_core.present.sentences.rounding import about, amount, with_range
from splitsize_core.present.sentences.words import at_least_sound, capital, holdout_words
from splitsize_core.results.advice.candidates import at_advised_size
from splitsize_core.results.advice.verdicts import Comparison, Match
from splitsize_core.results.findings import Findings
from splitsize_core.results.score_findings import ScoreFindings
from splitsize_core.stats.intervals.bands import Band, negated


def _in_a_sentence(label: str) -> str:
    return f"the {label.lower()}" if label.endswith("model") else label.lower()


def model_name(study: Findings) -> str:
    """The model's name inside a sentence, such as "the linear model" or "XGBoost"."""
    is_common_noun = study.curves.chosen is not None or study.model_label.endswith(" model")
    return _in_a_sentence(study.model_label) if is_common_noun else study.model_label


def model_words(study: Findings) -> str:
    """The model's name at the start of a sentence."""
    return study.model_label if model_name(study) == study.model_label else capital(model_name(study))


def winner(study: Findings) -> str:
    """Empty for a named model."""
    curves, sign = study.curves, study.metric.sign
    if not curves.rivals:
        return ""
    points = at_advised_size(curves)
    rival = max(curves.rivals, key=lambda each: sign * points[each.label].mean)
    lead = curves.gain(curves.advised, points[rival.label], study.settings.confidence)
    chosen, other = capital(_in_a_sentence(study.model_label)), _in_a_sentence(rival.label)
    tried = f"the {len(curves.candidates)} models tried"
    if lead.mean < 0:
        gap = with_range(negated(lead))
        if study.window is not None:
            return f"{chosen} was chosen on all the history. On the recent rows alone, {other} is ahead by {gap}."
        return f"{chosen} is the simplest good one of {tried}: {other} is ahead by only {gap}."
    doubt = "" if lead.low > 0 else ", which may be chance"
    return f"{chosen} is the best of {tried}: it leads {other} by {with_range(lead)}{doubt}."


def overtaking(study: Findings) -> str:
    """Empty unless another candidate is forecast to do clearly better with more rows."""
    if (found := study.overtaking) is None:
        return ""
    other, chosen = capital(_in_a_sentence(found.model)), _in_a_sentence(study.model_label)
    return f"{other} is forecast to overtake {chosen} from about {about(found.rows)} training rows."


def better_model_notices(study: Findings) -> list[Notice]:
    """Where a named model clearly loses to the linear yardstick, the whole answer is about the wrong model."""
    linear = study.yardstick
    if linear is None or linear.low <= 0 or linear.lead <= study.tolerance:
        return []
    message = (
        f"A plain linear model clearly beats {study.model_label} on this data, so this answer is about a model that "
        "you should not ship."
    )
    remedy = Remedy("Continue with the automatic model", {"model": AUTO, "model_params": {}})
    return [Notice("better_model", message, severity="warning", remedies=(remedy,))]


CHOOSING_FLATTERS = "Choosing a model on all the rows, as this comparison does, flatters a later test slightly."


def _is_in_use(study: Findings, label: str) -> bool:
    """Whether a model that was named for comparison is the candidate that the automatic model went on to choose."""
    return study.curves.chosen is not None and label.startswith(f"{study.model_label} (")


def models_tried(study: Findings) -> list[str]:
    """The labels of the model in use and, for the automatic model, of its other candidates."""
    return list(study.curves.candidates)


def ranking(study: Findings) -> dict[str, Point]:
    """By label and best first, each model at the advised size, or else the largest that all reached, if any."""
    curves = study.curves.models | {study.model_label: study.curves.all_points}
    by_size = {
        label: {point.size: point for point in points}
        for label, points in curves.items()
        if not _is_in_use(study, label)
    }
    shared = [size for size in by_size[study.model_label] if all(size in points for points in by_size.values())]
    if len(by_size) < 2 or not shared:
        return {}
    size = study.curves.advised.size if study.curves.advised.size in shared else shared[-1]
    points = {label: found[size] for label, found in by_size.items()}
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


def cost_of_choosing(study: Findings) -> str:
    """Empty unless the user said how many models they will try."""
    if (cost := study.selection) is None:
        return ""
    if cost.candidates == 1:
        return "With only one model there is nothing to choose, so no score is flattered and no tuning is needed."
    has_validation = study.strategy.name == "split" and study.chosen.validation > 0
    rows = f"{cost.choosing_rows:,} {'validation rows' if has_validation else 'rows by cross-validation'}"
    tolerance = amount(study.tolerance)
    # One figure could round a regret that misses the tolerance down to it.
    regret = amount(cost.regret, 2 if 0.7 * study.tolerance < cost.regret < 1.5 * study.tolerance else 1)
    said = [
        f"Choosing among {cost.candidates:,} models on {rows} picks one within about {regret} of the best in "
        f"{study.metric.label}, and flatters its score by up to about {amount(cost.optimism, 1)}."
    ]
    if cost.regret > study.tolerance:
        said.append(f"To come within {tolerance} of the best takes {holdout_words(study, cost.validation_rows)}.")
    if has_validation:
        said.append("Report the test's score.")
    elif study.strategy.test:
        said.append("Report the test's score. With that test, the tuning need not be nested.")
    elif cost.nested:
        said.append(
            "There is no test set, so the tuning must be nested: choose again inside each fold's training rows, and "
            "report the score of the outer folds."
        )
    else:
        said.append(f"That is under {tolerance}, too little to matter, so the tuning need not be nested.")
    return " ".join(said)
