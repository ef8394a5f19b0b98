"""What the dashboard and the command need of a `SplitAudit` beyond its public members."""

from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

from splitsize_core.advice.audited import Audited
from splitsize_core.audit.parts import as_one_file
from splitsize_core.audit.repair import repaired_dataset
from splitsize_core.audit.split_audit import SplitAudit
from splitsize_core.output.split_files import split_files
from splitsize_core.sampling.schemes import divide
from splitsize_core.settings import Settings, parse_ratio

T = TypeVar("T")
Options = ParamSpec("Options")


def describe_audit(
    audit: SplitAudit, output: Callable[Concatenate[Audited, Options], T], *args: Options.args, **kwargs: Options.kwargs
) -> T:
    """A sentence, a section or a page from `output/`, made for this audit."""
    return output(audit._audited, *args, **kwargs)


def repair_route(audit: SplitAudit) -> str | None:
    """How the dashboard gets a sound split: from a "study" of one file, as "files" at once, or not at all.

    The settings of a study cannot ask for subjects and time together, so that split is handed over ready made.
    """
    repair = audit._audited.repair
    if repair.obstacle:
        return None
    return "study" if repair.later is None else "files"


def rows_to_study(audit: SplitAudit, **notation: Any) -> tuple[bytes, Settings]:
    """The repaired rows as one file, and the settings that read it back and avoid the faults."""
    content, reading = as_one_file(audit._audited.repair.table)
    return content, audit._audited.repair.settings.change(**reading | notation)


def zipped_split(audit: SplitAudit) -> bytes:
    """The files of the "files" route."""
    repair = audit._audited.repair
    dataset = repaired_dataset(repair, repair.settings)
    test_rows = parse_ratio(f"{repair.settings.split}")[-1] * len(dataset.y)
    parts = divide(dataset, repair.settings).layout().place(0, test_rows)
    return split_files(dataset, repair.settings.seed, parts).zipped()
