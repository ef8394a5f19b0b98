"""Columns that all but give the target away, alone or added up."""

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from splitsize_core.arrays import Rows
from splitsize_core.data.cells import sample_positions
from splitsize_core.data.checks.giveaways import find_combination, marked_class
from splitsize_core.data.checks.sums import find_rule, find_sum
from splitsize_core.data.checks.suspicions import Leak, Mark
from splitsize_core.data.checks.unusable import NEARLY_ALL
from splitsize_core.data.outcome import Outcome
from splitsize_core.data.target import label_values
from splitsize_core.data.wording import quoted
from splitsize_core.settings import WIDE_FROM

SAMPLE_ROWS = 3_000
MOST_SAMPLE_ROWS = 50_000
LEAST_PAIRS = 25
# A leak leaves at most this share of the target's variation unexplained. For comparison, petal width in the Iris data
# is a strong and honest predictor, and leaves 0.1.
MOST_UNEXPLAINED_OF_CLASSES = 0.06
MOST_UNEXPLAINED_OF_QUANTITY = 0.01
MOST_LEVELS_AS_LABELS = 12
LEAST_ZEROS = 0.3
# A match may get a few rows wrong, so it counts for only this share of a perfect one.
EVIDENCE_IN_A_MATCH, BY_LUCK = 0.7, 0.05


def find_leaks(
    features: pd.DataFrame, outcome: Outcome, groups: Rows | None, originals: Rows, suspected: Rows | None = None
) -> list[Leak]:
    """`suspected` gives each row's subject where the data seems to have subjects that the user has not named."""
    rarest = min(outcome.classes.values(), default=len(outcome.y))
    size = min(max(SAMPLE_ROWS, 50 * len(outcome.y) // rarest), MOST_SAMPLE_ROWS, len(originals))
    # Repeated rows are normally left out. But columns with few values repeat by chance, and if most rows are such
    # repeats, leaving them out would remove the evidence.
    pool = originals if len(originals) >= len(outcome.y) / 4 else np.arange(len(outcome.y))
    size = size if pool is originals else min(max(size, SAMPLE_ROWS), len(pool))
    # Shuffled, so that rows which tie on a column are not neighbours because of the file's order.
    rows = np.random.default_rng(0).choice(pool, size, replace=False)
    sample, y = dict(features.iloc[rows].items()), outcome.y[rows]
    # Ranks are used so that a few huge targets, or a code for missing, do not dominate the variance.
    ranked = y if outcome.classes else pd.Series(y).rank().to_numpy()
    subjects = np.arange(size) if groups is None else groups[rows]
    names = sorted(features.columns)
    leaks: list[Leak] = [(name,) for name in names if _determines(sample[name], ranked, subjects)]
    numbers = {name: sample[name].to_numpy() for name in names if sample[name].dtype.kind == "f"}
    numbers = {name: values for name, values in numbers.items() if (name,) not in leaks}
    values = label_values(list(outcome.classes))[y] if outcome.classes else y
    while not np.isnan(values).any() and (found := find_sum(numbers, values)):
        leaks.append(found)
        numbers = {name: column for name, column in numbers.items() if name not in found}
    if not leaks and outcome.task == "binary" and (found := find_rule(numbers, y)):
        leaks.append(found)
    if outcome.classes:
        leaks = [leak for leak in leaks if _is_beyond_luck(len(leak), len(names), y)]
        cases = subjects if suspected is None else suspected[rows]
        while True:
            leaking = {name for leak in leaks for name in leak}
            found = find_combination({name: sample[name] for name in names if name not in leaking}, y, cases)
            if not found or not _is_beyond_luck(len(found), len(names), y):
                break
            leaks.append(found)
    return leaks


def _is_beyond_luck(columns: int, among: int, y: Rows) -> bool:
    """Whether so many columns that match the classes are more than the luck of picking them from a wide table.

    Noise matches one given order of the labels once in as many tries as there are orders (the multinomial
    coefficient). Bonferroni's correction allows for every choice of columns.
    """
    if among <= WIDE_FROM:
        return True
    log_orders = math.lgamma(len(y) + 1) - sum(math.lgamma(count + 1) for count in np.bincount(y))
    return bool(EVIDENCE_IN_A_MATCH * log_orders >= columns * math.log(among) - math.log(BY_LUCK))


def find_marks(features: pd.DataFrame, outcome: Outcome, subjects: Rows, originals: Rows) -> dict[str, Mark]:
    """The columns that only one class fills in, or leaves empty."""
    rows = originals[sample_positions(len(originals), MOST_SAMPLE_ROWS)]
    y, labels = outcome.y[rows], [quoted(label) for label in outcome.classes]
    if not outcome.classes:
        # An amount that is often 0, such as an insurance claim, is checked as two classes: zero and not zero.
        y, labels = (y != 0).astype(np.intp), ["0", "not 0"]
        if y.mean() > 1 - LEAST_ZEROS:
            return {}
    # Whether an amount is 0 is only a part of the target, so a leak must then mark nearly all rows of its class.
    least = 0.0 if outcome.classes else NEARLY_ALL
    if not _is_beyond_luck(1, len(features.columns), y):
        return {}
    marks = {name: marked_class(column.to_numpy()[rows], y, subjects[rows], least) for name, column in features.items()}
    return {name: (mark[0], labels[mark[1]]) for name in sorted(marks) if (mark := marks[name])}


def _determines(column: pd.Series, y: NDArray[Any], subjects: Rows) -> bool:
    """Whether rows that are neighbours in this column have the same target (Rice's estimate of the noise)."""
    is_category = isinstance(column.dtype, pd.CategoricalDtype)
    codes = column.cat.codes.to_numpy() if is_category else pd.factorize(column.to_numpy(), sort=True)[0]
    order = np.argsort(codes, kind="stable")
    codes, y = codes[order], y[order]
    tied = np.diff(codes) == 0
    fair = np.diff(subjects[order]) != 0
    if y.dtype.kind == "f":
        gaps, by_chance, allowed, borders = np.diff(y) ** 2, 2 * float(y.var()), MOST_UNEXPLAINED_OF_QUANTITY, 0
    else:
        shares = np.bincount(y) / len(y)
        gaps, by_chance, allowed = np.diff(y) != 0, 1 - float(shares @ shares), MOST_UNEXPLAINED_OF_CLASSES
        borders = int(np.count_nonzero(shares)) - 1
    few_levels = (~tied).sum() < MOST_LEVELS_AS_LABELS
    pairs = fair & tied if is_category or few_levels else fair
    if pairs.sum() < max(LEAST_PAIRS, 0.5 * fair.sum()) or by_chance == 0:
        return False
    if is_category or few_levels:
        return bool(gaps[pairs].mean() <= allowed * by_chance)
    # A number that is constant within each subject has equal targets among its ties, although it is no leak. So the
    # target must also change little between neighbouring values that differ.
    steps = pairs & ~tied
    smooth = gaps[steps].sum() - borders <= 0.25 * by_chance * steps.sum()
    return bool(smooth and gaps[pairs].sum() - borders <= allowed * by_chance * pairs.sum())
