"""Sentences about the automatic model: which candidate won, and when another would."""

from splitsize_core.advice.findings import Findings
from splitsize_core.errors import Notice, Remedy
from splitsize_core.intervals.bands import negated
from splitsize_core.modeling.models import AUTO
from splitsize_core.output.rounding import about, with_range
from splitsize_core.output.sentences.words import capital


def _in_a_sentence(label: str) -> str:
    return f"the {label.lower()}" if label.endswith("model") else label.lower()


def model_name(study: Findings) -> str:
    """The model's name inside a sentence, such as "the linear model" or "XGBoost"."""
    is_common_noun = study.curves.chosen is not None or study.model_label.endswith(" model")
    return _in_a_sentence(study.model_label) if is_common_noun else study.model_label


def model_words(study: Findings) -> str:
    """The model's name at the start of a sentence."""
    return study.model_label if model_name(study) == study.model_label else capital(model_name(study))


def winner(study: Findings) -> str:
    """Empty for a named model."""
    curves, sign = study.curves, study.metric.sign
    if not curves.rivals:
        return ""
    rival = max(curves.rivals, key=lambda each: sign * each.points[-1].mean)
    lead = curves.gain(curves.largest, rival.points[-1], study.settings.confidence)
    chosen, other = capital(_in_a_sentence(study.model_label)), _in_a_sentence(rival.label)
    tried = f"the {len(curves.candidates)} models tried"
    if lead.mean < 0:
        gap = with_range(negated(lead))
        return f"{chosen} is the simplest good one of {tried}: {other} is ahead by only {gap}."
    doubt = "" if lead.low > 0 else ", which may be chance"
    return f"{chosen} is the best of {tried}: it leads {other} by {with_range(lead)}{doubt}."


def overtaking(study: Findings) -> str:
    """Empty unless another candidate is forecast to do clearly better with more rows."""
    if (found := study.overtaking) is None:
        return ""
    other, chosen = capital(_in_a_sentence(found.model)), _in_a_sentence(study.model_label)
    return f"{other} is forecast to overtake {chosen} from about {about(found.rows)} training rows."


def better_model_notices(study: Findings) -> list[Notice]:
    """Where a named model clearly loses to the linear yardstick, the whole answer is about the wrong model."""
    linear = study.yardstick
    if linear is None or linear.low <= 0 or linear.lead <= study.tolerance:
        return []
    message = (
        f"A plain linear model clearly beats {study.model_label} on this data, so this answer is about a model that "
        "you should not ship."
    )
    remedy = Remedy("Continue with the automatic model", {"model": AUTO, "model_params": {}})
    return [Notice("better_model", message, severity="warning", remedies=(remedy,))]
