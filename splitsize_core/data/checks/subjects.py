"""Columns that look like the key of a subject with several rows: a patient, a customer, a machine."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from splitsize_core.arrays import Rows
from splitsize_core.data.checks.suspicions import Key
from splitsize_core.data.checks.unusable import are_whole
from splitsize_core.data.names import ID_WORDS, name_words
from splitsize_core.data.wording import quoted
from splitsize_core.errors import Notice, Remedy, Severity
from splitsize_core.settings import WIDE_FROM, Settings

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
# A column with this many levels that is also related to the target is taken for a key, and not for a category.
TOO_MANY_FOR_A_CATEGORY = 50
LEAST_FILLED_SHARE = 0.1
MOST_KEYS_OFFERED = 3
MOST_ROWS = 50_000
MOST_DISTINCT = 0.9
# Serial numbers use nearly every number in their range.
LEAST_SERIALS_USED = 0.9
# Thresholds for the intraclass correlation: the share of the target's variance that lies between subjects.
NOTABLE_CORRELATION = 0.1
STRONG_CORRELATION = 0.3
# From this intraclass correlation on, a key predicts the target so well that it could be mistaken for a leak.
FIXES_TARGET = 0.9
MOST_COLUMNS_COMPARED = 50


def find_keys(columns: dict[str, pd.Series], y: NDArray[Any] | None, originals: Rows) -> list[Key]:
    """Likely keys, the likeliest first. Only `originals` count: copies of a row would look like a subject."""
    keys = (_as_key(name, columns, y, originals) for name in sorted(columns))
    return sorted(
        filter(None, keys), key=lambda key: (key.correlation < NOTABLE_CORRELATION, not key.named, -key.correlation)
    )


def key_notices(keys: Sequence[Key], target: str | None) -> list[Notice]:
    if not keys:
        return []
    keys = [key for key in keys if key.named == keys[0].named][:MOST_KEYS_OFFERED]
    best = keys[0]
    each = f"{best.rows_each:.1f}" if best.rows_each < 3 else f"{best.rows_each:,.0f}"
    message = f"{best.hint}{quoted(best.name)} looks like a key: {best.subjects:,} values with about {each} rows each. "
    severity: Severity = "warning"
    if best.correlation >= NOTABLE_CORRELATION:
        severity = "grave"
        message += f"Rows that share one have a similar {quoted(target)}, so a split by row flatters the model. "
    message += "If the model will be used on new ones, keep each one's rows on one side."
    by_group = {"time": None, "method": "rotating", "replace": False}
    remedies = tuple(Remedy(f"Split by {quoted(key.name)}", {"group": key.name, **by_group}) for key in keys)
    return [Notice("possible_group", message, tuple(key.name for key in keys), severity, remedies)]


def dominant_subject_notices(subjects: pd.Series, name: str, *, can_drop: bool, settings: Settings) -> list[Notice]:
    """A subject with most of the rows lands on one side of every split, and outweighs all the others there."""
    sizes = subjects.value_counts()
    most = MOST_IN_ONE_SITE if len(sizes) < LEAST_SUBJECTS else 0.5
    if len(sizes) < 2 or sizes.iloc[0] <= most * len(subjects):
        return []
    subject = sizes.index[0]
    label = f"{subject:.15g}" if isinstance(subject, float) else str(subject)
    message = (
        f"One subject, {quoted(label)} in {quoted(name)}, holds {sizes.iloc[0]:,} of the {len(subjects):,} rows "
        f"({sizes.iloc[0] / len(subjects):.0%}). Its rows stay on one side of every split, so the parts are uneven "
        "and the scores say more about it than about new subjects."
    )
    remedies = [Remedy("Split by row", {"group": None})]
    if can_drop:
        codes = [*settings.missing_codes, f"{name}={label}"]
        remedies.insert(0, Remedy(f"Leave out the rows of {quoted(label)}", {"missing_codes": codes}))
    return [Notice("dominant_group", message, (name,), "warning", tuple(remedies))]


def _as_key(name: str, columns: dict[str, pd.Series], y: NDArray[Any] | None, rows: Rows) -> Key | None:
    column = columns[name]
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
    if few_sites:
        return Key(name, count, len(rows) / count, correlation, named=True)
    many = count >= LEAST_UNNAMED_SUBJECTS
    words = name_words(name)
    of_subject = names_a_subject(name, SUBJECTS if many else PEOPLE)
    # One value in most rows marks an ordinary feature, unless the name leaves no doubt.
    if sizes.max() > len(rows) / 2 and not (many and of_subject and (words[-1] in ID_WORDS or words[-1] in PEOPLE)):
        return None
    if of_subject and is_number and _is_a_measurement(name, columns, rows, codes, None if y is None else y[rows]):
        return None
    named = of_subject or (many and bool(words) and words[-1] in ("id", "key", "uuid", "#"))
    fixes_target = many and _fixes_target(correlation, count, len(rows))
    if not named and y is not None and fixes_target and _is_subject_not_leak(name, columns, rows, codes, y[rows]):
        return Key(name, count, len(rows) / count, correlation, named=True)
    if named:
        likely = of_subject or correlation >= NOTABLE_CORRELATION or count >= MANY_SUBJECTS
    else:
        likely = many and count <= len(rows) / 2 and y is not None and correlation >= STRONG_CORRELATION
        likely = likely and _behaves_like_key(name, columns, rows, codes, np.asarray(y)[rows])
    return Key(name, count, len(rows) / count, correlation, named) if likely else None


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


def _fixes_target(correlation: float, subjects: int, rows: int) -> bool:
    return correlation + _two_standard_errors(subjects, rows) >= FIXES_TARGET


def _is_subject_not_leak(name: str, columns: dict[str, pd.Series], rows: Rows, codes: Rows, y: NDArray[Any]) -> bool:
    """For a column that fixes the target: whether it names things that were each measured several times.

    A compound's rows are alike in the other columns too, so a model recognises it even when its name is left out.
    The rows of a leak, such as a code for the reason of an outcome, are no more alike than those of their class.
    """
    count = len(np.unique(codes))
    if count > len(rows) / 2 or (y.dtype.kind != "f" and count < 2 * len(np.unique(y))):
        return False
    if y.dtype.kind == "f":
        # Use ranks. Otherwise an extreme code for missing, which several columns share, would dominate the variance.
        y = pd.Series(y).rank().to_numpy()
        if not _fixes_target(intraclass_correlation(codes, y), count, len(rows)):
            return False
    others = [other for other in sorted(columns) if other != name][:MOST_COLUMNS_COMPARED]
    likeness = [_likeness(columns[other].iloc[rows], codes, y) for other in others]
    alike = bool(np.median([share for share in likeness if share is not None] or [0]) >= STRONG_CORRELATION)
    if columns[name].dtype.kind == "f":
        return alike and (_come_in_blocks(codes) or not _follows_the_value(codes, y))
    return alike or (count >= MANY_SUBJECTS and _come_in_blocks(codes))


def _likeness(column: pd.Series, codes: Rows, y: NDArray[Any]) -> float | None:
    """The share of a column's variation within classes that lies between subjects. None where that says nothing."""
    known = column.notna().to_numpy()
    column, codes, y = column[known], codes[known], y[known]
    is_category = isinstance(column.dtype, pd.CategoricalDtype)
    levels = column.nunique()
    if levels < 2 or len(np.unique(codes)) == len(codes) or (is_category and levels > MOST_DISTINCT * len(codes)):
        return None
    values = pd.factorize(column)[0] if is_category else column.rank().to_numpy()
    by_class = 0.0 if y.dtype.kind == "f" else max(intraclass_correlation(y, values), 0.0)
    return (intraclass_correlation(codes, values) - by_class) / (1 - by_class)


def _come_in_blocks(codes: Rows) -> bool:
    return bool(np.count_nonzero(np.diff(codes)) + 1 == len(np.unique(codes)))


def _is_a_measurement(
    name: str, columns: dict[str, pd.Series], rows: Rows, codes: Rows, y: NDArray[Any] | None
) -> bool:
    """Whether whole numbers under a subject's name measure something, as "engine" does when it holds a capacity."""
    words, count = name_words(name), codes.max() + 1
    if len(words) > 1 or words[0] not in SUBJECTS or words[0] in ID_NAMES:
        return False
    if words[0] in PEOPLE and count >= LEAST_UNNAMED_SUBJECTS:
        return False
    numbered = count >= LEAST_SERIALS_USED * (np.ptp(columns[name].to_numpy()[rows]) + 1)
    if y is not None and intraclass_correlation(codes, y) >= NOTABLE_CORRELATION:
        return _follows_the_value(codes, y) and not (numbered and _holds_rows_together(name, columns, rows, codes))
    return not (numbered or _holds_rows_together(name, columns, rows, codes))


def _follows_the_value(codes: Rows, y: NDArray[Any]) -> bool:
    """Whether neighbouring values have similar targets, as those of a measurement do and those of a key do not."""
    values = y if y.dtype.kind == "f" else y == np.bincount(y).argmax()
    sizes = np.bincount(codes)
    means = np.bincount(codes, values) / sizes
    within = np.square(values - means[codes]).sum() / (len(codes) - len(sizes))
    between = means.var() - within * np.mean(1 / sizes)
    shared_with_neighbour = means.var() - np.mean(np.diff(means) ** 2) / 2
    return bool(shared_with_neighbour > between / 2)


def _behaves_like_key(name: str, columns: dict[str, pd.Series], rows: Rows, codes: Rows, y: NDArray[Any]) -> bool:
    """Whether the values of a column look like a key, although its name does not suggest one."""
    column = columns[name]
    if column.dtype.kind == "f":
        return not _follows_the_value(codes, y) and _holds_rows_together(name, columns, rows, codes)
    serials = column.cat.categories.str.fullmatch(r"\D{1,12}\d+").all()
    many = len(np.unique(codes)) >= TOO_MANY_FOR_A_CATEGORY
    return many or serials or _holds_rows_together(name, columns, rows, codes)


def _holds_rows_together(name: str, columns: dict[str, pd.Series], rows: Rows, codes: Rows) -> bool:
    """Whether the rows of each value come in one block, or agree in two other columns."""
    count = len(np.unique(codes))
    if _come_in_blocks(codes):
        return True
    order = np.argsort(codes[:MOST_ROWS], kind="stable")
    same_subject = np.diff(codes[order]) == 0
    fixed = 0
    for other in sorted(columns.keys() - {name})[:WIDE_FROM]:
        values = pd.factorize(columns[other].iloc[rows[order]])[0]
        levels = values.max() + 1
        if levels > 1 and levels != count and not np.diff(values)[same_subject].any():
            fixed += 1
    return fixed >= 2
