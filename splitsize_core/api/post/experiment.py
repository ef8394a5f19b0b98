"""The fixed method: the procedure and tables of Francesco Pochetti's post (2022)."""

import warnings
from collections.abc import Iterable, Sized
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from splitsize_core.api.post.arrays import dataset_from_arrays
from splitsize_core.engine.fitting.fitter import Fitter, Runtime
from splitsize_core.engine.scheduling.effort import percent
from splitsize_core.engine.scheduling.fits import Fits, choose_within, holdout_experiment
from splitsize_core.engine.scheduling.tracker import Tracker
from splitsize_core.errors import SplitsizeError, explains_keywords
from splitsize_core.models.encoding import encode
from splitsize_core.models.learner import Learner, choose_learner
from splitsize_core.options import whole_number
from splitsize_core.settings import MAX_REPEATS, TENTHS, Settings, parse_grid
from splitsize_core.splitting.folds import share_of
from splitsize_core.splitting.schemes import divide
from splitsize_core.splitting.schemes.fixed import HOLDOUT_CURVE_HOLDS_OUT, TRAINING_CURVE_HOLDS_OUT, FixedDesign
from splitsize_core.stats.metrics import METRICS


@explains_keywords
def estimate_impact_size(
    what: str,
    X: Any,
    y: Any,
    grid: Iterable[float] = TENTHS,
    reps: Iterable[int] | int = range(30),
    verbose: bool = False,
    *,
    model: Any = None,
    cache: bool = Runtime.cache,
    replace: bool = False,
    jobs: int = Runtime.jobs,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The post's experiment, as a summary table and a table of every AUC.

    A failed fit, or a resample that lacks a class, stays in the raw table without an AUC, and a warning counts them.

    Parameters
    ----------
    what : {"train", "test"}
        "train" refits on shares of the training rows; its band is the spread between refits, not a confidence
        interval. "test" resamples the validation rows of one model.
    X : DataFrame or array
        The features.
    y : array-like
        The target, which must have two classes.
    grid : list of float
        The sizes to measure, as shares of the training rows or of the validation rows.
    reps : int or range
        How many samples are drawn at each size.
    verbose : bool
        Whether to show a progress bar.
    model : str or estimator, optional
        A built-in model's name, or a scikit-learn classifier. The default is "xgboost".
    cache : bool
        Whether to keep the fits on disk, so that a later run can reuse them. It changes no number.
    replace : bool
        With "train": whether the training rows are drawn with replacement.
    jobs : int
        How many fits run at once. By default there is one on each core. It changes no number.

    Returns
    -------
    summary, raw : DataFrame
        A line for each size, and one for each AUC.

    References
    ----------
    Francesco Pochetti (2022), "How much data should you allocate to training and validation?"

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> summary, raw = estimate_impact_size("test", X, y, [0.5, 1], model="linear", cache=False)
    >>> list(summary.index), len(raw)
    (['50%-85', '100%-171'], 31)
    """
    if what not in ("train", "test"):
        raise SplitsizeError(f'what must be "train" or "test", not {what!r}.')
    fractions = parse_grid(grid)
    count = reps if not isinstance(reps, Iterable) else len(reps if isinstance(reps, Sized) else list(reps))
    repeats = whole_number("The number of reps", count, 1, MAX_REPEATS)
    dataset, metric = dataset_from_arrays(X, y), METRICS["roc_auc"]
    learner = choose_learner("xgboost" if model is None else model, {}, f"{dataset.summary.task}", metric)
    problem = encode(dataset, keep_frame=not learner.built_in)
    with Fitter(problem, 0, Runtime(jobs=jobs, cache=cache)) as fitter:
        holds_out = TRAINING_CURVE_HOLDS_OUT if what == "train" else HOLDOUT_CURVE_HOLDS_OUT
        design = FixedDesign(len(problem.outcome), holds_out, fitter.seed, replace=replace and what == "train")
        fits = Fits(fitter, design, Tracker(len(problem.outcome)), [learner])
        learner, _ = choose_within(fits, divide(dataset, Settings()), design.pool, learner, metric)
        if what == "train":
            lines, cause = _refit_lines(fits, len(design.pool), learner, fractions, repeats, verbose=verbose)
        else:
            _, resampler, scores = holdout_experiment(fits, learner, metric, fractions, repeats)
            valid, cause = resampler.units.count, "the sample lacked a class"
            sized = {fraction: share_of(fraction, valid) for fraction in fractions}
            lines = [
                (fraction, rows, score, valid, len(problem.outcome) - valid)
                for fraction, rows in sized.items()
                for score in scores[rows]
            ]
    raw = pd.DataFrame(lines, columns=["Percentage", "Sample", "AUC", "Valid_size", "Train_size"])
    raw["Bootstraps"] = raw.groupby("Percentage")["AUC"].transform("count")
    if raw["AUC"].isna().all():
        raise SplitsizeError(f"No sample gave an AUC: {cause}. Use larger shares, more rows or another model.")
    problems = [notice.message for notice in fitter.cache.notices]
    if missing := raw["AUC"].isna().sum():
        problems.append(f"{missing:,} of {len(raw):,} samples have no AUC: {cause}.")
    for message in problems:
        warnings.warn(message, stacklevel=2)
    return _summary(raw), raw


def _refit_lines(
    fits: Fits, pool: int, learner: Learner, grid: tuple[float, ...], repeats: int, *, verbose: bool
) -> tuple[list[tuple[float, int, float, int, int]], str]:
    """A raw line for each fit, and the reason why any has no score."""
    draws = {share: repeats if share < 1 else 1 for share in grid}
    wanted = [fit for share, count in draws.items() for fit in fits.wanted(learner, share, count)]
    list(tqdm(fits.each(reversed(wanted)), total=len(wanted), unit="fit", disable=not verbose))

    def score(share: float, draw: int) -> float:
        has_fit = draw in fits.predictions.found[learner, share, 0]
        return fits.score(METRICS["roc_auc"], learner, share, (draw,)) if has_fit else np.nan

    valid, failure = len(fits.design.held_out[0]), min(fits.failures.values(), default=None)
    rows = {share: share_of(share, pool) for share in grid}
    lines = [(share, rows[share], score(share, draw), valid, pool) for share in grid for draw in range(draws[share])]
    return lines, f"the fit failed ({failure})" if failure else "the validation rows lack a class"


def _summary(raw: pd.DataFrame) -> pd.DataFrame:
    by_size = raw.groupby("Percentage")
    summary, auc = by_size[["Sample", "Valid_size", "Train_size", "Bootstraps"]].first(), by_size["AUC"]
    summary = summary.assign(
        AUC_mean=auc.mean(), AUC_std=auc.std(), AUC_975=auc.quantile(0.975), AUC_025=auc.quantile(0.025)
    )
    for tail in ("975", "025"):
        summary[f"{tail}VSmean_%"] = 100 * (summary[f"AUC_{tail}"] / summary["AUC_mean"] - 1)
    labels = [f"{percent(fraction)}-{rows}" for fraction, rows in summary["Sample"].items()]
    return summary.set_axis(pd.Index(labels, name="Percentage"))
