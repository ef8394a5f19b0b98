"""Sentences about a claim to prove, and about segments."""

from splitsize_core.advice.claims import Claim
from splitsize_core.advice.findings import Findings
from splitsize_core.advice.segments import SegmentScore, limiting_segment
from splitsize_core.modeling.metrics import Metric
from splitsize_core.output.rounding import amount, plus_minus
from splitsize_core.output.sentences.more_rows import reaching
from splitsize_core.output.sentences.words import rows_needed


def claim_sentences(claim: Claim, metric: Metric, rare_label: str | None, test: str) -> list[str]:
    """`test` names the test that the chance is for."""
    goal = f"{metric.label} {'above' if metric.higher_is_better else 'below'} {claim.level:g}"
    if not claim.reachable:
        return [f"Not with this model: no test can be expected to show {goal}, as the score's whole range falls short."]
    chance = f"The chance that {test} will show it is {_chance_words(claim.chance)}."
    if claim.test_rows is None:
        return [
            f"It is open whether the model has {goal}: the score falls short, but its range holds that level.",
            chance,
        ]
    rows = rows_needed(claim.test_rows, claim.groups, claim.rare_rows, rare_label)
    doubt = ["It is still open whether the claim is true: the score's range holds that level."] if claim.open else []
    return [f"To show {goal} four times in five takes a test of {rows}.", chance, *doubt]


def _chance_words(chance: float) -> str:
    if chance > 0.99:
        return "over 99%"
    return "under 1%" if chance < 0.01 else f"{chance:.0%}"


def claim(study: Findings) -> list[str]:
    """Empty where there is no claim."""
    if (found := study.claim) is None:
        return []
    strategy = study.strategy
    test = f"the planned test of {strategy.test:,} rows"
    if not strategy.test:
        test = f"cross-validation on all {study.data.rows:,} rows"
    said = claim_sentences(found, study.metric, study.rare_label, test)
    return said if found.test_rows else [*said, reaching(study, found.level)]


def segment_sentence(scores: list[SegmentScore], column: str | None, metric: Metric, target: float) -> str:
    """Empty where no segment has a score."""
    worst = limiting_segment(scores)
    if worst is None or worst.margin is None:
        return ""
    name, wanted = f"{column} = {worst.name}", f"±{amount(target)}"
    if all(each.margin <= target for each in scores if each.margin is not None):
        return f"Every segment's {metric.label} is measured to {wanted}. {name} needs the most test rows."
    own, whole = (rows_needed(rows, None, None, None) for rows in (worst.rows_for_margin, worst.test_rows_for_margin))
    in_all = f", in a test of {whole}" if worst.rows_for_margin and own != whole else ""
    return (
        f"{name} limits the test: its {metric.label} is measured to {plus_minus(worst.margin)}. "
        f"For {wanted} it takes {own} of its own{in_all}."
    )


def segments(study: Findings) -> str:
    return segment_sentence(study.segments, study.settings.segment, study.metric, study.recommendation.target_margin)
