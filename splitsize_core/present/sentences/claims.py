"""Sentences about a claim to prove, and about segments."""

from splitsize_core.datasets.segments import POOLED
from splitsize_core.present.sentences.more_rows import reaching
from splitsize_core.present.sentences.outlook import segments_own_mean
from splitsize_core.present.sentences.rounding import amount
from splitsize_core.present.sentences.words import holdout_words, margin_against, rows_needed, rows_word
from splitsize_core.results.advice.claims import Claim
from splitsize_core.results.advice.segments import limiting_segment
from splitsize_core.results.findings import Findings
from splitsize_core.results.score_findings import ScoreFindings
from splitsize_core.wording import joined, quoted

_MOST_NAMED = 12


def claim(study: ScoreFindings) -> list[str]:
    """Empty where there is no claim."""
    if (found := study.claim) is None:
        return []
    said = _test_for_claim(study, found)
    return [*said, reaching(study, found.level)] if isinstance(study, Findings) and not found.test_rows else said


def _test_for_claim(study: ScoreFindings, claim: Claim) -> list[str]:
    goal = study.metric.goal_words(claim.level)
    if not claim.reachable:
        return [f"Not with this model: no test can be expected to show {goal}, as the score's whole range falls short."]
    chance = f"The chance that {_planned_test(study)} will show it is {_chance_words(claim.chance)}."
    if claim.test_rows is None:
        return [
            f"It is open whether the model has {goal}: the score falls short, but its range holds that level.",
            chance,
        ]
    rows = holdout_words(study, claim.test_rows)
    doubt = ["It is still open whether the claim is true: the score's range holds that level."] if claim.open else []
    floor = ", the smallest that is sound" if claim.test_rows == study.layout.least_test_rows else ""
    return [f"To show {goal} four times in five takes a test of {rows}{floor}.", chance, *doubt]


def _chance_words(chance: float) -> str:
    if chance > 0.99:
        return "over 99%"
    return "under 1%" if chance < 0.01 else f"{chance:.0%}"


def _planned_test(study: ScoreFindings) -> str:
    if not isinstance(study, Findings):
        return "another test of this size"
    if study.strategy.test:
        return f"the planned test of {study.strategy.test:,} rows"
    return f"cross-validation on all {study.data.rows:,} rows"


def segments(study: ScoreFindings) -> str:
    """Where the claim holds, and which segment limits the test."""
    return " ".join(filter(None, (claim_by_segment(study), segments_own_mean(study), limit_by_segment(study))))


def claim_by_segment(study: ScoreFindings) -> str:
    """Empty without a claim or without segments."""
    if study.settings.claim is None or not study.segments:
        return ""
    opening = f"By {study.settings.segment}, the claim of {study.metric.goal_words(study.settings.claim)}"
    own = [each for each in study.segments if each.name != POOLED]
    verbs = {"fails": "fails", "open": "is still open", None: "cannot be checked", "holds": "holds"}
    # Where names must be left out, the worst scores are the ones to name.
    own.sort(key=lambda each: study.metric.sign * (each.mean or 0))
    clauses = [
        f"{verb} for {joined(names, most=3 if state == 'holds' else _MOST_NAMED)}"
        for state, verb in verbs.items()
        if (names := [quoted(each.name) for each in own if each.claim == state])
    ]
    pool = next((each for each in study.segments if each.name == POOLED), None)
    if pool is None and all(each.claim == "holds" for each in own):
        return f"{opening} holds in every segment."
    said = f"{opening} {'; it '.join(clauses)}."
    if pool is None:
        return said
    return f"{said} It {verbs[pool.claim]} for the small segments taken together, which says little about any one."


def limit_by_segment(study: ScoreFindings) -> str:
    """Empty where no segment has a score."""
    scores, metric, target = study.segments, study.metric, study.target_margin
    worst = limiting_segment(scores)
    if worst is None or worst.margin is None:
        return ""
    name, wanted = f"{study.settings.segment} = {worst.name}", f"±{amount(target)}"
    if all(each.margin <= target for each in scores if each.margin is not None):
        are_all = all(each.margin is not None and each.name != POOLED for each in scores)
        which = f"Every segment's {metric.label}" if are_all else f"Where a segment has its own {metric.label}, that"
        return f"{which} is measured to {wanted}. {name} needs the most test {rows_word(study)}."
    own, whole = (
        rows_needed(rows, unit=rows_word(study)) for rows in (worst.rows_for_margin, worst.test_rows_for_margin)
    )
    in_all = f", in a test of {whole}" if worst.rows_for_margin and own != whole else ""
    return (
        f"{name} limits the test: its {metric.label} is measured to {margin_against(worst.margin, target)}. "
        f"For {wanted} it takes {own} of its own{in_all}."
    )
