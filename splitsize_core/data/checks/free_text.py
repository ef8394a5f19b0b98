"""Whether a column's values are free text, as opposed to names, addresses, codes or a list of phrases."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from splitsize_core.data.cells import matches, sample_positions
from splitsize_core.data.names import name_words, named_like_id
from splitsize_core.data.wording import listed, quoted
from splitsize_core.errors import Notice, Remedy
from splitsize_core.settings import Settings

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
