"""What a study decided by itself, in one line."""

from collections.abc import Iterable

from splitsize_core.checks.survey_weights import POSSIBLE_WEIGHT
from splitsize_core.datasets.selection import LOST
from splitsize_core.errors import Notice
from splitsize_core.present.sentences.outlook import by_row
from splitsize_core.present.sentences.words import like_the_score
from splitsize_core.results.findings import Findings
from splitsize_core.wording import counted, joined, listed


def decisions(notices: Iterable[Notice]) -> list[Notice]:
    return [notice for notice in notices if notice.applied]


def decided(study: Findings) -> str:
    """Empty where the study followed the settings as they were given."""
    found = decisions(study.record.notices)
    return " ".join([*(notice.message for notice in found), _generous_reading(study, found)]).strip()


def lost_rows(study: Findings) -> str:
    """Empty where none were lost to follow-up, or where the line of decisions says so."""
    lost = study.data.dropped.get(LOST)
    if not lost or any("follow_up" in (notice.applied or ()) for notice in study.record.notices):
        return ""
    return f"It assumes that the loss of {counted(lost, 'row')} before then is unrelated to their risk."


def is_divided_unasked(study: Findings) -> bool:
    return any("by" in (notice.undo or ()) for notice in study.record.notices)


def by_row_unless_said(study: Findings) -> str:
    """Empty where the line of decisions already gives the score of a split by row."""
    return "" if is_divided_unasked(study) else by_row(study)


def undo_label(notice: Notice) -> str:
    """For a button that reverses the decision."""
    applied = notice.applied or {}
    if "follow_up" in applied:
        return "Use the time as a feature"
    if "exposure" in applied:
        return "Use the exposure as a feature"
    if "metric" in applied:
        return "Score by R²"
    if "exclude" in applied:
        count = len(notice.columns)
        return f"Put {listed(notice.columns) if count <= 2 else f'the {count} columns'} back"
    if "weight" in applied:
        return "Count every row equally"
    if "missing_codes" in applied:
        return "Keep the values"
    if applied.keys() == {"series"}:
        return "Keep my series" if (notice.undo or {}).get("series") else "Take the rows as one series"
    return "Keep copies apart" if "duplicates" in applied else "Split by row"


def _generous_reading(study: Findings, found: list[Notice]) -> str:
    mixed = study.by_row if is_divided_unasked(study) else None
    said = f"A split by row would show {like_the_score(study, mixed.mean)}" if mixed else ""
    if (curves := study.record.evidence.generous) is None:
        return said and f"{said}."
    leaving = [notice for notice in found if "exclude" in (notice.applied or ()) and notice.code != POSSIBLE_WEIGHT]
    columns = [name for notice in leaving for name in notice.columns]
    ways = [f"with {'that column' if len(columns) == 1 else 'those columns'}"] if columns else []
    ways += ["with no time limit and the time as a feature" for each in found if "follow_up" in (each.applied or ())]
    ways += ["with copies on both sides" for notice in found if "duplicates" in (notice.applied or ())]
    score = like_the_score(study, curves.largest.mean)
    return f"{said}, and {score} {joined(ways)}." if said else f"It would show {score} {joined(ways)}."
