"""What the model will score where it is used: in the next period, at one new site or in one new area."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from splitsize_core.engine.curves.evidence import Curves, Evidence, Point
from splitsize_core.stats.intervals.bands import LEAST_SCORES, Band, Banded, prediction_interval
from splitsize_core.stats.metrics import Metric

_FAR_BELOW = 0.2


@dataclass(frozen=True, kw_only=True)
class Outlook(Banded):
    """A prediction interval for one score, around the typical one: as many fall below `mean` as above.

    The training curve's band is for the mean of many.
    """

    unit: str
    """One of "period", "site" and "area"."""


@dataclass(frozen=True, kw_only=True)
class HeldOutScore:
    """The score of one held-out site, area or period."""

    name: str
    rows: int
    mean: float
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class NewAreas:
    """What a study by row would score where no training row is near."""

    km: float
    score: Band
    """Its band sets how the score is rounded. It is not shown, as one draw cannot measure how much refits vary."""
    training_rows: int | None
    """None where it trained on the study's largest size."""
    agrees: bool
    """Whether the score by row, at the same size, is no better by more than its own margin or the default one."""


def new_areas(evidence: Evidence, confidence: float) -> NewAreas | None:
    if (held_out := evidence.new_areas) is None:
        return None
    curves, point, metric = evidence.curves, held_out.curves.largest, evidence.curves.definition
    same_size = next(each for each in curves.all_points if each.size.fraction == point.size.fraction)
    by_row = curves.band(same_size, confidence)
    agrees = metric.sign * (by_row.mean - point.mean) <= max(by_row.margin, metric.default_margin(by_row.mean))
    rows = None if same_size is curves.largest else point.size.rows
    return NewAreas(held_out.km, held_out.curves.band(point, confidence), rows, agrees)


def worst_of(scores: list[HeldOutScore], metric: Metric) -> HeldOutScore:
    return min(scores, key=lambda each: metric.sign * each.mean)


def site_scores(evidence: Evidence, confidence: float) -> list[HeldOutScore]:
    found, metric = [], evidence.curves.definition
    for site in evidence.sites:
        _, low, high = site.estimate.score_band(metric, confidence) if site.estimate else (None, None, None)
        found.append(HeldOutScore(name=site.name, rows=site.rows, mean=site.score, low=low, high=high))
    return found


def period_scores(curves: Curves, point: Point) -> list[HeldOutScore]:
    """A saved study does not keep each period's rows, so each is given their mean."""
    return [
        HeldOutScore(name=" to ".join(dict.fromkeys(ends)), rows=curves.scored_rows // len(curves.periods), mean=score)
        for ends, score in zip(curves.periods, point.fold_scores, strict=False)
        if score is not None
    ]


def outlook_from(scores: list[HeldOutScore], unit: str | None, curves: Curves, confidence: float) -> Outlook | None:
    if unit is None or len(scores) < LEAST_SCORES:
        return None
    means, rows = np.array([each.mean for each in scores]), float(np.median([each.rows for each in scores]))
    band = prediction_interval(means, rows, curves.error_influence, curves.definition, confidence)
    return Outlook(unit=unit, **band._asdict())


def each_beats_baseline(evidence: Evidence, confidence: float) -> bool:
    """For sites that are each one fold: whether every site's whole band is better than that fold's baseline."""
    sign, baselines = evidence.curves.definition.sign, np.array(evidence.curves.baseline.fold_scores, float)
    if len(evidence.sites) != len(baselines):
        return False
    # A fold's R² divides by its own variance, and a site's by that of all rows.
    baselines = 1 - (1 - baselines) * [site.variance_share or 1 for site in evidence.sites]
    worse_ends = [site.low if sign > 0 else site.high for site in site_scores(evidence, confidence)]
    return bool((sign * (np.array(worse_ends, float) - baselines) > 0).all())


def is_against_own_mean(scores: Iterable[float], overall: float, metric: Metric) -> bool:
    """Whether some of these parts' own R² are so far below the whole's that a reader needs the reason."""
    return metric.with_divisor is not None and any(
        overall - score > _FAR_BELOW and 1 - score > 2 * (1 - overall) for score in scores
    )


def source_of_rows(evidence: Evidence, tolerance: float, confidence: float) -> Literal["sites", "either"] | None:
    """Whether rows from more sites help more than as many rows from the same sites. None where the file cannot tell."""
    if evidence.lead_of_more_sites is None:
        return None
    lead, sign = evidence.lead_of_more_sites.t_interval(confidence), evidence.curves.definition.sign
    least, most = sorted((sign * lead.low, sign * lead.high))
    if most <= 2 * tolerance:
        return "either"
    return "sites" if least > 0 else None
