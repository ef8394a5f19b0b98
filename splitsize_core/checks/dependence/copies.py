"""Rows that repeat another row."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from splitsize_core.arrays import Rows, Values
from splitsize_core.checks.dependence.subjects import names_a_subject
from splitsize_core.datasets.unusable import COUNTER, ID
from splitsize_core.errors import Notice, Remedy, Severity
from splitsize_core.settings import Settings
from splitsize_core.tables.names import name_words, named_like_id
from splitsize_core.wording import counted, quoted, whole_percent

# Fewer copies than this cannot move a score by more than the usual margin.
NOTABLE_SHARE = 0.01
# Correlated columns give more equal rows than independently shuffled columns do. So chance is taken to explain up to
# this many times the number of repeats that shuffled columns give.
TIMES_THE_SHUFFLED = 3
# Copies have the same target. Rows that match by chance differ in it at least this share as often as two random rows.
_COINCIDENT_DISAGREEMENT = 0.1
_OF_A_SUBJECT = 0.75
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
    return bool(TIMES_THE_SHUFFLED * _repeats(_shuffled(columns), len(rows)) >= len(rows) - originals)


def are_copies(firsts: Rows, features: Iterable[Rows], y: Values, *, has_text: bool) -> bool:
    """Whether the rows that are equal in their features and their target are too many to be different cases."""
    count, repeats = len(firsts), np.count_nonzero(firsts != np.arange(len(firsts)))
    if repeats < NOTABLE_SHARE * count:
        return False
    columns, target = list(features), pd.factorize(y)[0]
    # Shuffling leaves a column's own repeats, so it would put down to chance even whole texts that are equal.
    if not has_text and TIMES_THE_SHUFFLED * _repeats(_shuffled([*columns, target]), count) >= repeats:
        return False
    # Related columns match more often than shuffled ones do. But unlike copies, such rows differ in their target.
    alike = first_copies(columns, count)
    return bool(
        not targets_disagree(alike, target)
        or TIMES_THE_SHUFFLED * _repeats([alike, *_shuffled([target])], count) < repeats
    )


def only_start_alike(firsts: Rows, subjects: Rows) -> bool:
    """Subjects may match in some rows, such as their weight at birth. One entered twice matches one other in most."""
    across = subjects != subjects[firsts]
    pairs, shared = np.unique(np.column_stack([subjects, subjects[firsts]])[across], axis=0, return_counts=True)
    return bool(across.any() and (shared < _OF_A_SUBJECT * np.bincount(subjects)[pairs[:, 0]]).all())


def targets_disagree(alike: Rows, target: Rows) -> bool:
    """Whether rows with equal features often differ in their target. Both are given as codes from 0."""
    order = np.argsort(alike, kind="stable")
    twinned = np.diff(alike[order]) == 0
    any_two = 1 - float(np.square(np.bincount(target) / len(target)).sum())
    return bool(twinned.any() and (np.diff(target[order])[twinned] != 0).mean() >= _COINCIDENT_DISAGREEMENT * any_two)


def _shuffled(columns: list[Rows]) -> Iterator[Rows]:
    rng = np.random.default_rng(0)
    # The columns are sorted by content, so that their order in the file cannot change the answer.
    return (rng.permutation(codes) for codes in sorted(columns, key=np.ndarray.tobytes))


def _repeats(columns: Iterable[Rows], count: int) -> int:
    return int(np.count_nonzero(first_copies(columns, count) != np.arange(count)))


def joined_groups(groups: Rows, firsts: Rows) -> Rows:
    """Merge the groups that share a copied row, and return each row's new group."""
    # Importing SciPy is slow, and few studies come this way.
    from scipy.sparse import coo_array, csgraph

    count = int(groups.max()) + 1
    links = coo_array((np.ones(len(groups), dtype=bool), (groups, groups[firsts])), shape=(count, count))
    return np.asarray(csgraph.connected_components(links, directed=False)[1][groups], dtype=np.intp)


def keeping_together(firsts: Rows, groups: Rows | None, settings: Settings) -> Notice | None:
    """The decision to keep copies together, unless the division does so already."""
    if _exposed(firsts, groups, settings).mean() < NOTABLE_SHARE:
        return None
    repeats = counted(int(np.count_nonzero(firsts != np.arange(len(firsts)))), "row")
    return Notice(
        "duplicate_rows",
        f"Kept the copies of a row on one side, as {repeats} repeat an earlier one.",
        remedies=(Remedy("Drop the repeats", {"duplicates": "drop"}),),
        applied={"duplicates": "together"},
        undo={"duplicates": "keep"},
    )


def _exposed(firsts: Rows, groups: Rows | None, settings: Settings) -> Values:
    """The repeats that a split could part from their originals. Copies have the same time and place."""
    if settings.time is not None or settings.place:
        return np.zeros(len(firsts), dtype=bool)
    return np.asarray(firsts != np.arange(len(firsts)) if groups is None else groups != groups[firsts])


def copy_notices(
    firsts: Rows, groups: Rows | None, told_apart_by: str | None, are_copied: bool, settings: Settings
) -> list[Notice]:
    """`told_apart_by` names an unused column, such as a person's name, in which the equal rows differ."""
    repeats = firsts != np.arange(len(firsts))
    if not repeats.any():
        return []
    found = (
        f"{counted(int(repeats.sum()), 'row repeats', 'rows repeat')} an earlier row "
        f"in every column used ({whole_percent(repeats.mean())} of rows)."
    )
    if settings.duplicates == "drop" and told_apart_by is None:
        keep = Remedy("Keep the repeats", {"duplicates": "keep"})
        return [Notice("duplicate_rows", f"{found} The repeats are left out.", remedies=(keep,))]
    drop = Remedy("Drop the repeats", {"duplicates": "drop"})
    if told_apart_by is not None:
        changes = {"duplicates": "drop", "exclude": [*settings.exclude, told_apart_by]}
        drop = Remedy(f"Ignore {quoted(told_apart_by)} and drop the repeats", changes)
    exposed = _exposed(firsts, groups, settings)
    if settings.duplicates != "drop" and not exposed.any():
        return [Notice("duplicate_rows", f"{found} Copies stay on one side of each split.", remedies=(drop,))]
    severity: Severity = "info"
    if told_apart_by is not None:
        verdict = f"They differ in {quoted(told_apart_by)}, so they are kept as separate cases."
    elif exposed.mean() < NOTABLE_SHARE:
        verdict = "That is too few to matter much, so nothing is dropped."
    elif not are_copied:
        verdict = "With so few different values, chance explains that, so they are kept as separate cases."
    else:
        severity = "warning"
        verdict = "If they are the same case twice, copies on both sides of a split flatter the model."
    together = Remedy("Keep copies on one side", {"duplicates": "together", "method": "rotating", "replace": False})
    return [Notice("duplicate_rows", f"{found} {verdict}", (), severity, (together, drop))]
