"""What each of the commands does."""

import io
import re
import shlex
import sys
from argparse import Namespace
from contextlib import redirect_stdout
from typing import Any

from splitsize_core import (
    ComparisonPlan,
    HoldoutPlan,
    TrainingPlan,
    plan_comparison_rows,
    plan_test_rows,
    plan_training_rows,
)
from splitsize_core.api.audit import (
    FIRST_GUESS_SECONDS,
    audit_given,
    can_be_studied,
    describe_audit,
    named_sources,
    open_split,
    paths_of,
    sound_study,
)
from splitsize_core.api.data import Table, find_column, folded, inspect_table, prepare, read_table
from splitsize_core.api.holdout import behaviour, study_item_scores, study_predictions
from splitsize_core.api.study import Destinations, Runtime, expected_seconds, run_study
from splitsize_core.api.study.access import describe
from splitsize_core.cli.arguments import build_parser
from splitsize_core.cli.interrupts import cleaning_up_first
from splitsize_core.cli.serving import serve
from splitsize_core.engine.fitting.cache import cache_bytes, cache_file, clear_cache
from splitsize_core.errors import SplitsizeError
from splitsize_core.present import terminal
from splitsize_core.present.files import audit_report
from splitsize_core.present.files.command import flags_for
from splitsize_core.present.files.document import FORMAT, as_text, inspection, plain
from splitsize_core.present.progress import showing_progress
from splitsize_core.present.sentences.plans import plan_sentence
from splitsize_core.settings import COLUMN_FIELDS, OPTIONS, Settings, as_asked


class OutputFailed(Exception):
    """Standard output took no more: its disk is full, or its reader has gone."""


class NotSound(Exception):
    """The audit found the split unsound, and `--strict` asks for a failing exit code in that case."""


def run(argv: list[str] | None) -> None:
    # argparse prints --help and --version itself, and would hide a failure to do so.
    with redirect_stdout(io.StringIO()) as printed:
        try:
            args = build_parser().parse_args(argv)
        except SystemExit:
            args = None
    if args is None:
        _print(printed.getvalue().removesuffix("\n"))
        sys.exit(0)
    commands = {"inspect": _inspect, "analyze": _analyze, "audit": _audit, "holdout": _holdout}
    commands |= {"plan": _plan, "cache": _cache}
    commands.get(args.command, _serve)(args)


def tell(message: str) -> None:
    print(terminal.printable(message), file=sys.stderr)


def _print(text: str) -> None:
    try:
        print(text, flush=True)
    except OSError as error:
        raise OutputFailed(error.strerror) from error


def _show(args: Namespace, document: dict[str, Any], blocks: list[str]) -> None:
    _print(as_text(document) if args.json else terminal.printable("\n\n".join(filter(None, blocks))))


def _choices(args: Namespace) -> dict[str, Any]:
    given = {name: value for name in OPTIONS if (value := getattr(args, name, None)) is not None}
    for name in (name for name in given if OPTIONS[name].value.in_python == "dict"):
        given[name] = dict(given[name])
    given["compare"] = [model for text in given.get("compare", ()) for model in text.split(",")]
    return as_asked(given)


def _open(args: Namespace) -> tuple[Table, Settings]:
    settings = Settings(**_choices(args))
    table = read_table(args.file, settings)
    return table, _with_columns(table, settings)


def _with_columns(table: Table, settings: Settings) -> Settings:
    return settings.change(exclude=_columns(table, settings.exclude), include=_columns(table, settings.include))


def _columns(table: Table, texts: tuple[str, ...]) -> list[str]:
    """Each text is a column's name, or else several names with commas between them."""
    names = []
    for text in texts:
        try:
            names.append(find_column(table, text))
        except SplitsizeError:
            names += [find_column(table, name) for name in text.split(",")]
    return names


def _inspect(args: Namespace) -> None:
    data, notices = inspect_table(*_open(args))
    _show(args, inspection(data, notices), terminal.inspection_summary(data, notices))


def _analyze(args: Namespace) -> None:
    runtime = Runtime(jobs=args.jobs, cache=not args.no_cache, scheduler=args.scheduler)
    destinations = Destinations(
        source=args.file,
        report=args.report,
        summary=args.summary,
        folds=args.folds,
        split_dir=args.split_dir,
        tables_dir=args.tables_dir,
        overwrite=args.overwrite,
    )
    destinations.require_free()
    table, settings = _open(args)
    dataset = prepare(table, settings)
    settings = settings.change(**dataset.decided)
    with showing_progress(expected_seconds(dataset.summary, settings, runtime.threads)) as report:
        study = run_study(dataset, settings, runtime, report, source=args.file)
    # The answer and the files do not depend on each other: where one cannot be written, the other still is.
    try:
        _show(args, study.to_dict(), describe(study, terminal.study_summary, args.details))
    finally:
        with cleaning_up_first():
            for line in destinations.write(study):
                tell(line)


def _audit(args: Namespace) -> None:
    choices, runtime = _choices(args), Runtime(jobs=args.jobs, cache=not args.no_cache)
    group, settings = choices.pop("group", None), Settings(**choices)
    sources = named_sources(args.file, args.validation, args.test)
    inputs = paths_of(sources)
    Destinations(source=inputs, report=args.report, split_dir=args.split_dir, overwrite=args.overwrite).require_free()
    split = open_split(sources, args.part_column, settings, group)
    settings = _with_columns(split.table, split.without_unshared(settings))
    with showing_progress(FIRST_GUESS_SECONDS) as report:
        audit = audit_given(split, settings, group, runtime, report, inputs)
    try:
        summary = describe_audit(audit, audit_report.terminal_summary, offer_repair=not args.split_dir)
        _show(args, audit.to_dict(), summary)
    finally:
        if args.report:
            with cleaning_up_first():
                audit.write_report(args.report, overwrite=args.overwrite)
            tell(f"Wrote the report to {args.report}.")
    if args.split_dir and not can_be_studied(audit):
        refusal = f"No split was written. {describe_audit(audit, audit_report.next_step)}"
        if audit.sound or not args.strict:
            raise SplitsizeError(refusal)
        tell(refusal)
    elif args.split_dir:
        tell(describe_audit(audit, audit_report.next_step))
        with showing_progress(FIRST_GUESS_SECONDS) as report:
            study = sound_study(audit, runtime, {}, report)
        tell(terminal.paragraph(study.verdict))
        with cleaning_up_first():
            for line in Destinations(split_dir=args.split_dir, overwrite=args.overwrite).write(study):
                tell(line)
    if args.strict and not audit.sound:
        raise NotSound


def _holdout(args: Namespace) -> None:
    table, settings = _open(args)
    columns = _prediction_columns(table, args.prediction or [], settings)
    names = [column for column, _ in columns]
    classes = {column: label for column, label in columns if label is not None}
    long_form = {"item_column": args.item_column, "model_column": args.model_column}
    if settings.target is None:
        if classes or settings.task or settings.positive:
            raise SplitsizeError("Classes and tasks belong to predictions. Give the actual values with --target.")
        study = study_item_scores(table, names, settings, **long_form)
    elif any(long_form.values()):
        raise SplitsizeError("--item-column and --model-column are for scores of single items. Leave --target out.")
    elif not names:
        raise SplitsizeError("With --target, name the columns of predictions with --prediction.")
    else:
        study = study_predictions(table, names, settings, classes=classes)
    # The verdict says what was decided, so only the way to undo it is left to say.
    undo = [f"To take each row by itself: {flags_for(notice.undo)}" for notice in study.notices if notice.undo]
    blocks = [terminal.paragraph(study.verdict), *undo, terminal.notice_list(n for n in study.notices if not n.undo)]
    blocks += terminal.section_text(behaviour(study))
    if better := study.suggested_classes:
        words = [f"{column}={better[column]}" if column in better else column for column, _ in columns]
        blocks.append(f"To change the pairing: {shlex.join(['--prediction', *words])}")
    if len(leaderboard := study.readable_leaderboard()):
        blocks.append(terminal.titled_table("Leaderboard", leaderboard))
    if len(study.segments):
        blocks.append(terminal.titled_table("Segments", study.readable_segments()))
    _show(args, study.to_dict(), [*blocks, terminal.titled_table("Hold-out curve", study.readable_curve())])


def _prediction_columns(table: Table, texts: list[str], settings: Settings) -> list[tuple[str, str | None]]:
    """Each text is a column, COL=CLASS, a pattern with *, or several with commas. Names and classes may hold "="."""
    roles = {folded(name) for name in settings.pick(COLUMN_FIELDS).values() if name}
    known = {folded(column) for column in table.cells.columns}
    columns: list[tuple[str, str | None]] = []
    for text in texts:
        cuts = [at for at, sign in enumerate(text) if sign == "=" and folded(text[:at]) in known]
        parts = text.split(",")
        if folded(text) in known:
            columns.append((find_column(table, text), None))
        elif cuts and not any(folded(part.partition("=")[0]) in known for part in text[cuts[-1] :].split(",")[1:]):
            columns.append((find_column(table, text[: cuts[-1]]), text[cuts[-1] + 1 :]))
        elif len(parts) > 1:
            columns += _prediction_columns(table, parts, settings)
        elif "*" in text:
            pattern = ".*".join(map(re.escape, folded(text).split("*")))
            matching = [
                name for name in table.cells if re.fullmatch(pattern, folded(name)) and folded(name) not in roles
            ]
            columns += [(name, None) for name in matching or [find_column(table, text)]]
        else:
            columns.append((find_column(table, text.partition("=")[0]), None))
    return columns


def _plan(args: Namespace) -> None:
    plans: dict[str, TrainingPlan | HoldoutPlan | ComparisonPlan] = {}
    score_is_auc = args.metric not in ("accuracy", "rmse")
    score = args.auc if args.score is None and score_is_auc else args.score
    if args.parameters is not None:
        auc = score if args.auc is None and args.r2 is None and score_is_auc else args.auc
        plans["training"] = plan_training_rows(
            parameters=args.parameters,
            r2=args.r2,
            auc=auc,
            prevalence=args.prevalence,
            mean=args.mean,
            sd=args.sd,
            mean_margin=args.mean_margin,
        )
    elif (args.mean, args.sd, args.mean_margin) != (None, None, None):
        raise SplitsizeError("--mean and --sd size the training rows, so give --parameters and --r2 too.")
    if args.difference is not None:
        if args.variance is None and args.metric != "accuracy":
            raise SplitsizeError("With --difference, give --variance too, or else --metric accuracy and --score.")
        plans["comparison"] = plan_comparison_rows(
            difference=args.difference, variance=args.variance, accuracy=args.score, confidence=args.confidence
        )
    elif args.variance is not None:
        raise SplitsizeError("--variance is that of a difference between two models, so give --difference too.")
    sizes_a_test = args.margin is not None or args.claim is not None
    if sizes_a_test and score is not None:
        plans["test"] = plan_test_rows(
            metric=args.metric,
            score=score,
            margin=args.margin,
            claim=args.claim,
            prevalence=args.prevalence,
            confidence=args.confidence,
        )
    elif sizes_a_test or not plans:
        raise SplitsizeError(
            "For training rows, give --parameters with --r2 or --auc. For test rows, give --margin or --claim with "
            "--auc, or with --metric and --score. A yes/no outcome also needs --prevalence. To compare two models, "
            "give --difference with --variance."
        )
    assumptions = dict.fromkeys(line for plan in plans.values() for line in plan.assumptions)
    blocks = [terminal.paragraph(plan_sentence(plan)) for plan in plans.values()]
    document = plain({"format": FORMAT, "training": None, "test": None, "comparison": None} | plans)
    _show(args, document, [*blocks, "\n".join(terminal.paragraph(line, indent="- ") for line in assumptions)])


def _cache(args: Namespace) -> None:
    megabytes = cache_bytes() / 1000**2
    if args.clear:
        clear_cache()
        _print(f"{cache_file()}: {megabytes:,.1f} MB cleared")
    else:
        _print(f"{cache_file()}: {megabytes:,.1f} MB")


def _serve(args: Namespace) -> None:
    serve(args.address, args.port, args.scheduler, browser=not args.no_browser)
