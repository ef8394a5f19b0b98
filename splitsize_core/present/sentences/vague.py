"""Ranges by time that decide nothing, and so are said in words.

R² runs from 0 for guessing to 1, but has no lower bound. A few unlike periods can stretch its range far beyond that.
"""

from splitsize_core.present.sentences.rounding import places_in, rounded, with_range
from splitsize_core.results.score_findings import ScoreFindings
from splitsize_core.stats.intervals.bands import Band


def is_off_the_scale(study: ScoreFindings, amount: float) -> bool:
    """Whether a margin or a difference is more than the whole distance from guessing to a perfect score."""
    return bool(study.curves.periods) and study.metric.with_divisor is not None and amount > 1


def decides_nothing(study: ScoreFindings, band: Band) -> bool:
    """Whether a score's range runs from far worse than guessing to better than it."""
    return band.high > 0 and is_off_the_scale(study, -band.low)


def score_words(study: ScoreFindings, band: Band) -> str:
    """A score with its range."""
    if decides_nothing(study, band):
        return f"{rounded(band.mean, places_in(band))} (too uncertain for a useful range)"
    return with_range(band)
