"""What each setting is called on screen. The core's messages name arguments, and are reworded with these."""

import re
from collections.abc import Mapping

LABELS = {
    "sheet": "Sheet",
    "encoding": "Text encoding",
    "separator": "Separator",
    "skip_rows": "Lines above the table",
    "header_rows": "Rows of column names",
    "decimal": "Decimal mark",
    "date_order": "Dates",
    "target": "Target to predict",
    "task": "Kind of target",
    "positive": "Positive class",
    "target_na": "Missing targets",
    "group": "The column that names the subject",
    "time": "The date or time column",
    "series": "The column that names each series",
    "gap": "Timestamps to leave out as a gap",
    "horizon": "How far ahead",
    "place": "The latitude and longitude columns",
    "area_km": "Width of an area, in km",
    "by": "What the model will predict",
    "segment": "Column of segments",
    "exclude": "Columns left out",
    "include": "Columns put back",
    "kinds": "Kinds of columns",
    "missing_codes": "Values that stand for missing",
    "duplicates": "Repeated rows",
    "model": "Model",
    "model_params": "Model settings",
    "compare": "Models to compare",
    "metric": "Metric",
    "threshold": "Flag a row above this probability",
    "top": "Top share of the rows",
    "specificity": "Specificity to hold",
    "method": "Method",
    "grid": "Training sizes",
    "repeats": "Repeats of each size",
    "replace": "Draw with replacement",
    "seed": "Seed",
    "margin": "Margin wanted",
    "confidence": "Confidence",
    "tolerance": "A gain too small to matter",
    "parts": "Parts of a single split",
    "max_holdout": "Largest hold-out",
    "extra_rows": "Extra rows",
    "row_cost": "Price of a row",
    "candidates": "Models or settings that you will try",
    "claim": "Level to prove",
}
TASK_NAMES = {"binary": "Two classes", "multiclass": "Several classes", "regression": "A number"}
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


def label_of(name: str) -> str:
    return LABELS.get(name, name.replace("_", " ").capitalize())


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
