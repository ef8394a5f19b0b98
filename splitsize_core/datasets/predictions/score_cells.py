"""One model's scores on items, from cells that hold numbers, grades, or words for right and wrong."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from splitsize_core.datasets.target import NO, YES
from splitsize_core.errors import Notice, Remedy, private
from splitsize_core.tables.cells import NO_NUMBER
from splitsize_core.tables.columns import Column, ColumnReader
from splitsize_core.tables.table import folded
from splitsize_core.wording import counted, joined, listed, quoted

_RIGHT = (*YES, "right", "correct", "pass", "passed", "success", "✓", "✔")
_WRONG = (*NO, "wrong", "incorrect", "fail", "failed", "failure", "✗", "✘")
_SCORE_OF_WORD = dict.fromkeys(_RIGHT, 1.0) | dict.fromkeys(_WRONG, 0.0)
# Correct, incorrect and partly correct. Beside another single letter, these are a multiple-choice question's answers.
_SCORE_OF_GRADE = {"c": 1.0, "i": 0.0, "p": 0.5}
_MOST_CODES_OFFERED = 30
_NONE = pd.Series(dtype="str")


class Scores(NamedTuple):
    column: Column
    failures: pd.Series
    """By data row, the texts such as "error" that stand in place of a score, and count as wrong answers."""


def read_scores(reader: ColumnReader, name: str) -> Scores | None:
    """The column as numbers, with right and wrong as 1 and 0. None if it holds mostly something else."""
    column = reader.read(name)
    if column.kind == "date":
        return None
    if column.kind == "number" and not column.unreadable:
        return Scores(column, _NONE)
    labels = pd.Series(reader.read(name, "category").values)
    words = [folded(level) for level in labels.cat.categories]
    letters = {word for word in words if len(word) == 1 and word.isalpha()} - {"n"}
    known = _SCORE_OF_WORD | (_SCORE_OF_GRADE if letters <= _SCORE_OF_GRADE.keys() and letters != {"p"} else {})
    numbers, codes = reader.read(name, "number"), labels.cat.codes.to_numpy()
    of_words = np.array([*(known.get(word, np.nan) for word in words), np.nan])[codes]
    values = np.where(numbers.missing, of_words, numbers.values)
    is_score = ~np.isnan(values)
    is_other = ~is_score & np.array([*(word not in NO_NUMBER for word in words), False])[codes]
    others = labels[is_other].astype("str").value_counts()
    # A model may fail on most items, but then in one way.
    if is_other.sum() > is_score.sum() and (len(others) > 1 or len(np.unique(values[is_score])) < 2):
        return None
    column = replace(numbers, values=values, unreadable=0, stray=None)
    if others.empty:
        return Scores(column, _NONE)
    # Only on a scale from 0 to 1, on which more is better, is it known what a failure scores.
    if reader.settings.metric != "mean_loss" and values[is_score].min() >= 0 and values[is_score].max() <= 1:
        return Scores(replace(column, values=np.where(is_other, 0.0, values)), labels[is_other].astype("str"))
    return Scores(replace(column, unreadable=int(is_other.sum()), stray=others.index[0]), _NONE)


def first_other_cell(reader: ColumnReader, name: str) -> str:
    """An example of what keeps a column from being read as scores."""
    cells = reader.cells(name)[reader.read(name, "number").missing].dropna().astype("str")
    return next((cell for cell in cells if folded(cell) not in (*_SCORE_OF_WORD, *NO_NUMBER)), "")


def failure_notices(failures: Mapping[str, pd.Series], reader: ColumnReader) -> list[Notice]:
    """`failures` are by the name of a model, or of an item."""
    failed = {name: texts for name, texts in failures.items() if len(texts)}
    if not failed:
        return []
    places = joined(
        f"{counted(len(texts), 'cell')} of {quoted(name)}" + private(f" ({listed(texts.unique(), most=2)})")
        for name, texts in failed.items()
    )
    codes = list(pd.concat(failed.values()).unique())
    remedy = Remedy("Leave those items out", {"missing_codes": [*reader.settings.missing_codes, *codes]})
    message = f"A cell with text in place of a score counts as a wrong answer: {places}."
    remedies = (remedy,) if len(codes) <= _MOST_CODES_OFFERED else ()
    return [Notice("failed_items", message, tuple(failed), "warning", remedies)]
