"""Texts as counts of their word and character n-grams, in any script.

The n-grams are hashed, so a text's counts do not depend on any other text. That is why one count can serve all fits.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from splitsize_core.arrays import Values

_HASHING = {"n_features": 2**20, "alternate_sign": False, "norm": None, "lowercase": False, "dtype": np.float32}
# Punctuation, symbols and emoji count as words. So does each character of Chinese and Japanese, which have no spaces.
_STANDS_ALONE = r"([\pP\pS\p{Han}\p{Hiragana}\p{Katakana}])"
_WORD_N_GRAMS, _CHARACTER_N_GRAMS = (1, 2), (3, 4)
# Character n-grams help where there are few words. In a long text they would take most of the time and memory.
_CHARACTERS_CUT_UP = 500


@dataclass(frozen=True, eq=False)
class CountedTexts:
    """Each member has a line for each of a column's distinct texts, and a last one for a missing text."""

    words: Any
    characters: Any
    lengths: Values
    """In characters. NaN for a missing text."""
    hashes: Values

    @classmethod
    def of(cls, texts: pd.Index) -> "CountedTexts":
        from sklearn.feature_extraction.text import HashingVectorizer

        # Spellings that a dataset merges into one level must count alike, as new rows come unmerged.
        lowered = pc.utf8_lower(pc.utf8_normalize(pa.array([*texts, ""], pa.large_string()), "NFKD"))
        spaced = pc.replace_substring_regex(lowered, _STANDS_ALONE, r" \1 ").to_pylist()
        plain = [" ".join(text.split()) for text in spaced]
        words = HashingVectorizer(token_pattern=r"\S+", ngram_range=_WORD_N_GRAMS, **_HASHING)
        characters = HashingVectorizer(analyzer="char_wb", ngram_range=_CHARACTER_N_GRAMS, **_HASHING)
        return cls(
            words=sparse.csr_array(words.transform(plain)),
            characters=sparse.csr_array(characters.transform(text[:_CHARACTERS_CUT_UP] for text in plain)),
            lengths=np.array([len(text) or np.nan for text in plain]),
            hashes=pd.util.hash_array(np.array(plain, dtype=object), categorize=False),
        )
