"""What a study says, in plain text. The dashboard, the command and the report all show these."""

from typing import Any

from splitsize_core.advice.findings import Findings
from splitsize_core.advice.forecast import FORECAST_REACH
from splitsize_core.advice.rules_of_thumb import gholamy_share
from splitsize_core.advice.splits import Alternative, Split
from splitsize_core.advice.verdicts import Comparison, Match
from splitsize_core.curves.bands import Band
from splitsize_core.curves.evidence import Size
from splitsize_core.data import DataSummary
from splitsize_core.data.wording import counted
from splitsize_core.errors import Notice, gravest_first
from splitsize_core.modeling.metrics import Metric
from splitsize_core.output.numbers import about, amount, plus_minus, score, share, with_range
from splitsize_core.settings import LEAST_HOLDOUT_ROWS, LEAST_RARE_ROWS

MARK_NAMES = {"\t": "tab", " ": "space", ",": "comma", ";": "semicolon", ".": "point", "|": "pipe"}
CHOOSING_FLATTERS = "Choosing a model on all the rows, as this comparison does, flatters a later test slightly."


def headline(study: Findings) -> str:
    return split_sentence(study, study.chosen) if study.beats_guessing else _guessing(study)


def verdict(study: Findings) -> list[str]:
    """The headline, then what backs it."""
    lead = [] if study.beats_guessing else [_guessing(study)]
    return [*lead, split_sentence(study, study.chosen), precision(study), expectation(study)]


def split_sentence(study: Findings, split: Split) -> str:
    def rows(part: str) -> str:
        count = f"{getattr(split, part):,}{' rows' * (part == 'train')}"
        if split.groups:
            return f"{count} ({counted(split.groups[part], 'group')})"
        return f"{count} ({' to '.join(dict.fromkeys(split.dates[part]))})" if split.dates else count

    choose = f", choose the model on {rows('validation')}" if split.validation else ""
    rare = (
        f', of which {split.rare_rows:,} {"is" if split.rare_rows == 1 else "are"} "{study.rare_label}"'
        if study.rare_label
        else ""
    )
    return f"Train on {rows('train')}{choose} and test on {rows('test')}{rare}."


def precision(study: Findings) -> str:
    advice, margin = study.recommendation, study.chosen.margin
    measures = f"That test measures {study.metric.label} to {_against(margin, advice.target_margin)}."
    if study.adopted:
        return (
            f"{measures} You chose this split; the recommended one tests on {advice.test:,} rows, "
            f"for {plus_minus(advice.margin)}."
        )
    if advice.limited_by == "margin":
        if advice.rows_for_margin >= 0.9 * advice.test:
            return measures
        fewer = "Fewer" if advice.rows_for_margin < LEAST_HOLDOUT_ROWS / 2 else f"About {about(advice.rows_for_margin)}"
        return (
            f"{measures} {fewer} rows would give ±{amount(advice.target_margin)}, but so small a test set is fragile."
        )
    rows = rows_needed(advice.rows_for_margin, advice.groups_for_margin, advice.rare_rows_for_margin, study.rare_label)
    needs = f"For ±{amount(advice.target_margin)} it would need {rows}"
    if advice.limited_by == "score" and advice.rows_for_margin * (study.settings.parts - 1) < study.data.rows / 2:
        reason = "which would cost more in score than they gain in precision"
    elif study.settings.max_holdout and advice.limited_by == "cap":
        reason = "more than your limit allows"
    else:
        reason = "which this file cannot spare"
    scope = "Testing on all five periods" if study.curves.periods else "Cross-validation on all rows"
    instead = f" {scope} gives {plus_minus(advice.cross_validation_margin)}."
    return f"{measures} {needs}, {reason}." + instead * (advice.cross_validation_margin < 0.9 * margin)


def _against(margin: float, target: float) -> str:
    """A margin that misses its target must not read as if it met it, nor the other way round."""
    shown = float(plus_minus(margin)[1:].replace(",", ""))
    agrees = (shown <= float(amount(target).replace(",", ""))) == (margin <= target)
    return plus_minus(margin) if agrees else f"±{amount(margin, 3)}"


def margin_outcome(study: Findings) -> str:
    advice = study.recommendation
    reason = {
        "margin": "which meets the margin wanted",
        "score": "and a larger one would cost more in score than it gains in precision",
        "cap": "and it is as large as a hold-out may be",
    }[advice.limited_by]
    margin = _against(advice.margin, advice.target_margin)
    return f"The recommended test set has {advice.test:,} rows. Its margin is {margin}, {reason}."


def rows_needed(rows: int, groups: int | None, rare_rows: int | None, rare_label: str | None) -> str:
    if groups:
        return f"about {about(rows)} rows ({about(groups)} groups)"
    return f"about {about(rows)} rows" + (f' ({about(rare_rows)} of them "{rare_label}")' if rare_rows else "")


def measured_score(metric: Metric, band: Band, rows: int, model: str | None) -> str:
    whose = "" if model is None else f' for "{model}"'
    return f"On these {rows:,} rows, {metric.label} is {with_range(band)}{whose}."


def expectation(study: Findings) -> str:
    split = study.chosen
    expected = Band(split.expected_score, split.expected_low, split.expected_high)
    projected = f" That is projected from fits on up to {study.curves.main[-1].size.rows:,} rows." * split.projected
    return (
        f"Expect the test to show {study.metric.label} {with_range(expected)}, against "
        f"{score(study.curves.baseline.mean, expected.margin)} with no model.{projected}"
    )


def _guessing(study: Findings) -> str:
    does = "does worse than" if study.over_baseline.high < 0 else "is not clearly better than"
    return (
        f"{study.model_label} {does} guessing here, and no split will change that: {study.metric.label} "
        f"{with_range(study.score)}, against {score(study.curves.baseline.mean, study.score.margin)} with no model."
    )


def size_words(size: Size) -> str:
    if size.groups:
        return f"{size.rows:,} rows ({counted(size.groups, 'group')})"
    return f"{size.rows:,} rows ({amount(size.days)} days)" if size.days else f"{size.rows:,} rows"


def curve_finding(study: Findings) -> str:
    if not study.beats_guessing:
        return "The model does not clearly beat guessing"
    if study.more_data.verdict == "yes":
        return f"{capital(study.metric.label)} is still improving: more rows would help"
    if _saves_rows(study) or study.more_data.verdict == "little":
        return f"{capital(study.metric.label)} levels off by {study.enough.rows:,} training rows"
    return "Too close to call: more rows may or may not help"


def _saves_rows(study: Findings) -> bool:
    return study.enough.rows <= 0.75 * study.curves.main[-1].size.rows


def enough(study: Findings) -> str:
    largest, within = study.curves.main[-1].size, amount(study.tolerance)
    if not _saves_rows(study):
        return f"A much smaller training set could lose more than {within} in score against {size_words(largest)}."
    return (
        f"For quick experiments, {size_words(study.enough)} are enough: they score within {within} of "
        f"{largest.rows:,} rows."
    )


def more_data_answer(study: Findings) -> str:
    return {
        "yes": "Yes, more data would help.",
        "little": "More data would help little.",
        "cannot tell": "This data cannot tell whether more would help.",
    }[study.more_data.verdict]


def last_doubling(study: Findings) -> str:
    step = study.more_data
    return (
        f"Going from {step.from_rows:,} to {step.to_rows:,} training rows improved {study.metric.label} by "
        f"{with_range(Band(step.gain, step.low, step.high))}; a gain under {amount(study.tolerance)} counts as little."
    )


def forecast_finding(study: Findings) -> str:
    rows, *band = study.forecast.iloc[-1]
    return f"With {about(rows)} training rows, {study.metric.label} would be about {with_range(Band(*band))}"


def reaching(study: Findings, target: float) -> str:
    needed, goal = study.splits.rows_for_score(target), f"{study.metric.label} {target:g}"
    reach = about(FORECAST_REACH * study.curves.main[-1].size.rows)
    if needed.fewest is None:
        return f"Not by more rows alone: even {reach} training rows are unlikely to reach {goal}."
    if needed.most is None:
        likely = f"most likely about {about(needed.likely)}" if needed.likely else "and most likely more than that"
        return f"{capital(goal)} needs from {about(needed.fewest)} to over {reach} training rows, {likely}."
    if about(needed.fewest) == about(needed.most):
        return f"{capital(goal)} needs at most about {about(needed.most)} training rows."
    return (
        f"{capital(goal)} needs {about(needed.fewest)} to {about(needed.most)} training rows, "
        f"most likely about {about(needed.likely or needed.most)}."
    )


def alternative(study: Findings, other: Alternative) -> str:
    advice, cost = study.recommendation, other.score_given_up
    rare = f' ({other.rare_rows:,} of them "{study.rare_label}")' if study.rare_label else ""
    tests = (
        f"{other.name} trains on {other.train:,} rows and tests on {other.test:,}{rare}. It measures "
        f"{study.metric.label} to {plus_minus(other.margin)}, against {plus_minus(advice.margin)} for the "
        "recommended split,"
    )
    if abs(cost) < study.tolerance / 10:
        trade = "and scores about the same."
    else:
        trade = f"and {'gives up' if cost > 0 else 'gains'} about {amount(abs(cost), 1)} in score."
    unchosen = " It keeps no rows for choosing between models." * (not other.validation and advice.validation > 0)
    return f"{tests} {trade}{unchosen}"


def tradeoff_finding(study: Findings) -> str:
    return {
        "margin": f"{study.recommendation.test:,} test rows are precise enough; the rest can train",
        "score": f"Past {study.recommendation.test:,} test rows, precision costs more score than it is worth",
        "cap": f"The margin is still shrinking at the limit of {study.recommendation.test:,} test rows",
    }[study.recommendation.limited_by]


def comparison(study: Findings, other: Comparison) -> list[str]:
    last = other.differences[-1]
    gain = Band(last.mean, last.low, last.high)
    at = f"On {last.rows:,} training rows, "
    found = [at + two_models(study.metric, other.model, study.model_label, gain, other.rows_to_tell_apart)]
    if match := other.match:
        found.insert(0, f"{matching(match)}.")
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


def two_models(metric: Metric, first: str, second: str, gain: Band, rows: int | None) -> str:
    """`gain` is how much better the first is."""
    if gain.mean < 0:
        first, second, gain = second, first, Band(-gain.mean, -gain.high, -gain.low)
    leads = f"{first} leads {second} by {with_range(gain)} in {metric.label}."
    if rows is None:
        return f"{leads} That may be chance: this data cannot tell them apart."
    return f"{leads} Telling them apart takes about {about(rows)} validation rows."


def paper_here(study: Findings, safety: float) -> list[str]:
    if study.spreads is None:
        return ["This study cannot be set beside the paper: it has only one fit for each period, or no errors."]
    refit, holdout = study.spreads
    return [
        f"The paper takes the two errors to be equal for equal rows. Here, as SD·√rows, the spread between refits is "
        f"{amount(refit)} and the test noise is {amount(holdout)}.",
        f"By the same argument, {share(round(gholamy_share(safety, refit, holdout), 2))} of the rows would train. The "
        f"recommendation trains on {share(round(study.recommendation.train / study.data.rows, 2))}.",
        "That is an analogy, not advice. The argument counts only how much results vary. It leaves out the score "
        "lost by training on fewer rows, so its share can be far too low.",
    ]


def metric_meaning(metric: Metric) -> str:
    return f"{capital(metric.label)} is {metric.meaning}."


def data_sentence(data: DataSummary) -> str:
    dropped = f" ({data.rows_dropped:,} of {data.rows_read:,} dropped)" if data.rows_dropped else ""
    target = f', to predict "{data.target}" ({data.task})' if data.target else ""
    return f"{data.name}: {data.rows:,} rows{dropped} and {counted(len(data.features), 'feature')}{target}."


def reading_sentence(reading: dict[str, Any]) -> str:
    found = [
        f"{name.replace('_', ' ')}: {MARK_NAMES.get(value, value)}"
        for name, value in reading.items()
        if value is not None
    ]
    return f"Read with {', '.join(found)}."


def method(study: Findings) -> str:
    curves, level = study.curves, share(study.settings.confidence)
    fits = sum(point.fits for point in curves.main)
    sizes = f"{study.model_label} was fitted {fits:,} times, at {len(curves.main)} training sizes"
    how = study.scheme.how_scored.format(level=level, rows=curves.scored_rows, folds=study.record.evidence.folds)
    return (
        f"{sizes}, {how} The test margin comes from resampling the held-out predictions. The hold-outs grow until "
        "they reach the margin wanted, cost more in score than they gain in precision, or meet their limit."
    )


def time_estimate(seconds: float) -> str:
    """
    >>> time_estimate(12), time_estimate(400)
    ('about 10 seconds', 'about 7 minutes')
    """
    if seconds < 90:
        return f"about {5 * round(seconds / 5)} seconds" if seconds > 4 else "a few seconds"
    return f"about {about(seconds / 60)} minutes" if seconds < 90 * 60 else f"about {about(seconds / 3_600)} hours"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def notices(study: Findings) -> tuple[Notice, ...]:
    """The data's and the run's notices, with those that follow from the result."""
    found = []
    if not study.beats_guessing:
        found.append(Notice("no_better_than_guessing", _guessing(study), severity="grave"))
    if not study.record.evidence.complete:
        message = "The study was cancelled, so this rests on the fits that had finished. Run it again to complete it."
        found.append(Notice("cancelled", message, severity="warning"))
    found += study.scheme.caveats
    if (rare := study.chosen.rare_rows) is not None and rare < LEAST_RARE_ROWS / 2:
        message = (
            f'The test set has only {counted(rare, "row")} of "{study.rare_label}", so its score will be rough. '
            "Cross-validation suits this data better."
        )
        found.append(Notice("few_rare_rows", message, severity="warning"))
    if study.comparisons:
        found.append(Notice("model_choice", CHOOSING_FLATTERS))
    return gravest_first([*found, *study.record.notices])


def open_warnings(study: Findings) -> list[Notice]:
    """What must stand beside the verdict, which itself already says if the model is no better than guessing."""
    return [each for each in notices(study) if each.severity != "info" and each.code != "no_better_than_guessing"]
