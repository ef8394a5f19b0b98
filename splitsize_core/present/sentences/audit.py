"""An audit's verdict in a manager's words, for the page, the command and the report."""

import pandas as pd

from splitsize_core.present.sentences.reliance import ScoreReliance
from splitsize_core.present.sentences.rounding import amount, with_range
from splitsize_core.present.sentences.words import capital, counts_for, margin_against, rows_needed
from splitsize_core.results.audit_record import FALSE_ALARMS, AuditRecord
from splitsize_core.splitting.final_split import PART_WORDS, PARTS
from splitsize_core.stats.intervals.bands import Band
from splitsize_core.wording import counted, joined, listed, quoted


def headline(audit: AuditRecord) -> str:
    if not audit.faults:
        return "This split does not leak, but it gives no score" if audit.unscored else "This split is sound"
    return "This split flatters the model" if audit.flatters else "This split is not sound"


def verdict(audit: AuditRecord) -> list[str]:
    return [f"{headline(audit)}: {reason(audit)}.", *consequences(audit)]


def reason(audit: AuditRecord) -> str:
    if audit.faults:
        return ", and ".join(dict.fromkeys(fault.clause for fault in audit.faults))
    if why := audit.unscored:
        return why[:1].lower() + why[1:].rstrip(".")
    codes = {notice.code for notice in audit.notices if notice.severity != "info"}
    if codes & {"shared_rows", "shared_groups", "time_overlap"}:
        return "its parts overlap, but in no way that was shown to lift the test's score"
    held = [f"no {quoted(audit.data.group)} is on both sides"] if audit.data.group else []
    held += ["every test row is later than training"] if audit.data.time else []
    return (
        f"{', '.join(held)}, and no leak was found" if held else "nothing was found to leak from training into the test"
    )


def consequences(audit: AuditRecord) -> list[str]:
    weights = [counts_for(audit.data)] if audit.data.is_weighted else []
    if not audit.faults:
        return [*_precision(audit), *weights, *_rests_on(audit), *_cautions(audit), *_scope(audit)]
    obstacle = [next_step(audit)] if audit.repair.obstacle else []
    return [*_effect_on_score(audit), *weights, *_rests_on(audit), *_cautions(audit), *obstacle]


def _rests_on(audit: AuditRecord) -> list[str]:
    if audit.score is None:
        return []
    subject = "The score that it shows" if audit.faults else "The score"
    line = ScoreReliance(audit.metric, audit.score, audit.reliance).line(subject)
    return [line] if line else []


def _scope(audit: AuditRecord) -> list[str]:
    """What "sound" rests on, and what it leaves open."""
    checked = ["copied rows", "near copies", "columns that give the answer away"]
    unseen = ["scaling, imputing or choosing features on all rows before the split", "tuning on the test set"]
    if audit.key is None:
        unseen.append("subjects that no column is known to name")
    else:
        checked.append(f"subjects shared by {quoted(audit.key)}")
    if audit.data.time is None:
        unseen.append("the order in time, with no time column named")
    else:
        checked.append(f"the order in {quoted(audit.data.time)}")
    return [f"It was checked for {joined(checked)}.", f"What could not be checked: {'; '.join(unseen)}."]


def fair_test(audit: AuditRecord) -> str:
    """As in "on new patients"."""
    tests = list(dict.fromkeys(fault.fair_test for fault in audit.faults))
    # New subjects and later rows are new rows too.
    if sum(test.startswith("on ") for test in tests) > 1:
        tests = [test for test in tests if test != "on new rows"]
    return joined(sorted(tests, key=lambda test: not test.startswith("on ")))


def _effect_on_score(audit: AuditRecord) -> list[str]:
    score, fair, label = audit.score, audit.fair_score, audit.metric.label
    if fair is None:
        return [f"It shows {label} {with_range(score)}, which cannot be trusted."] if score else []
    if score is None:
        return [f"{capital(fair_test(audit))} expect {label} {with_range(fair)}."]
    said = [f"It shows {label} {with_range(score)}; {fair_test(audit)} expect {with_range(fair)}."]
    if not audit.flatters:
        said.append("This model gains little or nothing from the fault, but another could gain more.")
    elif _overlap(score, fair):
        said.append("The two ranges overlap, so the size of the gap is uncertain.")
    return said


def _overlap(first: Band, second: Band) -> bool:
    return first.low <= second.high and second.low <= first.high


def _precision(audit: AuditRecord) -> list[str]:
    score, target, rows = audit.score, audit.target_margin, audit.parts[-1]["rows"]
    if score is None or target is None:
        return [] if audit.unscored else ["The test set has no target, so it gives no score."]
    said = f"It shows {audit.metric.label} {with_range(score)}."
    measures = f"Its {rows:,} test rows measure that to {margin_against(score.margin, target)}"
    if score.margin <= target:
        return [said, f"{measures}, which is enough for the ±{amount(target)} wanted."]
    needed = audit.rows_for_margin or 0
    subjects = audit.parts[-1]["subjects"] if audit.data.group and audit.parts[-1]["subjects"] > 1 else None
    takes = rows_needed(needed, subjects and round(subjects * needed / rows), None, None)
    return [said, f"{measures}, which is not enough for the ±{amount(target)} wanted: that takes {takes}."]


def _cautions(audit: AuditRecord) -> list[str]:
    codes = {notice.code for notice in audit.notices if notice.severity != "info"}
    said = []
    if codes & {"target_shift", "feature_shift"}:
        names = dict.fromkeys(shift["column"] for shift in audit.shifts)
        where = listed(names, most=3) or "their features taken together"
        said.append(f"The parts differ by more than chance in {where}: make sure that they are meant to.")
    if "unseen_classes" in codes:
        said.append("Some classes are never seen in training.")
    if "one_test_group" in codes:
        said.append("The test is one subject or one time, and another may score well outside this range.")
    if "columns_differ" in codes:
        said.append("The parts' columns differ.")
    if "possible_time" in codes and not audit.faults:
        said.append("The rows have dates: if the model is for the future, check the split by time too.")
    return said


def next_step(audit: AuditRecord) -> str:
    """How a study of all the rows will divide them, or why there can be none."""
    repair, sound = audit.repair, audit.repair.settings
    if repair.obstacle:
        return f"No {'sound' if audit.faults else 'new'} split can be offered for these rows. {repair.obstacle}"
    how = "at random"
    if sound.group is not None:
        how = f"by {quoted(sound.group)}, so that each one's rows stay on one side"
    elif sound.time is not None:
        how = f"in time, by {quoted(sound.time)}"
    elif sound.by == "blocks":
        how = "in whole blocks of neighbouring rows"
    elif sound.duplicates == "together":
        how = "so that copies of a row stay on one side"
    said = [f"A study of {'all ' if repair.rows == audit.data.rows else ''}{repair.rows:,} rows divides them {how}."]
    if sound.group is not None and sound.time is not None:
        said.append(
            f"Training gets the rows of some of them up to one moment in {quoted(audit.data.time)}, "
            "and the test gets the later rows of the others."
        )
    if repair.set_aside:
        rows = joined(f"{counted(count, 'row')} ({why})" for why, count in repair.set_aside.items())
        said.append(f"It leaves out {rows}.")
    if repair.removed:
        said.append(f"Neither the study nor its files have {listed(repair.removed)}.")
    if audit.rewritten:
        said.append(
            f"The parts write {listed(audit.rewritten)} in different notations, which become one with the same values."
        )
    return " ".join(said)


def method(audit: AuditRecord) -> str:
    said = [
        f"{audit.model_label} was trained on the training rows and scored on the test rows. Ranges are "
        f"{audit.settings.confidence:.0%} confidence intervals. Your own model may score higher or lower."
    ]
    if audit.data.group or audit.data.time:
        said.append("The score that the split shows uses every usable column, those of subjects and time included.")
    if audit.reliance:
        rows = audit.reliance[0].training_rows
        said.append(f"What each column adds was measured by fitting with and without it, on {rows:,} training rows.")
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


def parts_table(audit: AuditRecord) -> pd.DataFrame:
    table = pd.DataFrame(audit.parts).dropna(axis="columns").rename(columns=capital)
    return table.assign(Part=[capital(PART_WORDS[PARTS.index(part)]) for part in table["Part"]])
