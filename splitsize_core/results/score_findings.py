"""The advice that follows from any held-out score, whether a study fitted the model or the user did."""

from abc import ABC, abstractmethod
from functools import cached_property

from splitsize_core.datasets.dataset import DataSummary
from splitsize_core.engine.curves.behaviour import Behaviour
from splitsize_core.engine.curves.evidence import Curves, Point, Segment
from splitsize_core.results.advice.calibration import Calibration, calibration
from splitsize_core.results.advice.claims import Claim, assess_claim
from splitsize_core.results.advice.goals import with_margin_as_number
from splitsize_core.results.advice.segments import SegmentScore, segment_scores
from splitsize_core.settings import Settings
from splitsize_core.splitting.final_split import Layout
from splitsize_core.stats.intervals.bands import Band
from splitsize_core.stats.intervals.holdout_noise import HoldoutNoise, Measured
from splitsize_core.stats.metrics import Metric
from splitsize_core.wording import class_words


class ScoreFindings(ABC):
    """A score with its claim and its segments. A sentence, table or chart that takes this serves both results."""

    behaviour = Behaviour()

    def __init__(
        self,
        data: DataSummary,
        settings: Settings,
        layout: Layout,
        curves: Curves,
        holdout: HoldoutNoise,
        segments: tuple[Segment, ...],
    ) -> None:
        self.data, self.layout, self.curves, self.holdout = data, layout, curves, holdout
        self.settings = with_margin_as_number(settings, curves)
        self._segments = segments

    @property
    @abstractmethod
    def tested_rows(self) -> int:
        """The rows that the score will be reported on."""

    @property
    @abstractmethod
    def test_margin(self) -> float:
        """The margin that those rows give."""

    @property
    def metric(self) -> Metric:
        return self.curves.definition

    @property
    def model_label(self) -> str:
        return next(iter(self.curves.models))

    @property
    def rare_label(self) -> str | None:
        """The rarest class with its column, as in "Churn = Yes", or the events of a quantity that is mostly 0."""
        rare = self.layout.rare_class
        if rare is not None and not self.data.classes:
            return f"{self.data.target} above 0"
        return None if rare is None else class_words(self.data.target, list(self.data.classes)[rare])

    @cached_property
    def score(self) -> Band:
        """At the largest size measured or, where older rows hurt, at the advised window."""
        return self.curves.band(self.curves.advised, self.settings.confidence)

    @property
    def predicted_at(self) -> Point:
        """The point whose held-out predictions gave the hold-out curve and the segments."""
        return self.curves.largest

    @property
    def target_margin(self) -> float:
        return self.settings.margin or self.metric.default_margin(self.predicted_at.mean)

    def file_rows_for(self, margin: float, *, today: float) -> int:
        """The rows that the file needs for this margin, where its own rows give the margin `today`."""
        return self.holdout.rows_to_narrow(
            Measured(self.data.rows, today), margin, self.metric, self.settings.confidence
        )

    @cached_property
    def claim(self) -> Claim | None:
        level, confidence = self.settings.claim, self.settings.confidence
        if level is None:
            return None
        return assess_claim(level, self.curves, self.holdout, self.layout, confidence, self.test_margin)

    @cached_property
    def calibration(self) -> Calibration | None:
        found = self.behaviour.reliability
        return calibration(found, self.settings.confidence) if found else None

    @cached_property
    def segments(self) -> list[SegmentScore]:
        return segment_scores(self._segments, self.data.rows, self.tested_rows, self.target_margin, self.settings)


class OneTestFindings(ScoreFindings):
    """Where the rows that were scored are the test set itself, as for given predictions and in an audit."""

    @property
    def tested_rows(self) -> int:
        return self.layout.rows

    @property
    def test_margin(self) -> float:
        return self.score.margin

    @cached_property
    def test_rows_for_margin(self) -> int:
        test = Measured(self.curves.scored_rows, self.score.margin)
        return self.holdout.rows_for(self.target_margin, self.metric, self.settings.confidence, test)
