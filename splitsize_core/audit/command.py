"""`splitsize audit`: its own arguments, and what it prints and writes."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import Any

from splitsize_core.audit import sentences
from splitsize_core.audit.run import Audited, run_audit
from splitsize_core.audit.split_audit import SplitAudit, named_sources, open_split, paths_of, sound_study
from splitsize_core.data import Table
from splitsize_core.destinations import Destinations
from splitsize_core.fitting.fitter import Runtime
from splitsize_core.interrupts import cleaning_up_first
from splitsize_core.output import terminal
from splitsize_core.output.files import located, require_free
from splitsize_core.output.progress import showing_progress
from splitsize_core.output.split_files import split_paths
from splitsize_core.settings import Settings
from splitsize_core.study import expected_seconds

# Until the first fit has been timed.
_EXPECTED_SECONDS = 3


def add_arguments(parser: ArgumentParser) -> None:
    """Beside the training file, the target and the settings, which are as for the other commands."""
    parser.add_argument("test", nargs="?", metavar="TEST", help="the test file, which need not have the target")
    parser.add_argument("--validation", metavar="FILE", help="the validation file, if there is one")
    parser.add_argument("--part-column", metavar="COL", help="in a single file: says train, validation or test")
    parser.add_argument("--strict", action="store_true", help="exit with 1 if the split is not sound")
    parser.add_argument("--split-dir", metavar="DIR", help="study all the rows, and write a sound split's files")


def run_command(
    args: Namespace,
    choices: dict[str, Any],
    with_columns: Callable[[Table, Settings], Settings],
    show: Callable[[dict[str, Any], list[str]], None],
    tell: Callable[[str], None],
) -> bool:
    """Whether the split is sound. `choices` are the settings as typed, which `with_columns` matches to a table."""
    settings = Settings(**{name: value for name, value in choices.items() if name != "group"})
    runtime = Runtime(jobs=args.jobs, cache=not args.no_cache)
    named = named_sources(args.file, args.validation, args.test)
    inputs = paths_of(named)
    outputs = [located(args.report)] if args.report else []
    outputs += split_paths(args.split_dir) if args.split_dir else []
    require_free(outputs, overwrite=args.overwrite, inputs=inputs)
    split = open_split(named, args.part_column, settings, args.group)
    with showing_progress(_EXPECTED_SECONDS) as report:
        audited = run_audit(split, with_columns(split.table, settings), args.group, runtime, report)
    audit = SplitAudit(audited, inputs)
    try:
        show(audit.to_dict(), _summary(audited, offer_repair=not args.split_dir))
    finally:
        if args.report:
            with cleaning_up_first():
                audit.write_report(args.report, overwrite=args.overwrite)
            tell(f"Wrote the report to {args.report}.")
    if args.split_dir:
        tell(sentences.next_step(audited))
        with showing_progress(expected_seconds(audited.data, audited.sound_settings, runtime.threads)) as report:
            study = sound_study(audited, inputs, runtime, {}, report)
        tell(terminal.paragraph(study.verdict))
        with cleaning_up_first():
            for line in Destinations(split_dir=args.split_dir, overwrite=args.overwrite).write(study):
                tell(line)
    return audit.sound


def _summary(audited: Audited, *, offer_repair: bool) -> list[str]:
    repair = f"For a sound split's files, add --split-dir DIR. {sentences.next_step(audited)}"
    return [
        terminal.paragraph(*sentences.verdict(audited)),
        terminal.notice_list(notice for notice in audited.notices if notice.severity != "info"),
        terminal.paragraph(repair) if audited.faults and offer_repair else "",
        terminal.titled_table("Parts", sentences.parts_table(audited)),
        terminal.paragraph(sentences.method(audited)),
        terminal.notice_list(notice for notice in audited.notices if notice.severity == "info"),
    ]
