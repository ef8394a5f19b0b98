"""Would more data help? The answer is about the next rows, and comes from the whole curve."""

import math
from dataclasses import dataclass
from typing import Literal

from splitsize_core.engine.curves.evidence import Evidence
from splitsize_core.results.advice.purchase import Class, Gains, Market, Worth, class_to_buy
from splitsize_core.results.advice.strategies import Strategy
from splitsize_core.settings import Settings
from splitsize_core.splitting.final_split import Layout
from splitsize_core.stats.intervals.bands import Band

Verdict = Literal["yes", "little", "cannot tell"]
Finding = Literal[
    "clear gain",
    "narrower margin",
    "linear model first",
    "too close",
    "too little gain",
    "older rows hurt",
    "not known",
    "incomplete",
]

# A verdict is a decision, so it needs less certainty than an interval. benchmarks/backtest.py set these.
YES_FROM = 0.6
LITTLE_UP_TO = 0.3


@dataclass(frozen=True)
class MoreData:
    verdict: Verdict
    from_rows: int
    to_rows: int
    gain: float
    low: float
    high: float
    """`from_rows` to `high` describe the last doubling that was measured: its two sizes, its gain and the interval."""
    extra_rows: int
    extra_groups: int | None
    expected_gain: float | None
    expected_low: float | None
    expected_high: float | None
    """The gain from the extra rows, with its range. None where there is no forecast for so many rows."""
    margin_after: float
    cost: float | None
    finding: Finding
    """What the extra rows would do for the score and its margin, whatever they cost."""
    worth: Worth | None
    """None without profit, the number of cases and the price of a row, or where there is no forecast."""
    buy: Class | None
    """Of two classes, the one whose rows clearly help more."""

    @property
    def gain_band(self) -> Band:
        return Band(self.gain, self.low, self.high)

    @property
    def expected_band(self) -> Band | None:
        if self.expected_gain is None or self.expected_low is None or self.expected_high is None:
            return None
        return Band(self.expected_gain, self.expected_low, self.expected_high)

    @property
    def is_not_known(self) -> bool:
        """Whether the verdict is open for want of a forecast or of any skill, and not because the call is close."""
        return self.verdict == "cannot tell" and self.finding in ("not known", "incomplete")


def more_data(
    evidence: Evidence,
    gains: Gains,
    layout: Layout,
    settings: Settings,
    strategy: Strategy,
    tolerance: float,
    *,
    has_skill: bool,
    lacks_largest_sizes: bool,
    margin_to_reach: float | None,
    linear_lead: float | None,
) -> MoreData:
    """`margin_to_reach` is the margin wanted, if more rows narrow the test's. `linear_lead` is what switching to a
    linear model clearly gains without new rows.
    """
    curves = evidence.curves
    *smaller, largest = curves.all_points
    half = min(smaller, key=lambda point: abs(math.log(2 * point.size.rows / largest.size.rows)))
    rows, extra = layout.rows, settings.extra_rows or layout.rows
    within_reach = extra <= gains.most_rows and not lacks_largest_sizes
    chance, expected = gains.chance_above(tolerance, extra), gains.band(extra)
    market = None if lacks_largest_sizes or curves.window is not None else Market.of(gains, settings)
    verdict: Verdict = "cannot tell"
    if curves.window is not None:
        verdict = "little"
    # The curve of a model that has learned nothing can rise by luck.
    elif chance >= YES_FROM and has_skill and not lacks_largest_sizes:
        verdict = "yes"
    elif chance <= LITTLE_UP_TO and within_reach:
        verdict = "little"
    # The same strategy in the same shares: every margin falls as 1/√rows.
    margin_after = strategy.margin * math.sqrt(rows / (rows + extra))
    finding: Finding = "too little gain"
    if curves.window is not None:
        finding = "older rows hurt"
    elif lacks_largest_sizes:
        finding = "incomplete"
    elif not within_reach or (verdict == "cannot tell" and not has_skill):
        finding = "not known"
    elif verdict != "little" and linear_lead is not None and linear_lead >= expected.mean:
        finding = "linear model first"
    elif verdict != "little":
        finding = "clear gain" if verdict == "yes" else "too close"
    elif margin_to_reach is not None and margin_after <= margin_to_reach < strategy.margin:
        finding = "narrower margin"
    measured = curves.gain(largest, half, settings.confidence)
    return MoreData(
        verdict=verdict,
        from_rows=half.size.rows,
        to_rows=largest.size.rows,
        gain=measured.mean,
        low=measured.low,
        high=measured.high,
        extra_rows=extra,
        extra_groups=layout.subjects_in(extra),
        expected_gain=expected.mean if within_reach else None,
        expected_low=expected.low if within_reach else None,
        expected_high=expected.high if within_reach else None,
        margin_after=margin_after,
        cost=None if settings.row_cost is None else extra * settings.row_cost,
        finding=finding,
        worth=None if market is None else market.worth(extra, may_buy=has_skill or evidence.orders_rows),
        buy=class_to_buy(evidence),
    )
