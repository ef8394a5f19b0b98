"""Sentences about the columns that a score rests on, and the question about one of them."""

from typing import NamedTuple

from splitsize_core.errors import Notice, Remedy
from splitsize_core.present.sentences.rounding import places_for, places_in, rounded, share
from splitsize_core.results.advice.reliance import ColumnReliance
from splitsize_core.results.findings import Findings
from splitsize_core.stats.intervals.bands import Band
from splitsize_core.stats.metrics import Metric
from splitsize_core.wording import joined, quoted

QUESTION = "rests_on_column"
_MOST_NAMED = 2


def named(column: ColumnReliance) -> str:
    """With its twins."""
    if not column.twins:
        return quoted(column.column)
    if len(column.twins) > _MOST_NAMED:
        return f"{quoted(column.column)} and its {len(column.twins):,} near-twins"
    twins = "near-twin" if len(column.twins) == 1 else "near-twins"
    return f"{quoted(column.column)} and its {twins} {joined(map(quoted, column.twins))}"


def _it(column: ColumnReliance) -> str:
    return "them" if column.twins else "it"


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
    def clear(self) -> list[ColumnReliance]:
        """The only columns that are named: their loss is clearly above zero, and shows in the rounded score."""
        return [each for each in self.columns if each.low > 0 and each.loss >= 10.0 ** -places_in(self.score)]

    @property
    def finding(self) -> str:
        if not self.clear:
            return "No column was shown to matter on its own" if self.columns else "No column was measured"
        return f"The score rests most on {', then on '.join(map(named, self.clear[:_MOST_NAMED]))}"

    def line(self, subject: str = "The score") -> str:
        """Empty where no loss is clear."""
        if not self.clear:
            return ""
        first, *others = self.clear[:_MOST_NAMED]
        said = [f"{named(first)} ({self.metric.label} {self.without(first)} without {_it(first)})"]
        said += [f"{named(each)} ({self.without(each)})" for each in others]
        return f"{subject} rests most on {', then on '.join(said)}."


def relied_on(study: Findings) -> list[ColumnReliance]:
    """The columns to show. A model that does not beat its baseline has none, unless one of them is strong."""
    return ScoreReliance.of(study).clear if study.beats_guessing or study.strong_columns else []


def rests_on(study: Findings) -> str:
    """The small line under the score."""
    return ScoreReliance.of(study).line() if relied_on(study) else ""


def column_question(study: Findings) -> Notice | None:
    """The question about one column and its twins, until the user has answered it."""
    column, settings = study.asked_about, study.settings
    if column is None or column.column in settings.include:
        return None
    resting, it = ScoreReliance.of(study), _it(column)
    moves = "falls" if study.metric.higher_is_better else "rises"
    measured_on = column.training_rows, column.scored_rows
    about = "" if measured_on == (study.curves.advised.size.rows, study.curves.scored_rows) else "about "
    message = (
        f"Without {named(column)}, {study.metric.label} {moves} from {resting.with_all} to "
        f"{about}{resting.without(column)}. Will you know {it} when you predict?"
    )
    remedies = (
        Remedy(f"No, leave {it} out", {"exclude": [*settings.exclude, *column.columns]}),
        Remedy(
            f"Yes, {'they are' if column.twins else 'it is'} known in time",
            {"include": [*settings.include, *column.columns]},
        ),
    )
    return Notice(QUESTION, message, column.columns, remedies=remedies)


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
    if (rows := study.reliance[0].training_rows) < study.curves.advised.size.rows:
        said += f" To save time, the change was measured with {rows:,} training rows, and applied to the score above."
    return f"{said} Near-twins were taken out together, and a column whose loss may be zero is not shown."
