"""Each held-out site's own score, from one model's held-out predictions. A site is a group of rows, or an area."""

from dataclasses import replace

import numpy as np

from splitsize_core.arrays import Rows, Values
from splitsize_core.checks.dependence.subjects import LEAST_SITE_ROWS
from splitsize_core.engine.curves.evidence import Site
from splitsize_core.engine.curves.given import estimate_given
from splitsize_core.errors import SplitsizeError
from splitsize_core.splitting.schemes import Scheme
from splitsize_core.stats.intervals.bands import Estimate
from splitsize_core.stats.metrics import Metric
from splitsize_core.stats.resampling import Stream, Units
from splitsize_core.tasks import Outcome

# Up to so many sites are listed, each with its name and its own band.
MOST_LISTED = 30
# A random sample of so many shows the spread between sites as well as all of them would.
_MOST_SCORED = 1_000
_RESAMPLES = 400
# A scikit-learn scorer is called once for each resample, so all the sites share a few times its usual number.
_SCORER_BUDGET, _LEAST_RESAMPLES = 4, 40


def score_sites(scheme: Scheme, metric: Metric, scored: Rows, predictions: Values) -> tuple[Site, ...]:
    """The sites that have a score. `predictions` are for the rows in `scored`.

    Empty where most rows are in sites without one, because the others would then not stand for a new site.
    """
    if (held_out := scheme.sites) is None:
        return ()
    outcome, codes, metric = scheme.outcome[scored], held_out.of_row[scored], metric.on_scale_of(scheme.outcome)
    sizes = np.bincount(codes)
    order, ends = np.argsort(codes, kind="stable"), sizes.cumsum()
    large = np.flatnonzero(sizes >= LEAST_SITE_ROWS)
    tried = np.sort(Stream.HOLDOUT.rng(scheme.seed).permutation(large)[:_MOST_SCORED])
    members = [order[ends[code] - sizes[code] : ends[code]] for code in tried]
    scores = np.array([_score(metric, outcome[rows], predictions[rows]) for rows in members])
    has_score = np.isfinite(scores)
    if not has_score.any() or sizes[large].sum() * np.average(has_score, weights=sizes[tried]) < len(outcome) / 2:
        return ()
    members, scores = [members[place] for place in np.flatnonzero(has_score)], scores[has_score]
    names = held_out.names(scored[[rows[0] for rows in members]])
    whole = metric.divisor(scheme.outcome)
    shares = [metric.divisor(outcome[rows]) / whole if metric.with_divisor else None for rows in members]
    sites = [
        Site(rows=len(rows), score=float(score), variance_share=share)
        for rows, score, share in zip(members, scores, shares, strict=True)
    ]
    if len(sites) > MOST_LISTED:
        # So many groups are often people, and a study is forwarded. It keeps only the one name that it shows.
        worst = int(np.argmin(metric.sign * scores))
        sites[worst] = replace(sites[worst], name=names[worst])
        return tuple(sites)
    resamples = _RESAMPLES
    if metric.most_resamples:
        resamples = max(_SCORER_BUDGET * metric.most_resamples // len(sites), _LEAST_RESAMPLES)
    return tuple(
        replace(site, name=name, estimate=_estimate(metric, outcome[rows], predictions[rows], resamples, scheme.seed))
        for site, name, rows in zip(sites, names, members, strict=True)
    )


def _score(metric: Metric, outcome: Outcome, predictions: Values) -> float:
    if metric.needs_every_class and len(np.unique(outcome.y)) < 2:
        return np.nan
    return metric.score(outcome, predictions)


def _estimate(metric: Metric, outcome: Outcome, predictions: Values, resamples: int, seed: int) -> Estimate | None:
    """From resampling the site's own rows. None where hardly any resample has a score."""
    try:
        return estimate_given(metric, outcome, predictions, Units.of(outcome), resamples, seed)
    except SplitsizeError:
        return None
