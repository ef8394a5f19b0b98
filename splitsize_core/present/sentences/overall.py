"""The verdict, the notices, and the account of the data and the method."""

from typing import Any

from splitsize_core.datasets.dataset import DataSummary
from splitsize_core.datasets.time_to_event import within_words
from splitsize_core.errors import Notice, gravest_first
from splitsize_core.present.sentences.behaviour import calibration_notices
from splitsize_core.present.sentences.claims import claim, segments
from splitsize_core.present.sentences.decided import by_row_unless_said, decided, lost_rows
from splitsize_core.present.sentences.extent import older_rows_hurt, reach
from splitsize_core.present.sentences.models import (
    CHOOSING_FLATTERS,
    better_model_notices,
    cost_of_choosing,
    model_name,
    model_words,
    winner,
)
from splitsize_core.present.sentences.outlook import (
    in_new_areas,
    outlook,
    overall,
    own_mean_notices,
    with_new_areas,
    worst_score,
)
from splitsize_core.present.sentences.reliance import column_question, rests_on
from splitsize_core.present.sentences.rounding import share
from splitsize_core.present.sentences.schemes import scheme_words
from splitsize_core.present.sentences.single_split import expectation, measures, precision
from splitsize_core.present.sentences.strategy import (
    second_line,
    strategy_precision,
    strategy_reason,
    strategy_sentence,
)
from splitsize_core.present.sentences.vague import score_words
from splitsize_core.present.sentences.words import (
    MARK_NAMES,
    against_baseline,
    baseline_score,
    baseline_words,
    capital,
    counts_for,
    use_the_baseline,
)
from splitsize_core.results.findings import Findings
from splitsize_core.settings import LEAST_RARE_ROWS
from splitsize_core.wording import counted, quoted

PARTIAL = "Partial result: the study was cancelled, so this rests on the fits that had finished."
_MOST_NAMED = 8


def headline(study: Findings) -> str:
    return strategy_sentence(study, study.strategy) if study.beats_guessing else guessing(study)


def verdict(study: Findings) -> list[str]:
    """The answer, what the study decided by itself, and the warnings that are still open."""
    warnings = (f"Warning: {notice.message}" for notice in open_warnings(study) if notice.code != "cancelled")
    return [sentence for sentence in (*answer(study), decided(study), *warnings) if sentence]


def answer(study: Findings) -> list[str]:
    """The headline, then what backs it."""
    said = [] if study.complete else [PARTIAL]
    if not study.beats_guessing:
        said.append(guessing(study))
    said += [strategy_sentence(study, study.strategy), reach(study), older_rows_hurt(study)]
    if (data := study.data).follow_up and data.within:
        said += [f"The score is for the event {within_words(data.follow_up, data.within)}.", lost_rows(study)]
    if study.strategy.name == "split":
        said += [precision(study), second_line(study), expectation(study)]
    else:
        said += [strategy_precision(study), second_line(study), strategy_reason(study)]
        said.append("" if outlook(study) else measured(study))
    said += [
        overall(study),
        outlook(study),
        worst_score(study),
        by_row_unless_said(study),
        in_new_areas(study),
        counts_for(study.data),
    ]
    said += [rests_on(study) if study.strong_columns else "", cost_of_choosing(study)]
    return [sentence for sentence in (*said, winner(study), *claim(study), segments(study)) if sentence]


def provisional(study: Findings) -> str:
    return (
        f"Provisional: this rests on training sizes up to {study.curves.largest.size.rows:,} rows. "
        "The score usually rises as the larger ones come in."
    )


def measured(study: Findings) -> str:
    return (
        f"On {study.curves.advised.size.rows:,} training rows, {model_name(study)} reaches {study.metric.label} "
        f"{score_words(study, study.score)}, {against_baseline(study)}."
    )


def columns_left_out(data: DataSummary) -> str:
    """Empty where every column is used."""
    named = [f"{quoted(name)} ({reason})" for name, reason in list(data.excluded.items())[:_MOST_NAMED]]
    if others := len(data.excluded) - len(named):
        named.append(counted(others, "other column"))
    return f"Not used to predict: {', '.join(named)}." if named else ""


def guessing(study: Findings) -> str:
    if cause := threshold_cause(study):
        return cause.message
    does = "does worse than" if study.over_baseline.high < 0 else "is not clearly better than"
    return (
        f"{model_words(study)} {does} {baseline_words(study)} here, and no split will change that: "
        f"{study.metric.label} {score_words(study, study.score)}, against "
        f"{baseline_score(study)}. {capital(use_the_baseline(study))}"
    ).strip()


def threshold_cause(study: Findings) -> Notice | None:
    return next((notice for notice in study.record.notices if notice.code == "threshold_flags_few"), None)


def data_sentence(data: DataSummary) -> str:
    dropped = f" ({data.rows_dropped:,} of {data.rows_read:,} dropped)" if data.rows_dropped else ""
    target = f', to predict "{data.target}" ({data.task})' if data.target else ""
    worth = f", which by their weights count for {data.effective_rows:,.0f}," if data.is_weighted else ""
    return f"{data.name}: {data.rows:,} rows{dropped}{worth} and {counted(len(data.features), 'feature')}{target}."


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
    sizes = f"{model_words(study)} was fitted {fits:,} times, at {len(curves.main)} training sizes"
    how = scheme_words(study.settings).how_scored.format(
        level=level, rows=curves.scored_rows, folds=study.record.evidence.folds
    )
    return (
        f"{sizes}, {how} A test's margin comes from resampling the held-out predictions. One split is advised "
        "where it reaches the margin wanted at little cost in score, then cross-validation with a test set, and "
        "otherwise cross-validation on all rows."
    )


def notices(study: Findings) -> tuple[Notice, ...]:
    """The data's and the run's notices, with those that follow from the result."""
    found = []
    if not study.beats_guessing and not threshold_cause(study):
        found.append(Notice("no_better_than_guessing", guessing(study), severity="grave"))
    if not study.complete:
        message = f"{PARTIAL} Run it again to complete it."
        found.append(Notice("cancelled", message, severity="warning"))
    found += [*scheme_words(study.settings).caveats, *better_model_notices(study), *own_mean_notices(study)]
    found += calibration_notices(study, has_skill=study.beats_guessing)
    split = study.strategies.test_split(study.strategy.name)
    if split is not None and not study.gives_score(study.strategy):
        message = f"The test set {measures(study, split)}. Cross-validate on all rows, or hold out more of them."
        found.append(Notice("few_rare_rows", message, severity="grave"))
    elif split is not None and (rare := split.rare_rows) is not None and rare < LEAST_RARE_ROWS / 2:
        message = (
            f"The test set has only {counted(rare, 'row')} with {study.rare_label}, so its score will be rough. "
            "Cross-validation on all rows suits this data better."
        )
        found.append(Notice("few_rare_rows", message, severity="warning"))
    if study.predicted_at is not study.curves.advised:
        message = (
            f"The hold-out curve and the segments come from models trained "
            f"on {study.predicted_at.size.rows:,} rows. Run it again to have them at the largest size."
        )
        found.append(Notice("saved_at_smaller_size", message))
    if question := column_question(study):
        found.append(question)
    if study.comparisons:
        found.append(Notice("model_choice", CHOOSING_FLATTERS))
    return gravest_first([*found, *(with_new_areas(study, each) for each in study.record.notices)])


def open_warnings(study: Findings) -> list[Notice]:
    """What must stand beside the verdict, which itself already says if the model is no better than guessing."""
    return [each for each in notices(study) if each.severity != "info" and each.code != "no_better_than_guessing"]
