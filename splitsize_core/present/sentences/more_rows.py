"""Sentences about whether more rows would help, and what they would buy."""

import math

from splitsize_core.present.sentences.extent import older_rows_hurt, window_words
from splitsize_core.present.sentences.models import overtaking
from splitsize_core.present.sentences.rounding import about, amount, with_range
from splitsize_core.present.sentences.schemes import scheme_words
from splitsize_core.present.sentences.vague import score_words
from splitsize_core.present.sentences.words import (
    baseline_words,
    capital,
    group_word,
    margin_words,
    rows_needed,
    size_words,
)
from splitsize_core.results.advice.more_data import MoreData
from splitsize_core.results.findings import Findings
from splitsize_core.stats.intervals.bands import Band, negated
from splitsize_core.wording import counted

# As a share of the score. A margin below this comes from a model that makes no errors, and is no guide to more rows.
_EXACT = 1e-5
MORE_DATA_QUESTION = "Would more data help?"
# A gain of so many times the smallest one that matters is a lot. By default, that is 0.02 of AUC.
_A_LOT = 4


def would(more: MoreData) -> str:
    """The verdict "yes" needs less certainty than an interval does, so it is hedged where the range includes a loss."""
    return "would probably" if more.verdict == "yes" and (more.expected_low or 0) < 0 else "would"


def _is_small_at_best(study: Findings) -> bool:
    most = study.doubling.expected_high
    return most is not None and most < _A_LOT * study.tolerance


def curve_finding(study: Findings) -> str:
    if study.window is not None:
        return f"Older rows hurt: train on {window_words(study)}"
    if not study.beats_guessing:
        return f"The model does not clearly beat {baseline_words(study)}"
    if study.doubling.verdict == "yes" and study.doubling.gain <= 0:
        return "More rows are forecast to help, though the last doubling did not"
    if study.doubling.verdict == "yes":
        return f"{capital(study.metric.label)} is still improving: more rows {would(study.doubling)} help"
    if study.doubling.verdict == "little":
        return f"{capital(study.metric.label)} is levelling off: more rows are unlikely to add much"
    if study.doubling.is_not_known:
        return "It is not known yet whether more rows would help"
    if _is_small_at_best(study):
        return "More rows would help a little at most"
    return "Too close to call: more rows may or may not help"


def enough(study: Findings) -> str:
    """Empty unless much fewer rows score as well, and that score is worth having."""
    largest, within, noun = study.curves.largest.size, amount(study.tolerance), group_word(study)
    if study.window is not None:
        return older_rows_hurt(study)
    if not (study.saves_rows and study.beats_guessing):
        return ""
    return (
        f"For quick experiments, {size_words(study.enough, noun)} are enough: they score within {within} of "
        f"{largest.rows:,} rows."
    )


def forecast_decides(study: Findings) -> bool:
    """A farthest forecast whose range reaches the baseline leaves open even whether the model is of any use."""
    _, _, *ends = study.forecast.iloc[-1]
    return all(study.metric.sign * (end - study.curves.baseline.mean) > 0 for end in ends)


def forecast_finding(study: Findings) -> str:
    rows, *band = study.forecast.iloc[-1]
    if not forecast_decides(study):
        return f"Even with {about(rows)} training rows, the model may not beat {baseline_words(study)}"
    if study.window is not None:
        return f"A longer history would not improve {study.metric.label}"
    return f"With {about(rows)} training rows, {study.metric.label} would be about {score_words(study, Band(*band))}"


def reaching(study: Findings, target: float) -> str:
    needed, goal = study.splits.rows_for_score(target), f"{study.metric.label} {target:g}"
    reach = about(study.splits.reach)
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


def more_data_answer(study: Findings) -> str:
    """The size of the gain from twice the rows, in a few words. It is hedged where the range allows much else."""
    more = study.doubling
    if study.window is not None:
        return "No, older rows hurt"
    if more.is_not_known or (gain := more.expected_band) is None:
        return "Not known yet"
    if more.verdict == "little":
        return "Hardly" if _is_small_at_best(study) else "Probably not"
    if more.verdict == "cannot tell":
        return "A little at most" if _is_small_at_best(study) else "Too close to call"
    size = "a lot" if gain.mean >= _A_LOT * study.tolerance else "a little"
    return f"Probably {size}" if gain.low < 0 else capital(size)


def last_doubling(study: Findings) -> str:
    step = study.doubling
    change, band = "improved", step.gain_band
    if step.gain < 0:
        change, band = "worsened", negated(band)
    return (
        f"As measured, going from {step.from_rows:,} to {step.to_rows:,} training rows {change} "
        f"{study.metric.label} by {with_range(band)}."
    )


def expected_gain(study: Findings, more: MoreData) -> str:
    subjects = f" ({counted(more.extra_groups, group_word(study))})" if more.extra_groups else ""
    extra = f"Another {more.extra_rows:,} {scheme_words(study.settings).extra_rows}{subjects}"
    if study.window is not None:
        return f"{extra} would not help, because the model does best on its latest {study.window.rows:,}."
    if study.lacks_largest_sizes:
        return "A forecast needs the largest training sizes, which have not been fitted."
    if (expected := more.expected_band) is None:
        return (
            f"{extra} are beyond a forecast's reach, which ends at {about(study.splits.reach)} rows in all: "
            "ten times the largest size measured."
        )
    if study.best_model.below_baseline(study.data.rows) and not more.expected_gain:
        return f"{extra} are not expected to make the model better than {baseline_words(study)}."
    if more.is_not_known:
        return f"{extra} may or may not help, as the model has not yet clearly beaten {baseline_words(study)}."
    if expected.high < study.tolerance / 10:
        return f"{extra} would leave {study.metric.label} as it is."
    if expected.mean < study.tolerance / 10:
        most = amount(expected.high, 1)
        return f"{extra} would most likely leave {study.metric.label} as it is, and improve it by at most {most}."
    gain = with_range(expected)
    if study.best_model.below_baseline(study.data.rows):
        return f"{extra} would put the model ahead of {baseline_words(study)} by about {gain}."
    only = "only " if more.verdict == "little" else ""
    return f"{extra} {would(more)} improve {study.metric.label} by {only}about {gain}."


def margin_after(study: Findings, more: MoreData) -> str:
    if not study.rows_narrow_the_margin:
        return ""
    before, after = margin_words(study, study.strategy.margin), margin_words(study, more.margin_after)
    return f"The margin would stay {before}." if before == after else f"The margin would go from {before} to {after}."


def doubling(study: Findings) -> list[str]:
    """What backs the verdict on more data. A linear model that does as well comes first, as it needs no new rows."""
    said = [
        older_rows_hurt(study),
        yardstick(study),
        expected_gain(study, study.doubling),
        overtaking(study),
        margin_after(study, study.doubling),
    ]
    return [*filter(None, said), f"A gain under {amount(study.tolerance)} counts as little."]


def yardstick(study: Findings) -> str:
    """Empty unless the linear model leads or matches."""
    linear = study.yardstick
    # Where older rows hurt, the two were compared on rows that should not be trained on.
    if linear is None or study.window is not None or linear.verdict == "behind":
        return ""
    lead = with_range(linear.lead_band)
    where = "here" if linear.rows == study.curves.largest.size.rows else f"on {linear.rows:,} training rows"
    if linear.verdict == "ahead":
        return f"A linear model beats {study.model_label} {where} by {lead}."
    if linear.verdict == "may be ahead":
        return f"A linear model may beat {study.model_label} {where}: it leads by {lead}, which may be chance."
    gap = f"leads by {lead}"
    if linear.lead < 0:
        gap = f"trails by {with_range(negated(linear.lead_band))}"
    return f"A linear model does about as well as {study.model_label} {where}: it {gap}."


def margin_options(study: Findings) -> dict[float, str]:
    """The smallest round margin that cross-validation meets today and the next two, each with the rows that it takes.

    Empty by time, where older rows would not make a period's score more exact.
    """
    margin = study.strategies.by_name["cv"].margin
    if study.curves.periods or not margin > _EXACT * abs(study.score.mean):
        return {}
    power = math.floor(math.log10(margin))
    ladder = [float(f"{step}e{power + shift}") for shift in (1, 0, -1) for step in (5, 2, 1)]
    first = max(place for place, each in enumerate(ladder) if each >= margin)
    options = {}
    for each in ladder[first : first + 3]:
        needed = study.file_rows_for(each, today=margin)
        takes = rows_needed(needed, study.layout.subjects_in(needed), noun=group_word(study))
        if each <= study.metric.widest_margin:
            options[each] = f"±{amount(each)} {'is met today' if margin <= each else f'takes {takes}'}"
    return options


def rows_to_measure(study: Findings) -> str:
    """The rows for the margin that the user chose, under the strategy in force, or else for three sensible margins."""
    if study.settings.margin is None:
        options = "; ".join(margin_options(study).values())
        return options and f"The margin of cross-validation depends on the rows in the file. {options}."
    margin, target = study.strategy.margin, study.target_margin
    if not study.gives_score(study.strategy):
        return ""
    if margin <= target:
        return f"There are enough rows to measure {study.metric.label} to ±{amount(target)}."
    if not study.rows_narrow_the_margin:
        return f"One horizon holds too few rows to measure {study.metric.label} to ±{amount(target)}."
    needed = study.file_rows_for(target, today=margin) if target else None
    subjects = None if needed is None else study.layout.subjects_in(needed)
    rows = rows_needed(needed, subjects, noun=group_word(study))
    return f"Measuring it this way to ±{amount(target)} would take a file of {rows}."
