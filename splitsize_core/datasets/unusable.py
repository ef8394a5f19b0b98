"""Columns that a model cannot learn from as they are: IDs, row counters, names, free text and constants."""

import math

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from splitsize_core.errors import Notice, Remedy
from splitsize_core.settings import WIDE_FROM, Settings
from splitsize_core.tables.cells import matches, sample_positions
from splitsize_core.tables.names import name_words, named_like_id
from splitsize_core.wording import joined, listed, quoted

LEAST_WORDS = 3
MOST_PHRASES = 50
SAMPLE_LEVELS = 200
_LEAST_ROWS = 10
_NEARLY_ALL = 0.9
# No name or address is this long on average.
_SURELY_TEXT_WORDS = 12
# Of the words with four letters or more. German, which capitalises its nouns, has about half.
_CAPITALS_IN_NAMES = 0.8
_LONGEST_LOOKED_AT = 1_000

# Letters between spaces, with any punctuation around them. An e-mail address, a path or a code is no word.
_WORD = r"^[\pP\pS]*[\pL\pM]+(?:['’,-][\pL\pM]+)*[\pP\pS]*$"
# Scripts that put no spaces between words, with about how many characters a word has.
_UNSPACED = {r"[\p{Han}\p{Hiragana}\p{Katakana}]": 2, r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]": 5}
_HOUSE_NUMBER = r"^\d+[\pL]?,? |\d+[号號番]|丁目"
_SAYS_TEXT = {
    *("text", "title", "headline", "subject", "description", "desc", "comment", "review", "message", "note"),
    *("summary", "remark", "feedback", "question", "answer", "query", "body", "memo", "narrative", "product", "item"),
}
_SAYS_ADDRESS = {"address", "addr", "street", "adresse", "dirección", "direccion", "адрес", "地址", "住所", "email"}
_SAYS_NAME = {"name", "fullname", "surname", "author", "contact", "nom", "nombre", "nome", "имя", "фио", "姓名", "氏名"}


def is_free_text(name: str, column: pd.Series) -> bool:
    """Whether it has many different values, which are written in words and are no names or addresses."""
    if not isinstance(column.dtype, pd.CategoricalDtype) or (rows := column.count()) < _LEAST_ROWS:
        return False
    levels = column.cat.categories
    if len(levels) <= MOST_PHRASES and len(levels) < _NEARLY_ALL * rows:
        return False
    texts = pa.array([level[:_LONGEST_LOOKED_AT] for level in levels[sample_positions(len(levels), SAMPLE_LEVELS)]])
    pieces = pc.list_flatten(pc.utf8_split_whitespace(texts))
    words = pieces.filter(matches(pieces, _WORD) & ~matches(pieces, "|".join(_UNSPACED)))
    unspaced = sum(pc.sum(pc.count_substring_regex(texts, script)).as_py() / size for script, size in _UNSPACED.items())
    words_each = (len(words) + unspaced) / len(texts)
    if words_each >= _SURELY_TEXT_WORDS:
        return True
    # Short values that mostly come again were picked from a list.
    is_a_list = np.mean(column.value_counts().to_numpy() == 1) < 0.5 and len(levels) <= rows / 2
    return words_each >= LEAST_WORDS and not is_a_list and not _are_names_or_addresses(name, texts, words)


def _are_names_or_addresses(name: str, texts: pa.Array, words: pa.Array) -> bool:
    said = {form for word in name_words(name) for form in (word, word.removesuffix("s"))}
    if named_like_id(name) or (said & _SAYS_ADDRESS and not said & _SAYS_TEXT):
        return True
    if said & _SAYS_TEXT:
        return False
    long_words = words.filter(matches(words, r"\pL{4}"))
    capitals = matches(long_words, r"^\PL*\p{Lu}").sum() / max(len(long_words), 1)
    # Where nothing is capitalised, as in a script that has no capitals, only the column's own name can tell.
    is_named_so = capitals == 0 and bool(said & _SAYS_NAME)
    return bool(capitals >= _CAPITALS_IN_NAMES or is_named_so or matches(texts, _HOUSE_NUMBER).mean() >= _NEARLY_ALL)


def text_notices(names: list[str], settings: Settings) -> list[Notice]:
    """For the features that are used as free text."""
    if not names:
        return []
    message = f"Took {listed(names)} as free text: each fit learns which words matter from its own training rows."
    kept = settings.include
    remedies = tuple(
        Remedy(
            f"Leave out {quoted(name)}",
            {"exclude": [*settings.exclude, name], "include": [other for other in kept if other != name]},
        )
        for name in names[:3]
    )
    return [Notice("free_text", message, tuple(names), remedies=remedies)]


EMPTY, CONSTANT = "empty", "the same in every row"
ID, COUNTER, FREE_TEXT = "looks like an ID", "looks like a row counter", "free text"
NAMES = "looks like names, addresses or codes"
WORDED = (FREE_TEXT, NAMES)
HOW_TO_USE_TEXT = 'The automatic model uses free text, and so does any other once the column has the kind "text".'
LEAST_ROWS = 10
NEARLY_ALL = 0.9
# With under two rows for each level, a model learns nothing from most of them. A short list is kept all the same.
MOSTLY_DISTINCT = 0.5
MOST_LEVELS = 200
# Where 12 repeated values are expected, chance gives 3 or fewer in about 1 of 400 columns. Each further 12 makes that
# about a hundred times rarer, so a wide table needs 12 more for each tenfold increase in its columns.
LEAST_REPEATS_EXPECTED = 12


def are_whole(values: NDArray[np.float64]) -> bool:
    return all(not (np.floor(part) < part).any() for part in (values[:100], values))


def why_unusable(name: str, column: pd.Series, among: int = 1) -> str | None:
    """`among` is the number of columns that are judged. In a wide table, an ID takes stronger evidence."""
    is_category = isinstance(column.dtype, pd.CategoricalDtype)
    values = column.cat.codes.to_numpy() if is_category else column.to_numpy()
    missing = values < 0 if is_category else pd.isna(values)
    known = values[~missing] if missing.any() else values
    if not len(known):
        return EMPTY
    # A column with one value and some gaps is not constant: a model can learn from which rows are missing.
    if not missing.any() and known.min() == known.max():
        return CONSTANT
    if len(known) < LEAST_ROWS:
        return None
    if is_category:
        return _why_text(name, column, len(known))
    return _why_whole_number(name, known, among) if known.dtype.kind == "f" and are_whole(known) else None


def unusable_notices(reasons: dict[str, str], settings: Settings) -> list[Notice]:
    notices = []
    for code, kinds in (("possible_id", (ID, COUNTER, *WORDED)), ("constant_column", (CONSTANT, EMPTY))):
        if names := sorted(name for name, reason in reasons.items() if reason in kinds):
            message = f"Left out {joined(f'{quoted(name)} ({reasons[name]})' for name in names)}."
            texts = [name for name in names if reasons[name] == FREE_TEXT]
            remedies = tuple(
                Remedy(f"Put {quoted(name)} back", {"include": [*settings.include, name]})
                for name in names[:5]
                if reasons[name] != EMPTY
            )
            if texts:
                message += f" {HOW_TO_USE_TEXT}"
                kinds_with_text = settings.kinds | dict.fromkeys(texts, "text")
                remedies = (Remedy(f"Use {listed(texts)} as text", {"kinds": kinds_with_text}), *remedies)
            notices.append(Notice(code, message, tuple(names), remedies=remedies))
    return notices


def _why_text(name: str, column: pd.Series, rows: int) -> str | None:
    levels = column.cat.categories
    share = len(levels) / rows
    if share <= MOSTLY_DISTINCT:
        return None
    words = np.mean([len(level.split()) for level in levels[:: max(len(levels) // SAMPLE_LEVELS, 1)]])
    if words >= LEAST_WORDS and (share >= NEARLY_ALL or len(levels) > MOST_PHRASES):
        return FREE_TEXT if is_free_text(name, column) else NAMES
    if share >= NEARLY_ALL or named_like_id(name) or len(levels) > MOST_LEVELS:
        # Text in a script without spaces gets here.
        return FREE_TEXT if is_free_text(name, column) else ID
    return None


def _why_whole_number(name: str, values: NDArray[np.float64], among: int) -> str | None:
    rows, distinct = len(values), len(pd.unique(values))
    if distinct <= rows / 2:
        return None
    if np.ptp(values) + 1 == distinct == rows:
        return COUNTER
    if named_like_id(name) and (distinct >= NEARLY_ALL * rows or "id" in name_words(name)):
        return ID
    if distinct < NEARLY_ALL * rows:
        return None
    # Measurements in so narrow a range would often be equal by chance (the birthday problem). Serial numbers never are.
    low, high = np.quantile(values, [0.25, 0.75])
    crowding = rows / (2 * (high - low) + 1)
    expected_repeats = rows * (1 + math.expm1(-crowding) / crowding)
    least = LEAST_REPEATS_EXPECTED * (1 + math.log10(max(among / WIDE_FROM, 1)))
    if expected_repeats >= least and rows - distinct <= expected_repeats / 4:
        return COUNTER if (np.diff(values) >= 0).all() else ID
    return None
