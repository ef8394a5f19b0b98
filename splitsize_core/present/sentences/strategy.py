"""Sentences about the way to evaluate."""

from dataclasses import asdict

from splitsize_core.present.sentences.extent import window_words
from splitsize_core.present.sentences.rounding import amount, plus_minus, share
from splitsize_core.present.sentences.schemes import scheme_words
from splitsize_core.present.sentences.single_split import (
    measures,
    part_words,
    percentages,
    score_trade,
    sizes_of,
    split_sentence,
    test_words,
)
from splitsize_core.present.sentences.vague import is_off_the_scale
from splitsize_core.present.sentences.words import capital, margin_words
from splitsize_core.results.advice.strategies import LARGEST_TEST_SHARE, ChosenStrategy, Strategy
from splitsize_core.results.findings import Findings
from splitsize_core.wording import plural_of

STRATEGY_NAMES = {"split": "One split", "cv_test": "Cross-validate, then test", "cv": "Cross-validate"}
IN_A_SENTENCE = {
    "split": "one split",
    "cv_test": "cross-validation with an untouched test",
    "cv": "cross-validation on all rows",
}
_NUMBER_WORDS = ("no", "one", "two", "three", "four", "five")


def _in_words(count: int) -> str:
    return _NUMBER_WORDS[count] if count < len(_NUMBER_WORDS) else str(count)


def _folds_words(study: Findings, strategy: Strategy) -> str:
    return scheme_words(study.settings).folds.format(folds=_in_words(strategy.folds), units=plural_of(study.unit_word))


def chosen_strategy(study: Findings) -> ChosenStrategy:
    return ChosenStrategy(
        **asdict(study.strategy), reason=strategy_reason(study), recommended=study.strategies.recommended
    )


def strategy_title(study: Findings, name: str) -> str:
    """A split that the user shaped is theirs, even where one split is also the advice."""
    if name == "split" and study.strategies.asked:
        return f"{STRATEGY_NAMES[name]} (your choice)"
    return STRATEGY_NAMES[name] + (" (advised)" if name == study.strategies.recommended else "")


def strategy_sentence(study: Findings, strategy: Strategy) -> str:
    """What to do."""
    split = study.strategies.test_split(strategy.name)
    folds, test = _folds_words(study, strategy), "a test" if study.scored_its_test else "an untouched test"
    if study.window is not None and strategy.folds:
        steps = f"Choose the model in {folds}, and train each fit on {window_words(study)}."
        if split is None:
            return f"{steps} Train the final model in the same way."
        return f"{steps} Keep {test} of {test_words(study, split)}. Then refit on the latest rows."
    if split is None and study.layout.has_few_groups:
        each = f"each of the {_in_words(strategy.folds)} {plural_of(study.unit_word)}"
        return f"Hold out {each} in turn, then train the final model on all {strategy.train:,} rows."
    if split is not None and study.layout.has_few_groups and split.groups and split.groups["train"] == 1:
        folds = f"{_in_words(strategy.folds)} folds of its rows"
    if split is None:
        return f"Cross-validate on all {strategy.train:,} rows in {folds}, then train the final model on all of them."
    if not strategy.folds:
        return split_sentence(study, split)
    return (
        f"Choose the model on {part_words(study, split, 'train', ' rows')} in {folds}, and keep {test} of "
        f"{test_words(study, split)}. {scheme_words(study.settings).final_step}"
    ).strip()


def strategy_in_short(study: Findings) -> str:
    """How exactly the strategy measures the score. `strategy_sentence` says how to carry it out."""
    strategy = study.strategy
    folds = _folds_words(study, strategy)
    if not strategy.test and study.settings.margin is None and not is_off_the_scale(study, strategy.margin):
        # With no margin asked for, a further figure would only set this margin apart from a default.
        return f"Testing on {folds} measures {study.metric.label} to {plus_minus(strategy.margin)}."
    if not strategy.test:
        return f"Testing on {folds} {measures(study, strategy)}."
    test = f"test of {strategy.test:,} rows {measures(study, strategy)}."
    return f"After {folds}, a {test}" if strategy.folds else f"A {test}"


def other_way_in_short(study: Findings) -> str:
    """What one split would give or, where that is the strategy, what cross-validation would."""
    if study.strategy.name == "split":
        return second_line(study)
    if not study.gives_score(study.chosen):
        return "One split would give no score."
    ratio = "/".join(percentages(study.chosen).values())
    return f"One split ({ratio}) would give {margin_words(study, study.chosen.margin)}."


def strategy_precision(study: Findings) -> str:
    strategy = study.strategy
    return f"That {'test ' if strategy.test else ''}{measures(study, strategy)}."


def strategy_reason(study: Findings) -> str:
    strategies, strategy = study.strategies, study.strategy
    chosen = (
        "You asked for a single split" if strategies.asked and strategy.name == "split" else "You chose this strategy"
    )
    if strategy.name != strategies.recommended:
        advised = strategies.by_name[strategies.recommended]
        margin = margin_words(study, advised.margin)
        trade = score_trade(study, advised.score_given_up - strategy.score_given_up)
        return f"{chosen}; the advice is {IN_A_SENTENCE[advised.name]}, which gives {margin} and {trade}."
    if strategies.asked:
        return f"{chosen}."
    if strategies.reason_code == "scheme":
        return scheme_words(study.settings).strategy_reason
    wanted, single = f"±{amount(study.target_margin)}", strategies.by_name["split"]
    if strategies.reason_code == "too imprecise" and study.layout.horizon:
        return f"One horizon holds too few rows for a sound test that reaches {wanted}, so several periods should test."
    if strategies.reason_code == "too imprecise" and study.settings.margin is None:
        return "A single test set would give only a rough score here, so every row should both train and test."
    single_fails = f"miss {wanted}" if single.margin > study.target_margin else "cost too much score"
    return {
        "few groups": f"A test set would be one {study.unit_word}, and its score would depend on which one was chosen.",
        "lacks class": "A test set held out from these rows would lack a class, so the folds must give the score.",
        "split suffices": f"There are rows enough for one split to reach {wanted} and lose next to nothing in score.",
        "test suffices": f"The file can spare one hold-out that reaches {wanted}, but two would {single_fails}.",
        "too few to choose": "One validation set would be too small to choose well among so many models.",
        "too imprecise": (
            f"Even {share(LARGEST_TEST_SHARE)} of the rows are too few for a sound test that reaches {wanted}, so "
            "every row should both train and test."
        ),
        "too costly": f"A test set that reaches {wanted} would take rows that the model still needs to learn from.",
    }[strategies.reason_code]


def strategy_cost(strategy: Strategy) -> str:
    """What it asks of the analyst."""
    fits = f"{capital(_in_words(strategy.folds))} fits" if strategy.folds else "One fit"
    if strategy.test:
        return f"{fits} for each candidate model, and an untouched test set."
    return f"{fits} for each candidate model, inner folds for any tuning, and no untouched test set."


def second_line(study: Findings) -> str:
    """The best single split beside the strategy, or else what cross-validation would give."""
    strategies, strategy = study.strategies, study.strategy
    if strategy.name == "split":
        every_row = strategies.by_name["cv"]
        if strategy.margin <= study.target_margin or every_row.margin > 0.9 * strategy.margin:
            return ""
        return f"Cross-validation on all rows gives {margin_words(study, every_row.margin)}."
    single, whose = strategies.by_name["split"], "Your" if study.adopted else "The best"
    if not study.gives_score(study.chosen) or is_off_the_scale(study, single.margin):
        return f"{whose} single split ({sizes_of(study.chosen)}) {measures(study, single)}."
    return (
        f"{whose} single split ({sizes_of(study.chosen)}) measures it to {margin_words(study, single.margin)} and "
        f"{score_trade(study, single.score_given_up - strategy.score_given_up)}."
    )
