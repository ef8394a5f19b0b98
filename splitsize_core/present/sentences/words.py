"""Small pieces that many sentences share."""

from string import Template

from splitsize_core.checks.dependence.subjects import subject_word
from splitsize_core.datasets.dataset import DataSummary
from splitsize_core.datasets.time_to_event import within_words
from splitsize_core.engine.curves.evidence import Size
from splitsize_core.present.sentences.rounding import about, amount, places_in, plus_minus, rounded
from splitsize_core.present.sentences.vague import is_off_the_scale
from splitsize_core.results.findings import Findings
from splitsize_core.results.score_findings import ScoreFindings
from splitsize_core.settings import PROFIT
from splitsize_core.splitting.periods import LAST_SEASON, LAST_VALUE, SERIES_MEAN
from splitsize_core.splitting.schemes.scheme import NO_MODEL
from splitsize_core.stats.intervals.bands import Band
from splitsize_core.stats.metrics import Metric
from splitsize_core.wording import class_words, counted, plural_of, quoted

MARK_NAMES = {"\t": "tab", " ": "space", ",": "comma", ";": "semicolon", ".": "point", "|": "pipe"}
_BILLION = 10**9


def margin_against(margin: float, target: float) -> str:
    """A margin that misses its target must not read as if it met it, nor the other way round."""
    shown = float(plus_minus(margin)[1:].replace(",", ""))
    agrees = (shown <= float(amount(target).replace(",", ""))) == (margin <= target)
    return plus_minus(margin) if agrees else f"±{amount(margin, 3)}"


def margin_words(study: ScoreFindings, margin: float) -> str:
    return "over ±1" if is_off_the_scale(study, margin) else margin_against(margin, study.target_margin)


def group_word(study: ScoreFindings) -> str:
    """What one group of rows is called, such as "hospital" where the group column is `hospital_id`."""
    return "area" if study.layout.areas else subject_word(study.settings.group or "")


def rows_word(study: ScoreFindings) -> str:
    """Scores with no target are of items."""
    return "items" if study.data.target is None else "rows"


def counts_for(data: DataSummary) -> str:
    """Empty where every row counts equally."""
    if not data.is_weighted:
        return ""
    rows = f"{data.rows:,} {'items' if data.target is None else 'rows'}"
    return f"As their weights differ, the {rows} count for as much as {data.effective_rows:,.0f} of equal weight."


def rows_needed(
    rows: int | None,
    groups: int | None = None,
    rare_rows: int | None = None,
    rare_label: str | None = None,
    noun: str = "subject",
    unit: str = "rows",
) -> str:
    """So large a number only says that the search for it gave up."""
    if rows is None or rows > _BILLION:
        return f"more {unit} than anyone could collect"
    if groups:
        return f"about {about(rows)} {unit} ({about(groups)} {plural_of(noun)})"
    return f"about {about(rows)} {unit}" + (f" ({about(rare_rows)} of them with {rare_label})" if rare_rows else "")


def holdout_words(study: ScoreFindings, rows: int | None) -> str:
    """A test set's rows, with its subjects or its rows of the rarest class."""
    layout = study.layout
    return rows_needed(
        rows,
        layout.subjects_in(rows or 0),
        layout.rare_rows_in(rows or 0),
        study.rare_label,
        group_word(study),
        rows_word(study),
    )


def at_least_sound(study: ScoreFindings, rows: int | None) -> str:
    """The rows that a formula asks for, with the floor that every hold-out has where they fall below it."""
    least = study.layout.least_test_rows
    if rows is None or rows >= least:
        return holdout_words(study, rows)
    return f"no more than the smallest sound hold-out, {holdout_words(study, least)}"


def size_words(size: Size, noun: str = "subject") -> str:
    if size.groups:
        return f"{size.rows:,} rows ({counted(size.groups, noun)})"
    return f"{size.rows:,} rows ({amount(size.days)} days)" if size.days else f"{size.rows:,} rows"


def event_words(data: DataSummary) -> str:
    """The positive class with its column, and with its time limit if it has one."""
    limit = f" {within_words(data.follow_up, data.within)}" if data.follow_up and data.within else ""
    return class_words(data.target, data.positive) + limit


def metric_meaning(metric: Metric, data: DataSummary | None = None) -> str:
    """With `data`, it names the file's own target and positive class in place of general words."""
    target = quoted(data.target) if data and data.target else None
    if target and data and data.exposure:
        target += f" per unit of {quoted(data.exposure)}"
    case = event_words(data) if data and data.positive is not None else None
    meaning = Template(metric.meaning).safe_substitute(
        one_above_another=f"a row with {case} above a row without"
        if case
        else "a case of a class above one outside it",
        cases=f"rows with {case}" if case else "real cases",
        variation=f"the variation in {target}" if target else "the target's variation",
        units=f"the units of {target}" if target else "the target's units",
    )
    return f"{capital(metric.label)} is {meaning}."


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


def like_the_score(study: Findings, value: float) -> str:
    return rounded(value, places_in(study.score))


def baseline_score(study: Findings, beside: Band | None = None) -> str:
    """Rounded like the range that it stands beside, which by default is the score's."""
    return rounded(study.curves.baseline.mean, places_in(beside or study.score))


def against_baseline(study: Findings, beside: Band | None = None) -> str:
    return f"against {baseline_score(study, beside)} for {baseline_words(study)}"


def use_the_baseline(study: Findings) -> str:
    """The end of a sentence. Empty unless the model loses to a forecast that needs no model."""
    needed = {
        LAST_VALUE: "the latest value that is known when the forecast is made",
        LAST_SEASON: "the value one season earlier",
        SERIES_MEAN: "each series' average so far",
    }.get(study.curves.baseline_name)
    if needed is None or not study.loses_to_baseline:
        return ""
    return f"use that baseline instead, or give the model features from the past, such as {needed}."


def baseline_words(study: Findings) -> str:
    name = study.curves.baseline_name
    if name == NO_MODEL and study.metric.name == PROFIT:
        return "acting on every case" if study.curves.baseline.mean > 0 else "acting on no case"
    return {NO_MODEL: "guessing", SERIES_MEAN: "each series' own average"}.get(name, f"repeating the {name}")
