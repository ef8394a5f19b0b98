"""How far along a study or an audit is, for display. Nothing here affects a result."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from splitsize_core.engine.curves.evidence import Curves
from splitsize_core.engine.fitting.fitter import Fit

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
        self, rows: int, report: Callable[[Progress], None] = lambda _: None, resampling_share: float = 0.0
    ) -> None:
        self.expected = 0
        """How many fits of all rows are likely in all, where they are planned only a few at a time."""
        self._rows, self._report = rows, report
        self._planned = self._done = 0
        self._work: Counter[str] = Counter()
        self._started = self._redraw_from = time.monotonic()
        self._shown: Curves | None = None
        self._resampling_share, self._resampled = resampling_share, 0.0

    def plan(self, fits: list[Fit]) -> None:
        self._planned += len(fits)
        self._work["planned"] += sum(self._cost(fit.fraction) for fit in fits)

    def finish(self, fit: Fit, *, cached: bool) -> None:
        self._done += 1
        self._work["cached" if cached else "fitted"] += self._cost(fit.fraction)

    def redraw(self, curves: Callable[[], Curves | None], *, has_new_size: bool) -> None:
        now = time.monotonic()
        if self._shown is None or has_new_size or now >= self._redraw_from:
            self._shown = curves()
            self._redraw_from = now + (time.monotonic() - now) / _REDRAWING_SHARE

    def resampled(self, share: float) -> None:
        """A further share of the resampling that follows the fits is done."""
        self._resampled = min(self._resampled + share, 1.0)
        self.send()

    def send(self) -> None:
        work, resampling = self._work, self._resampling_share
        planned = max(work["planned"], self.expected * self._cost(1.0), 1)
        cached, fitted = ((1 - resampling) * work[name] / planned for name in ("cached", "fitted"))
        worked = fitted + resampling * self._resampled
        share = min(cached + worked, 1.0)
        seconds = (time.monotonic() - self._started) * (1 - share) / worked if worked else None
        self._report(Progress(share, self._done, max(self._planned, self.expected), seconds, self._shown))

    def _cost(self, fraction: float) -> int:
        return round(fraction * self._rows) + _FIT_OVERHEAD_ROWS
