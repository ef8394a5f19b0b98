"""How far along a study is, for display. Nothing here affects a result."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from splitsize_core.curves.evidence import Curves
from splitsize_core.fitting.fitter import Fit

# A fit's fixed cost, in rows.
_FIT_OVERHEAD_ROWS = 4_000
# Redrawing curves that have no new size may take up this share of the time.
_REDRAWING_SHARE = 0.1


@dataclass(frozen=True)
class Progress:
    share: float
    """The share of the work planned so far that is done."""
    fits_done: int
    fits_planned: int
    seconds_left: float | None
    curves: Curves | None
    """The sizes finished so far."""


class Tracker:
    def __init__(
        self,
        rows: int,
        curves: Callable[[], Curves | None],
        report: Callable[[Progress], None],
        resampling_share: float,
    ) -> None:
        self.planned: set[Fit] = set()
        self.done: set[Fit] = set()
        self._rows, self._curves, self._report = rows, curves, report
        self._work: Counter[str] = Counter()
        self._started = self._redraw_from = time.monotonic()
        self._shown: Curves | None = None
        self._resampling_share, self._resampled = resampling_share, 0.0

    def plan(self, wanted: list[Fit]) -> list[Fit]:
        """Add fits to the plan, and return those that were not in it yet."""
        fits = [fit for fit in dict.fromkeys(wanted) if fit not in self.planned]
        self.planned.update(fits)
        self._work["planned"] += sum(map(self._cost, fits))
        return fits

    def finish(self, fit: Fit, *, cached: bool) -> None:
        self.done.add(fit)
        self._work["cached" if cached else "fitted"] += self._cost(fit)

    def report_fit(self, latest: Fit, folds: int) -> None:
        now = time.monotonic()
        finishes_a_draw = all(latest._replace(fold=fold) in self.done for fold in range(folds))
        if finishes_a_draw and (self._shown is None or not latest.draw or now >= self._redraw_from):
            self._shown = self._curves()
            self._redraw_from = now + (time.monotonic() - now) / _REDRAWING_SHARE
        self.send()

    def resampled(self, share: float) -> None:
        """A further share of the resampling that follows the fits is done."""
        self._resampled = min(self._resampled + share, 1.0)
        self.send()

    def send(self) -> None:
        work, resampling = self._work, self._resampling_share
        cached, fitted = ((1 - resampling) * work[name] / work["planned"] for name in ("cached", "fitted"))
        worked = fitted + resampling * self._resampled
        share = min(cached + worked, 1.0)
        seconds = (time.monotonic() - self._started) * (1 - share) / worked if worked else None
        self._report(Progress(share, len(self.done), len(self.planned), seconds, self._shown))

    def _cost(self, fit: Fit) -> int:
        return round(fit.fraction * self._rows) + _FIT_OVERHEAD_ROWS
