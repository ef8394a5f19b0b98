"""What each segment scores, how exactly it will be measured, and which one limits the test."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from splitsize_core.datasets.segments import POOLED
from splitsize_core.engine.curves.evidence import Segment
from splitsize_core.settings import Settings
from splitsize_core.stats.intervals.bands import Band
from splitsize_core.stats.intervals.holdout_noise import MOST_ROWS

ClaimState = Literal["holds", "fails", "open"]


@dataclass(frozen=True, kw_only=True)
class SegmentScore:
    name: str
    rows: int
    mean: float | None = None
    low: float | None = None
    high: float | None = None
    margin: float | None = None
    """The margin of this segment's score, on its share of the rows that the strategy tests on."""
    rows_for_margin: int | None = None
    """The test rows of this segment that the target margin needs."""
    test_rows_for_margin: int | None = None
    """The size of a whole test set that holds `rows_for_margin` rows of this segment."""
    trouble: str | None = None
    claim: ClaimState | None = None
    """Whether its whole band clears the claimed level, falls short of it, or holds it. None without a claim."""


def segment_scores(
    segments: Iterable[Segment], rows: int, test_rows: int, target: float, settings: Settings
) -> list[SegmentScore]:
    found, confidence = [], settings.confidence
    for segment in segments:
        curves, holdout, share = segment.curves, segment.holdout, segment.rows / rows
        if curves is None or holdout is None:
            found.append(SegmentScore(name=segment.name, rows=segment.rows, trouble=segment.trouble))
            continue
        band, needed = curves.band(curves.main[0], confidence), holdout.rows_for(target, curves.definition, confidence)
        tested = max(share * test_rows, 1)
        is_whole = round(tested) == curves.scored_rows
        found.append(
            SegmentScore(
                name=segment.name,
                rows=segment.rows,
                **band._asdict(),
                margin=band.margin if is_whole else float(holdout.margin(tested, curves.definition, confidence)),
                rows_for_margin=needed if needed < MOST_ROWS else None,
                test_rows_for_margin=math.ceil(needed / share) if needed < MOST_ROWS else None,
                claim=None if settings.claim is None else _claim_state(band, settings.claim, curves.definition.sign),
            )
        )
    return found


def _claim_state(band: Band, level: float, sign: int) -> ClaimState:
    if band.low <= level <= band.high:
        return "open"
    return "holds" if sign * (band.mean - level) > 0 else "fails"


def limiting_segment(scores: list[SegmentScore]) -> SegmentScore | None:
    """The one that needs the largest test set. The pool of small segments is no segment that anyone asked about."""
    scored = [each for each in scores if each.mean is not None and each.name != POOLED]
    return max(scored, key=lambda each: each.test_rows_for_margin or MOST_ROWS, default=None)
