"""What it costs to choose among the number of models that the user will try."""

from splitsize_core.advice.findings import Findings
from splitsize_core.output.rounding import amount
from splitsize_core.output.sentences.words import holdout_words


def cost_of_choosing(study: Findings) -> str:
    """Empty unless the user said how many models they will try."""
    if (cost := study.selection) is None:
        return ""
    if cost.candidates == 1:
        return "With only one model there is nothing to choose, so no score is flattered and no tuning is needed."
    has_validation = study.strategy.name == "split" and study.chosen.validation > 0
    rows = f"{cost.choosing_rows:,} {'validation rows' if has_validation else 'rows by cross-validation'}"
    tolerance = amount(study.tolerance)
    # One figure could round a regret that misses the tolerance down to it.
    regret = amount(cost.regret, 2 if 0.7 * study.tolerance < cost.regret < 1.5 * study.tolerance else 1)
    said = [
        f"Choosing among {cost.candidates:,} models on {rows} picks one within about {regret} of the best in "
        f"{study.metric.label}, and flatters its score by up to about {amount(cost.optimism, 1)}."
    ]
    if cost.regret > study.tolerance:
        said.append(f"To come within {tolerance} of the best takes {holdout_words(study, cost.validation_rows)}.")
    if has_validation:
        said.append("Report the test's score.")
    elif study.strategy.test:
        said.append("Report the test's score. With that test, the tuning need not be nested.")
    elif cost.nested:
        said.append(
            "There is no test set, so the tuning must be nested: choose again inside each fold's training rows, and "
            "report the score of the outer folds."
        )
    else:
        said.append(f"That is under {tolerance}, too little to matter, so the tuning need not be nested.")
    return " ".join(said)
