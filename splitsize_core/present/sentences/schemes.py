"""What sentences say about each way of dividing rows."""

from dataclasses import dataclass, replace

from splitsize_core.errors import Notice
from splitsize_core.settings import Settings
from splitsize_core.splitting import schemes


@dataclass(frozen=True, kw_only=True)
class SchemeWords:
    how_scored: str
    """Ends "The model was fitted n times, at m sizes, …". It may use {level}, {rows} and {folds}."""
    folds: str = "{folds} folds"
    """It may also use {units}."""
    strategy_reason: str = ""
    """Why, where the scheme always advises one strategy."""
    final_step: str = ""
    """What is left to do after the test."""
    extra_rows: str = "rows"
    caveats: tuple[Notice, ...] = ()


def _in_folds(folds: str, resampled: str) -> str:
    return (
        f"and scored on {{rows:,}} held-out rows in {{folds}} {folds}. The {{level}} confidence band combines a "
        f"bootstrap over {resampled} with the variation between refits."
    )


_BY_TIME = SchemeWords(
    how_scored=(
        "each time on the rows just before one of {folds} periods, and scored on that period. The "
        "{level} band is from a block bootstrap, widened where the periods differ by more than that explains."
    ),
    folds="{folds} rolling periods",
    strategy_reason=(
        "The model is for the future, so only the latest rows can test it, and rolling periods choose it more "
        "surely than one validation period would."
    ),
    final_step="Then refit through the last row.",
    extra_rows="older rows",
    caveats=(
        Notice(
            "future_drift",
            "The ranges are for periods like those in the file. A change unlike any of them is not covered.",
        ),
    ),
)
_OF_WHOLE_UNITS = "{folds} folds of whole {units}"
_WORDS: dict[type[schemes.Scheme], SchemeWords] = {
    schemes.ByRow: SchemeWords(how_scored=_in_folds("of 5 folds", "rows")),
    schemes.ByCopies: SchemeWords(how_scored=_in_folds("of 5 folds", "whole groups")),
    schemes.ByBlocks: SchemeWords(
        how_scored=_in_folds("of 5 folds", "whole blocks"), folds="{folds} folds of whole blocks"
    ),
    schemes.BySubject: SchemeWords(how_scored=_in_folds("folds", "whole groups"), folds=_OF_WHOLE_UNITS),
    schemes.ByArea: SchemeWords(how_scored=_in_folds("folds", "whole areas"), folds=_OF_WHOLE_UNITS),
    schemes.ByTime: _BY_TIME,
    schemes.BySubjectAndTime: replace(
        _BY_TIME,
        how_scored=(
            "each time on the rows before one of {folds} periods, and scored on that period's rows of subjects that it "
            "had not seen. The {level} band is from a bootstrap over whole subjects, widened where the periods differ "
            "by more than that explains."
        ),
        folds="{folds} rolling periods of new subjects",
    ),
    schemes.FixedSplit: SchemeWords(
        how_scored=(
            "on draws from one fixed 80% of the rows, and scored on the other 20%. The training curve's band is the "
            "middle {level} of those refits: a spread, not a confidence interval."
        ),
        strategy_reason="The fixed method is about one split.",
        caveats=(
            Notice(
                "refit_spread_only",
                "With the fixed method, the training curve's band is the spread between refits on one validation set. "
                "It understates how unsure the score is; the rotating method gives a true interval.",
                severity="warning",
            ),
        ),
    ),
}


def scheme_words(settings: Settings) -> SchemeWords:
    return _WORDS[schemes.scheme_for(settings)]
