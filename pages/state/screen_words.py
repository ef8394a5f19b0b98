"""What each setting is called on screen. The core's messages name arguments, and are reworded with these."""

import re
from collections.abc import Mapping

from splitsize_core.settings import OPTIONS
from splitsize_core.tasks import TASKS

LABELS = {name: entry.label for name, entry in OPTIONS.items()}
TASK_NAMES = {name: task.title for name, task in TASKS.items()}
METHOD_NAMES = {"rotating": "Rotating folds", "fixed": "One fixed split"}
PURPOSE_NAMES = {
    "rows": "New rows like these",
    "blocks": "New blocks of rows",
    "group": "New subjects",
    "time": "The future",
    "series": "The future of these same subjects",
    "group and time": "New subjects in the future",
    "place": "New areas",
}

_PHRASES = {
    "the task cannot be binary. Choose multiclass": 'its kind cannot be "Two classes". Choose "Several classes"',
    "a regression target": 'of the kind "A number"',
    "Choose classification": 'Choose "Two classes" or "Several classes"',
    "set the task to regression": 'set "Kind of target" to "A number"',
    "The fixed method": '"One fixed split"',
    "Use the rotating method": 'Set "Method" to "Rotating folds"',
    "the rows to skip": '"Lines above the table"',
    "use it as a group column": 'use it with "New subjects"',
    "or split by row": 'or choose "New rows like these"',
    "Cox-Snell r2": "Cox-Snell R²",
    "standard deviation (sd)": "standard deviation",
    "not None": "not empty",
}


def in_screen_words(message: str, labels: Mapping[str, str] = LABELS) -> str:
    """
    >>> in_screen_words("row_cost must be a number above 0, not -1.")
    '"Price of a row" must be a number above 0, not -1.'
    """
    if (start := re.match(r"\w+(?= must be )", message)) and start[0] in labels:
        message = f'"{labels[start[0]]}"{message[start.end() :]}'
    # What stands between quotation marks is the user's own text.
    pieces = re.split(r'("[^"]*")', message)
    for phrase, on_screen in _PHRASES.items():
        pieces[::2] = [piece.replace(phrase, on_screen) for piece in pieces[::2]]
    return "".join(pieces)
