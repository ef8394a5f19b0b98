"""A manager's three questions, answered as they open the dashboard, the summary and the report."""

from typing import NamedTuple

from splitsize_core.advice.findings import Findings
from splitsize_core.output import sentences
from splitsize_core.output.rounding import places_in, rounded, share


class Answer(NamedTuple):
    question: str
    figure: str
    """A few words or a number, to be set large."""
    sentence: str
    further: tuple[str, ...]
    """Lines to set smaller beneath it."""


def three_answers(study: Findings) -> tuple[Answer, Answer, Answer]:
    return _how_to_evaluate(study), _how_good(study), _enough_data(study)


def _said(*lines: str) -> tuple[str, ...]:
    return tuple(line for line in lines if line)


def _how_to_evaluate(study: Findings) -> Answer:
    strategy, split = study.strategy, study.chosen
    figure = sentences.STRATEGY_NAMES[strategy.name]
    if strategy.name == "split":
        figure = f"Split {' / '.join(sentences.percentages(split).values())}"
    sentence = f"{sentences.strategy_sentence(study, strategy)} {sentences.strategy_precision(study)}"
    # Where a split replaces advice to cross-validate, the reason already says what cross-validation would give.
    said_twice = strategy.name == "split" and study.strategies.recommended == "cv"
    further = _said(
        sentences.reach(study), "" if said_twice else sentences.second_line(study), sentences.strategy_reason(study)
    )
    return Answer("How should we evaluate?", figure, sentence, further)


def _how_good(study: Findings) -> Answer:
    mean, low, high = (rounded(value, places_in(study.score)) for value in study.score)
    sure = share(study.settings.confidence)
    sentence = f"{study.model_label} scores {low} to {high} ({sure} sure), {sentences.against_baseline(study)}."
    if study.outlook is not None:
        mean = sentences.outlook_score(study, study.outlook.mean)
    sentence = sentences.outlook(study) or sentence
    if not study.beats_guessing:
        verdict = "worse" if study.over_baseline.high < 0 else "not clearly better"
        than = f"Overall, that is {verdict} than {sentences.baseline_words(study)}."
        sentence += f" {than}" if sentences.outlook(study) else f" That is {verdict}."
    further = _said(
        sentences.overall_and_worst(study),
        sentences.by_row(study),
        sentences.rests_on(study),
        sentences.winner(study),
        sentences.metric_meaning(study.metric),
        *sentences.claim(study)[:2],
        sentences.claim_by_segment(study),
    )
    return Answer("How good is the model?", f"{sentences.capital(study.metric.label)} {mean}", sentence, further)


def _enough_data(study: Findings) -> Answer:
    verdict = study.doubling.verdict
    more = f"more {study.scheme.more_rows_are}"
    figure = {"yes": f"No, {more} would help", "little": "Yes, enough", "cannot tell": "Too close to call"}[verdict]
    if verdict == "little" and not study.beats_guessing:
        figure = f"No, and {more} is unlikely to help"
    said = (sentences.expected_gain(study, study.doubling), sentences.overtaking(study), sentences.yardstick(study))
    sentence = " ".join(_said(*said))
    if study.window is not None:
        figure, sentence = "Yes, use only recent rows", sentences.older_rows_hurt(study)
    further = _said(
        sentences.what_to_collect(study),
        sentences.margin_after(study, study.doubling),
        sentences.rows_to_measure(study),
        sentences.limit_by_segment(study),
    )
    return Answer("Is there enough data?", figure, sentence, further)
