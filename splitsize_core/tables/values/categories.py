"""Text as categories, where spellings that differ only in spaces, case or Unicode form are one label."""

import unicodedata
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from splitsize_core.tables.cells import Flags, Spellings, flags


@dataclass(frozen=True, eq=False)
class Labels:
    values: pd.Categorical
    """Its levels are sorted, each in its commonest spelling."""
    merged: tuple[str, str] | None
    """An example of two spellings that became one label."""


def read_labels(spellings: Spellings, missing: Flags, keys: NDArray[Any] | None = None) -> Labels:
    """`missing` marks spellings that are no label; `keys`, if given, says which spellings are the same."""
    keys = label_keys(spellings.trimmed) if keys is None else keys
    present = np.flatnonzero(~missing)
    # Commonest first; ties go by the alphabet, so that the order of rows cannot change a name.
    ranked = pa.table({"rows": spellings.counts[present], "text": spellings.trimmed.take(present)})
    present = present[pc.sort_indices(ranked, [("rows", "descending"), ("text", "ascending")]).to_numpy()]
    _, first, label_of = np.unique(keys[present], return_index=True, return_inverse=True)
    names = _composed(spellings.trimmed.take(present[first]))
    order = pc.sort_indices(names).to_numpy().astype(np.intp)
    codes = np.full(len(missing), -1)
    codes[present] = np.argsort(order)[label_of]
    merged = None
    if len(first) < len(present):
        other = np.flatnonzero(first[label_of] != np.arange(len(present)))[0]
        merged = spellings.typed[present[other]].as_py(), names[label_of[other]].as_py()
    levels = pd.Index(names.take(order), dtype="str")
    return Labels(pd.Categorical.from_codes(codes[spellings.codes], levels, validate=False), merged)


def label_keys(text: pa.Array) -> NDArray[np.int32]:
    plain = pc.replace_substring_regex(pc.utf8_lower(pc.utf8_normalize(text, "NFKD")), r"\s+", " ")
    return np.array(plain.dictionary_encode().indices)


def _composed(names: pa.Array) -> pa.Array:
    """Accents joined to their letters, as most systems store them."""
    if flags(pc.string_is_ascii(names)).all():
        return names
    return pa.array([unicodedata.normalize("NFC", name) for name in names.to_pylist()], names.type)
