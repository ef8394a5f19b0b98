"""Rows that were made from other rows, by oversampling, noise or small edits, and whether the split parted them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from splitsize_core.api.audit import neighbours
from splitsize_core.api.audit.overlap import Overlap, codes_of
from splitsize_core.api.audit.parts import NO_PART, TRAIN
from splitsize_core.api.audit.rows import SplitRows
from splitsize_core.api.audit.text_copies import copied_pairs
from splitsize_core.arrays import Rows, Values
from splitsize_core.checks.dependence.copies import first_copies, joined_groups
from splitsize_core.tables.cells import Flags, sample_positions
from splitsize_core.tables.columns import Column
from splitsize_core.wording import quoted

_MOST_COLUMNS, _SAMPLE_ROWS = 40, 5_000
# In a column with fewer different values, rows are close to one another by chance.
_LEAST_VALUES = 30
# A column is a weighted sum of others if they leave less than this share of its standard deviation.
_DEPENDENT = 0.01
# Oversampling leaves one class unchanged. In an oversampled class, rows lie on lines at least this many times as often.
_CONTRAST = 10
# Copies of a row differ in an amount by at most this share of its standard deviation.
_SAME_TARGET = 0.25
# The floating-point error in single and in double precision, relative to a column's largest value.
_SINGLE_ERROR, _DOUBLE_ERROR = 1e-6, 1e-11
_LEAST_ROWS_FOR_DIGITS = 100
# More rows than this with nearly one text follow a template, as new rows will too.
_MOST_COPIES = 10
# Copies keep their target, in at least this share of the pairs.
_SAME_IN_COPIES = 0.9
# Any collection of messages has a few that were sent twice. From this share of a part on, they are a fault.
_MANY_TEXTS = 0.05
_INTERPOLATED = "lie on a line between two others of their class, as oversampling (SMOTE) makes them"
_NOISY = "differ from another row only by a little noise, as augmented copies do"


@dataclass(frozen=True, eq=False)
class NearCopies:
    made: Flags
    """The rows to take out, which leaves one row of each real case."""
    overlaps: list[Overlap]
    """The held-out rows that are related to a training row. Empty where each part was oversampled on its own."""
    sign: str
    """What shows that the rows were made, as words that follow "12 rows"."""
    seen: Flags | None = None
    """The rows that have a copy in training. None for oversampling, whose other rows are no fair sample."""


def find_near_copies(rows: SplitRows, columns: list[Column], subjects: Column | None) -> NearCopies | None:
    """Find oversampled rows and noisy copies. Similar rows of one subject are left to the check of subjects."""
    count = len(rows.part)
    numbers = _measurements(columns, count)
    if len(numbers) < 2:
        return None
    points = np.column_stack(numbers)
    target = codes_of(rows.target) if rows.dataset.summary.classes else np.zeros(count, dtype=np.intp)
    firsts = first_copies([*numbers, target], count)
    distinct = np.flatnonzero((firsts == np.arange(count)) & (rows.part != NO_PART))
    classes = [distinct[target[distinct] == label] for label in np.unique(target[distinct])]
    rng = np.random.default_rng(rows.settings.seed)

    lines = _oversampled(points, classes, rng)
    if len(lines):
        pairs = np.r_[lines[:, [0, 1]], lines[:, [0, 2]]]
        made = np.isin(firsts, lines[:, 0]) | _with_extra_digits(columns, np.isin(target, target[lines[:, 0]]))
    else:
        pairs = _noisy_copies(rows, columns, subjects, points, [distinct] if rows.unlabelled else classes, rng)
    if not len(pairs):
        return None
    family = _families(pairs, firsts)
    related = np.isin(family, family[pairs[:, 0]])
    if not len(lines):
        made = related & pd.Series(family).duplicated().to_numpy()
    # Where only training was oversampled, a few held-out rows still fall among the made rows by chance.
    by_chance = 0.2 * related[rows.part == TRAIN].mean()
    seen = _in_training(rows, family, related)
    overlaps = _overlaps(rows, seen, by_chance)
    return NearCopies(made, overlaps, _INTERPOLATED) if len(lines) else NearCopies(made, overlaps, _NOISY, seen)


def find_text_copies(rows: SplitRows, texts: list[Column]) -> NearCopies | None:
    """Find rows whose text is another row's with a small edit. Rows that are wholly equal have their own check."""
    used = np.flatnonzero(rows.part != NO_PART)
    for column in sorted(texts, key=lambda column: column.name):
        codes, levels = codes_of(column), column.values.categories
        firsts = first_copies([np.where(codes < 0, -1 - np.arange(len(codes)), codes)], len(codes))
        row_of = np.full(len(levels) + 1, -1)
        row_of[codes[used]] = used
        pairs = row_of[copied_pairs(levels, np.random.default_rng(rows.settings.seed))]
        pairs = pairs[(pairs >= 0).all(axis=1)]
        family = _families(pairs, firsts)
        pairs = pairs[np.bincount(family)[family[pairs[:, 0]]] <= _MOST_COPIES]
        differ = _targets_differ(rows, pairs)
        if not len(pairs) or 1 - differ.mean() < _SAME_IN_COPIES:
            continue
        family = _families(pairs[~differ], firsts)
        related = np.isin(family, family[pairs[~differ, 0]])
        seen = _in_training(rows, family, related)
        if overlaps := _overlaps(rows, seen, _MANY_TEXTS):
            sign = f"have another row's {quoted(column.name)}, but for a few words or marks"
            return NearCopies(related & pd.Series(family).duplicated().to_numpy(), overlaps, sign, seen)
    return None


def _in_training(rows: SplitRows, family: Rows, related: Flags) -> Flags:
    return related & np.isin(family, family[rows.part == TRAIN])


def _overlaps(rows: SplitRows, in_training: Flags, least_share: float) -> list[Overlap]:
    overlaps = [
        Overlap(part, TRAIN, int(in_training[rows.part == part].sum()), int((rows.part == part).sum()))
        for part in rows.held_out
    ]
    return [each for each in overlaps if each.count > 2 and each.share > least_share]


def _targets_differ(rows: SplitRows, pairs: Rows) -> Flags:
    if not rows.dataset.summary.classes:
        return np.asarray(np.abs(np.subtract(*rows.target.values[pairs.T])) > _SAME_TARGET * rows.dataset.y.std())
    labels = codes_of(rows.target)[pairs]
    return np.asarray((labels[:, 0] != labels[:, 1]) & (labels >= 0).all(axis=1))


def _families(pairs: Rows, firsts: Rows) -> Rows:
    """One code for all the rows that are linked by pairs, or are copies of the same first row."""
    rows = np.arange(len(firsts))
    return joined_groups(np.r_[rows, pairs[:, 0]], np.r_[firsts, pairs[:, 1]])[rows]


def _measurements(columns: list[Column], count: int) -> list[Values]:
    """The number columns with many values, without gaps and without those that the others add up to."""
    sample = sample_positions(count, _SAMPLE_ROWS)
    numbers = [column for column in columns if column.kind == "number"]
    numbers = [column for column in numbers if pd.Series(column.values[sample]).nunique() >= _LEAST_VALUES]
    kept: list[Values] = []
    basis = np.zeros((len(sample), 0))
    for column in sorted(numbers, key=lambda column: column.name)[: 2 * _MOST_COLUMNS]:
        # Clip to the range of float32, so that the squares in a distance cannot overflow.
        values = np.where(column.missing, np.nanmedian(column.values[sample]), column.values).clip(-1e38, 1e38)
        centred = values[sample] - values[sample].mean()
        own = centred - basis @ (basis.T @ centred)
        if np.linalg.norm(own) > _DEPENDENT * np.linalg.norm(centred) and len(kept) < _MOST_COLUMNS:
            kept.append(values)
            basis = np.column_stack([basis, own / np.linalg.norm(own)])
    return kept


def _oversampled(points: Values, classes: list[Rows], rng: np.random.Generator) -> Rows:
    """Find triples of a synthetic row and the two rows that it lies between.

    Smooth data has such triples too, but in every class. So a class must have far more of them than another class.
    """
    if len(classes) < 2:
        return np.zeros((0, 3), dtype=np.intp)
    lines = []
    for rows in classes:
        steps = np.array([_last_digit(column) for column in points[rows].T])
        grain = np.column_stack([_grain(column, step) for column, step in zip(points[rows].T, steps, strict=True)])
        lines.append(rows[neighbours.interpolated(points[rows], steps, grain, rng)])
    rates = [(len(found) + 1) / len(rows) for found, rows in zip(lines, classes, strict=True)]
    made = [
        found
        for found, rate, rows in zip(lines, rates, classes, strict=True)
        if neighbours.enough(len(found), len(rows)) and rate >= _CONTRAST * min(rates)
    ]
    if not made or neighbours.lie_on_a_curve(points[classes[np.argmin(rates)]] / points.std(axis=0), rng):
        return lines[0][:0]
    return np.concatenate(made)


def _with_extra_digits(columns: list[Column], oversampled: Flags) -> Flags:
    """Rows of the oversampled classes with more decimals than the other classes ever have, such as 2.37 children."""
    extra = np.zeros(len(oversampled), dtype=bool)
    for column in columns:
        real = column.values[~oversampled & ~column.missing]
        if column.kind == "number" and len(real) >= _LEAST_ROWS_FOR_DIGITS:
            # A real row may have one digit more than the others happen to show.
            step = _last_digit(real) / 10
            extra |= ~_are_multiples(column.values, step) & ~column.missing & _are_multiples(real, step).all()
    return extra & oversampled


def _last_digit(values: Values) -> float:
    """The unit to which a column is rounded, or else the error of the arithmetic in its precision."""
    size = float(np.abs(values).max()) or 1
    sample, step = values[sample_positions(len(values), _SAMPLE_ROWS)], 1.0
    while step > _DOUBLE_ERROR * size and not _are_multiples(sample, step).all():
        step /= 10
    is_double = step <= _DOUBLE_ERROR * size and (sample.clip(-1e38, 1e38).astype(np.float32) != sample).any()
    return max(step, (_DOUBLE_ERROR if is_double else _SINGLE_ERROR) * size)


def _are_multiples(values: Values, step: float) -> Flags:
    return np.asarray(np.abs(values / step - np.round(values / step)) < 0.001)


def _grain(values: Values, step: float) -> Values:
    """The resolution of each value: `step`, or the gap to the next value where the value repeats and so is discrete."""
    distinct, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    gaps = np.gradient(distinct) if len(distinct) > 1 else np.zeros(1)
    return np.asarray(np.where(counts > 1, np.maximum(gaps, step), step)[which])


def _noisy_copies(
    rows: SplitRows,
    columns: list[Column],
    subjects: Column | None,
    points: Values,
    classes: list[Rows],
    rng: np.random.Generator,
) -> Rows:
    """Pairs of rows that differ only by a little noise in their numbers."""
    scaled, found = points / points.std(axis=0), [np.zeros((0, 2), dtype=np.intp)]
    for members in classes if points.shape[1] >= neighbours.LEAST_NOISY_COLUMNS else []:
        pairs, left = found[0], members
        # Each pass finds clusters of one width. Reducing each of them to one row lets the next pass find wider ones.
        while len(new := left[neighbours.clustered(scaled[left], rng)]):
            pairs = np.r_[pairs, new]
            left = left[np.unique(_families(new, np.arange(len(points)))[left], return_index=True)[1]]
        same = np.ones(len(pairs), dtype=bool)
        # Noise is added to numbers. Rows of another date or category are other cases, as in a time series.
        for codes in (codes_of(column) for column in columns if column.kind != "number"):
            same &= codes[pairs[:, 0]] == codes[pairs[:, 1]]
        if subjects:
            same &= np.not_equal(*codes_of(subjects)[pairs.T])
        if not rows.dataset.summary.classes:
            same &= ~_targets_differ(rows, pairs)
        are_copies = same.sum() > len(pairs) / 2 and neighbours.enough(len(np.unique(pairs[same])), len(members))
        if are_copies and not neighbours.lie_on_a_curve(scaled[members], rng):
            found.append(pairs[same])
    return np.concatenate(found)
