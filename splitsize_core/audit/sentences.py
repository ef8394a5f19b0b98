"""An audit's verdict in a manager's words, for the page, the command and the report."""

import pandas as pd

from splitsize_core.audit.parts import PART_WORDS
from splitsize_core.audit.procedure import NO_SCORE, Audited
from splitsize_core.audit.shift import FALSE_ALARMS
from splitsize_core.data.wording import counted, joined, listed, quoted
from splitsize_core.intervals.bands import Band
from splitsize_core.output.rounding import amount, with_range
from splitsize_core.output.sentences.words import capital, margin_against, rows_needed
from splitsize_core.sampling.final_split import PARTS


def headline(audit: Audited) -> str:
    if not audit.faults:
        return "This split does not leak, but it gives no score" if _unscored(audit) else "This split is sound"
    return "This split flatters the model" if _flatters(audit) else "This split is not sound"


def verdict(audit: Audited) -> list[str]:
    return [f"{headline(audit)}: {reason(audit)}.", *consequences(audit)]


def reason(audit: Audited) -> str:
    if audit.faults:
        return ", and ".join(dict.fromkeys(fault.clause for fault in audit.faults))
    if why := _unscored(audit):
        return why[:1].lower() + why[1:].rstrip(".")
    codes = {notice.code for notice in audit.notices if notice.severity != "info"}
    if codes & {"shared_rows", "shared_groups", "time_overlap"}:
        return "its parts overlap, but in no way that was shown to lift the test's score"
    if audit.settings.time is not None:
        return "every test row is later than training, and no leak was found"
    if audit.settings.group is not None:
        return f"no {quoted(audit.settings.group)} is on both sides, and no leak was found"
    return "nothing was found to leak from training into the test"


def consequences(audit: Audited) -> list[str]:
    return [*(_price(audit) if audit.faults else _precision(audit)), *_cautions(audit)]


def fair_test(audit: Audited) -> str:
    """As in "on new patients"."""
    tests = list(dict.fromkeys(fault.fair_test for fault in audit.faults))
    # New subjects and later rows are new rows too.
    if sum(test.startswith("on ") for test in tests) > 1:
        tests = [test for test in tests if test != "on new rows"]
    return joined(sorted(tests, key=lambda test: not test.startswith("on ")))


def _unscored(audit: Audited) -> str | None:
    """Why a test set that has a target gives no score."""
    messages = (notice.message for notice in audit.notices if notice.message.startswith(NO_SCORE))
    return next((message.removeprefix(NO_SCORE).strip() for message in messages), None)


def _flatters(audit: Audited) -> bool:
    """Whether the fair score is worse by enough to matter. A gap within the noise still counts: the fault is known."""
    if audit.score is None or audit.fair_score is None:
        return False
    gap = audit.metric.sign * (audit.score.mean - audit.fair_score.mean)
    return gap > audit.metric.default_tolerance(audit.score.mean)


def _price(audit: Audited) -> list[str]:
    score, fair, label = audit.score, audit.fair_score, audit.metric.label
    if fair is None:
        return [f"It shows {label} {with_range(score)}, which cannot be trusted."] if score else []
    if score is None:
        return [f"{capital(fair_test(audit))} expect {label} {with_range(fair)}."]
    said = [f"It shows {label} {with_range(score)}; {fair_test(audit)} expect {with_range(fair)}."]
    if not _flatters(audit):
        said.append("This model gains little or nothing from the fault, but another could gain more.")
    elif _overlap(score, fair):
        said.append("The two ranges overlap, so the size of the gap is uncertain.")
    return said


def _overlap(first: Band, second: Band) -> bool:
    return first.low <= second.high and second.low <= first.high


def _precision(audit: Audited) -> list[str]:
    score, target, rows = audit.score, audit.target_margin, audit.parts[-1]["rows"]
    if score is None or target is None:
        return [] if _unscored(audit) else ["The test set has no target, so it gives no score."]
    said = f"It shows {audit.metric.label} {with_range(score)}."
    measures = f"Its {rows:,} test rows measure that to {margin_against(score.margin, target)}"
    if score.margin <= target:
        return [said, f"{measures}, which is enough for the ±{amount(target)} wanted."]
    # The estimate of the rows needed is rounded, and must not fall below the rows that were too few.
    needed = max(audit.rows_for_margin or 0, round(rows * (score.margin / target) ** 2))
    subjects = audit.parts[-1]["subjects"] if audit.settings.group else None
    takes = rows_needed(needed, subjects and round(subjects * needed / rows), None, None)
    return [said, f"{measures}, which is not enough for the ±{amount(target)} wanted: that takes {takes}."]


def _cautions(audit: Audited) -> list[str]:
    codes = {notice.code for notice in audit.notices if notice.severity != "info"}
    said = []
    if codes & {"target_shift", "feature_shift"}:
        names = dict.fromkeys(shift["column"] for shift in audit.shifts)
        where = listed(names, most=3) or "their features taken together"
        said.append(f"The parts differ by more than chance in {where}: make sure that they are meant to.")
    if "unseen_classes" in codes:
        said.append("Some classes are never seen in training.")
    if "columns_differ" in codes:
        said.append("The parts' columns differ.")
    if "possible_time" in codes and not audit.faults:
        said.append("The rows have dates: if the model is for the future, check the split by time too.")
    return said


def next_step(audit: Audited) -> str:
    """How a study of all the rows will divide them."""
    sound = audit.sound_settings
    how = "at random"
    if sound.group is not None:
        how = f"by {quoted(sound.group)}, so that each one's rows stay on one side"
    elif sound.time is not None:
        how = f"in time, by {quoted(sound.time)}"
    elif sound.duplicates == "together":
        how = "so that copies of a row stay on one side"
    leaks = [name for name in sound.exclude if name not in audit.settings.exclude]
    without = f", and leaves out {listed(leaks)}" if leaks else ""
    return f"A study of all {audit.data.rows:,} rows divides them {how}{without}."


def method(audit: Audited) -> str:
    said = [
        f"{audit.model_label} was trained on the training rows and scored on the test rows. Ranges are "
        f"{audit.settings.confidence:.0%} confidence intervals. Your own model may score higher or lower."
    ]
    if audit.fair_score:
        said.append("The fair score is the same model's, under a design without the faults.")
    said.append(
        f"A column counts as shifted if a random split would show as large a difference, in any of the "
        f"{counted(len(audit.data.features) + 1, 'column')}, less than {FALSE_ALARMS:.0%} of the time, and the "
        "difference is large enough to matter."
    )
    if audit.parts_auc is not None:
        said.append(f"A model tells test rows from training rows with AUC {audit.parts_auc:.2f}, where 0.5 is chance.")
    return " ".join(said)


def parts_table(audit: Audited) -> pd.DataFrame:
    table = pd.DataFrame(audit.parts).dropna(axis="columns").rename(columns=capital)
    return table.assign(Part=[capital(PART_WORDS[PARTS.index(part)]) for part in table["Part"]])
