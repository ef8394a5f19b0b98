"""Sentences about how far the model must reach: its horizon, its training window, and the width of a new area."""

from splitsize_core.present.sentences.rounding import with_range
from splitsize_core.present.sentences.vague import is_off_the_scale
from splitsize_core.results.findings import Findings
from splitsize_core.splitting.final_split import Horizon
from splitsize_core.tables.timeline import TIMESTAMP
from splitsize_core.wording import counted

# A length of time is given in the largest of these units of which it has at least three. They are in days.
_ROUND_UNITS = {"year": 365.25, "month": 30.44, "week": 7, "day": 1, "hour": 1 / 24, "minute": 1 / 1_440}
_LEAST_UNITS = 3
_MOST_EASILY_PICTURED = 60


def time_span(timestamps: int, horizon: Horizon) -> str:
    """So many of the file's timestamps in its own unit and, where that is hard to picture, in a larger one.

    >>> [time_span(count, Horizon(24, "hour", 1.0, 24, 24)) for count in (36, 1_392)]
    ['36 hours', '1,392 hours (about 8 weeks)']
    """
    words = counted(timestamps, horizon.unit)
    if horizon.days is None or (horizon.unit != TIMESTAMP and timestamps <= _MOST_EASILY_PICTURED):
        return words
    days = timestamps * horizon.days / horizon.timestamps
    unit = next((name for name, length in _ROUND_UNITS.items() if days >= _LEAST_UNITS * length), None)
    if unit in (None, horizon.unit):
        return words
    return f"{words} (about {counted(round(days / _ROUND_UNITS[f'{unit}']), f'{unit}')})"


def distance(km: float) -> str:
    """
    >>> distance(0.25), distance(2.5), distance(1_500)
    ('250 m', '2.5 km', '1,500 km')
    """
    return f"{1_000 * km:.4g} m" if km < 1 else f"{km:,.6g} km"


def reach(study: Findings) -> str:
    """The horizon or the width that the score is for. Empty where the study has neither."""
    if (areas := study.layout.areas) is not None:
        return (
            f"The rows fall into {study.layout.cuts[-1].units:,} areas, each a square {distance(areas.km)} wide, and "
            f"a held-out row is typically {distance(float(f'{areas.nearest_km:.2g}'))} from the nearest training row."
        )
    if (horizon := study.layout.horizon) is None:
        return ""
    gap = f", after a gap of {counted(study.settings.gap, horizon.unit)}" if study.settings.gap else ""
    return f"The horizon is {time_span(horizon.timestamps, horizon)}: each fit predicts that far ahead{gap}."


def window_words(study: Findings) -> str:
    """As in "the latest 72 rows, or 6 weeks". Empty where all the history is best."""
    window, horizon = study.window, study.layout.horizon
    if window is None or horizon is None:
        return ""
    if horizon.unit == TIMESTAMP and window.rows == window.timestamps and horizon.days is None:
        return f"the latest {window.rows:,} rows"
    if window.rows == window.timestamps and horizon.unit != TIMESTAMP:
        return f"the latest {time_span(window.timestamps, horizon)}"
    return f"the latest {window.rows:,} rows, or {time_span(window.timestamps, horizon)}"


def older_rows_hurt(study: Findings) -> str:
    if (window := study.window) is None:
        return ""
    if is_off_the_scale(study, window.gain):
        return (
            f"Older rows hurt: the model reaches its score only if it trains on {window_words(study)}. With all the "
            f"history, {study.metric.label} falls below 0."
        )
    return (
        f"Older rows hurt: {study.metric.label} is {with_range(window.gain_band)} "
        f"better than with all the history if the model trains only on {window_words(study)}."
    )
