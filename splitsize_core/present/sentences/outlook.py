"""Sentences about the score to expect in the next period, at one new site or in one new area."""

from dataclasses import replace

from splitsize_core.checks.dependence.subjects import LEAST_SITE_ROWS
from splitsize_core.errors import Notice, Remedy
from splitsize_core.present.sentences.extent import distance
from splitsize_core.present.sentences.models import model_name
from splitsize_core.present.sentences.rounding import places_for, places_in, rounded, share
from splitsize_core.present.sentences.vague import decides_nothing, score_words
from splitsize_core.present.sentences.words import against_baseline, capital, like_the_score
from splitsize_core.results.advice.outlook import HeldOutScore, is_against_own_mean, source_of_rows, worst_of
from splitsize_core.results.findings import Findings
from splitsize_core.results.score_findings import ScoreFindings
from splitsize_core.wording import joined, plural_of, quoted


def outlook_score(study: Findings, value: float) -> str:
    """To about two figures even where the range is wide, so that one site can be told from another."""
    shown = study.outlook.band if study.outlook else study.score
    size = max(abs(shown.mean), min(abs(shown.low), abs(shown.high)))
    places = max(places_in(shown), places_for(size / 10))
    return rounded(value, min(places, 0) if abs(value) > max(10 * size, 10) else places)


def where_used(study: Findings) -> str:
    """As in "in the next period" or "for one new hospital"."""
    if study.scheme.outlook_unit == "period":
        return "in the next period"
    return f"{'in' if study.scheme.outlook_unit == 'area' else 'for'} one new {study.unit_word}"


def held_out_words(study: Findings) -> str:
    return f"{len(study.held_out_scores):,} held-out {plural_of(study.unit_word)}"


def has_a_range(study: Findings) -> bool:
    """Whether there is an outlook that is worth showing."""
    return study.outlook is not None and not decides_nothing(study, study.outlook.band)


def no_promise(study: Findings) -> str:
    return f"the {held_out_words(study)} differ too much to promise any {study.metric.label} {where_used(study)}"


def outlook(study: Findings) -> str:
    """The range for one new score or, from two or three sites, their own scores. Empty without either."""
    label, scores = study.metric.label, study.held_out_scores
    if (found := study.outlook) is not None:
        if not has_a_range(study):
            return f"{capital(no_promise(study))}."
        mean, low, high = (outlook_score(study, value) for value in (found.mean, found.low, found.high))
        sure = share(study.settings.confidence)
        # Guessing too scores well in a typical group, so that figure would pass for skill where there is none.
        expected = f"about {mean}:" if study.beats_guessing else "anywhere from"
        return f"{capital(where_used(study))}, expect {label} {expected} {low} to {high} ({sure} sure)."
    if len(scores) < 2:
        return ""
    *others, last = (outlook_score(study, value) for value in sorted(each.mean for each in scores))
    return (
        f"The {held_out_words(study)} score {', '.join(others)} and {last}, and so few cannot promise any score "
        f"{where_used(study)}."
    )


def overall(study: Findings) -> str:
    """The score that `outlook` stands beneath. Empty where that is."""
    if not outlook(study):
        return ""
    score = f"{study.metric.label} {score_words(study, study.score)}"
    return f"Overall, {model_name(study)} scores {score}, {against_baseline(study)}."


def worst_score(study: Findings) -> str:
    """Empty where `outlook` is."""
    if not outlook(study):
        return ""
    worst = worst_of(study.held_out_scores, study.metric)
    return f"The worst {study.unit_word}, {_name(study, worst)}, scores {outlook_score(study, worst.mean)}."


def overall_and_worst(study: Findings) -> str:
    return f"{overall(study)} {worst_score(study)}".strip()


def _name(study: Findings, score: HeldOutScore) -> str:
    return score.name if study.scheme.outlook_unit == "period" else quoted(score.name)


def worst_finding(study: Findings) -> str:
    worst = worst_of(study.held_out_scores, study.metric)
    return (
        f"The worst of {held_out_words(study)} is {_name(study, worst)}, with {study.metric.label} "
        f"{outlook_score(study, worst.mean)}"
    )


def by_row(study: Findings) -> str:
    """Empty for a study by row."""
    if (found := study.by_row) is None:
        return ""
    said = f"A split by row would show {like_the_score(study, found.mean)}"
    if not study.by_row_flatters:
        return f"{said}."
    seen = "the neighbours of rows" if study.settings.division == "blocks" else plural_of(study.unit_word)
    return f"{said}, because it tests on {seen} that the model has already seen."


def in_new_areas(study: Findings) -> str:
    """Empty unless the study is by row and has coordinates."""
    if (found := study.new_areas) is None:
        return ""
    score = f"about {rounded(found.score.mean, places_in(found.score))}"
    if found.training_rows:
        score += f", measured with {found.training_rows:,} training rows"
    areas = f"areas {distance(found.km)} wide"
    if found.agrees:
        return f"Holding out whole {areas} gives much the same {study.metric.label} as a split by row: {score}."
    worse = f"In new {areas}, expect a worse {study.metric.label}: {score}."
    return f"The split by row is for filling in between the sampled places. {worse}"


def new_areas_clause(study: Findings) -> str:
    """To end the sentence under the card's number. Empty where `in_new_areas` is."""
    if (found := study.new_areas) is None:
        return ""
    score = rounded(found.score.mean, places_in(found.score))
    return f", {'and' if found.agrees else 'but'} about {score} in new areas"


def with_new_areas(study: Findings, notice: Notice) -> Notice:
    """The question about coordinates, once both scores are known. Any other notice stays as it is."""
    if notice.code != "possible_place" or study.new_areas is None:
        return notice
    # The first remedy is for the pair of columns that was measured, and so repeats the measurement.
    first, *others = notice.remedies
    notice = replace(
        notice, remedies=(replace(first, changes=first.changes | {"area_km": study.new_areas.km}), *others)
    )
    columns = f"{joined(map(quoted, notice.columns))} hold places."
    if study.new_areas.agrees:
        return replace(notice, message=f"{columns} {in_new_areas(study)}", severity="info")
    by_row = f"By row, {study.metric.label} is {rounded(study.score.mean, places_in(study.score))}."
    return replace(notice, message=f"{columns} {by_row} {in_new_areas(study)}")


def outlook_limits(study: Findings) -> str:
    """How to read the outlook and its chart, or why there is none. Empty for a study by row."""
    said, scores = _range_limits(study), [each.mean for each in study.held_out_scores]
    if study.sites and (unscored := study.curves.scored_units - len(study.sites)):
        verb = "has" if unscored == 1 else "have"
        said += f" {unscored:,} more {verb} too few rows or only one outcome, and so no score."
    word = study.unit_word
    if any(site.variance_share is not None for site in study.record.evidence.sites):
        said += (
            f" Each {word}'s R² divides its squared error by the variance of all rows, so it is on the same scale as "
            "the overall score."
        )
    elif is_against_own_mean(scores, study.score.mean, study.metric):
        said += f" {own_mean(word)}"
    elif len(scores) > 1 and not min(scores) <= study.score.mean <= max(scores):
        said += (
            f" The overall score also depends on how the {plural_of(word)} differ from one another, so it can lie "
            f"beyond every single {word}'s score."
        )
    return said.strip()


def own_mean(part: str) -> str:
    return (
        f"One {part}'s R² compares the model with that {part}'s own mean, which is not known in advance, so it can be "
        "far below the overall R², and below 0. MAE is easier to read here."
    )


def segments_own_mean(study: ScoreFindings) -> str:
    """Empty unless a segment's R² is far below the whole's."""
    scores = [each.mean for each in study.segments if each.mean is not None]
    return own_mean("segment") if is_against_own_mean(scores, study.score.mean, study.metric) else ""


def own_mean_notices(study: Findings) -> list[Notice]:
    """Offers MAE where the R² of a segment or a period is far below the whole's."""
    periods = [each.mean for each in study.held_out_scores if study.curves.periods]
    of_periods = own_mean("period") if is_against_own_mean(periods, study.score.mean, study.metric) else ""
    if not (message := segments_own_mean(study) or of_periods):
        return []
    # A claim, a margin and a tolerance are in the old metric's units.
    changes = {"metric": "mae", "claim": None, "margin": None, "tolerance": None}
    return [Notice("r2_against_own_mean", message, remedies=(Remedy("Score by MAE", changes),))]


def _range_limits(study: Findings) -> str:
    word, words = study.unit_word, plural_of(study.unit_word)
    if study.outlook is None:
        # Where not even a split by row was measured, the reason is not known.
        if study.held_out_scores or study.by_row is None or study.curves.periods or not study.scheme.outlook_unit:
            return ""
        return (
            f"There is no range for one new {word}, because most rows are in {words} that are too small, or too "
            f"uniform in the target, to have a score of their own. A score takes at least {LEAST_SITE_ROWS} rows."
        )
    if not has_a_range(study):
        return (
            "The last period is also the test, so tune nothing on its score."
            if study.scored_its_test and study.strategy.test
            else ""
        )
    said = (
        f"The range is for one {word}, so it is wider than the band of the training curve, which is for the mean over "
        f"many {words}. It rests on {held_out_words(study)}"
    )
    if study.scored_its_test and study.strategy.test:
        return f"{said}. The last of them is also the test period, so tune nothing on its score."
    if study.curves.periods:
        return f"{said}."
    if study.layout.has_few_groups:
        return f"{said}, and so few can promise little: a new {word} may be unlike all of them."
    return f"{said}, each of {LEAST_SITE_ROWS} rows or more."


def same_or_more_sites(study: Findings) -> str:
    """Empty where rows belong to no sites or subjects, or where the study did not measure it."""
    words = plural_of(study.unit_word)
    if study.layout.has_few_groups:
        return f"So few {words} cannot tell whether more {words} would help more than more rows from the same ones."
    if study.record.evidence.lead_of_more_sites is None:
        return ""
    return {
        "sites": f"Rows from more {words} help more than as many rows from the same {words}.",
        "either": f"Rows from the same {words} help about as much as rows from more {words}.",
        None: f"This file cannot tell whether more {words} would help more than more rows from the same ones.",
    }[source_of_rows(study.record.evidence, study.tolerance, study.settings.confidence)]


def worst_segment(study: Findings) -> str:
    """Without its full stop, so that it can be a chart's title. Empty where fewer than two segments have a score."""
    if len(scores := study.scored_segments) < 2:
        return ""
    worst, whole = worst_of(scores, study.metric), outlook_score(study, study.predicted_at.mean)
    return (
        f"{capital(study.metric.label)} is {whole} overall, and {outlook_score(study, worst.mean)} in the worst "
        f"segment, {study.settings.segment} = {worst.name}"
    )
