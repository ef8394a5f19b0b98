"""Numbers rounded to what their margins support."""

import math

from splitsize_core.curves.bands import Band

_MOST_DECIMALS = 12


def decimals(margin: float, figures: int = 2) -> int:
    """The decimal places of a margin at two significant figures, not counting a final zero.

    >>> decimals(0.00999), decimals(0.023), decimals(460)
    (2, 3, -1)
    """
    mantissa, exponent = f"{margin:.{figures - 1}e}".split("e")
    return min(len(mantissa.partition(".")[2].rstrip("0")) - int(exponent), _MOST_DECIMALS) if margin else 3


def rounded(value: float, places: int) -> str:
    return f"{round(value, places) + 0.0:,.{max(places, 0)}f}".replace("-", "−")


def amount(value: float, figures: int = 2) -> str:
    return rounded(value, decimals(abs(value), figures))


def score(value: float, margin: float) -> str:
    """
    >>> score(0.84471, 0.02), score(15_347.2, 460)
    ('0.84', '15,350')
    """
    return rounded(value, score_places(value, margin))


def score_places(value: float, margin: float) -> int:
    """No fewer than two figures of the score itself, however round the margin happens to be."""
    own = 1 - math.floor(math.log10(max(abs(value), margin, 1e-300)))
    return min(max(decimals(margin), own), _MOST_DECIMALS)


def with_range(band: Band) -> str:
    """
    >>> with_range(Band(0.0123, -0.004, 0.028))
    '0.012 (−0.004 to 0.028)'
    """
    mean, low, high = (rounded(value, score_places(band.mean, band.margin)) for value in band)
    return f"{mean} ({low} to {high})"


def about(count: float) -> str:
    """
    >>> about(5_634), about(87)
    ('5,600', '87')
    """
    return rounded(count, min(decimals(count), 0))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def share(fraction: float) -> str:
    return f"{100 * fraction:.3g}%"
