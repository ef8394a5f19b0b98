"""The two intervals that analysts usually put around a cross-validated score."""

import numpy as np
from scipy import stats

from splitsize_core import Band
from splitsize_core.arrays import Values


def t_over_folds(scores: Values, confidence: float = 0.95, test_to_train: float = 0.0) -> Band:
    """Student's interval for the mean of the folds' scores, which treats them as independent."""
    folds, mean = len(scores), float(np.mean(scores))
    variance = (1 / folds + test_to_train) * np.var(scores, ddof=1)
    half_width = float(stats.t.ppf((1 + confidence) / 2, folds - 1) * np.sqrt(variance))
    return Band(mean, mean - half_width, mean + half_width)


def corrected_resampled_t(scores: Values, confidence: float = 0.95) -> Band:
    """Nadeau and Bengio (2003) add the ratio of test rows to training rows to 1 / folds, as training sets overlap."""
    return t_over_folds(scores, confidence, test_to_train=1 / (len(scores) - 1))


PEERS = {"t over folds": t_over_folds, "corrected t": corrected_resampled_t}
