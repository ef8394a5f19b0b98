"""Numbers rounded to what their margins support."""

import math

from splitsize_core.stats.intervals.bands import Band

_MOST_DECIMALS = 12
_MOST_FIGURES = 4


def rounded(value: float, places: int) -> str:
    return f"{round(value, places) + 0.0:,.{max(places, 0)}f}".replace("-", "−")


def amount(value: float, figures: int = 2) -> str:
    """To so many significant figures, without final zeros.

    >>> amount(0.00999), amount(0.0234), amount(5_634)
    ('0.01', '0.023', '5,600')
    """
    mantissa, exponent = f"{value:.{figures - 1}e}".split("e")
    return rounded(value, min(len(mantissa.partition(".")[2].rstrip("0")) - int(exponent), _MOST_DECIMALS))


def plus_minus(margin: float) -> str:
    """A measured margin. It is itself uncertain, so a second figure is kept only where it changes much.

    >>> plus_minus(0.0225), plus_minus(0.0067)
    ('±0.022', '±0.007')
    """
    return f"±{amount(margin, 2 if f'{margin:e}' < '5' else 1)}"


def places_for(margin: float) -> int:
    """Decimal places down to the margin's first figure, or its second if the first is 1."""
    return min(-math.floor(math.log10(margin / 2)), _MOST_DECIMALS) if margin > 0 else 3


def score(value: float, margin: float) -> str:
    """
    >>> score(0.84471, 0.023), score(0.84471, 0.01), score(15_347.2, 460)
    ('0.84', '0.845', '15,300')
    """
    return rounded(value, min(places_for(margin), _most_places(value)))


def _most_places(value: float) -> int:
    """Further figures of a score decide nothing, however small its margin is.

    >>> score(0.999999995, 1e-9)
    '1.0000'
    """
    return max(_MOST_FIGURES - 1 - math.floor(math.log10(abs(value))), 0) if value else _MOST_DECIMALS


def places_in(band: Band) -> int:
    places = min(places_for(band.margin), _most_places(band.mean))
    if abs(band.mean) < 1:
        places = max(places, 1)  # However wide its range, an R² of 0.6 must not round to a perfect 1.
    # Whether a range holds 0 is often the whole point, so nothing in it may round to 0.
    return places + 1 if any(value and not round(value, places) for value in band) else places


def with_range(band: Band) -> str:
    """
    >>> with_range(Band(0.0123, -0.004, 0.028))
    '0.012 (−0.004 to 0.028)'
    """
    places = places_in(band)
    mean, low, high = (rounded(value, places) for value in band)
    return f"{mean} ({low} to {high})"


def about(count: float) -> str:
    return amount(round(count))


def share(fraction: float) -> str:
    return f"{100 * fraction:.3g}%"
