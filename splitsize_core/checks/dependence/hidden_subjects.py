"""Subjects without a column of their own: inside an ID such as 309_1, or named only on their first row."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from splitsize_core.arrays import Rows
from splitsize_core.checks.dependence.subjects import (
    LEAST_SUBJECTS,
    LEAST_UNNAMED_SUBJECTS,
    MOST_DISTINCT,
    MOST_ROWS,
    NOTABLE_CORRELATION,
    STRONG_CORRELATION,
    fixes_target,
    intraclass_correlation,
    names_a_subject,
)
from splitsize_core.datasets.suspicions import Key, Sign
from splitsize_core.datasets.unusable import are_whole
from splitsize_core.errors import private
from splitsize_core.tables.cells import as_text, matches, spelled, trimmed
from splitsize_core.tables.derived import FILLED_DOWN, derive, derived_name, parts_of
from splitsize_core.tables.names import named_like_id
from splitsize_core.wording import quoted

MOST_PARTS = 6
# Long enough for the path of a file.
LONGEST_ID = 250
# Visit numbers restart for each subject, so there are about as many of them as the largest subject has rows.
VISITS_PER_LARGEST = 2
# The last digits of a row counter also repeat, but a counter uses every possible ending and visit numbers do not.
MOST_ENDINGS_USED = 0.8


def may_hide_a_subject(name: str, column: pd.Series) -> bool:
    """Whether it is text that seldom repeats, or numbers under the name of an ID."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return len(column.cat.categories) >= max(LEAST_UNNAMED_SUBJECTS, column.count() / 2)
    if column.dtype.kind != "f" or not (named_like_id(name) or names_a_subject(name)):
        return False
    return bool(column.nunique() >= column.count() / 2) and (named_like_id(name) or are_whole(column.to_numpy()))


def find_hidden_key(
    name: str, cells: pd.Series, used: Rows, y: NDArray[Any], others: dict[str, pd.Series], originals: Rows
) -> tuple[Key, Rows] | None:
    """The likeliest subject within one column, and its code for each row in use. `used` are positions in `cells`."""
    cells, top = spelled(cells), originals[:MOST_ROWS]
    head = cells.iloc[: used[top[-1]] + 1]
    keys = []
    for rule in _rules(name, head):
        subjects = derive(head, rule).iloc[used[top]]
        key = _as_key(derived_name(name, rule), subjects, y[top])
        if key and _is_likely(key, rule, head.iloc[used[top]], subjects):
            keys.append((key, rule, subjects))
    for key, rule, subjects in sorted(keys, key=lambda found: -found[0].correlation):
        # A part that only repeats another column, such as the country, is judged as that column.
        if not any(_divides_alike(subjects, column.iloc[top]) for column in others.values()):
            whole = derive(cells, rule).iloc[used]
            key = _as_key(key.name, whole.iloc[originals], y[originals]) or key
            return replace(key, hint=_hint(name, rule, cells.iloc[used], whole)), pd.factorize(whole.fillna(""))[0]
    return None


def _rules(name: str, cells: pd.Series) -> Iterator[str]:
    text = trimmed(as_text(cells))
    filled = matches(text, ".")
    if filled[0] and filled.mean() <= 0.5 and (named_like_id(name) or names_a_subject(name)):
        yield FILLED_DOWN
    if filled.mean() <= 0.5 or pc.mean(pc.binary_length(text)).as_py() > LONGEST_ID:
        return
    text = text.filter(filled)
    # Sentences have parts too, but their first word is no subject.
    if matches(text, r"\s.*\s").mean() > 0.5 and matches(text, r"\d").mean() < 0.5:
        return
    parts = int(np.median(pc.list_value_length(parts_of(text)).to_numpy()))
    if parts > 1:
        yield from ("without last part", "without first part")
        yield from (f"part {place}" for place in range(1, min(parts, MOST_PARTS) + 1))
        yield from (f"parts 1-{last}" for last in range(2, min(parts, MOST_PARTS)))
    for digits, rule in enumerate(("without last 1 digit", "without last 2 digits", "without last 3 digits"), start=1):
        endings = pc.extract_regex(text, rf".(?P<ending>\d{{{digits}}})$").drop_null().field("ending")
        possible = min(10**digits, len(text) / 2)
        if len(endings) == len(text) and len(endings.unique()) <= MOST_ENDINGS_USED * possible:
            yield rule


def _as_key(name: str, subjects: pd.Series, y: NDArray[Any]) -> Key | None:
    known = (subjects.fillna("") != "").to_numpy()
    codes, distinct = pd.factorize(subjects[known])
    count, rows = len(distinct), len(codes)
    # In "cat_17.jpg" the first part is the class and not a subject. So at least two subjects per class are required.
    least = LEAST_SUBJECTS if y.dtype.kind == "f" else max(LEAST_SUBJECTS, 2 * len(np.unique(y)))
    if not least <= count <= MOST_DISTINCT * rows or np.bincount(codes).max() > rows / 2:
        return None
    correlation = intraclass_correlation(codes, y[known])
    return Key(name, count, rows / count, correlation, Sign.NAME, fixes_target(correlation, count, y[known]))


def _is_likely(key: Key, rule: str, cells: pd.Series, subjects: pd.Series) -> bool:
    """Whether a part of an ID names a subject. Every ID has parts, so this needs strong evidence.

    The rows that share the part must have a similar target, and two of the three signs below must hold.
    """
    if key.correlation < NOTABLE_CORRELATION:
        return False
    striking, many = key.correlation >= STRONG_CORRELATION, key.subjects >= LEAST_UNNAMED_SUBJECTS
    return sum((striking, many, rule == FILLED_DOWN or _rest_numbers_visits(cells, subjects))) >= 2


def _rest_numbers_visits(cells: pd.Series, subjects: pd.Series) -> bool:
    rests = {cell.replace(subject, "", 1) for cell, subject in zip(as_text(cells).to_pylist(), subjects, strict=True)}
    return bool(len(rests) <= VISITS_PER_LARGEST * subjects.value_counts().iloc[0])


def _divides_alike(subjects: pd.Series, column: pd.Series) -> bool:
    return np.array_equal(pd.factorize(subjects)[0], pd.factorize(column)[0])


def _hint(name: str, rule: str, cells: pd.Series, subjects: pd.Series) -> str:
    if rule == FILLED_DOWN:
        return f"{quoted(name)} seems to be written only on the first row of each subject. "
    at = int((subjects != "").to_numpy().argmax())
    example = private(f": {quoted(subjects.iloc[at])} in {quoted(cells.iloc[at])}")
    return f"{quoted(name)} seems to hold a subject{example}. "
