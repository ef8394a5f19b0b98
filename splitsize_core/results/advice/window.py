"""The advice to train on recent rows only."""

from dataclasses import dataclass

from splitsize_core.engine.curves.evidence import Curves
from splitsize_core.splitting.final_split import Layout
from splitsize_core.stats.intervals.bands import Band


@dataclass(frozen=True)
class Window:
    rows: int
    """The latest rows to train on."""
    timestamps: int
    """How many timestamps those rows span just before the advised test."""
    gain: float
    low: float
    high: float
    """With `gain` and `low`, how much better they score than all the history, over the held-out periods."""

    @property
    def gain_band(self) -> Band:
        return Band(self.gain, self.low, self.high)


def advised_window(curves: Curves, layout: Layout, confidence: float) -> Window | None:
    if curves.window is None or layout.horizon is None:
        return None
    parts = layout.place(0, layout.horizon.test_rows)
    rows, end = layout.within_window(parts, curves.window).train, layout.rows - parts.train
    first, last = (min(layout.cuts, key=lambda cut: abs(cut.rows - edge)) for edge in (end + rows, end))
    return Window(rows, first.units - last.units, *curves.gain(curves.advised, curves.largest, confidence))
