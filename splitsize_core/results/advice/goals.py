"""The margin and the claim that a user asks for, checked against the metric and put in its unit."""

import math

from splitsize_core.engine.curves.evidence import Curves
from splitsize_core.errors import SplitsizeError
from splitsize_core.settings import Settings, parse_margin
from splitsize_core.stats.metrics import Metric


def check_targets(settings: Settings, metric: Metric, earlier: Settings | None = None) -> None:
    """Refuse a claim or a margin that lies outside the metric's range.

    A margin that the `earlier` settings already held passes, as a saved study may hold any margin.
    """
    check_claim(settings.claim, metric)
    if settings.margin is not None and (earlier is None or settings.margin != earlier.margin):
        _check_margin(settings.margin, metric)


def check_claim(level: float | None, metric: Metric) -> None:
    lowest, highest = metric.attainable
    if level is not None and not lowest < level < highest:
        limits = [f"{word} {end:g}" for word, end in (("above", lowest), ("below", highest)) if math.isfinite(end)]
        raise SplitsizeError(f"A claim about {metric.label} must lie {' and '.join(limits)}, not at {level:g}.")


def _check_margin(margin: float | str, metric: Metric) -> None:
    if isinstance(margin, str):
        if not _runs_up_to_one(metric):
            return
        margin = margin_as_number(margin, metric, 1)
    # R² has no lower end, but it is read on the scale from 0 to 1.
    if margin > metric.widest_margin or (_runs_up_to_one(metric) and margin >= 1):
        limit = f"at most {metric.widest_margin:g}" if metric.widest_margin < 1 or metric.best > 1 else "below 1"
        hint = f' For {margin:g} percent, write "{margin:g}%".' if 1 <= margin < 50 else ""
        raise SplitsizeError(
            f"A margin of ±{margin:g} is wider than the whole range of {metric.label}. It must be {limit}.{hint}"
        )


def margin_as_number(margin: float | str, metric: Metric, score: float) -> float:
    """A margin in the metric's own unit.

    For a score whose best value is 1, a percentage counts points of that scale. For a loss, and for any other score,
    it is a share of the metric's `scale`.

    >>> from splitsize_core.stats.metrics import METRICS
    >>> margin_as_number("2%", METRICS["roc_auc"], 0.8), margin_as_number("2%", METRICS["rmse"], 1500)
    (0.02, 30.0)
    """
    parsed = parse_margin(margin)
    if not isinstance(parsed, str):
        return parsed
    share = float(parsed.removesuffix("%")) / 100
    return float(f"{share:.10g}" if _runs_up_to_one(metric) else f"{share * metric.scale(score):.3g}")


def with_margin_as_number(settings: Settings, curves: Curves) -> Settings:
    """The settings once the score is known. A percentage of a loss of 0 leaves the default margin."""
    if not isinstance(settings.margin, str):
        return settings
    return settings.change(margin=margin_as_number(settings.margin, curves.definition, curves.advised.mean) or None)


def tolerance_for(settings: Settings, metric: Metric, score: float) -> float:
    """A gain that is too small to matter."""
    return settings.tolerance or metric.default_tolerance(score)


def _runs_up_to_one(metric: Metric) -> bool:
    return metric.higher_is_better and metric.best == 1 and metric.ceiling_for is None
