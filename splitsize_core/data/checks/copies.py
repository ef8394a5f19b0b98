"""Rows that repeat another row."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from splitsize_core.arrays import Rows
from splitsize_core.data.checks.subjects import names_a_subject
from splitsize_core.data.checks.unusable import COUNTER, ID
from splitsize_core.data.names import name_words, named_like_id
from splitsize_core.data.wording import counted, quoted
from splitsize_core.errors import Notice, Remedy, Severity
from splitsize_core.settings import Settings

# Fewer copies than this cannot move a score by more than the usual margin.
NOTABLE_SHARE = 0.01
# Correlated columns give more equal rows than independently shuffled columns do. So chance is taken to explain up to
# this many times the number of repeats that shuffled columns give.
TIMES_THE_SHUFFLED = 3
ROW_WORDS = {"row", "line", "index", "idx"}


def first_copies(columns: Iterable[Any], count: int) -> Rows:
    """For each row, the position of the first row equal to it in every column."""
    rows, keys = np.arange(count), np.zeros(count, dtype=np.intp)
    for values in columns:
        # Only the rows that still equal another row are compared in the next column, and they soon become very few.
        if not len(rows):
            break
        codes, distinct = pd.factorize(values[rows], use_na_sentinel=False)
        keys = pd.factorize(keys * len(distinct) + codes)[0]
        twinned = np.bincount(keys)[keys] > 1
        rows, keys = rows[twinned], keys[twinned]
    firsts = np.arange(count)
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    firsts[rows] = rows[first][which]
    return firsts


def names_each_case(name: str, why_unused: str) -> bool:
    """Whether an unused column is an ID. A row counter must also be named like one, since any file can be numbered."""
    if why_unused != COUNTER:
        return why_unused == ID
    return (named_like_id(name) or names_a_subject(name)) and not ROW_WORDS & set(name_words(name))


def can_match_by_chance(columns: list[Rows], firsts: Rows) -> bool:
    """Whether different cases could be equal in all these columns, each of which is given as codes from 0."""
    rows = np.arange(len(firsts))
    originals = np.count_nonzero(firsts == rows)
    if all(codes.max() < originals // 2 for codes in columns):
        return True
    rng = np.random.default_rng(0)
    # The columns are sorted by content, so that their order in the file cannot change the answer.
    shuffled = first_copies((rng.permutation(codes) for codes in sorted(columns, key=np.ndarray.tobytes)), len(rows))
    return bool(TIMES_THE_SHUFFLED * np.count_nonzero(shuffled != rows) >= len(rows) - originals)


def joined_groups(groups: Rows, firsts: Rows) -> Rows:
    """Merge the groups that share a copied row, and return each row's new group."""
    # Importing SciPy is slow, and few studies come this way.
    from scipy.sparse import coo_array, csgraph

    count = int(groups.max()) + 1
    links = coo_array((np.ones(len(groups), dtype=bool), (groups, groups[firsts])), shape=(count, count))
    return np.asarray(csgraph.connected_components(links, directed=False)[1][groups], dtype=np.intp)


def copy_notices(firsts: Rows, groups: Rows | None, told_apart_by: str | None, settings: Settings) -> list[Notice]:
    """`told_apart_by` names an unused column, such as a person's name, in which the copies differ."""
    repeats = firsts != np.arange(len(firsts))
    if not repeats.any():
        return []
    part = f"{repeats.mean():.1%}" if repeats.mean() >= 0.001 else "under 0.1%"
    found = (
        f"{counted(int(repeats.sum()), 'row repeats', 'rows repeat')} an earlier row "
        f"in every column used ({part} of rows)."
    )
    if settings.duplicates == "drop" and told_apart_by is None:
        keep = Remedy("Keep the repeats", {"duplicates": "keep"})
        return [Notice("duplicate_rows", f"{found} The repeats are left out.", remedies=(keep,))]
    drop = Remedy("Drop the repeats", {"duplicates": "drop"})
    if told_apart_by is not None:
        changes = {"duplicates": "drop", "exclude": [*settings.exclude, told_apart_by]}
        drop = Remedy(f"Ignore {quoted(told_apart_by)} and drop the repeats", changes)
    exposed = repeats if groups is None else groups != groups[firsts]
    if settings.duplicates != "drop" and (settings.time is not None or settings.place or not exposed.any()):
        return [Notice("duplicate_rows", f"{found} Copies stay on one side of each split.", remedies=(drop,))]
    severity: Severity = "info"
    if told_apart_by is not None:
        verdict = f"They differ in {quoted(told_apart_by)}, so they are kept as separate cases."
    elif exposed.mean() < NOTABLE_SHARE:
        verdict = "That is too few to matter much, so nothing is dropped."
    else:
        severity = "warning"
        verdict = "If they are the same case twice, copies on both sides of a split flatter the model."
    together = Remedy("Keep copies on one side", {"duplicates": "together", "method": "rotating", "replace": False})
    return [Notice("duplicate_rows", f"{found} {verdict}", (), severity, (together, drop))]
