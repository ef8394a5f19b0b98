"""An event with a follow-up time, as the question whether it happens within a given time.

Rows that were lost before then have no answer. Each of the others is weighted by 1 over the Kaplan-Meier chance of
having been followed for long enough, so that they stand for the lost rows too (Uno et al., 2007).
"""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from splitsize_core.arrays import Floats, Values
from splitsize_core.datasets.selection import LOST, Selection
from splitsize_core.datasets.target import (
    LEAST_CLASS_ROWS,
    NO,
    RARE_ROWS,
    YES,
    Target,
    choose_positive,
    class_counts,
    find_outcome,
)
from splitsize_core.errors import SplitsizeError
from splitsize_core.settings import Settings
from splitsize_core.tables.cells import Flags
from splitsize_core.tables.columns import Column, ColumnReader
from splitsize_core.tables.names import name_words
from splitsize_core.tasks import Outcome, task_for
from splitsize_core.wording import counted, listed, quoted

# One class's times are clearly longer than another's from an AUC of 0.65. The AUC less 0.5 equals the difference
# between the two classes' `mean_ranks`.
CLEARLY_LONGER = 0.65 - 0.5
# A time is refused if fewer rows than this reach it (in a small file, a tenth), or if each would stand for more.
LEAST_REACHING, MOST_WEIGHT = 20, 20
# By the default time, at most the first share of the rows is lost, and at least the second is still followed.
MOST_LOST, USUAL_REACHING = 0.25, 0.2

_HAPPENED = re.compile(r"\b(dead|died|death|deceased|event|relapsed?|recurred|recurrence|progressed|failed|failure)\b")
_NOT_YET = re.compile(r"\b(censored|cnsr|alive|living|survived|free|no|not)\b")
# Under these names 1 marks the event in some well-known files, and a censored time in others.
_EITHER_WAY = re.compile(r"\b(cens|censor|censoring|survival)\b")
_YEARS = (1, 2, 3, 4, 5, 10, 15, 20, 25, 30, 40, 50)
_ROUND_TIMES = {
    "day": (1, 7, 14, 30, 60, 90, 180, *(365 * years for years in _YEARS)),
    "week": (1, 2, 4, 8, 12, 26, *(52 * years for years in _YEARS)),
    "month": (1, 3, 6, *(12 * years for years in _YEARS)),
    "year": (0.25, 0.5, *_YEARS),
}


@dataclass(frozen=True)
class Endings:
    """What a flag's labels mean. Any other label is a competing event, after which the event cannot happen."""

    event: str
    censored: str
    is_sure: bool
    """Whether words say so, and not only a convention or the times."""


@dataclass(frozen=True, eq=False)
class FollowUp:
    """Arrays have an entry for each data row."""

    times: Column
    flag: Target
    """The target as the file has it: how each row's follow-up ended."""
    endings: Endings
    within: float
    weights: Floats
    lost: Flags
    reached: Flags
    """The rows that were followed for all that time, with no event."""
    competing: int
    """The rows that had a competing event in time."""
    risk: float
    """The estimated share of all rows that have the event in time."""

    def outcome(self, in_time: Target, selection: Selection, settings: Settings) -> Outcome:
        """`in_time` is the target that `follow` gave."""
        chosen = settings.change(positive=settings.positive or self.endings.event)
        return find_outcome(in_time, selection, chosen).reweighted(self.weights[selection.used])

    def ever(self, selection: Selection) -> Outcome:
        """How the rows in use ended, however late."""
        labels = list(class_counts(self.flag, selection))
        codes = self.flag.column.values[selection.used].set_categories(labels).codes
        return Outcome(task_for(labels), codes.astype(np.intp))


def follow(
    reader: ColumnReader, name: str, flag: Target, weight: Column | None, selection: Selection
) -> tuple[Target, FollowUp]:
    """The target that says whether the event happened in time. Drops the rows that were lost before then."""
    settings, column = reader.settings, _read_times(reader, name, selection)
    if flag.column.kind != "category" or settings.task == "multiclass":
        raise SplitsizeError(
            f'With the follow-up time "{name}", the target must say whether the event happened, as two classes. '
            f'"{flag.column.name}" is taken as {"several classes" if flag.column.kind == "category" else "a quantity"}'
            ". Choose the column that flags the event, or clear the follow-up time."
        )
    used, labels = selection.used, flag.column.values
    times = column.values[used]
    endings = read_endings(flag, times, selection, settings.positive)
    is_event, is_censored = (np.asarray(labels == label) for label in (endings.event, endings.censored))
    counts_for = np.ones(len(times)) if weight is None else weight.values[used]
    within = settings.within or default_within(name, times, is_event[used], is_censored[used])
    happened, lost = is_event & (column.values <= within), is_censored & (column.values < within)
    chance = chance_followed(times, is_censored[used], counts_for, np.append(np.minimum(times, within), within))
    _check_within(name, within, times, happened[used], chance[-1])
    weights = np.zeros(len(used))
    weights[used] = 1 / chance[:-1]
    weights[lost] = 0
    follow_up = FollowUp(
        times=column,
        flag=flag,
        endings=endings,
        within=within,
        weights=weights,
        lost=lost & used,
        reached=used & ~happened & (column.values >= within),
        competing=int((~is_event & ~is_censored & (column.values <= within))[used].sum()),
        risk=float(np.average(happened[used], weights=weights[used] * counts_for)),
    )
    selection.drop(LOST, lost)
    answers = pd.Categorical.from_codes(happened.astype(np.int8), pd.Index([endings.censored, endings.event]))
    return replace(flag, column=replace(flag.column, values=answers)), follow_up


def _read_times(reader: ColumnReader, name: str, selection: Selection) -> Column:
    column = reader.read(name, "number")
    if reader.read(name).kind == "date" or column.unreadable >= (~column.missing).sum():
        raise SplitsizeError(
            f'The follow-up time "{name}" must hold numbers, such as the days from the start until the event or the '
            "last contact. Choose another column, or work out that duration."
        )
    if negative := int((column.values[selection.used] < 0).sum()):
        raise SplitsizeError(
            f'The follow-up time "{name}" is negative in {counted(negative, "row")}. Correct those rows, or declare '
            "the value as a code for missing."
        )
    selection.drop("missing follow-up time", column.missing)
    return column


def chance_followed(times: Floats, censored: Flags, counts_for: Floats, until: Floats) -> Floats:
    """The Kaplan-Meier chance of not being lost before each of `until`. At equal times, events come before losses."""
    moments, at = np.unique(times, return_inverse=True)
    ending, lost = np.bincount(at, counts_for), np.bincount(at, counts_for * censored)
    later = np.append(np.cumsum(ending[::-1])[::-1][1:], 0)
    stays = np.divide(later, later + lost, out=np.ones(len(moments)), where=lost > 0)
    return np.asarray(np.append(1, np.cumprod(stays))[np.searchsorted(moments, until)])


def read_endings(flag: Target, times: Floats, selection: Selection, positive: str | None) -> Endings:
    """`positive` names the event, unless words say that it is the label of the rows without one."""
    name, counts = flag.column.name, class_counts(flag, selection)
    if len(counts) < 2:
        raise SplitsizeError(
            f'"{name}" is {listed(counts)} in every row, so it cannot tell events from rows that were lost. '
            "If every row had the event, choose the time itself as the target."
        )
    ranks = mean_ranks(times, np.asarray(flag.column.values[selection.used]))
    length = {label: float(ranks.get(label, np.nan)) for label in counts}
    censored, is_sure = _censored_label(name, length)
    wanted = None if positive is None else choose_positive(counts, positive)
    if wanted == censored and not is_sure:
        censored = max((label for label in counts if label != wanted), key=length.__getitem__)
    others = [label for label in counts if label != censored]
    likeliest = max(others, key=lambda label: (bool(_HAPPENED.search(_words(label))), counts[label]))
    return Endings(wanted if wanted in others else likeliest, censored, is_sure)


def _words(text: str) -> str:
    return " ".join(name_words(text))


def _censored_label(name: str, length: dict[str, float]) -> tuple[str, bool]:
    """`length` has the mean percentile rank of each label's times. Also says whether words decided."""
    plain = {label.lower().removesuffix(".0"): label for label in length}
    no, yes = (next((plain[word] for word in words if word in plain), None) for words in (NO, YES))
    worded = [label for label in length if label != no and _NOT_YET.search(_words(label))]
    without_event = [label for label in length if not _HAPPENED.search(_words(label))]
    if len(worded) == 1 or len(without_event) == 1:
        return (worded if len(worded) == 1 else without_event)[0], True
    longest, words = max(length, key=length.__getitem__), _words(name)
    if no and yes and _NOT_YET.search(words):
        return yes, True
    if no and not _EITHER_WAY.search(words):
        return no, bool(_HAPPENED.search(words))
    # Of the codes 1 and 2, the 2 is the event by R's convention.
    usual = no or (plain["1"] if plain.keys() == {"1", "2"} else longest)
    return (longest if length[longest] - length[usual] >= CLEARLY_LONGER else usual), False


def unit_of(name: str) -> str | None:
    """
    >>> unit_of("OS_MONTHS"), unit_of("futime")
    ('month', None)
    """
    words = {word.removesuffix("s").replace("yr", "year") for word in name_words(name)}
    return next((unit for unit in _ROUND_TIMES if unit in words), None)


def mean_ranks(times: Values, classes: Values) -> pd.Series:
    """Each class's mean percentile rank among the times."""
    return pd.Series(times).rank(pct=True).groupby(classes).mean()


def within_words(name: str, within: float) -> str:
    """
    >>> within_words("OS_MONTHS", 60), within_words("futime", 3650)
    ('within 60 months', 'within 3,650 (in the unit of "futime")')
    """
    if unit := unit_of(name):
        return f"within {within:,.10g} {unit}{'' if within == 1 else 's'}"
    return f"within {within:,.10g} (in the unit of {quoted(name)})"


def default_within(name: str, times: Floats, is_event: Flags, is_censored: Flags) -> float:
    """The longest round time by which few rows are lost, enough have had the event, and enough are still followed."""
    longest = float(times.max())
    top = int(np.log10(longest or 1))
    plain = [float(f"{digit}e{power}") for power in range(top - 4, top + 1) for digit in range(1, 10)]
    # Where a study follows everyone until one day, that day is its own question.
    end = [longest] if (times == longest).mean() >= USUAL_REACHING else []
    least_events = max(LEAST_CLASS_ROWS, min(RARE_ROWS, is_event.sum() / 2))
    for round_times in (_ROUND_TIMES.get(f"{unit_of(name)}", ()), plain):
        for within in sorted([*round_times, *end], reverse=True):
            reaching = (times > within) | (is_censored & (times == within))
            if (
                (is_censored & (times < within)).mean() <= MOST_LOST
                and reaching.mean() >= USUAL_REACHING
                and (is_event & (times <= within)).sum() >= least_events
            ):
                return float(within)
    raise SplitsizeError(
        f'No time in "{name}" suits as a default: too many rows are lost before enough of them have the event. '
        "Give the time to predict within."
    )


def _check_within(name: str, within: float, times: Floats, happened: Flags, chance: float) -> None:
    least = max(LEAST_CLASS_ROWS, min(LEAST_REACHING, len(times) // 10))
    reaching = int(((times >= within) & ~happened).sum())
    if reaching < least or chance < 1 / MOST_WEIGHT:
        raise SplitsizeError(
            f'Too few rows were followed for {within:,.10g} in "{name}": {reaching:,} of {len(times):,} got that far '
            f"without the event, and they cannot stand for all the others. Choose a shorter time. A quarter of the "
            f"rows reach {np.quantile(times, 0.75, method='lower'):,.6g}."
        )
    if (events := int(happened.sum())) < LEAST_CLASS_ROWS:
        raise SplitsizeError(
            f"The event happens {within_words(name, within)} in only {counted(events, 'row')}, and it takes at least "
            f"{LEAST_CLASS_ROWS}. Choose a longer time."
        )
