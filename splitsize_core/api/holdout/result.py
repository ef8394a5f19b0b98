"""A finished hold-out study, as Python users receive it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from splitsize_core.datasets.dataset import DataSummary
from splitsize_core.datasets.predictions.pairing import ModelColumns
from splitsize_core.errors import Notice, not_one_of
from splitsize_core.present import sections, sentences, tables
from splitsize_core.present.charts.figures import HOLDOUT_FIGURES
from splitsize_core.present.charts.leaderboard import readable_leaderboard
from splitsize_core.present.files.document import inspection, plain
from splitsize_core.present.files.report import holdout_notebook_html
from splitsize_core.results.advice.calibration import Calibration
from splitsize_core.results.advice.claims import Claim
from splitsize_core.results.advice.leaderboard import Standing, Winner
from splitsize_core.results.forwarding import forwarded_notices
from splitsize_core.results.holdout_findings import HoldoutFindings
from splitsize_core.settings import HOLDOUT_FIELDS
from splitsize_core.stats.intervals.bands import Band
from splitsize_core.stats.metrics import Metric
from splitsize_core.wording import quoted


@dataclass(frozen=True, eq=False)
class HoldoutStudy:
    """A score with its interval, and the rows needed to know it better."""

    _findings: HoldoutFindings
    models: tuple[ModelColumns, ...]
    notices: tuple[Notice, ...]

    def __repr__(self) -> str:
        return f"<HoldoutStudy: {self.verdict}>"

    def _repr_html_(self) -> str:
        return holdout_notebook_html(self._findings, self.notices)

    @property
    def data(self) -> DataSummary:
        return self._findings.data

    @property
    def metric(self) -> Metric:
        return self._findings.metric

    @property
    def classes(self) -> dict[str, str]:
        """The class that each column of scores was taken to be for."""
        return {column: label for model in self.models for column, label in model.pairing.items()}

    @property
    def suggested_classes(self) -> dict[str, str]:
        """Another pairing, where `classes` gives a score far worse than this one would. Otherwise empty."""
        changes = {column: label for doubt in self._findings.doubts for column, label in doubt.classes.items()}
        return self.classes | changes if changes else {}

    @property
    def score(self) -> Band:
        """Of one or two models, the first one's. Of more, the winner's, corrected for having been chosen."""
        return self._findings.score

    @property
    def standard_error(self) -> float:
        return math.sqrt(self._findings.curves.row_variance(self._findings.curves.largest))

    @property
    def target_margin(self) -> float:
        return self._findings.target_margin

    @property
    def rows_for_margin(self) -> int | None:
        """None where no number of rows would do."""
        return self._findings.needs.rows_for_margin

    @property
    def claim(self) -> Claim | None:
        """Its `chance` is for another test of as many rows as these."""
        return self._findings.claim

    @property
    def calibration(self) -> Calibration | None:
        """Whether the main model's probabilities can be believed. None unless it gives probabilities of two classes."""
        return self._findings.calibration

    @property
    def segments(self) -> pd.DataFrame:
        return pd.DataFrame(self._findings.segments)

    @cached_property
    def holdout_curve(self) -> pd.DataFrame:
        return pd.DataFrame(tables.holdout_curve(self._findings))

    @property
    def difference(self) -> dict[str, Any] | None:
        """How much better the second model scores than the first. Of many models, these are the two best."""
        return self._findings.difference

    @property
    def leaderboard(self) -> list[Standing]:
        """Each model's own score and range, the best first, and whether it is tied with the best."""
        return self._findings.leaderboard

    @property
    def winner(self) -> Winner:
        """The best model, with its score corrected for having been chosen."""
        return self._findings.winner

    @property
    def verdict(self) -> str:
        return " ".join(self.sentences())

    def sentences(self) -> list[str]:
        return sentences.holdout_verdict(self._findings)

    def readable_curve(self) -> pd.DataFrame:
        return tables.readable_holdout(self._findings)

    def readable_leaderboard(self) -> pd.DataFrame:
        """Empty for the predictions of one or two models, about which the verdict says everything."""
        return readable_leaderboard(self._findings)

    def readable_segments(self) -> pd.DataFrame:
        return tables.readable_segments(self._findings)

    def figure(self, name: str = "holdout_curve") -> go.Figure:
        """One of the result's charts, as a Plotly figure.

        Parameters
        ----------
        name : {"holdout_curve", "leaderboard", "segments", "gains", "calibration", "confusion", "errors"}
            The chart to draw. The last four are of the main model, where the target has them.
        """
        if name not in HOLDOUT_FIGURES:
            raise not_one_of("The figure", name, HOLDOUT_FIGURES)
        return HOLDOUT_FIGURES[name](self._findings)

    def to_dict(self) -> dict[str, Any]:
        found = self._findings
        result = {
            "settings": found.settings.pick(HOLDOUT_FIELDS),
            "verdict": self.verdict,
            "score": {**self.score._asdict(), "standard_error": self.standard_error},
            "holdout_curve": tables.holdout_curve(found),
            "recommendation": {
                "margin": self.score.margin,
                "target_margin": self.target_margin,
                **found.needs._asdict(),
            },
            "difference": self.difference,
            "leaderboard": self.leaderboard,
            "winner": self.winner,
            "claim": self.claim,
            "calibration": self.calibration,
            "segments": found.segments,
            "classes": self.classes,
            "suggested_classes": self.suggested_classes,
        }
        return dict(inspection(self.data, self.notices) | plain(result))


def behaviour(study: HoldoutStudy) -> sections.Section:
    """What the main model does, and whether its probabilities can be believed."""
    found = study._findings
    if not (does := sections.what_it_does(found)):
        return []
    which = [sections.Paragraph(f"The model here is {quoted(found.model_label)}.")] if len(study.models) > 1 else []
    return [sections.Paragraph("What does the model do?", "heading"), *which, *does, *sections.calibration(found)]


def forwarded(study: HoldoutStudy) -> HoldoutStudy:
    """The same result without the cells that its notices quote, for a download."""
    return replace(study, notices=forwarded_notices(study.notices))
