"""Columns that look like the key of a subject with several rows: a patient, a customer, a machine."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from splitsize_core.arrays import Rows
from splitsize_core.datasets.suspicions import ANOTHER_DIVISION, Key, Sign
from splitsize_core.datasets.unusable import are_whole
from splitsize_core.errors import Notice, Remedy, Severity, private
from splitsize_core.settings import Settings
from splitsize_core.tables.joined_time import named_part
from splitsize_core.tables.names import ID_WORDS, name_words
from splitsize_core.wording import quoted

PEOPLE = {"subject", "subj", "patient", "participant", "person", "respondent", "customer", "client", "speaker"}
ID_NAMES = {"pid", "sid", "uid", "id", "key", "uuid"}
# These also name ordinary features ("device" is phone or laptop), so alone they need many values.
SUBJECTS = {
    *PEOPLE,
    *("cust", "user", "member", "account", "student", "employee", "player", "author", "writer", "household"),
    *("animal", "device", "machine", "engine", "unit", "session", "school", "hospital", "clinic", "site"),
    *("store", "company", "firm", "donor", "driver"),
    *ID_NAMES,
}
# A model is often taken to a new one of these, so even two of them are worth asking about.
SITES = {"hospital", "clinic", "site", "centre", "center", "lab", "school"}
_ANSWERS = {"yes", "no", "y", "n", "true", "false", "none", "public", "private", "urban", "rural", "left", "right"}
# These thresholds were set by judgement. benchmarks/audit.py measures the subjects that they find, and the false
# alarms.
LEAST_SUBJECTS = 5
LEAST_UNNAMED_SUBJECTS = 10
# Of a few sites, each must have enough rows for a score, and none may have nearly all of them.
LEAST_SITE_ROWS, MOST_IN_ONE_SITE = 20, 0.8
MANY_SUBJECTS = 30
# A column with no sign of a subject is tried as one only with this many levels, or if it nearly fixes the target.
MANY_LEVELS = 20
LEAST_FILLED_SHARE = 0.1
MOST_KEYS_OFFERED = 3
MOST_ROWS = 50_000
MOST_DISTINCT = 0.9
# Thresholds for the intraclass correlation: the share of the target's variance that lies between subjects.
NOTABLE_CORRELATION = 0.1
STRONG_CORRELATION = 0.3
NEARLY_FIXED = 0.7
# From these on, a subject always has the same class, or the same number.
_FIXES_CLASS, _FIXES_NUMBER = 0.9, 0.999
MOST_COLUMNS_COMPARED = 50
# A rule about a subject's rows counts if chance would break it this often, and it is broken in at most this share of
# those cases.
_LEAST_EXPECTED, _EXCEPTIONS = 12, 0.05


def find_keys(
    columns: dict[str, pd.Series], y: NDArray[Any] | None, originals: Rows, time: pd.Series | None = None
) -> list[Key]:
    """Possible keys, the likeliest first. Only `originals` count: copies of a row would look like a subject."""
    others = dict(sorted(columns.items())[:MOST_COLUMNS_COMPARED]) | ({} if time is None else {"": time})
    keys = (_as_key(name, columns[name], others, y, originals) for name in sorted(columns))
    return sorted(
        filter(None, keys), key=lambda key: (key.correlation < NOTABLE_CORRELATION, -key.sign, -key.correlation)
    )


def key_notices(keys: Sequence[Key]) -> list[Notice]:
    """For keys whose effect was not measured: there is no target yet, or the user chose another division."""
    if not keys:
        return []
    best, keys = keys[0], keys[:MOST_KEYS_OFFERED]
    each = f"{best.rows_each:.1f}" if best.rows_each < 3 else f"{best.rows_each:,.0f}"
    message = (
        f"{best.hint}{quoted(best.name)} looks like a key: {best.subjects:,} values with about {each} rows each. "
        "If the model will be used on new ones, keep each one's rows on one side."
    )
    remedies = tuple(Remedy(f"Split by {quoted(key.name)}", ANOTHER_DIVISION | {"group": key.name}) for key in keys)
    severity: Severity = "warning" if best.correlation >= NOTABLE_CORRELATION else "info"
    return [Notice("possible_group", message, tuple(key.name for key in keys), severity, remedies)]


def possible_key_notices(keys: Iterable[Key]) -> list[Notice]:
    """A note on a column that says much about the target, where only the user can tell a subject from a category."""
    strong = [key for key in keys if not key.is_a_subject and key.correlation >= STRONG_CORRELATION]
    return [replace(notice, severity="info") for notice in key_notices(strong)]


def dominant_subject_notices(subjects: pd.Series, name: str, *, can_drop: bool, settings: Settings) -> list[Notice]:
    """A subject with most of the rows lands on one side of every split, and outweighs all the others there."""
    sizes = subjects.value_counts()
    most = MOST_IN_ONE_SITE if len(sizes) < LEAST_SUBJECTS else 0.5
    if len(sizes) < 2 or sizes.iloc[0] <= most * len(subjects):
        return []
    subject = sizes.index[0]
    label = f"{subject:.15g}" if isinstance(subject, float) else str(subject)
    message = (
        f"One subject{private(f', {quoted(label)},')} in {quoted(name)} holds {sizes.iloc[0]:,} of the "
        f"{len(subjects):,} rows ({sizes.iloc[0] / len(subjects):.0%}). Its rows stay on one side of every split, so "
        "the parts are uneven and the scores say more about it than about new subjects."
    )
    remedies = [Remedy("Split by row", {"group": None, "by": "row"})]
    if can_drop:
        codes = [*settings.missing_codes, f"{name}={label}"]
        remedies.insert(0, Remedy("Leave out the rows of that subject", {"missing_codes": codes}))
    return [Notice("dominant_group", message, (name,), "warning", tuple(remedies))]


def _as_key(
    name: str, column: pd.Series, others: dict[str, pd.Series], y: NDArray[Any] | None, rows: Rows
) -> Key | None:
    """A subject is named as one, has one row for each visit, or fixes several other columns."""
    is_number = column.dtype.kind == "f"
    if column.dtype.kind == "M" or (is_number and not are_whole(column.to_numpy())):
        return None
    codes = pd.factorize(column.to_numpy()[rows], sort=True)[0] if is_number else column.cat.codes.to_numpy()[rows]
    rows, codes = rows[codes >= 0], codes[codes >= 0]
    sizes = np.bincount(codes)
    count = int(np.count_nonzero(sizes))
    few_sites = _are_few_sites(name, column, sizes[sizes > 0])
    # Any other key has many values, and a fair share of its rows are repeat visits.
    has_values_of_a_key = few_sites or LEAST_SUBJECTS <= count <= MOST_DISTINCT * len(rows)
    if not has_values_of_a_key or len(rows) < LEAST_FILLED_SHARE * len(column):
        return None
    correlation = 0.0 if y is None else intraclass_correlation(codes, y[rows])
    fixes = y is not None and fixes_target(correlation, count, y[rows])
    key = Key(name, count, len(rows) / count, correlation, Sign.NAME, fixes)
    if few_sites:
        return key
    many, last_word = count >= LEAST_UNNAMED_SUBJECTS, (name_words(name) or [""])[-1]
    of_subject, notable = names_a_subject(name, SUBJECTS if many else PEOPLE), correlation >= NOTABLE_CORRELATION
    if many and of_subject and last_word in (*ID_WORDS, *PEOPLE):
        return replace(key, sign=Sign.PLAIN_NAME)
    # One value in most rows marks an ordinary feature.
    if sizes.max() > len(rows) / 2:
        return None
    visits = _visits(name, others, rows, codes) if many and _are_even(sizes) else None
    values = None if y is None else y[rows]
    if visits is not None and values is not None and values.dtype.kind == "f":
        # Growth from visit to visit can hide how much the subjects differ, so they are compared within each visit.
        values = pd.Series(values).groupby(visits).rank(pct=True).to_numpy()
        correlation = max(correlation, intraclass_correlation(codes, values))
        key, notable = replace(key, correlation=correlation), correlation >= NOTABLE_CORRELATION
    of_a_key = many and last_word in ("id", "key", "uuid", "#") and (notable or count >= MANY_SUBJECTS)
    if not (of_subject or of_a_key or (many and correlation > 0 and not named_part(name))):
        return None
    # Whole numbers may measure something, as "engine" does when it holds a capacity.
    measures = is_number and not of_a_key and correlation > 0 and _follows_the_value(codes, np.asarray(values))
    if measures and visits is not None and visits.max() + 1 < count:
        # Subjects are often numbered arm by arm, and the arm then explains why neighbouring numbers are alike.
        measures = not (fixes or _fixed_columns(name, others, rows, codes))
    if (of_subject or not measures) and _has_subjects_rows(name, others, rows, codes):
        return replace(key, sign=Sign.PLAIN_NAME if of_subject or of_a_key else Sign.ROWS)
    if measures:
        return None
    # Numbers that fix the target in no order are labels. A category that does so is left to the search for leaks.
    labels_cases = is_number and fixes and count >= MANY_LEVELS and correlation >= NEARLY_FIXED
    if of_a_key or labels_cases or (of_subject and (not is_number or _are_serials(column, count))):
        return key
    is_tried = many and notable and (count >= MANY_LEVELS or correlation >= NEARLY_FIXED)
    return replace(key, sign=Sign.NONE) if is_tried else None


def _are_even(sizes: Rows) -> bool:
    """Whether most values have the same number of rows, as the subjects of a planned study do."""
    return bool(np.bincount(sizes)[2:].max(initial=0) > np.count_nonzero(sizes) / 2)


def _are_serials(column: pd.Series, count: int) -> bool:
    """Serial numbers use nearly every number in their range."""
    return bool(count >= MOST_DISTINCT * (column.max() - column.min() + 1))


def _are_few_sites(name: str, column: pd.Series, sizes: Rows) -> bool:
    """Whether a column such as "hospital" names two to nine places, and is no yes-or-no answer or count of stays."""
    if not 2 <= len(sizes) < LEAST_UNNAMED_SUBJECTS or not names_a_subject(name, SITES):
        return False
    if sizes.min() < LEAST_SITE_ROWS or sizes.max() > MOST_IN_ONE_SITE * sizes.sum():
        return False
    if column.dtype.kind == "f":
        return bool(column.min() > 0)
    return not _ANSWERS & {str(value).lower() for value in column.dropna().unique()}


def names_a_subject(name: str, subjects: set[str] = SUBJECTS) -> bool:
    """As "patient", "patientid" and "patient_no" do, and "patient_age" does not."""
    words = name_words(name)
    whole = "".join(words)
    if whole in subjects or whole.removesuffix("id") in subjects:
        return True
    return len(words) > 1 and words[-2] in subjects and words[-1] in (*ID_WORDS, "code", "name")


def subject_word(name: str, otherwise: str = "group") -> str:
    """What to call one value of a group column in a sentence.

    >>> subject_word("patientID"), subject_word("storeid"), subject_word("lea")
    ('patient', 'store', 'group')
    """
    words = [word for each in name_words(name) for word in (each, each.removesuffix("id"))]
    word = next((word for word in reversed(words) if word in (SUBJECTS | SITES) - ID_NAMES), otherwise)
    return {"cust": "customer", "subj": "subject"}.get(word, word)


def intraclass_correlation(codes: NDArray[Any], y: NDArray[Any]) -> float:
    """Return the intraclass correlation (one-way ANOVA) minus twice its standard error under no correlation."""
    sizes = np.bincount(codes)
    count, rows = np.count_nonzero(sizes), len(codes)
    if y.dtype.kind == "f":
        centred = y - y.mean()
        total = float(centred @ centred)
        between = float((np.bincount(codes, centred) ** 2 / np.maximum(sizes, 1)).sum())
    else:
        # The same sums over one indicator for each class.
        pair, pairs = pd.factorize(codes.astype(np.int64) * (y.max() + 1) + y)
        pooled = float((np.bincount(y).astype(float) ** 2).sum()) / rows
        total = rows - pooled
        between = float((np.bincount(pair).astype(float) ** 2 / sizes[pairs // (y.max() + 1)]).sum()) - pooled
    if total <= 0:
        return 0.0
    share = 1 - ((total - between) / (rows - count)) / (total / (rows - 1))
    return float(share - _two_standard_errors(int(count), rows))


def _two_standard_errors(subjects: int, rows: int) -> float:
    return float(2 * np.sqrt(2 * subjects / (rows * (rows - subjects))))


def fixes_target(correlation: float, subjects: int, y: NDArray[Any]) -> bool:
    least = _FIXES_NUMBER if y.dtype.kind == "f" else _FIXES_CLASS
    return correlation + _two_standard_errors(subjects, len(y)) >= least


def _follows_the_value(codes: Rows, y: NDArray[Any]) -> bool:
    """Whether neighbouring values have similar targets, as those of a measurement do and those of a key do not."""
    values = y if y.dtype.kind == "f" else y == np.bincount(y).argmax()
    sizes = np.bincount(codes)
    means = np.bincount(codes, values) / sizes
    within = np.square(values - means[codes]).sum() / (len(codes) - len(sizes))
    between = means.var() - within * np.mean(1 / sizes)
    shared_with_neighbour = means.var() - np.mean(np.diff(means) ** 2) / 2
    on_a_line = np.corrcoef(codes, means[codes])[0, 1] ** 2
    return bool(shared_with_neighbour > between / 2 or on_a_line > 1 / 2)


def _has_subjects_rows(name: str, others: dict[str, pd.Series], rows: Rows, codes: Rows) -> bool:
    """Whether each value has one row for each visit, day or year, or its rows agree in two other columns."""
    if _visits(name, others, rows, codes) is not None:
        return True
    # Values that seldom repeat, such as the tickets of families, agree in other columns without being subjects.
    return len(codes) >= 2 * len(np.unique(codes)) and _fixed_columns(name, others, rows, codes) >= 2


def _visits(name: str, others: dict[str, pd.Series], rows: Rows, codes: Rows) -> Rows | None:
    """Each row's visit, as a code from 0, if a column has no value twice for one subject."""
    count, sample = len(np.unique(codes)), np.argsort(codes, kind="stable")[:MOST_ROWS]
    for column in (others[other] for other in others if other != name):
        values = _codes(column, rows[sample])
        if (column.dtype != "category" or values.max() + 1 < count) and has_one_row_each(codes[sample], values):
            return _codes(column, rows)
    return None


def _fixed_columns(name: str, others: dict[str, pd.Series], rows: Rows, codes: Rows) -> int:
    """The number of other columns in which each subject's rows agree."""
    order = np.argsort(codes, kind="stable")[:MOST_ROWS]
    same_subject, fixed = np.diff(codes[order]) == 0, 0
    for values in (_codes(others[other], rows[order]) for other in others if other != name):
        # The same levels under other labels are no further evidence.
        if values.max() != np.count_nonzero(~same_subject):
            differing = int(np.count_nonzero(np.diff(values)[same_subject]))
            fixed += _is_a_rule(differing, same_subject.sum() * (1 - _chance_of_a_tie(values)))
    return fixed


def _codes(column: pd.Series, rows: Rows) -> Rows:
    return np.asarray(pd.factorize(column.array.take(rows), use_na_sentinel=False)[0])


def has_one_row_each(subjects: Rows, visits: Rows) -> bool:
    """Whether no subject has a visit twice, although chance would often give it one. Both are codes from 0."""

    def pairs(codes: Rows) -> float:
        sizes = np.bincount(codes).astype(float)
        return float(sizes @ (sizes - 1) / 2)

    twice = pairs(pd.factorize(subjects.astype(np.int64) * (visits.max() + 1) + visits)[0])
    return _is_a_rule(twice, pairs(subjects) * _chance_of_a_tie(visits))


def _chance_of_a_tie(codes: Rows) -> float:
    sizes = np.bincount(codes).astype(float)
    return float(sizes @ (sizes - 1) / (len(codes) * (len(codes) - 1)))


def _is_a_rule(exceptions: float, by_chance: float) -> bool:
    return bool(by_chance >= _LEAST_EXPECTED and exceptions <= _EXCEPTIONS * by_chance)
