"""A shift in plain words, with its size."""

from typing import Any

import numpy as np
import pandas as pd

from splitsize_core.api.audit.parts import TRAIN
from splitsize_core.api.audit.rows import SplitRows
from splitsize_core.api.audit.shift import LEAST_SIZE, BinnedColumn, Shift, cohens_h
from splitsize_core.arrays import Values
from splitsize_core.errors import Notice, private
from splitsize_core.present.sentences.rounding import amount, score, share
from splitsize_core.splitting.final_split import PART_WORDS
from splitsize_core.splitting.periods import time_label
from splitsize_core.tables.names import may_be_named
from splitsize_core.wording import counted, listed, quoted

# Under this many standard deviations, the means do not show what differs.
_LEAST_VISIBLE_MOVE = 0.1
_MOST_SHIFTS_SAID = 3


def shift_notices(shifts: list[dict[str, Any]], target: str) -> list[Notice]:
    """For the shifts of one held-out part."""
    notices = [
        Notice("target_shift", f"The target has shifted beyond chance: {shift['words']}.", (target,), "warning")
        for shift in shifts
        if shift["column"] == target
    ]
    if shifted := [shift for shift in shifts if shift["column"] != target]:
        names = tuple(shift["column"] for shift in shifted)
        message = (
            f"{counted(len(names), 'feature has', 'features have')} shifted beyond chance in the "
            f"{shifted[0]['part']} set: {'; '.join(shift['words'] for shift in shifted[:_MOST_SHIFTS_SAID])}."
        )
        if others := names[_MOST_SHIFTS_SAID:]:
            message += f" Also shifted: {listed(others, most=10)}."
        notices.append(Notice("feature_shift", message, names, "warning"))
    return notices


def describe_shift(rows: SplitRows, shift: Shift) -> dict[str, Any]:
    binned, column = shift.binned, shift.binned.column
    sides = [rows.part == each for each in (TRAIN, shift.part)]
    train, other = (binned.shares(side) for side in sides)
    known = [column.values[side & ~column.missing] for side in sides]
    move = _standardised_move(*known) if column.kind == "number" and min(map(len, known)) > 1 else None
    by_bin = cohens_h(train, other)
    if by_bin[-1] >= max(LEAST_SIZE, shift.size / 2) or not all(map(len, known)):
        what, values = "is missing in", [f"{share(each[-1])} of rows" for each in (train, other)]
    elif column.kind == "category":
        # Of two levels, the one that gained is the one to name.
        level = int(np.lexsort(((other - train)[:-1], by_bin[:-1].round(9)))[-1])
        name = (
            _level(rows, binned, level, quoted(binned.tops[level]))
            if level < len(binned.tops)
            else "one of its rarer levels"
        )
        what, values = f"is {name} in", [f"{share(each[level])} of rows" for each in (train, other)]
    elif move is not None and abs(move) >= _LEAST_VISIBLE_MOVE:
        means = [float(side.mean()) for side in known]
        what, values = "averages", [score(mean, abs(means[1] - means[0]) / 10) for mean in means]
    else:
        what, values = _widest_gap(binned, train, other)
    words = f"{quoted(column.name)} {what} {values[1]} in the {PART_WORDS[shift.part]} set and {values[0]} in training"
    if what == "averages" and move is not None:
        words += f" ({amount(abs(move))} SD {'higher' if move > 0 else 'lower'})"
    return {
        "column": column.name,
        "part": PART_WORDS[shift.part],
        "size": shift.size,
        "standardized_difference": move,
        "p_value": shift.p_value,
        "words": words,
        "bins": [
            {"bin": label, "train": float(first), "held_out": float(second)}
            for label, first, second in zip(_bin_labels(rows, binned), train, other, strict=True)
            if first or second
        ],
    }


def _standardised_move(train: Values, other: Values) -> float:
    """In training's standard deviations or, where it has none, in those of both parts."""
    scale = train.std(ddof=1) or np.r_[train, other].std(ddof=1) or 1.0
    return float((other.mean() - train.mean()) / scale)


def _widest_gap(binned: BinnedColumn, train: Values, other: Values) -> tuple[str, list[str]]:
    sets = binned.sets()
    shares = [each @ sets for each in (train, other)]
    widest = int(cohens_h(*shares).argmax())
    held = np.flatnonzero(sets[:, widest])
    return f"is {_span(binned, held[0], held[-1])} in", [f"{share(each[widest])} of rows" for each in shares]


def _span(binned: BinnedColumn, first: int, last: int) -> str:
    ends = [f"over {_value(binned.tops[first - 1])}"] if first else []
    ends += [f"up to {_value(binned.tops[last])}"] if last < len(binned.tops) else []
    return " and ".join(ends) or "filled"


def _level(rows: SplitRows, binned: BinnedColumn, place: int, words: str) -> str:
    """Levels may be people's names, so a report numbers them from the commonest down."""
    name = binned.column.name
    return words if name == rows.target.name or may_be_named(name, None) else private(words, f"level {place + 1}")


def _bin_labels(rows: SplitRows, binned: BinnedColumn) -> list[str]:
    if binned.column.kind == "category":
        levels = [_level(rows, binned, place, str(level)) for place, level in enumerate(binned.tops)]
        return [*levels, "(other levels)", "(missing)"]
    labels = []
    for code in range(binned.bins - 1):
        values = binned.column.values[binned.codes == code]
        ends = [values.min(), values.max()] if len(values) else []
        label = " to ".join(dict.fromkeys(map(_value, ends)))
        # The lowest and the highest value are single rows' own.
        labels.append(private(label, _span(binned, code, code)) if code in (0, len(binned.tops)) else label)
    return [*labels, "(missing)"]


def _value(value: Any) -> str:
    if isinstance(value, np.datetime64):
        return time_label(value)
    return f"{value:.0f}" if pd.notna(value) and value % 1 == 0 else amount(value, 4)
