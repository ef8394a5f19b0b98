"""Sentences that hold a ratio such as 80/20 against the advice."""

from splitsize_core.present.sentences.single_split import measures, percentages, score_trade
from splitsize_core.present.sentences.strategy import IN_A_SENTENCE
from splitsize_core.present.sentences.words import margin_words
from splitsize_core.results.advice.splits import Alternative, Split
from splitsize_core.results.advice.strategies import Strategy
from splitsize_core.results.findings import Findings
from splitsize_core.wording import joined

# Margins are themselves estimates, so one that is wider by less than this is as good.
_CLEARLY_WIDER = 1.1


def ratio_verdict(study: Findings, other: Alternative) -> str:
    """Whether the ratio is as good as the advice, and what it lacks."""
    advised, name = _advised(study), IN_A_SENTENCE[study.strategies.recommended]
    if isinstance(advised, Split):
        name = f"split of {'/'.join(percentages(advised).values())}"
    advice = f"the advised {name}"
    faults = []
    if not study.gives_score(other):
        faults.append("gives no score")
    elif other.margin > _CLEARLY_WIDER * max(advised.margin, study.target_margin):
        faults.append("measures the score less exactly")
    if _given_up(study, other) > study.tolerance:
        faults.append("trains a weaker model")
    advice_chooses = advised.validation if isinstance(advised, Split) else advised.folds
    cannot_choose = ["keeps no rows for choosing between models"] if advice_chooses and not other.validation else []
    if faults:
        return f"{other.name} is not as good here as {advice}: it {joined(faults + cannot_choose)}."
    if cannot_choose:
        return f"{other.name} is as good as {advice} only if you try a single model: it {cannot_choose[0]}."
    return f"{other.name} is about as good here as {advice}."


def alternative(study: Findings, other: Alternative) -> str:
    """The figures behind `ratio_verdict`."""
    choose = f", chooses the model on {other.validation:,}" if other.validation else ""
    rare = f" ({other.rare_rows:,} of them with {study.rare_label})" if study.rare_label else ""
    sizes = f"{other.name} trains on {other.train:,} rows{choose} and tests on {other.test:,}{rare}."
    if not study.gives_score(other):
        return f"{sizes} It {measures(study, other)}."
    advised = _advised(study)
    theirs = margin_words(study, advised.margin) if study.gives_score(advised) else "no score"
    enough = ", which is already exact enough" if other.margin < advised.margin <= study.target_margin else ""
    trade = score_trade(study, _given_up(study, other))
    return f"{sizes} It {measures(study, other)}, and {trade}. The advice gives {theirs}{enough}."


def _advised(study: Findings) -> Split | Strategy:
    """Whatever the user has adopted."""
    name = study.strategies.recommended
    return study.recommendation if name == "split" else study.strategies.by_name[name]


def _given_up(study: Findings, other: Alternative) -> float:
    return study.metric.sign * (_advised(study).expected_score - other.expected_score)
