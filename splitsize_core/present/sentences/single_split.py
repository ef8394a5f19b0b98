"""Sentences about one split."""

import math

from splitsize_core.present.sentences.rounding import about, amount, share
from splitsize_core.present.sentences.vague import is_off_the_scale, score_words
from splitsize_core.present.sentences.words import against_baseline, group_word, holdout_words, margin_words
from splitsize_core.results.advice.rules_of_thumb import gholamy_share
from splitsize_core.results.advice.splits import Split
from splitsize_core.results.advice.strategies import Strategy
from splitsize_core.results.findings import Findings
from splitsize_core.settings import LEAST_HOLDOUT_ROWS
from splitsize_core.splitting.final_split import PARTS, Parts
from splitsize_core.stats.intervals.bands import Band
from splitsize_core.wording import counted


def split_sentence(study: Findings, split: Split) -> str:
    choose = f", choose the model on {part_words(study, split, 'validation')}" if split.validation else ""
    return f"Train on {part_words(study, split, 'train', ' rows')}{choose} and test on {test_words(study, split)}."


def part_words(study: Findings, split: Split, part: str, unit: str = "") -> str:
    count = f"{getattr(split, part):,}{unit}"
    held = [counted(split.groups[part], group_word(study))] if split.groups else []
    held += [" to ".join(dict.fromkeys(split.dates[part]))] if split.dates else []
    return f"{count} ({', '.join(held)})" if held else count


def test_words(study: Findings, split: Split, unit: str = "") -> str:
    if not study.rare_label:
        return part_words(study, split, "test", unit)
    verb = "has" if split.rare_rows == 1 else "have"
    return f"{part_words(study, split, 'test', unit)}, of which {split.rare_rows:,} {verb} {study.rare_label}"


def percentages(split: Parts) -> dict[str, str]:
    """Each part's share, in whole percents unless one would round to 0. Training takes the rest of 100."""
    rows = split.train + split.validation + split.test
    exact = {part: 100 * getattr(split, part) / rows for part in PARTS if getattr(split, part)}
    shown = {part: round(percent) for part, percent in exact.items()}
    shown["train"] += 100 - sum(shown.values())
    if min(shown.values()) > 0:
        return {part: f"{percent}" for part, percent in shown.items()}
    places = 1 - math.floor(math.log10(min(exact.values())))
    return {part: f"{round(percent, places):g}" for part, percent in exact.items()}


def sizes_of(split: Split) -> str:
    return " / ".join(f"{rows:,}" for rows in (split.train, split.validation, split.test) if rows)


def measures(study: Findings, way: Split | Strategy) -> str:
    """What a split's or a strategy's test does, to follow its name in a sentence."""
    split = study.strategies.test_split(way.name) if isinstance(way, Strategy) else way
    if split is None or study.gives_score(split):
        if is_off_the_scale(study, way.margin):
            return f"gives no useful measure of {study.metric.label}"
        return f"measures {study.metric.label} to {margin_words(study, way.margin)}"
    which = "every" if split.rare_rows else "no"
    return f"cannot measure {study.metric.label}, as {which} test row has {study.rare_label}"


def precision(study: Findings) -> str:
    advice, said = study.recommendation, f"That test {measures(study, study.chosen)}."
    if study.adopted:
        best = f"the best single split tests on {advice.test:,} rows and {measures(study, advice)}"
        return f"{said} You chose this split; {best}."
    if not study.gives_score(advice):
        return said
    needed = math.inf if advice.rows_for_margin is None else advice.rows_for_margin
    if advice.limited_by == "horizon" and advice.margin <= advice.target_margin:
        return said
    if advice.limited_by == "margin":
        if needed >= 0.9 * advice.test:
            return said
        fewer = "Fewer" if needed < LEAST_HOLDOUT_ROWS / 2 else f"About {about(needed)}"
        return f"{said} {fewer} rows would give ±{amount(advice.target_margin)}, but so small a test set is fragile."
    # Nobody chose the default margin, so missing it is no news.
    if study.settings.margin is None:
        return said
    rows = holdout_words(study, advice.rows_for_margin)
    needs = f"For ±{amount(advice.target_margin)} it would need {rows}"
    if advice.limited_by == "score" and needed * (study.settings.parts - 1) < study.data.rows / 2:
        reason = "which would cost more in score than they gain in precision"
    elif advice.limited_by == "horizon":
        reason = "more than one horizon holds"
    elif study.settings.max_holdout and advice.limited_by == "cap":
        reason = "more than your limit allows"
    else:
        reason = "which this file cannot spare"
    return f"{said} {needs}, {reason}."


def margin_outcome(study: Findings) -> str:
    """About the test set in use or, where the strategy has none, that of the single split."""
    split = study.strategies.test_split(study.strategy.name) or study.chosen
    if split.test == study.recommendation.test and study.adopted is None:
        return _best_split_outcome(study)
    whose = "Your split's test set" if split == study.adopted else "The untouched test set"
    return f"{whose} has {split.test:,} rows, and {measures(study, split)}."


def _best_split_outcome(study: Findings) -> str:
    advice = study.recommendation
    if not study.gives_score(advice):
        return f"The best single split {measures(study, advice)}."
    reason = {
        "margin": "which meets the margin wanted",
        "score": "and a larger one would cost more in score than it gains in precision",
        "cap": "and it is as large as a hold-out may be",
        "horizon": "and it is one horizon long, so that it looks as far ahead as the model must",
    }[advice.limited_by]
    margin = margin_words(study, advice.margin)
    return f"In the best single split, the test set has {advice.test:,} rows. Its margin is {margin}, {reason}."


def expectation(study: Findings) -> str:
    split = study.chosen
    if not study.gives_score(split):
        return ""
    expected = Band(split.expected_score, split.expected_low, split.expected_high)
    measured = study.curves.largest.size.rows
    projected = f" That is projected from fits on up to {measured:,} rows." if split.projected else ""
    against = against_baseline(study, expected)
    return f"Expect the test to show {study.metric.label} {score_words(study, expected)}, {against}.{projected}"


def tradeoff_finding(study: Findings) -> str:
    if not study.gives_score(study.recommendation):
        return f"The best single split {measures(study, study.recommendation)}"
    return {
        "margin": f"{study.recommendation.test:,} test rows are precise enough; the rest can train",
        "score": f"Past {study.recommendation.test:,} test rows, precision costs more score than it is worth",
        "cap": f"The margin is still shrinking at the limit of {study.recommendation.test:,} test rows",
        "horizon": f"One horizon holds {study.recommendation.test:,} test rows; a longer test looks further ahead",
    }[study.recommendation.limited_by]


def paper_here(study: Findings, safety: float) -> list[str]:
    if study.sds_per_row is None:
        return ["This study cannot be set beside the paper: it has only one fit for each period, or no errors."]
    refit, holdout = study.sds_per_row
    return [
        f"The paper takes the two errors to be equal for equal rows. Here, as SD·√rows, the spread between refits is "
        f"{amount(refit)} and the test noise is {amount(holdout)}.",
        f"By the same argument, {share(round(gholamy_share(safety, refit, holdout), 2))} of the rows would train. The "
        f"best single split trains on {percentages(study.recommendation)['train']}%.",
        "That is an analogy, not advice. The argument counts only how much results vary. It leaves out the score "
        "lost by training on fewer rows, so its share can be far too low.",
    ]


def score_trade(study: Findings, given_up: float) -> str:
    if abs(given_up) < study.tolerance / 10:
        return "scores about the same"
    return f"{'gives up' if given_up > 0 else 'gains'} about {amount(abs(given_up), 1)} in score"
