"""A manager's three questions, answered as they open the dashboard, the summary and the report."""

from typing import NamedTuple

from splitsize_core.datasets.time_to_event import within_words
from splitsize_core.present import sentences
from splitsize_core.present.sentences.decided import lost_rows
from splitsize_core.present.sentences.outlook import has_a_range, no_promise
from splitsize_core.present.sentences.rounding import places_in, rounded, share
from splitsize_core.present.sentences.vague import decides_nothing
from splitsize_core.present.sentences.words import counts_for, use_the_baseline
from splitsize_core.results.findings import Findings


class Answer(NamedTuple):
    question: str
    figure: str
    """A few words or a number, to be set large."""
    sentence: str
    further: tuple[str, ...]
    """Lines to set smaller beneath it. The three answers have at most one each."""
    details: tuple[str, ...] = ()
    """What backs it. This stands below the charts, so that the cards can be read at a glance."""


def three_answers(study: Findings) -> tuple[Answer, Answer, Answer]:
    return _how_to_evaluate(study), _how_good(study), _more_data(study)


def _said(*lines: str) -> tuple[str, ...]:
    return tuple(line for line in lines if line)


def _how_to_evaluate(study: Findings) -> Answer:
    strategy, split = study.strategy, study.chosen
    figure = sentences.STRATEGY_NAMES[strategy.name]
    if strategy.name == "split":
        figure = f"Split {' / '.join(sentences.percentages(split).values())}"
    # Where a split replaces advice to cross-validate, the reason already says what cross-validation would give.
    said_twice = strategy.name == "split" and study.strategies.recommended == "cv"
    small_line = _said(sentences.reach(study), sentences.other_way_in_short(study))[:1]
    details = _said(
        sentences.strategy_sentence(study, strategy),
        sentences.strategy_reason(study),
        "" if said_twice else sentences.second_line(study),
    )
    return Answer("How should we evaluate?", figure, sentences.strategy_in_short(study), small_line, details)


def _how_good(study: Findings) -> Answer:
    mean, low, high = (rounded(value, places_in(study.score)) for value in study.score)
    sure = share(study.settings.confidence)
    context = f"{sentences.against_baseline(study)}{sentences.new_areas_clause(study)}"
    data = study.data
    event = f" for the event {within_words(data.follow_up, data.within)}" if data.follow_up and data.within else ""
    score = f"about {mean}" if decides_nothing(study, study.score) else f"{low} to {high} ({sure} sure)"
    overall = f"{sentences.model_words(study)} scores {score}{event}, {context}"
    if study.outlook and not has_a_range(study):
        sentence = f"{overall}, and {no_promise(study)}."
    else:
        sentence = sentences.outlook(study) or f"{overall}."
    small_line = " ".join(_said(lost_rows(study), sentences.rests_on(study)))
    if not study.beats_guessing:
        verdict = "worse" if study.over_baseline.high < 0 else "not clearly better"
        beaten = f"The model is {verdict} than {sentences.baseline_words(study)}"
        small_line = (
            f"{beaten}: {advice}" if (advice := use_the_baseline(study)) else f"{beaten}. {small_line}".rstrip()
        )
    details = _said(
        sentences.metric_meaning(study.metric, study.data),
        counts_for(study.data),
        sentences.winner(study),
        *sentences.claim(study)[:2],
        sentences.claim_by_segment(study),
    )
    figure = f"{sentences.capital(study.metric.label)} {mean}"
    return Answer("How good is the model?", figure, sentence, _said(small_line), details)


def _more_data(study: Findings) -> Answer:
    sentence = sentences.older_rows_hurt(study) or sentences.expected_gain(study, study.doubling)
    about_models = _said(sentences.yardstick(study), sentences.overtaking(study), sentences.what_to_collect(study))
    details = _said(*about_models[1:], sentences.rows_to_measure(study), sentences.limit_by_segment(study))
    return Answer(sentences.MORE_DATA_QUESTION, sentences.more_data_answer(study), sentence, about_models[:1], details)
