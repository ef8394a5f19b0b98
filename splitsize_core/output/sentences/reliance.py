"""Sentences about the columns that a score rests on, and the question about one of them."""

from typing import NamedTuple

from splitsize_core.advice.findings import Findings
from splitsize_core.advice.reliance import ColumnReliance
from splitsize_core.data.wording import joined, quoted
from splitsize_core.errors import Notice, Remedy
from splitsize_core.intervals.bands import Band
from splitsize_core.modeling.metrics import Metric
from splitsize_core.output.rounding import places_for, places_in, rounded, share

QUESTION = "rests_on_column"
_MOST_NAMED = 2
_NO_COLUMN = "does not clearly depend on any one column"


class ScoreReliance(NamedTuple):
    """A score and the columns that it rests on, from a study or an audit."""

    metric: Metric
    score: Band
    columns: list[ColumnReliance]

    @classmethod
    def of(cls, study: Findings) -> "ScoreReliance":
        return cls(study.metric, study.score, study.reliance)

    @property
    def with_all(self) -> str:
        """Rounded as the headline is."""
        return rounded(self.score.mean, places_in(self.score))

    def without(self, column: ColumnReliance) -> str:
        """No finer than the headline, nor than the loss is known, but never so coarse that it hides the loss."""
        supported = max(places_for(column.loss_band.margin), places_for(abs(column.loss) / 2))
        return rounded(column.score_without, min(places_in(self.score), supported))

    @property
    def visible(self) -> list[ColumnReliance]:
        """The columns whose loss is large enough to show in the rounded score."""
        return [each for each in self.columns if each.loss >= 10.0 ** -places_in(self.score)]

    @property
    def clear(self) -> list[ColumnReliance]:
        """Those of them whose loss has an interval above zero."""
        return [each for each in self.visible if each.low > 0]

    @property
    def finding(self) -> str:
        if not self.clear:
            return f"The score {_NO_COLUMN}"
        return f"The score rests most on {joined(quoted(each.column) for each in self.clear[:_MOST_NAMED])}"

    def line(self, subject: str = "The score") -> str:
        """Empty where nothing was measured."""
        if not self.visible:
            return f"{subject} {_NO_COLUMN}." if self.columns else ""
        first, *others = self.clear[:_MOST_NAMED] or self.visible[:1]
        named = [f"{quoted(first.column)} ({self.metric.label} {self.without(first)} without it)"]
        named += [f"{quoted(each.column)} ({self.without(each)})" for each in others]
        return f"{subject} {'rests' if self.clear else 'may rest'} most on {joined(named)}."


def rests_on(study: Findings) -> str:
    """The small line under the score. It is empty where the score is no better than guessing."""
    if not study.beats_guessing:
        return ""
    resting = ScoreReliance.of(study)
    # The card then shows the score of one period or site, while columns are measured on all the held-out rows.
    return resting.line() if study.outlook is None else resting.line(f"The overall score, {resting.with_all},")


def column_question(study: Findings) -> Notice | None:
    """The question about one column, until the user has answered it."""
    column, settings = study.asked_about, study.settings
    if column is None or column.column in settings.include:
        return None
    name, resting = column.column, ScoreReliance.of(study)
    moves = "falls" if study.metric.higher_is_better else "rises"
    measured_on = column.training_rows, column.scored_rows
    about = "" if measured_on == (study.curves.largest.size.rows, study.curves.scored_rows) else "about "
    label = study.metric.label if study.outlook is None else f"the overall {study.metric.label}"
    message = (
        f"Without {quoted(name)}, {label} {moves} from {resting.with_all} to "
        f"{about}{resting.without(column)}. Will you know it when you predict?"
    )
    remedies = [Remedy("Yes, it is known in time", {"include": [*settings.include, name]})]
    if len(study.data.features) > 1:
        remedies.insert(0, Remedy("No, leave it out", {"exclude": [*settings.exclude, name]}))
    else:
        message += " If not, no other column is left to predict from."
    return Notice(QUESTION, message, (name,), remedies=tuple(remedies))


def column_answer(study: Findings) -> str:
    """Empty unless the user has answered the question with yes."""
    column = study.asked_about
    if column is None or column.column not in study.settings.include:
        return ""
    return f"It was confirmed that {quoted(column.column)} is known at the time of prediction."


def how_removed(study: Findings) -> str:
    if len(study.data.features) == 1:
        return "With only one column, the score without it is the baseline's."
    said = (
        "The model was fitted again without each of these columns, one at a time. The lines are "
        f"{share(study.settings.confidence)} confidence intervals for the change."
    )
    if (rows := study.reliance[0].training_rows) < study.curves.largest.size.rows:
        said += f" To save time, the change was measured with {rows:,} training rows, and applied to the score above."
    return f"{said} Columns that can stand in for one another each look unimportant here."
