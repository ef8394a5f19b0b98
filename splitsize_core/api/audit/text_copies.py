"""Texts that are copies of one another but for a few words or marks, such as "RT" in front or a link at the end."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from splitsize_core.arrays import Rows

# Different people write the same short text.
_LEAST_WORDS = 4
# Of all the words of two texts, the share that both must have: where one only adds words, and where it changes some.
# One changed word can reverse a short text's meaning.
_SHARED_IF_ADDED, _SHARED_IF_CHANGED = 0.75, 0.9
# Two texts that share three quarters of their words fall into one bucket in some round 99.98% of the time.
_ROUNDS, _HASHES_A_ROUND = 16, 3
_LONGEST_LOOKED_AT = 2_000


def copied_pairs(texts: pd.Index, rng: np.random.Generator) -> Rows:
    """The positions of pairs of such texts. MinHash (Broder 1997) proposes them, so not every pair is compared."""
    words = _words_of(texts)
    places = np.flatnonzero(np.diff(words.indptr) >= _LEAST_WORDS)
    if len(places) < 2:
        return np.zeros((0, 2), dtype=np.intp)
    words, proposed = words[places], []
    for _ in range(_ROUNDS):
        hashes = rng.integers(2**31, size=(_HASHES_A_ROUND, words.shape[1]), dtype=np.int32)
        buckets = np.array([np.minimum.reduceat(each[words.indices], words.indptr[:-1]) for each in hashes])
        order = np.lexsort(buckets)
        neighbours = np.column_stack([order[:-1], order[1:]])
        proposed.append(neighbours[(np.diff(buckets[:, order]) == 0).all(axis=0)])
    pairs = np.unique(np.concatenate(proposed), axis=0)
    shared, sizes = (words[pairs[:, 0]] * words[pairs[:, 1]]).sum(axis=1), np.diff(words.indptr)[pairs]
    least = np.where(shared == sizes.min(axis=1), _SHARED_IF_ADDED, _SHARED_IF_CHANGED)
    return np.asarray(places[pairs[shared >= least * (sizes.sum(axis=1) - shared)]])


def _words_of(texts: pd.Index) -> sparse.csr_array:
    """Which words each text has, without links and mentions. In a script without spaces, each character counts."""
    plain = pc.utf8_lower(pc.utf8_slice_codeunits(pa.array(texts.tolist(), pa.large_string()), 0, _LONGEST_LOOKED_AT))
    plain = pc.replace_substring_regex(plain, r"https?://\S+|@\w+|[\pP\pS]", " ")
    plain = pc.replace_substring_regex(plain, r"[\p{Han}\p{Hiragana}\p{Katakana}]", r" \0 ")
    pieces = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(plain))
    words = pieces.flatten().dictionary_encode()
    cells = (pc.list_parent_indices(pieces).to_numpy(), words.indices.to_numpy())
    return sparse.csr_array((np.ones(len(words), dtype=bool), cells), shape=(len(texts), len(words.dictionary)))
