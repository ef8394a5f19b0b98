"""Whether older rows hurt: the window of recent rows that scores best in a study by time."""

from splitsize_core.curves.evidence import Curves, Point

# A longer window differs too little from all the history to be worth the advice.
_LONGEST_SHARE = 0.75
# The window decides which predictions are kept, so it cannot follow a confidence level that is revised later.
_CONFIDENCE = 0.95


def best_window(curves: Curves) -> Point | None:
    """The best of the sizes that beat all the history by more than the tolerance, with an interval above zero.

    Of several sizes within the tolerance of the best, the longest is chosen, because its score is the least noisy. The
    result is None where no size qualifies.
    """
    largest, metric = curves.largest, curves.definition
    tolerance = metric.default_tolerance(largest.mean)
    shorter = [point for point in curves.all_points if point.size.rows <= _LONGEST_SHARE * largest.size.rows]
    # A fit on too few rows predicts one value. Where that wins, the model is at fault and not the older rows.
    gains = {point: curves.gain(point, largest, _CONFIDENCE) for point in shorter if not curves.learned_nothing(point)}
    clear = {point: gain.mean for point, gain in gains.items() if gain.low > 0 and gain.mean > tolerance}
    good = [point for point, gain in clear.items() if gain >= max(clear.values()) - tolerance]
    return good[-1] if good else None
