"""What a hold-out study says about the predictions that the user brought."""

from splitsize_core.advice.holdout_findings import HoldoutFindings
from splitsize_core.intervals.bands import Band
from splitsize_core.output.rounding import amount, with_range
from splitsize_core.output.sentences.comparisons import two_models
from splitsize_core.output.sentences.decisions import claim, segments
from splitsize_core.output.sentences.words import at_least_sound


def holdout_verdict(study: HoldoutFindings) -> list[str]:
    other, first = study.difference, f'"{study.model_label}"'
    whose = f" for {first}" if other else ""
    said = [
        f"On these {study.data.rows:,} rows, {study.metric.label} is {with_range(study.score)}{whose}.",
        f"Measuring it to ±{amount(study.target_margin)} takes {at_least_sound(study, study.needs.rows_for_margin)}.",
    ]
    if other:
        gain = Band(other["mean"], other["low"], other["high"])
        said.append(two_models(study, f'"{other["model"]}"', first, gain, other["rows_to_tell_apart"]))
    said += [*claim(study), segments(study)]
    if study.doubts:
        said.append("Do not rely on this until the warning about the predictions is settled.")
    return [sentence for sentence in said if sentence]
