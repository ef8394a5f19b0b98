"""The ways of dividing rows, one file each. No code outside them asks which one it has."""

from splitsize_core.datasets.dataset import Dataset
from splitsize_core.settings import Settings
from splitsize_core.splitting.schemes.by_area import ByArea
from splitsize_core.splitting.schemes.by_row import ByRow
from splitsize_core.splitting.schemes.by_subject import ByBlocks, ByCopies, BySubject
from splitsize_core.splitting.schemes.by_subject_and_time import BySubjectAndTime
from splitsize_core.splitting.schemes.by_time import ByTime
from splitsize_core.splitting.schemes.fixed import FixedSplit
from splitsize_core.splitting.schemes.scheme import Scheme

__all__ = [
    "ByArea",
    "ByBlocks",
    "ByCopies",
    "ByRow",
    "BySubject",
    "BySubjectAndTime",
    "ByTime",
    "FixedSplit",
    "Scheme",
    "divide",
    "scheme_for",
]

_OF_DIVISION: dict[str, type[Scheme]] = {
    "row": ByRow,
    "blocks": ByBlocks,
    "subject": BySubject,
    "time": ByTime,
    "subject and time": BySubjectAndTime,
    "place": ByArea,
}


def scheme_for(settings: Settings) -> type[Scheme]:
    """The class alone says all that needs no rows, which is what a saved study has."""
    if settings.method == "fixed":
        return FixedSplit
    if settings.division == "row" and settings.duplicates == "together":
        return ByCopies
    return _OF_DIVISION[settings.division]


def divide(dataset: Dataset, settings: Settings) -> Scheme:
    return scheme_for(settings)(dataset, settings)
