"""Sentences about rows that the user could buy: how many, what they must earn, and which."""

import math

from splitsize_core.present.sentences.extent import older_rows_hurt
from splitsize_core.present.sentences.more_rows import expected_gain, margin_after
from splitsize_core.present.sentences.outlook import same_or_more_sites
from splitsize_core.present.sentences.rounding import about, amount, with_range
from splitsize_core.present.sentences.words import baseline_words
from splitsize_core.results.advice.purchase import Market
from splitsize_core.results.findings import Findings
from splitsize_core.settings import PROFIT
from splitsize_core.wording import class_words, counted

_MOSTLY = 2 / 3


def purchase(study: Findings) -> list[str]:
    """The decision, or without the figures for one the gain, and then what backs it. Empty unless it was asked for."""
    more = study.more_data
    if (market := study.market) is not None:
        said = [f"{how_many_rows(study)}: {_why(study, market)}.", _caution(study, market), _named_rows(study, market)]
    elif study.settings.extra_rows is None and more.cost is None:
        return []
    else:
        said = [expected_gain(study, more), _reason(study), margin_after(study, more), _break_even(study)]
    return [sentence for sentence in said if sentence]


def how_many_rows(study: Findings) -> str:
    """Without a full stop, so that it can be a chart's title."""
    if best := _best_rows(study):
        return f"Buy about {counted(best, 'row')}"
    return "Buy no rows" if _has_learned(study) else "Buy no rows yet"


def _has_learned(study: Findings) -> bool:
    return study.beats_guessing or study.record.evidence.orders_rows


def _best_rows(study: Findings) -> int:
    assert study.more_data.worth is not None
    return study.more_data.worth.best_rows


def _money(value: float) -> str:
    return f"{value:,.{0 if round(value, 2).is_integer() else 2}f}"


def _cost_and_return(market: Market, rows: int) -> str:
    cost = _money(rows * market.row_cost) if market.row_cost else "nothing"
    return f"cost {cost} and should earn {with_range(market.earned(rows))}"


def _why(study: Findings, market: Market) -> str:
    if best := _best_rows(study):
        return f"they {_cost_and_return(market, best)}"
    if not _has_learned(study):
        return f"the model does not clearly earn more than {baseline_words(study)}, so its forecast may be luck"
    if not market.row_cost:
        return "they are not expected to raise the profit"
    return (
        f"no number of them is expected to earn back {market.row_cost:,.10g} a row on {counted(market.cases, 'case')}"
    )


def _caution(study: Findings, market: Market) -> str:
    best, said = _best_rows(study), []
    if best and market.row_cost and market.net(best).low < 0:
        said.append("They may earn less than they cost, so buy them in steps if you can, and measure again.")
    if best and market.gains.is_at_reach(best):
        said.append("The forecast reaches no further, and still more rows may pay.")
    return " ".join(said)


def _named_rows(study: Findings, market: Market) -> str:
    more = study.more_data
    if (best := _best_rows(study)) and study.settings.extra_rows in (None, best):
        return ""
    if more.expected_band is None or not (_has_learned(study) and more.expected_gain):
        return expected_gain(study, more)
    return f"Another {counted(more.extra_rows, 'row')} would {_cost_and_return(market, more.extra_rows)}."


def _break_even(study: Findings) -> str:
    more = study.more_data
    if not more.cost:
        return "" if more.cost is None else "They cost nothing."
    cost = f"At {study.settings.row_cost:,.10g} a row they cost {_money(more.cost)}."
    gain = more.expected_gain or 0
    if gain < study.tolerance / 10 or not study.beats_guessing or study.window is not None:
        return cost
    if study.metric.name == PROFIT:
        return f"{cost} To break even, the model must decide about {about(math.ceil(more.cost / gain))} cases."
    unit = study.metric.default_margin(study.score.mean)
    worth = f"about {amount(more.cost * unit / gain)}"
    if cases := study.settings.cases:
        worth += f", or {amount(more.cost * unit / gain / cases)} for each of the {counted(cases, 'case')}"
    return f"{cost} To break even, each {amount(unit)} of {study.metric.label} must be worth {worth}."


def _reason(study: Findings) -> str:
    little = amount(study.tolerance)
    too_little = f"That is likely to be less than {little}, the smallest gain that matters."
    if study.doubling.verdict == "yes":
        too_little += " The model is still improving, but a gain that matters takes more rows."
    return {
        "clear gain": f"That is likely to be more than {little}, the smallest gain that matters.",
        "narrower margin": f"{too_little} They would reach the margin wanted.",
        "linear model first": "Switching to a linear model gains at least as much, without new rows.",
        "too close": f"The gain may or may not reach {little}, the smallest that matters.",
        "too little gain": too_little,
        "older rows hurt": older_rows_hurt(study),
        "not known": "Buy fewer rows first, and measure again.",
        "incomplete": "Complete the study first.",
    }[study.more_data.finding]


def what_to_collect(study: Findings) -> str:
    """From which sites and of which class, as far as the study measured it."""
    return " ".join(filter(None, (same_or_more_sites(study), _limiting_class(study))))


def which_rows(study: Findings) -> list[str]:
    """As `what_to_collect`, with the test's margin and what a purchase by class entails."""
    recalibrate = (
        "Rows that are bought for their class shift the predicted probabilities. Put them into training only, and "
        "recalibrate the model on rows with the real mix of classes."
    )
    said = (same_or_more_sites(study), _limiting_class(study), study.doubling.buy and recalibrate, _margin(study))
    return [sentence for sentence in said if sentence]


def _rows_of(study: Findings, side: str) -> str:
    rare = study.record.evidence.rare_class
    assert rare is not None
    label = next(each for each in study.data.classes if (each == rare.label) == (side == "rare"))
    return f"{study.data.classes[label]:,} rows with {class_words(study.data.target, label)}"


def _limiting_class(study: Findings) -> str:
    if (side := study.doubling.buy) is None:
        return ""
    if study.doubling.verdict == "little":
        return f"As far as rows limit the model, it is the {_rows_of(study, side)} that do."
    return f"It is the {_rows_of(study, side)} that limit the model."


def _margin(study: Findings) -> str:
    if (rare := study.record.evidence.rare_class) is None:
        return ""
    shares = {"rare": rare.variance_share, "common": 1 - rare.variance_share}
    first, second = sorted(shares, key=lambda side: -shares[side])
    # Twice the rows of a class halve its part of the variance.
    narrower = {side: f"{1 - math.sqrt(1 - share / 2):.0%}" for side, share in shares.items()}
    return (
        f"A test's margin for AUC rests {'mostly' if shares[first] >= _MOSTLY else 'a little more'} on the "
        f"{_rows_of(study, first)}: twice as many would narrow it by {narrower[first]}, and twice as many of the "
        f"others by {narrower[second]}."
    )
