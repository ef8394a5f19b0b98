"""What a hold-out study says about the predictions or the item scores that the user brought."""

from splitsize_core.present.sentences.claims import claim, segments
from splitsize_core.present.sentences.models import two_models
from splitsize_core.present.sentences.rounding import amount, places_for, places_in, rounded, with_range
from splitsize_core.present.sentences.words import at_least_sound, counts_for, holdout_words, rows_word
from splitsize_core.results.holdout_findings import HoldoutFindings
from splitsize_core.stats.intervals.bands import Band
from splitsize_core.wording import listed, quoted

_MOST_NAMED = 4
# As a share of the score's margin.
_NEGLIGIBLE_OPTIMISM = 0.05


def holdout_verdict(study: HoldoutFindings) -> list[str]:
    to_margin = f"to ±{amount(study.target_margin)} takes {at_least_sound(study, study.needs.rows_for_margin)}."
    if study.has_many_models:
        said = [_winner(study), _optimism(study), _ties(study), *_first_two(study)]
        said.append(f"Measuring the winner's {study.metric.label} {to_margin}")
    else:
        scores = with_range(study.score)
        if other := study.difference:
            scores += f' for "{study.model_label}", and {with_range(Band(**other["score"]))} for "{other["model"]}"'
        said = [f"On these {_rows(study)}, {study.metric.label} is {scores}."]
        said += [f"Measuring {'the first' if other else 'it'} {to_margin}", *_two_models(study)]
    said += [counts_for(study.data), repeated_cases(study)]
    said += [*claim(study), segments(study)]
    if study.has_many_models and study.segments:
        said.append("The segments' scores are the winner's, with no correction for its having been chosen.")
    if study.doubts:
        said.append("Do not rely on this until the warning about the predictions is settled.")
    return [sentence for sentence in said if sentence]


def repeated_cases(study: HoldoutFindings) -> str:
    """Empty unless the study itself found that rows repeat a case."""
    if study.by_row is None:
        return ""
    shown_by = f"by {quoted(study.settings.group)}" if study.settings.group else "by their order"
    return (
        f"The rows repeat {study.curves.scored_units:,} cases, going {shown_by}, so the range takes each case's rows "
        f"together. Taking each row by itself would show {with_range(study.by_row)}."
    )


def leaderboard_finding(study: HoldoutFindings) -> str:
    """The chart's title."""
    leader, *others = study.leaderboard
    tied, name = sum(other.tied for other in others), quoted(leader.name, 30)
    if not others:
        return f"{name} is the only model"
    if not tied:
        return f"{name} is clearly the best of {len(others) + 1:,} models"
    rivals = f"{tied:,} of the {len(others):,} others" if len(others) > 1 else "the other"
    return f"{name} leads, but {rivals} may be as good"


def _rows(study: HoldoutFindings) -> str:
    return f"{study.data.rows:,} {rows_word(study)}"


def _winner(study: HoldoutFindings) -> str:
    winner = study.winner
    return (
        f"{quoted(winner.name)} leads the {len(study.leaderboard):,} models on these {_rows(study)}. "
        f"Expect {study.metric.label} {with_range(study.score)} from it on new ones."
    )


def _optimism(study: HoldoutFindings) -> str:
    optimism = study.winner.optimism
    if optimism < _NEGLIGIBLE_OPTIMISM * study.score.margin:
        return "Having been chosen as the best hardly flatters its score."
    measured = rounded(study.leaderboard[0].mean, max(places_in(study.score), places_for(2 * optimism)))
    return f"It scored {measured} here, but being chosen as the best flatters that by about {amount(optimism, 1)}."


def _ties(study: HoldoutFindings) -> str:
    others = study.leaderboard[1:]
    tied = [other.name for other in others if other.tied]
    if not tied:
        return "It is clearly better than every other model."
    if len(tied) == len(others):
        return "No model is clearly worse than another, so any of them may be the best."
    verb = "is" if len(tied) == 1 else "are"
    rest = len(others) - len(tied)
    ruled_out = "The other one is" if rest == 1 else f"The other {rest:,} are"
    return f"{listed(tied, most=_MOST_NAMED)} {verb} tied with it, and may be the best. {ruled_out} clearly behind."


def _two_models(study: HoldoutFindings) -> list[str]:
    if (other := study.difference) is None:
        return []
    if study.shows_leaderboard:
        return _first_two(study)
    gain = Band(other["mean"], other["low"], other["high"])
    return [two_models(study, f'"{other["model"]}"', f'"{study.model_label}"', gain, other["rows_to_tell_apart"])]


def _first_two(study: HoldoutFindings) -> list[str]:
    """The lead of the first over the second, the rows that would confirm it, and those for any lead that matters."""
    gap, (first, second) = study.difference, study.leaderboard[:2]
    assert gap is not None
    sign = -1 if gap["mean"] < 0 else 1
    lead = Band(abs(gap["mean"]), *sorted((sign * gap["low"], sign * gap["high"])))
    for_margin = (
        f"Showing a difference of {amount(study.target_margin)} between two such models four times in five takes "
        f"{at_least_sound(study, gap['rows_for_difference'])}."
    )
    if not lead.mean:
        return [f"{quoted(first.name)} and {quoted(second.name)} have the same score.", for_margin]
    leads = f"{quoted(first.name)} leads {quoted(second.name)} by {with_range(lead)}"
    rows = study.rows_to_show(lead.mean)
    if not second.tied:
        return [f"{leads}. Confirming that lead takes {at_least_sound(study, rows)}.", for_margin]
    chance = "may be chance" if lead.low <= 0 else "may be chance among so many models"
    needed = holdout_words(study, max(rows, study.layout.least_test_rows))
    return [f"{leads}, which {chance}. If the lead is real, separating the two takes {needed}.", for_margin]
